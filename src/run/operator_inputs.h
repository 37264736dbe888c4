/* An operator's arguments as one text, which a scope keeps as its `shapes`. They are in order, with
 * ", " between them:
 *
 *     bf16[788,768]       a tensor; fp32[] has one element, and [788,768] is of unknown type
 *     bf16[788,~768]      ~ marks a size whose stride is 0, so that it takes no memory
 *     (fp32[3],fp32[4])   a list of tensors; () if the trace did not record them
 *     1, true, {16,16}    a whole number, a flag, and a list of either
 *     _                   anything else, such as None or a fraction, and a value not recorded
 *
 * Fractions are left out since they change with every step, and never change the work. */
#pragma once

#include "base/base.h"

enum rf_number_class { RF_FLAG, RF_INTEGER, RF_REAL, RF_COMPLEX };

struct rf_element_type {
    const char *name; /* as `shapes` has it */
    int bytes;
    int torch_number; /* as an operator's `dtype` argument */
    enum rf_number_class number_class;
    const char *precision;  /* of arithmetic on it, as in run/precision.h; or NULL */
    const char *cxx_names;  /* as torch.profiler's `Input type` */
    const char *torch_name; /* as a collective's `dtype` */
};

/* Each gives NULL for any other text. In `Input type`, "Int", "Double" and "Bool" are not tensors'
 * types but old traces' words for a scalar, which is why the two spellings are kept apart. */
const struct rf_element_type *rf_element_type_of_tensor(const char *cxx_name);
const struct rf_element_type *rf_element_type_of_collective(const char *torch_name);
const struct rf_element_type *rf_element_type_named(const char *name, size_t length);
const struct rf_element_type *rf_element_type_numbered(double torch_number);
