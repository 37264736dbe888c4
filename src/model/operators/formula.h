/* What the formulas share. */
#pragma once

#include "model/operators/arguments.h"
#include "model/operators/operators.h"

enum { RF_MAX_ARGUMENTS = 32 };

struct rf_operator_call {
    const struct rf_formula *formula;
    const char *name;
    const char *shapes;
    const char *kernel; /* empty if it is not known */
    bool is_in_place;
    int count;
    struct rf_argument arguments[RF_MAX_ARGUMENTS]; /* the first of them, if there are more */
    char roles[RF_MAX_ARGUMENTS][16];
};

/* Sets what it knows of `work`, whose numbers start unknown. */
typedef enum rf_work_gap rf_count_work(const struct rf_operator_call *call,
                                       struct rf_operator_work *work);

struct rf_formula {
    enum rf_work_kind kind;
    const char *names;    /* without "aten::" or the "_" of working in place; "*" is any ending */
    rf_count_work *count; /* NULL for one that only calls others, or whose work shapes don't tell */
    const char *roles;    /* of its arguments in order; "7:mask" skips to position 7, from 0 */
    const char *result;   /* the result's type, where the inputs' is not it */
};

/* NULL if it has no row. */
const struct rf_formula *rf_formula_of(const char *name);

bool rf_has_role(const struct rf_operator_call *call, const char *role);

/* The first argument in this role that was given, or else one whose form is RF_NOT_GIVEN. */
const struct rf_argument *rf_argument_as(const struct rf_operator_call *call, const char *role);

/* The type that an `out` or `dtype` argument or the row asks for, or else `usual`. */
const struct rf_element_type *rf_result_type(const struct rf_operator_call *call,
                                             const struct rf_element_type *usual);

/* For matrices of this type, which may be NULL. */
enum rf_path rf_matrix_path(const struct rf_element_type *type, const char *kernel);

/* Each says beside its code which roles it takes. */
rf_count_work rf_count_gemm, rf_count_attention, rf_count_convolution,
    rf_count_convolution_backward, rf_count_old_gradient, rf_count_pooling;
rf_count_work rf_count_traffic, rf_count_elementwise, rf_count_reduction, rf_count_resizing,
    rf_count_inductor;
rf_count_work rf_count_gather, rf_count_scatter, rf_count_table_gradient;
