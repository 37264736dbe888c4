/* The kinds of work that kernels and operators are sorted into. */
#pragma once

#include "base/base.h"

enum rf_work_kind {
    RF_GEMM_WORK, /* the first three multiply matrices, and only they count towards the MFU */
    RF_ATTENTION_WORK,
    RF_CONV_WORK,
    RF_NORM_WORK,
    RF_ELEMENTWISE_WORK,
    RF_REDUCTION_WORK,
    RF_EMBEDDING_WORK,
    RF_LOSS_WORK,
    RF_OPTIMIZER_WORK,
    RF_LAYOUT_WORK,
    RF_COPY_WORK,
    RF_COMMUNICATION_WORK,
    RF_OTHER_WORK,
    RF_WORK_KIND_COUNT,
};

extern const char *const rf_work_kind_names[RF_WORK_KIND_COUNT];

static inline bool rf_is_matrix_work(enum rf_work_kind kind)
{
    return kind <= RF_CONV_WORK;
}

/* What its name alone tells, mangled or not. It searches the name many times. */
enum rf_work_kind rf_kind_of_kernel(const char *name);

/* Whether the kernel is one of those known to wait for other cards. */
bool rf_names_communication(const char *name);

/* Of a kernel that torch.compile wrote, or of the operator that is named after one. */
static inline bool rf_is_inductors(const char *name)
{
    return strncmp(name, "triton_", strlen("triton_")) == 0;
}

/* Whether a kernel of matrix work only prepares or finishes another's, as by adding up the parts of
 * a split sum. It can take the longer, but its name says nothing of the unit that multiplied. */
bool rf_names_side_kernel(const char *name);
