/* Which operator each kernel of a trace works for, and its part of that operator's work. */
#pragma once

#include "run/run.h"
#include "run/work_kind.h"

/* A run has one for each kernel. A scope's level is the number of operators from the root down to
 * it, itself included. A kernel has one chain of operators, so a level names one of them. */
struct rf_credit {
    int level;        /* of its operator; 0 if it has none */
    const char *name; /* that operator's, and its shapes; or NULL */
    const char *shapes;
    enum rf_work_kind kind;
    enum rf_work_kind operator_kind; /* a layout kernel may be a convolution's */
    enum rf_path path;               /* of the operator's arithmetic; or RF_NO_PATH */
    double call_ops;                 /* of one call of the operator, if this is a main kernel */
    double ops;                      /* its part of the useful operations and of the least bytes: */
    double bytes;                    /* 0 if other kernels of the operator have them all */
    bool is_shared;                  /* the operator's kernels got their parts by their times */
    bool is_stated;                  /* by the user, and not by a formula */
    bool is_in_kernel;               /* as its known work, to be taken out again */
};
