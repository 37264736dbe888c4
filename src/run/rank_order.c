#include "run/rank_order.h"

#include "run/records.h"

/* Room for the longest list. */
struct sorter {
    double *keys;
    int *sources;
    int *positions; /* where each item of the last list went */
};

static int by_key(const void *left, const void *right, void *keys)
{
    const int a = *(const int *)left;
    const int b = *(const int *)right;
    const double lead = ((const double *)keys)[a] - ((const double *)keys)[b];
    return lead != 0 ? (lead > 0) - (lead < 0) : a - b;
}

/* Stable, and in place, since a job's kernels may fill a quarter of the memory. */
static void sort_by_keys(const struct sorter *s, char *items, size_t count, size_t item_bytes)
{
    for (size_t i = 0; i < count; i++)
        s->sources[i] = (int)i;
    qsort_r(s->sources, count, sizeof *s->sources, by_key, s->keys);
    for (size_t i = 0; i < count; i++)
        s->positions[s->sources[i]] = (int)i;
    for (size_t i = 0; i < count; i++) {
        char first[sizeof(struct rf_device)]; /* the largest record */
        memcpy(first, items + i * item_bytes, item_bytes);
        for (size_t to = i, from; (from = (size_t)s->sources[to]) != to; to = from) {
            memcpy(items + to * item_bytes, from == i ? first : items + from * item_bytes,
                   item_bytes);
            s->sources[to] = (int)to;
        }
    }
}

#define SORT(list, count, key)                                  \
    do {                                                        \
        RF_EACH (item, list, count)                             \
            s->keys[item - (list)] = (key);                     \
        sort_by_keys(s, (char *)(list), count, sizeof *(list)); \
    } while (0)

/* Mends a reference to the list that was sorted last. */
#define FOLLOW(list, count, member) RF_FOLLOW(list, count, member, s->positions)

/* A card goes where its first process does, and its probes with it. */
static void sort_ranks(struct rf_run *run, const struct sorter *s, double *first_users)
{
    SORT(run->processes, run->process_count, rf_known_or(item->rank, -1));
    FOLLOW(run->slices, run->slice_count, process);
    FOLLOW(run->kernels, run->kernel_count, process);
    FOLLOW(run->gaps, run->gap_count, process);
    SORT(run->gaps, run->gap_count, item->process);
    SORT(run->collectives, run->collective_count, run->kernels[item->kernel].process);
    SORT(run->slices, run->slice_count, item->process);
    RF_EACH (user, first_users, run->device_count)
        *user = (double)run->process_count;
    RF_EACH (slice, run->slices, run->slice_count)
        first_users[slice->device] = fmin(first_users[slice->device], slice->process);
    RF_EACH (k, run->kernels, run->kernel_count)
        if (k->process >= 0)
            first_users[k->device] = fmin(first_users[k->device], k->process);

    /* Appending puts probes before their rank's kernels; the first rank's file has them after. */
    SORT(run->kernels, run->kernel_count,
         item->process >= 0 ? item->process : fmax(first_users[item->device] - 0.5, 0.25));
    FOLLOW(run->measurements, run->measurement_count, kernel);
    FOLLOW(run->scope_times, run->scope_time_count, kernel);
    FOLLOW(run->collectives, run->collective_count, kernel);
    RF_EACH (k, run->kernels, run->kernel_count)
        k->id = (double)(k - run->kernels);

    SORT(run->devices, run->device_count, first_users[item - run->devices]);
    FOLLOW(run->slices, run->slice_count, device);
    FOLLOW(run->kernels, run->kernel_count, device);
    FOLLOW(run->gaps, run->gap_count, device);
    FOLLOW(run->measurements, run->measurement_count, device);
    FOLLOW(run->measurements, run->measurement_count, peer);
    SORT(run->measurements, run->measurement_count, item->device);
    FOLLOW(run->samples, run->sample_count, measurement);
}

enum rf_status rf_run_put_in_order(struct rf_run *run, struct rf_error *err)
{
    double highest = 0;
    bool has_ranks_in_order = true;
    bool has_times_in_order = true;
    for (size_t i = 0; i < run->process_count; i++) {
        has_ranks_in_order &= !(run->processes[i].rank < highest);
        highest = fmax(highest, run->processes[i].rank);
    }
    for (size_t i = 1; i < run->scope_time_count; i++)
        has_times_in_order &= run->scope_times[i - 1].kernel <= run->scope_times[i].kernel;
    if (has_ranks_in_order && has_times_in_order)
        return RF_OK;

    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    const size_t room = run->device_count + run->process_count + run->measurement_count +
                        run->kernel_count + run->slice_count + run->scope_time_count +
                        run->gap_count + run->collective_count;
    const struct sorter *s = &(struct sorter){rf_arena_alloc(&arena, room * sizeof(double)),
                                              rf_arena_alloc(&arena, room * sizeof(int)),
                                              rf_arena_alloc(&arena, room * sizeof(int))};
    double *first_users = rf_arena_alloc(&arena, run->device_count * sizeof *first_users);
    RF_NEED_MEMORY(!arena.exhausted, err);
    if (!has_ranks_in_order)
        sort_ranks(run, s, first_users);
    SORT(run->scope_times, run->scope_time_count, item->kernel);
    return RF_OK;
}
