/* The useful operations and least DRAM bytes of one call of a PyTorch operator, from its shapes. */
#pragma once

#include "run/path.h"
#include "run/work_kind.h"

struct rf_operator_class {
    /* RF_OTHER_WORK where its name does not tell, and then its main kernel's kind is the best. */
    enum rf_work_kind kind;

    /* Its formula covers all that it does, so the outermost such operator is credited, or the
     * innermost of a run of one name. Wrappers such as `aten::linear` have none. */
    bool has_formula;
};

/* It searches a table: ask once for each name. */
struct rf_operator_class rf_operator_class_of(const char *name);

/* Why an operator's work is not known. */
enum rf_work_gap {
    RF_WORK_IS_KNOWN,
    RF_NO_FORMULA,        /* as for a custom operator */
    RF_NO_SHAPES,         /* recorded without record_shapes */
    RF_ARGUMENTS_MISSING, /* strides, flags or a long list of tensors, which the trace omits */
    RF_DEPENDS_ON_VALUES, /* sizes are in tensors, as with packed sequences */
    RF_SHAPES_DO_NOT_FIT, /* another version's arguments, or damage */
    RF_WORK_GAP_COUNT,
};

/* A few words each, to follow "unknown: ". */
extern const char *const rf_work_gap_texts[RF_WORK_GAP_COUNT];

struct rf_operator_work {
    enum rf_work_gap gap;  /* unless it is RF_WORK_IS_KNOWN, `ops` and `bytes` are unknown */
    double ops;            /* known only for GEMMs, attention and convolutions */
    double bytes;          /* every operand moved once */
    bool may_move_less;    /* it may touch only a part of a tensor, so `bytes` is no floor */
    enum rf_path path;     /* of `ops`, or RF_NO_PATH; may be known where they are not */
    const char *precision; /* of the path, or else of the largest operand; NULL if it has none */
    double batch, m, n, k; /* a GEMM's, and otherwise unknown */
};

/* `shapes` is as in run/operator_inputs.h. It and `main_kernel`, the name of its longest kernel of
 * matrix work or else of any, may be NULL. Memory bounds all but matrix work, so the rest has bytes
 * and no `ops`. */
struct rf_operator_work rf_operator_work(const char *name, const char *shapes,
                                         const char *main_kernel);

/* For a table's column: only the tensors, as "[788,768] [768,3072]", with a long list abridged. */
struct rf_phrase rf_short_shapes(const char *name, const char *shapes);
