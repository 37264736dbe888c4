#include "import/nvprof/join.h"

#include <stdlib.h>
#include <string.h>

#include "run/profilers.h"

static bool is_nvprof(const struct rf_run *run)
{
    return run->mode && strcmp(run->mode, RF_MODE_NVPROF) == 0;
}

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

static const char *command_of(const struct rf_run *run, const struct rf_kernel *kernel)
{
    return kernel->process >= 0 ? run->processes[kernel->process].command : NULL;
}

/* What one of the files does not say cannot differ: a summary names no card. */
static bool is_same_card(const struct rf_device *a, const struct rf_device *b)
{
    return !a->name[0] || !b->name[0] ||
           (strcmp(a->name, b->name) == 0 && !islessgreater(a->index, b->index));
}

static bool is_same_kernel(const struct rf_run *metrics, const struct rf_kernel *counted,
                           const struct rf_run *times, const struct rf_kernel *timed)
{
    if (!is_only_timed(timed) || strcmp(counted->name, timed->name) != 0)
        return false;
    const char *a = command_of(metrics, counted);
    const char *b = command_of(times, timed);
    return (!a || !b || strcmp(a, b) == 0) &&
           is_same_card(&metrics->devices[counted->device], &times->devices[timed->device]);
}

static bool has_times_for(const struct rf_run *metrics, const struct rf_run *times)
{
    if (!is_nvprof(metrics) || !is_nvprof(times) || only_timed_count(times) < times->kernel_count)
        return false;
    for (size_t i = 0; i < metrics->kernel_count; i++)
        if (rf_is_known(metrics->kernels[i].seconds.value))
            return false;
    for (size_t i = 0; i < metrics->kernel_count; i++)
        for (size_t t = 0; t < times->kernel_count; t++)
            if (is_same_kernel(metrics, &metrics->kernels[i], times, &times->kernels[t]))
                return true;
    return false;
}

bool rf_runs_complement(const struct rf_run *a, const struct rf_run *b)
{
    return has_times_for(a, b) || has_times_for(b, a);
}

/* An average over some launches says nothing of others, so the two must cover the same number. */
static void take_time(struct rf_run *metrics, struct rf_kernel *counted, const struct rf_run *times,
                      bool *is_taken)
{
    double launches = 0;
    double seconds = 0;
    for (size_t t = 0; t < times->kernel_count; t++) {
        if (!is_taken[t] && is_same_kernel(metrics, counted, times, &times->kernels[t])) {
            launches += times->kernels[t].launches;
            seconds += times->kernels[t].seconds.value;
        }
    }
    if (launches != counted->launches) {
        if (launches > 0)
            counted->seconds.reason = "it was timed and counted over different numbers of launches";
        return;
    }
    for (size_t t = 0; t < times->kernel_count; t++)
        is_taken[t] |= is_same_kernel(metrics, counted, times, &times->kernels[t]);
    counted->seconds = (struct rf_quantity){seconds, RF_UNKNOWN, RF_TIMED, NULL};
}

/* Which of the timed kernels went into a counted one; the caller frees it. NULL without memory. */
static bool *take_times(struct rf_run *metrics, const struct rf_run *times)
{
    bool *is_taken = calloc(times->kernel_count + 1, sizeof *is_taken);
    for (size_t i = 0; is_taken && i < metrics->kernel_count; i++)
        if (metrics->kernels[i].counters.count > 0)
            take_time(metrics, &metrics->kernels[i], times, is_taken);
    return is_taken;
}

static int device_for(struct rf_run *run, const struct rf_device *device)
{
    for (size_t i = 0; i < run->device_count; i++)
        if (is_same_card(&run->devices[i], device) && (device->name[0] || run->device_count == 1))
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

enum rf_status rf_runs_join(struct rf_run **a, struct rf_run *b, struct rf_error *err)
{
    struct rf_run *metrics = only_timed_count(b) > 0 ? *a : b;
    struct rf_run *times = metrics == b ? *a : b;
    bool *is_taken = take_times(metrics, times);
    for (size_t t = 0; is_taken && t < times->kernel_count; t++)
        if (!is_taken[t])
            copy_kernel(metrics, times, &times->kernels[t]);
    const bool has_memory = is_taken && !metrics->arena.exhausted;
    free(is_taken);
    rf_run_free(times);
    *a = metrics;
    return has_memory ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

enum rf_status rf_join_within(struct rf_run *run, struct rf_error *err)
{
    const size_t timed = only_timed_count(run);
    if (!is_nvprof(run) || timed == 0 || timed == run->kernel_count)
        return RF_OK;
    bool *is_taken = take_times(run, run);
    if (!is_taken)
        return RF_FAIL_NO_MEMORY(err);
    size_t kept = 0;
    for (size_t i = 0; i < run->kernel_count; i++) {
        if (!is_taken[i]) {
            run->kernels[kept] = run->kernels[i];
            run->kernels[kept].id = (double)kept;
            kept++;
        }
    }
    run->kernel_count = kept;
    free(is_taken);
    return RF_OK;
}
