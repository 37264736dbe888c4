/* Which launches are counted, and which they stand for. The doubles abort on a count that is made
 * during a capture, beside another thread's work, or with communication in flight. */
#include "profile/profiled.h"

SUITE(profile_counting);

Test(profile_counting, every_launch_call_is_seen_with_or_without_symbol_names)
{
    const char *const counted[] = {"plain",       "plain_ptsz",       "ex",          "ex_ptsz",
                                   "cooperative", "cooperative_ptsz", "from_library"};
    for (int has_names = 0; has_names < 2; has_names++) {
        const json_t *report =
            profiled(has_names ? "" : "DOUBLE_NO_SYMBOL_NAMES=1", "", "every-call");
        for (size_t i = 0; i < RF_COUNT(counted); i++) {
            assert_work(report, counted[i], 3, 3 * GEMM_OPS);
            cr_assert_str_eq(text_in(kernel_of(report, counted[i]), "grid"), "8,4,2");
            cr_assert_str_eq(text_in(kernel_of(report, counted[i]), "block"), "32,2,1");
            cr_assert_eq(number_in(kernel_of(report, counted[i]), "shared_bytes"), 1536);
        }
        assert_work(report, "packed", 6, 4.5 * GEMM_OPS);
        assert_work(report, "legacy", 9, 0);
        cr_assert_eq(rows_of(report, "refused"), 0);
        cr_assert_eq(total_of(report, "launches"), 36);
        cr_assert_eq(total_of(report, "lost_launches"), 0);
    }
}

Test(profile_counting, a_launch_across_cards_is_timed_on_each_and_not_counted)
{
    const json_t *report = profiled("", "", "across-cards");
    cr_assert_eq(rows_of(report, "both"), 2);
    cr_assert(has_note(kernel_of(report, "both"), "across several cards"));
    cr_assert_eq(total_of(report, "lost_launches"), 0);
}

Test(profile_counting, problem_sizes_on_one_grid_are_told_apart_and_addresses_are_not)
{
    const json_t *report = profiled("", "", "persistent");
    cr_assert_eq(counts_made(), 2);
    cr_assert_eq(rows_of(report, "persistent"), 2);
    assert_near(number_in(first_row(report, "kernels"), "ops"), 5 * GEMM_OPS, 1e-9);
    assert_work(report, "persistent", 20, 15 * GEMM_OPS);
}

Test(profile_counting, namesakes_are_counted_apart_even_under_a_reused_handle)
{
    const json_t *report = profiled("", "", "namesakes");
    cr_assert_eq(rows_of(report, "fusion"), 3);
    assert_work(report, "fusion", 9, 3 * 1.75 * GEMM_OPS);
}

Test(profile_counting, one_launch_that_cannot_be_counted_does_not_end_the_counting)
{
    const json_t *report = profiled("DOUBLE_UNCOUNTABLE=plain_ptsz", "", "every-call");
    cr_assert(has_note(kernel_of(report, "plain_ptsz"), "saw no kernel"));
    cr_assert_eq(rows_of(report, "plain_ptsz"), 2);
    assert_work(report, "packed", 6, 4.5 * GEMM_OPS);
}

Test(profile_counting, a_cupti_that_can_deadlock_when_paused_only_times)
{
    const json_t *gemm = kernel_of(profiled("DOUBLE_CUPTI_VERSION=130000", "", "steps 3"), "gemm");
    cr_assert(has_note(gemm, "13.0.85") && number_in(gemm, "launches") == 3);
}

Test(profile_counting, endless_seeds_cost_few_counts_and_make_one_row)
{
    const json_t *report = profiled("", "", "seeds 5000");
    cr_assert_leq(counts_made(), 10);
    cr_assert_eq(rows_of(report, "dropout"), 1);
    assert_near(sum_of(report, "dropout", "dram_bytes"), 5000 * 0.05 * 3.35e9, 1e-9);
    cr_assert_leq(json_array_size(json_object_get(parse_json(read_file("run.json")), "kernels")),
                  2);
}

Test(profile_counting, a_group_that_varies_is_counted_again_and_an_outlier_is_left_uncounted)
{
    const json_t *report = profiled("", "", "experts");
    assert_work(report, "expert", 201, 115 * GEMM_OPS);
    cr_assert_leq(counts_made(), 8);
    assert_near(total_of(report, "counted_pct"), 100 * 230.0 / 240, 0.001);
    cr_assert(has_note(json_array_get(json_object_get(report, "kernels"), 2), "over 10% from"));
    cr_assert(has_note(report, "HFU is a lower bound"));
}

Test(profile_counting,
     a_card_that_is_faster_alone_needs_three_counts_and_a_far_faster_one_gets_none)
{
    const json_t *report = profiled("DOUBLE_COUNTED_SPEED=1.25", "", "steps 60");
    assert_work(report, "gemm", 60, 60 * GEMM_OPS);
    assert_near(sum_of(report, "gemm", "seconds"), 0.12, 0.003);
    cr_assert_eq(counts_made(), 3 + 3 + 1); /* and a SASS set for the add */
    cr_assert_lt(total_of(profiled("DOUBLE_COUNTED_SPEED=2", "", "steps 60"), "counted_pct"), 5);
}

Test(profile_counting, autotuning_leaves_budget_for_the_real_work)
{
    const json_t *report = profiled("DOUBLE_COUNT_MS=20", "--budget 2", "autotune");
    cr_assert_leq(counts_made(), 101);
    assert_work(report, "gemm", 50, 50 * GEMM_OPS);
    cr_assert_eq(sum_of(report, NULL, "launches"), 9100);
    cr_assert_eq(rows_of(report, NULL), 3002);
    cr_assert_lt(line_count(shell(RAFTER " report run.json").out), 100);
}

Test(profile_counting, counting_stops_when_the_budget_is_spent)
{
    const json_t *report = profiled("DOUBLE_COUNT_MS=50", "--budget 0.04", "steps 20");
    cr_assert_eq(counts_made(), 1);
    cr_assert(has_note(kernel_of(report, ADD), "raise --budget"));
    cr_assert_eq(number_in(kernel_of(report, ADD), "launches"), 20);
}

Test(profile_counting, nothing_is_counted_while_communication_is_in_flight)
{
    const char *const cases[][2] = {{"", "late-peer"},
                                    {"", "late-peer value"},
                                    {"", "late-peer nvshmemi_barrier_on_stream"},
                                    {"--communication 'exchange\\(int'", "late-peer _Z8exchangei"}};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const json_t *report = profiled("", cases[i][0], cases[i][1]);
        assert_work(report, "only_in_flight", 1, 0);
        cr_assert(has_note(kernel_of(report, "only_in_flight"), "in flight"));
        assert_work(report, "also_later", 2, 2 * GEMM_OPS);
    }
}

Test(profile_counting, unverified_rules_of_cupti_may_go_either_way)
{
    const char *const outcomes[] = {"DOUBLE_CORRELATION=other", "DOUBLE_RANGES=need-push",
                                    "DOUBLE_RANGES=fail-unpushed"};
    for (size_t i = 0; i < RF_COUNT(outcomes); i++) {
        const json_t *report = profiled(outcomes[i], "", "steps 20");
        cr_assert_eq(sum_of(report, "gemm", "launches"), 20);
        cr_assert_geq(sum_of(report, "gemm", "ops"), 18.999 * GEMM_OPS, "%s", outcomes[i]);
        cr_assert_eq(total_of(report, "lost_launches"), 0);
    }
    const json_t *report = profiled("DOUBLE_RECORDS=end-with-a-count", "", "steps 20");
    cr_assert(has_note(report, "records stopped coming") && total_of(report, "lost_launches") > 30);
}

Test(profile_counting, dram_counters_that_a_mig_slice_lacks_are_unknown_and_not_zero)
{
    const char *const ways[] = {"DOUBLE_SHARED_UNITS=nan", "DOUBLE_SHARED_UNITS=refused"};
    for (size_t i = 0; i < RF_COUNT(ways); i++) {
        const json_t *gemm = kernel_of(profiled(ways[i], "", "steps 5"), "gemm");
        assert_near(number_in(gemm, "ops"), 5 * GEMM_OPS, 1e-9);
        cr_assert(!json_object_get(gemm, "dram_bytes") && !json_object_get(gemm, "bound"));
    }
}

/* Whatever fails, the program finishes, and no figure is wrong. */
Test(profile_counting, a_failure_of_any_call_in_the_library_leaves_the_program_unharmed)
{
    profiled("DOUBLE_LOG_SITES=1", "", "overlap");
    char *calls =
        (char *)shell("sed -n 's/^site \\([^@]*\\).*/\\1/p' log | sort -u | grep -E "
                      "'^(cupti|nvml|cuDevice(Get|Total)|cuDriver|cuCtxGet|cuEvent|cuFunc)'")
            .out;
    cr_assert_gt(line_count(calls), 40);
    for (const char *call; *(call = strsep(&calls, "\n"));) {
        const struct ran ran =
            profile(text_of("DOUBLE_FAIL=%s DOUBLE_FAIL_WITH=999", call), "", "overlap");
        cr_assert(ran.status == 0 && strcmp(ran.out, "finished\n") == 0, "%s: %s", call, ran.err);
        const json_t *report = report_of("run.json");
        const json_t *rows = json_object_get(report, "kernels");
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            cr_assert(!(fabs(number_in(row, "ops") / number_in(row, "launches") - GEMM_OPS) > 1),
                      "%s", call);
        }
        cr_assert(sum_of(report, "gemm", "launches") == 20 ||
                      json_array_size(json_object_get(report, "notes")) > 0,
                  "%s lost launches in silence", call);
    }
}

Test(profile_counting, a_kernel_that_was_not_instrumented_is_not_said_to_do_no_arithmetic)
{
    const json_t *report = profiled("DOUBLE_UNINSTRUMENTED=1", "", "steps 3");
    cr_assert(!rf_is_known(number_in(kernel_of(report, ADD), "ops")));
    cr_assert_gt(number_in(kernel_of(report, ADD), "dram_bytes"), 0);
    assert_work(report, "gemm", 3, 3 * GEMM_OPS);
}

Test(profile_counting, arguments_that_change_nothing_stop_drawing_first_counts)
{
    const json_t *report = profiled("", "", "loose-arguments optimizer");
    cr_assert_eq(counts_made(), 1 + 4);
    assert_work(report, "optimizer", 400, 400 * 0.05 * GEMM_OPS);
    cr_assert_eq(
        number_in(row_of(parse_json(read_file("run.json")), "kernels", "name", "optimizer"),
                  "argument_sets"),
        40);
}

Test(profile_counting, the_unused_dimensions_of_pytorchs_strided_kernels_make_no_groups)
{
    const json_t *report =
        profiled("", "", "loose-arguments _ZN2at6native18elementwise_kernelILi128ELi4EiEEviT1_");
    cr_assert_eq(counts_made(), 1 + 1);
    cr_assert_eq(rows_of(report, NULL), 1 + 1);
    cr_assert_eq(total_of(report, "counted_pct"), 100);
}

Test(profile_counting, the_wait_for_queued_work_is_not_charged_to_the_budget)
{
    const json_t *report = profiled("DOUBLE_QUEUED_MS=4000", "", "once");
    cr_assert_eq(counts_made(), 1);
    cr_assert_lt(total_of(report, "counting_s"), 4);
}

Test(profile_counting, a_count_does_not_wait_for_good_behind_an_unknown_kernel_that_waits)
{
    const json_t *report = profiled("", "--kernel 'flight|later'", "late-peer persistent_server");
    cr_assert(has_note(kernel_of(report, "only_in_flight"), "did not end while rafter waited"));
    assert_work(report, "also_later", 2, 2 * GEMM_OPS);
}

Test(profile_counting, records_that_come_late_do_not_end_the_counting)
{
    const json_t *report = profiled("DOUBLE_RECORDS=late", "", "mixed 20");
    cr_assert_eq(total_of(report, "counted_pct"), 100);
    cr_assert_eq(total_of(report, "lost_launches"), 0);
    assert_work(report, "sgemm", 20, 20 * SGEMM_OPS);
}

Test(profile_counting, records_that_never_come_in_time_end_it_after_three_tries)
{
    const json_t *report = profiled("DOUBLE_RECORDS=late DOUBLE_LATE_FLUSHES=1e9", "", "mixed 20");
    cr_assert_eq(counts_made(), 3); /* those that had no traced launch before them */
    assert_contains(text_in(first_row(parse_json(read_file("run.json")), "processes"), "uncounted"),
                    "records stopped coming");
    cr_assert_eq(sum_of(report, NULL, "launches"), 60);
}

Test(profile_counting, tracing_may_stay_on_during_a_count_and_no_launch_is_reported_twice)
{
    const char *const outcomes[] = {"", "DOUBLE_RECORDS=lost-while-enabled",
                                    "DOUBLE_CORRELATION=other"};
    for (size_t i = 0; i < RF_COUNT(outcomes); i++) {
        const json_t *report =
            profiled(text_of("DOUBLE_TRACED_COUNTS=1 %s", outcomes[i]), "--no-pause", "mixed 20");
        assert_work(report, "sgemm", 20, 20 * SGEMM_OPS);
        assert_near(sum_of(report, NULL, "seconds"), 60 * 2e-3, 0.003);
        cr_assert_eq(total_of(report, "lost_launches"), 0);
    }
}

Test(profile_counting, hfu_is_only_a_lower_bound_where_much_of_the_work_is_unknown)
{
    const json_t *report = profiled("DOUBLE_UNCOUNTABLE=gemm", "", "steps");
    cr_assert(!rf_is_known(total_of(report, "hfu_pct")));
    cr_assert_lt(total_of(report, "hfu_at_least_pct"), 1);
    cr_assert(!rf_is_known(total_of(profiled("", "", "steps"), "hfu_at_least_pct")));
}
