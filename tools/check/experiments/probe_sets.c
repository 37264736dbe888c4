/* E7: each of bench's probes under each single-pass set, in automatic or in user ranges. Do the
 * operations equal the known work and explain the tensor pipe's cycles, and is the duration the
 * traced one? */
#include <stdlib.h>
#include <string.h>

#include "bench/probe.h"
#include "bench/schedule.h"
#include "catalog/devices.h"
#include "lab.h"

enum { TRACED_LAUNCHES = 3, MOST_KERNELS = 4 };

static struct {
    struct lab *lab;
    bool has_user_range;
} trial;

static enum rf_status launch_probe(struct lab *lab, void *workload)
{
    return rf_workload_launch(lab->gpu, workload, lab->err);
}

/* Each launch runs alone, as a counted one does. */
static enum rf_status trace(struct lab *lab, struct rf_workload *workload, double *seconds)
{
    struct lab_records records = {0};
    RF_TRY(launch_probe(lab, workload));
    RF_TRY(rf_gpu_finish(lab->gpu, lab->err));
    RF_TRY(lab_trace(lab, true));
    for (int i = 1; i <= TRACED_LAUNCHES; i++) {
        RF_TRY(launch_probe(lab, workload));
        RF_TRY(lab_take_records(lab, i == TRACED_LAUNCHES, &records));
    }
    *seconds = records.seconds > 0 ? records.seconds / TRACED_LAUNCHES : RF_UNKNOWN;
    return lab_trace(lab, false);
}

static enum rf_status count_with(struct lab *lab, struct rf_workload *workload, int set,
                                 double all_values[RF_MAX_METRICS])
{
    const struct lab_way way = {
        .set = set, .has_user_range = trial.has_user_range, .kernels = MOST_KERNELS};
    struct lab_count count;
    RF_TRY(lab_count(lab, way, launch_probe, workload, &count));
    lab_print(json_pack("{s:s, s:s, s:f, s:o, s:o*}", "probe", workload->name, "set",
                        lab->sets->sets[set].name, "launch_s", count.launch_s, "counters",
                        lab_counters(lab, count.values), "failure",
                        lab_text(count.failure.message)));
    for (size_t i = 0; i < RF_MAX_METRICS; i++)
        if (set == RF_SURVEY_SET || !rf_is_known(all_values[i]))
            all_values[i] = count.values[i];
    return RF_OK;
}

static enum rf_status count_with_each_set(struct lab *lab, struct rf_workload workload)
{
    double traced_s;
    double values[RF_MAX_METRICS] = {0}; /* the survey comes first, and sets them all */
    RF_TRY(trace(lab, &workload, &traced_s));
    for (int set = 0; set < lab->sets->set_count; set++)
        if (set != RF_REPLAY_SET)
            RF_TRY(count_with(lab, &workload, set, values));

    double needed_cycles = 0;
    for (size_t i = 0; i < lab->sets->metrics.count; i++)
        needed_cycles += rf_known_or(values[i], 0) * lab->sets->tensor_cycles_per_op[i];
    const double sm_cycles = rf_sets_value(lab->sets, values, RF_SM_CYCLES_METRIC);
    json_t *line = json_pack("{s:s, s:o*, s:o*, s:o*, s:o}", "probe", workload.name, "traced_s",
                             lab_number(traced_s), "tensor_busy_share",
                             lab_number(rf_pipe_busy_share(lab->sets, values, RF_PIPE_TENSOR)),
                             "tensor_needed_share", lab_number(rf_ratio(needed_cycles, sm_cycles)),
                             "all_counters", lab_counters(lab, values));
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (workload.known.ops[path] > 0)
            json_object_update_new(line,
                                   json_pack("{s:s, s:f, s:o*}", "path", rf_paths[path].name,
                                             "known_ops", workload.known.ops[path], "counted_ops",
                                             lab_number(lab_ops(lab, values, path))));
    lab_print(line);
    return RF_OK;
}

/* The linker sends the probes' calls of rf_measure here. */
__typeof__(rf_measure) wrapped_measure __asm__("__wrap_rf_measure");
__typeof__(rf_measure) real_measure __asm__("__real_rf_measure");

enum rf_status wrapped_measure(struct rf_gpu *gpu, const struct rf_workload *workload,
                               unsigned stages, struct rf_result **out, struct rf_error *err)
{
    if (stages != RF_STAGE_COUNT)
        return real_measure(gpu, workload, stages, out, err);
    trial.lab->err = err;
    RF_TRY(count_with_each_set(trial.lab, *workload));
    *out = calloc(1, sizeof **out);
    return *out ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

/* As in bench, timing settles the launch that is then counted. A probe's own failure is only
 * printed. */
static enum rf_status run_probe(struct lab *lab, struct rf_job job)
{
    static struct rf_reply reply;
    struct rf_error *const err = lab->err;
    struct rf_pulse pulse = {.socket = -1};
    job.budget_s = 0.005;
    job.algorithms_to_try = 1;
    rf_probe_execute(lab->gpu, &job, &pulse, &reply);
    job.stage = RF_STAGE_COUNT;
    job.tuning = reply.tuning;
    if (reply.status == RF_OK)
        rf_probe_execute(lab->gpu, &job, &pulse, &reply);
    lab->err = err;
    if (reply.status != RF_OK)
        lab_print(json_pack("{s:s, s:o?}", "probe", job.name, "probe_failure",
                            lab_text(reply.err.message)));
    return reply.is_card_usable ? RF_OK : RF_FAIL(err, RF_ERR_GPU, "%s", reply.err.message);
}

static enum rf_status run_probes(struct lab *lab, struct rf_schedule *schedule)
{
    RF_TRY(rf_schedule_build(schedule, &lab->gpu->card, lab->err));
    for (const struct rf_job *job = schedule->jobs; job < schedule->jobs + schedule->count; job++)
        if (!job->impossible && job->role != RF_ROLE_OTHER_SHAPE)
            RF_TRY(run_probe(lab, *job));
    return RF_OK;
}

enum rf_status probe_sets(struct lab *lab, char **words)
{
    /* Rewritten code is slow, so the loops are kept short. */
    const struct rf_bench_options options = {.paths = RF_ALL_PATHS,
                                             .only = "fma.*,mma.*,wgmma.*,gemm.*,dram.*,*.read",
                                             .trips = 256,
                                             .operands = RF_RANDOM_OPERANDS};
    struct rf_spec spec;
    trial.lab = lab;
    trial.has_user_range = strcmp(words[0], "user") == 0;
    RF_TRY(lab_open(lab));
    RF_TRY(lab_prove(lab, (struct lab_way){.has_user_range = trial.has_user_range}));
    RF_TRY(rf_catalog_identify(&lab->gpu->card.device, &spec, lab->err));
    struct rf_schedule schedule = {.options = &options, .spec = &spec};
    const enum rf_status status = run_probes(lab, &schedule);
    rf_arena_free(&schedule.arena);
    return status;
}
