/* E2: does a count undo what a host thread writes to pinned memory meanwhile? */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "lab.h"

enum { PINNED_BYTES = 1 << 20, MOST_COUNTS = 20 };

static const double enough_s = 2;

struct writer {
    _Atomic uint64_t *cell;
    _Atomic bool is_done;
    _Atomic uint64_t writes, falls;
};

/* Each write returns what it replaced, so no fall can slip between two. */
static void *write_rising(void *user)
{
    struct writer *writer = user;
    for (uint64_t last = 0; !writer->is_done; last++, writer->writes++)
        writer->falls += atomic_exchange(writer->cell, last + 1) != last;
    return NULL;
}

static enum rf_status count_repeatedly(struct lab *lab, struct lab_way way, struct writer *writer)
{
    const double start_s = rf_now_s();
    for (int i = 0; i < MOST_COUNTS && rf_now_s() - start_s < enough_s; i++) {
        struct lab_count count;
        const uint64_t writes_before = writer->writes;
        RF_TRY(lab_count(lab, way, lab_increment, NULL, &count));
        lab_print(json_pack("{s:f, s:f, s:o*}", "count_s", count.seconds, "writes_meanwhile",
                            (double)(writer->writes - writes_before), "failure",
                            lab_text(count.failure.message)));
    }
    return RF_OK;
}

enum rf_status pinned_writes(struct lab *lab, char **words)
{
    const bool replays = strcmp(words[0], "kernel") == 0;
    const struct lab_way way = {.set = replays ? RF_REPLAY_SET : RF_SURVEY_SET,
                                .replays_kernels = replays};
    RF_TRY(lab_open(lab));
    RF_TRY(lab_prove(lab, way));
    RF_TRY(rf_buffers_pin(&lab->buffers, PINNED_BYTES, lab->err));
    struct writer writer = {.cell = memset(lab->buffers.pinned, 0, PINNED_BYTES)};
    pthread_t thread;
    if (pthread_create(&thread, NULL, write_rising, &writer) != 0)
        return RF_FAIL(lab->err, RF_ERR_SYSTEM, "cannot start the writing thread");
    while (writer.writes == 0)
        sched_yield();
    const enum rf_status status = count_repeatedly(lab, way, &writer);
    writer.is_done = true;
    pthread_join(thread, NULL);
    lab_print(json_pack("{s:f, s:f}", "writes", (double)writer.writes, "falls",
                        (double)(writer.falls + (*writer.cell != writer.writes))));
    return status;
}
