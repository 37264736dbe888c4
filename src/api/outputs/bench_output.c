#include "api/outputs/bench_output.h"

#include <stdlib.h>
#include <string.h>

#include "api/outputs/saving.h"
#include "base/output.h"
#include "report/fleet/fleet.h"
#include "run/file.h"
#include "run/merge.h"
#include "run/redact.h"

enum rf_status rf_bench_output_choose(const struct rf_arguments *arguments, int device,
                                      struct rf_bench_output *out, struct rf_error *err)
{
    return rf_result_files_choose(arguments, device, &out->files, err);
}

struct delivery {
    const struct rf_bench_output *output;
    const struct rf_report_options *options;
    const char *name;
    enum rf_status (*write)(const struct delivery *d, const struct rf_run *run, const char *path,
                            struct rf_error *err);
};

static enum rf_status write_run(const struct delivery *d, const struct rf_run *run,
                                const char *path, struct rf_error *err)
{
    return rf_run_deliver(d->output->files.arguments, run, path, err);
}

static enum rf_status write_report(const struct delivery *d, const struct rf_run *run,
                                   const char *path, struct rf_error *err)
{
    const struct rf_bench_output *output = d->output;
    if (run->measurement_count == 0 && !output->node)
        return RF_OK;
    struct rf_document document = rf_document_new();
    enum rf_status status = rf_report_run(&document, run, d->options, err);
    if (output->node)
        rf_report_node(&document, output->node);
    const struct rf_destination to = {path, output->files.renderer, output->files.arguments};
    if (status == RF_OK)
        status = rf_destination_write(to, &document, err);
    rf_document_free(&document);
    return status;
}

static enum rf_status deliver_whole(const struct delivery *d, const struct rf_run *run,
                                    struct rf_error *err)
{
    char path[PATH_MAX];
    struct rf_name_fields fields = rf_name_fields_own();
    fields.device = run->devices[0].index;
    RF_TRY(rf_result_path(&d->output->files, d->name, &fields, path, err));
    return d->write(d, run, path, err);
}

/* A file that cannot be written does not cost the other cards theirs. */
static enum rf_status deliver(const struct delivery *d, const struct rf_run *run,
                              struct rf_error *err)
{
    if (!d->name || !rf_name_has_field(d->name, 'd'))
        return deliver_whole(d, run, err);
    enum rf_status status = RF_OK;
    for (int device = 0; device < (int)run->device_count; device++) {
        struct rf_error own;
        struct rf_run *part = rf_run_of_card(run, device);
        const enum rf_status written =
            part ? deliver_whole(d, part, &own) : RF_FAIL_NO_MEMORY(&own);
        rf_failures_add(&status, err, written, &own);
        rf_run_free(part);
    }
    return status;
}

/* Both are tried, so that one failing does not cost the measurements. */
static enum rf_status deliver_both(const struct rf_bench_output *output, const struct rf_run *run,
                                   const struct rf_report_options *options, struct rf_error *err)
{
    const struct rf_result_files *files = &output->files;
    const struct delivery save = {output, options, files->run_name, write_run};
    const struct delivery report = {output, options, files->report_name ? files->report_name : "-",
                                    write_report};
    enum rf_status status = deliver(&save, run, err);
    if (!files->report_name && files->run_name && rf_output_is_stdout(files->run_name))
        return status;
    struct rf_error own;
    rf_failures_add(&status, err, deliver(&report, run, &own), &own);
    return status;
}

/* By way of its file, which is the one form that has every field. */
static enum rf_status copy_run(const struct rf_run *run, struct rf_run *copy, struct rf_error *err)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    bool is_whole = out && rf_run_write(out, run, err) == RF_OK;
    is_whole &= out && fclose(out) == 0;
    FILE *in = is_whole && copy ? fmemopen(text, bytes, "r") : NULL;
    const enum rf_status status = in ? rf_run_read(in, copy, err) : RF_FAIL_NO_MEMORY(err);
    if (in)
        fclose(in);
    free(text);
    return status;
}

enum rf_status rf_bench_output_write(const struct rf_bench_output *output, const struct rf_run *run,
                                     const struct rf_report_options *options, struct rf_error *err)
{
    if (!rf_argument(output->files.arguments, "--redact"))
        return deliver_both(output, run, options, err);
    struct rf_run *redacted = rf_run_new();
    enum rf_status status = copy_run(run, redacted, err);
    if (status == RF_OK) {
        rf_run_redact(redacted);
        status = deliver_both(output, redacted, options, err);
    }
    rf_run_free(redacted);
    return status;
}

void rf_bench_output_retire(const struct rf_bench_output *output, int first, int last)
{
    const struct rf_result_files *files = &output->files;
    const char *name = files->run_name;
    if (!name || !(rf_name_has_field(name, 'd') || rf_name_has_field(name, 'h')))
        return;
    for (int device = first; device <= last; device++) {
        char path[PATH_MAX];
        struct rf_error ignored;
        struct rf_name_fields fields = rf_name_fields_own();
        fields.device = device;
        if (rf_result_name(files, name, &fields, path, &ignored) == RF_OK)
            rf_stale_bench_retire(files->arguments, path);
    }
}
