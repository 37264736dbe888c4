#include "run/work_kind.h"

const char *const rf_work_kind_names[RF_WORK_KIND_COUNT] = {
    "gemm", "attention", "conv",   "norm", "elementwise",   "reduction", "embedding",
    "loss", "optimizer", "layout", "copy", "communication", "other"};

/* The first that a name holds decides. */
static const struct {
    const char *mark;
    enum rf_work_kind kind;
} marks[] = {
    {"nccl", RF_COMMUNICATION_WORK}, {"multimem_", RF_COMMUNICATION_WORK},
    {"flash", RF_ATTENTION_WORK},    {"fmha", RF_ATTENTION_WORK},
    {"gemm", RF_GEMM_WORK},          {"nvjet", RF_GEMM_WORK},
};

enum rf_work_kind rf_kind_of_kernel(const char *name)
{
    RF_EACH (row, marks, RF_COUNT(marks))
        if (strstr(name, row->mark))
            return row->kind;
    return RF_OTHER_WORK;
}
