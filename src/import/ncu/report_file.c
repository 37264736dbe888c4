/* Nsight Compute's own report files, which are read through its `ncu`. */
#include "base/input.h"
#include "base/temporary_file.h"
#include "import/readers.h"
#include "import/vendor_tool.h"

enum rf_status rf_ncu_report_read(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                  struct rf_error *err)
{
    static const struct rf_vendor_tool ncu = {
        "Nsight Compute",
        "==ERROR== ", "export it elsewhere with `ncu --import REPORT --csv --page raw`"};
    static char *const command[] = {"ncu", "--import",      "/dev/stdin", "--csv", "--page",
                                    "raw", "--print-units", "base",       NULL};
    RF_AUTO(rf_input_close) FILE *exported = NULL;
    RF_TRY(rf_temporary_file(&exported, err));
    options.decimal = RF_MARK_NONE; /* the user spoke of files that they have seen */
    RF_TRY(rf_vendor_tool_run(&ncu, command, stream, exported, err));
    RF_TRY(rf_input_decode(&exported, err));
    RF_TRY(rf_profiler_text_read(exported, options, out, err));
    return *out ? RF_OK : RF_FAIL(err, RF_ERR_INPUT, "ncu found no kernels in it");
}
