/* The parts of a kernel's name, as C++ and the profilers write it. */
#pragma once

#include "base/base.h"

struct rf_name_span {
    const char *start;
    size_t bytes;
};

/* Of `void ns::gemm<128, Relu>(float*)`: `ns::gemm`, `gemm` and `128, Relu`. A name that is not
 * C++, as "my first kernel", is its own function. */
struct rf_kernel_name {
    struct rf_name_span qualified;
    struct rf_name_span function;
    struct rf_name_span arguments; /* may be empty */
};

struct rf_kernel_name rf_kernel_name_parse(const char *name);

/* Takes the next identifier or number from the front. False if there is none. */
bool rf_name_take_word(struct rf_name_span *rest, struct rf_name_span *word);

/* A number, a truth value or a word of a number's type: it tunes a kernel, and does not name it. */
bool rf_name_word_is_setting(struct rf_name_span word);

/* `list` is as for rf_is_listed. */
bool rf_name_word_is_listed(const char *list, struct rf_name_span word);
