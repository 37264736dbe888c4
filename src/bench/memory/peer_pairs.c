/* One worker opens every card, and copies between one pair at a time, so that no two copies share
 * a link. */
#include "bench/card_bench.h"

enum { MOST_HANGS = 2 };

static enum rf_status attempt_pair(struct rf_worker *worker, struct rf_card_bench *from,
                                   struct rf_card_bench *to, struct rf_attempt *attempt,
                                   struct rf_error *err)
{
    struct rf_reply *reply = &attempt->reply;
    if (from->peer_hangs >= MOST_HANGS || to->peer_hangs >= MOST_HANGS) {
        reply->status =
            RF_FAIL(&reply->err, RF_ERR_UNAVAILABLE, "copies with gpu%d hung %d times already",
                    (from->peer_hangs >= MOST_HANGS ? from : to)->worker.device, MOST_HANGS);
        return RF_OK;
    }
    worker->device = from->worker.device; /* for when it has to be started */
    worker->hangs = 0;
    const enum rf_status status = rf_worker_run(worker, &attempt->job, reply, err);
    if (status == RF_ERR_INTERRUPTED)
        return status;
    if (status != RF_OK)
        *reply = (struct rf_reply){.status = status, .err = *err};
    /* The fault may have spoilt either card's context. */
    if (reply->status == RF_ERR_GPU)
        rf_worker_stop(worker);
    from->peer_hangs += worker->hangs;
    to->peer_hangs += worker->hangs;
    return RF_OK;
}

enum rf_status rf_peers_measure(struct rf_card_bench *cards, size_t count, struct rf_run *run,
                                struct rf_error *err)
{
    const struct rf_bench_options *options = cards[0].options;
    RF_AUTO(rf_worker_stop)
    struct rf_worker worker = {.timeout_s = options->timeout_s,
                               .interrupted = options->interrupted};
    const size_t pairs = count * (count - 1);
    /* Ring by ring, so that a card which hangs meets two others before it meets one twice. */
    for (size_t pair = 0; pair < pairs; pair++) {
        struct rf_card_bench *from = &cards[pair % count];
        struct rf_card_bench *to = &cards[(pair + 1 + pair / count) % count];
        struct rf_attempt attempt = {0};
        if (from->status != RF_OK || to->status != RF_OK ||
            !rf_peer_copy_plan(options, from->worker.device, to->worker.device, &attempt.job))
            continue;
        if (options->progress)
            options->progress("peers", pair, pairs, attempt.job.name);
        RF_TRY(attempt_pair(&worker, from, to, &attempt, err));
        RF_TRY(rf_attempt_record(&attempt, run, err));
        struct rf_measurement *m = &run->measurements[run->measurement_count - 1];
        m->device = from->worker.device;
        m->peer = to->worker.device;
        m->peer_index = to->worker.device;
    }
    return RF_OK;
}
