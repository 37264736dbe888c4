/* torch.profiler's JSON: whatever is salvaged makes a run that can be saved, and opened again. */
#include "harness.h"
#include "import/readers.h"
#include "run/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rf_error err;
    RF_AUTO(rf_run_release) struct rf_run *run = NULL;
    FILE *stream = fopen(file_of(data, size), "re");
    const struct rf_load_options options = {.inflating_fault = &(struct rf_error){0}};
    const enum rf_status status = rf_kineto_read(stream, options, &run, &err);
    fclose(stream);
    if (status != RF_OK || !run)
        return 0;
    RF_AUTO(rf_run_release) struct rf_run *again = rf_run_new();
    FILE *saved = tmpfile();
    if (rf_run_write(saved, run, &err) != RF_OK || fseek(saved, 0, SEEK_SET) != 0 ||
        rf_run_read(saved, again, &err) != RF_OK) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
    fclose(saved);
    return 0;
}
