/* Run files and every profiler's form: read, saved and read again, reported and compared. */
#include "analysis/attribute/attribute.h"
#include "harness.h"
#include "import/load.h"
#include "report/diff.h"
#include "run/merge.h"
#include "run/redact.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rf_error err;
    struct rf_run *run;
    const struct rf_report_options options = {.paths = RF_ALL_PATHS, .per_launch = size % 2};
    if (rf_load_file(file_of(data, size),
                     (struct rf_load_options){.may_add_up = !options.per_launch}, &run,
                     &err) != RF_OK)
        return 0;
    must_open_after_saving(run);
    struct rf_run *job = rf_run_new();
    if (rf_run_append(job, run, RF_EVERY_PROCESS, &err) == RF_OK &&
        rf_run_append(job, run, 0, &err) == RF_OK) {
        rf_run_redact(job);
        must_open_after_saving(job);
    }
    rf_run_free(job);
    if (rf_attribute_work(run, &(struct rf_work_sources){0}, &err) != RF_OK)
        abort();
    struct rf_document document = {0};
    struct rf_diff diff = {
        .before = run, .after = run, .before_name = "a", .after_name = "b", .options = options};
    if (size % 5 == 0)
        rf_diff_add(&document, &diff, &err);
    else
        rf_report_run(&document, run, &options, &err);
    render_and_free(&document);
    rf_run_free(run);
    return 0;
}
