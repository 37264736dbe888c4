/* Jobs of several ranks, under Open MPI and under the variables of torchrun and Slurm. */
#include "profile/profiled.h"

#define MPIRUN "mpirun --allow-run-as-root --oversubscribe --bind-to none -np 3 "

SUITE(profile_ranks);

static size_t ranks_with_counts(const json_t *report)
{
    const json_t *rows = json_object_get(report, "kernels");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += fabs(number_in(json_array_get(rows, i), "ops") / (1e4 * GEMM_OPS) - 1) < 1e-9;
    return count;
}

Test(profile_ranks, inside_mpirun_each_rank_has_a_file_and_report_merges_them)
{
    const struct ran ran = shell("DOUBLE_LOG=log " ON_CARDS MPIRUN RAFTER
                                 " profile -o 'r%%r-%%h.json' -- " PROGRAM " rank");
    assert_exit(ran, 0);
    cr_assert(!strstr(ran.err, "roofs first"), "it benched under a launcher");
    cr_assert_eq(counts_made(), 1);
    cr_assert_eq(line_count(shell("ls r[012]-$(uname -n).json").out), 3);
    cr_assert_eq(ranks_with_counts(report_of("r1-*")), 0);

    const json_t *report = report_of("r2-* r0-* r1-* --save job.json");
    cr_assert_eq(ranks_with_counts(report), 3);
    cr_assert_eq(json_array_size(json_object_get(report, "totals")), 1);
    cr_assert(!has_note(report, "STRAGGLER") && !has_note(report, "SILENT"));
    /* The 20 s that the others waited for rank 0's count are left out. */
    assert_near(total_of(report, "c2c"), 1, 0.02);
    assert_near(total_of(report, "hfu_pct"), 25, 0.02);
    cr_assert_eq(ranks_with_counts(report_of("job.json")), 3);
    cr_assert(has_note(report_of("r0-* r2-*"), "no GPU work from rank 1 of 3"));
}

Test(profile_ranks, outside_mpirun_counts_are_lent_before_the_files_are_written)
{
    const struct ran ran = shell("DOUBLE_LOG=log " ON_CARDS RAFTER
                                 " profile -o 'r%%r.json' -- " MPIRUN PROGRAM " rank");
    assert_exit(ran, 0);
    cr_assert(!strstr(ran.err, "roofs first"), "it benched under a launcher");
    cr_assert_eq(counts_made(), 1);
    cr_assert_str_eq(shell("ls -A | grep -v '^\\.\\(out\\|err\\)'").out,
                     "log\nr0.json\nr1.json\nr2.json\n");
    cr_assert_eq(ranks_with_counts(report_of("r2.json")), 1);
    cr_assert_eq(number_in(kernel_of(report_of("r2.json"), "gemm"), "rank"), 2);
}

/* Starts three ranks as torchrun would. */
static json_t *job(const char *options, const char *rank_command)
{
    const struct ran ran = shell(": >log; DOUBLE_LOG=log " ON_CARDS RAFTER
                                 " profile --no-bench -o run.json %s -- sh -c 'for r in 0 1 2; do "
                                 "(export RANK=$r WORLD_SIZE=3; %s) & done; wait'",
                                 options, rank_command);
    assert_exit(ran, 0);
    return report_of("run.json");
}

Test(profile_ranks, the_straggler_is_named_whether_its_kernels_or_its_host_are_slow)
{
    const json_t *slow = job("", PROGRAM " rank 2");
    cr_assert(has_note(slow, "STRAGGLER: rank 2") && has_note(slow, "took 50% longer"));
    cr_assert_eq(number_in(row_of(slow, "processes", "status", "straggler"), "rank"), 2);
    const json_t *idle = job("", PROGRAM " rank 1idle");
    cr_assert(has_note(idle, "STRAGGLER: rank 1") && has_note(idle, "the others wait for it"));
}

Test(profile_ranks, a_rank_with_no_gpu_work_is_named_silent)
{
    cr_assert(has_note(job("", "[ $r = 1 ] || " PROGRAM " rank"), "no GPU work from rank 1 of 3"));
    assert_exit(shell("RANK=1 WORLD_SIZE=2 " RAFTER " profile -o idle.json -- true"), 0);
    const json_t *report = report_of("idle-rank1.json");
    cr_assert_eq(number_in(row_of(report, "processes", "status", "silent"), "rank"), 1);
}

Test(profile_ranks, a_compile_server_is_no_silent_process_unless_its_rank_did_nothing_else)
{
    const json_t *report = job("", PROGRAM " idle; [ $r = 1 ] || " PROGRAM " rank");
    cr_assert_eq(json_array_size(json_object_get(report, "processes")), 3);
    cr_assert_eq(number_in(row_of(report, "processes", "status", "silent"), "rank"), 1);
    assert_exit(profile_after_trial("", "", "once"), 0);
    cr_assert_eq(json_array_size(json_object_get(report_of("run.json"), "processes")), 1);
}

Test(profile_ranks, other_ranks_count_when_told)
{
    job("--count-ranks all", PROGRAM " rank");
    cr_assert_eq(counts_made(), 3);
    const json_t *rows = json_object_get(job("--count-ranks 1-2", PROGRAM " rank"), "processes");
    for (size_t rank = 0; rank < 3; rank++)
        cr_assert_eq(number_in(json_array_get(rows, rank), "counted_launches"), rank > 0);
}

Test(profile_ranks, a_slurm_step_has_ranks_and_a_batch_script_has_none)
{
    const char *const command = RAFTER " profile --no-bench -o run.json -- " PROGRAM " once";
    shell("SLURM_PROCID=0 SLURM_NTASKS=8 " ON_CARDS "%s", command);
    cr_assert(!has_note(report_of("run.json"), "SILENT"));
    shell("SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 " ON_CARDS "%s", command);
    cr_assert(has_note(report_of("run-rank5.json"), "rank 0-4, 6-7 of 8"));
}

Test(profile_ranks, two_jobs_are_not_merged)
{
    job("", PROGRAM " rank");
    shell("cp run.json other.json");
    cr_assert_eq(json_array_size(json_object_get(report_of("run.json other.json"), "totals")), 2);
}

Test(profile_ranks, child_processes_are_followed_however_they_start)
{
    const json_t *report = profiled("", "", "children");
    cr_assert_eq(json_array_size(json_object_get(report, "processes")), 3);
    cr_assert_eq(sum_of(report, "gemm", "launches"), 3 + 2 + 5);
    assert_near(sum_of(report, "gemm", "ops"), 10 * GEMM_OPS, 1e-9);
}
