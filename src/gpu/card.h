/* An open card, in terms free of CUDA's types. */
#pragma once

#include "rafter/measure.h"
#include "run/run.h"

struct rf_card {
    struct rf_device device;
    struct rf_versions versions; /* of the libraries loaded so far */
    double free_bytes;
    bool is_mig;
    bool is_vgpu;
    struct rf_error no_sensors; /* why NVML cannot be read; empty if it can */
};

const struct rf_card *rf_gpu_card(const struct rf_gpu *gpu);

enum rf_status rf_card_count(int *count, struct rf_error *err);

/* Quicker than opening the card, since it makes no context. Leaves free_bytes unset, and after a
 * failure gives what it had learnt. The caller must have no context on the card, or it will be
 * counted among the other processes. */
enum rf_status rf_card_identify(int index, struct rf_card *out, struct rf_error *err);

/* Brings the card's ECC counts up to date. */
void rf_gpu_read_errors(struct rf_gpu *gpu);

/* Adds the card, or what has been learnt about it since; returns its position, or -1. */
int rf_run_add_card(struct rf_run *run, const struct rf_card *card);

/* Starts CUPTI now, and not at the first count. Lack of access shows only when counting. */
enum rf_status rf_gpu_start_counting(struct rf_gpu *gpu, struct rf_error *err);

/* Waits for the card's stream, which is where a kernel's fault shows. */
enum rf_status rf_gpu_finish(struct rf_gpu *gpu, struct rf_error *err);
