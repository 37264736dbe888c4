#include "analysis/trace/trace_changes.h"

#include "base/stats.h"

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    RF_EACH (value, values, count)
        sum += *value;
    return sum / (double)count;
}

/* Unknown for one step. */
static double variance_of(const struct rf_step_figures *f)
{
    const double mean_s = mean_of(f->times_s, f->count);
    double squares = 0;
    RF_EACH (seconds, f->times_s, f->count)
        squares += (*seconds - mean_s) * (*seconds - mean_s);
    return rf_ratio(squares, (double)f->count - 1);
}

/* One pause, as for a checkpoint, says little of a job, and a longer recording has more chance of
 * one. So of three or more steps the slowest is taken to be like the next. */
static double calm_mean_s(const struct rf_step_figures *f)
{
    const double *last = &f->times_s[f->count - 1];
    return f->seconds - (f->count > 2 ? (last[0] - last[-1]) / (double)f->count : 0);
}

/* There are three grounds to be sure: the mean lies beyond the spread of the quicker job's steps;
 * the steps moved together, however unlike each other they are; or the mean, pause and all, is far
 * beyond the quicker job's slowest step. */
static double sure_excess_s(const struct rf_step_figures *quick, const struct rf_step_figures *slow)
{
    const double variance = rf_known_or(variance_of(quick), rf_known_or(variance_of(slow), 0));
    const double noise_s =
        2 * sqrt(variance / (double)quick->count + variance / (double)slow->count);
    const double by_mean_s = calm_mean_s(slow) - quick->seconds;
    const double by_median_s = rf_quantile(slow->times_s, slow->count, 0.5) -
                               rf_quantile(quick->times_s, quick->count, 0.5);
    const double by_fastest_s = quick->seconds * (slow->times_s[0] / quick->times_s[0] - 1);
    const double together_s = fmin(slow->seconds - quick->seconds, fmin(by_median_s, by_fastest_s));
    const double far_share = 0.25;
    const double slowest_s = quick->times_s[quick->count - 1];
    const double beyond_s = slow->seconds - slowest_s;
    return fmax(fmax(together_s, by_mean_s > noise_s ? by_mean_s : 0),
                beyond_s > far_share * slowest_s ? beyond_s : 0);
}

static double pause_factor(const struct rf_step_figures *quick, const struct rf_step_figures *slow)
{
    if (slow->count < 2)
        return 0;
    const double *last = &slow->times_s[slow->count - 1];
    const double usual_s = fmax(last[-1], quick->times_s[quick->count - 1]);
    const bool is_most_of_change =
        (last[0] - last[-1]) / (double)slow->count > 0.5 * (slow->seconds - quick->seconds);
    return last[0] > 1.5 * usual_s && is_most_of_change ? last[0] / last[-1] : 0;
}

/* Whether the later trace seems to hold what the earlier one does, only more or less often. */
static bool is_same_work(const struct rf_trace_changes *changes)
{
    const double most_moved_share = 0.05;
    double moved = 0;
    RF_EACH (c, changes->operators.items, changes->operators.count)
        moved += fabs(c->sides[RF_AFTER].sum.launches / changes->lengths -
                      c->sides[RF_BEFORE].sum.launches);
    return moved <= most_moved_share * changes->sides[RF_BEFORE].all.launches;
}

static void judge(struct rf_trace_changes *out)
{
    const struct rf_step_figures *before = &out->sides[RF_BEFORE];
    const struct rf_step_figures *after = &out->sides[RF_AFTER];
    double sure_s = RF_UNKNOWN;
    out->lengths = before->count > 0 ? RF_UNKNOWN : after->all.launches / before->all.launches;
    out->has_unlike_lengths = fabs(out->lengths - 1) > 0.01;
    if (before->count > 0)
        out->pause_factor =
            out->change_s > 0 ? pause_factor(before, after) : pause_factor(after, before);
    out->is_unsound =
        before->count == 0 && (rf_is_damaged(before->work->run) || rf_is_damaged(after->work->run));
    if (out->is_unsound)
        sure_s = RF_UNKNOWN;
    else if (before->count > 0)
        sure_s = out->change_s > 0 ? sure_excess_s(before, after) : -sure_excess_s(after, before);
    else if (!out->has_unlike_lengths)
        sure_s = out->change_s;
    else if (is_same_work(out))
        sure_s = after->seconds / out->lengths - before->seconds;
    out->status = rf_is_known(sure_s)
                      ? (int)rf_status_of_times(before->seconds, before->seconds + sure_s, 0)
                      : -1;
    out->sure_change_pct = out->status == RF_CHANGE_SAME ? 0 : rf_percent(sure_s, before->seconds);
}

static int parts_by_change(const void *left, const void *right)
{
    const struct rf_part_change *a = left;
    const struct rf_part_change *b = right;
    const int order = RF_COMPARE(fabs(b->change_s), fabs(a->change_s));
    return order ? order : a->part - b->part;
}

/* Less than a picosecond is the rounding of a difference. */
static double difference_s(double before_s, double after_s)
{
    return round(1e12 * (after_s - before_s)) / 1e12 + 0.0;
}

static void compare_parts(struct rf_trace_changes *out)
{
    const struct rf_step_figures *before = &out->sides[RF_BEFORE];
    for (int part = 0; part < RF_STEP_PART_COUNT; part++) {
        const double before_s = difference_s(0, before->parts_s[part]);
        const double seconds = difference_s(0, out->sides[RF_AFTER].parts_s[part]);
        const double change_s = difference_s(before_s, seconds);
        if (before_s + seconds > 1e-9 * before->seconds)
            out->parts[out->part_count++] =
                (struct rf_part_change){part,
                                        before_s,
                                        seconds,
                                        change_s,
                                        rf_percent(change_s, before_s),
                                        rf_percent(change_s, before->seconds)};
    }
    qsort(out->parts, out->part_count, sizeof *out->parts, parts_by_change);
}

static struct rf_kind_side kind_side_of(const struct rf_work_sum *sum)
{
    return (struct rf_kind_side){sum->launches,
                                 sum->seconds,
                                 rf_work_sum_ops(sum),
                                 rf_work_sum_bytes(sum),
                                 rf_ratio(rf_work_sum_ops(sum), sum->known_s),
                                 rf_percent(sum->known_s, sum->seconds)};
}

static int kinds_by_change(const void *left, const void *right)
{
    const struct rf_kind_change *a = left;
    const struct rf_kind_change *b = right;
    const int order = RF_COMPARE(fabs(b->change_s), fabs(a->change_s));
    return order ? order : (int)a->kind - (int)b->kind;
}

static void compare_kinds(struct rf_trace_changes *out)
{
    for (int kind = 0; kind < RF_WORK_KIND_COUNT; kind++) {
        const struct rf_work_sum *before = &out->sides[RF_BEFORE].kinds[kind];
        const struct rf_work_sum *after = &out->sides[RF_AFTER].kinds[kind];
        if (before->launches + after->launches > 0)
            out->kinds[out->kind_count++] =
                (struct rf_kind_change){kind,
                                        {kind_side_of(before), kind_side_of(after)},
                                        difference_s(before->seconds, after->seconds)};
    }
    qsort(out->kinds, out->kind_count, sizeof *out->kinds, kinds_by_change);
}

/* An operator is named only for a quarter of its part's change, and for not much more than all of
 * it, as one is that has only taken another's place. */
static void find_main_causes(struct rf_trace_changes *out)
{
    RF_EACH (part, out->parts, out->part_count)
        if (!out->main_part && part->change_s * out->change_s > 0)
            out->main_part = part;
    RF_EACH (c, out->operators.items, out->main_part ? out->operators.count : 0) {
        const double share = c->change_s / out->main_part->change_s;
        if ((int)c->kind != out->main_part->part || share <= 0)
            continue;
        if (c->status != RF_CHANGE_SAME && share >= 0.25 && share <= 1.25)
            out->main_operator = c;
        return;
    }
}

static double computing_s(const struct rf_step_figures *f)
{
    return f->all.seconds - f->kinds[RF_COMMUNICATION_WORK].seconds;
}

enum rf_status rf_trace_changes_find(const struct rf_step_figures sides[2], struct rf_arena *arena,
                                     struct rf_trace_changes *out, struct rf_error *err)
{
    *out = (struct rf_trace_changes){
        .sides = sides,
        .change_s = difference_s(sides[RF_BEFORE].seconds, sides[RF_AFTER].seconds),
        .operators = rf_operator_changes_of(sides, arena),
    };
    RF_NEED_MEMORY(!arena->exhausted, err);
    out->change_pct = rf_percent(out->change_s, sides[RF_BEFORE].seconds);
    out->computing_change_pct =
        rf_percent(computing_s(&sides[RF_AFTER]), computing_s(&sides[RF_BEFORE])) - 100;
    RF_EACH (c, out->operators.items, out->operators.count)
        if (c->status != RF_CHANGE_ADDED && c->status != RF_CHANGE_REMOVED)
            out->paired_pct +=
                rf_percent(c->sides[RF_BEFORE].sum.seconds + c->sides[RF_AFTER].sum.seconds,
                           sides[RF_BEFORE].all.seconds + sides[RF_AFTER].all.seconds);
    judge(out);
    compare_parts(out);
    compare_kinds(out);
    if (!out->is_unsound && (out->status != RF_CHANGE_SAME || out->pause_factor > 0))
        find_main_causes(out);
    return RF_OK;
}
