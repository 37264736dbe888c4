#include "profile/build_run.h"

#include <inttypes.h>

#include "run/merge.h"

static void explain_losses(struct rf_recording *r)
{
    if (r->is_counting && !r->is_abandoned)
        rf_recording_add_loss(
            r,
            "it stopped, or filled the disk, while %s was being counted; if it runs well "
            "without rafter, try --time-only",
            rf_recording_describe_count(r).text);
    else if (!r->has_ended && !r->is_abandoned)
        rf_recording_add_loss(r, "its journal has no end, so its last launches may be missing: it "
                                 "crashed, called _exit, is still running, or filled the disk");
    if (r->tally.dropped > 0)
        rf_recording_add_loss(r, "CUPTI dropped %" PRIu64 " records", r->tally.dropped);
    if (r->tally.timeless_records > 0)
        rf_recording_add_loss(r,
                              "%" PRIu64
                              " kernels came without times, and are missing: they had not finished "
                              "when the program ended, or CUPTI was short of device memory",
                              r->tally.timeless_records);
}

static void describe_process(const struct rf_recording *r, struct rf_arena *arena,
                             struct rf_process *process)
{
    size_t counted = 0;
    RF_EACH (launch, r->counted, r->counted_count)
        counted += launch->sample_count > 0;
    const uint64_t launches =
        r->tally.launches > r->tally.timed ? r->tally.launches : r->tally.timed;
    *process = (struct rf_process){
        .host = rf_arena_text(arena, r->hello.host),
        .command = rf_arena_text(arena, r->command),
        .pid = r->hello.pid,
        .rank = r->hello.rank,
        .ranks = r->hello.ranks,
        .launches = (double)launches,
        .lost_launches = r->tally.is_blind ? RF_UNKNOWN : (double)(launches - r->tally.timed),
        .counted_launches = (double)counted,
        .counting_s = r->tally.counting_s,
        .tracing_cpu_s = r->tally.tracing_cpu_s,
        .cupti = rf_arena_text(arena, r->cupti),
        .loss = rf_arena_text(arena, r->losses),
        .uncounted = rf_arena_text(arena, r->uncounted),
    };
}

static bool is_used(const struct rf_recording *r, uint32_t device)
{
    RF_EACH (launch, r->counted, r->counted_count)
        if (launch->of.device == device)
            return true;
    return r->devices[device].timeline != NULL;
}

static void add_devices(const struct rf_recording *r, uint64_t end_ns, struct rf_run *run,
                        int positions[RF_MAX_DEVICES])
{
    for (uint32_t i = 0; i < RF_MAX_DEVICES; i++) {
        const struct rf_recorded_device *recorded = &r->devices[i];
        struct rf_device *device = is_used(r, i) ? rf_run_add_device(run) : NULL;
        positions[i] = (int)run->device_count - 1;
        if (!device)
            continue;
        device->index = i;
        if (recorded->card) {
            *device = recorded->card->device;
            rf_versions_fill(&run->versions, &recorded->card->versions);
        }
        if (recorded->timeline)
            rf_timeline_finish(recorded->timeline, end_ns, r->window.to_unix_ns, run, positions[i]);
    }
}

enum rf_status rf_recording_to_run(struct rf_recording *r, struct rf_run *run, struct rf_error *err)
{
    /* Once tracing has broken off, a quiet end of the window does not mean an idle card. */
    const uint64_t end_ns = r->losses[0] || r->tally.untimed > 0 ? 0 : r->window.closed_ns;
    explain_losses(r);
    RF_AUTO(rf_run_release) struct rf_run *own = rf_run_new();
    RF_NEED_MEMORY(own && rf_run_add_process(own), err);
    int positions[RF_MAX_DEVICES];
    describe_process(r, &own->arena, own->processes);
    add_devices(r, end_ns, own, positions);
    rf_recording_add_kernels(r, positions, own);
    RF_NEED_MEMORY(!own->arena.exhausted && !r->arena.exhausted, err);
    return rf_run_append(run, own, RF_EVERY_PROCESS, err);
}

static bool has_worked(const struct rf_recording *r)
{
    for (uint32_t device = 0; device < RF_MAX_DEVICES; device++)
        if (is_used(r, device))
            return true;
    return r->tally.launches > 0;
}

static bool is_helper(const struct rf_recording *r, const struct rf_recording *list)
{
    if (!r->has_ended || r->losses[0] || has_worked(r))
        return false;
    for (const struct rf_recording *other = list; other; other = other->next)
        if (rf_known_or(other->hello.rank, -1) == rf_known_or(r->hello.rank, -1) &&
            has_worked(other))
            return true;
    return false;
}

void rf_recordings_drop_helpers(struct rf_recording **list)
{
    for (struct rf_recording **link = list; *link;) {
        struct rf_recording *r = *link;
        if (is_helper(r, *list)) {
            *link = r->next;
            rf_recording_free(r);
        } else {
            link = &r->next;
        }
    }
}
