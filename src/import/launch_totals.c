/* Turns launches into a run's kernels, which hold totals. */
#include "import/launches.h"

enum { MAX_CLOCKS = 8 };

struct total {
    size_t number; /* of its kernel, from 1; 0 while it has none */
    double weights[RF_METRIC_KIND_COUNT];
};

static void set_attributes(const struct rf_launch *launch, enum rf_metric_target target,
                           void *owner)
{
    RF_EACH (reading, launch->readings, launch->reading_count)
        if (reading->metric->target == target)
            *(double *)((char *)owner + reading->metric->offset) = reading->value;
}

static void set_compute_capability(struct rf_device *device, int sm_version)
{
    if (sm_version > 0 && !device->compute_capability[0])
        RF_FORMAT(device->compute_capability, "%d.%d", sm_version / 10, sm_version % 10);
}

int rf_launch_device(struct rf_run *run, const struct rf_launch *launch)
{
    const char *card = launch->card ? launch->card : "";
    RF_EACH (known, run->devices, run->device_count) {
        if (strncmp(known->name, card, sizeof known->name / 2) != 0 ||
            rf_known_or(known->index, -1) != rf_known_or(launch->device_index, -1))
            continue;
        set_compute_capability(known, launch->sm_version);
        if (!launch->sm_version || rf_sm_version(known->compute_capability) == launch->sm_version)
            return (int)(known - run->devices);
    }
    struct rf_device *device = rf_run_add_device(run);
    if (!device)
        return -1;
    RF_COPY(device->name, card);
    device->index = launch->device_index;
    set_compute_capability(device, launch->sm_version);
    set_attributes(launch, RF_TO_DEVICE, device);
    return (int)run->device_count - 1;
}

/* An average rate times an average time is not the average amount when both vary. Their ranges
 * bound the error, and a rate that may be over 1% off is dropped. */
static void averages_to_totals(struct rf_launch *launch)
{
    const double most_error = 0.01;
    double time_spread = 0;
    for (size_t i = 0; i < launch->reading_count; i++)
        if (launch->readings[i].metric->is_clock)
            time_spread = fmax(time_spread, launch->readings[i].spread);
    size_t kept = 0;
    RF_EACH (reading, launch->readings, launch->reading_count) {
        if (reading->metric->target == RF_TO_COUNTER && reading->metric->kind == RF_METRIC_AMOUNT)
            reading->value *= launch->launches;
        else if (strstr(reading->metric->name, ".per_") &&
                 reading->spread * time_spread / 4 > most_error)
            continue;
        launch->readings[kept++] = *reading;
    }
    launch->reading_count = kept;
}

/* Sets the kernel's time, and what the launch weighs in an average of each kind of rate. */
static void set_time(struct rf_kernel *kernel, const struct rf_launch *launch, double sms,
                     double weights[RF_METRIC_KIND_COUNT])
{
    struct rf_counter items[MAX_CLOCKS];
    struct rf_counters clocks = {items, 0};
    bool needs_cycles = false;
    for (size_t i = 0; i < launch->reading_count && clocks.count < MAX_CLOCKS; i++) {
        const struct rf_metric_value *reading = &launch->readings[i];
        needs_cycles |= reading->metric->kind == RF_METRIC_PER_CYCLE;
        if (reading->metric->is_clock)
            items[clocks.count++] = (struct rf_counter){reading->metric->name, reading->value};
    }
    const double seconds = rf_counted_seconds(&clocks);
    weights[RF_METRIC_OVER_TIME] = rf_known_or(seconds, launch->launches);
    if (needs_cycles)
        weights[RF_METRIC_PER_CYCLE] =
            rf_known_or(rf_counted_cycles(&clocks, sms), launch->launches);

    kernel->seconds = (struct rf_quantity){RF_UNKNOWN, RF_UNKNOWN, RF_NO_ORIGIN, NULL};
    if (rf_is_known(launch->timed_s)) {
        kernel->seconds = (struct rf_quantity){launch->timed_s, RF_UNKNOWN, RF_TIMED, NULL};
    } else if (seconds == 0) {
        /* Nsight Compute prints zeros for a launch that failed. */
        kernel->seconds.reason = kernel->uncounted = "the launch failed under the profiler";
    } else if (rf_is_known(seconds)) {
        kernel->seconds = (struct rf_quantity){seconds, RF_UNKNOWN, RF_COUNTED, NULL};
    } else {
        kernel->seconds.reason = "the file has no duration for it";
    }
}

static bool append(struct rf_run *run, const struct rf_launch *launch, const struct rf_kernel *head)
{
    struct rf_kernel *kernel = rf_run_add_kernel(run);
    if (!kernel)
        return false;
    kernel->id = launch->id;
    kernel->name = launch->name;
    kernel->grid = launch->grid;
    kernel->block = launch->block;
    kernel->process = launch->process;
    kernel->launches = launch->launches;
    kernel->device = head->device;
    kernel->seconds = head->seconds;
    kernel->uncounted = head->uncounted;
    set_attributes(launch, RF_TO_KERNEL, kernel);
    RF_EACH (reading, launch->readings, launch->reading_count)
        if (reading->metric->target == RF_TO_COUNTER && !head->uncounted)
            rf_counters_set(&run->arena, &kernel->counters, reading->metric->name, reading->value);
    if (kernel->counters.count > 0)
        kernel->counters_origin = RF_COUNTED;
    return !run->arena.exhausted;
}

/* Amounts add. Rates become weighted means, which times the total weight give the total amount. */
static void add_to(struct rf_kernel *kernel, struct total *total, const struct rf_launch *launch,
                   const double weights[RF_METRIC_KIND_COUNT])
{
    double shares[RF_METRIC_KIND_COUNT];
    for (int kind = 0; kind < RF_METRIC_KIND_COUNT; kind++) {
        total->weights[kind] += weights[kind];
        shares[kind] = rf_known_or(rf_ratio(weights[kind], total->weights[kind]), 0);
    }
    size_t next = 0;
    RF_EACH (reading, launch->readings, launch->reading_count) {
        if (reading->metric->target != RF_TO_COUNTER || next == kernel->counters.count)
            continue;
        double *value = &kernel->counters.items[next++].value;
        const enum rf_metric_kind kind = reading->metric->kind;
        *value +=
            kind == RF_METRIC_AMOUNT ? reading->value : (reading->value - *value) * shares[kind];
    }
    kernel->launches += launch->launches;
}

/* Its work is the names of its counters, in order, and whether its time is known. */
static struct rf_kernel_key key_of(const struct rf_launch *launch, struct rf_kernel *head)
{
    set_attributes(launch, RF_TO_KERNEL, head);
    uint64_t work = (uintptr_t)head->seconds.reason;
    for (size_t i = 0; i < launch->reading_count; i++)
        work = rf_hash_mix(work, (uintptr_t)launch->readings[i].metric->name);
    return (struct rf_kernel_key){launch->name, launch->grid,    launch->block, head->shared_bytes,
                                  head->device, launch->process, work};
}

enum rf_status rf_launch_add(struct rf_run *run, struct rf_launch *launch,
                             struct rf_kernel_map *totals, struct rf_error *err)
{
    struct rf_kernel head = {.device = rf_launch_device(run, launch), .shared_bytes = -1};
    RF_NEED_MEMORY(head.device >= 0, err);
    if (launch->launches != 1)
        averages_to_totals(launch);
    struct total own = {.number = run->kernel_count + 1};
    set_time(&head, launch, run->devices[head.device].sms, own.weights);
    struct total *total =
        totals ? rf_kernel_map_at(totals, key_of(launch, &head), sizeof own) : &(struct total){0};
    RF_NEED_MEMORY(total, err);
    if (total->number == 0) {
        *total = own;
        return append(run, launch, &head) ? RF_OK : RF_FAIL_NO_MEMORY(err);
    }
    add_to(&run->kernels[total->number - 1], total, launch, own.weights);
    run->kernels[total->number - 1].seconds.value += head.seconds.value;
    return RF_OK;
}
