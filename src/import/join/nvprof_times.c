/* nvprof collects times and metrics in separate runs, and its metrics are averages by name. */
#include "import/join/like_kernels.h"
#include "run/import_modes.h"

static bool is_only_timed(const struct rf_kernel *kernel)
{
    return rf_is_known(kernel->seconds.value) && kernel->counters.count == 0;
}

static size_t only_timed_count(const struct rf_run *run)
{
    size_t count = 0;
    for (size_t i = 0; i < run->kernel_count; i++)
        count += is_only_timed(&run->kernels[i]);
    return count;
}

struct join {
    const struct rf_run *metrics;
    const struct rf_run *times;
    struct rf_like_kernels timed;
};

static struct join start_join(const struct rf_run *metrics, struct rf_run *times)
{
    return (struct join){metrics, times, rf_like_kernels_of(rf_all_kernels(times), RF_BY_NAME)};
}

static void end_join(struct join *j)
{
    rf_like_kernels_free(&j->timed);
}

/* The next that is free and is the same kernel as `counted`; the first if `after` is NULL. */
static struct rf_like_kernel *next_time(const struct join *j, const struct rf_kernel *counted,
                                        const struct rf_like_kernel *after)
{
    struct rf_like_kernel *t = after ? after->next : rf_first_like(&j->timed, j->metrics, counted);
    while (t && (t->is_taken || !is_only_timed(t->kernel) ||
                 !rf_may_share_origin(j->metrics, counted, j->times, t->kernel)))
        t = t->next;
    return t;
}

static bool has_times_for(const struct rf_run *metrics, struct rf_run *times)
{
    if (only_timed_count(times) < times->kernel_count)
        return false;
    RF_EACH (kernel, metrics->kernels, metrics->kernel_count)
        if (rf_is_known(kernel->seconds.value))
            return false;
    RF_AUTO(end_join) struct join j = start_join(metrics, times);
    RF_EACH (kernel, metrics->kernels, metrics->kernel_count)
        if (next_time(&j, kernel, NULL))
            return true;
    return false;
}

static bool complement(struct rf_run *a, struct rf_run *b)
{
    return has_times_for(a, b) || has_times_for(b, a);
}

/* An average over some launches says nothing of others, so the two must cover the same number. */
static void take_time(const struct join *j, struct rf_kernel *counted)
{
    double launches = 0;
    double seconds = 0;
    for (struct rf_like_kernel *t = NULL; (t = next_time(j, counted, t));) {
        launches += t->kernel->launches;
        seconds += t->kernel->seconds.value;
    }
    if (launches != counted->launches) {
        if (launches > 0)
            counted->seconds.reason = "it was timed and counted over different numbers of launches";
        return;
    }
    for (struct rf_like_kernel *t = NULL; (t = next_time(j, counted, t));)
        t->is_taken = true;
    counted->seconds = (struct rf_quantity){seconds, RF_UNKNOWN, RF_TIMED, NULL};
}

static struct join take_times(struct rf_run *metrics, struct rf_run *times)
{
    const struct join j = start_join(metrics, times);
    metrics->arena.exhausted |= !j.timed.items;
    for (size_t i = 0; j.timed.items && i < metrics->kernel_count; i++)
        if (metrics->kernels[i].counters.count > 0)
            take_time(&j, &metrics->kernels[i]);
    return j;
}

static int device_for(struct rf_run *run, const struct rf_device *device)
{
    for (size_t i = 0; i < run->device_count; i++)
        if (rf_may_be_one_card(&run->devices[i], device) &&
            (device->name[0] || run->device_count == 1))
            return (int)i;
    struct rf_device *added = rf_run_add_device(run);
    if (added)
        *added = *device;
    return (int)run->device_count - 1;
}

static void copy_kernel(struct rf_run *to, const struct rf_run *from, const struct rf_kernel *timed)
{
    struct rf_kernel *kernel = rf_run_add_kernel(to);
    if (!kernel)
        return;
    kernel->name = rf_arena_shared_text(&to->arena, timed->name);
    kernel->grid = rf_arena_shared_text(&to->arena, timed->grid);
    kernel->block = rf_arena_shared_text(&to->arena, timed->block);
    kernel->device = device_for(to, &from->devices[timed->device]);
    kernel->launches = timed->launches;
    kernel->registers = timed->registers;
    kernel->seconds = (struct rf_quantity){timed->seconds.value, RF_UNKNOWN, RF_TIMED, NULL};
}

static struct rf_run *join(struct rf_run *a, struct rf_run *b)
{
    struct rf_run *metrics = only_timed_count(b) > 0 ? a : b;
    struct rf_run *times = metrics == b ? a : b;
    RF_AUTO(end_join) struct join j = take_times(metrics, times);
    for (size_t t = 0; j.timed.items && t < times->kernel_count; t++)
        if (!j.timed.items[t].is_taken)
            copy_kernel(metrics, times, &times->kernels[t]);
    return metrics;
}

static void join_within(struct rf_run *run)
{
    const size_t timed = only_timed_count(run);
    if (timed == 0 || timed == run->kernel_count)
        return;
    RF_AUTO(end_join) struct join j = take_times(run, run);
    run->kernel_count = rf_drop_taken(&j.timed, rf_all_kernels(run));
    for (size_t i = 0; i < run->kernel_count; i++)
        run->kernels[i].id = (double)i;
}

const struct rf_join rf_nvprof_join = {RF_MODE_NVPROF, complement, join, join_within};
