/* Autotuners, each with the calls by which it times a candidate. A counted launch takes a hundred
 * times as long on the doubles, so each scenario prints how many of its measurements were spoilt.
 */
#include <stdio.h>

#include "program.h"

enum { CANDIDATES = 3, REPEATS = 6 };

static const double candidate_ms = 1;
static int spoilt;

static void judge(double ms, double true_ms)
{
    spoilt += ms > 2 * true_ms;
}

/* Triton's do_bench and Inductor's: a first call, an estimate, a warm-up, and then many pairs of
 * events that are read together. */
static void like_triton(struct call candidate)
{
    const struct call clear = {.name = "clear_l2", .work = stream_work(0.05, 0.1)};
    CUevent events[REPEATS][2];
    for (int i = 0; i < 2 * REPEATS; i++)
        events[i / 2][i % 2] = new_event();
    launch(candidate);
    wait_for_card();
    CHECK(cuEventRecord(events[0][0], NULL));
    for (int i = 0; i < 5; i++) {
        launch(clear);
        launch(candidate);
    }
    judge(time_since(events[0][0], events[0][1]), 5 * candidate_ms);
    for (int i = 0; i < REPEATS; i++) {
        launch(clear);
        CHECK(cuEventRecord(events[i][0], NULL));
        launch(candidate);
        CHECK(cuEventRecord(events[i][1], NULL));
    }
    wait_for_card();
    for (int i = 0; i < REPEATS; i++) {
        float ms;
        CHECK(cuEventElapsedTime(&ms, events[i][0], events[i][1]));
        judge(ms, candidate_ms);
        CHECK(cuEventDestroy(events[i][0]));
        CHECK(cuEventDestroy(events[i][1]));
    }
}

/* cuDNN's benchmark: one pair of events for every trial, and here not even a first call. */
static void like_cudnn(struct call candidate)
{
    CUevent start = new_event();
    CUevent end = new_event();
    for (int i = 0; i < REPEATS; i++) {
        CHECK(cuEventRecord(start, NULL));
        launch(candidate);
        judge(time_since(start, end), candidate_ms);
    }
    CHECK(cuEventDestroy(start));
    CHECK(cuEventDestroy(end));
}

/* XLA and NVBench hold the stream with a kernel until all that they time has been queued. */
static void behind(const char *blocker, struct call candidate)
{
    CUevent start = new_event();
    CUevent end = new_event();
    for (int i = 0; i < REPEATS; i++) {
        launch((struct call){.name = blocker, .work = {.other_s = 1e-5, .awaits_peer = true}});
        CHECK(cuEventRecord(start, NULL));
        launch(candidate);
        sim_peer_arrives();
        judge(time_since(start, end), candidate_ms);
    }
    CHECK(cuEventDestroy(start));
    CHECK(cuEventDestroy(end));
}

static void like_xla(struct call candidate)
{
    behind("_ZN15stream_executor3gpu12_GLOBAL__N_111DelayKernelEPVNS0_17GpuSemaphoreStateES2_",
           candidate);
}

static void like_nvbench(struct call candidate)
{
    behind("_ZN12_GLOBAL__N_112block_streamEPVKiPVid", candidate);
}

/* The last candidate wins, and does the real work. */
static void tune(const char *tuner)
{
    static const struct {
        const char *name;
        void (*measure)(struct call candidate);
    } tuners[] = {{"triton", like_triton},
                  {"cudnn", like_cudnn},
                  {"xla", like_xla},
                  {"nvbench", like_nvbench}};
    static const char *const names[CANDIDATES] = {"first_loser", "second_loser", "winner"};
    struct call candidate = {.work = vector_work(candidate_ms / 2, candidate_ms)};
    for (size_t i = 0; i < CANDIDATES * COUNT(tuners); i++) {
        candidate.name = names[i % CANDIDATES];
        if (strcmp(tuners[i / CANDIDATES].name, tuner) == 0)
            tuners[i / CANDIDATES].measure(candidate);
    }
    for (int i = 0; i < 10; i++)
        launch(candidate);
    wait_for_card();
    printf("%d spoilt\n", spoilt);
}

/* Events that can be timed and never are, as a program makes that only orders its streams. */
static void ordering_events(const char *unused)
{
    (void)unused;
    CUevent event = new_event();
    for (int step = 0; step < 30; step++) {
        CHECK(cuEventRecord(event, NULL));
        launch((struct call){.name = "gemm", .work = gemm_work(1, 2)});
    }
    wait_for_card();
    CHECK(cuEventDestroy(event));
}

const struct scenario tuner_scenarios[] = {
    {"tune", tune, NULL},
    {"ordering-events", ordering_events, NULL},
    {0},
};
