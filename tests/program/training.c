/* 20 steps of 300 distinct kernels. A fifth of them each are BF16 GEMMs, INT8 GEMMs, FP32 vector
 * work, and twice that many only move memory. They take 0.04 to 4 ms, and most are short. */
#include <math.h>
#include <stdio.h>

#include "program.h"

enum { STEPS = 20, KERNELS = 300 };

static struct sim_work work_of(unsigned kernel)
{
    const double ms = 0.04 * pow(100, pow((kernel * 7 % KERNELS) / (double)KERNELS, 2));
    struct sim_work gemm = gemm_work(ms / 2, ms);
    if (kernel % 5 == 1) {
        gemm.type = "int8";
        gemm.instruction = "mma";
    }
    return kernel % 5 < 2    ? gemm
           : kernel % 5 == 2 ? vector_work(ms / 2, ms)
                             : stream_work(ms / 2, ms);
}

/* The kernels differ by name; or five names have 60 "grids" or 60 "arguments" each. Steps may be
 * "timed" with events, or "unwaited" for. Prints the operations that it did. */
static void training(const char *manner)
{
    const bool has_grids = strstr(manner, "grids");
    const bool has_arguments = strstr(manner, "arguments");
    const bool is_timed = strstr(manner, "timed");
    CUevent start = new_event();
    CUevent end = new_event();
    double ops = 0;
    for (int step = 0; step < STEPS; step++) {
        if (is_timed)
            CHECK(cuEventRecord(start, NULL));
        for (unsigned kernel = 0; kernel < KERNELS; kernel++) {
            char name[32];
            snprintf(name, sizeof name, "kernel_%u",
                     has_grids || has_arguments ? kernel % 5 : kernel);
            launch((struct call){.name = name,
                                 .work = work_of(kernel),
                                 .blocks = has_grids ? 132 + kernel : 0,
                                 .problem.rows = has_arguments ? kernel : 0});
            ops += work_of(kernel).ops;
        }
        if (is_timed)
            time_since(start, end);
        else if (!strstr(manner, "unwaited") || step == STEPS - 1)
            wait_for_card();
    }
    printf("%.17g\n", ops);
}

const struct scenario training_scenarios[] = {
    {"training", training, NULL},
    {0},
};
