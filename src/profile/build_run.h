/* The steps from a finished recording to a run. */
#pragma once

#include "profile/journal_totals.h"

/* Adds the process to a profile run. The recording is of no more use afterwards. */
enum rf_status rf_recording_to_run(struct rf_recording *recording, struct rf_run *run,
                                   struct rf_error *err);

/* Frees the finished recordings of helpers: processes that started CUDA, gave the card no work and
 * ended cleanly, beside another of their rank that did work. torch.compile has one. */
void rf_recordings_drop_helpers(struct rf_recording **list);

/* Adds a finished recording's kernels to a run whose only process it is. `devices` gives each
 * ordinal's position in the run. Exhausted memory shows in one of the two arenas. */
void rf_recording_add_kernels(struct rf_recording *recording, const int devices[RF_MAX_DEVICES],
                              struct rf_run *run);

/* Adds each further set's counters to the surveys that it fits. Once, before samples are filed. */
void rf_recording_join_sets(struct rf_recording *recording);

/* How long a launch for a further set would have taken, or unknown. After the above. */
double rf_further_launch_s(const struct rf_recording *recording,
                           const struct rf_counted_launch *launch);

struct rf_node_match {
    uint32_t group;
    const struct rf_sample *sample; /* NULL where it cannot be told */
};

/* One for each kernel that a counted graph had. They live in the recording's arena. */
struct rf_node_match *rf_graph_match(struct rf_recording *recording,
                                     const struct rf_counted_launch *launch, size_t *count);

static inline bool rf_samples_agree(const struct rf_sample *a, const struct rf_sample *b)
{
    return rf_work_agrees(&a->counters, 1, &b->counters, 1);
}

/* Files a copy of the sample under its group and shape, and returns it, or NULL. */
const struct rf_sample *rf_sample_file(struct rf_recording *recording, uint32_t group,
                                       const struct rf_sample *sample);

/* The sample that stands for these traced launches, if any. Once every sample is filed. */
const struct rf_sample *rf_sample_for(const struct rf_recording *recording,
                                      const struct rf_duration_bin *bin);

/* Whether three quarters of its traced launches, if it has any, took the same time. */
bool rf_group_has_usual_time(const struct rf_recorded_group *group);
