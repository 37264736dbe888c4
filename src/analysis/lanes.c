#include "analysis/lanes.h"

#include <stdlib.h>

static struct rf_lane *find_lane(const struct rf_lanes *lanes, int process, int device)
{
    for (size_t i = lanes->count; i-- > 0;)
        if (lanes->items[i].process == process && lanes->items[i].device == device)
            return &lanes->items[i];
    return NULL;
}

struct pauses {
    const struct rf_slice **slices;
    size_t count;
};

/* While one rank counts, the others wait for it, in communication or idle. */
static bool waits_for_count(const struct rf_run *run, const struct pauses *pauses,
                            const struct rf_slice *slice)
{
    const double rank = run->processes[slice->process].rank;
    for (size_t i = 0; i < pauses->count && rf_is_known(rank); i++) {
        const struct rf_slice *pause = pauses->slices[i];
        if (run->processes[pause->process].rank != rank &&
            pause->start_unix_s < slice->start_unix_s + slice->seconds &&
            slice->start_unix_s < pause->start_unix_s + pause->seconds)
            return true;
    }
    return false;
}

static void add_slice(struct rf_lane *lane, const struct rf_slice *s, bool is_disturbed)
{
    const double busy_s = s->kernels_s + s->filtered_s + s->exposed_communication_s + s->copies_s;
    lane->disturbed_s += is_disturbed ? s->seconds : s->counting_s;
    if (is_disturbed)
        return;
    const double idle_s = round(1e9 * fmax(s->seconds - s->counting_s - busy_s, 0)) / 1e9;
    lane->wall_s += busy_s + idle_s;
    lane->parts_s[RF_IDLE] += idle_s;
    lane->parts_s[RF_EXPOSED_COMMUNICATION] += s->exposed_communication_s;
    lane->parts_s[RF_COPIES] += s->copies_s;
    lane->parts_s[RF_FILTERED] += s->filtered_s;
    lane->parts_s[RF_UNJUDGED] += s->kernels_s; /* until its kernels have been judged */
    lane->computing_s += s->kernels_s + s->filtered_s;
    lane->communication_s += s->communication_s;
}

/* Returns whether every lane has some time left. */
static bool add_slices(const struct rf_run *run, const struct pauses *pauses,
                       struct rf_lanes *lanes)
{
    lanes->count = 0;
    for (size_t i = 0; i < run->slice_count; i++) {
        const struct rf_slice *slice = &run->slices[i];
        struct rf_lane *lane = find_lane(lanes, slice->process, slice->device);
        if (!lane) {
            lane = &lanes->items[lanes->count++];
            *lane = (struct rf_lane){.process = slice->process, .device = slice->device};
        }
        const bool waits = waits_for_count(run, pauses, slice);
        lanes->has_waited |= waits;
        add_slice(lane, slice, waits);
    }
    for (size_t i = 0; i < lanes->count && pauses->count > 0; i++)
        if (lanes->items[i].wall_s == 0)
            return false;
    return true;
}

static enum rf_wall_part headroom_part(enum rf_bound bound)
{
    if (bound == RF_BOUND_COMPUTE)
        return RF_COMPUTE_HEADROOM;
    return bound == RF_BOUND_NONE ? RF_LATENCY_HEADROOM : RF_MEMORY_HEADROOM;
}

/* Adds whole launches' times, which overlap, and which the wall time may hold only a part of. */
static void add_group(struct rf_lane *sums, const struct rf_group *group,
                      const struct rf_roofs *roofs)
{
    const struct rf_verdict verdict = group->verdict;
    const bool is_counted =
        group->kernel->counters.count > 0 || group->kernel->known_origin == RF_EXTRAPOLATED;
    const bool is_known = is_counted || group->kernel->known_origin != RF_NO_ORIGIN;
    sums->kernels_s += group->seconds;
    sums->launches += group->launches;
    sums->counted_s += is_counted ? group->seconds : 0;
    sums->known_s += is_known && !rf_group_lacks_ops(group) ? group->seconds : 0;
    sums->has_peaks |= is_known && roofs->spec.basis != RF_SPEC_NONE;
    if (verdict.bound) {
        sums->parts_s[RF_AT_ROOF] += group->seconds - verdict.headroom_s;
        sums->parts_s[headroom_part(verdict.bound)] += verdict.headroom_s;
    } else {
        sums->parts_s[RF_UNJUDGED] += group->seconds;
    }
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        const double peak = roofs->spec.peak_ops_per_s[rf_judged_path(group, roofs, path)];
        if (!(verdict.upper_bounds & RF_PATH_BIT(path)))
            sums->peak_s[rf_paths[path].pipe] +=
                rf_known_or(rf_ratio(rf_group_ops(group, path, NULL), peak), 0);
    }
}

/* Shares the time during which kernels ran among them, in proportion. */
static void apportion(const struct rf_run *run, const struct rf_lane *sums, struct rf_lane *lane)
{
    if (!(sums->kernels_s > 0))
        return;
    const double running_s = lane->parts_s[RF_UNJUDGED];
    for (int part = RF_AT_ROOF; part <= RF_UNJUDGED; part++)
        lane->parts_s[part] = running_s * sums->parts_s[part] / sums->kernels_s;
    double all_running_s = 0;
    for (size_t i = 0; i < run->slice_count; i++)
        if (run->slices[i].process == lane->process && run->slices[i].device == lane->device)
            all_running_s += run->slices[i].kernels_s;
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        lane->peak_s[pipe] =
            sums->peak_s[pipe] * rf_known_or(rf_ratio(running_s, all_running_s), 0);
    lane->has_peaks = sums->has_peaks;
    lane->kernels_s = sums->kernels_s;
    lane->launches = sums->launches;
    lane->counted_s = sums->counted_s;
    lane->known_s = sums->known_s;
}

static void judge_lane(const struct rf_run *run, const struct rf_groups *groups,
                       const struct rf_roofs *roofs, struct rf_lane *lane)
{
    struct rf_lane sums = {0};
    struct rf_group group;
    for (size_t i = 0; rf_groups_get(groups, lane->device, i, &group); i++)
        if (group.kernel->process == lane->process && group.kernel->role == RF_COMPUTES &&
            group.seconds > 0)
            add_group(&sums, &group, roofs);
    apportion(run, &sums, lane);
}

enum rf_status rf_lanes_build(const struct rf_run *run, const struct rf_groups *groups,
                              const struct rf_roofs *roofs, struct rf_lanes *out,
                              struct rf_error *err)
{
    *out = (struct rf_lanes){.items = calloc(run->slice_count + 1, sizeof *out->items)};
    struct pauses pauses = {calloc(run->slice_count + 1, sizeof(const struct rf_slice *)), 0};
    if (!out->items || !pauses.slices) {
        free(pauses.slices);
        return RF_FAIL_NO_MEMORY(err);
    }
    for (size_t i = 0; i < run->slice_count; i++)
        if (run->slices[i].counting_s > 0)
            pauses.slices[pauses.count++] = &run->slices[i];
    out->is_all_disturbed = !add_slices(run, &pauses, out) && out->count > 1;
    if (out->is_all_disturbed)
        add_slices(run, &(struct pauses){0}, out);
    free(pauses.slices);
    for (size_t i = 0; i < out->count; i++)
        judge_lane(run, groups, &roofs[out->items[i].device], &out->items[i]);
    return RF_OK;
}

struct rf_lane rf_lanes_total(const struct rf_lanes *lanes, int device)
{
    struct rf_lane total = {.process = -1, .device = -1};
    for (const struct rf_lane *lane = lanes->items; lane < lanes->items + lanes->count; lane++) {
        if (device >= 0 && lane->device != device)
            continue;
        total.wall_s += lane->wall_s;
        total.launches += lane->launches;
        for (int part = 0; part < RF_PART_COUNT; part++)
            total.parts_s[part] += lane->parts_s[part];
        total.computing_s += lane->computing_s;
        total.communication_s += lane->communication_s;
        total.disturbed_s += lane->disturbed_s;
        for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
            total.peak_s[pipe] += lane->peak_s[pipe];
        total.has_peaks |= lane->has_peaks;
        total.kernels_s += lane->kernels_s;
        total.counted_s += lane->counted_s;
        total.known_s += lane->known_s;
    }
    return total;
}

double rf_lane_least_hfu(const struct rf_lane *lane, enum rf_pipe *pipe)
{
    *pipe = RF_PIPE_TENSOR;
    for (int other = 0; other < RF_PIPE_COUNT; other++)
        if (lane->peak_s[other] > lane->peak_s[*pipe])
            *pipe = other;
    return lane->has_peaks ? rf_ratio(lane->peak_s[*pipe], lane->wall_s) : RF_UNKNOWN;
}

double rf_lane_hfu(const struct rf_lane *lane)
{
    const double least_known_share = 0.9;
    enum rf_pipe pipe;
    const bool is_known = lane->known_s >= least_known_share * lane->kernels_s;
    return is_known ? rf_lane_least_hfu(lane, &pipe) : RF_UNKNOWN;
}
