/* Jobs are simulated here with planted faults, so the true waiting is known. */
#include "analysis/made_run.h"
#include "analysis/ranks.h"
#include "analysis/trace/collective_kinds.h"
#include "catalog/devices.h"
#include "run/scopes.h"
#include "support/support.h"

SUITE(collectives);

enum { STEPS = 4, LAYERS = 12, CALLS = STEPS * LAYERS, MOST_RANKS = 1024 };

#define BYTES 100e6
#define TRANSFER_S 500e-6

struct plan {
    int ranks;
    int seen;        /* the first ones; 0 for all */
    int group_ranks; /* neighbours form a group; 0 for one of all */
    int late_rank;
    double late_s;       /* in every layer */
    double first_late_s; /* once, at the start */
    double slower_s;     /* added to each transfer */
    double shift_s;      /* of each rank's clock from the one before */
    double drift;
    int skipped;        /* calls that odd ranks miss at the start, and even ones at the end */
    int lost;           /* a call that rank 1 misses, if not 0 */
    int odd_ranks_step; /* they recorded other steps, from this one on */
    bool is_bare;       /* no groups, sizes or steps */
    bool spans_nodes;
    const char *name;
    long seed;
};

struct job {
    struct rf_run *run;
    struct rf_lanes lanes;
    struct rf_collectives found;
    struct rf_ranks ranks;
    double true_wait_s; /* of rank 0, for the ranks that were seen */
};

static void add_rank(struct rf_run *run, const struct plan *plan, int rank)
{
    struct rf_process *process = rank == 0 ? run->processes : rf_run_add_process(run);
    process->rank = rank;
    process->ranks = plan->ranks;
    process->node_cards = plan->spans_nodes ? 1 : 8;
    struct rf_kernel *k = timed_kernel(run, "ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 1);
    k->process = rank;
    k->role = RF_COMMUNICATES;
}

static void record(struct rf_run *run, const struct plan *plan, int rank, int call, double start_s,
                   double end_s)
{
    const bool is_odd = rank % 2;
    if ((is_odd ? call : CALLS - 1 - call) < plan->skipped ||
        (rank == 1 && plan->lost && call == plan->lost))
        return;
    struct rf_error err;
    struct rf_collective c = {rank,
                              -1,
                              plan->name,
                              .ranks = RF_UNKNOWN,
                              .bytes = RF_UNKNOWN,
                              .start_unix_s =
                                  1.7e9 + start_s * (1 + rank * plan->drift) + rank * plan->shift_s,
                              .seconds = end_s - start_s};
    if (!plan->is_bare) {
        const int step = call / LAYERS + (is_odd ? plan->odd_ranks_step : 0);
        cr_assert_eq(rf_run_place_scope(run,
                                        rf_scope_of(-1, RF_SCOPE_STEP, rf_phrase("%d", step).text),
                                        &c.scope, &err),
                     RF_OK);
        c.group = rf_arena_shared_text(&run->arena, rf_phrase("%d", rank / plan->group_ranks).text);
        c.ranks = plan->group_ranks;
        c.bytes = BYTES;
    }
    *rf_run_add_collective(run) = c;
}

static void simulate_group(struct job *job, const struct plan *plan, int first)
{
    const int end = first + plan->group_ranks;
    double ready_s[MOST_RANKS] = {0};
    double now_s = 0;
    for (int call = 0; call < CALLS; call++) {
        double last_s = 0;
        double last_seen_s = 0;
        for (int rank = first; rank < end; rank++) {
            ready_s[rank] = now_s + (call % LAYERS ? 2e-3 : 9e-3) + 100e-6 * drand48();
            if (rank == plan->late_rank)
                ready_s[rank] += plan->late_s + (call == 0 ? plan->first_late_s : 0);
            last_s = fmax(last_s, ready_s[rank]);
            last_seen_s = rank < plan->seen ? last_s : last_seen_s;
        }
        job->true_wait_s += first == 0 ? last_seen_s - ready_s[0] : 0;
        now_s = last_s + TRANSFER_S + plan->slower_s;
        for (int rank = first; rank < end && rank < plan->seen; rank++)
            record(job->run, plan, rank, call, ready_s[rank], now_s + 4e-6 * drand48());
    }
    for (int rank = first; rank < end && rank < plan->seen; rank++)
        *rf_run_add_slice(job->run) = (struct rf_slice){
            .process = rank,
            .step = -1,
            .seconds = now_s,
            .kernels_s = 0.1,
            .exposed_communication_s =
                now_s - 0.1 - (rank == plan->late_rank ? CALLS * plan->late_s : 0)};
}

static void judge(struct job *job, const char *card)
{
    struct rf_run *run = job->run;
    struct rf_error err;
    struct rf_groups groups;
    struct rf_roofs roofs = {0};
    cr_assert_eq(rf_groups_build(run, true, &groups, &err), RF_OK);
    cr_assert_eq(rf_lanes_build(run, &groups, &roofs, &run->arena, &job->lanes, &err), RF_OK);
    rf_groups_free(&groups);
    cr_assert_eq(rf_catalog_find(card, &roofs.spec, &err), RF_OK);
    cr_assert_eq(rf_collectives_find(run, &job->lanes, &roofs, &run->arena, &job->found, &err),
                 RF_OK);
    job->ranks = rf_ranks_of_trace(run, &job->lanes, &job->found, &run->arena);
}

static void release(struct job *job)
{
    rf_run_free(job->run);
}

static struct job job_of(struct plan plan)
{
    struct job job = {.run = made_run("trace")};
    plan.seen = plan.seen ? plan.seen : plan.ranks;
    plan.group_ranks = plan.group_ranks ? plan.group_ranks : plan.ranks;
    srand48(plan.seed);
    for (int rank = 0; rank < plan.seen; rank++)
        add_rank(job.run, &plan, rank);
    for (int first = 0; first < plan.seen; first += plan.group_ranks)
        simulate_group(&job, &plan, first);
    judge(&job, "h100-sxm");
    return job;
}

#define JOB(name, ...) RF_AUTO(release) struct job name = job_of((struct plan){__VA_ARGS__})

static int late_rank_of(const struct job *job)
{
    cr_assert_eq(job->ranks.straggler, job->found.late.lane);
    return job->found.late.lane ? job->found.late.lane->process : -1;
}

Test(collectives, every_spelling_has_one_plain_name)
{
    static const char *const cases[][3] = {
        {"_allgather_base", "", "all_gather"},
        {"allgather_into_tensor_coalesced", "", "all_gather"},
        {"nccl:_reduce_scatter_base", "", "reduce_scatter"},
        {"nccl:all_reduce", "", "all_reduce"},
        {"all_to_allv", "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)", "all_to_all"},
        {"nccl:coalesced", "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t", "send_recv"},
        {"nccl:recv 0<-1", "ncclDevKernel_SendRecv", "recv"},
        {"barrier", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", "barrier"},
        {NULL, "_Z40ncclDevKernel_ReduceScatter_Sum_bf16_RING_LL", "reduce_scatter"},
        {NULL, "ncclKernel_Reduce_RING_LL_Sum_float", "reduce"},
        {NULL, "ncclKernel_Broadcast_RING_LL_Sum_int8_t", "broadcast"},
        {NULL, "void (anonymous namespace)::multimem_all_reduce_kernel<c10::BFloat16>",
         "all_reduce"},
        {NULL, "void vllm::cross_device_reduce_1stage<__half, 8>", "all_reduce"},
        {NULL, "ncclDevKernel_Generic", "other"},
    };
    RF_EACH (c, cases, RF_COUNT(cases))
        cr_assert_str_eq(rf_collective_kind_of((*c)[0], (*c)[1])->name, (*c)[2]);
}

Test(collectives, bus_bytes_have_the_factors_of_nccl_tests)
{
    cr_assert_eq(rf_bus_bytes(rf_collective_kind_of("allreduce", ""), 800, 8), 1400);
    cr_assert_eq(rf_bus_bytes(rf_collective_kind_of("allgather", ""), 800, 8), 700);
    cr_assert_eq(rf_bus_bytes(rf_collective_kind_of("reduce_scatter", ""), 800, 8), 700);
    cr_assert_eq(rf_bus_bytes(rf_collective_kind_of("alltoall", ""), 800, 4), 600);
    cr_assert_eq(rf_bus_bytes(rf_collective_kind_of("broadcast", ""), 800, 8), 800);
    cr_assert(!rf_is_known(rf_bus_bytes(rf_collective_kind_of("allreduce", ""), 800, RF_UNKNOWN)));
    cr_assert(!rf_is_known(rf_bus_bytes(rf_collective_kind_of("broadcast", ""), 800, 1)));
}

Test(collectives, a_healthy_job_blames_nobody)
{
    for (long seed = 0; seed < 30; seed++) {
        JOB(job, .ranks = 2 + (int)seed % 7, .shift_s = (double)(seed % 3) * 0.0137, .seed = seed);
        cr_assert_eq(late_rank_of(&job), -1, "seed %ld", seed);
        cr_assert_eq(job.found.total.paired_calls, job.found.total.calls, "seed %ld", seed);
        cr_assert_neq(job.found.verdict, RF_LINK_IS_SLOW);
    }
}

Test(collectives, a_late_rank_is_named_and_its_delay_is_not_the_links)
{
    JOB(job, .ranks = 8, .late_rank = 5, .late_s = 4e-3);
    cr_assert_eq(late_rank_of(&job), 5);
    cr_assert_eq(job.found.late.as_late_count, 0);
    assert_near(job.found.by_lane[0].for_late_s, job.true_wait_s, 0.001);
    assert_contains(job.ranks.why.text, "48 collectives take");
    assert_contains(job.ranks.why.text, "its own card is idle for 192 ms more");
    cr_assert_eq(job.found.by_lane[5].wait_s, 0);

    const struct rf_collective_total *row = job.found.items;
    cr_assert(job.found.count == 1 && row->calls == 8 * CALLS && row->ranks_seen == 8);
    assert_near(row->bus_bytes_per_s, 350e9, 0.01);
    assert_near(row->pct_of_link, 100 * 350.0 / 450, 0.01);
    cr_assert(!row->is_lower_bound && job.found.verdict == RF_LINK_IS_FINE);
    cr_assert_str_empty(job.ranks.unseen);
}

Test(collectives, a_slow_link_is_blamed_only_with_every_rank_and_a_known_link)
{
    JOB(all, .ranks = 4, .slower_s = 10e-3);
    cr_assert(all.found.verdict == RF_LINK_IS_SLOW && late_rank_of(&all) == -1);

    JOB(some, .ranks = 4, .seen = 2, .late_rank = 3, .late_s = 10e-3);
    cr_assert(some.found.verdict == RF_LINK_UNJUDGED && some.found.items->is_lower_bound);
    cr_assert_eq(late_rank_of(&some), -1);
    cr_assert_str_eq(some.ranks.unseen, "2-3");
    cr_assert_str_empty(some.ranks.silent);

    JOB(one, .ranks = 4, .seen = 1, .slower_s = 10e-3);
    cr_assert(one.found.verdict == RF_LINK_UNJUDGED && one.found.items->is_lower_bound);
    cr_assert(!rf_is_known(one.found.items->wait_s) && !rf_is_known(one.found.total.wait_s));
    assert_near(one.found.items->bus_bytes_per_s, 150e6 / 10.5e-3, 0.01);

    JOB(far, .ranks = 4, .slower_s = 10e-3, .spans_nodes = true);
    cr_assert(far.found.verdict == RF_LINK_UNJUDGED && !rf_is_known(far.found.items->pct_of_link));
}

Test(collectives, the_link_is_the_cards_own_unless_a_bridge_is_optional)
{
    JOB(job, .ranks = 2, .spans_nodes = true);
    job.run->processes[0].host = job.run->processes[1].host = "node";
    judge(&job, "l40s");
    cr_assert_str_eq(job.found.items->link, "pcie");
    cr_assert_eq(job.found.items->link_bytes_per_s, 32e9);
    judge(&job, "h100-pcie");
    cr_assert_null(job.found.items->link);
    job.run->processes[1].host = "another";
    job.run->processes[0].node_cards = job.run->processes[1].node_cards = 8;
    judge(&job, "h100-sxm");
    cr_assert_null(job.found.items->link);
}

Test(collectives, shifted_and_drifting_clocks_change_nothing)
{
    /* Among them are a layer's time and a step's. */
    static const double shifts_s[] = {60e-6, 400e-6, 3.55e-3, -3.55e-3, 49.6e-3, -0.19, 3600};
    for (long seed = 0; seed < 20 * (long)RF_COUNT(shifts_s); seed++) {
        JOB(job, .ranks = 2, .late_rank = 1, .late_s = 1e-3, .drift = 30e-6, .seed = seed,
            .shift_s = shifts_s[seed / 20], .is_bare = seed % 2);
        cr_assert_eq(late_rank_of(&job), 1, "seed %ld", seed);
        cr_assert_eq(job.found.total.paired_calls, 2 * CALLS, "seed %ld", seed);
        assert_near(job.found.by_lane[0].wait_s, job.true_wait_s, 0.005);
    }
}

Test(collectives, calls_that_another_rank_missed_stay_unpaired)
{
    for (long seed = 0; seed < 40; seed++) {
        const int skipped = 1 + (int)seed % 5;
        JOB(job, .ranks = 2, .late_rank = 0, .late_s = 1e-3, .skipped = skipped, .lost = 20,
            .shift_s = seed % 2 ? 7.3 : 0, .seed = seed);
        cr_assert_eq(job.found.total.paired_calls, 2 * (CALLS - 2 * skipped - 1), "seed %ld", seed);
        cr_assert_eq(late_rank_of(&job), 0);
    }
}

Test(collectives, one_late_start_makes_no_straggler)
{
    JOB(job, .ranks = 4, .late_rank = 2, .first_late_s = 1);
    cr_assert_eq(late_rank_of(&job), -1);
    assert_near(job.found.total.wait_s, 3, 0.01);
}

Test(collectives, waiting_that_is_hidden_makes_no_straggler)
{
    JOB(job, .ranks = 4, .late_rank = 2, .late_s = 1e-3);
    cr_assert_eq(late_rank_of(&job), 2);
    RF_EACH (slice, job.run->slices, job.run->slice_count)
        slice->exposed_communication_s = 1e-3;
    judge(&job, "h100-sxm");
    cr_assert(late_rank_of(&job) == -1 && job.found.total.wait_s > 0.1);
}

Test(collectives, recordings_of_different_steps_are_not_paired)
{
    JOB(job, .ranks = 2, .late_rank = 1, .late_s = 1e-3, .shift_s = 30, .odd_ranks_step = 100);
    cr_assert(job.found.total.paired_calls == 0 && !rf_is_known(job.found.items->wait_s));
    cr_assert_eq(late_rank_of(&job), -1);
}

Test(collectives, sends_and_receives_are_not_paired)
{
    JOB(job, .ranks = 2, .late_rank = 1, .late_s = 1e-3, .name = "send");
    cr_assert(job.found.total.paired_calls == 0 && job.found.point_to_point_calls == 2 * CALLS);
    cr_assert_eq(late_rank_of(&job), -1);
}

Test(collectives, a_rank_that_moves_more_is_not_taken_to_wait)
{
    JOB(job, .ranks = 2, .late_rank = 1, .late_s = 1e-3, .name = "all_to_allv");
    RF_EACH (c, job.run->collectives, job.run->collective_count)
        c->bytes /= 1 + c->kernel;
    judge(&job, "h100-sxm");
    cr_assert(job.found.total.paired_calls == 0 && late_rank_of(&job) == -1);
}

Test(collectives, calls_from_before_the_recording_pair_without_their_size_or_group)
{
    JOB(job, .ranks = 2, .late_rank = 1, .late_s = 1e-3);
    for (int i = 0; i < 10; i += 2) {
        struct rf_collective *c = &job.run->collectives[i];
        c->scope = -1;
        c->group = NULL;
        c->bytes = c->ranks = RF_UNKNOWN;
    }
    judge(&job, "h100-sxm");
    cr_assert(job.found.count == 2 && job.found.total.paired_calls == 2 * CALLS);
    const struct rf_collective_total *row = &job.found.items[1];
    cr_assert(row->calls == 5 && row->wait_s > 0 && !rf_is_known(row->bus_bytes_per_s));
}

Test(collectives, groups_are_kept_apart_whether_or_not_they_are_named)
{
    for (long seed = 0; seed < 40; seed++) {
        const int late_rank = (int)(seed / 4) % 8;
        JOB(job, .ranks = 8, .group_ranks = 2, .late_rank = late_rank, .late_s = 1e-3,
            .is_bare = seed % 2, .shift_s = seed % 4 < 2 ? 0 : 1.1, .seed = seed);
        cr_assert_eq(late_rank_of(&job), late_rank, "seed %ld", seed);
        cr_assert_eq(job.found.late.waiter->process, late_rank ^ 1, "seed %ld", seed);
        cr_assert_eq(job.found.count, seed % 2 ? 1 : 4);
    }
}

Test(collectives, ranks_of_two_unnamed_groups_are_not_paired_by_their_rhythm)
{
    for (long seed = 0; seed < 40; seed++) {
        JOB(job, .ranks = 4, .group_ranks = 2, .is_bare = true, .shift_s = 1.1, .seed = seed);
        size_t kept = 0; /* of ranks 0 and 2, of which the first always waits for rank 1 */
        RF_EACH (c, job.run->collectives, job.run->collective_count) {
            c->start_unix_s -= c->kernel == 0 ? 1e-3 : 0;
            c->seconds += c->kernel == 0 ? 1e-3 : 0;
            if (c->kernel % 2 == 0)
                job.run->collectives[kept++] = *c;
        }
        job.run->collective_count = kept;
        judge(&job, "h100-sxm");
        cr_assert(job.found.total.paired_calls == 0 && late_rank_of(&job) == -1, "seed %ld", seed);
    }
}

Test(collectives, the_late_one_of_1024_ranks_with_their_own_clocks_is_found)
{
    JOB(job, .ranks = MOST_RANKS, .late_rank = 777, .late_s = 1e-3, .shift_s = 0.0123);
    cr_assert_eq(late_rank_of(&job), 777);
    cr_assert_eq(job.found.total.paired_calls, MOST_RANKS * CALLS);
    cr_assert_null(job.found.items->link);
}
