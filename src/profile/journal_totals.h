/* One process's journal, added up as it is read. Its size follows the number of groups, and not of
 * launches. Lists are indexed by the journal's IDs, so their first items are blank. */
#pragma once

#include "base/hash_table.h"
#include "journal/reader.h"
#include "profile/timeline.h"

struct rf_recorded_name {
    const char *text; /* demangled */
    struct rf_name_entry flags;
};

struct rf_recorded_shape {
    struct rf_shape_entry dimensions;
    double registers;
    double static_shared_bytes;
    unsigned fingerprints;
    unsigned counted_fingerprints;
    struct rf_sample *samples;
};

struct rf_recorded_group {
    struct rf_group_entry key;
    const char *obstacle;
    uint64_t traced_launches;
    double traced_s;
    uint64_t first_start_ns;
    struct rf_sample *surveys; /* as they came, the latest first */
    struct rf_sample *samples; /* copies of them, once joined and filed */
    struct rf_duration_bin *bins;
};

struct rf_recorded_range {
    bool is_selected;
    uint32_t parent;
    const char *name;
    int scope; /* its position in the run, once there is one */
};

/* A group's traced launches that took the same time, to within 4%, in one range on one device. */
struct rf_duration_bin {
    UT_hash_handle hh;
    struct rf_duration_bin_key {
        uint32_t group;
        uint16_t range;
        uint16_t device;
        int32_t duration_step;
    } key;
    uint64_t launches;
    uint64_t total_ns;
    struct rf_duration_bin *next_of_group;
};

static inline double rf_bin_mean_s(const struct rf_duration_bin *bin)
{
    return 1e-9 * (double)bin->total_ns / (double)bin->launches;
}

static inline int32_t rf_duration_step(uint64_t duration_ns)
{
    const double steps_per_doubling = 16;
    return (int32_t)(steps_per_doubling * log2((double)duration_ns + 1));
}

#define RF_EVERY_SET (~(rf_set_mask)0)

/* The counters of one kernel launch. */
struct rf_sample {
    struct rf_counters counters;
    rf_set_mask sets; /* that they came from */
    double seconds;
    uint32_t device;
    uint32_t arguments; /* its group, or 0 in a pool, where each sample has others */
    const struct rf_sample *first_of_same_work; /* within its shape, as is the next */
    const struct rf_sample *first_alike;        /* in duration and sets too */
    struct rf_sample *next_survey;
    struct rf_sample *next_of_group;
    struct rf_sample *next_of_shape;
};

/* A launch, of a kernel or a graph, that ran untraced so as to be counted. */
struct rf_counted_launch {
    struct rf_count_begun_entry of;
    size_t group_count; /* at the time */
    struct rf_sample *samples;
    size_t sample_count; /* 0 if the count failed */
};

struct rf_recorded_device {
    const struct rf_card_entry *card;
    const struct rf_metric_list *metrics;
    struct rf_timeline *timeline;
};

struct rf_recording {
    struct rf_journal_reader reader;
    struct rf_arena arena;
    struct rf_hello_entry hello;
    const char *command;
    const char *cupti;
    const char *uncounted;
    char losses[2048];
    struct rf_tally_entry tally;
    struct rf_window_entry window;
    struct rf_recorded_device devices[RF_MAX_DEVICES];
    struct rf_recorded_name *names;
    size_t name_count;
    struct rf_recorded_shape *shapes;
    size_t shape_count;
    struct rf_recorded_group *groups;
    size_t group_count;
    struct rf_recorded_range *ranges;
    size_t range_count;
    struct rf_counted_launch *counted;
    size_t counted_count;
    struct rf_duration_bin *bins;
    struct rf_counted_launch counting;
    bool is_counting;
    double counting_for_s; /* these two are kept by whoever watches it */
    bool is_overdue;
    bool has_ended;
    bool is_abandoned; /* nothing more will be read */
    struct rf_recording *next;
};

/* `folder` must outlive it. NULL when memory is exhausted. */
struct rf_recording *rf_recording_new(const char *folder, const char *journal_name);
void rf_recording_free(struct rf_recording *recording);

/* Reads what is new. Trouble with the journal becomes one of its losses. */
void rf_recording_catch_up(struct rf_recording *recording);

void rf_recording_add_loss(struct rf_recording *recording, const char *format, ...) RF_PRINTF(2, 3);

const struct rf_recorded_name *rf_recording_name_of(const struct rf_recording *recording,
                                                    uint32_t group);

bool rf_recording_has_same_model(const struct rf_recording *recording, uint32_t device,
                                 uint32_t other_device);

/* Whether --kernel and --nvtx keep the group's launches in this range. */
bool rf_recording_keeps(const struct rf_recording *recording, uint32_t group, uint32_t range);

/* Names the launch that is being counted. */
struct rf_phrase rf_recording_describe_count(const struct rf_recording *recording);
