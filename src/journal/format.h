/* What `rafter profile` and the library that it injects say to each other, through a private
 * folder: one file of settings, and a journal of entries per process. Both ends are one build, so
 * these are plain structs and no format that has to last. */
#pragma once

#include "catalog/counter_sets.h"

#define RF_FOLDER_VARIABLE "RAFTER_PROFILE_FOLDER"

/* The reader keeps a lock on it, which ends with its process, so that writers know it is there. */
#define RF_SETTINGS_PATH "%s/settings"

/* A process has its host's file open while it counts, and at no other time. */
#define RF_LOCK_PATH "%s/%.63s.lock"

/* A journal is "NAME.0.journal", "NAME.1.journal" and so on, each deleted once it has been read. */
#define RF_SEGMENT_PATH "%s/%s.%u.journal"

enum { RF_PATTERN_BYTES = 1024, RF_MAX_DEVICES = 64, RF_JOURNAL_NAME_BYTES = 128 };

enum rf_profile_mode { RF_MODE_COUNTING, RF_MODE_TIME_ONLY, RF_MODE_PASSIVE, RF_MODE_COUNT };

struct rf_profile_settings {
    char rafter_version[32];
    enum rf_profile_mode mode;
    double opens_unix_s;
    double closes_unix_s; /* or infinity */
    double budget_s;      /* for counting, per process */
    bool replays;
    bool omits_sass;
    bool counts_timed_launches; /* those that the program times with events */
    bool traces_while_counting;
    char count_ranks[RF_PATTERN_BYTES];
    char kernel_pattern[RF_PATTERN_BYTES]; /* these three may be empty */
    char communication_pattern[RF_PATTERN_BYTES];
    char nvtx_pattern[RF_PATTERN_BYTES];
    char program[PATH_MAX]; /* rafter itself */
    struct rf_set_catalog sets;
};

/* Names, shapes, groups, graphs and ranges are numbered from 1 in the order of their entries, which
 * come before any use. 0 is none. Times are CUPTI's. */
enum rf_entry_type {
    RF_ENTRY_HELLO, /* the text is the command */
    RF_ENTRY_CARD,
    RF_ENTRY_METRICS,
    RF_ENTRY_NAME, /* the text is the kernel's symbol */
    RF_ENTRY_SHAPE,
    RF_ENTRY_RESOURCES,
    RF_ENTRY_GROUP,
    RF_ENTRY_RANGE, /* the text is its name */
    RF_ENTRY_SPAN,
    RF_ENTRY_COUNT_BEGUN,
    RF_ENTRY_SAMPLE,
    RF_ENTRY_COUNT_ENDED,
    RF_ENTRY_UNCOUNTED, /* the text is why */
    RF_ENTRY_TALLY,
    RF_ENTRY_WINDOW,
    RF_ENTRY_LOSS,  /* only text */
    RF_ENTRY_CUPTI, /* only text: the library's path */
    RF_ENTRY_END,
    RF_ENTRY_NEXT_SEGMENT,
    RF_ENTRY_TYPE_COUNT,
};

/* Then comes the type's struct, then text with its NUL, each padded to 8 bytes. */
struct rf_entry_header {
    uint32_t type;
    uint32_t bytes; /* of all three */
};

struct rf_hello_entry {
    double pid;
    double rank;
    double ranks;
    char host[256];
    uint32_t replays;
};

struct rf_card_entry {
    struct rf_device device;
    struct rf_versions versions;
};

struct rf_metrics_entry {
    uint32_t device;
    struct rf_metric_list metrics;
};

struct rf_name_entry {
    uint32_t communicates;
    uint32_t is_selected; /* by --kernel */
    uint32_t awaits_host;
};

struct rf_shape_entry {
    uint32_t name;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_shared_bytes;
};

struct rf_resources_entry {
    uint32_t shape;
    uint32_t registers;
    uint32_t static_shared_bytes;
};

enum rf_group_kind {
    RF_GROUP_BY_ARGUMENTS, /* the key is their fingerprint */
    RF_GROUP_GRAPH_NODE,   /* the key is the node's ID */
    RF_GROUP_POOL,         /* the shape's other launches */
};

struct rf_group_entry {
    uint64_t key;
    uint32_t shape;
    uint32_t kind;
    uint32_t graph;
    uint32_t function; /* tells namesakes apart, within the process */
};

struct rf_range_entry {
    uint32_t parent;
    uint32_t is_selected; /* by --nvtx */
};

/* A kernel, or with no group a copy. */
struct rf_span_entry {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t group;
    uint16_t range;
    uint16_t device;
};

/* Of a group's launch or a graph's. Its samples follow. */
struct rf_count_begun_entry {
    uint32_t group;
    uint32_t graph;
    uint32_t range;
    uint32_t device;
    uint32_t kernels;
    int32_t set;
};

/* Whether the set's sample stands by itself. Any other must join one that does. */
static inline bool rf_set_is_survey(int set)
{
    return set == RF_SURVEY_SET || set == RF_REPLAY_SET;
}

/* In the order of its card's metrics, and unknown for those of other sets. */
struct rf_sample_entry {
    double values[RF_MAX_METRICS];
};

/* The program was held up from start to end. */
struct rf_count_ended_entry {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t was_launched; /* untraced, whether or not samples came of it */
    uint32_t is_valid;     /* and all of its samples came */
};

/* With neither, it speaks for the process. */
struct rf_uncounted_entry {
    uint32_t group;
    uint32_t graph;
};

/* Totals so far. */
struct rf_tally_entry {
    uint64_t launches;
    uint64_t timed;
    uint64_t untimed;          /* launches whose records came without times */
    uint64_t timeless_records; /* a graph's every kernel too */
    uint64_t dropped;
    uint64_t is_blind; /* launches are no longer seen, so nobody knows how many were lost */
    double counting_s;
    double tracing_cpu_s;
};

/* An edge is 0 where the process's own first or last activity sets it. */
struct rf_window_entry {
    uint64_t opened_ns;
    uint64_t closed_ns;
    int64_t to_unix_ns;
    uint32_t keeps_unranged; /* launches outside every NVTX range */
};

/* The size of each type's struct. */
extern const size_t rf_entry_bytes[RF_ENTRY_TYPE_COUNT];

static inline size_t rf_entry_padded(size_t bytes)
{
    return (bytes + 7) & ~(size_t)7;
}
