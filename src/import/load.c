#include "import/load.h"

#include "base/c_locale.h"
#include "base/input.h"
#include "import/ncu/report_file.h"
#include "import/text_file.h"
#include "run/file.h"

static enum rf_status read_text(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                struct rf_error *err)
{
    RF_TRY(rf_text_file_read(stream, options, out, err));
    if (*out)
        return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT,
                   "is neither a rafter run nor output of Nsight Compute, nor CSV from nvprof or "
                   "`nsys stats --format csv --report cuda_gpu_kern_sum`, nor a table with the "
                   "titles kernel, seconds, ops, bytes and precision");
}

static enum rf_status read_report(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                  struct rf_error *err)
{
    FILE *exported;
    RF_TRY(rf_ncu_report_export(stream, &exported, err));
    options.decimal = RF_MARK_NONE; /* the user spoke of files that they have seen */
    const enum rf_status status = rf_text_file_read(exported, options, out, err);
    fclose(exported);
    if (status == RF_OK && !*out)
        return RF_FAIL(err, RF_ERR_INPUT, "ncu found no kernels in it");
    return status;
}

/* A profiled program may have printed JSON above the profiler's header. */
static enum rf_status read_run_or_text(FILE *stream, long start, struct rf_load_options options,
                                       struct rf_run **out, struct rf_error *err)
{
    *out = rf_run_new();
    const enum rf_status status = *out ? rf_run_read(stream, *out, err) : RF_FAIL_NO_MEMORY(err);
    if (status != RF_ERR_INPUT || (*out)->device_count > 0 || fseek(stream, start, SEEK_SET) != 0)
        return status;
    rf_run_free(*out);
    RF_TRY(rf_text_file_read(stream, options, out, err));
    return *out ? RF_OK : status;
}

static enum rf_status read_by_content(FILE *stream, struct rf_load_options options,
                                      struct rf_run **out, struct rf_error *err)
{
    if (rf_is_ncu_report(stream))
        return read_report(stream, options, out, err);
    const long start = ftell(stream);
    const int first = rf_input_peek(stream);
    if (first == EOF)
        return RF_FAIL(err, RF_ERR_INPUT, "is empty");
    return first == '{' ? read_run_or_text(stream, start, options, out, err)
                        : read_text(stream, options, out, err);
}

enum rf_status rf_load_file(const char *path, struct rf_load_options options, struct rf_run **out,
                            struct rf_error *err)
{
    FILE *stream = NULL;
    *out = NULL;
    enum rf_status status = rf_input_open(path, &stream, err);
    if (status == RF_OK) {
        status = read_by_content(stream, options, out, err);
        fclose(stream);
    }
    if (status != RF_OK) {
        rf_error_prefix(err, "%s", path);
        rf_run_free(*out);
        *out = NULL;
    }
    return status;
}

enum rf_status rf_run_load(const char *path, struct rf_run **out, struct rf_error *err)
{
    RF_IN_C_LOCALE;
    return rf_load_file(path, (struct rf_load_options){0}, out, err);
}
