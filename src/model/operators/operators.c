#include "model/operators/operators.h"

const char *const rf_work_gap_texts[RF_WORK_GAP_COUNT] = {
    [RF_WORK_IS_KNOWN] = "",
    [RF_NO_FORMULA] = "no formula",
    [RF_NO_SHAPES] = "shapes not recorded",
    [RF_ARGUMENTS_MISSING] = "arguments not recorded",
    [RF_DEPENDS_ON_VALUES] = "sizes are in tensors",
    [RF_SHAPES_DO_NOT_FIT] = "shapes do not fit the formula",
};

struct rf_operator_class rf_operator_class_of(const char *name)
{
    return (struct rf_operator_class){rf_kind_of_kernel(name), false};
}

struct rf_operator_work rf_operator_work(const char *name, const char *shapes,
                                         const char *main_kernel)
{
    (void)name, (void)shapes, (void)main_kernel;
    return (struct rf_operator_work){RF_NO_FORMULA, RF_UNKNOWN, RF_UNKNOWN, false,      RF_NO_PATH,
                                     NULL,          RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN};
}

struct rf_phrase rf_short_shapes(const char *name, const char *shapes)
{
    (void)name;
    return rf_phrase("%s", shapes ? shapes : "");
}
