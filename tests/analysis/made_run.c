#include "analysis/made_run.h"

struct rf_run *made_run(const char *source)
{
    struct rf_run *run = rf_run_new();
    run->source = source;
    rf_run_add_device(run);
    rf_run_add_process(run);
    return run;
}

struct rf_kernel *timed_kernel(struct rf_run *run, const char *name, double seconds)
{
    struct rf_kernel *k = rf_run_add_kernel(run);
    k->id = (double)run->kernel_count - 1;
    k->name = rf_arena_text(&run->arena, name);
    k->device = 0;
    k->process = 0;
    k->launches = 1;
    k->seconds = (struct rf_quantity){seconds, RF_UNKNOWN, RF_TIMED, NULL};
    return k;
}

struct rf_kernel *stated_kernel(struct rf_run *run, const char *name, double seconds,
                                enum rf_path path, double ops, double dram_bytes)
{
    struct rf_kernel *k = timed_kernel(run, name, seconds);
    k->known.ops[path] = ops;
    k->known.bytes[RF_DRAM] = dram_bytes;
    k->known_origin = RF_ANALYTIC;
    return k;
}
