/* Graphs, which by default are only timed, and kernel replay, which counts them. */
#include "profile/profiled.h"

SUITE(profile_replay);

static json_t *replayed(const char *settings, const char *scenario)
{
    return profiled(text_of(MAY_REPLAY "%s", settings), "--replay", scenario);
}

Test(profile_replay, by_default_a_graph_is_only_timed_and_borrows_from_its_warm_up)
{
    const json_t *report = profiled("", "", "warmed-up-graph");
    assert_work(report, "gemm", 20, 20 * GEMM_OPS);
    assert_work(report, "sgemm", 20, 20 * SGEMM_OPS);
    cr_assert_eq(counts_made(), 3);
    cr_assert_eq(total_of(report, "counted_pct"), 100);
}

Test(profile_replay, a_graph_with_no_warm_up_is_told_how_to_get_counts)
{
    const json_t *gemm = kernel_of(profiled("", "", "graph 10"), "large_gemm");
    assert_near(number_in(gemm, "seconds"), 20e-3, 0.003);
    cr_assert(has_note(gemm, "--replay counts within graphs") && !json_object_get(gemm, "ops"));
    cr_assert_eq(counts_made(), 0);
}

Test(profile_replay, a_delay_that_leaves_out_the_warm_up_is_named)
{
    const json_t *report = profiled("", "--delay 4", "warmed-up-graph 5");
    cr_assert(has_note(kernel_of(report, "gemm"), "--delay left out the warm-up"));
}

Test(profile_replay, replay_takes_every_set_from_one_launch_and_its_risk_is_told)
{
    const struct ran ran = profile(MAY_REPLAY, "--replay", "mixed 1");
    assert_contains(ran.err, "may undo");
    const json_t *report = report_of("run.json");
    assert_work(report, "int8_gemm", 1, 2 * GEMM_OPS);
    assert_work(report, "sgemm", 1, SGEMM_OPS);
    cr_assert_eq(replays_made(), 3);
}

/* The card has just under 80 GiB. */
Test(profile_replay, a_card_without_room_for_a_copy_is_counted_in_single_passes)
{
    assert_work(replayed("DOUBLE_FREE_MIB=40900", "mixed 5"), "sgemm", 5, 5 * SGEMM_OPS);
    cr_assert_eq(replays_made(), 0);
    const json_t *report = replayed("DOUBLE_FREE_MIB=40900", "graph 10");
    cr_assert(has_note(kernel_of(report, "large_gemm"), "1 GiB more"));
    cr_assert_eq(counts_made(), 0);
    replayed("DOUBLE_FREE_MIB=42000", "mixed 5");
    cr_assert_eq(replays_made(), 3);
}

Test(profile_replay, a_graph_that_would_not_fit_the_budget_is_refused)
{
    const json_t *report = replayed("", "large-graph");
    cr_assert(has_note(kernel_of(report, "layer"), "too large for the counting budget"));
    cr_assert_eq(counts_made(), 0);
    cr_assert_eq(sum_of(report, "layer", "launches"), 8000);
}

Test(profile_replay, a_graph_is_reported_kernel_by_kernel_and_nothing_is_counted_in_capture)
{
    const char *const outcomes[] = {"", "DOUBLE_CORRELATION=wrong-in-graphs",
                                    "DOUBLE_FAIL=cuptiGetGraphExecId", "DOUBLE_COUNTED_SPEED=1.25"};
    for (size_t i = 0; i < RF_COUNT(outcomes); i++) {
        const json_t *report = replayed(outcomes[i], "graph 10");
        assert_work(report, "large_gemm", 10, 10 * GEMM_OPS);
        assert_work(report, "small_gemm", 10, 7 * GEMM_OPS);
        assert_near(number_in(kernel_of(report, "add"), "dram_bytes"), 20 * 3.35e9, 1e-9);
        cr_assert(has_note(kernel_of(report, "beside_capture"), "being captured"));
        cr_assert_eq(total_of(report, "lost_launches"), 0);
        cr_assert_leq(total_of(report, "launches"), 11);
        cr_assert_eq(counts_made(), strstr(outcomes[i], "SPEED") ? 12 : 4);
    }
}

Test(profile_replay, graph_counts_in_another_order_go_only_where_the_shape_settles_them)
{
    const json_t *report = replayed("DOUBLE_RANGES=reversed", "graph 10");
    assert_work(report, "large_gemm", 10, 0);
    assert_work(report, "small_gemm", 10, 0);
    cr_assert(has_note(kernel_of(report, "large_gemm"), "could not be told"));
    assert_near(number_in(kernel_of(report, "add"), "dram_bytes"), 20 * 3.35e9, 1e-9);
}

Test(profile_replay, a_graph_launched_once_is_timed)
{
    const json_t *gemm = kernel_of(replayed("", "graph 1"), "large_gemm");
    assert_near(number_in(gemm, "seconds"), 2e-3, 0.003);
    cr_assert(has_note(gemm, "from its second launch"));
}

Test(profile_replay, a_graph_that_communicates_is_never_replayed_and_borrows_from_its_warm_up)
{
    const json_t *report = replayed("", "communicating-graph");
    cr_assert_eq(counts_made(), 3);
    assert_work(report, "resized", 11, 0.5 * GEMM_OPS);
    assert_work(report, "warmed_up", 11, 11 * GEMM_OPS);
    assert_work(report, "cold", 10, 0);
    cr_assert(has_note(kernel_of(report, "cold"), "its graph has communication"));
}

Test(profile_replay, an_updated_graph_is_traced_again_before_it_is_counted)
{
    assert_work(replayed("", "updated-graph"), "gemm", 10, 10 * GEMM_OPS);
    cr_assert_eq(sum_of(replayed("", "updated-graph nccl"), "gemm", "launches"), 1);
    cr_assert_eq(counts_made(), 0);
}

Test(profile_replay, a_graphs_kernels_that_come_without_times_are_told)
{
    cr_assert(has_note(profiled("DOUBLE_RECORDS=timeless-nodes", "--time-only", "graph 10"),
                       "30 kernels came without times"));
}
