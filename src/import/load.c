/* The registry: every kind of file that becomes a run. */
#include "import/load.h"

#include <sys/stat.h>

#include "base/c_locale.h"
#include "base/compression.h"
#include "base/input.h"
#include "base/signatures.h"
#include "import/readers.h"
#include "run/file.h"

static enum rf_status read_run_file(FILE *stream, struct rf_load_options options,
                                    struct rf_run **out, struct rf_error *err)
{
    (void)options;
    *out = rf_run_new();
    const enum rf_status status = *out ? rf_run_read(stream, *out, err) : RF_FAIL_NO_MEMORY(err);
    /* A profiled program may have printed JSON above the profiler's header. */
    if (status == RF_ERR_INPUT && (*out)->device_count == 0) {
        rf_run_free(*out);
        *out = NULL;
    }
    return status;
}

/* A file goes to the first reader that takes it. Those of binary files come first. */
static const struct reader {
    const char *name;
    rf_reader *read;
    struct rf_signature signature; /* of a binary file, which its reader gets as a real file */
    char first_character;          /* of a text, after white space; 0 for any */
    bool salvages; /* It takes a cut or damaged .gz or .zst, and says that it was. */
    bool streams;  /* It salvages and never seeks, so it needs no inflated copy. */
} readers[] = {
    {"an Nsight Compute report", rf_ncu_report_read, .signature = {RF_MAGIC(0, "NVR\0")},
     .salvages = true},
    {"an Nsight Systems export", rf_nsys_export_read,
     .signature = {RF_MAGIC(0, "SQLite format 3\0")}, .salvages = true},
    {"an Nsight Systems report", rf_nsys_report_read,
     .signature = {RF_MAGIC(0, "NVIDIA Tegra Profiler Report")}},
    {"a rafter run", read_run_file, .first_character = '{'},
    {"a trace of torch.profiler", rf_kineto_read, .streams = true},
    /* Before tables, since a profiled program may print one of its own. */
    {"output of Nsight Compute, nor a table from nvprof, torch.profiler or "
     "`nsys stats --report cuda_gpu_kern_sum`,",
     .read = rf_profiler_text_read},
    {"a table with the titles kernel, seconds, ops, bytes and precision",
     .read = rf_own_table_read},
    /* Last, since any output may have a line like one of these. They are named above. */
    {NULL, .read = rf_ncu_rows_read},
};

static enum rf_status read_while_inflating(const struct reader *reader, FILE *packed,
                                           struct rf_load_options options, struct rf_run **out,
                                           struct rf_error *err)
{
    struct rf_error fault = {0};
    RF_AUTO(rf_input_close) FILE *inflated = NULL;
    RF_TRY(rf_inflating_open(packed, &fault, &inflated, err));
    options.inflating_fault = &fault;
    return reader->read(inflated ? inflated : packed, options, out, err);
}

static enum rf_status read_by_content(const char *path, struct rf_load_options options,
                                      struct rf_run **out, struct rf_error *err)
{
    RF_AUTO(rf_input_close) FILE *stream = NULL;
    RF_TRY(rf_input_open_packed(path, &stream, err));
    const long start = ftell(stream);
    RF_EACH (reader, readers, RF_COUNT(readers)) {
        if (reader->streams)
            RF_TRY(read_while_inflating(reader, stream, options, out, err));
        if (*out)
            return RF_OK;
        fseek(stream, start, SEEK_SET);
    }

    struct rf_error fault = {0};
    const enum rf_status inflation = rf_decompress(&stream, &fault);
    struct stat info;
    const bool is_salvable = inflation == RF_ERR_INPUT && fstat(fileno(stream), &info) == 0 &&
                             rf_limit_check(RF_INFLATED_BYTES, (double)info.st_size, err) == RF_OK;
    options.inflating_fault = &fault;
    const struct rf_head head = rf_head_of(stream);
    const struct reader *reader = readers;
    for (; reader->signature.magic; reader++)
        if (rf_head_has(&head, reader->signature) &&
            (inflation == RF_OK || (is_salvable && reader->salvages)))
            return reader->read(stream, options, out, err);
    if (inflation != RF_OK) {
        *err = fault;
        return inflation;
    }

    RF_TRY(rf_input_decode(&stream, err));
    const int first = rf_input_peek(stream);
    if (first == EOF)
        return RF_FAIL(err, RF_ERR_INPUT, "is empty");
    char names[sizeof err->message] = "";
    enum rf_status status = RF_OK;
    for (; reader < readers + RF_COUNT(readers) && !*out; reader++) {
        if (reader->name)
            RF_APPEND(names, " nor ", reader->name);
        if (reader->first_character && reader->first_character != first)
            continue;
        struct rf_error reason = {0};
        rewind(stream);
        const enum rf_status outcome = reader->read(stream, options, out, &reason);
        if (*out || status == RF_OK) {
            status = outcome;
            *err = reason;
        }
    }
    return *out || status != RF_OK ? status : RF_FAIL(err, RF_ERR_INPUT, "is neither %s", names);
}

enum rf_status rf_load_file(const char *path, struct rf_load_options options, struct rf_run **out,
                            struct rf_error *err)
{
    *out = NULL;
    const enum rf_status status = read_by_content(path, options, out, err);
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
