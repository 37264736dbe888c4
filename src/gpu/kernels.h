/* The kernels of cuda/, embedded as fatbins. Each takes one argument struct. */
#pragma once

#include "gpu/card.h"

struct rf_function {
    void *handle;
    int registers;
    int shared_bytes;
    unsigned wave_blocks; /* blocks of RF_BLOCK_THREADS that exactly fill the card */
};

/* `image` is the source file's name, such as "mma". */
enum rf_status rf_function_load(struct rf_gpu *gpu, const char *image, const char *name,
                                struct rf_function *out, struct rf_error *err);

enum rf_status rf_function_launch(struct rf_gpu *gpu, const struct rf_function *function,
                                  unsigned blocks, void *args, struct rf_error *err);
