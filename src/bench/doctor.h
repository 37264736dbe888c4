/* Tries everything that bench needs, on the smallest jobs that prove it. */
#pragma once

#include "base/base.h"

enum rf_doctor_status { RF_DOCTOR_OK, RF_DOCTOR_WARNING, RF_DOCTOR_BLOCKED };

struct rf_doctor_check {
    const char *name;
    enum rf_doctor_status status;
    char detail[512]; /* what was found, or what follows from the failure */
    struct rf_error remedy;
};

struct rf_diagnosis {
    struct rf_doctor_check checks[7]; /* each is made at most once */
    size_t count;
};

/* Fills `out` in every case. RF_ERR_GPU: the card cannot be used. RF_ERR_CHECK: bench would run,
 * but without its GEMMs or its counters. */
enum rf_status rf_doctor_run(int device, double timeout_s, struct rf_diagnosis *out,
                             struct rf_error *err);
