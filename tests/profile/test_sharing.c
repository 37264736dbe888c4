/* Living in another's process, and beside its own use of CUPTI. */
#include "profile/profiled.h"

#define LIBRARY BUILD_DIR "/librafter-inject.so"

SUITE(profile_sharing);

Test(profile_sharing, the_library_exports_its_entry_points_and_needs_only_libc)
{
    cr_assert_str_eq(
        shell("nm -D --defined-only -j " LIBRARY).out,
        "InitializeInjection\nInitializeInjectionNvtx2\nInitializeInjectionNvtxExtension\n");
    cr_assert_str_eq(
        shell("objdump -p " LIBRARY " | grep NEEDED | grep -vE 'libc.so|ld-linux|san.so'").out, "");
    cr_assert_str_eq(
        shell("nm -D -u -j " LIBRARY " | grep -E '^(abort|_?exit|__assert_fail|stdout|stderr)@'")
            .out,
        "");
    cr_assert_str_eq(shell("nm -j " LIBRARY " | grep -E '^(json_|inflate|ZSTD_)'").out, "");
}

Test(profile_sharing, the_library_does_nothing_outside_rafter)
{
    const struct ran ran = shell(ON_CARDS "env CUDA_INJECTION64_PATH=" LIBRARY
                                          " NVTX_INJECTION64_PATH=" LIBRARY " " PROGRAM " nested");
    assert_exit(ran, 0);
    cr_assert_str_eq(ran.err, "");
}

Test(profile_sharing, torch_profiler_keeps_its_whole_trace_with_no_flag_and_the_report_says_so)
{
    const char *const manners[] = {
        "", "lazy", "late", "busy", "teardown", "unsubscribed", "unsubscribed,clockless"};
    for (size_t i = 0; i < RF_COUNT(manners); i++) {
        const struct ran ran = profile("", "", text_of("own-profiler '%s'", manners[i]));
        cr_assert_str_eq(ran.out, "10 records\nfinished\n", "%s: %s", manners[i], ran.out);
        const json_t *report = report_of("run.json");
        assert_work(report, "gemm", 5, 5 * GEMM_OPS);
        cr_assert(has_note(report, "torch.profiler, took CUPTI over"), "%s", manners[i]);
        cr_assert_neq(total_of(report, "lost_launches"), 0);
    }
}

Test(profile_sharing, passive_mode_hands_torch_profiler_no_buffer_of_rafters)
{
    cr_assert_str_eq(profile("", "--passive", "own-profiler").out, "10 records\nfinished\n");
    cr_assert_eq(sum_of(report_of("run.json"), "gemm", "launches"), 5);
}

Test(profile_sharing, once_the_program_has_the_records_rafter_does_not_even_flush)
{
    const json_t *report = profiled("", "", "own-profiler");
    cr_assert_str_eq(shell("grep -c 'another clock' log").out, "1\n"); /* the program's own */
    assert_near(total_of(report, "wall_s"), 0.025, 0.005);
}

Test(profile_sharing, a_later_subscriber_gets_the_callbacks_and_its_kernels_are_still_timed)
{
    const struct ran ran = profile("", "", "subscribes-late");
    assert_contains(ran.out, "subscribed: 0");
    const json_t *report = report_of("run.json");
    assert_near(sum_of(report, "gemm", "seconds"), 0.01, 0.003);
    cr_assert(has_note(report, "took CUPTI's callbacks"));
}

Test(profile_sharing, an_earlier_subscriber_is_left_alone)
{
    const json_t *report = profiled("", "", "subscribes-first");
    cr_assert(has_note(report, "holds CUPTI"));
    cr_assert_eq(rows_of(report, NULL), 0);
}

Test(profile_sharing, passive_mode_times_kernels_and_leaves_the_subscription_free)
{
    assert_contains(profile("", "--passive", "subscribes-late").out, "subscribed: 0");
    const json_t *report = report_of("run.json");
    assert_near(sum_of(report, "gemm", "seconds"), 0.01, 0.003);
    assert_near(wall_pct(report, "idle"), 20, 0.005);
    assert_contains(text_in(row_of(report, "facts", "label", "Card"), "text"), "H100");
}

Test(profile_sharing, a_cupti_that_the_program_loaded_is_reused_even_if_it_cannot_count)
{
    const json_t *report =
        profiled("", "", "brings-cupti " BUILD_DIR "/tests/doubles/old/libcupti.so.12");
    assert_contains(text_in(first_row(report, "processes"), "cupti"), "/old/libcupti.so.12");
    cr_assert_eq(sum_of(report, "gemm", "launches"), 5);
    cr_assert(has_note(kernel_of(report, "gemm"), "CUPTI is too old"));
}

Test(profile_sharing, dropped_records_are_told)
{
    const json_t *report = profiled("DOUBLE_RECORDS=dropped", "--time-only", "seeds 100");
    cr_assert_eq(total_of(report, "lost_launches"), 10);
    cr_assert(has_note(report, "CUPTI dropped 10 records"));
}

Test(profile_sharing, a_fatal_error_of_cuptis_is_told_and_holds_no_thread)
{
    const struct ran ran = profile("DOUBLE_FATAL_AT=common", "--timeout 30", "threads");
    assert_contains(ran.out, "finished");
    assert_contains(ran.err, "CUPTI shut down with error 8 (a test's)");
    cr_assert(!strstr(ran.err, "TEARDOWN_CUPTI") && !strstr(ran.err, "hung"), "%s", ran.err);
}
