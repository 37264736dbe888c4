/* Each experiment for a card gives the right answer, whichever way the doubles play it. */
#include "tools/steps.h"

SUITE(experiments);

#define CHECK_DIR BUILD_DIR "/tools/check"

/* As gpu-check would leave it. */
static void run_step(const char *step, const char *settings, const char *arguments)
{
    const struct ran ran = shell(
        "mkdir -p %s; RAFTER_BUILD=%s DOUBLE_EXPERIMENT=1 %s %s/tests/doubles/run h100-sxm -- "
        "%s/experiments %s >%s/out",
        step, BUILD_DIR, settings, SOURCE_DIR, CHECK_DIR, arguments, step);
    cr_assert_leq(ran.status, 1, "%s", ran.err);
    cr_assert(ran.status == 0 || strstr(read_file(text_of("%s/out", step)), "\"error\""), "%s",
              ran.err);
    add_step(step, ran.status == 0 ? "pass" : "FAIL", 1, NULL);
}

static const char *answer(const char *id)
{
    const char *line = strstr(judged("bench profile"), text_of("\n%s (", id));
    cr_assert_not_null(line);
    return text_of("%.*s", (int)strcspn(line + 1, "\n"), line + 1);
}

#define assert_answer(id, ...) assert_has_all(answer(id), ALL(__VA_ARGS__))

static void run_replay_cost(const char *mode, const char *settings)
{
    run_step(text_of("e1-%s-1", mode), settings, text_of("replay-cost %s 1", mode));
    run_step(text_of("e1-%s-90", mode), settings, text_of("replay-cost %s 90", mode));
}

Test(experiments, replay_cost_tells_which_ways_save_memory)
{
    /* Far above what a loaded host adds to a count. */
    const char slow[] = "DOUBLE_COUNT_MS=200";
    run_replay_cost("user", slow);
    run_replay_cost("one-pass", text_of("%s DOUBLE_ONE_PASS_SAVES=no", slow));
    run_replay_cost("all-passes", "");
    run_step("e1-graph-1", "", "replay-cost graph 1");
    assert_answer("E1", "user replay acts once and saves nothing",
                  "in one pass acts once and saves nothing",
                  "in all passes acts once and saves memory", "graph of 100 kernels acts once");

    run_replay_cost("one-pass", "");
    run_replay_cost("user", "DOUBLE_USER_REPLAY=refused");
    assert_answer("E1", "in one pass acts once and saves memory",
                  "user replay is unknown (failed (cuptiRangeProfilerSetConfig failed");
}

Test(experiments, a_count_is_tried_with_a_pushed_range_too)
{
    run_replay_cost("user", "DOUBLE_RANGES=need-push");
    assert_contains(read_file("e1-user-1/out"), "\"pushes_range\": true");
    assert_answer("E1", "user replay acts once");
}

Test(experiments, pinned_writes_sees_a_number_fall)
{
    run_step("e2-kernel", "DOUBLE_COUNT_MS=20", "pinned-writes kernel");
    run_step("e2-user", "DOUBLE_COUNT_MS=20", "pinned-writes user");
    assert_answer("E2", "kernel replay undoes them", "user replay undid none");
    run_step("e2-kernel", "DOUBLE_COUNT_MS=20 DOUBLE_PINNED=unsaved", "pinned-writes kernel");
    assert_answer("E2", "kernel replay undid none");
}

Test(experiments, tracing_counts_the_records_that_each_way_loses)
{
    const char losing[] = "DOUBLE_RECORDS=lost-while-enabled";
    run_step("e3-paused-fresh", losing, "tracing paused fresh");
    run_step("e3-unpaused-fresh", "DOUBLE_RECORDS=end-with-a-count", "tracing unpaused fresh");
    run_step("e3-paused-kept", losing, "tracing paused kept");
    run_step("e3-unpaused-kept", "DOUBLE_RANGES=need-push", "tracing unpaused kept");
    const char *parts[4];
    char *rest = (char *)answer("E3");
    for (size_t i = 0; i < RF_COUNT(parts); i++) {
        parts[i] = strsep(&rest, ";");
        cr_assert_not_null(parts[i]);
        assert_contains(parts[i], i == 1 || i == 2 ? ", LOST " : ", no record lost, a second");
        cr_assert(!strstr(parts[i], "FAILED") && !strstr(parts[i], "ACTED"), "%s", parts[i]);
    }
}

Test(experiments, denial_names_the_refused_call_and_what_became_of_tracing)
{
    const char denied[] = "DOUBLE_FAIL=cuptiRangeProfilerEnable DOUBLE_FAIL_WITH=35";
    const char denied_early[] =
        "DOUBLE_FAIL=cuptiProfilerGetCounterAvailability DOUBLE_FAIL_WITH=35";
    run_step("e5", "", "denial");
    assert_answer("E5", "cannot be answered on this node");
    run_step("e5", denied, "denial");
    assert_answer("E5", "cuptiRangeProfilerEnable failed", "(35); tracing went on.");
    run_step("e5", text_of("%s DOUBLE_DENIAL=ends-tracing", denied_early), "denial");
    assert_answer("E5", "tracing ENDED at the stage 'inspect'");
    run_step("e5", denied_early, "denial");
    assert_answer("E5", "cuptiProfilerGetCounterAvailability failed", "tracing went on.");
    assert_contains(read_file("e5/out"), "\"stage\": \"count\"");
}

Test(experiments, sass_counts_tells_code_that_was_not_instrumented)
{
    run_step("e6-before", "DOUBLE_LATE_START_BLIND=1", "sass-counts before");
    run_step("e6-after", "DOUBLE_LATE_START_BLIND=1", "sass-counts after");
    assert_answer("E6", "loaded before the profiler, rafter's kernel was NOT INSTRUMENTED",
                  "loaded after the profiler, rafter's kernel counts 1.000 of its FMAs, output the "
                  "same",
                  "cuBLASLt's SGEMM counts 1.000 of its FMAs, output the same");
    run_step("e6-before", "DOUBLE_MISCOUNT=0.5 DOUBLE_IRREPRODUCIBLE=1", "sass-counts before");
    assert_answer("E6", "cuBLASLt's SGEMM counts 0.500 of its FMAs, output CHANGED");
}

Test(experiments, probe_sets_finds_wrong_counts_and_inflated_durations)
{
    run_step("e7-auto", "", "probe-sets auto");
    run_step("e7-user", "DOUBLE_MISCOUNT=1.2 DOUBLE_USER_RANGE_FACTOR=1.5", "probe-sets user");
    run_step("e7-copies", "", "cached-copies");
    assert_answer("E7", "probes count their known work, tensor cycles are", "in user ranges, 0 of",
                  "(NOT fma.", "1.00 at 8 times L2");
    const char *durations = strstr(answer("E7"), "durations are ");
    assert_near(strtod(durations + strlen("durations are "), NULL), 1, 0.05);
    durations = strstr(durations + 1, "durations are ");
    assert_near(strtod(durations + strlen("durations are "), NULL), 1.5, 0.05);
}

Test(experiments, refuses_arguments_that_it_does_not_know)
{
    const char *const cases[] = {"", "denial now", "tracing paused", "replay-cost user 9"};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct ran ran = shell("%s/experiments %s", CHECK_DIR, cases[i]);
        assert_exit(ran, 2);
        assert_contains(ran.err, "experiments tracing paused|unpaused fresh|kept");
    }
}
