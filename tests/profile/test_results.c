/* Where the runs of bench and profile go, and what they hold of the user's. */
#include "profile/profiled.h"

#define BENCH ON_CARDS RAFTER " bench --time-only --only dram.read "
#define PROFILE ON_CARDS RAFTER " profile --no-bench "
#define TASK(rank) "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=" #rank " "

SUITE(results);

static const char *source_of(const char *path)
{
    return text_in(parse_json(read_file(path)), "source");
}

Test(results, a_commands_arguments_are_kept_only_when_asked_for)
{
    const char *const commands[] = {PROGRAM " once --hf-token=SECRET --db postgres://u:SECRET@db/x",
                                    "env TOKEN=SECRET true SECRET", "sh -c 'true SECRET'"};
    for (size_t i = 0; i < RF_COUNT(commands); i++) {
        const struct ran ran =
            shell("rm -f run.json; " PROFILE "-o r.html --save run.json %s && cat r.html run.json",
                  commands[i]);
        assert_exit(ran, 0);
        cr_assert(!strstr(ran.out, "SECRET") && !strstr(ran.err, "SECRET"), "%s", commands[i]);
    }
    assert_contains(shell(PROFILE "--arguments -o run.json %s", commands[0]).err, "=SECRET");
    assert_contains(read_file("run.json"), "=SECRET");
    assert_refused(shell(PROFILE "TOKEN=SECRET true"), 127, "cannot run TOKEN=...: ");
}

Test(results, redact_covers_the_run_and_the_report_but_not_the_files_names)
{
    const char *const commands[] = {BENCH "--device all --expect h100-sxm --sustain 0 %s",
                                    PROFILE "%s " PROGRAM " once"};
    for (size_t i = 0; i < RF_COUNT(commands); i++) {
        const struct ran ran = shell("DOUBLE_HOST=MINE %s; cat r.html MINE.json; rm MINE.json",
                                     text_of(commands[i], "--redact -o r.html --save %h.json"));
        assert_contains(ran.out, "\"host\": \"host-");
        cr_assert(!strstr(ran.out, "MINE") && !strstr(ran.out, "GPU-") &&
                  !strstr(ran.out, "\"serial\":") && !strstr(ran.out, BUILD_DIR));
    }
    const struct ran doctor = shell(ON_CARDS RAFTER " doctor --redact");
    cr_assert(doctor.out[0] && !strstr(doctor.out, BUILD_DIR), "%s", doctor.out);
}

Test(results, an_empty_profile_leaves_an_earlier_run_where_it_is)
{
    assert_exit(shell(BENCH "-o bench.json && " PROFILE "-o profile.json " PROGRAM " once"), 0);
    const char *const paths[] = {"bench.json", "profile.json"};
    for (size_t i = 0; i < RF_COUNT(paths); i++) {
        const char *before = read_file(paths[i]);
        const struct ran failed = shell(PROFILE "-o %s false", paths[i]);
        assert_exit(failed, 1);
        assert_contains(failed.err,
                        "one with no GPU work does not replace; saved ./rafter-profile-");
        assert_exit(shell(PROFILE "-o %s true", paths[i]), 2);
        assert_exit(shell(PROFILE "-o %s sh -c '" PROGRAM " idle; exit 4'", paths[i]), 4);
        cr_assert_str_eq(read_file(paths[i]), before);
    }
    cr_assert_eq(line_count(shell("ls rafter-profile-*.json").out), 6);
    const struct ran rank = shell("cp profile.json r1.json; " TASK(1) PROFILE "-o r%%r.json true");
    assert_exit(rank, 0);
    assert_contains(rank.err, "warning: r1.json holds a run");
}

Test(results, a_measurement_replaces_its_like_and_moves_any_other_run_aside)
{
    assert_exit(shell(BENCH "-o run.json && " BENCH "-o run.json && chmod 640 run.json"), 0);
    cr_assert_str_eq(shell("ls").out, "run.json\n");
    assert_contains(shell(PROFILE "-o run.json " PROGRAM " once").err, "is now run.json.bak1");
    cr_assert_str_eq(source_of("run.json"), "profile");
    cr_assert_str_eq(source_of("run.json.bak1"), "bench");
    cr_assert_str_eq(shell("stat -c %%a run.json").out, "640\n");

    assert_exit(shell(PROFILE "-o run.json " PROGRAM " end 9"), 137);
    cr_assert(!has_note(report_of("run.json.bak2"), "signal 9"), "the whole run is kept");

    assert_exit(shell("cp run.json.bak2 all.json; " PROFILE "--kernel nothing -o all.json " PROGRAM
                      " once"),
                0);
    cr_assert_str_eq(read_file("all.json.bak1"), read_file("run.json.bak2"));

    /* Another task saves its run there while this one works. */
    assert_exit(shell(PROFILE "-o other.json sh -c '" PROGRAM
                              " once; sleep 0.1; cp run.json.bak2 other.json'"),
                0);
    cr_assert_str_eq(read_file("other.json.bak1"), read_file("run.json.bak2"));
}

Test(results, a_dead_cards_run_takes_the_name_so_that_no_fleet_passes_it)
{
    assert_exit(shell(BENCH "--device all -o runs/%%d.json"), 0);
    assert_exit(shell("DOUBLE_DEAD_1=1 " BENCH "--device all -o runs/%%d.json"), 3);
    cr_assert_str_eq(shell("ls runs").out, "0.json\n1.json\n1.json.bak1\n2.json\n3.json\n");
    assert_contains(read_file("runs/1.json"), "\"failure\"");
}

Test(results, the_tasks_of_a_job_are_named_apart)
{
    const char *const commands[] = {BENCH "-o %s", PROFILE "-o %s true",
                                    ON_CARDS RAFTER " doctor -o %s"};
    for (size_t i = 0; i < RF_COUNT(commands); i++) {
        const char *plain = text_of(commands[i], "cap-80%.json");
        assert_exit(shell("rm -rf *; " TASK(0) "%s && " TASK(1) "%s", plain, plain), 0);
        cr_assert_str_eq(shell("ls").out, "cap-80%-rank0.json\ncap-80%-rank1.json\n");
        assert_exit(shell("DOUBLE_HOST=n " TASK(1) "%s", text_of(commands[i], "runs/%h/%r.json")),
                    0);
        cr_assert_str_eq(shell("ls runs/n").out, "1.json\n");
        parse_json(shell(TASK(1) "%s", text_of(commands[i], "/dev/stdout --format json")).out);
    }
    assert_exit(shell("rm -rf *; export DOUBLE_HOST=n; SLURM_LOCALID=0 " TASK(0) BENCH
                      "-o %%h-%%d.json && SLURM_LOCALID=1 " TASK(1) BENCH "-o %%h-%%d.json"),
                0);
    cr_assert_str_eq(shell("LC_ALL=C ls").out, "n-0-rank1.json\nn-0.json\n");
}

Test(results, a_run_that_loses_its_place_is_saved_elsewhere)
{
    const struct ran full = shell(BENCH "-o /dev/full --format json");
    assert_exit(full, 2);
    assert_contains(full.err, "No space left on device; saved ./rafter-bench-");
    first_row(report_of("rafter-bench-*.json"), "measurements");

    assert_exit(shell("mkdir gone tmp; export TMPDIR=$PWD/tmp; cd gone; " PROFILE
                      "-o run.json sh -c '" PROGRAM " once; rmdir ../gone'"),
                2);
    cr_assert_eq(rows_of(report_of("tmp/rafter-profile-*.json"), "gemm"), 1);
    cr_assert_str_eq(shell("stat -c %%a tmp/*").out, "600\n");
}

Test(results, a_file_size_limit_is_a_full_disk_and_the_command_still_runs)
{
    const struct ran bench = shell("(ulimit -f 1; TMPDIR=. " BENCH "2>&1; echo status $?) | cat");
    assert_contains(bench.out, "dram.read");
    assert_contains(bench.out, "File too large\nstatus 2\n");
    const struct ran profiled =
        shell("(ulimit -f 1; TMPDIR=. " PROFILE PROGRAM " once 2>&1; echo status $?) | cat");
    assert_contains(profiled.out, "finished\n");
    assert_contains(profiled.out, "File too large\nstatus 2\n");
    cr_assert_str_eq(shell("ls -A").out, ".err\n.out\n");

    assert_exit(shell("TMPDIR=absent " PROFILE "-o run.json " PROGRAM " once"), 0);
    cr_assert_eq(rows_of(report_of("run.json"), "gemm"), 1);
}

static bool benches_first(const char *settings, const char *arguments)
{
    const struct ran ran = shell("%s " ON_CARDS RAFTER " profile -o run.json " PROGRAM " once %s",
                                 settings, arguments);
    assert_exit(ran, 0);
    return strstr(ran.err, "roofs first") != NULL;
}

Test(results, a_card_in_use_is_not_benched_and_an_interactive_shells_is)
{
    cr_assert(!benches_first("DOUBLE_OTHER_PROCESSES=1", ""));
    cr_assert_str_eq(text_in(kernel_of(report_of("run.json"), "gemm"), "roof_source"), "datasheet");
    cr_assert(benches_first("SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1", "--config deepspeed.json"));
}

Test(results, a_failed_restart_says_so_and_costs_neither_the_run_nor_the_report)
{
    assert_exit(shell(PROFILE "-o page.html --save run.json " PROGRAM " steps"), 0);
    const char *page = read_file("page.html");
    const char *run = read_file("run.json");
    assert_exit(shell(PROFILE "-o page.html false"), 1);
    cr_assert_str_eq(read_file("page.html"), page);

    assert_exit(shell(PROFILE "-o run.json sh -c '" PROGRAM " steps; exit 4'"), 4);
    cr_assert(has_note(report_of("run.json"), "the command failed with status 4"));
    cr_assert_str_eq(read_file("run.json.bak1"), run);

    assert_exit(shell("cp run.json.bak1 long.json; " PROFILE "-o long.json " PROGRAM " once"), 0);
    cr_assert_str_eq(read_file("long.json.bak1"), run);
}

Test(results, nodes_that_are_given_one_name_save_apart)
{
    for (int rank = 0; rank <= 2; rank += 2)
        assert_exit(shell(PROFILE "-o job.json env WORLD_SIZE=4 RANK=%d " PROGRAM " once", rank),
                    0);
    cr_assert_str_eq(shell("ls").out, "job-rank2.json\njob.json\n");
}

Test(results, a_task_does_not_call_the_other_ranks_silent)
{
    cr_assert_null(strstr(shell(TASK(0) PROFILE "-o run.json " PROGRAM " once").err, "SILENT"));
    cr_assert(has_note(report_of("run-rank0.json"), "SILENT: no GPU work from rank 1 "));
    assert_contains(shell(TASK(0) PROFILE "-o idle.json true").err, "SILENT");
}

Test(results, a_window_that_closes_before_cuda_starts_is_named_as_the_cause)
{
    assert_exit(shell(PROFILE "--duration 0.1 -o run.json sh -c '%s'", AWAIT("[ -e run.json ]")),
                0);
    assert_contains(read_file("run.json"), "when the window closed");
}
