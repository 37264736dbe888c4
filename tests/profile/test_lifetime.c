/* The command's streams, signals and status; windows; and programs that end badly. */
#include <signal.h>

#include "profile/profiled.h"

#define PROFILE RAFTER " profile --no-bench -o run.json "

SUITE(profile_lifetime);

Test(profile_lifetime, streams_arguments_and_status_pass_through_and_the_run_is_saved)
{
    const struct ran ran =
        shell("mkdir tmp; echo input | TMPDIR=tmp " RAFTER " profile --no-bench sh -c "
              "'cat; printf \"[%%s]\" \"$@\"; echo own >&2; exit 42' - --help '' 'a b' -o");
    assert_exit(ran, 42);
    cr_assert_str_eq(ran.out, "input\n[--help][][a b][-o]");
    cr_assert_eq(strncmp(ran.err, "own\n", 4), 0);
    cr_assert(
        has_note(report_of("rafter-profile-*.json"), "no process of the command started CUDA"));
    cr_assert_str_eq(shell("ls -A tmp").out, "");
}

Test(profile_lifetime, a_command_that_cannot_start_gets_the_shells_status)
{
    assert_refused(shell(PROFILE "-- no-such-program"), 127, "cannot run no-such-program");
    assert_refused(shell("touch plain; " PROFILE "-- ./plain"), 126, "Permission denied");
}

Test(profile_lifetime, bad_options_are_refused_before_the_command_starts)
{
    const char *const cases[][2] = {
        {"--kernel '('", "not a regular expression"},
        {"--delay -1", "--delay must be"},
        {"--duration 0", "positive number of seconds"},
        {"--duration 5s", "not '5s'"},
        {"--budget nan", "--budget must be"},
        {"--count-ranks 3-1", "--count-ranks takes"},
        {"--count-ranks 1,", "--count-ranks takes"},
        {"--work gemm", "REGEX=PRECISION,OPS,BYTES"},
        {"--work gemm=fp32,1,000,4", "REGEX=PRECISION,OPS,BYTES"},
        {"--work gemm=fp9,1,1", "fp9"},
        {"--counts absent.json", "absent.json"},
        {"--counts " SOURCE_DIR "/examples/h100-published.json", "no counts to borrow"},
        {"--roofs " FIXTURES "/raw.csv", "no measured roofs"},
        {"--roofs roofs.json -o roofs.json", "would be overwritten"},
        {"-o absent/run.json", "cannot write absent/run.json"},
        {"-o 'run%p%x.json'", "must be followed by"},
        {"--nvtx a --nvtx b", "only once"},
        {"--passive --nvtx a", "--passive"},
    };
    shell("cp %s/run-v1.json roofs.json", FIXTURES);
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_refused(shell(RAFTER " profile %s -- touch ran", cases[i][0]), 2, cases[i][1]);
    assert_refused(shell(RAFTER " profile"), 2, "needs a command");
    assert_refused(shell("CUDA_INJECTION64_PATH=nsys.so " PROFILE "touch ran"), 2, "nsys.so");
    cr_assert_str_eq(shell("ls").out, "roofs.json\n");
}

Test(profile_lifetime, a_run_that_cannot_be_saved_is_still_reported_and_fails)
{
    const struct ran ran =
        shell("mkdir out; " ON_CARDS RAFTER " profile --no-bench -o out/run.json -- "
              "sh -c 'rmdir out; " PROGRAM " once'");
    assert_exit(ran, 2);
    assert_contains(ran.err, "Kernels, by headroom");
    assert_contains(ran.err, "cannot write out/run.json");
}

Test(profile_lifetime, another_format_goes_to_its_file_beside_the_run)
{
    const struct ran ran =
        shell(ON_CARDS RAFTER " profile --no-bench -o k.csv --save run.json -- " PROGRAM " once");
    assert_exit(ran, 0);
    cr_assert_str_eq(read_file("k.csv"), shell(RAFTER " report --format csv run.json").out);
}

Test(profile_lifetime, what_came_before_a_bad_end_is_reported)
{
    const struct {
        const char *how;
        int status;
        const char *note;
    } ends[] = {{"_exit", 7, "called _exit"},
                {"11", 139, "signal 11"},
                {"9", 137, "signal 9"},
                {"unfinished", 0, "had not finished"}};
    for (size_t i = 0; i < RF_COUNT(ends); i++) {
        const struct ran ran = profile("", "", text_of("end %s", ends[i].how));
        assert_exit(ran, ends[i].status);
        const json_t *report = report_of("run.json");
        assert_near(sum_of(report, "gemm", "ops"), 5 * GEMM_OPS, 1e-9);
        cr_assert(has_note(report, ends[i].note), "%s", ends[i].how);
    }
}

Test(profile_lifetime, signals_sent_to_rafter_reach_the_command)
{
    const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    for (size_t i = 0; i < RF_COUNT(signals); i++) {
        const struct ran ran =
            shell("rm -f ready; env --default-signal " ON_CARDS PROFILE PROGRAM
                  " end wait & until [ -e ready ] || ! kill -0 $!; do sleep 0.05; done; "
                  "kill -%d $!; wait $!",
                  signals[i]);
        assert_exit(ran, 128 + signals[i]);
        cr_assert_eq(sum_of(report_of("run.json"), "gemm", "launches"), 5);
    }
    assert_exit(shell("trap '' HUP; " PROFILE "sh -c 'kill -HUP $$; exit 5'"), 5);
}

Test(profile_lifetime, ctrl_c_at_a_terminal_reaches_the_command_once)
{
    write_file("count", "trap 'echo x >>seen' INT; : >ready; sleep 5; sleep 0.5; exit 3\n");
    const struct ran ran =
        shell("(until [ -e ready ]; do sleep 0.05; done; printf '\\003'; "
              "until [ -e run.json ]; do sleep 0.05; done) | "
              "env --default-signal script -qec 'exec " PROFILE "sh count' /dev/null");
    assert_exit(ran, 3);
    cr_assert_str_eq(read_file("seen"), "x\n");
}

Test(profile_lifetime, a_counted_launch_that_hangs_is_named_and_the_rest_reported)
{
    const struct ran ran =
        profile("DOUBLE_HANGS_WHEN_COUNTED=_Z3addIfLi4EEvPT_", "--timeout 2", "steps");
    assert_exit(ran, 137);
    assert_contains(ran.err, "counting " ADD " gave no answer in 2 s");
    const json_t *report = report_of("run.json");
    cr_assert(has_note(report, ADD));
    assert_near(sum_of(report, "gemm", "ops"), GEMM_OPS, 1e-9);
}

Test(profile_lifetime, a_crash_during_a_count_names_the_kernel)
{
    assert_exit(profile_after_trial("DOUBLE_FAIL=cuptiRangeProfilerStop DOUBLE_FAIL_WITH=crash", "",
                                    "once"),
                137);
    cr_assert(has_note(report_of("run.json"), "while gemm was being counted"));
}

/* The server ends only once the run file is there. */
Test(profile_lifetime, the_report_comes_when_the_window_closes_and_the_program_runs_on_untraced)
{
    const struct ran ran =
        profile("DOUBLE_HOST_TIME=on", "--delay 2 --duration 1", "server run.json");
    assert_exit(ran, 0);
    cr_assert_str_eq(ran.out, "no longer traced\nfinished\n");
    assert_contains(read_file("log"), "unsubscribed");
    const json_t *report = report_of("run.json");
    cr_assert_eq(rows_of(report, "warm_up") + rows_of(report, "after_window"), 0);
    cr_assert_gt(sum_of(report, "request", "ops"), 0);
    cr_assert_leq(sum_of(report, "request", "launches"), 150);
    cr_assert_gt(wall_pct(report, "idle"), 90);
}

Test(profile_lifetime, a_command_that_ends_before_its_window_says_so)
{
    const json_t *report = profiled("", "--delay 1000", "steps 2");
    cr_assert(has_note(report, "before --delay had passed"));
    cr_assert_eq(rows_of(report, NULL) + (size_t)counts_made(), 0);
}

Test(profile_lifetime, a_daemon_that_reuses_descriptors_keeps_its_files_clean)
{
    cr_assert_eq(sum_of(profiled("TMPDIR=.", "", "daemon own"), "gemm", "launches"), 5);
    cr_assert_str_eq(read_file("own"), "");
}

Test(profile_lifetime, a_journal_that_cannot_be_written_does_not_harm_the_program)
{
    const char *const troubles[] = {"ulimit -f 40", "rm -r $RAFTER_PROFILE_FOLDER"};
    for (size_t i = 0; i < RF_COUNT(troubles); i++) {
        const struct ran ran = shell(
            "rm -f run.json; " ON_CARDS PROFILE "sh -c '%s; " PROGRAM " many 20000'", troubles[i]);
        assert_exit(ran, 0);
        cr_assert_str_eq(ran.out, "finished\n");
        cr_assert(has_note(report_of("run.json"), i == 0 ? "filled the disk" : "no process"));
    }
}

Test(profile_lifetime, a_journal_that_breaks_off_in_a_count_does_not_get_the_program_killed)
{
    const struct ran ran = shell(ON_CARDS PROFILE "--timeout 0.5 sh -c '(sleep 2; touch stop) & "
                                                  "ulimit -f 4; exec " PROGRAM " server stop'");
    assert_exit(ran, 0);
    assert_contains(ran.err, "counting warm_up gave no answer in 0.5 s.");
}

Test(profile_lifetime, a_damaged_journal_keeps_its_beginning)
{
    assert_exit(shell(ON_CARDS PROFILE "sh -c '" PROGRAM
                                       " end _exit; for j in $RAFTER_PROFILE_FOLDER/"
                                       "*.journal; do head -c 64 /dev/zero >>$j; done'"),
                0);
    const json_t *report = report_of("run.json");
    cr_assert(has_note(report, "could not be read"));
    cr_assert_eq(sum_of(report, "gemm", "launches"), 5);
}
