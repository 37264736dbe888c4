#include "analysis/trace/steps.h"

#include "base/stats.h"

const int *rf_steps_of_scopes(const struct rf_run *run, struct rf_arena *arena)
{
    int *steps = rf_arena_alloc(arena, run->scope_count * sizeof *steps);
    for (int i = 0; steps && i < (int)run->scope_count; i++) {
        const struct rf_scope *scope = &run->scopes[i];
        steps[i] = scope->kind == RF_SCOPE_STEP ? i : scope->parent < 0 ? -1 : steps[scope->parent];
    }
    return steps;
}

static int by_start(const void *left, const void *right)
{
    const struct rf_scope *a = ((const struct rf_step *)left)->scope;
    const struct rf_scope *b = ((const struct rf_step *)right)->scope;
    const double lead_s = rf_known_or(a->start_unix_s, 0) - rf_known_or(b->start_unix_s, 0);
    return lead_s != 0 ? RF_COMPARE(lead_s, 0) : RF_COMPARE(a, b);
}

static void list_steps(const struct rf_run *run, struct rf_arena *arena, struct rf_steps *out)
{
    RF_EACH (scope, run->scopes, run->scope_count)
        if (scope->kind == RF_SCOPE_STEP)
            RF_PUSH(arena, out->items, out->count, (struct rf_step){.scope = scope});
    out->of_scope = (const struct rf_step **)rf_arena_alloc(
        arena, run->scope_count * sizeof(const struct rf_step *));
    if (arena->exhausted || out->count == 0)
        return;
    qsort(out->items, out->count, sizeof *out->items, by_start);
    RF_EACH (step, out->items, out->count)
        out->of_scope[step->scope - run->scopes] = step;
    for (size_t i = 0; i < run->scope_count; i++)
        if (!out->of_scope[i] && run->scopes[i].parent >= 0)
            out->of_scope[i] = out->of_scope[run->scopes[i].parent];
}

static struct rf_step *step_of(const struct rf_steps *steps, int scope)
{
    const struct rf_step *step = scope < 0 ? NULL : steps->of_scope[scope];
    return step ? &steps->items[step - steps->items] : NULL;
}

static int by_step_and_lane(const void *left, const void *right)
{
    const struct rf_slice *a = left;
    const struct rf_slice *b = right;
    if (a->step != b->step)
        return a->step - b->step;
    return a->process != b->process ? a->process - b->process : a->device - b->device;
}

/* Of one step. Processes whose cards were never on it at the same time have clocks that disagree.
 */
static void add_slices(struct rf_step *step, const struct rf_slice *slices, size_t count)
{
    double last_start_s = -INFINITY;
    double first_end_s = INFINITY;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double start_s = INFINITY;
        double end_s = -INFINITY;
        for (; end < count && by_step_and_lane(&slices[first], &slices[end]) == 0; end++) {
            const struct rf_slice *s = &slices[end];
            const double busy_s =
                s->kernels_s + s->filtered_s + s->exposed_communication_s + s->copies_s;
            step->seconds += s->seconds;
            step->idle_s += round(1e9 * fmax(s->seconds - busy_s, 0)) / 1e9;
            step->exposed_communication_s += s->exposed_communication_s;
            start_s = fmin(start_s, s->start_unix_s);
            end_s = fmax(end_s, s->start_unix_s + s->seconds);
        }
        step->cards++;
        last_start_s = fmax(last_start_s, start_s);
        first_end_s = fmin(first_end_s, end_s);
    }
    if (slices[0].process != slices[count - 1].process && last_start_s > first_end_s)
        step->host_s = RF_UNKNOWN;
}

/* `slices` is room for a copy of the run's. */
static void add_wall_time(const struct rf_run *run, struct rf_slice *slices, struct rf_steps *out)
{
    for (size_t i = 0; i < run->slice_count; i++) {
        slices[i] = run->slices[i];
        out->wall_s += slices[i].seconds;
        out->outside_s += step_of(out, slices[i].step) ? 0 : slices[i].seconds;
    }
    qsort(slices, run->slice_count, sizeof *slices, by_step_and_lane);
    for (size_t first = 0, end = 0; first < run->slice_count; first = end) {
        while (end < run->slice_count && slices[end].step == slices[first].step)
            end++;
        if (step_of(out, slices[first].step))
            add_slices(step_of(out, slices[first].step), &slices[first], end - first);
    }
}

static void conclude(struct rf_step *step)
{
    step->flaw = step->sum.launches > 0 && step->seconds > 0 ? RF_STEP_IS_WHOLE : RF_STEP_IS_EMPTY;
    step->per_card_s = rf_ratio(step->seconds, step->cards);
    step->ops = rf_work_sum_ops(&step->sum);
    step->idle_pct = rf_percent(step->idle_s, step->seconds);
    step->exposed_communication_pct = rf_percent(step->exposed_communication_s, step->seconds);
    step->mfu_pct = rf_mfu_pct(step->sum.peak_s, step->seconds);
}

static double launches_per_card(const struct rf_step *step)
{
    return step->sum.launches / step->cards;
}

/* Steps may differ by design, as with an optimiser that runs in every second one. So the first and
 * the last are held against the smallest of those between them, or more loosely against each other.
 */
static void mark_cut(struct rf_step *first, struct rf_step *last)
{
    double least = RF_UNKNOWN;
    for (const struct rf_step *step = first + 1; step < last; step++)
        if (step->flaw == RF_STEP_IS_WHOLE)
            least = fmin(least, launches_per_card(step));
    const double enough =
        rf_known_or(0.9 * least, 0.5 * fmax(launches_per_card(first), launches_per_card(last)));
    if (launches_per_card(first) < enough)
        first->flaw = RF_STEP_IS_CUT;
    if (launches_per_card(last) < enough)
        last->flaw = RF_STEP_IS_CUT;
}

/* A card's time begins with its first work. So a step that brings that work lacks the wait before
 * it, as for its data, which shows where the host took longer and all later steps idle more. */
static bool lacks_first_wait(const struct rf_run *run, const struct rf_step *first,
                             const struct rf_step *last)
{
    const double margin_s = 0.05 * first->per_card_s;
    double least_idle_s = RF_UNKNOWN;
    for (const struct rf_step *step = first + 1; step <= last; step++)
        if (step->flaw == RF_STEP_IS_WHOLE)
            least_idle_s = fmin(least_idle_s, step->idle_s / step->cards);
    return run->slices[0].step == first->scope - run->scopes &&
           first->scope->seconds > first->per_card_s + margin_s &&
           least_idle_s > first->idle_s / first->cards + margin_s;
}

bool rf_is_damaged(const struct rf_run *run)
{
    RF_EACH (process, run->processes, run->process_count)
        if (process->damaged_places > 0)
            return true;
    return false;
}

/* A lost kernel between others shows as idle, and leaves the step time right. One at either end of
 * a damaged trace shortens it. */
static void mark_damaged(const struct rf_run *run, struct rf_steps *steps, struct rf_step *first)
{
    const struct rf_slice *marked = NULL;
    double least = RF_UNKNOWN;
    for (const struct rf_step *step = first + 1; step < steps->items + steps->count; step++)
        least = step->flaw == RF_STEP_IS_EMPTY ? least : fmin(least, launches_per_card(step));
    if (launches_per_card(first) < least)
        first->flaw = RF_STEP_IS_CUT;
    for (size_t i = run->slice_count; i-- > 0;) {
        const struct rf_slice *slice = &run->slices[i];
        struct rf_step *step = step_of(steps, slice->step);
        if (!step || step->flaw == RF_STEP_IS_EMPTY ||
            !(run->processes[slice->process].damaged_places > 0) ||
            (marked && marked->process == slice->process && marked->device == slice->device))
            continue;
        step->flaw = RF_STEP_IS_CUT;
        marked = slice;
    }
}

/* Of the whole steps from `first` on; unknown if there are none. */
static double step_time_quantile(const struct rf_steps *steps, size_t first, double fraction,
                                 double *room)
{
    size_t count = 0;
    RF_EACH (step, steps->items + first, steps->count - first)
        if (step->flaw == RF_STEP_IS_WHOLE)
            room[count++] = step->per_card_s;
    rf_sort_ascending(room, count);
    return count > 0 ? rf_quantile(room, count, fraction) : RF_UNKNOWN;
}

static void mark_flaws(const struct rf_run *run, struct rf_steps *steps, double *room)
{
    const double warm_up_factor = 1.5;
    size_t first = 0;
    size_t end = steps->count;
    while (first < end && steps->items[first].flaw == RF_STEP_IS_EMPTY)
        first++;
    while (first < end && steps->items[end - 1].flaw == RF_STEP_IS_EMPTY)
        end--;
    if (first == end)
        return;
    mark_cut(&steps->items[first], &steps->items[end - 1]);
    if (lacks_first_wait(run, &steps->items[first], &steps->items[end - 1]))
        steps->items[first].flaw = RF_STEP_IS_CUT;
    if (rf_is_damaged(run))
        mark_damaged(run, steps, &steps->items[first]);
    const size_t half = (first + end) / 2;
    const double settled_s = step_time_quantile(steps, half, 0.9, room);
    RF_EACH (step, steps->items + first, half - first) {
        if (step->flaw != RF_STEP_IS_WHOLE)
            continue;
        if (!(step->per_card_s > warm_up_factor * settled_s))
            break;
        step->flaw = RF_STEP_IS_WARM_UP;
    }
}

enum rf_status rf_steps_find(const struct rf_run_work *work, struct rf_arena *arena,
                             struct rf_steps *out, struct rf_error *err)
{
    const struct rf_run *run = work->run;
    RF_AUTO(rf_arena_free) struct rf_arena scratch = {0};
    *out = (struct rf_steps){0};
    list_steps(run, arena, out);
    struct rf_slice *slices = rf_arena_alloc(&scratch, run->slice_count * sizeof *slices);
    double *room = rf_arena_alloc(&scratch, out->count * sizeof *room);
    RF_NEED_MEMORY(!arena->exhausted && !scratch.exhausted, err);

    RF_EACH (step, out->items, out->count)
        step->host_s = step->scope->seconds;
    RF_EACH (time, run->scope_times, run->scope_time_count)
        if (step_of(out, time->scope)) {
            const struct rf_work_sum sum = rf_work_of_scope_time(work, time);
            rf_work_sum_add(&step_of(out, time->scope)->sum, &sum);
        }
    add_wall_time(run, slices, out);
    RF_EACH (step, out->items, out->count)
        conclude(step);
    mark_flaws(run, out, room);
    RF_EACH (step, out->items, out->count) {
        out->whole_count += step->flaw == RF_STEP_IS_WHOLE;
        out->whole_s += step->flaw == RF_STEP_IS_WHOLE ? step->seconds : 0;
    }
    out->typical_s = out->count > 0 ? step_time_quantile(out, 0, 0.5, room) : RF_UNKNOWN;
    return RF_OK;
}

void rf_steps_allow_for_clocks(struct rf_steps *steps, double spread_s)
{
    const double tolerance = 0.02;
    RF_EACH (step, steps->items, steps->count)
        if (spread_s > tolerance * step->host_s)
            step->host_s = RF_UNKNOWN;
}
