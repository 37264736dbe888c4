/* Three lines: an operator's name, its shapes, and a kernel's name. */
#include "harness.h"
#include "model/operators/operators.h"

static bool is_sound(double amount)
{
    return !rf_is_known(amount) || (amount >= 0 && isfinite(amount));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char *kernel = text;
    const char *name = strsep(&kernel, "\n");
    const char *shapes = strsep(&kernel, "\n");
    const struct rf_operator_work work = rf_operator_work(name, shapes, kernel);
    const bool has_number = rf_is_known(work.ops) || rf_is_known(work.bytes);
    if (!is_sound(work.ops) || !is_sound(work.bytes) ||
        has_number != (work.gap == RF_WORK_IS_KNOWN))
        abort();
    rf_short_shapes(name, shapes);
    rf_operator_class_of(name);
    rf_kind_of_kernel(kernel ? kernel : name);
    free(text);
    return 0;
}
