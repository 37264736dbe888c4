/* A profile by lane: one process on one device. */
#pragma once

#include "analysis/judged_groups.h"

/* The parts of the wall time, which add up to all of it. */
enum rf_wall_part {
    RF_IDLE,
    RF_EXPOSED_COMMUNICATION,
    RF_COPIES,
    RF_AT_ROOF,
    RF_MEMORY_HEADROOM,
    RF_COMPUTE_HEADROOM,
    RF_LATENCY_HEADROOM,
    RF_UNJUDGED,
    RF_FILTERED,
    RF_PART_COUNT,
};

struct rf_lane {
    int process; /* in a sum of several lanes, -1 */
    int device;
    size_t lane_count; /* in a sum */
    struct rf_lane *next_of_process;
    double wall_s; /* less what counting disturbed, like the next three */
    double parts_s[RF_PART_COUNT];
    double computing_s;
    double communication_s;
    double disturbed_s;
    double running_s;             /* of wall_s, during which kernels that were kept ran */
    double all_running_s;         /* and of the disturbed time too */
    double peak_s[RF_PIPE_COUNT]; /* what its known work would take at the datasheet's rates */
    bool has_peaks;
    double kernels_s; /* the sum over all launches but communication */
    double ceded_s;   /* of that, what overlapping kernels did not hold the card for */
    double launches;
    double counted_s; /* of kernels_s */
    double known_s;   /* counted, borrowed or stated */
};

struct rf_lanes {
    struct rf_lane *items;
    size_t count;
    struct rf_lane **first_of_process;
    struct rf_lane *by_device; /* sums */
    struct rf_lane total;
    bool has_waited;       /* a rank, for another that was counting */
    bool is_all_disturbed; /* so that this could not be left out */
};

/* `roofs` has an item per device. The arena owns the lanes. */
enum rf_status rf_lanes_build(const struct rf_run *run, const struct rf_groups *groups,
                              const struct rf_roofs *roofs, struct rf_arena *arena,
                              struct rf_lanes *out, struct rf_error *err);

/* The lane's position among the items. -1 if there is none, as for a `process` of -1. */
int rf_lane_of(const struct rf_lanes *lanes, int process, int device);

/* Of all its kernels but communication, kept or not. */
static inline double rf_lane_kernels_s(const struct rf_lane *lane)
{
    return lane->kernels_s + lane->parts_s[RF_FILTERED];
}

/* A job's ranks: which one is slow, and which are silent. */
