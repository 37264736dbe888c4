/* A driver-API program for `rafter profile` to observe: `gpu_program SCENARIO [ARGUMENT]`. It
 * tells the doubles what each kernel does, so that tests can work out the right report by hand. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

#include "doubles/sim.h"

#define CHECK(call) SIM_REQUIRE((call) == CUDA_SUCCESS, "%s failed", #call)

struct scenario {
    const char *name; /* NULL ends a list */
    void (*run)(const char *argument);
    void (*before_cuda)(const char *argument); /* may be NULL */
};

extern const struct scenario kernel_scenarios[], graph_scenarios[], job_scenarios[],
    lifetime_scenarios[], profiler_scenarios[], range_scenarios[], training_scenarios[],
    tuner_scenarios[];

/* Every kernel takes an address, a struct and a seed. */
struct problem {
    uint32_t rows, columns;
    const void *descriptor;
};

struct call {
    const char *name;
    struct sim_work work;
    CUstream stream;
    struct problem problem;
    unsigned blocks; /* 132 if 0 */
    uint32_t seed;
};

/* At the H100 SXM's datasheet peaks, the work of each takes `floor_ms`. */
struct sim_work gemm_work(double floor_ms, double ms);
struct sim_work stream_work(double floor_ms, double ms);
struct sim_work vector_work(double floor_ms, double ms); /* FP32 */

void use_device(int device);
CUstream new_stream(void);
CUevent new_event(void); /* that can be timed */
CUfunction function_named(const char *name);
CUkernel kernel_named(const char *name);
void launch(struct call call);
void wait_for_card(void);

/* Records `end`, waits for it, and returns the milliseconds. */
double time_since(CUevent start, CUevent end);

/* One step of 5 ms: a GEMM of 2, 1 idle, an add of 1.5, and a copy of 0.5. */
void run_step(void);
void run_steps(int count);

int count_in(const char *argument, int usual);

#endif
