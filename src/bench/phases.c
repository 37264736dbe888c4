/* The order of a card's work: bursts while it is cool, then the sustained loads that heat it, and
 * last the counting, which disturbs it. */
#include "bench/card_bench.h"
#include "bench/gemm/contest.h"

/* Only the search of further GEMM shapes gives way to keep a full bench within its time. Everything
 * after it has its share set aside. A quick bench has nothing that gives way. */
static const double full_bench_s = 60;
static const double last_search_and_exit_s = 1;

/* A probe is launched once for each set of counters: the survey, and at times one for its path. The
 * set for vector operations rewrites the kernel, which then runs far slower. */
static double counting_planned_s(const struct rf_card_bench *card)
{
    const double starting_cupti_s = 2;
    const double two_sets_s = 0.1;
    const double rewritten_slowdown = 100;
    if (card->options->skips_counting)
        return 0;
    double seconds = starting_cupti_s;
    for (size_t i = 0; i < card->schedule.count; i++) {
        const struct rf_attempt *winner = rf_contest_winner(&card->schedule, i);
        if (!winner || !rf_job_is_countable(&winner->job))
            continue;
        const struct rf_result *result = &winner->reply.result;
        seconds += two_sets_s;
        if (rf_work_vector_ops(&result->known) > 0)
            seconds += rewritten_slowdown * result->timing.seconds;
    }
    return seconds;
}

static bool has_time_to_spare(const struct rf_card_bench *card)
{
    const double reserved_s = rf_contests_planned_s(&card->schedule) +
                              rf_sustained_planned_s(&card->schedule) + counting_planned_s(card) +
                              last_search_and_exit_s;
    return card->options->is_unhurried || card->spent_s + reserved_s < full_bench_s;
}

static void fill(struct rf_card_bench *card, struct rf_attempt *attempt,
                 const struct rf_reply *reply)
{
    attempt->job = card->job;
    attempt->reply = *reply;
    attempt->was_made = true;
    /* Further digits would say nothing, and fill the run file. */
    attempt->reply.result.timing.spread = round(1e5 * reply->result.timing.spread) / 1e5;
    card->is_rested = card->job.rest_s > 0;
    rf_attempt_check_limit(attempt, &card->spec);
    rf_error_set(&attempt->reply.result.reading.uncounted, "%s",
                 card->options->skips_counting ? "--time-only was given"
                                               : "the run stopped before it was counted");
}

static struct rf_attempt *plan_timing(struct rf_card_bench *card, size_t step, struct rf_job *job)
{
    *job = card->schedule.jobs[step];
    if (job->is_optional && !has_time_to_spare(card))
        return NULL;
    if (!job->impossible)
        return &card->schedule.attempts[step];
    struct rf_reply reply = {.status = RF_ERR_UNAVAILABLE};
    rf_error_set(&reply.err, "%s", job->impossible);
    fill(card, &card->schedule.attempts[step], &reply);
    return NULL;
}

static void allow_cooling(const struct rf_card_bench *card, struct rf_job *job)
{
    if (job->rest_s > 0 && !card->is_rested)
        job->cooling_s = rf_cooling_s(card->options->is_quick);
}

static struct rf_attempt *plan_final(struct rf_card_bench *card, size_t step, struct rf_job *job)
{
    if (card->options->is_quick ||
        !rf_contest_plan_final(&card->schedule, step / RF_FINAL_SLOTS, step % RF_FINAL_SLOTS, job))
        return NULL;
    allow_cooling(card, job);
    return &card->schedule.attempts[job->position];
}

static struct rf_attempt *plan_figure(struct rf_card_bench *card, size_t step, struct rf_job *job)
{
    struct rf_attempt *winner = rf_contest_winner(&card->schedule, step);
    if (!winner || winner->job.rung != RF_RUNG_GEMM)
        return NULL;
    *job = rf_contest_plan_figure(winner, card->options->is_quick);
    allow_cooling(card, job);
    return winner;
}

static void accept_bursts(struct rf_card_bench *card, struct rf_attempt *attempt,
                          const struct rf_reply *reply)
{
    struct rf_attempt later;
    fill(card, &later, reply);
    rf_contest_advance(attempt, &later);
}

/* The same shape and algorithm, so that the operands are the only difference. */
static struct rf_attempt *plan_twin(struct rf_card_bench *card, size_t step, struct rf_job *job)
{
    const struct rf_attempt *winner = rf_contest_winner(&card->schedule, step);
    if (card->options->operands != RF_BOTH_OPERANDS || !winner ||
        !rf_job_takes_zeros(&winner->job) || winner->job.caveat)
        return NULL;
    *job = winner->job.rung == RF_RUNG_GEMM
               ? rf_contest_plan_figure(winner, card->options->is_quick)
               : rf_attempt_repeat(winner);
    rf_job_use_zeros(job);
    job->is_twin = true;
    job->is_beyond_budget = true;
    allow_cooling(card, job);
    return &card->twins[job->position];
}

static struct rf_attempt *plan_sustained(struct rf_card_bench *card, size_t step,
                                         struct rf_job *job)
{
    return rf_sustained_plan(&card->schedule, step, job) ? &card->sustained[step] : NULL;
}

enum { COUNTING_ROUNDS = 3 };

/* Vector operations are counted by instrumenting the kernel, which is slow, so they go last. */
static size_t counting_round(const struct rf_attempt *attempt)
{
    if (attempt->job.rung == RF_RUNG_SWEEP)
        return 2;
    return rf_work_vector_ops(&attempt->reply.result.known) > 0;
}

static struct rf_attempt *plan_count(struct rf_card_bench *card, size_t step, struct rf_job *job)
{
    struct rf_attempt *attempt = rf_contest_winner(&card->schedule, step % card->schedule.count);
    if (card->options->skips_counting || !attempt ||
        counting_round(attempt) != step / card->schedule.count ||
        !rf_job_is_countable(&attempt->job))
        return NULL;
    if (card->counting_ended.message[0]) {
        attempt->reply.result.reading.uncounted = card->counting_ended;
        return NULL;
    }
    *job = rf_attempt_repeat(attempt);
    job->stage = RF_STAGE_COUNT;
    return attempt;
}

static void accept_count(struct rf_card_bench *card, struct rf_attempt *attempt,
                         const struct rf_reply *reply)
{
    struct rf_reading *reading = &attempt->reply.result.reading;
    if (reply->status == RF_OK) {
        struct rf_result counted = reply->result;
        rf_keep_own_counters(&counted);
        *reading = counted.reading;
    } else {
        reading->uncounted = reply->err;
    }
    /* One refusal may be this probe's own. A second in a row, or a dead worker, ends counting. */
    card->refusals = reading->is_blocked ? card->refusals + 1 : 0;
    if (reading->metrics.count == 0 && (card->refusals >= 2 || card->worker.pid == 0))
        card->counting_ended = reading->uncounted;
}

const struct rf_phase rf_phases[] = {
    {"timing", 1, 0, plan_timing, fill},
    {"finals", RF_FINAL_SLOTS, 0, plan_final, accept_bursts},
    {"bursts", 1, 0, plan_figure, accept_bursts},
    {"zeros", 1, 0, plan_twin, fill},
    {"sustaining", 0, RF_SUSTAINED_SLOTS, plan_sustained, fill},
    {"counting", COUNTING_ROUNDS, 0, plan_count, accept_count},
    {0},
};
