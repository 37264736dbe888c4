#include "import/nvprof/join.h"

#include "run/import_modes.h"
#include "run/kernel_key.h"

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

/* One for each kernel of a run of times. Those of one name make a list. */
struct timed {
    const struct rf_kernel *kernel;
    struct timed *next;
    bool is_taken;
};

struct join {
    const struct rf_run *metrics;
    const struct rf_run *times;
    struct rf_kernel_map lists;
    struct timed *timed; /* NULL without memory */
};

/* The caller frees `lists`. */
static struct join start_join(const struct rf_run *metrics, const struct rf_run *times)
{
    struct join j = {metrics, times, .lists.joins_sources = true};
    j.timed = rf_arena_alloc(&j.lists.arena, (times->kernel_count + 1) * sizeof *j.timed);
    for (size_t t = times->kernel_count; j.timed && t-- > 0;) {
        const struct rf_kernel *kernel = &times->kernels[t];
        struct timed **first =
            rf_kernel_map_at(&j.lists, rf_kernel_key(kernel, RF_BY_NAME), sizeof(void *));
        if (!first) {
            j.timed = NULL;
        } else if (is_only_timed(kernel)) {
            j.timed[t] = (struct timed){kernel, *first, false};
            *first = &j.timed[t];
        }
    }
    return j;
}

/* The next that is free and is the same kernel as `counted`; the first if `after` is NULL. */
static struct timed *next_time(const struct join *j, const struct rf_kernel *counted,
                               struct timed *after)
{
    struct timed **link =
        after ? &after->next : rf_kernel_map_find(&j->lists, rf_kernel_key(counted, RF_BY_NAME));
    const char *a = command_of(j->metrics, counted);
    for (struct timed *t = link ? *link : NULL; t; t = t->next) {
        const char *b = command_of(j->times, t->kernel);
        if (!t->is_taken && (!a || !b || strcmp(a, b) == 0) &&
            is_same_card(&j->metrics->devices[counted->device],
                         &j->times->devices[t->kernel->device]))
            return t;
    }
    return NULL;
}

static bool has_times_for(const struct rf_run *metrics, const struct rf_run *times)
{
    if (!is_nvprof(metrics) || !is_nvprof(times) || only_timed_count(times) < times->kernel_count)
        return false;
    RF_EACH (kernel, metrics->kernels, metrics->kernel_count)
        if (rf_is_known(kernel->seconds.value))
            return false;
    struct join j = start_join(metrics, times);
    bool has_time = false;
    for (size_t i = 0; i < metrics->kernel_count; i++)
        has_time |= next_time(&j, &metrics->kernels[i], NULL) != NULL;
    rf_kernel_map_free(&j.lists);
    return has_time;
}

bool rf_runs_complement(const struct rf_run *a, const struct rf_run *b)
{
    return has_times_for(a, b) || has_times_for(b, a);
}

/* An average over some launches says nothing of others, so the two must cover the same number. */
static void take_time(const struct join *j, struct rf_kernel *counted)
{
    double launches = 0;
    double seconds = 0;
    for (struct timed *t = NULL; (t = next_time(j, counted, t));) {
        launches += t->kernel->launches;
        seconds += t->kernel->seconds.value;
    }
    if (launches != counted->launches) {
        if (launches > 0)
            counted->seconds.reason = "it was timed and counted over different numbers of launches";
        return;
    }
    for (struct timed *t = NULL; (t = next_time(j, counted, t));)
        t->is_taken = true;
    counted->seconds = (struct rf_quantity){seconds, RF_UNKNOWN, RF_TIMED, NULL};
}

static struct join take_times(struct rf_run *metrics, const struct rf_run *times)
{
    const struct join j = start_join(metrics, times);
    for (size_t i = 0; j.timed && i < metrics->kernel_count; i++)
        if (metrics->kernels[i].counters.count > 0)
            take_time(&j, &metrics->kernels[i]);
    return j;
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
    struct join j = take_times(metrics, times);
    for (size_t t = 0; j.timed && t < times->kernel_count; t++)
        if (!j.timed[t].is_taken)
            copy_kernel(metrics, times, &times->kernels[t]);
    const bool has_memory = j.timed && !metrics->arena.exhausted;
    rf_kernel_map_free(&j.lists);
    rf_run_free(times);
    *a = metrics;
    return has_memory ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

enum rf_status rf_join_within(struct rf_run *run, struct rf_error *err)
{
    const size_t timed = only_timed_count(run);
    if (!is_nvprof(run) || timed == 0 || timed == run->kernel_count)
        return RF_OK;
    struct join j = take_times(run, run);
    size_t kept = 0;
    for (size_t i = 0; j.timed && i < run->kernel_count; i++) {
        if (!j.timed[i].is_taken) {
            run->kernels[kept] = run->kernels[i];
            run->kernels[kept].id = (double)kept;
            kept++;
        }
    }
    run->kernel_count = kept;
    rf_kernel_map_free(&j.lists);
    return j.timed ? RF_OK : RF_FAIL_NO_MEMORY(err);
}
