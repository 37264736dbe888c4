/* rafter's own use of a card. The GPU work runs in a worker process, so the caller loads
 * none of NVIDIA's libraries and survives whatever happens there. */
#pragma once

#include <signal.h>

#include "run/gemm_shape.h"
#include "run/run.h"

enum { RF_MAX_USER_GEMMS = 64, RF_ALL_DEVICES = -1 };

struct rf_bench_options {
    int device; /* or RF_ALL_DEVICES */
    bool is_quick;
    bool skips_counting;
    bool is_unhurried; /* every GEMM shape is searched, however long that takes */
    rf_path_set paths;
    const char *only; /* comma-separated globs over probe names; may be NULL */
    struct rf_gemm_shape gemms[RF_MAX_USER_GEMMS];
    size_t gemm_count;
    uint32_t seed;
    uint32_t trips; /* of the looping kernels; 0 tunes them to the card */
    enum rf_operands operands;
    double sustain_s;         /* for every path; 0 for none; unknown for the default few */
    double heat_s;            /* with the default few: sustain one path this long; 0 for none */
    double timeout_s;         /* for one probe */
    const char *image_folder; /* may be NULL */
    const volatile sig_atomic_t *interrupted; /* may be NULL */
    void (*progress)(const char *stage, size_t done, size_t total,
                     const char *probe); /* may be NULL */
};

/* Fills an empty run with whatever was measured, even when it fails. A probe's own failure is
 * recorded in the run, and is not this function's. A card's is both. */
enum rf_status rf_bench_run(const struct rf_bench_options *options, struct rf_run *run,
                            struct rf_error *err);

enum rf_status rf_bench_count_cards(const struct rf_bench_options *options, size_t *count,
                                    struct rf_error *err);

/* Says which card a device is, without making a context on it. */
enum rf_status rf_bench_identify(int device, double timeout_s, struct rf_device *card,
                                 struct rf_versions *versions, struct rf_error *err);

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

/* Tries everything that bench needs, on the smallest jobs that prove it. Fills `out` in every case.
 * RF_ERR_GPU: the card cannot be used. RF_ERR_CHECK: bench would run, but without its GEMMs or its
 * counters. */
enum rf_status rf_doctor_run(int device, double timeout_s, struct rf_diagnosis *out,
                             struct rf_error *err);
