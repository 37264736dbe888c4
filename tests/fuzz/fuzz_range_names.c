/* NVTX ranges, as lines of a payload, a tab and a name. Parsing never lengthens a name. */
#include "harness.h"
#include "import/nsys/nccl_ranges.h"
#include "import/nsys/range_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct rf_nccl_ranges nccl = {0};
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *payload = strsep(&line, "\t");
        if (!line)
            continue;
        const size_t length = strlen(line);
        struct rf_trace_span span;
        rf_range_name_parse(line, &span);
        rf_nccl_range(&nccl, 1, span.name, payload);
        if (strlen(span.name) + (span.shapes ? strlen(span.shapes) : 0) > length)
            abort();
    }
    rf_nccl_ranges_free(&nccl);
    free(text);
    return 0;
}
