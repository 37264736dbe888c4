#include "analysis/lanes.h"
#include "analysis/made_run.h"
#include "analysis/ranks.h"
#include "analysis/utilisation.h"
#include "support/support.h"

SUITE(job_findings);

static struct rf_run *job_of(int ranks)
{
    struct rf_run *run = made_run("profile");
    for (int rank = 0; rank < ranks; rank++) {
        struct rf_process *process = rank == 0 ? run->processes : rf_run_add_process(run);
        process->rank = rank;
        process->ranks = ranks;
    }
    return run;
}

/* The run's arena owns them. Its kernels have no roofs. */
static struct rf_lanes lanes_of(struct rf_run *run)
{
    static const struct rf_roofs no_roofs;
    struct rf_error err;
    struct rf_groups groups;
    struct rf_lanes lanes;
    cr_assert_eq(rf_groups_build(run, true, &groups, &err), RF_OK);
    cr_assert_eq(rf_lanes_build(run, &groups, &no_roofs, &run->arena, &lanes, &err), RF_OK);
    rf_groups_free(&groups);
    return lanes;
}

static bool waits(const struct rf_run *run, const struct rf_slice *s)
{
    const double rank = run->processes[s->process].rank;
    for (const struct rf_slice *p = run->slices; p < run->slices + run->slice_count; p++)
        if (p->counting_s > 0 && rf_is_known(rank) && run->processes[p->process].rank != rank &&
            p->start_unix_s < s->start_unix_s + s->seconds &&
            s->start_unix_s < p->start_unix_s + p->seconds)
            return true;
    return false;
}

Test(job_findings, a_slice_is_disturbed_exactly_when_another_rank_counts_during_it)
{
    enum { PROCESSES = 4 };
    for (long seed = 0; seed < 300; seed++) {
        srand48(seed);
        struct rf_run *run = job_of(PROCESSES);
        run->processes[3].rank = ((double[]){3, 0, RF_UNKNOWN})[seed % 3];
        for (int i = 0; i < 10 * PROCESSES; i++) {
            const bool is_late = i < PROCESSES; /* so that every lane has some time left */
            *rf_run_add_slice(run) =
                (struct rf_slice){.process = i % PROCESSES,
                                  .start_unix_s = is_late ? 1000 : (double)(lrand48() % 100),
                                  .seconds = (double)(1 + lrand48() % 20),
                                  .counting_s = !is_late && lrand48() % 5 == 0};
        }
        double disturbed_s[PROCESSES] = {0};
        for (const struct rf_slice *s = run->slices; s < run->slices + run->slice_count; s++)
            disturbed_s[s->process] += waits(run, s) ? s->seconds : s->counting_s;
        const struct rf_lanes lanes = lanes_of(run);
        for (int i = 0; i < PROCESSES; i++)
            cr_assert_eq(lanes.first_of_process[i]->disturbed_s, disturbed_s[i], "seed %ld", seed);
        rf_run_free(run);
    }
}

static void add_work(struct rf_run *run, int rank, double kernels_s, double communication_s)
{
    timed_kernel(run, "gemm", kernels_s)->process = rank;
    *rf_run_add_slice(run) = (struct rf_slice){.process = rank,
                                               .seconds = 1000,
                                               .kernels_s = kernels_s,
                                               .exposed_communication_s = communication_s,
                                               .communication_s = communication_s};
}

Test(job_findings, a_straggler_is_held_against_the_median_of_all_the_others)
{
    struct rf_run *run = job_of(203);
    for (int rank = 0; rank < 201;
         rank++) /* the others take 101 to 300 s, or 200.5 at the median */
        add_work(run, rank, rank == 0 ? 401 : 100 + rank, 0);
    const struct rf_lanes lanes = lanes_of(run);
    const struct rf_ranks ranks = rf_ranks_of(run, &lanes, false, &run->arena);
    cr_assert_eq(ranks.straggler->process, 0);
    assert_contains(ranks.why.text, "100% longer");
    cr_assert_str_eq(ranks.silent, "201-202");
    rf_run_free(run);
}

Test(job_findings, the_rank_that_does_not_wait_is_the_straggler_and_the_parts_add_up)
{
    struct rf_run *run = job_of(3);
    for (int rank = 0; rank < 3; rank++)
        add_work(run, rank, 500, rank == 1 ? 100 : 400);
    const struct rf_lanes lanes = lanes_of(run);
    cr_assert_eq(rf_ranks_of(run, &lanes, false, &run->arena).straggler->process, 1);

    struct rf_wall_share shares[RF_PART_COUNT];
    cr_assert_eq(rf_wall_shares(&lanes.total, shares), 4);
    cr_assert(shares[0].part == RF_IDLE && shares[0].pct == 20 && shares[1].seconds == 900);
    cr_assert(shares[3].part == RF_UNJUDGED && shares[3].pct == 50);
    const struct rf_job_totals totals = rf_job_totals_of(run, &lanes, &run->arena);
    cr_assert_eq(totals.use.c2c, 0.6);
    cr_assert(!rf_is_known(totals.use.hfu_pct) && !rf_is_known(totals.energy_j));
    rf_run_free(run);
}
