#include "api/options/shared.h"

const struct rf_interval rf_sizes = {1, INT32_MAX, .is_whole = true},
                         rf_sizes_or_zero = {0, INT32_MAX, .is_whole = true},
                         rf_bits = {.least = 0.1, .most = 64},
                         rf_rates = {.least = 1e-6, .most = 1e12},
                         rf_timeouts = {1, 86400, .is_whole = true},
                         rf_seconds = {0, 1e9, .refusal = " must be a number of seconds,"};

const char *const rf_mark_choices[RF_MARK_COUNT] = {"auto", "point", "comma"};

enum rf_status rf_take_paths(const char *text, void *to, struct rf_error *err)
{
    rf_path_set listed;
    RF_TRY(rf_path_set_parse(text, &listed, err));
    *(rf_path_set *)to |= listed;
    return RF_OK;
}
