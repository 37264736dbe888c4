/* The parser of the driver's double. */
#include <stdlib.h>
#include <string.h>

#include "../doubles/ptx/ptx.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    free(ptx_parse(text, "k", &(struct ptx_error){0}));
    free(text);
    return 0;
}
