/* One probe's run, as the parent asks for it and the worker answers. The worker is a fork of the
 * parent, so pointers to code and to constants hold in both. */
#pragma once

#include "gpu/blas.h"
#include "gpu/sustained_series.h"
#include "gpu/workload.h"

enum { RF_FINALISTS = 3, RF_MAX_BURSTS = 3 };

struct rf_probe;

/* What timing settled on, so that counting repeats the very same launch. */
struct rf_tuning {
    uint32_t trips;
    struct rf_gemm_algorithm algorithm;
};

enum rf_job_role {
    RF_ROLE_REQUIRED,
    RF_ROLE_FIRST_SHAPE, /* the shapes of one GEMM compete, and the run keeps the fastest */
    RF_ROLE_OTHER_SHAPE,
    RF_ROLE_USER_SHAPE,
};

/* How far a GEMM has come in its contest; see gemm/contest.h. */
enum rf_round { RF_ROUND_SEARCH, RF_ROUND_FINAL, RF_ROUND_FIGURE };

struct rf_job {
    size_t position; /* in the schedule */
    char name[48];
    char shape_text[48];
    enum rf_rung rung;
    enum rf_path path;
    enum rf_level level;
    enum rf_subtype subtype; /* left at 0, it has none */
    enum rf_job_role role;
    bool is_record;   /* the shape and layout of a published record */
    bool is_optional; /* dropped when time runs short */
    bool has_zero_operands;
    bool is_twin;          /* of a job with random operands, whose count stands for both */
    bool is_beyond_budget; /* the user asked for it, so its time comes on top */
    bool runs_alone;       /* cards share the host's memory and PCIe switches */
    const char *caveat;
    const char *impossible; /* why it cannot run; then nothing below is set */

    enum rf_status (*run)(struct rf_probe *probe);
    const char *kernel;     /* its name in cuda/, unless it is a GEMM or a copy */
    const void *definition; /* its row in the family's table */
    struct rf_gemm_shape shape;
    enum rf_gemm_layout layout;
    enum rf_round round;
    bool has_fixed_trips;  /* those in `tuning` */
    int algorithms_to_try; /* 0 takes the one in `tuning` */
    unsigned bursts;
    double rest_s;    /* idle before each burst; 0 for work that is not timed in bursts */
    double cooling_s; /* a longer rest before the first */
    uint32_t fmas_per_element;
    double expected_launch_s;         /* where that may be long; else 0 */
    double least_load_s, most_load_s; /* on the sustained rung */
    int from_device, to_device;       /* for RF_PEER */

    enum rf_stage stage;
    uint64_t seed;
    double budget_s;
    double usable_bytes;
    const char *image_folder;
    struct rf_tuning tuning;
};

struct rf_finalist {
    struct rf_gemm_algorithm algorithm;
    double seconds;
};

struct rf_search {
    struct rf_finalist finalists[RF_FINALISTS]; /* the fastest right candidates, best first */
    size_t finalist_count;
    /* If one was wrong: RF_ERR_UNAVAILABLE where that is the library's doing, else RF_ERR_CHECK. */
    enum rf_status rejection;
    struct rf_error rejected;
};

struct rf_reply {
    enum rf_status status;
    struct rf_error err;
    bool is_card_usable; /* false after a fault, which spoils the whole process */
    struct rf_tuning tuning;
    unsigned blocks; /* 0 unless the kernel is ours */
    int registers;
    int shared_bytes;
    int card_count;     /* from a worker that counts them */
    const char *caveat; /* one that showed only in running */
    struct rf_search search;
    struct rf_result result;
    struct rf_series series;
};
