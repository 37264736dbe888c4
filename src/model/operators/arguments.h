/* Reads the text that run/operator_inputs.h describes. */
#pragma once

#include "run/operator_inputs.h"

enum { RF_MAX_RANK = 16 };

enum rf_argument_form {
    RF_NOT_GIVEN,
    RF_TENSOR,
    RF_TENSOR_LIST,
    RF_WHOLE_NUMBER,
    RF_TRUE_OR_FALSE,
    RF_NUMBER_LIST,
};

struct rf_argument {
    enum rf_argument_form form;
    const struct rf_element_type *type; /* or NULL */
    int rank;                           /* how many sizes; a list of tensors has its first's */
    double sizes[RF_MAX_RANK];          /* or the numbers, with 1 for true */
    size_t tensors;
    double elements;        /* of all its tensors */
    double stored_elements; /* with each size whose stride is 0 taken as 1 */
};

/* Reads one and moves *text to the next. False at the end, and at a fault, where text is left. */
bool rf_argument_next(const char **text, struct rf_argument *out);

/* Unknown without a type. */
static inline double rf_element_bytes(const struct rf_element_type *type)
{
    return type ? type->bytes : RF_UNKNOWN;
}

/* Zero for what is not a tensor. */
static inline double rf_stored_bytes(const struct rf_argument *argument)
{
    return argument->stored_elements > 0
               ? argument->stored_elements * rf_element_bytes(argument->type)
               : 0;
}

/* The product of its sizes from `first` on. */
double rf_elements_from(const struct rf_argument *tensor, int first);
