/* Nsight Compute's reports: whatever is salvaged makes a run that can be saved, and opened again.
 */
#include "harness.h"
#include "import/readers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rf_error err;
    RF_AUTO(rf_run_release) struct rf_run *run = NULL;
    FILE *stream = fopen(file_of(data, size), "re");
    static const struct rf_error no_fault;
    const struct rf_load_options options = {.may_add_up = size % 2, .inflating_fault = &no_fault};
    const enum rf_status status = rf_ncu_report_read(stream, options, &run, &err);
    fclose(stream);
    if (status == RF_ERR_SYSTEM)
        abort();
    if (status == RF_OK)
        must_open_after_saving(run);
    return 0;
}
