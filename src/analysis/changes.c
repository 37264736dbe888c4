#include "analysis/changes.h"

#include "analysis/clock_change.h"
#include "catalog/spec.h"
#include "run/kernel_key.h"
#include "run/work_kind.h"

const char *const rf_change_names[RF_CHANGE_COUNT] = {"failed", "invalid", "slower", "faster",
                                                      "same",   "added",   "removed"};

/* What two runs of the same thing differ by, even when each is steady. */
static const double least_noise = 0.02;
static const double launch_jitter_s = 0.2e-6;

static const double like_work = 0.05; /* what a launch's operations or bytes may differ by */

enum { MOST_STEADY_SHOWN = 10 };

static void count_loss(struct rf_changes *changes, const char *name, double loss_pct)
{
    changes->compared++;
    if (loss_pct > changes->worst_pct) {
        changes->worst_pct = loss_pct;
        changes->worst = name;
    }
}

/* `gain` is positive for the better, and both are fractions. */
static enum rf_change status_of(double gain, double noise)
{
    if (fabs(gain) <= noise)
        return RF_CHANGE_SAME;
    return gain > 0 ? RF_CHANGE_FASTER : RF_CHANGE_SLOWER;
}

static double launch_s(const struct rf_side *side)
{
    return rf_ratio(side->seconds, side->launches);
}

/* Twice the standard error of the difference between the two means. */
static double noise_of(const struct rf_pair *pair)
{
    double variance = 0;
    RF_EACH (side, pair->sides, 2)
        variance += rf_known_or(
            rf_ratio(side->squared_deviations, side->degrees_of_freedom * side->launches), 0);
    return fmax(least_noise,
                fmax(2 * sqrt(variance), launch_jitter_s) / launch_s(&pair->sides[RF_BEFORE]));
}

static enum rf_path main_path(const struct rf_side *side)
{
    return rf_path_with_most(side->ops, RF_ALL_PATHS);
}

static double main_ops(const struct rf_side *side)
{
    return main_path(side) == RF_NO_PATH ? RF_UNKNOWN : side->ops[main_path(side)];
}

static struct rf_kernel_figures figures_of(const struct rf_side *side, bool has_place)
{
    const double ops = has_place ? main_ops(side) : RF_UNKNOWN;
    return (struct rf_kernel_figures){
        .launch_s = launch_s(side),
        .launches = side->kernel ? side->launches : RF_UNKNOWN,
        .seconds = side->kernel ? side->seconds : RF_UNKNOWN,
        .ops_per_s = rf_ratio(ops, side->known_s),
        .intensity = rf_ratio(ops, side->dram_bytes),
        .bytes_per_s = has_place ? rf_ratio(side->dram_bytes, side->known_s) : RF_UNKNOWN,
        .clock_hz = rf_ratio(side->sm_cycles, side->seconds),
    };
}

static void note_clock(struct rf_arena *arena, struct rf_kernel_change *c, bool follows_memory)
{
    const bool is_scaled = rf_is_known(c->at_one_clock_pct);
    if (c->status == RF_CHANGE_SAME && c->at_one_clock_pct < -c->noise_pct)
        rf_notes_add(arena, &c->notes,
                     "it took fewer cycles of a slower %s clock, but a gain counts only if it also "
                     "shows in time",
                     follows_memory ? "memory" : "SM");
    else if (is_scaled && follows_memory)
        rf_notes_add(arena, &c->notes,
                     "DRAM holds it back and the memory clock changed, so it is judged in cycles");
    else if (is_scaled && c->status == RF_CHANGE_SAME && fabs(c->change_pct) > c->noise_pct)
        rf_notes_add(arena, &c->notes, "the clock changed, and the kernel did not");
    else if (is_scaled)
        rf_notes_add(arena, &c->notes, "the clock changed, so it is judged in cycles");
    else if (follows_memory && c->has_other_clock)
        rf_notes_add(arena, &c->notes,
                     "the SMs' clock changed, but DRAM holds it back, so it is judged by time");
}

static void note_kinship(struct rf_arena *arena, struct rf_notes *notes, enum rf_kinship kinship)
{
    static const char *const texts[] = {
        [RF_OTHER_SHAPE] = "its launch shape changed, so all its launches are compared together",
        [RF_OTHER_TEMPLATE] = "only the numbers in its template arguments changed",
        [RF_STATED_PAIR] = "paired by --pair",
        [RF_CLOSE_NAME] = "paired by a guess, since the names are close",
        [RF_LAST_LEFT] = "paired by a guess, as the last kernel left in each run",
    };
    if (texts[kinship])
        rf_notes_add(arena, notes, "%s", texts[kinship]);
}

/* Later over earlier, for one launch. */
static double work_ratio(const struct rf_pair *pair)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    return rf_ratio(main_ops(after) * before->known_launches,
                    main_ops(before) * after->known_launches);
}

/* A guess may be wrong, as for two launches fused into one. */
static bool is_borne_out(const struct rf_pair *pair)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    if (rf_is_known(work_ratio(pair)))
        return fabs(work_ratio(pair) - 1) <= like_work;
    const char *const grids[] = {before->kernel->grid, after->kernel->grid};
    const double bytes_ratio = rf_ratio(after->dram_bytes * before->known_launches,
                                        before->dram_bytes * after->known_launches);
    return pair->kinship == RF_CLOSE_NAME ||
           (grids[0] && grids[1] && strcmp(grids[0], grids[1]) == 0 &&
            fabs(bytes_ratio - 1) <= like_work);
}

static void note_pair(struct rf_arena *arena, struct rf_notes *notes, const struct rf_pair *pair)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    const double work = work_ratio(pair);
    note_kinship(arena, notes, pair->kinship);
    if (fabs(work - 1) > like_work)
        rf_notes_add(arena, notes, "its operations per launch changed by %+.0f%%",
                     100 * (work - 1));
    if (main_path(before) != main_path(after) && rf_is_known(work))
        rf_notes_add(arena, notes, "it was on %s", rf_paths[main_path(before)].name);
    if (after->kernel->role == RF_COMMUNICATES)
        rf_notes_add(arena, notes,
                     "its time includes waiting for other ranks, so it cannot fail the check");
}

static struct rf_kernel_change change_of(struct rf_arena *arena, const struct rf_pair *pair,
                                         const struct rf_clock_setting *setting)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    const struct rf_side *latest = after->kernel ? after : before;
    struct rf_kernel_change c = {
        .kernel = latest->kernel,
        .path = main_path(latest),
        .former_path = main_path(before),
        .status = after->kernel ? RF_CHANGE_ADDED : RF_CHANGE_REMOVED,
        .change_pct = RF_UNKNOWN,
        .at_one_clock_pct = RF_UNKNOWN,
        .judged_pct = RF_UNKNOWN,
        .noise_pct = RF_UNKNOWN,
        .kinship = pair->kinship,
        .limiters = {before->limiter, after->limiter},
        .is_renamed = pair->kinship >= RF_OTHER_TEMPLATE,
        .has_moved = true,
        .weight_s = latest->seconds,
    };
    if (before->kernel && after->kernel) {
        const double change = launch_s(after) / launch_s(before) - 1;
        c.former = before->kernel;
        const double in_cycles = (1 + change) * rf_clock_ratio_of(pair, setting) - 1;
        c.is_unconfirmed = rf_is_guess(pair->kinship) && !is_borne_out(pair);
        c.at_one_clock_pct = 100 * in_cycles;
        c.judged_pct = 100 * rf_judged_change(change, in_cycles);
        c.status = status_of(-rf_judged_change(change, in_cycles), noise_of(pair));
        c.change_pct = 100 * change;
        c.noise_pct = 100 * noise_of(pair);
        c.has_moved =
            c.status != RF_CHANGE_SAME || after->launches != before->launches || c.is_renamed;
        if (c.status != RF_CHANGE_SAME)
            c.weight_s = fabs(after->seconds - after->launches * launch_s(before));
        note_pair(arena, &c.notes, pair);
    }
    c.before = figures_of(before, c.status != RF_CHANGE_SAME);
    c.after = figures_of(after, true);
    c.has_other_clock = rf_is_known(rf_clock_ratio_if_moved(c.before.clock_hz, c.after.clock_hz));
    if (c.former && setting->is_one_card)
        note_clock(arena, &c, rf_is_held_by_dram(after));
    return c;
}

static int by_movement(const void *left, const void *right)
{
    const struct rf_kernel_change *a = left;
    const struct rf_kernel_change *b = right;
    if ((a->status == RF_CHANGE_SAME) != (b->status == RF_CHANGE_SAME))
        return a->status == RF_CHANGE_SAME ? 1 : -1;
    if (a->has_moved != b->has_moved)
        return a->has_moved ? -1 : 1;
    if (a->weight_s != b->weight_s)
        return a->weight_s < b->weight_s ? 1 : -1;
    return strcmp(a->kernel->name, b->kernel->name);
}

static bool is_wanted(rf_path_set wanted, enum rf_path path)
{
    return path == RF_NO_PATH ? wanted == RF_ALL_PATHS : (wanted & RF_PATH_BIT(path)) != 0;
}

static bool is_asked_for(const struct rf_change_query *query, const struct rf_pair *pair)
{
    bool is_on_path = false;
    bool is_chosen = false;
    RF_EACH (side, pair->sides, 2) {
        is_on_path |= is_wanted(query->paths, main_path(side));
        is_chosen |= side->kernel && rf_kernel_is_chosen(query->choice, side->kernel->name);
    }
    return is_on_path && is_chosen;
}

/* The noises add up in full, so that the total is steady wherever every kernel is. */
struct total_sums {
    double at_one_clock_s;
    double judged_s;
    double noise_s;
    bool has_other_clock;
};

static void add_to_total(struct rf_total_change *total, struct total_sums *sums,
                         const struct rf_pair *pair, const struct rf_kernel_change *c,
                         double clock_ratio)
{
    const struct rf_side *before = &pair->sides[RF_BEFORE];
    const struct rf_side *after = &pair->sides[RF_AFTER];
    if (c->kernel->role == RF_COMMUNICATES || rf_names_communication(c->kernel->name)) {
        total->leaves_out_communication = true;
        return;
    }
    total->before_s += before->seconds;
    total->seconds += after->seconds;
    total->before_launches += before->launches;
    total->launches += after->launches;
    const double scale = rf_known_or(clock_ratio, 1);
    sums->at_one_clock_s += after->seconds * scale;
    sums->judged_s +=
        after->seconds * (c->former ? (100 + c->judged_pct) / (100 + c->change_pct) : scale);
    sums->has_other_clock |= rf_is_known(clock_ratio);
    if (c->former)
        sums->noise_s +=
            fmin(before->launches, after->launches) * launch_s(before) * c->noise_pct / 100;
}

static void finish_total(struct rf_total_change *total, const struct total_sums *sums)
{
    const double before_s = total->seconds > 0 ? total->before_s : RF_UNKNOWN;
    const double change = rf_ratio(sums->at_one_clock_s, before_s) - 1;
    const double judged = rf_ratio(sums->judged_s, before_s) - 1;
    total->change_s = total->seconds - total->before_s;
    total->change_pct = rf_percent(total->change_s, before_s);
    total->at_one_clock_pct = sums->has_other_clock ? 100 * change : RF_UNKNOWN;
    total->noise_pct = 100 * fmax(least_noise, rf_ratio(sums->noise_s, before_s));
    total->judged_pct = sums->has_other_clock ? 100 * judged : total->change_pct;
    total->status = status_of(-rf_known_or(judged, 0), total->noise_pct / 100);
    const double least_shown = 0.001;
    total->is_judged_cautiously = judged - change > least_shown &&
                                  (total->status == RF_CHANGE_SLOWER ||
                                   total->status != status_of(-change, total->noise_pct / 100));
}

double rf_total_loss_pct(const struct rf_total_change *total)
{
    return total->status == RF_CHANGE_SLOWER ? total->judged_pct : 0;
}

const struct rf_kernel_change *rf_worst_guess(const struct rf_changes *changes,
                                              bool are_of_one_length, double *loss_pct)
{
    const struct rf_kernel_change *worst = NULL;
    *loss_pct = 0;
    RF_EACH (c, changes->kernels, changes->kernel_count) {
        if (!c->is_unconfirmed || c->status != RF_CHANGE_SLOWER ||
            c->kernel->role == RF_COMMUNICATES)
            continue;
        const double share = are_of_one_length ? c->after.launches / c->before.launches : 1;
        const double loss = share < 1 ? (100 + c->judged_pct) * share - 100 : c->judged_pct;
        if (loss > fmax(*loss_pct, c->noise_pct * fmin(share, 1))) {
            *loss_pct = loss;
            worst = c;
        }
    }
    return worst;
}

static void compare_kernels(const struct rf_change_query *query, const struct rf_pairs *pairs,
                            struct rf_changes *out)
{
    out->has_kernels = pairs->count > 0;
    if (!(out->kernels = rf_arena_alloc(&out->arena, pairs->count * sizeof *out->kernels)))
        return;
    const struct rf_clock_setting setting = rf_clock_setting_of(&query->of, pairs, out->clocks_hz);
    struct total_sums sums = {0};
    RF_EACH (pair, pairs->items, pairs->count) {
        if (!is_asked_for(query, pair))
            continue;
        struct rf_kernel_change *c = &out->kernels[out->kernel_count++];
        *c = change_of(&out->arena, pair, &setting);
        add_to_total(&out->total, &sums, pair, c, rf_clock_ratio_of(pair, &setting));
    }
    finish_total(&out->total, &sums);
    qsort(out->kernels, out->kernel_count, sizeof *out->kernels, by_movement);
    RF_EACH (c, out->kernels, out->kernel_count) {
        out->kernel_tally[c->status]++;
        c->is_in_tail = out->kernel_tally[RF_CHANGE_SAME] > MOST_STEADY_SHOWN;
        if (!c->former || c->kernel->role == RF_COMMUNICATES)
            continue;
        out->unconfirmed_count += c->is_unconfirmed;
        count_loss(out, c->kernel->name,
                   c->status == RF_CHANGE_SLOWER && !c->is_unconfirmed ? c->judged_pct : 0);
    }
}

/* A probe is keyed like a kernel, with its shape for a grid. */
static struct rf_kernel_key key_of(const struct rf_measurement *m, enum rf_key_level level)
{
    return (struct rf_kernel_key){m->name, level == RF_BY_SHAPE ? m->shape : NULL,
                                  .device = m->device, .work = level};
}

/* Of a run's measurements, the first with each key. */
static void list_firsts(const struct rf_run *run, struct rf_kernel_map *firsts)
{
    for (size_t i = run->measurement_count; i-- > 0;) {
        for (enum rf_key_level level = RF_BY_NAME; level <= RF_BY_SHAPE; level++) {
            const struct rf_measurement **first = rf_kernel_map_at(
                firsts, key_of(&run->measurements[i], level), sizeof(struct rf_measurement *));
            if (first)
                *first = &run->measurements[i];
        }
    }
}

static const struct rf_measurement *first_like(const struct rf_kernel_map *firsts,
                                               const struct rf_measurement *m,
                                               enum rf_key_level level)
{
    const struct rf_measurement **first = rf_kernel_map_find(firsts, key_of(m, level));
    return first ? *first : NULL;
}

/* bench lists the winner of its search first, and that one's shape may differ from run to run. */
static const struct rf_measurement *counterpart(const struct rf_kernel_map *own,
                                                const struct rf_measurement *m,
                                                const struct rf_kernel_map *other)
{
    const struct rf_measurement *same_shape = first_like(other, m, RF_BY_SHAPE);
    if (same_shape || first_like(own, m, RF_BY_NAME) != m)
        return same_shape;
    const struct rf_measurement *winner = first_like(other, m, RF_BY_NAME);
    return winner && !first_like(own, winner, RF_BY_SHAPE) ? winner : NULL;
}

static void compare_roof(const struct rf_measurement *before, const struct rf_measurement *after,
                         rf_path_set wanted, bool can_fail, struct rf_changes *out)
{
    const struct rf_measurement *m = after ? after : before;
    const double was = before ? before->rate.value : RF_UNKNOWN;
    const double is = after ? after->rate.value : RF_UNKNOWN;
    if ((!rf_is_known(was) && !rf_is_known(is)) ||
        (m->path != RF_NO_PATH && !is_wanted(wanted, m->path)))
        return;
    const enum rf_change unpaired = rf_is_known(is) ? RF_CHANGE_ADDED : RF_CHANGE_REMOVED;
    struct rf_roof_change c = {m, unpaired, was, is, RF_UNKNOWN, RF_UNKNOWN, NULL};
    if (after && (after->outcome == RF_INVALID || after->outcome == RF_FAILED)) {
        c.status = after->outcome == RF_FAILED ? RF_CHANGE_FAILED : RF_CHANGE_INVALID;
        c.failure = after->rate.reason;
        count_loss(out, m->name, can_fail ? INFINITY : 0);
    } else if (before && after && rf_is_known(is / was)) {
        const double noise =
            fmax(least_noise, 2 * rf_known_or(before->rate.spread + after->rate.spread, 0));
        c.status = status_of(is / was - 1, noise);
        c.change_pct = 100 * (is / was - 1);
        c.noise_pct = 100 * noise;
        if (can_fail)
            count_loss(out, m->name, c.status == RF_CHANGE_SLOWER ? -c.change_pct : 0);
    }
    out->roof_tally[c.status]++;
    out->roofs[out->roof_count++] = c;
}

static void compare_roofs(const struct rf_run *before, const struct rf_run *after,
                          rf_path_set wanted, struct rf_changes *out)
{
    /* A profile's roofs are an older bench run's, and say nothing about its program. */
    const bool can_fail = rf_run_has_own_measurements(before) && rf_run_has_own_measurements(after);
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map earlier = {0};
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map later = {0};
    list_firsts(before, &earlier);
    list_firsts(after, &later);
    out->roofs = rf_arena_alloc(
        &out->arena, (before->measurement_count + after->measurement_count) * sizeof *out->roofs);
    for (size_t i = 0; out->roofs && i < after->measurement_count; i++)
        compare_roof(counterpart(&later, &after->measurements[i], &earlier),
                     &after->measurements[i], wanted, can_fail, out);
    for (size_t i = 0; out->roofs && i < before->measurement_count; i++)
        if (!counterpart(&earlier, &before->measurements[i], &later))
            compare_roof(&before->measurements[i], NULL, wanted, can_fail, out);
    out->arena.exhausted |= earlier.arena.exhausted || later.arena.exhausted;
}

enum rf_status rf_changes_find(const struct rf_change_query *query, struct rf_changes *out,
                               struct rf_error *err)
{
    *out = (struct rf_changes){.worst = ""};
    struct rf_pairs pairs;
    const enum rf_status status = rf_pairs_find(&query->of, &pairs, err);
    if (status == RF_OK)
        compare_kernels(query, &pairs, out);
    rf_arena_free(&pairs.arena);
    RF_TRY(status);
    if (query->of.runs[RF_BEFORE]->measurement_count > 0 &&
        query->of.runs[RF_AFTER]->measurement_count > 0 && !query->choice)
        compare_roofs(query->of.runs[RF_BEFORE], query->of.runs[RF_AFTER], query->paths, out);
    return out->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

void rf_changes_divide(struct rf_changes *changes, double before, double after)
{
    RF_EACH (c, changes->kernels, changes->kernel_count) {
        c->before.launches /= before;
        c->before.seconds /= before;
        c->after.launches /= after;
        c->after.seconds /= after;
        c->weight_s /= c->status == RF_CHANGE_REMOVED ? before : after;
    }
    qsort(changes->kernels, changes->kernel_count, sizeof *changes->kernels, by_movement);
}

enum rf_change rf_status_of_times(double before_s, double after_s, double launches)
{
    return status_of(before_s - after_s, fmax(least_noise * before_s, launches * launch_jitter_s));
}

bool rf_roof_has_moved(double before_per_s, double after_per_s)
{
    return fabs(after_per_s / before_per_s - 1) > least_noise;
}
