/* Takes the cards through the phases in step: each is handed its job, and then each answer is
 * collected. So all of them carry the same load at the same time. */

#include "bench/card_bench.h"
#include "run/merge.h"

struct node {
    const struct rf_bench_options *options;
    struct rf_card_bench *cards;
    size_t count;
    double budget_start_s; /* moves on by the time that lies beyond the budget */
};

static bool is_interrupted(const struct node *node)
{
    return node->options->interrupted && *node->options->interrupted;
}

static size_t steps_of(const struct rf_phase *phase, const struct rf_card_bench *card)
{
    return card->status == RF_OK
               ? phase->steps_per_job * card->schedule.count + phase->further_steps
               : 0;
}

static void collect(const struct rf_phase *phase, struct rf_card_bench *card)
{
    struct rf_reply reply;
    if (card->status == RF_OK)
        card->status = rf_worker_receive(&card->worker, &card->job, &reply, &card->err);
    if (card->status != RF_OK)
        return;
    rf_run_add_card(card->run, &card->worker.card);
    phase->accept(card, card->attempt, &reply);
    card->status = rf_worker_check(&card->worker, &card->err);
}

/* Returns one of the jobs, or NULL if no card has one. */
static const struct rf_job *plan_step(struct node *node, const struct rf_phase *phase, size_t step)
{
    const struct rf_job *any = NULL;
    for (size_t i = node->count; i-- > 0;) {
        struct rf_card_bench *card = &node->cards[i];
        card->spent_s = rf_now_s() - node->budget_start_s;
        card->attempt = step < steps_of(phase, card) ? phase->plan(card, step, &card->job) : NULL;
        if (card->attempt)
            any = &card->job;
    }
    return any;
}

/* Returns whether a card hung. */
static bool run_step(struct node *node, const struct rf_phase *phase)
{
    bool has_hung = false;
    RF_EACH (card, node->cards, node->count)
        if (card->attempt && !card->job.runs_alone)
            card->status = rf_worker_send(&card->worker, &card->job, &card->err);
    for (int alone = 0; alone <= 1; alone++) {
        RF_EACH (card, node->cards, node->count) {
            if (!card->attempt || card->job.runs_alone != alone)
                continue;
            const int hangs = card->worker.hangs;
            if (alone)
                card->status = rf_worker_send(&card->worker, &card->job, &card->err);
            collect(phase, card);
            has_hung |= card->worker.hangs > hangs;
        }
    }
    return has_hung;
}

static void run_phase(struct node *node, const struct rf_phase *phase)
{
    size_t steps = 0;
    RF_EACH (card, node->cards, node->count)
        if (steps_of(phase, card) > steps)
            steps = steps_of(phase, card);
    for (size_t step = 0; step < steps && !is_interrupted(node); step++) {
        const struct rf_job *job = plan_step(node, phase, step);
        if (!job)
            continue;
        if (node->options->progress)
            node->options->progress(phase->name, step, steps, job->name);
        const double before_s = rf_now_s();
        /* Waiting for one card must not cost the others their optional jobs. */
        if (run_step(node, phase) || job->is_beyond_budget || (job->runs_alone && node->count > 1))
            node->budget_start_s += rf_now_s() - before_s;
    }
}

static enum rf_status open_cards(struct node *node, struct rf_error *err)
{
    const struct rf_bench_options *options = node->options;
    for (size_t i = 0; i < node->count; i++) {
        struct rf_card_bench *card = &node->cards[i];
        card->options = options;
        card->worker = (struct rf_worker){
            .device = options->device == RF_ALL_DEVICES ? (int)i : options->device,
            .timeout_s = options->timeout_s,
            .interrupted = options->interrupted};
        card->status = rf_worker_spawn(&card->worker, &card->err);
    }
    RF_EACH (card, node->cards, node->count) {
        if (card->status == RF_OK)
            card->status = rf_worker_greet(&card->worker, &card->err);
        if (!(card->run = rf_run_new()) || rf_run_add_card(card->run, &card->worker.identity) < 0)
            return RF_FAIL_NO_MEMORY(err);
        if (card->status == RF_OK)
            card->status = rf_card_bench_prepare(card, &card->err);
        if (card->status == RF_ERR_INPUT) {
            *err = card->err;
            return card->status;
        }
    }
    /* Opening several takes long, and much longer if one of them hangs. */
    if (node->count > 1)
        node->budget_start_s = rf_now_s();
    return RF_OK;
}

static enum rf_status gather(const struct node *node, struct rf_run *run, struct rf_error *err)
{
    const struct rf_bench_options *options = node->options;
    rf_run_stamp(run, "bench");
    run->mode = options->is_quick ? "quick" : "full";
    run->operands = rf_operands_names[options->operands];
    run->seed = (double)options->seed;
    RF_EACH (card, node->cards, node->count) {
        struct rf_device *device = &card->run->devices[0];
        rf_worker_stop(&card->worker);
        if (card->status != RF_OK && card->status != RF_ERR_INTERRUPTED) {
            RF_COPY(device->failure, card->err.message);
            device->failure_code = card->err.failure_code;
        }
        RF_TRY(rf_card_bench_record(card, err));
        RF_TRY(rf_run_append_card(run, card->run, 0, err));
    }
    return RF_OK;
}

static enum rf_status first_failure(const struct node *node, struct rf_error *err)
{
    const struct rf_card_bench *first = NULL;
    char others[128] = "";
    RF_EACH (card, node->cards, node->count) {
        if (card->status != RF_OK && first)
            RF_APPEND(others, ", ", rf_phrase("gpu%d", card->worker.device).text);
        else if (card->status != RF_OK)
            first = card;
    }
    if (!first)
        return RF_OK;
    if (node->options->device != RF_ALL_DEVICES)
        *err = first->err;
    else
        rf_error_set(err, "gpu%d: %s%s%s", first->worker.device, first->err.message,
                     others[0] ? ". Also failed: " : "", others);
    return first->status;
}

static enum rf_status measure(struct node *node, struct rf_run *run, struct rf_error *err)
{
    RF_TRY(open_cards(node, err));
    for (const struct rf_phase *phase = rf_phases; phase->name; phase++)
        run_phase(node, phase);
    RF_TRY(gather(node, run, err));
    enum rf_status status =
        is_interrupted(node)
            ? RF_FAIL_AS(err, RF_ERR_INTERRUPTED, RF_FAILURE_INTERRUPTED, "interrupted")
            : rf_peers_measure(node->cards, node->count, run, err);
    /* Among several, a card's own failure leaves the others' results whole. */
    const bool has_stopped_early = status != RF_OK || node->options->device != RF_ALL_DEVICES;
    if (status == RF_OK)
        status = first_failure(node, err);
    if (status != RF_OK && has_stopped_early) {
        run->incomplete = rf_arena_text(&run->arena, err->message);
        run->failure_code = err->failure_code;
    }
    if (status == RF_OK && run->measurement_count == 0)
        return rf_schedule_refuse_empty(node->options, err);
    return status;
}

enum rf_status rf_bench_count_cards(const struct rf_bench_options *options, size_t *count,
                                    struct rf_error *err)
{
    struct rf_worker worker = {.timeout_s = options->timeout_s,
                               .interrupted = options->interrupted,
                               .errand = RF_COUNTS_CARDS};
    RF_TRY(rf_worker_start(&worker, err));
    rf_worker_stop(&worker);
    *count = (size_t)worker.card_count;
    return RF_OK;
}

enum rf_status rf_bench_run(const struct rf_bench_options *options, struct rf_run *run,
                            struct rf_error *err)
{
    struct node node = {.options = options, .count = 1, .budget_start_s = rf_now_s()};
    if (options->device == RF_ALL_DEVICES)
        RF_TRY(rf_bench_count_cards(options, &node.count, err));
    node.cards = calloc(node.count, sizeof *node.cards);
    RF_NEED_MEMORY(node.cards, err);
    const enum rf_status status = measure(&node, run, err);
    RF_EACH (card, node.cards, node.count)
        rf_card_bench_free(card);
    free(node.cards);
    return status;
}

enum rf_status rf_bench_identify(int device, double timeout_s, struct rf_device *card,
                                 struct rf_versions *versions, struct rf_error *err)
{
    struct rf_worker worker = {.device = device, .timeout_s = timeout_s, .errand = RF_IDENTIFIES};
    RF_TRY(rf_worker_start(&worker, err));
    rf_worker_stop(&worker);
    *card = worker.identity.device;
    *versions = worker.identity.versions;
    return RF_OK;
}
