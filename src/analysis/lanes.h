/* A profile by lane: one process on one device. */
#ifndef RF_ANALYSIS_LANES_H
#define RF_ANALYSIS_LANES_H

#include "analysis/groups.h"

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
    int process;
    int device;
    double wall_s; /* less what counting disturbed, like the next three */
    double parts_s[RF_PART_COUNT];
    double computing_s;
    double communication_s;
    double disturbed_s;
    double peak_s[RF_PIPE_COUNT]; /* what its known work would take at the datasheet's rates */
    bool has_peaks;
    double kernels_s; /* the sum over all launches but communication */
    double launches;
    double counted_s; /* of kernels_s */
    double known_s;   /* counted, borrowed or stated */
};

struct rf_lanes {
    struct rf_lane *items; /* the caller frees it */
    size_t count;
    bool has_waited;       /* a rank, for another that was counting */
    bool is_all_disturbed; /* so that this could not be left out */
};

/* `roofs` has an item per device. */
enum rf_status rf_lanes_build(const struct rf_run *run, const struct rf_groups *groups,
                              const struct rf_roofs *roofs, struct rf_lanes *out,
                              struct rf_error *err);

/* On one device, or with -1 on all. */
struct rf_lane rf_lanes_total(const struct rf_lanes *lanes, int device);

/* Hardware FLOP utilisation: the busiest pipe's time at its peak, over the wall time. */
double rf_lane_least_hfu(const struct rf_lane *lane, enum rf_pipe *pipe);

/* The same, but unknown where over a tenth of the kernels' time has unknown operations. */
double rf_lane_hfu(const struct rf_lane *lane);

#endif
