#include "report/diff.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/pairs.h"
#include "base/json.h"
#include "report/chart.h"

/* What two runs of the same thing differ by, even when each is steady. */
static const double least_noise = 0.02;
static const double launch_jitter_s = 0.2e-6;

enum { MOST_STEADY_SHOWN = 10 };

static const struct rf_old_column kernel_view[] = {
    {"kernel", "Kernel", RF_CELL_NAME},
    {"grid", "Grid", RF_CELL_TEXT},
    {"status", "Status", RF_CELL_TEXT},
    {"before_launch_s", "Before", RF_CELL_SECONDS},
    {"launch_s", "After", RF_CELL_SECONDS},
    {"change_pct", "Change", RF_CELL_CHANGE},
    {"noise_pct", "Noise", RF_CELL_PERCENT},
    {"before_launches", "Launches before", RF_CELL_COUNT},
    {"launches", "Launches after", RF_CELL_COUNT},
    {"path", "Path", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout kernel_layout = {
    .key = "kernels",
    .title = "Kernels, by time per launch",
    .csv_header =
        "kernel,status,before_launch_s,launch_s,change_pct,noise_pct,before_launches,launches,"
        "before_seconds,seconds,before_kernel,before_grid,grid,precision,unit,before_ops_per_s,"
        "ops_per_s,before_intensity,intensity,before_bytes_per_s,bytes_per_s,notes",
    .old_view = kernel_view,
    .is_charted = true,
};

static const struct rf_old_column roof_view[] = {
    {"probe", "Probe", RF_CELL_TEXT},
    {"shape", "Shape", RF_CELL_TEXT},
    {"status", "Status", RF_CELL_TEXT},
    {"before_rate", "Before", RF_CELL_RATE},
    {"rate", "After", RF_CELL_RATE},
    {"change_pct", "Change", RF_CELL_CHANGE},
    {"noise_pct", "Noise", RF_CELL_PERCENT},
    RF_GEMM_COLUMN,
    {0},
};

static const struct rf_table_layout roof_layout = {
    .key = "roofs",
    .title = "Roofs",
    .csv_header = "probe,shape,status,before_rate,rate,rate_of,change_pct,noise_pct,path,level,"
                  "notes," RF_GEMM_KEYS,
    .old_view = roof_view,
};

struct comparison {
    struct rf_diff *diff;
    struct rf_section sections[2];
    struct rf_chart *chart;
};

static void count_loss(struct rf_diff *diff, const char *name, double loss_pct)
{
    diff->compared++;
    if (loss_pct > diff->worst_pct) {
        diff->worst_pct = loss_pct;
        rf_format(diff->worst, sizeof diff->worst, "%s", name);
    }
}

/* `gain` is positive for the better, and both are fractions. */
static const char *status_of(double gain, double noise)
{
    if (fabs(gain) <= noise)
        return "same";
    return gain > 0 ? "faster" : "slower";
}

static double launch_s(const struct rf_side *side)
{
    return rf_ratio(side->seconds, side->launches);
}

/* Twice the standard error of the difference between the two means. */
static double noise_of(const struct rf_pair *pair)
{
    double variance = 0;
    for (const struct rf_side *side = pair->sides; side < pair->sides + 2; side++)
        variance += rf_known_or(
            rf_ratio(side->squared_deviations, side->degrees_of_freedom * side->launches), 0);
    return fmax(least_noise,
                fmax(2 * sqrt(variance), launch_jitter_s) / launch_s(&pair->sides[RF_BEFORE]));
}

static double change_of(const struct rf_pair *pair)
{
    return launch_s(&pair->sides[RF_AFTER]) / launch_s(&pair->sides[RF_BEFORE]) - 1;
}

static bool has_moved(const struct rf_pair *pair)
{
    return !(fabs(change_of(pair)) <= noise_of(pair));
}

static enum rf_path main_path(const struct rf_side *side)
{
    enum rf_path best = RF_NO_PATH;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (side->ops[path] > (best == RF_NO_PATH ? 0 : side->ops[best]))
            best = path;
    return best;
}

static double main_ops(const struct rf_side *side)
{
    return main_path(side) == RF_NO_PATH ? RF_UNKNOWN : side->ops[main_path(side)];
}

static void set_side(struct rf_row row, const char *prefix, const struct rf_side *side,
                     bool has_place)
{
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"launch_s", launch_s(side)},
        {"launches", side->launches},
        {"seconds", side->seconds},
        {"ops_per_s", has_place ? rf_ratio(main_ops(side), side->known_s) : RF_UNKNOWN},
        {"intensity", has_place ? rf_ratio(main_ops(side), side->dram_bytes) : RF_UNKNOWN},
        {"bytes_per_s", has_place ? rf_ratio(side->dram_bytes, side->known_s) : RF_UNKNOWN},
    };
    for (size_t i = 0; i < RF_COUNT(figures) && side->kernel; i++) {
        char key[32];
        rf_format(key, sizeof key, "%s%s", prefix, figures[i].key);
        rf_row_number(row, key, figures[i].value);
    }
}

static void note_pair(struct rf_row row, const struct rf_pair *pair)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    const double work = rf_ratio(main_ops(after) * before->known_launches,
                                 main_ops(before) * after->known_launches);
    if (pair->kinship == RF_OTHER_SHAPE)
        rf_row_note(row, "its launch shape changed, so all its launches are compared together");
    if (pair->kinship == RF_OTHER_TEMPLATE)
        rf_row_note(row, "only the numbers in its template arguments changed");
    if (fabs(work - 1) > 0.05)
        rf_row_note(row, "its operations per launch changed by %+.0f%%", 100 * (work - 1));
    if (main_path(before) != main_path(after) && rf_is_known(work))
        rf_row_note(row, "it was on %s", rf_paths[main_path(before)].name);
    if (after->kernel->role == RF_COMMUNICATES)
        rf_row_note(row, "its time includes waiting for other ranks, so it cannot fail the check");
}

static void add_pair(const struct comparison *c, const struct rf_pair *pair, bool is_deferred)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    const struct rf_side *latest = after->kernel ? after : before;
    if (!latest->kernel)
        return;
    const struct rf_row row = rf_section_row(&c->sections[RF_AFTER], &kernel_layout);
    rf_row_text(row, "kernel", latest->kernel->name);
    rf_row_text(row, "grid", latest->kernel->grid);
    rf_row_path(row, main_path(latest));
    set_side(row, "", after, true);
    set_side(row, "before_", before, has_moved(pair));
    if (is_deferred)
        rf_row_defer(row);
    if (after->kernel)
        rf_chart_plot(&c->sections[RF_AFTER], c->chart, &kernel_layout, main_path(after));
    if (!before->kernel || !after->kernel) {
        rf_row_text(row, "status", after->kernel ? "added" : "removed");
        return;
    }
    rf_row_text(row, "before_kernel", before->kernel->name);
    rf_row_text(row, "before_grid", before->kernel->grid);
    rf_row_text(row, "status", status_of(-change_of(pair), noise_of(pair)));
    rf_row_number(row, "change_pct", 100 * change_of(pair));
    rf_row_number(row, "noise_pct", 100 * noise_of(pair));
    note_pair(row, pair);
    if (after->kernel->role != RF_COMMUNICATES)
        count_loss(c->diff, after->kernel->name, has_moved(pair) ? 100 * change_of(pair) : 0);
}

/* The time that it gained or lost, or for a steady one the time that it takes. */
static double weight_of(const struct rf_pair *pair)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    if (!has_moved(pair))
        return after->seconds;
    if (!before->kernel || !after->kernel)
        return before->seconds + after->seconds;
    return fabs(after->seconds - after->launches * launch_s(before));
}

static const char *name_of(const struct rf_pair *pair)
{
    return pair->sides[pair->sides[RF_AFTER].kernel ? RF_AFTER : RF_BEFORE].kernel->name;
}

static int by_movement(const void *left, const void *right)
{
    if (has_moved(left) != has_moved(right))
        return has_moved(left) ? -1 : 1;
    if (weight_of(left) != weight_of(right))
        return weight_of(left) < weight_of(right) ? 1 : -1;
    return strcmp(name_of(left), name_of(right));
}

static bool is_wanted(const struct comparison *c, enum rf_path path)
{
    const rf_path_set wanted = c->diff->options.paths;
    return path == RF_NO_PATH ? wanted == RF_ALL_PATHS : (wanted & RF_PATH_BIT(path)) != 0;
}

static void add_pairs(const struct comparison *c, const struct rf_pairs *pairs)
{
    struct rf_document *document = c->sections[RF_AFTER].document;
    size_t steady = 0;
    size_t added = 0;
    if (pairs->count > 0)
        qsort(pairs->items, pairs->count, sizeof *pairs->items, by_movement);
    for (const struct rf_pair *pair = pairs->items; pair && pair < pairs->items + pairs->count;
         pair++) {
        if (!is_wanted(c, main_path(&pair->sides[RF_AFTER])) &&
            !is_wanted(c, main_path(&pair->sides[RF_BEFORE])))
            continue;
        steady += !has_moved(pair);
        added += !pair->sides[RF_BEFORE].kernel;
        add_pair(c, pair, steady > MOST_STEADY_SHOWN);
    }
    if (added > 0)
        rf_document_note(
            document,
            "An added kernel has nothing to be compared with, and cannot fail the check.");
}

/* The first with that name, and with that shape too if it matters; or NULL. */
static const struct rf_measurement *first_like(const struct rf_run *run,
                                               const struct rf_measurement *m, bool shape_matters)
{
    for (const struct rf_measurement *o = run->measurements;
         o && o < run->measurements + run->measurement_count; o++)
        if (o->device == m->device && strcmp(o->name, m->name) == 0 &&
            (!shape_matters || strcmp(o->shape ? o->shape : "", m->shape ? m->shape : "") == 0))
            return o;
    return NULL;
}

/* bench lists the winner of its search first, and that one's shape may differ from run to run. */
static const struct rf_measurement *
counterpart(const struct rf_run *own, const struct rf_measurement *m, const struct rf_run *other)
{
    const struct rf_measurement *same_shape = first_like(other, m, true);
    if (same_shape || first_like(own, m, false) != m)
        return same_shape;
    const struct rf_measurement *winner = first_like(other, m, false);
    return winner && !first_like(own, winner, true) ? winner : NULL;
}

static void add_roof(const struct comparison *c, const struct rf_measurement *before,
                     const struct rf_measurement *after)
{
    const struct rf_measurement *m = after ? after : before;
    const double was = before ? before->rate.value : RF_UNKNOWN;
    const double is = after ? after->rate.value : RF_UNKNOWN;
    if ((!rf_is_known(was) && !rf_is_known(is)) ||
        (m->path != RF_NO_PATH && !is_wanted(c, m->path)))
        return;
    const struct rf_row row = rf_section_row(&c->sections[RF_AFTER], &roof_layout);
    rf_row_text(row, "probe", m->name);
    rf_row_text(row, "shape", m->shape);
    rf_row_gemm(row, &m->gemm);
    rf_row_path(row, m->path);
    rf_row_text(row, "level", m->level == RF_NO_LEVEL ? NULL : rf_level_names[m->level]);
    rf_row_text(row, "rate_of", m->path == RF_NO_PATH ? "bytes" : "ops");
    rf_row_number(row, "before_rate", was);
    rf_row_number(row, "rate", is);
    /* A profile's roofs are an older bench run's, and say nothing about its program. */
    const bool can_fail = rf_run_is_bench(c->diff->before) && rf_run_is_bench(c->diff->after);
    if (after && (after->outcome == RF_INVALID || after->outcome == RF_FAILED)) {
        rf_row_text(row, "status", rf_outcome_names[after->outcome]);
        rf_row_note(row, "%s", after->rate.reason);
        count_loss(c->diff, m->name, can_fail ? INFINITY : 0);
    } else if (before && after && rf_is_known(is / was)) {
        const double noise =
            fmax(least_noise, 2 * rf_known_or(before->rate.spread + after->rate.spread, 0));
        rf_row_text(row, "status", status_of(is / was - 1, noise));
        rf_row_number(row, "change_pct", 100 * (is / was - 1));
        rf_row_number(row, "noise_pct", 100 * noise);
        if (can_fail)
            count_loss(c->diff, m->name, 1 - is / was > noise ? 100 * (1 - is / was) : 0);
    } else {
        rf_row_text(row, "status", rf_is_known(is) ? "added" : "removed");
    }
}

static void add_roofs(const struct comparison *c)
{
    const struct rf_run *before = c->diff->before;
    const struct rf_run *after = c->diff->after;
    rf_document_table(c->sections[RF_AFTER].document, &roof_layout);
    if (before->measurement_count == 0 || after->measurement_count == 0)
        return;
    for (size_t i = 0; i < after->measurement_count; i++)
        add_roof(c, counterpart(after, &after->measurements[i], before), &after->measurements[i]);
    for (size_t i = 0; i < before->measurement_count; i++)
        if (!counterpart(before, &before->measurements[i], after))
            add_roof(c, &before->measurements[i], NULL);
    for (int path = 0; c->chart && path < RF_PATH_COUNT; path++) {
        const double was = c->sections[RF_BEFORE].roofs.ops[path].per_s;
        if (fabs(c->chart->paths[path].per_s / was - 1) > least_noise)
            c->chart->paths[path].before_per_s = was;
    }
}

static void describe_runs(struct rf_document *document, const struct rf_diff *diff)
{
    const struct rf_run *const runs[] = {diff->before, diff->after};
    const char *const names[] = {diff->before_name, diff->after_name};
    for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
        const struct rf_run *run = runs[which];
        const char *const parts[] = {run->source, run->created, run->devices[0].name,
                                     run->versions.driver};
        char about[768];
        rf_format(about, sizeof about, "%s", names[which]);
        for (size_t i = 0; i < RF_COUNT(parts); i++)
            if (parts[i] && *parts[i])
                rf_append(about, sizeof about, ", ", parts[i]);
        rf_document_fact(document, which == RF_BEFORE ? "Before" : "After", "%s", about);
        if (run->incomplete)
            rf_document_note(document, "%s is incomplete: %s.", names[which], run->incomplete);
    }
    const char *const cards[] = {diff->before->devices[0].name, diff->after->devices[0].name};
    if (*cards[0] && *cards[1] && strcmp(cards[0], cards[1]) != 0)
        rf_document_note(document, "DIFFERENT CARDS: the runs are from %s and %s.", cards[0],
                         cards[1]);
    if (strcmp(diff->before->source, diff->after->source) != 0)
        rf_document_note(document,
                         "The runs were timed in different ways. Nsight Compute, for one, "
                         "flushes the caches and may lock the clock.");
}

static void sum_up(struct rf_document *document, const struct rf_table_layout *layout,
                   const char *label)
{
    static const char *const statuses[] = {"failed", "invalid", "slower", "faster",
                                           "same",   "added",   "removed"};
    const struct rf_table *table = rf_document_table(document, layout);
    char text[256] = "";
    for (size_t s = 0; table && s < RF_COUNT(statuses); s++) {
        size_t count = 0;
        for (size_t i = 0; i < json_array_size(table->rows); i++)
            count += strcmp(rf_json_get_text(json_array_get(table->rows, i), "status"),
                            statuses[s]) == 0;
        char item[48];
        rf_format(item, sizeof item, "%zu %s", count, statuses[s]);
        if (count > 0)
            rf_append(text, sizeof text, ", ", item);
    }
    rf_document_fact(document, label, "%s", text);
}

static enum rf_status compare(struct comparison *c, struct rf_pairs *pairs, struct rf_error *err)
{
    struct rf_diff *diff = c->diff;
    const struct rf_section *after = &c->sections[RF_AFTER];
    RF_TRY(rf_choose_roofs(&c->sections[RF_BEFORE], err));
    RF_TRY(rf_choose_roofs(&c->sections[RF_AFTER], err));
    RF_TRY(rf_pairs_build(after->plans, diff->before, diff->after, pairs, err));
    describe_runs(after->document, diff);
    c->chart = rf_chart_of(after);
    rf_document_table(after->document, &kernel_layout);
    add_pairs(c, pairs);
    add_roofs(c);
    sum_up(after->document, &kernel_layout, "Kernels");
    sum_up(after->document, &roof_layout, "Roofs");
    after->document->title = "Before and after";
    after->document->csv_table = pairs->count > 0 ? "kernels" : "roofs";
    return RF_OK;
}

enum rf_status rf_diff_add(struct rf_document *document, struct rf_diff *diff, struct rf_error *err)
{
    if (diff->before->device_count == 0 || diff->after->device_count == 0)
        return RF_FAIL(err, RF_ERR_INPUT, "%s holds no GPU work, so there is nothing to compare",
                       diff->before->device_count == 0 ? diff->before_name : diff->after_name);
    struct rf_plans plans;
    struct rf_pairs pairs = {0};
    struct comparison c = {.diff = diff};
    for (int which = RF_BEFORE; which <= RF_AFTER; which++)
        c.sections[which] =
            (struct rf_section){.document = document,
                                .options = &diff->options,
                                .plans = &plans,
                                .run = which == RF_BEFORE ? diff->before : diff->after};
    enum rf_status status = rf_plans_load(&plans, err);
    if (status == RF_OK)
        status = compare(&c, &pairs, err);
    rf_arena_free(&pairs.arena);
    rf_plans_free(&plans);
    return status;
}
