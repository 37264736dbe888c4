/* A signal reaches the command once, however it was sent, and the command is started as it would be
 * without rafter. */
#include "profile/profiled.h"

#define PROFILE RAFTER " profile --no-bench -o run.json "

SUITE(profile_signals);

/* It writes down each signal, and ends at SIGALRM, which is passed on after all before it. At
 * SIGURG it signals its own group. Its idle children do not die of the group's signals. */
static const char listener[] =
    "for s in HUP INT QUIT TERM USR1 USR2; do trap \"echo $s >>seen\" $s; done\n"
    "trap 'kill -TERM 0' URG; trap 'exit 3' ALRM; : >seen; echo $$ >ready\n"
    "while :; do env --ignore-signal sleep 0.05 & wait; done\n";

/* `sending` finds rafter in $r, its group in -$r, the command in $c and all its children in $all.
 */
static const char *signals_seen(const char *wrapper, const char *sending)
{
    write_file("listener", listener);
    const struct ran ran =
        shell("rm -f ready; ulimit -c 0; setsid env --default-signal " PROFILE
              "%s sh listener & r=$!; " AWAIT("[ -s ready ] && pgrep -P $r -f '^signal-witness' "
                                              ">/dev/null") "c=$(cat ready); all=$(pgrep -P $r); "
                                                            "sleep 0.2; %s; kill -ALRM $r; wait $r",
              wrapper, sending);
    assert_exit(ran, 3);
    return shell("sort seen | tr '\\n' ' '").out;
}

#define EACH(action) "for s in HUP INT QUIT TERM USR1 USR2; do " action "; done"
static const char each_once[] = "HUP INT QUIT TERM USR1 USR2 ";

Test(profile_signals, one_for_rafter_alone_is_passed_on)
{
    cr_assert_str_eq(signals_seen("", EACH("kill -$s $r") "; sleep 0.2"), each_once);
    cr_assert_str_eq(signals_seen("", "kill -TERM $r; sleep 0.7; kill -TERM $r; sleep 0.2"),
                     "TERM TERM ");
}

Test(profile_signals, one_for_the_group_is_not_passed_on)
{
    cr_assert_str_eq(signals_seen("", EACH("kill -$s -$r") "; sleep 0.2"), each_once);
    cr_assert_str_eq(signals_seen("", "kill -TERM $r -$r; sleep 0.2"), "TERM ",
                     "as timeout sends it");
    cr_assert_str_eq(signals_seen("", "kill -TERM -$r; sleep 0.3; kill -TERM $r; sleep 0.2"),
                     "TERM TERM ");
}

Test(profile_signals, one_from_the_command_is_not_sent_back_and_does_not_hide_the_next)
{
    cr_assert_str_eq(signals_seen("", "kill -URG $c; " AWAIT(
                                          "[ -s seen ]") "sleep 0.2; kill -TERM $r; sleep 0.2"),
                     "TERM TERM ");
}

/* Slurm signals each process of a step, or the batch script's shell alone. */
Test(profile_signals, one_from_slurm_arrives_once)
{
    write_file("listener", listener);
    write_file("batch", "#!/bin/sh\nexec env --default-signal " PROFILE "sh listener\n");
    write_file(
        "jobs",
        "seen() { " AWAIT(
            "[ $(wc -l <seen) -ge $1 ]") "sleep 1; }\n"
                                         "end() { kill -ALRM $(cat ready); " AWAIT(
                                             "[ -e run.json ]") "cat seen; rm ready run.json; }\n"
                                                                "srun -J step sh batch & " AWAIT(
                                                                    "[ -s ready ]") "scancel -n "
                                                                                    "step -s USR1; "
                                                                                    "seen 1; kill "
                                                                                    "-USR2 $!; "
                                                                                    "seen 2; end; "
                                                                                    "wait\n"
                                                                                    "sbatch -Q -J "
                                                                                    "batch "
                                                                                    "batch; " AWAIT(
                                                                                        "[ -s "
                                                                                        "ready ]") "scancel -n batch --batch -s USR1; seen 1; scancel -n batch --full -s USR2; seen 2; "
                                                                                                   "scancel -n batch; seen 3; end\n");
    const struct ran ran = shell("env -u SLURM_CONF " SOURCE_DIR "/tests/fleet/with-slurm sh jobs");
    assert_exit(ran, 0);
    cr_assert_str_eq(ran.out, "USR1\nUSR2\nUSR1\nUSR2\nTERM\n", "%s%s", ran.out, ran.err);
}

Test(profile_signals, one_for_every_process_in_turn_is_not_passed_on)
{
    cr_assert_str_eq(signals_seen("", EACH("kill -$s $r $all") "; sleep 0.2"), each_once);
    cr_assert_str_eq(signals_seen("", EACH("kill -$s $all $r") "; sleep 0.2"), each_once);
}

Test(profile_signals, a_command_that_left_the_group_still_gets_each_once)
{
    cr_assert_str_eq(signals_seen("setsid", "kill -TERM -$r; kill -USR1 $r $all; sleep 0.2"),
                     "TERM USR1 ");
}

Test(profile_signals, so_does_one_that_is_found_by_name)
{
    cr_assert_str_eq(signals_seen("",
                                  "pkill -HUP -s $r rafter; pkill -INT -s $r -f 'rafter profile'; "
                                  "pkill -USR1 -s $r -f 'sh listener'; "
                                  "for p in $r $all; do [ /proc/$p/exe -ef " RAFTER
                                  " ] && kill -TERM $p; done; sleep 0.2"),
                     "HUP INT TERM USR1 ");
}

Test(profile_signals, one_that_rafter_was_told_to_ignore_reaches_a_command_that_catches_it)
{
    write_file("listener", listener);
    assert_exit(shell("nohup " PROFILE "env --default-signal sh listener & r=$!; " AWAIT(
                    "[ -s ready ]") "kill -HUP $r; sleep 0.2; kill -ALRM $r; wait $r"),
                3);
    cr_assert_str_eq(read_file("seen"), "HUP\n");
}

Test(profile_signals, the_command_inherits_what_it_would_without_rafter)
{
    const char *const settings[] = {"--default-signal", "--ignore-signal=XFSZ,PIPE,CHLD,INT",
                                    "--block-signal=USR1,TERM"};
    const char *const show = "grep -E '^(Sig(Blk|Ign)|NSpgid|NSsid|Umask)' /proc/self/status";
    for (size_t i = 0; i < RF_COUNT(settings); i++)
        cr_assert_str_eq(shell("DOUBLE_OTHER_PROCESSES=1 " ON_CARDS "env %s " RAFTER
                               " profile -o run.json %s",
                               settings[i], show)
                             .out,
                         shell("env %s %s", settings[i], show).out);
    cr_assert_str_eq(shell(PROFILE "ls /proc/self/fd").out, shell("ls /proc/self/fd").out);
    cr_assert_str_eq(shell("echo 'echo ran' >bare; chmod +x bare; " PROFILE "./bare").out, "ran\n");
}

Test(profile_signals, the_command_keeps_its_terminal_and_job_control)
{
    write_file("reader", ": >ready; read -r line </dev/tty; echo \"$line\" >seen; exit 3\n");
    write_file("session", "set -m; " PROFILE "sh reader; echo $? >stopped; fg\n");
    const struct ran ran = shell(
        "(" AWAIT("[ -e ready ]") "printf '\\032'; " AWAIT("[ -s stopped ]") "echo typed; " AWAIT(
            "[ -e run.json ]") ") | env --default-signal script -qec 'bash session' /dev/null");
    assert_exit(ran, 3);
    cr_assert_str_eq(read_file("stopped"), "148\n");
    cr_assert_str_eq(read_file("seen"), "typed\n");
}

Test(profile_signals, a_wait_for_a_pipe_can_be_interrupted_and_the_run_is_kept)
{
    const struct ran ran =
        shell("mkfifo run.json; " ON_CARDS PROFILE "sh -c '" PROGRAM
              " once; : >ready' & r=$!; " AWAIT("[ -e ready ] && ! pgrep -P $r >/dev/null")
                  AWAIT("! kill -TERM $r || ls rafter-*.json") "wait $r");
    assert_exit(ran, 2);
    cr_assert_eq(rows_of(report_of("rafter-profile-*.json"), "gemm"), 1);
}

Test(profile_signals, processes_that_outlive_the_command_are_named)
{
    const char *const linger =
        "n=0; until [ -e stop ] || [ $((n += 1)) = 1200 ]; do sleep 0.05; done; rm stop";
    const char *const commands[] = {"setsid -f sh -c '%s'", "sh -c '" PROGRAM " once; (%s) &'"};
    for (size_t i = 0; i < RF_COUNT(commands); i++) {
        const struct ran ran =
            shell(ON_CARDS PROFILE "%s; s=$?; : >stop; " AWAIT("! [ -e stop ]") "exit $s",
                  text_of(commands[i], linger));
        assert_exit(ran, 0);
        assert_contains(ran.err, "the command left processes running (sh)");
        cr_assert(!strstr(ran.err, "container"));
        cr_assert(has_note(report_of("run.json"), "left processes running"));
    }
    assert_contains(shell("rm run.json; " ON_CARDS PROFILE "setsid -f " PROGRAM " once").err,
                    "left processes running");
}

Test(profile_signals, the_shells_own_children_and_orphans_that_ended_are_not)
{
    const struct ran ran =
        shell("sleep 5 & echo $! >own; exec " PROFILE "sh -c '(true &); sleep 0.3'");
    shell("kill $(cat own)");
    assert_exit(ran, 0);
    cr_assert(!strstr(ran.err, "left processes"), "%s", ran.err);
}
