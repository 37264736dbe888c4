#include "bench/card_bench.h"

#include "bench/gemm/contest.h"
#include "catalog/devices.h"

enum rf_status rf_card_bench_prepare(struct rf_card_bench *card, struct rf_error *err)
{
    struct rf_schedule *schedule = &card->schedule;
    *schedule = (struct rf_schedule){.options = card->options, .spec = &card->spec};
    RF_TRY(rf_catalog_identify(&card->worker.card.device, &card->spec, err));
    RF_TRY(rf_plans_load(err));
    RF_TRY(rf_schedule_build(schedule, &card->worker.card, err));
    schedule->attempts =
        rf_arena_alloc(&schedule->arena, 2 * schedule->count * sizeof *schedule->attempts);
    RF_NEED_MEMORY(schedule->attempts, err);
    card->twins = schedule->attempts + schedule->count;
    for (size_t i = 0; i < schedule->count; i++)
        schedule->attempts[i].job = schedule->jobs[i];
    return RF_OK;
}

/* A wrong candidate gets a row of its own, whichever shape won: the first of each gravity. */
static enum rf_status record_rejection(struct rf_card_bench *card, size_t first,
                                       enum rf_status gravity, struct rf_error *err)
{
    for (size_t i = first; i < card->schedule.count; i++) {
        const struct rf_attempt *attempt = &card->schedule.attempts[i];
        const struct rf_search *search = &attempt->reply.search;
        if (search->rejection != gravity ||
            !rf_jobs_are_rivals(&card->schedule.jobs[first], &attempt->job))
            continue;
        const struct rf_attempt row = {.job = attempt->job,
                                       .reply = {.status = gravity, .err = search->rejected}};
        return rf_attempt_record(&row, card->run, err);
    }
    return RF_OK;
}

static enum rf_status record_contest(struct rf_card_bench *card, size_t first, struct rf_error *err)
{
    const struct rf_schedule *schedule = &card->schedule;
    for (size_t i = first; i < schedule->count; i++) {
        if (!rf_jobs_are_rivals(&schedule->jobs[first], &schedule->jobs[i]) ||
            !rf_attempt_is_kept(schedule, i))
            continue;
        RF_TRY(rf_attempt_record(&schedule->attempts[i], card->run, err));
        if (card->twins[i].was_made)
            RF_TRY(rf_attempt_record(&card->twins[i], card->run, err));
    }
    RF_TRY(record_rejection(card, first, RF_ERR_CHECK, err));
    return record_rejection(card, first, RF_ERR_UNAVAILABLE, err);
}

enum rf_status rf_card_bench_record(struct rf_card_bench *card, struct rf_error *err)
{
    if (!card->schedule.attempts)
        return RF_OK;
    /* A GEMM's best shape is listed where its first shape stood. */
    for (size_t i = 0; i < card->schedule.count; i++)
        if (card->schedule.jobs[i].role != RF_ROLE_OTHER_SHAPE)
            RF_TRY(record_contest(card, i, err));
    RF_TRY(rf_sustained_record(card->sustained, card->run, err));
    return card->run->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

void rf_card_bench_free(struct rf_card_bench *card)
{
    rf_worker_stop(&card->worker);
    rf_arena_free(&card->schedule.arena);
    rf_run_free(card->run);
}
