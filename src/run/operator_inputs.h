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
