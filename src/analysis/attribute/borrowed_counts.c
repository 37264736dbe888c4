#include "analysis/attribute/attribute.h"

#include "catalog/counter_sets.h"
#include "run/kernel_key.h"
#include "run/merge.h"

struct donor {
    const struct rf_kernel *kernel;
    size_t stretch_start; /* in a choice: the neighbours that did the same work as this one */
    size_t stretch_end;
};

struct donors {
    struct donor *items;
    size_t count;
};

/* The donors that may serve borrowers of one key, each list in order of duration. */
struct choice {
    bool is_made;
    struct donors timed_alike;
    struct donors others;
};

struct borrowing {
    struct rf_run *to;
    const struct rf_run *from;
    struct rf_kernel_map donors;  /* by launch shape, and again by that and arguments */
    struct rf_kernel_map choices; /* made once, since a job has thousands of like borrowers */
};

static bool has_counted(const struct rf_run *run, const struct rf_kernel *k)
{
    return k->process >= 0 && run->processes[k->process].counted_launches > 0;
}

static double mean_s(const struct rf_kernel *k)
{
    return rf_known_or(k->seconds.value / k->launches, INFINITY);
}

/* Only then do durations say anything: another card, or Nsight Compute's clocks, change them. */
static bool is_timed_alike(const struct borrowing *b, const struct rf_kernel *donor,
                           const struct rf_kernel *k)
{
    return rf_run_has_wall_time(b->from) &&
           strcmp(b->from->devices[donor->device].name, b->to->devices[k->device].name) == 0;
}

static void append(struct rf_arena *arena, struct donors *donors, const struct rf_kernel *k)
{
    if (donors)
        RF_REPUSH(arena, donors->items, donors->count, (struct donor){.kernel = k});
}

static void list_donors(struct borrowing *b)
{
    struct rf_kernel_map *map = &b->donors;
    RF_EACH (k, b->from->kernels, b->from->kernel_count) {
        if (b->from == b->to && !has_counted(b->from, k))
            continue;
        struct rf_kernel_key key = rf_kernel_key(k, RF_BY_SHAPE);
        append(&map->arena, rf_kernel_map_at(map, key, sizeof(struct donors)), k);
        if (!k->fingerprint)
            continue;
        key = rf_kernel_key_with(key, k->fingerprint);
        append(&map->arena, rf_kernel_map_at(map, key, sizeof(struct donors)), k);
    }
}

static int by_duration(const void *left, const void *right)
{
    const struct rf_kernel *a = ((const struct donor *)left)->kernel;
    const struct rf_kernel *b = ((const struct donor *)right)->kernel;
    return mean_s(a) != mean_s(b) ? RF_COMPARE(mean_s(a), mean_s(b)) : RF_COMPARE(a, b);
}

static bool agree(const struct rf_kernel *a, const struct rf_kernel *b)
{
    return rf_work_agrees(&a->counters, a->launches, &b->counters, b->launches);
}

/* Agreement has a tolerance, so a stretch is held to its first donor too, and cannot drift. */
static void sort_into_stretches(const struct donors *donors)
{
    struct donor *d = donors->items;
    if (donors->count > 1)
        qsort(d, donors->count, sizeof *d, by_duration);
    for (size_t start = 0, end = 1; start < donors->count; start = end++) {
        while (end < donors->count && agree(d[start].kernel, d[end].kernel) &&
               agree(d[end - 1].kernel, d[end].kernel))
            end++;
        for (size_t i = start; i < end; i++)
            d[i] = (struct donor){d[i].kernel, start, end};
    }
}

/* Launches with the same arguments, where there are any, speak for the kernel. */
static const struct choice *choice_for(struct borrowing *b, const struct rf_kernel *k)
{
    const struct rf_kernel_key shape = rf_kernel_key(k, RF_BY_SHAPE);
    struct rf_kernel_key key = k->fingerprint ? rf_kernel_key_with(shape, k->fingerprint) : shape;
    const struct donors *all = rf_kernel_map_find(&b->donors, key);
    if (!all && !(all = rf_kernel_map_find(&b->donors, key = shape)))
        return NULL;
    key = rf_kernel_key_with(key, b->to->devices[k->device].name);
    key.shared_bytes = rf_run_has_wall_time(b->from) ? rf_known_or(k->shared_bytes, -1) : 0;
    struct choice *choice = rf_kernel_map_at(&b->choices, key, sizeof *choice);
    if (!choice || choice->is_made)
        return choice;
    for (size_t i = 0; i < all->count; i++) {
        const struct rf_kernel *donor = all->items[i].kernel;
        const bool is_alike = is_timed_alike(b, donor, k);
        if (donor->counters.count > 0 && donor->launches > 0 &&
            (is_alike ? !islessgreater(donor->shared_bytes, k->shared_bytes) : b->from != b->to))
            append(&b->choices.arena, is_alike ? &choice->timed_alike : &choice->others, donor);
    }
    sort_into_stretches(&choice->timed_alike);
    sort_into_stretches(&choice->others);
    choice->is_made = true;
    return choice;
}

static size_t first_lasting(const struct donors *donors, double least_s)
{
    size_t low = 0;
    for (size_t high = donors->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (mean_s(donors->items[middle].kernel) < least_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* False past either end of the list. */
static bool may_serve(const struct donors *donors, size_t i, bool must_last_alike, double seconds)
{
    return i < donors->count &&
           (!must_last_alike || rf_durations_agree(mean_s(donors->items[i].kernel), seconds));
}

/* In duration; of two as near, the earlier in the run. Either may be NULL. */
static const struct rf_kernel *nearer(const struct rf_kernel *a, const struct rf_kernel *b,
                                      double seconds)
{
    if (!a || !b)
        return a ? a : b;
    const double lead_s = fabs(mean_s(b) - seconds) - fabs(mean_s(a) - seconds);
    return (islessgreater(lead_s, 0) ? lead_s > 0 : a < b) ? a : b;
}

/* Finds the nearest of those that may serve. False if they disagree. */
static bool find_nearest(const struct donors *donors, bool must_last_alike, double seconds,
                         const struct rf_kernel **best)
{
    const size_t longer = first_lasting(donors, seconds);
    const size_t shorter =
        longer > 0 ? first_lasting(donors, mean_s(donors->items[longer - 1].kernel)) : SIZE_MAX;
    const size_t nearest[] = {shorter, longer};
    for (size_t i = 0; i < RF_COUNT(nearest); i++) {
        if (!may_serve(donors, nearest[i], must_last_alike, seconds))
            continue;
        const struct donor *d = &donors->items[nearest[i]];
        if (may_serve(donors, d->stretch_start - 1, must_last_alike, seconds) ||
            may_serve(donors, d->stretch_end, must_last_alike, seconds))
            return false;
        *best = nearer(*best, d->kernel, seconds);
    }
    return true;
}

static const struct rf_kernel *choose_donor(struct borrowing *b, const struct rf_kernel *k)
{
    const struct choice *choice = choice_for(b, k);
    const struct rf_kernel *alike = NULL;
    const struct rf_kernel *other = NULL;
    if (!choice || !find_nearest(&choice->timed_alike, true, mean_s(k), &alike) ||
        !find_nearest(&choice->others, false, mean_s(k), &other) ||
        (alike && other && !agree(alike, other)))
        return NULL;
    return nearer(alike, other, mean_s(k));
}

static bool borrow(const struct borrowing *b, const struct rf_kernel *donor, struct rf_kernel *k)
{
    const double scale = k->launches / donor->launches;
    if (is_timed_alike(b, donor, k)) {
        k->counters = rf_counters_scaled(&b->to->arena, &donor->counters, 1);
        /* A profiler's rates and shares are the same for any number of launches. */
        const bool has_rates = strcmp(b->from->source, "import") == 0;
        RF_EACH (counter, k->counters.items, k->counters.count)
            if (!has_rates || rf_metric_kind(counter->name) == RF_METRIC_AMOUNT)
                counter->value *= scale;
        k->counters_origin = RF_EXTRAPOLATED;
        return true;
    }
    /* Another chip's counters have other names, so what they mean is carried over. */
    const struct rf_counts counts =
        rf_counts_evaluate(&b->from->devices[donor->device], &donor->counters, 0);
    if (counts.tensor == RF_TENSOR_UNCOUNTED || rf_counts_lack_ops(&counts, donor->seconds.value))
        return false;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        k->known.ops[path] = scale * counts.work.ops[path];
    k->known.bytes[RF_DRAM] = scale * counts.work.bytes[RF_DRAM];
    k->known_origin = RF_EXTRAPOLATED;
    return true;
}

enum rf_status rf_borrow_counts(struct rf_run *to, const struct rf_run *from, size_t *borrowed,
                                struct rf_error *err)
{
    struct borrowing b = {.to = to, .from = from, .donors.joins_sources = from != to};
    RF_TRY(rf_plans_load(err));
    list_donors(&b);
    *borrowed = 0;
    RF_EACH (k, to->kernels, to->kernel_count) {
        if (k->counters.count > 0 || k->known_origin != RF_NO_ORIGIN ||
            k->role == RF_COMMUNICATES || (from == to && has_counted(to, k)))
            continue;
        const struct rf_kernel *donor = choose_donor(&b, k);
        if (donor && borrow(&b, donor, k)) {
            k->uncounted = NULL;
            ++*borrowed;
        }
    }
    const bool is_whole =
        !to->arena.exhausted && !b.donors.arena.exhausted && !b.choices.arena.exhausted;
    rf_kernel_map_free(&b.donors);
    rf_kernel_map_free(&b.choices);
    return is_whole ? RF_OK : RF_FAIL_NO_MEMORY(err);
}
