/* The kernel table: a kernel has a row for each path that it used. */
#include <stdlib.h>
#include <string.h>

#include "report/bounded_work.h"
#include "report/chart.h"
#include "report/savings.h"

static const char csv_header[] =
    "id,kernel,launches,seconds,dram_bytes,precision,unit,ops,intensity,ops_per_s,bytes_per_s,"
    "bound,"
    "pct_of_peak,pct_of_roof,headroom_s,origin,sparsity,accumulate,roof_source,"
    "known_ops,counted_ops,dram_origin,l2_bytes,l1_bytes,l2_intensity,ridge,mix_roof_ops_per_s,run,"
    "notes,pct_of_time,registers,shared_bytes,grid,block,time_origin,role,rank,pid,l1_intensity,"
    "advice,saving_s," RF_GEMM_KEYS ",ops_at_most";

static const struct rf_old_column kernel_view[] = {
    {"id", "ID", RF_CELL_ID},
    {"run", "Run", RF_CELL_NAME},
    {"kernel", "Kernel", RF_CELL_NAME},
    {"launches", "Launches", RF_CELL_COUNT},
    {"seconds", "Time", RF_CELL_SECONDS},
    {"pct_of_time", "Share", RF_CELL_PERCENT},
    {"path", "Path", RF_CELL_TEXT},
    {"ops", "Operations", RF_CELL_COUNT},
    {"ops_at_most", "Ops at most", RF_CELL_AMOUNT},
    {"known_ops", "Known", RF_CELL_COUNT},
    {"ops_per_s", "Rate", RF_CELL_OPS_PER_S},
    {"pct_of_peak", "Of peak", RF_CELL_PERCENT},
    {"dram_bytes", "DRAM", RF_CELL_BYTES},
    {"intensity", "op/byte", RF_CELL_RATIO},
    {"bound", "Bound", RF_CELL_TEXT},
    {"pct_of_roof", "Of roof", RF_CELL_PERCENT},
    {"headroom_s", "Headroom", RF_CELL_SECONDS},
    {"origin", "Origin", RF_CELL_TEXT},
    RF_GEMM_COLUMN,
    {0},
};

static const struct rf_old_column profile_view[] = {
    {"id", "ID", RF_CELL_ID},
    {"run", "Run", RF_CELL_NAME},
    {"kernel", "Kernel", RF_CELL_NAME},
    {"launches", "Launches", RF_CELL_COUNT},
    {"seconds", "Time", RF_CELL_SECONDS},
    {"pct_of_time", "Share", RF_CELL_PERCENT},
    {"path", "Path", RF_CELL_TEXT},
    {"ops", "Operations", RF_CELL_AMOUNT},
    {"ops_at_most", "Ops at most", RF_CELL_AMOUNT},
    {"dram_bytes", "DRAM", RF_CELL_BYTES},
    {"intensity", "op/byte", RF_CELL_RATIO},
    {"bound", "Bound", RF_CELL_TEXT},
    {"pct_of_roof", "Of roof", RF_CELL_PERCENT},
    {"headroom_s", "Headroom", RF_CELL_SECONDS},
    {"registers", "Regs", RF_CELL_COUNT},
    {"shared_bytes", "Shared", RF_CELL_BYTES},
    {"origin", "Origin", RF_CELL_TEXT},
    {0},
};

static const struct rf_old_column probe_view[] = {
    {"kernel", "Probe", RF_CELL_NAME},
    {"run", "Run", RF_CELL_NAME},
    {"known_ops", "Known ops", RF_CELL_COUNT},
    {"counted_ops", "Counted ops", RF_CELL_COUNT},
    {"pct_of_peak", "Of peak", RF_CELL_PERCENT},
    {"dram_bytes", "DRAM", RF_CELL_BYTES},
    {"intensity", "op/byte", RF_CELL_RATIO},
    {"ridge", "Ridge", RF_CELL_RATIO},
    {"bound", "Bound", RF_CELL_TEXT},
    {"origin", "Origin", RF_CELL_TEXT},
    RF_GEMM_COLUMN,
    {0},
};

static const struct rf_old_column prediction_view[] = {
    {"kernel", "Kernel", RF_CELL_NAME},
    {"run", "Run", RF_CELL_NAME},
    {"path", "Path", RF_CELL_TEXT},
    {"ops", "Operations", RF_CELL_AMOUNT},
    {"dram_bytes", "Least DRAM", RF_CELL_BYTES},
    {"intensity", "op/byte", RF_CELL_RATIO},
    {"ridge", "Ridge", RF_CELL_RATIO},
    {"bound", "Bound", RF_CELL_TEXT},
    {"seconds", "Time floor", RF_CELL_SECONDS},
    {"ops_per_s", "At most", RF_CELL_OPS_PER_S},
    {"roof_source", "Roof", RF_CELL_TEXT},
    RF_GEMM_COLUMN,
    {0},
};

static const struct rf_table_layout prediction_layout = {
    .key = "kernels",
    .title = "Predicted kernels",
    .csv_header = csv_header,
    .old_view = prediction_view,
    .is_charted = true,
};
static const struct rf_table_layout kernel_layout = {
    .key = "kernels",
    .title = "Kernels",
    .csv_header = csv_header,
    .old_view = kernel_view,
    .is_charted = true,
};
static const struct rf_table_layout profile_layout = {
    .key = "kernels",
    .title = "Kernels, by headroom and then by time",
    .csv_header = csv_header,
    .old_view = profile_view,
    .is_charted = true,
};
static const struct rf_table_layout probe_layout = {
    .key = "kernels",
    .title = "Work per launch",
    .csv_header = csv_header,
    .old_view = probe_view,
    .is_charted = true,
};

struct entry {
    const struct rf_group *group;
    struct rf_verdict verdict;
    double pct_of_time;
    const struct rf_group *previous; /* in the order of first launches, if that is known */
    bool is_deferred;
};

static void note_kernel(struct rf_row row, const struct rf_section *section, const struct entry *e)
{
    const struct rf_group *group = e->group;
    const struct rf_verdict *verdict = &e->verdict;
    const bool is_profile = rf_run_is_profile(section->run);
    const bool is_stated = group->kernel->known_origin != RF_NO_ORIGIN;
    if (verdict->withheld && !is_stated && group->kernel->uncounted && is_profile &&
        !group->counted.is_surveyed)
        rf_row_note(row, "not counted: %s", group->kernel->uncounted);
    else if (verdict->withheld)
        rf_row_note(row, "no verdict: %s", verdict->withheld);
    else if (verdict->bound == RF_BOUND_NONE)
        rf_row_note(row,
                    "under 30%% of every known roof: look at latency, occupancy and shared memory");
    else if (verdict->floor_s > 1.1 * group->seconds)
        rf_row_note(row, "above its roof: check that the roofs are this card's");
    if (verdict->bound && !is_stated && group->counted.tensor == RF_TENSOR_UNSEEN)
        rf_row_note(row, "the %s cannot show tensor work; the verdict assumes that there was none",
                    group->counted.is_surveyed ? "counters" : "file");
    if (verdict->bound && !is_stated && group->counted.tensor == RF_TENSOR_PARTIAL)
        rf_row_note(row, "only some tensor paths were counted; the verdict assumes that the others "
                         "did no work");
    if (group->launches < group->kernel->launches)
        rf_row_note(row, "the average of %.0f launches", group->kernel->launches);
    if (verdict->upper_bounds)
        rf_row_note(row, "its vector FP16 count includes constant loads, so it is an upper bound "
                         "and decides nothing");
    if (group->counted.is_surveyed && group->kernel->uncounted)
        rf_row_note(row, "some counters are missing: %s", group->kernel->uncounted);
    else if (is_stated && group->kernel->uncounted)
        rf_row_note(row, "analytic (known work, measured time), not counted: %s",
                    group->kernel->uncounted);

    if (group->kernel->known_origin == RF_EXTRAPOLATED)
        rf_row_note(row, "its work is borrowed from another card or profiler, with no check of "
                         "durations; DRAM bytes depend on the card's caches");
    if (group->seconds_origin == RF_COUNTED && is_profile)
        rf_row_note(row,
                    "it ran only while it was counted, so its time is the hardware's own counter");
}

/* A single pass sees the cache as earlier work left it, and misses the writes that stay there. */
static void note_cache(struct rf_row row, const struct rf_section *section,
                       const struct rf_group *group)
{
    const double dram_bytes = group->counted.work.bytes[RF_DRAM];
    const double l2_bytes = rf_known_or(section->roofs.spec.l2_bytes, 4e6) * group->launches;
    if (rf_run_is_bench(section->run))
        return;
    if (dram_bytes < l2_bytes && dram_bytes < 0.1 * group->counted.work.bytes[RF_L2])
        rf_row_note(row,
                    "L2 served its working set, so judge it by l2_intensity (in CSV and JSON)");
    if (group->counted.is_surveyed && dram_bytes < 2 * l2_bytes)
        rf_row_note(row,
                    "its DRAM bytes are approximate: a launch moves under twice the size of L2");
}

static void describe_launch(struct rf_row row, const struct rf_run *run, const struct entry *e)
{
    const struct rf_kernel *k = e->group->kernel;
    rf_row_number(row, "pct_of_time", e->pct_of_time);
    rf_row_number(row, "registers", k->registers);
    rf_row_number(row, "shared_bytes", k->shared_bytes);
    rf_row_text(row, "grid", k->grid);
    rf_row_text(row, "block", k->block);
    rf_row_text(row, "time_origin", rf_origin_name(e->group->seconds_origin));
    rf_row_text(row, "role", k->role == RF_COMMUNICATES ? "communication" : NULL);
    if (k->process >= 0) {
        rf_row_number(row, "rank", run->processes[k->process].rank);
        rf_row_number(row, "pid", run->processes[k->process].pid);
    }
}

static void describe_kernel(struct rf_row row, const struct entry *e)
{
    const struct rf_group *group = e->group;
    enum rf_origin dram_origin;
    const double dram_bytes = rf_group_bytes(group, RF_DRAM, &dram_origin);
    rf_row_number(row, "id", group->kernel->id);
    rf_row_text(row, "kernel", group->kernel->name);
    rf_row_number(row, "launches", group->launches);
    rf_row_number(row, "seconds", group->seconds);
    rf_row_number(row, "dram_bytes", dram_bytes);
    rf_row_text(row, "dram_origin", rf_is_known(dram_bytes) ? rf_origin_name(dram_origin) : NULL);
    rf_row_number(row, "bytes_per_s", rf_ratio(dram_bytes, group->seconds));
    rf_row_number(row, "l2_bytes", group->counted.work.bytes[RF_L2]);
    rf_row_number(row, "l1_bytes", group->counted.work.bytes[RF_L1]);
    rf_row_text(row, "bound", rf_bound_names[e->verdict.bound]);
    rf_row_number(row, "pct_of_roof", rf_percent(e->verdict.floor_s, group->seconds));
    rf_row_number(row, "headroom_s", e->verdict.headroom_s);
    rf_row_text(row, "roof_source", rf_roof_source_names[e->verdict.roof_source]);
    rf_row_text(row, "origin",
                rf_origin_name(dram_origin == RF_NO_ORIGIN ? group->counted_origin : dram_origin));

    /* Rows exist only for paths with work, so counted zeros are kept here. */
    const struct rf_row counted = rf_row_child(row, "counted_ops_by_path");
    for (int path = 0; path < RF_PATH_COUNT; path++)
        rf_row_number(counted, rf_paths[path].name, group->counted.work.ops[path]);
}

/* Leaves out what the counters could not tell. */
static void describe_path(struct rf_row row, enum rf_path path, rf_path_set candidates)
{
    rf_row_path(row, path);
    bool doubts_sparsity = false;
    for (int other = 0; other < RF_PATH_COUNT; other++) {
        if (!(candidates & RF_PATH_BIT(other)))
            continue;
        doubts_sparsity |= rf_path_is_sparse(other) != rf_path_is_sparse(path);
        if (strcmp(rf_paths[other].accumulate, rf_paths[path].accumulate) != 0)
            json_object_del(row.cells, "accumulate");
    }
    if (doubts_sparsity) {
        json_object_del(row.cells, "sparsity");
        rf_row_note(row, "the counters do not tell dense from sparse; judged as dense");
    }
}

static void compare_with_known(struct rf_row row, const struct rf_group *group, enum rf_path path)
{
    const double tolerance = 0.01;
    const double known = group->known.ops[path];
    const double excess = rf_ratio(rf_group_counted_like(group, path), known) - 1;
    rf_row_number(row, "known_ops", known);
    rf_row_number(row, "counted_ops", group->counted.work.ops[path]);
    if (fabs(excess) > tolerance)
        rf_row_note(row, "DISAGREEMENT: counted operations differ from the known ones by %+.1f%%%s",
                    100 * excess,
                    excess > 0 && rf_path_is_tensor(path) ? ". Padding to whole tiles adds work"
                                                          : "");
}

/* An add or a multiply takes the slot of an FMA, and does half the work. */
static void add_mix_roof(struct rf_row row, const struct entry *e, enum rf_path path, double roof)
{
    const double ops = e->group->counted.work.ops[path];
    const double share = rf_ratio(ops, ops + e->group->counted.unfused_ops[path]);
    if (rf_path_is_tensor(path) || !(share < 1))
        return;
    rf_row_number(row, "mix_roof_ops_per_s", share * roof);
    if (share < 0.9 && rf_ratio(ops, e->group->seconds) > 0.2 * share * roof)
        rf_row_note(row, "with its few FMAs it can reach %.0f%% of the %s roof at most",
                    100 * share, rf_paths[path].name);
}

static void describe_work(struct rf_row row, const struct rf_roofs *roofs, const struct entry *e,
                          enum rf_path path)
{
    const struct rf_group *group = e->group;
    enum rf_origin origin;
    const double ops = rf_group_ops(group, path, &origin);
    const double ops_per_s = rf_ratio(ops, group->seconds);
    const enum rf_path judged = rf_judged_path(group, roofs, path);
    describe_path(row, path, group->counted.candidates[path]);
    rf_row_number(row, "ops", ops);
    rf_row_text(row, "origin", rf_origin_name(origin));
    rf_row_number(row, "ops_per_s", ops_per_s);
    rf_row_number(row, "intensity", rf_ratio(ops, rf_group_bytes(group, RF_DRAM, NULL)));
    rf_row_number(row, "l1_intensity", rf_ratio(ops, group->counted.work.bytes[RF_L1]));
    rf_row_number(row, "l2_intensity", rf_ratio(ops, group->counted.work.bytes[RF_L2]));
    if (e->verdict.upper_bounds & RF_PATH_BIT(path))
        return;

    rf_row_number(row, "pct_of_peak", rf_percent(ops_per_s, roofs->spec.peak_ops_per_s[judged]));
    rf_row_number(row, "ridge", rf_ratio(roofs->ops[judged].per_s, roofs->bytes[RF_DRAM].per_s));
    compare_with_known(row, group, path);
    add_mix_roof(row, e, path, roofs->ops[judged].per_s);
    if (judged != path)
        rf_row_note(row, "the counters do not tell the accumulator; judged as %s, the faster",
                    rf_paths[judged].name);
    if (group->counted.lower_bounds & RF_PATH_BIT(path))
        rf_row_note(row, "one of the %s counters is missing, so the count is a lower bound",
                    rf_paths[path].name);
    if (origin == RF_COUNTED && !rf_is_known(group->counted.work.bytes[RF_DRAM]) &&
        rf_is_known(group->known.bytes[RF_DRAM]))
        rf_row_note(row, "its DRAM bytes are analytic, not counted");
}

static bool is_minor(const struct rf_roofs *roofs, const struct entry *e, enum rf_path path)
{
    const double ops = rf_group_ops(e->group, path, NULL);
    const bool matters = ops > 0.05 * rf_group_ops(e->group, e->verdict.main_path, NULL) ||
                         ops / roofs->ops[path].per_s > 0.1 * e->group->seconds;
    return !matters || (e->verdict.upper_bounds & RF_PATH_BIT(path));
}

static void advise(struct rf_row row, const struct rf_section *section, const struct entry *e)
{
    const struct rf_advice advice = rf_advise(e->group, e->previous, &section->roofs);
    if (!advice.kind)
        return;
    rf_row_text(row, "advice", advice.text);
    rf_row_number(row, "saving_s", advice.saving_s);
    rf_add_advice(section, e->group->kernel, &advice,
                  section->wall_s > 0 ? section->wall_s : 100 * e->group->seconds / e->pct_of_time);
}

/* The measurement that a kernel is the launch of; or NULL. */
static const struct rf_measurement *probe_of(const struct rf_run *run,
                                             const struct rf_kernel *kernel)
{
    for (size_t i = 0; i < run->measurement_count; i++)
        if (run->measurements[i].kernel == kernel - run->kernels)
            return &run->measurements[i];
    return NULL;
}

/* Such a probe is drawn already, as the roof that it measured. */
static bool is_a_roof(const struct rf_measurement *probe)
{
    return probe && (probe->rung == RF_RUNG_PEAK ||
                     (probe->rung == RF_RUNG_BANDWIDTH && probe->level != RF_DRAM));
}

/* With its tensor work missing, a kernel would be drawn far below its true place. */
static void plot(struct rf_row row, const struct rf_section *section, struct rf_chart *chart,
                 const struct entry *e, enum rf_path path)
{
    if (e->is_deferred)
        rf_row_defer(row);
    const bool lacks_tensor_work = e->group->counted.tensor == RF_TENSOR_UNCOUNTED &&
                                   (e->verdict.withheld || rf_group_lacks_ops(e->group));
    if (lacks_tensor_work && path != RF_NO_PATH) {
        if (chart)
            chart->withheld_count++;
        return;
    }
    rf_chart_plot(section, chart, &kernel_layout,
                  path == RF_NO_PATH ? path : rf_judged_path(e->group, &section->roofs, path));
}

static struct rf_row begin_row(const struct rf_section *section,
                               const struct rf_table_layout *layout, const struct entry *e)
{
    const struct rf_row row = rf_section_row(section, layout);
    describe_kernel(row, e);
    describe_launch(row, section->run, e);
    return row;
}

static void end_row(struct rf_row row, const struct rf_section *section, const struct entry *e,
                    bool is_first)
{
    note_kernel(row, section, e);
    rf_describe_survey(row, e->group, &e->verdict);
    note_cache(row, section, e->group);
    if (is_first && !rf_run_is_bench(section->run) && !rf_run_is_prediction(section->run))
        advise(row, section, e);
}

static void add_rows(const struct rf_section *section, const struct rf_table_layout *layout,
                     struct rf_chart *chart, const struct entry *e)
{
    const enum rf_path main_path = e->verdict.main_path;
    const rf_path_set wanted = section->options->paths;
    const struct rf_measurement *probe = probe_of(section->run, e->group->kernel);
    struct rf_bounded_work bounded[RF_PIPE_COUNT];
    const size_t bounded_count = rf_bounded_work_of(e->group, wanted, bounded);
    bool is_first = true;
    /* The main path leads; a kernel with no arithmetic gets that one row. */
    for (int i = -1; i < RF_PATH_COUNT; i++) {
        const enum rf_path path = i < 0 ? main_path : i;
        if (i >= 0 && (path == main_path || !(rf_group_ops(e->group, path, NULL) > 0)))
            continue;
        if (path == RF_NO_PATH
                ? bounded_count > 0 || (wanted != RF_ALL_PATHS && layout != &probe_layout)
                : !(wanted & RF_PATH_BIT(path)))
            continue;
        const struct rf_row row = begin_row(section, layout, e);
        rf_row_gemm(row, probe ? &probe->gemm : &e->group->kernel->gemm);
        if (path != RF_NO_PATH)
            describe_work(row, &section->roofs, e, path);
        end_row(row, section, e, is_first);
        if (!is_first && is_minor(&section->roofs, e, path))
            rf_row_hide(row);
        else if (!section->is_hidden && !is_a_roof(probe))
            plot(row, section, chart, e, path);
        is_first = false;
    }
    for (size_t i = 0; i < bounded_count; i++, is_first = false) {
        const struct rf_row row = begin_row(section, layout, e);
        rf_describe_bounded_work(row, &bounded[i]);
        end_row(row, section, e, is_first);
        if (!is_first && bounded[i].busy_s < e->verdict.floor_s)
            rf_row_hide(row);
        else if (is_first && !section->is_hidden)
            plot(row, section, chart, e, RF_NO_PATH);
        else if (e->is_deferred)
            rf_row_defer(row);
    }
}

static int descending(double a, double b)
{
    a = rf_known_or(a, -1);
    b = rf_known_or(b, -1);
    return (a < b) - (a > b);
}

static int by_headroom(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = descending(a->verdict.headroom_s, b->verdict.headroom_s);
    if (order == 0)
        order = descending(a->group->seconds, b->group->seconds);
    if (order == 0)
        order = strcmp(a->group->kernel->name, b->group->kernel->name);
    return order != 0 ? order : descending(b->group->kernel->id, a->group->kernel->id);
}

static const struct rf_table_layout *layout_for(const struct rf_run *run)
{
    if (rf_run_is_bench(run))
        return &probe_layout;
    if (rf_run_is_prediction(run))
        return &prediction_layout;
    return rf_run_is_profile(run) ? &profile_layout : &kernel_layout;
}

/* The views for probes and for predictions do not suit other rows. */
static const struct rf_table_layout *common_layout(const struct rf_table_layout *so_far,
                                                   const struct rf_table_layout *next)
{
    if (next == so_far || (next != &probe_layout && next != &prediction_layout))
        return next;
    return so_far == &probe_layout || so_far == &prediction_layout ? &kernel_layout : so_far;
}

void rf_add_kernel_table(const struct rf_section *section)
{
    rf_document_table(section->document, layout_for(section->run));
}

/* A program may have thousands of kernels. People see the first, and any other that takes time. */
static void defer_the_tail(struct entry *entries, size_t count)
{
    const size_t most_shown = 20;
    const double least_pct_of_time = 2;
    for (size_t i = most_shown; i < count; i++)
        entries[i].is_deferred = !(entries[i].pct_of_time >= least_pct_of_time);
}

enum rf_status rf_add_kernels(const struct rf_section *section, const struct rf_groups *groups,
                              struct rf_error *err)
{
    struct entry *entries = calloc(groups->count + 1, sizeof *entries);
    struct rf_group *own = calloc(groups->count + 1, sizeof *own);
    if (!entries || !own) {
        free(entries);
        free(own);
        return RF_FAIL_NO_MEMORY(err);
    }
    const bool are_probes = rf_run_is_bench(section->run);
    const bool are_predicted = rf_run_is_prediction(section->run);
    const double all_s =
        are_probes || are_predicted ? RF_UNKNOWN : rf_groups_seconds(groups, section->device);
    size_t count = 0;
    for (struct rf_group *group = own; rf_groups_get(groups, section->device, count, group);
         group++) {
        /* A file of averages is in no order of launch. */
        const bool is_in_order =
            rf_run_is_profile(section->run) ||
            (group->kernel->launches == 1 && group->kernel->known_origin == RF_NO_ORIGIN);
        entries[count] =
            (struct entry){group, group->verdict, rf_percent(group->seconds, all_s),
                           count > 0 && is_in_order ? entries[count - 1].group : NULL, false};
        count++;
    }

    const bool is_ranked = !are_probes && !are_predicted && !section->options->per_launch;
    if (is_ranked)
        qsort(entries, count, sizeof *entries, by_headroom);
    if (is_ranked && rf_run_is_profile(section->run))
        defer_the_tail(entries, count);
    const struct rf_table_layout *layout = layout_for(section->run);
    struct rf_table *table = rf_document_table(section->document, layout);
    if (table && count > 0)
        table->layout = common_layout(table->layout, layout);
    struct rf_chart *chart = section->is_hidden ? NULL : rf_chart_of(section);
    for (size_t i = 0; i < count; i++)
        add_rows(section, layout, chart, &entries[i]);
    free(entries);
    free(own);
    return RF_OK;
}
