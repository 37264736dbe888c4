/* The report on a program whose every step is known: see run_step in tests/program. */
#include "profile/profiled.h"

SUITE(profile_report);

Test(profile_report, the_wall_time_is_split_as_the_program_spent_it)
{
    const json_t *report = profiled("", "", "steps 20");
    const struct {
        const char *part;
        double pct;
    } parts[] = {{"idle", 20},    {"exposed_communication", 0}, {"copies", 10},
                 {"at_roof", 40}, {"memory_headroom", 10},      {"compute_headroom", 20}};
    double sum = 0;
    for (size_t i = 0; i < RF_COUNT(parts); i++) {
        assert_near(wall_pct(report, parts[i].part), parts[i].pct, 0.005);
        sum += wall_pct(report, parts[i].part);
    }
    assert_near(sum, 100, 1e-9);
    assert_near(total_of(report, "wall_s"), 0.1, 0.005);
    assert_near(total_of(report, "hfu_pct"), 20, 0.005);
    assert_near(total_of(report, "counted_pct"), 100, 1e-9);
    cr_assert_eq(total_of(report, "launches"), 40);
    cr_assert_gt(total_of(report, "counting_s"), 0);
    cr_assert_gt(total_of(report, "tracing_cpu_s"), 0);
    cr_assert_eq(json_array_size(json_object_get(report, "notes")), 0);
}

Test(profile_report, kernels_are_ranked_by_headroom_and_surveyed_once_each)
{
    const json_t *report = profiled("", "", "steps 20");
    cr_assert_eq(counts_made(), 2 + 1); /* and a SASS set for the add */
    const json_t *gemm = first_row(report, "kernels");
    cr_assert_str_eq(text_in(gemm, "kernel"), "gemm");
    cr_assert_str_eq(text_in(gemm, "path"), "bf16:tensor");
    cr_assert_str_eq(text_in(gemm, "bound"), "compute");
    cr_assert_str_eq(text_in(gemm, "origin"), "extrapolated");
    cr_assert_str_eq(text_in(gemm, "time_origin"), "timed");
    const struct {
        const char *key;
        double value;
    } figures[] = {{"launches", 20},       {"seconds", 0.04},
                   {"ops", 20 * GEMM_OPS}, {"dram_bytes", 2e9},
                   {"intensity", 9894},    {"pct_of_roof", 50},
                   {"headroom_s", 0.02},   {"pct_of_time", 100 * 2 / 3.5},
                   {"registers", 32},      {"shared_bytes", 3072}};
    for (size_t i = 0; i < RF_COUNT(figures); i++)
        assert_near(number_in(gemm, figures[i].key), figures[i].value, 0.003);
    cr_assert_str_eq(text_in(kernel_of(report, ADD), "bound"), "dram");
    assert_near(number_in(kernel_of(report, ADD), "dram_bytes"), 20 * 3.35e9, 1e-9);
}

Test(profile_report, a_kernel_launched_once_has_the_hardware_duration_and_says_so)
{
    const json_t *report = profiled("", "", "once");
    const json_t *gemm = kernel_of(report, "gemm");
    cr_assert_str_eq(text_in(gemm, "origin"), "counted");
    cr_assert_str_eq(text_in(gemm, "time_origin"), "counted");
    cr_assert(has_note(gemm, "hardware's own counter"));
    assert_near(number_in(gemm, "seconds"), 2e-3, 0.003);
    cr_assert_eq(number_in(gemm, "shared_bytes"), 3072);
    assert_near(total_of(report, "wall_s"), 2e-3, 0.003);
    cr_assert_eq(wall_pct(report, "idle"), 0);
}

Test(profile_report, the_summary_goes_to_stderr_and_the_run_follows_the_schema)
{
    const struct ran ran = profile("", "", "nested");
    cr_assert_str_eq(ran.out, "finished\n");
    cr_assert_lt(strstr(ran.err, "Where the wall time went"),
                 strstr(ran.err, "Kernels, by headroom"));
    assert_contains(ran.err, "Where the wall time went");
    assert_exit(shell(SOURCE_DIR "/tests/support/validate-run run.json"), 0);
    const json_t *first = report_of("run.json --save again.json");
    cr_assert(json_equal(first, report_of("again.json")));
    assert_contains(shell(RAFTER " report run.json --format csv --table wall_time").out,
                    "\nidle,Idle,");
}

Test(profile_report, communication_is_timed_and_its_exposed_part_told)
{
    const json_t *report = profiled("", "", "overlap");
    assert_near(total_of(report, "communication_s"), 0.06, 0.003);
    assert_near(total_of(report, "c2c"), 1.5, 0.003);
    /* The first GEMM ran alone, to be counted. */
    assert_near(total_of(report, "exposed_communication_s"), 0.019 + 0.003, 0.01);
    const json_t *nccl = kernel_of(report, "ncclDevKernel_AllReduce_Sum_bf16_RING_LL()");
    cr_assert_str_eq(text_in(nccl, "role"), "communication");
    cr_assert_eq(number_in(nccl, "launches"), 20);
    cr_assert_eq(counts_made(), 1);
    cr_assert_eq(total_of(report, "counted_pct"), 100);
}

Test(profile_report, the_kernel_filter_takes_demangled_names_and_saves_the_other_counts)
{
    const json_t *report = profiled("", "--kernel 'add<float'", "steps 20");
    cr_assert_eq(rows_of(report, NULL), 1);
    cr_assert_eq(number_in(kernel_of(report, ADD), "launches"), 20);
    cr_assert_eq(counts_made(), 2); /* its survey and its SASS set */
    assert_near(wall_pct(report, "filtered"), 40, 0.005);
    assert_near(wall_pct(report, "idle"), 20, 0.005);
    cr_assert(has_note(profiled("", "--kernel nothing", "steps 2"), "No kernel matched"));
}

Test(profile_report, without_counter_access_it_ranks_by_time_with_the_remedy)
{
    const char *const refusers[] = {
        "cuptiProfilerInitialize", "cuptiProfilerGetCounterAvailability",
        "cuptiRangeProfilerEnable", "cuptiRangeProfilerSetConfig", "cuptiRangeProfilerStart"};
    for (size_t i = 0; i < RF_COUNT(refusers); i++) {
        const json_t *report =
            profiled(text_of("DOUBLE_FAIL=%s DOUBLE_FAIL_WITH=35", refusers[i]), "", "steps 20");
        const json_t *gemm = first_row(report, "kernels");
        cr_assert_eq(number_in(gemm, "launches"), 20, "%s", refusers[i]);
        assert_near(number_in(gemm, "seconds"), 0.04, 0.003);
        cr_assert(has_note(gemm, "NVreg_RestrictProfilingToAdminUsers") &&
                  !json_object_get(gemm, "ops"));
        assert_near(wall_pct(report, "unjudged"), 70, 0.005);
        cr_assert(!find_row(report, "wall_time", "part", "at_roof"));
        cr_assert(!rf_is_known(total_of(report, "hfu_pct")));
    }
}

Test(profile_report, without_counts_gpm_gives_activity_where_the_card_has_it)
{
    const char *const refused = "DOUBLE_FAIL=cuptiRangeProfilerEnable DOUBLE_FAIL_WITH=35";
    const json_t *report = profiled(refused, "--duration 1.5", "server run.json");
    assert_near(total_of(report, "tensor_active_pct"), 40, 1e-9);
    assert_near(total_of(report, "dram_active_pct"), 25, 1e-9);
    const struct ran ran = on_card(
        "a100-sxm-80", "",
        "profile --no-bench --time-only --duration 1 -o a100.json -- " PROGRAM " server a100.json");
    assert_exit(ran, 0);
    cr_assert(!rf_is_known(total_of(report_of("a100.json"), "tensor_active_pct")));
}

Test(profile_report, a_mig_slice_is_not_given_the_whole_cards_activity)
{
    const json_t *report = profiled("DOUBLE_NAME='NVIDIA H100 80GB HBM3 MIG 3g.40gb'",
                                    "--time-only --duration 1.5", "server run.json");
    cr_assert(!rf_is_known(total_of(report, "tensor_active_pct")));
}

Test(profile_report, stated_work_gives_a_verdict_marked_analytic)
{
    const char *const work = "--work '^gemm$=bf16,989.4e9,1e8' --work 'add<.*, 4>=fp32,0,3.35e9'";
    const json_t *report = profiled("", text_of("--time-only %s", work), "steps 20");
    cr_assert_eq(counts_made(), 0);
    cr_assert_str_eq(text_in(kernel_of(report, "gemm"), "origin"), "analytic");
    cr_assert_str_eq(text_in(kernel_of(report, "gemm"), "path"), "bf16:tensor");
    assert_near(wall_pct(report, "at_roof"), 40, 0.005);
    assert_near(total_of(report, "hfu_pct"), 20, 0.005);
    cr_assert_eq(total_of(report, "counted_pct"), 0);

    profiled("", "--time-only", "steps 20");
    assert_near(wall_pct(report_of("run.json %s", work), "at_roof"), 40, 0.005);
    assert_contains(shell(RAFTER " report run.json --work typo=fp32,1,1").err, "matches no kernel");
}

Test(profile_report, borrowed_counts_need_the_same_arguments_and_duration)
{
    profiled("", "", "persistent");
    shell("mv run.json counted.json");
    const json_t *report = profiled("", "--time-only --counts counted.json", "persistent");
    cr_assert_eq(rows_of(report, "persistent"), 2);
    assert_near(sum_of(report, NULL, "ops"), 15 * GEMM_OPS, 1e-9);
    cr_assert_str_eq(text_in(first_row(report, "kernels"), "origin"), "extrapolated");

    const struct ran slower =
        profile("DOUBLE_SPEED=0.7", "--time-only --counts counted.json", "persistent");
    assert_contains(slower.err, "--counts gave nothing");
    cr_assert_eq(sum_of(report_of("run.json"), NULL, "ops"), 0);
}

Test(profile_report, counts_from_another_model_are_carried_over_as_work_and_flagged)
{
    assert_exit(
        on_card("a100-sxm-80", "", "profile --no-bench -o a100.json -- " PROGRAM " steps 5"), 0);
    profiled("", "--time-only", "steps 5");
    const json_t *add = kernel_of(report_of("run.json --counts a100.json"), ADD);
    assert_near(number_in(add, "dram_bytes"), 5 * 3.35e9, 1e-9);
    cr_assert(has_note(add, "borrowed from another card"));
}
