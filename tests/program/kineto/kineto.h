/* A stand-in for torch.profiler's library, which gpu_program loads. */
#ifndef KINETO_H
#define KINETO_H

#include <stdbool.h>

/* Returns CUPTI's result. */
int kineto_subscribe(void);
void kineto_start(bool sets_clock);

/* Returns how many kernels it has records of. */
int kineto_stop(bool tears_down);

#endif
