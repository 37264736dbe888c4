/* A profile's report: the whole job first, and then card by card. */

#include "report/profile/tables.h"

struct job {
    const struct rf_section *whole;
    struct rf_groups *groups;
    struct rf_arena *arena;
    struct rf_run *views; /* these two have an item per device */
    struct rf_roofs *roofs;
    struct rf_lanes lanes;
    struct rf_ranks ranks;
};

static struct rf_phrase age_phrase(double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"days", 86400}, {"hours", 3600}, {"minutes", 60}};
    RF_EACH (unit, units, RF_COUNT(units))
        if (fabs(seconds) >= 2 * unit->seconds)
            return rf_phrase(", %.0f %s %s this run", fabs(seconds) / unit->seconds, unit->name,
                             seconds > 0 ? "before" : "after");
    return rf_phrase("%s", rf_is_known(seconds) ? ", within 2 minutes of this run" : "");
}

static void describe_roofs(const struct rf_section *section)
{
    const struct rf_device *own = &section->run->devices[section->device];
    const struct rf_run *source = section->roofs.run;
    const struct rf_device *measured = &source->devices[section->roofs.device];
    const bool is_borrowed = rf_run_has_wall_time(source);
    const char *created = is_borrowed ? measured->roofs_created : source->created;
    const char *uuid = is_borrowed ? measured->roofs_uuid : measured->uuid;
    if (section->options->roof == RF_ROOF_DATASHEET)
        return;
    if (!rf_best_for_level(&section->roofs, RF_DRAM)) {
        rf_document_fact(section->document, "Roofs",
                         "not measured; run `rafter bench` once on this card, or give --roofs");
        return;
    }
    const double age_s = rf_time_parse(section->run->created) - rf_time_parse(created);
    rf_document_fact(section->document, "Roofs", "measured on %s card%s%s%s",
                     strcmp(uuid, own->uuid) == 0 ? "this" : "another",
                     created && *created ? " at " : "", created ? created : "",
                     age_phrase(age_s).text);
}

/* People see one card of each model, and the straggler's. */
static bool is_shown(const struct job *job, int device)
{
    const struct rf_run *run = job->whole->run;
    const double own_s = job->groups->devices[device].seconds;
    if (job->ranks.straggler && job->ranks.straggler->device == device)
        return true;
    for (int other = 0; other < (int)run->device_count; other++) {
        if (other == device || strcmp(run->devices[other].name, run->devices[device].name) != 0)
            continue;
        const double other_s = job->groups->devices[other].seconds;
        if (other < device ? 2 * other_s >= own_s : other_s > 2 * own_s)
            return false;
    }
    return true;
}

static void advise_on_gaps(const struct rf_section *section, const struct rf_lane *lane)
{
    const double least_share = 0.05;
    const double short_launch_s = 20e-6;
    const double launch_s = rf_ratio(lane->kernels_s, lane->launches);
    const struct rf_advice steps[] = {
        launch_s < short_launch_s
            ? (struct rf_advice){RF_ADVICE_LAUNCH_BOUND, lane->parts_s[RF_IDLE],
                                 "The card is idle, and its kernels are brief, so the program is "
                                 "probably launch-bound. Capture a CUDA graph, or use fewer and "
                                 "larger kernels."}
            : (struct rf_advice){RF_ADVICE_IDLE, lane->parts_s[RF_IDLE],
                                 "The card is idle. Look for start-up, data loading and "
                                 "synchronisation on the host; --delay leaves start-up out."},
        {RF_ADVICE_OVERLAP, lane->parts_s[RF_EXPOSED_COMMUNICATION],
         "The card only communicates. Overlap that with computation, or send less."},
        {RF_ADVICE_COPIES, lane->parts_s[RF_COPIES],
         "The card only copies. Keep data on it, or copy from pinned memory on another stream."},
    };
    for (size_t i = 0; i < RF_COUNT(steps) && !section->run->filter; i++)
        if (steps[i].saving_s > least_share * lane->wall_s)
            rf_add_advice(section, NULL, &steps[i], section->wall_s);
}

static enum rf_status add_card(const struct job *job, int device, struct rf_error *err)
{
    const struct rf_lane *lane = &job->lanes.by_device[device];
    const double rank =
        lane->lane_count == 1 ? job->whole->run->processes[lane->process].rank : RF_UNKNOWN;
    char label[RF_LABEL_BYTES];
    struct rf_section section = *job->whole;
    section.run = &job->views[device];
    section.device = device;
    section.roofs = job->roofs[device];
    section.is_hidden = !is_shown(job, device);
    if (section.run->device_count > 1)
        section.label = rf_card_label(&section, rank, label);
    if (section.is_hidden) {
        rf_document_note(section.document, "Kernels are shown for one card of each model and for a "
                                           "straggler's. CSV and JSON have every card's.");
    } else {
        rf_describe_device(&section);
        describe_roofs(&section);
    }
    /* Kernels' rows hold the disturbed time too, so a share of less would be too large. */
    section.wall_s = fmax(lane->wall_s, job->groups->devices[device].seconds);
    RF_TRY(rf_add_kernels(&section, job->groups, err));
    advise_on_gaps(&section, lane);
    rf_add_precisions(&section, job->groups);
    rf_add_ladder(&section, job->groups->devices[device].paths);
    rf_groups_drop(job->groups, device); /* so that the next rows can have their memory */
    return RF_OK;
}

/* A card's tables search the measurements many times, so each card sees the run with only the
 * stretch of them that has its own. */
static void narrow_views(const struct rf_run *run, struct rf_run *views)
{
    for (size_t i = 0; i < run->device_count; i++) {
        views[i] = *run;
        views[i].measurement_count = views[i].sample_count = 0;
    }
    for (size_t i = 0; i < run->measurement_count; i++) {
        struct rf_run *view = &views[run->measurements[i].device];
        if (view->measurement_count == 0)
            view->measurements = &run->measurements[i];
        view->measurement_count = (size_t)(&run->measurements[i] - view->measurements) + 1;
    }
}

static enum rf_status judge_job(struct job *job, struct rf_error *err)
{
    const struct rf_run *run = job->whole->run;
    struct rf_section section = *job->whole;
    job->views = rf_arena_alloc(job->arena, run->device_count * sizeof *job->views);
    job->roofs = rf_arena_alloc(job->arena, run->device_count * sizeof *job->roofs);
    RF_NEED_MEMORY(job->views && job->roofs, err);
    narrow_views(run, job->views);
    for (section.device = 0; section.device < (int)run->device_count; section.device++) {
        section.run = &job->views[section.device];
        RF_TRY(rf_choose_roofs(&section, err));
        job->roofs[section.device] = section.roofs;
        rf_groups_judge(job->groups, section.device, &section.roofs);
    }
    RF_TRY(rf_lanes_build(run, job->groups, job->roofs, job->arena, &job->lanes, err));
    job->ranks = rf_ranks_of(run, &job->lanes, section.options->is_one_task, job->arena);
    return RF_OK;
}

enum rf_status rf_add_profile(const struct rf_section *whole, struct rf_groups *groups,
                              struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    struct job job = {whole, groups, .arena = &arena};
    RF_TRY(judge_job(&job, err));
    const struct rf_run *run = whole->run;
    const struct rf_job_totals totals = rf_job_totals_of(run, &job.lanes, &arena);
    size_t range_count;
    const struct rf_range_totals *ranges =
        rf_ranges_add_up(groups, job.roofs, &arena, &range_count);
    if (arena.exhausted)
        return RF_FAIL_NO_MEMORY(err);

    if (run->process_count > 0 && run->processes[0].command)
        rf_document_fact(whole->document, "Program", "%s", run->processes[0].command);
    rf_document_fact(whole->document, "Filter", "%s", run->filter ? run->filter : "");
    rf_add_wall_time(whole, &job.lanes, &totals);
    rf_add_processes(whole, &job.lanes, &job.ranks);
    rf_add_kernel_table(whole);
    rf_add_ranges(whole, ranges, range_count);
    for (int device = 0; device < (int)run->device_count; device++)
        RF_TRY(add_card(&job, device, err));
    if (run->filter && groups->count == 0 && job.lanes.count > 0)
        rf_document_note(whole->document, "No kernel matched %s.", run->filter);
    return RF_OK;
}
