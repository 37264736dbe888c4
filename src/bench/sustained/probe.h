/* A probe's sustained stage: the load, and the checks that run in between its launches. */
#pragma once

#include "bench/probe.h"

struct rf_sustained_work {
    /* Launches into `output`, on the same operands every time. `user` is the workload's. */
    enum rf_status (*repeat)(void *user, uint64_t output);
    uint64_t output;
    size_t output_bytes;

    /* For work that need not give the same bits twice: judges `output` another way. May be NULL. */
    enum rf_status (*verify)(struct rf_probe *probe, uint64_t output);
};

/* The work must have passed its own check just before. Puts the result in the reply. */
enum rf_status rf_probe_sustain(struct rf_probe *probe, const struct rf_sustained_work *subject);
