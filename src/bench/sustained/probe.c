/* A result from the start of the load is kept, and later ones are compared with it, every bit, by
 * a kernel in the same stream. The host only reads counts that have already arrived. */
#include "bench/probe.h"

#include "cuda/kernel_args.h"
#include "gpu/sustained_load.h"

struct checker {
    struct rf_probe *probe;
    const struct rf_sustained_work *subject;
    struct rf_function compare;
    struct rf_compare_args args; /* `a` is the kept result */
    uint64_t *differences;       /* pinned; one for each of the load's slots */
};

static enum rf_status produce(const struct checker *c, uint64_t output)
{
    RF_TRY(rf_probe_poison(c->probe, output, c->subject->output_bytes));
    return c->subject->repeat(c->probe->workload.user, output);
}

static enum rf_status start_comparison(struct checker *c, unsigned slot)
{
    struct rf_probe *probe = c->probe;
    const size_t bytes = sizeof *c->differences;
    c->differences[slot] = UINT64_MAX; /* so that a count which never arrives cannot pass */
    RF_TRY(rf_memory_set(probe->gpu, c->args.differences, 0, bytes, probe->err));
    RF_TRY(
        rf_function_launch(probe->gpu, &c->compare, c->compare.wave_blocks, &c->args, probe->err));
    return rf_memory_download(probe->gpu, &c->differences[slot], c->args.differences, bytes,
                              probe->err);
}

static enum rf_status start_check(void *user, unsigned slot)
{
    struct checker *c = user;
    RF_TRY(produce(c, c->subject->output));
    return start_comparison(c, slot);
}

static enum rf_status finish_check(void *user, unsigned slot)
{
    const struct checker *c = user;
    if (c->differences[slot] == 0)
        return RF_OK;
    return RF_FAIL_AS(c->probe->err, RF_ERR_CHECK, RF_FAILURE_WRONG_RESULT,
                      "wrong result: the same operands gave another output, in %llu of its "
                      "words" RF_WRONG_RESULT_ADVICE,
                      (unsigned long long)c->differences[slot]);
}

static void show_life(void *user)
{
    rf_pulse_beat(((const struct checker *)user)->probe->pulse);
}

static enum rf_status keep_first_result(struct checker *c)
{
    struct rf_probe *probe = c->probe;
    const struct rf_sustained_work *subject = c->subject;
    c->args.b = subject->output;
    c->args.vector_count = subject->output_bytes / RF_VECTOR_BYTES;
    RF_TRY(rf_function_load(probe->gpu, "compare", "compare_words", &c->compare, probe->err));
    RF_TRY(rf_probe_allocate(probe, subject->output_bytes, &c->args.a));
    RF_TRY(rf_probe_allocate(probe, sizeof *c->differences, &c->args.differences));
    RF_TRY(rf_buffers_pin(&probe->buffers, RF_CHECK_SLOTS * sizeof *c->differences, probe->err));
    c->differences = probe->buffers.pinned;
    RF_TRY(produce(c, c->args.a));

    /* The check must first be seen to fail. */
    RF_TRY(rf_probe_poison(probe, subject->output, subject->output_bytes));
    RF_TRY(start_comparison(c, 0));
    RF_TRY(rf_gpu_finish(probe->gpu, probe->err));
    if (c->differences[0] == 0)
        return RF_FAIL_AS(probe->err, RF_ERR_CHECK, RF_FAILURE_WRONG_RESULT,
                          "wrong result: an output compared equal to one that was never "
                          "written" RF_WRONG_RESULT_ADVICE);
    return RF_OK;
}

/* Work that varies by design does so every time. Work that varies now and then is faulty. */
static enum rf_status find_if_repeatable(struct checker *c, bool *is_repeatable)
{
    const unsigned trials = 4;
    for (unsigned slot = 0; slot < trials; slot++)
        RF_TRY(start_check(c, slot));
    RF_TRY(rf_gpu_finish(c->probe->gpu, c->probe->err));
    *is_repeatable = !c->subject->verify;
    for (unsigned slot = 0; slot < trials; slot++)
        *is_repeatable |= c->differences[slot] == 0;
    for (unsigned slot = 0; slot < trials && *is_repeatable; slot++)
        RF_TRY(finish_check(c, slot));
    return RF_OK;
}

static void say_when(const struct rf_series *series, struct rf_error *err)
{
    const struct rf_period end =
        rf_series_join(series, series->count - (series->count > 1 ? 2 : 1), series->count);
    const double temperature_c = rf_period_conditions(&end).temperature_c;
    if (rf_is_known(temperature_c))
        rf_error_prefix(err, "after %.1f s of load, at %.0f C", end.end_s, temperature_c);
    else
        rf_error_prefix(err, "after %.1f s of load", end.end_s);
}

enum rf_status rf_probe_sustain(struct rf_probe *probe, const struct rf_sustained_work *subject)
{
    struct rf_reply *reply = probe->reply;
    struct checker checker = {.probe = probe, .subject = subject};
    struct rf_sustained_load load = {.workload = &probe->workload,
                                     .least_s = probe->job->least_load_s,
                                     .most_s = probe->job->most_load_s,
                                     .finish_check = finish_check,
                                     .on_progress = show_life,
                                     .user = &checker};
    bool is_repeatable;
    RF_TRY(keep_first_result(&checker));
    RF_TRY(find_if_repeatable(&checker, &is_repeatable));
    RF_TRY(rf_probe_estimate(probe, &load.launch_s));
    load.start_check = is_repeatable ? start_check : NULL;

    enum rf_status status = rf_sustain_workload(probe->gpu, &load, &reply->series, probe->err);
    if (status == RF_OK && !is_repeatable)
        status = subject->verify(probe, subject->output);
    if (status != RF_OK && reply->series.count > 0)
        say_when(&reply->series, probe->err);
    RF_TRY(status);

    const struct rf_settled settled = rf_series_settle(&reply->series);
    reply->result.known = probe->workload.known;
    reply->result.timing = (struct rf_timing){
        .seconds = settled.launch_s, .spread = settled.spread, .conditions = settled.conditions};
    if (settled.was_starved)
        reply->caveat = "the host was too slow to keep the card loaded; give rafter more CPU";
    else if (settled.is_early)
        reply->caveat = "the load ended before the clock could settle; give --sustain more time";
    else if (!is_repeatable)
        reply->caveat = "its output varies from launch to launch, so only the last was checked";
    return RF_OK;
}
