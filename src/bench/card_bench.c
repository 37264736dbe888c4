#include "bench/card_bench.h"

#include <stdlib.h>

#include "bench/gemm/contest.h"
#include "catalog/devices.h"

enum rf_status rf_card_bench_prepare(struct rf_card_bench *card, struct rf_error *err)
{
    card->schedule = (struct rf_schedule){.options = card->options, .spec = &card->spec};
    RF_TRY(rf_catalog_identify(&card->worker.card.device, &card->spec, err));
    RF_TRY(rf_plans_load(&card->plans, err));
    RF_TRY(rf_schedule_build(&card->schedule, &card->worker.card, err));
    const size_t count = card->schedule.count;
    card->attempts = calloc(2 * count + RF_SUSTAINED_SLOTS, sizeof *card->attempts);
    if (!card->attempts)
        return RF_FAIL_NO_MEMORY(err);
    card->twins = card->attempts + count;
    card->sustained = card->twins + count;
    for (size_t i = 0; i < count; i++)
        card->attempts[i].job = card->schedule.jobs[i];
    return RF_OK;
}

static enum rf_status record_if_kept(struct rf_card_bench *card, size_t index, struct rf_error *err)
{
    if (!rf_attempt_is_kept(card->attempts, card->schedule.count, index))
        return RF_OK;
    RF_TRY(rf_attempt_record(&card->attempts[index], card->run, err));
    return card->twins[index].was_made ? rf_attempt_record(&card->twins[index], card->run, err)
                                       : RF_OK;
}

/* A wrong candidate gets a row of its own, whichever shape won: the first of each gravity. */
static enum rf_status record_rejection(struct rf_card_bench *card, size_t first,
                                       enum rf_status gravity, struct rf_error *err)
{
    for (size_t i = first; i < card->schedule.count; i++) {
        const struct rf_attempt *attempt = &card->attempts[i];
        const struct rf_search *search = &attempt->reply.search;
        if (search->rejection != gravity ||
            !rf_jobs_are_rivals(&card->attempts[first].job, &attempt->job))
            continue;
        const struct rf_attempt row = {.job = attempt->job,
                                       .reply = {.status = gravity, .err = search->rejected}};
        return rf_attempt_record(&row, card->run, err);
    }
    return RF_OK;
}

static enum rf_status record_contest(struct rf_card_bench *card, size_t first, struct rf_error *err)
{
    for (size_t i = first; i < card->schedule.count; i++)
        if (rf_jobs_are_rivals(&card->attempts[first].job, &card->attempts[i].job))
            RF_TRY(record_if_kept(card, i, err));
    RF_TRY(record_rejection(card, first, RF_ERR_CHECK, err));
    return record_rejection(card, first, RF_ERR_UNAVAILABLE, err);
}

enum rf_status rf_card_bench_record(struct rf_card_bench *card, struct rf_error *err)
{
    if (!card->attempts)
        return RF_OK;
    /* A GEMM's best shape is listed where its first shape stood. */
    for (size_t i = 0; i < card->schedule.count; i++)
        if (card->schedule.jobs[i].role != RF_ROLE_OTHER_SHAPE)
            RF_TRY(record_contest(card, i, err));
    RF_TRY(rf_sustained_record(card->sustained, RF_SUSTAINED_SLOTS, card->run, err));
    return card->run->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

void rf_card_bench_free(struct rf_card_bench *card)
{
    rf_worker_stop(&card->worker);
    free(card->attempts);
    rf_arena_free(&card->schedule.arena);
    rf_run_free(card->run);
}
