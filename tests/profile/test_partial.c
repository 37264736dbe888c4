/* What is left when rafter itself is killed, as at the end of a scheduler's grace period. */
#include "profile/profiled.h"

SUITE(profile_partial);

/* The job does its GPU work, and then waits for the file `go` through any SIGTERM. `then` finds
 * rafter's process group in -$r. */
static struct ran while_the_job_waits(const char *options, const char *then)
{
    write_file("job", "trap '' TERM; " PROGRAM " steps; : >ready\n" AWAIT("[ -e go ]"));
    return shell("rm -f ready go; TMPDIR=$PWD setsid %s %s profile --no-bench %s -- sh job "
                 "--token=SECRET & r=$!; %s %s; wait $r",
                 ON_CARDS, RAFTER, options, AWAIT("[ -e ready ]"), then);
}

static const char *files_left(void)
{
    return shell("ls -d run* | tr '\\n' ' '").out;
}

Test(profile_partial, a_kill_after_sigterm_leaves_what_was_seen_and_the_earlier_files)
{
    const double launches = sum_of(profiled("", "", "steps"), NULL, "launches");
    const char *earlier = read_file("run.json");
    write_file("run.json.partial1", "of an earlier kill");
    assert_exit(
        while_the_job_waits("-o run.json",
                            "kill -TERM -$r; " AWAIT("[ -s run.json.partial2 ]") "kill -KILL -$r"),
        137);
    cr_assert_str_eq(read_file("run.json"), earlier);
    cr_assert_str_eq(read_file("run.json.partial1"), "of an earlier kill");
    cr_assert_gt(launches, 0);
    cr_assert_eq(sum_of(report_of("run.json.partial2"), NULL, "launches"), launches);
    assert_contains(shell("%s report run.json.partial2", RAFTER).out,
                    "while the command still ran");
    cr_assert_null(strstr(read_file("run.json.partial2"), "SECRET"));
}

Test(profile_partial, it_is_saved_unasked_and_redacted_and_goes_when_the_run_is_whole)
{
    assert_exit(while_the_job_waits("--redact -o run.json",
                                    AWAIT("[ -s run.json.partial1 ]") "cp run.*1 seen; : >go"),
                0);
    cr_assert_str_eq(files_left(), "run.json ");
    const json_t *process =
        json_array_get(json_object_get(parse_json(read_file("seen")), "processes"), 0);
    assert_contains(text_in(process, "host"), "host-");
    cr_assert_null(json_object_get(parse_json(read_file("run.json")), "incomplete"));
}

Test(profile_partial, a_job_whose_rafter_was_killed_runs_on_and_stops_writing)
{
    write_file("job", PROGRAM " many 2000000 & p=$!; " AWAIT(
                          "ls .rafter-*/*.journal") "kill -KILL $PPID; "
                                                    "wait $p; echo $? >status\n");
    shell("TMPDIR=$PWD %s %s profile --no-bench --time-only sh job; %s", ON_CARDS, RAFTER,
          AWAIT("[ -s status ]"));
    cr_assert_str_eq(read_file("status"), "0\n");
    cr_assert_leq(line_count(shell("ls .rafter-*/*.journal").out), 2);
}
