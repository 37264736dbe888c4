#include "analysis/lanes.h"

/* The link that points to the lane, or that would. */
static struct rf_lane **link_to(const struct rf_lanes *lanes, int process, int device)
{
    struct rf_lane **link = &lanes->first_of_process[process];
    while (*link && (*link)->device != device)
        link = &(*link)->next_of_process;
    return link;
}

int rf_lane_of(const struct rf_lanes *lanes, int process, int device)
{
    const struct rf_lane *lane = process >= 0 ? *link_to(lanes, process, device) : NULL;
    return lane ? (int)(lane - lanes->items) : -1;
}

static bool is_lane(const struct rf_lane *lane, int process, int device)
{
    return lane && lane->process == process && lane->device == device;
}

/* A slice in which a rank counted. Once pauses are in order of start, each is given the latest end
 * so far and that one's rank, and the latest end of any other rank. */
struct pause {
    double start_s;
    double end_s;
    double rank;
    double others_end_s;
};

struct pauses {
    struct pause *items;
    size_t count;
};

static int by_start(const void *left, const void *right)
{
    const double a = ((const struct pause *)left)->start_s;
    const double b = ((const struct pause *)right)->start_s;
    return RF_COMPARE(a, b);
}

static void list_pauses(const struct rf_run *run, struct pauses *pauses)
{
    RF_EACH (s, run->slices, run->slice_count)
        if (s->counting_s > 0)
            pauses->items[pauses->count++] = (struct pause){
                s->start_unix_s, s->start_unix_s + s->seconds, run->processes[s->process].rank, 0};
    qsort(pauses->items, pauses->count, sizeof *pauses->items, by_start);
    for (struct pause *p = pauses->items + 1; p < pauses->items + pauses->count; p++) {
        const struct pause *before = p - 1;
        p->others_end_s =
            fmax(before->others_end_s, p->rank == before->rank ? 0 : fmin(p->end_s, before->end_s));
        p->rank = p->end_s > before->end_s ? p->rank : before->rank;
        p->end_s = fmax(p->end_s, before->end_s);
    }
}

/* While one rank counts, the others wait for it, in communication or idle. */
static bool waits_for_count(const struct pauses *pauses, const struct rf_slice *slice, double rank)
{
    size_t begun = 0; /* before the slice ended */
    for (size_t most = pauses->count; begun < most;) {
        const size_t middle = (begun + most) / 2;
        if (pauses->items[middle].start_s < slice->start_unix_s + slice->seconds)
            begun = middle + 1;
        else
            most = middle;
    }
    const struct pause *last = begun > 0 && rf_is_known(rank) ? &pauses->items[begun - 1] : NULL;
    return last && slice->start_unix_s < (last->rank == rank ? last->others_end_s : last->end_s);
}

static void add_slice(struct rf_lane *lane, const struct rf_slice *s, bool is_disturbed)
{
    const double busy_s = s->kernels_s + s->filtered_s + s->exposed_communication_s + s->copies_s;
    lane->disturbed_s += is_disturbed ? s->seconds : s->counting_s;
    lane->all_running_s += s->kernels_s;
    if (is_disturbed)
        return;
    const double idle_s = round(1e9 * fmax(s->seconds - s->counting_s - busy_s, 0)) / 1e9;
    lane->wall_s += busy_s + idle_s;
    lane->parts_s[RF_IDLE] += idle_s;
    lane->parts_s[RF_EXPOSED_COMMUNICATION] += s->exposed_communication_s;
    lane->parts_s[RF_COPIES] += s->copies_s;
    lane->parts_s[RF_FILTERED] += s->filtered_s;
    lane->running_s += s->kernels_s;
    lane->computing_s += s->kernels_s + s->filtered_s;
    lane->communication_s += s->communication_s;
}

/* Returns whether every lane has some time left. */
static bool add_slices(const struct rf_run *run, const struct pauses *pauses,
                       struct rf_lanes *lanes)
{
    lanes->count = 0;
    memset((void *)lanes->first_of_process, 0, run->process_count * sizeof(struct rf_lane *));
    struct rf_lane *lane = NULL;
    RF_EACH (s, run->slices, run->slice_count) {
        struct rf_lane **link =
            is_lane(lane, s->process, s->device) ? &lane : link_to(lanes, s->process, s->device);
        if (!*link) {
            *link = &lanes->items[lanes->count++];
            **link = (struct rf_lane){.process = s->process, .device = s->device};
        }
        lane = *link;
        const bool waits = waits_for_count(pauses, s, run->processes[s->process].rank);
        lanes->has_waited |= waits;
        add_slice(lane, s, waits);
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
static void add_group(struct rf_lane *lane, const struct rf_group *group,
                      const struct rf_roofs *roofs, bool is_trace)
{
    const struct rf_verdict verdict = group->verdict;
    const bool is_counted =
        group->kernel->counters.count > 0 || group->kernel->known_origin == RF_EXTRAPOLATED;
    /* A trace's work is the useful one, which makes its MFU and not its HFU. */
    const bool is_known = is_counted || (!is_trace && group->kernel->known_origin != RF_NO_ORIGIN);
    const double held_s = rf_held_s(group, verdict.floor_s);
    lane->kernels_s += group->seconds;
    lane->ceded_s += group->seconds - held_s;
    lane->launches += group->launches;
    lane->counted_s += is_counted ? group->seconds : 0;
    lane->known_s += is_known && !rf_group_lacks_ops(group) ? group->seconds : 0;
    lane->has_peaks |= is_known && roofs->spec.basis != RF_SPEC_NONE;
    if (verdict.bound) {
        lane->parts_s[RF_AT_ROOF] += held_s - verdict.headroom_s;
        lane->parts_s[headroom_part(verdict.bound)] += verdict.headroom_s;
    } else {
        lane->parts_s[RF_UNJUDGED] += held_s;
    }
    for (int path = 0; is_known && path < RF_PATH_COUNT; path++) {
        const double ops = rf_group_ops(group, path, NULL);
        if (ops > 0 && !(verdict.upper_bounds & RF_PATH_BIT(path)))
            lane->peak_s[rf_paths[path].pipe] += rf_known_or(
                rf_ratio(ops, roofs->spec.peak_ops_per_s[rf_judged_path(group, roofs, path)]), 0);
    }
}

static void add_groups(const struct rf_lanes *lanes, const struct rf_groups *groups, int device,
                       const struct rf_roofs *roofs)
{
    struct rf_lane *lane = NULL;
    struct rf_group group;
    for (size_t i = 0; rf_groups_get(groups, device, i, &group); i++) {
        const int process = group.kernel->process;
        if (!is_lane(lane, process, device))
            lane = process >= 0 ? *link_to(lanes, process, device) : NULL;
        if (lane && group.kernel->role == RF_COMPUTES && group.seconds > 0)
            add_group(lane, &group, roofs, groups->run->credits != NULL);
    }
}

/* Shares the time during which kernels ran among them, in proportion. */
static void apportion(struct rf_lane *lane)
{
    for (int part = RF_AT_ROOF; part <= RF_UNJUDGED; part++)
        lane->parts_s[part] = rf_known_or(
            rf_ratio(lane->running_s * lane->parts_s[part], lane->kernels_s - lane->ceded_s),
            part == RF_UNJUDGED ? lane->running_s : 0);
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        lane->peak_s[pipe] *= rf_known_or(rf_ratio(lane->running_s, lane->all_running_s), 0);
}

static void add_lane(struct rf_lane *sum, const struct rf_lane *lane)
{
    sum->wall_s += lane->wall_s;
    sum->launches += lane->launches;
    for (int part = 0; part < RF_PART_COUNT; part++)
        sum->parts_s[part] += lane->parts_s[part];
    sum->computing_s += lane->computing_s;
    sum->communication_s += lane->communication_s;
    sum->disturbed_s += lane->disturbed_s;
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        sum->peak_s[pipe] += lane->peak_s[pipe];
    sum->has_peaks |= lane->has_peaks;
    sum->kernels_s += lane->kernels_s;
    sum->ceded_s += lane->ceded_s;
    sum->counted_s += lane->counted_s;
    sum->known_s += lane->known_s;
    sum->process = sum->lane_count++ == 0 ? lane->process : -1;
}

enum rf_status rf_lanes_build(const struct rf_run *run, const struct rf_groups *groups,
                              const struct rf_roofs *roofs, struct rf_arena *arena,
                              struct rf_lanes *out, struct rf_error *err)
{
    *out = (struct rf_lanes){
        .items = rf_arena_alloc(arena, run->slice_count * sizeof *out->items),
        .first_of_process = rf_arena_alloc(arena, run->process_count * sizeof(struct rf_lane *)),
        .by_device = rf_arena_alloc(arena, run->device_count * sizeof *out->by_device),
    };
    struct pauses pauses = {rf_arena_alloc(arena, (run->slice_count + 1) * sizeof *pauses.items),
                            0};
    if (arena->exhausted)
        return RF_FAIL_NO_MEMORY(err);
    list_pauses(run, &pauses);
    out->is_all_disturbed = !add_slices(run, &pauses, out) && out->count > 1;
    if (out->is_all_disturbed)
        add_slices(run, &(struct pauses){0}, out);
    for (int device = 0; device < (int)run->device_count; device++)
        add_groups(out, groups, device, &roofs[device]);
    RF_EACH (lane, out->items, out->count) {
        apportion(lane);
        add_lane(&out->by_device[lane->device], lane);
        add_lane(&out->total, lane);
    }
    return RF_OK;
}
