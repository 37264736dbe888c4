/* A trace's collectives: how much of their time was waiting, for whom, and how fast the rest went.
 * Waiting is always a lower bound, since a rank that was not seen may have come later still. */
#pragma once

#include "analysis/lanes.h"

enum rf_link_verdict {
    RF_LINK_UNJUDGED = -1, /* small messages, an unknown link, or waiting that may be hidden */
    RF_LINK_IS_FINE,
    RF_LINK_IS_SLOW,
};

/* The calls of one collective, size and group, on all ranks. */
struct rf_collective_total {
    const char *name; /* as "all_reduce", however the trace spelt it */
    const char *group;
    double bytes;
    double ranks;
    double ranks_seen;
    double calls;
    double seconds;
    double paired_calls;
    double wait_s;          /* unknown if no call was paired */
    double bus_bytes_per_s; /* as nccl-tests has it, and without the waiting */
    bool is_lower_bound;    /* that, since not all of the waiting can be seen */
    const char *link;       /* "nvlink" or "pcie"; NULL if the group may span nodes */
    double link_bytes_per_s;
    double pct_of_link;
    bool is_far_below_link; /* though large; where that is no lower bound, the link is slow */
    enum rf_link_verdict verdict;
};

/* The collectives of one lane, or of all. */
struct rf_waiting {
    double calls;
    double seconds;
    double paired_calls;
    double wait_s;     /* unknown if no call was paired */
    double for_late_s; /* of that, what it would not have waited had the late rank come with it */
};

/* The rank that the others wait for, again and again. */
struct rf_late_rank {
    const struct rf_lane *lane;   /* NULL if there is none */
    const struct rf_lane *waiter; /* the one that waited for it longest */
    size_t as_late_count;         /* other lanes that are nearly as late */
    const char *example;          /* the collective in which a rank waited for it longest */
    double example_bytes;
    double example_waiter_s; /* what that took on the waiting rank, and on the late one */
    double example_late_s;
};

struct rf_collectives {
    struct rf_collective_total *items; /* the longest first */
    size_t count;
    struct rf_waiting *by_lane; /* in the order of the lanes */
    struct rf_waiting total;
    struct rf_late_rank late;
    size_t ranks_seen;            /* lanes that have collectives */
    double ranks;                 /* that the job has, if the trace says */
    double point_to_point_calls;  /* sends and receives, which are never paired */
    double clock_spread_s;        /* by which the paired ranks' clocks differ at least */
    enum rf_link_verdict verdict; /* slow if any row is */
};

/* "all_reduce of 25 MB reaches 1.2 GB/s, 0.3% of the card's nvlink", for one that has a link. */
struct rf_phrase rf_link_use_phrase(const struct rf_collective_total *total);

/* `roofs` has an item per device. The arena owns the findings. */
enum rf_status rf_collectives_find(const struct rf_run *run, const struct rf_lanes *lanes,
                                   const struct rf_roofs *roofs, struct rf_arena *arena,
                                   struct rf_collectives *out, struct rf_error *err);
