#include "base/limits.h"

static const struct {
    double most;
    const char *excess;
} limits[RF_LIMIT_COUNT] = {
    [RF_FILE_BYTES] = {0x1p36, "is larger than 64 GiB"},
    [RF_PIPED_BYTES] = {0x1p31, "gave more than 2 GiB through a pipe, and a file may be larger"},
    [RF_INFLATED_BYTES] = {0x1p31, "inflates to more than 2 GiB, and a plain file may be larger"},
    [RF_JSON_BYTES] = {0x1p30, "is JSON of more than 1 GiB"},
    [RF_KERNEL_COUNT] = {1e6, "holds more than 1,000,000 kernels, or launches that are kept apart"},
    [RF_DEVICE_COUNT] = {4096, "names more than 4,096 cards"},
    [RF_NAME_BYTES] = {0x1p20, "has a kernel's name of more than 1 MiB"},
};

enum rf_status rf_limit_check(enum rf_limit limit, double amount, struct rf_error *err)
{
    if (amount <= limits[limit].most || getenv("RAFTER_NO_LIMITS"))
        return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT, "%s; if that is right, set RAFTER_NO_LIMITS=1",
                   limits[limit].excess);
}
