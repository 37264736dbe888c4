/* Tries each thing that bench needs, and says what stands in its way. */
#include "bench/schedule.h"
#include "bench/worker.h"
#include "catalog/devices.h"

struct doctor {
    struct rf_diagnosis *found;
    struct rf_worker *worker;
    struct rf_spec spec;
    struct rf_reply reply; /* to the last job */
    char blocked[64];      /* the checks that failed */
};

RF_PRINTF(3, 4) static void passed(struct doctor *d, const char *name, const char *detail, ...)
{
    struct rf_doctor_check *check = &d->found->checks[d->found->count++];
    *check = (struct rf_doctor_check){.name = name, .status = RF_DOCTOR_OK};
    RF_FORMAT_ARGUMENTS(check->detail, detail);
}

static void flagged(struct doctor *d, const char *name, enum rf_doctor_status status,
                    const char *effect, const char *remedy)
{
    struct rf_doctor_check *check = &d->found->checks[d->found->count++];
    *check = (struct rf_doctor_check){.name = name, .status = status};
    RF_COPY(check->detail, effect);
    rf_error_set(&check->remedy, "%s", remedy);
    if (status == RF_DOCTOR_BLOCKED)
        RF_APPEND(d->blocked, ", ", name);
}

static void check_card(struct doctor *d)
{
    const struct rf_card *card = &d->worker->card;
    passed(d, "driver", "%s%ssupports CUDA %s", card->versions.driver,
           card->versions.driver[0] ? ", " : "", card->versions.cuda);
    passed(d, "card", "%s, %.0f SMs, %.1f of %.1f GiB free", card->device.name, card->device.sms,
           card->free_bytes / 0x1p30, card->device.memory_bytes / 0x1p30);

    if (d->spec.basis == RF_SPEC_DATASHEET)
        passed(d, "catalogue", "%s", d->spec.id);
    else
        flagged(d, "catalogue", RF_DOCTOR_WARNING,
                d->spec.basis == RF_SPEC_NONE ? "no peaks are known"
                                              : "peaks come from the architecture and the SM count",
                "this card or MIG slice has no datasheet in the catalogue; give a profile of your "
                "own to `rafter report --gpu`");
    if (card->no_sensors.message[0])
        flagged(d, "nvml", RF_DOCTOR_WARNING, "no power or throttle reasons",
                card->no_sensors.message);
    else
        passed(d, "nvml", "clock, power and throttle reasons");
}

static enum rf_status run_job(struct doctor *d, const struct rf_job *job, struct rf_error *err)
{
    RF_TRY(rf_worker_run(d->worker, job, &d->reply, err));
    *err = d->reply.err;
    return d->reply.status;
}

/* Runs the one job that a quick bench has for `probe`. */
static enum rf_status try_probe(struct doctor *d, const char *probe, struct rf_job *job,
                                struct rf_error *err)
{
    const struct rf_bench_options options = {
        .is_quick = true, .paths = RF_ALL_PATHS, .only = probe, .seed = 1};
    struct rf_schedule schedule = {.options = &options, .spec = &d->spec};
    const enum rf_status status = rf_schedule_build(&schedule, &d->worker->card, err);
    if (status == RF_OK)
        *job = schedule.jobs[0];
    rf_arena_free(&schedule.arena);
    RF_TRY(status);
    if (job->impossible)
        return RF_FAIL(err, RF_ERR_UNAVAILABLE, "%s", job->impossible);
    return run_job(d, job, err);
}

/* No query tells whether counting works, so a kernel of known work is counted. */
static enum rf_status count_known_kernel(struct doctor *d, struct rf_job job, struct rf_error *err)
{
    job.stage = RF_STAGE_COUNT;
    job.tuning.trips = 16;
    RF_TRY(run_job(d, &job, err));
    const struct rf_result *result = &d->reply.result;
    if (result->reading.uncounted.message[0])
        return RF_FAIL(err, RF_ERR_CHECK, "%s", result->reading.uncounted.message);

    const double counted = result->counted.ops[job.path];
    const double known = result->known.ops[job.path];
    const struct rf_phrase detail = rf_phrase("counted %.0f of %.0f known operations on %s",
                                              counted, known, result->card.device.chip);
    if (!(fabs(counted / known - 1) <= 0.01))
        return RF_FAIL(err, RF_ERR_CHECK,
                       "CUPTI %s; stop other work on the card, and try another CUPTI version",
                       detail.text);
    if (!rf_is_known(result->counted.bytes[RF_DRAM]))
        return RF_FAIL(err, RF_ERR_CHECK,
                       "operations can be counted but DRAM bytes cannot, as on a shared MIG slice; "
                       "use a compute instance that has its GPU instance to itself");
    passed(d, "counters", "%s", detail.text);
    return RF_OK;
}

enum rf_status rf_doctor_run(int device, double timeout_s, struct rf_diagnosis *out,
                             struct rf_error *err)
{
    RF_AUTO(rf_worker_stop) struct rf_worker worker = {.device = device, .timeout_s = timeout_s};
    struct doctor *d = &(struct doctor){.found = out, .worker = &worker};
    out->count = 0;
    enum rf_status status = rf_worker_start(d->worker, err);
    if (status == RF_ERR_GPU)
        flagged(d, "driver", RF_DOCTOR_BLOCKED, "no card can be used", err->message);
    RF_TRY(status);
    RF_TRY(rf_catalog_identify(&d->worker->card.device, &d->spec, err));
    check_card(d);

    struct rf_job fma_job;
    if (try_probe(d, "fma.fp32", &fma_job, err) != RF_OK) {
        flagged(d, "kernels", RF_DOCTOR_BLOCKED, "rafter's kernels do not run", err->message);
        return RF_ERR_GPU;
    }
    passed(d, "kernels", "one ran and gave the right result");

    if (try_probe(d, "gemm.fp32", &(struct rf_job){0}, err) == RF_OK)
        passed(d, "cublaslt", "%s computed a GEMM correctly",
               d->reply.result.card.versions.cublaslt);
    else
        flagged(d, "cublaslt", RF_DOCTOR_BLOCKED, "bench cannot run its GEMMs", err->message);
    if (count_known_kernel(d, fma_job, err) != RF_OK)
        flagged(d, "counters", RF_DOCTOR_BLOCKED, "bench will give analytic counts", err->message);
    return d->blocked[0]
               ? RF_FAIL(err, RF_ERR_CHECK, "blocked: %s; the report gives the remedy", d->blocked)
               : RF_OK;
}
