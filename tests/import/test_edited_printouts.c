/* Nsight Compute's printout, after people have written on it or put it through grep. */
#include "support/support.h"

SUITE(edited_printouts);

static void edit(const char *fixture, const char *command)
{
    assert_exit(
        shell("cp %s/%s 'run 1.txt'; (%s) <'run 1.txt' >edited", FIXTURES, fixture, command), 0);
}

static const json_t *rows_after(const char *fixture, const char *command)
{
    edit(fixture, command);
    return json_object_get(report_of("edited --per-launch"), "kernels");
}

static void assert_launch(const json_t *row, double seconds, double bytes, const char *command)
{
    cr_assert(fabs(number_in(row, "seconds") / seconds - 1) < 1e-12 &&
                  number_in(row, "dram_bytes") == bytes,
              "%s: %s", command, json_dumps(row, 0));
}

Test(edited_printouts, remarks_and_greps_prefixes_change_no_figure)
{
    const char *const commands[] = {
        "cat",
        "sed 's/  */ /g; s/ 3 for/ # 3 for/'",
        "sed 's/125,000,000/125 000 000/; s/670.00$/670.00<--10/'",
        "sed \"/write/s/$/ $(seq -s ' ' 1000 1200)/\"",
        "sed '3i\\    Duration was 5 seconds before'",
        "sed '3i\\    dram__bytes_read.sum is 2 times too high'",
        "grep -n .",
        "sed '$d; s/   3 for.*//; s/ (was.*//' | head -c -1",
        "grep -H -e Context -e __ 'run 1.txt'",
        "grep -nH -A9 Context 'run 1.txt'",
        "sed 's/^ *//' | grep -n .",
        "sed 's/Context 1, Stream 7/Invocations 1/; s/\\(  [0-9][0-9.,]*\\)/\\1\\1\\1/'",
    };
    RF_EACH (command, commands, RF_COUNT(commands)) {
        const json_t *rows = rows_after("text-annotated.txt", *command);
        const json_t *row = json_array_get(rows, 0);
        cr_assert_eq(json_array_size(rows), 1, "%s", *command);
        assert_launch(row, 500e-6, 1.34e9, *command);
        cr_assert_eq(number_in(row, "ops"), 2.5e8, "%s", *command);
        cr_assert_str_eq(text_in(row, "kernel"), "scale(float *, int)");
    }
}

Test(edited_printouts, a_metric_that_cannot_be_read_is_named)
{
    const char *const cases[][2] = {
        {"sed 's/670.00$/lots  # 2 of them/'", "line 5: dram__bytes_write.sum has no value"},
        {"sed 's/670.00$//'", "line 5: dram__bytes_write.sum has no value"},
        {"sed 's/670.00$/67o.00/'", "line 5: dram__bytes_write.sum is '67o.00'"},
        {"sed 's/125,000,000/125 million/'", "ffma_pred_on.sum is '125 million"},
        {"sed 's/gpu__time_duration.sum/Duration/; s/500.00.*/about 500/'", "line 6: Duration has"},
        {"sed '$d; s/   3 for.*//; s/ (was.*//' | head -c -5", "line 7 is cut short"},
        {"grep __ | sed '1s/670.00/?/'", "line 1: dram__bytes_read.sum has no value"},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        edit("text-annotated.txt", (*c)[0]);
        assert_refused(shell(RAFTER " report edited"), 2, (*c)[1]);
    }
}

Test(edited_printouts, with_no_headings_a_launch_ends_where_a_metric_repeats)
{
    const char *const commands[] = {
        "cat",
        "cut -d: -f3",
        "head -c -1",
        "cut -d: -f2-",
        "sed 's/:[0-9]*:/:/'",
        "sed 's/:21:/-21-/'",
        "cut -d: -f3 | sed 's/^ *//; 2a OPT   Duration us 7'",
        "sed 's/  [0-9.]*$/&&&/'",
    };
    RF_EACH (command, commands, RF_COUNT(commands)) {
        const json_t *rows = rows_after("text-grepped.txt", *command);
        cr_assert_eq(json_array_size(rows), 2, "%s", *command);
        assert_launch(json_array_get(rows, 0), 500e-6, 1.34e9, *command);
        assert_launch(json_array_get(rows, 1), 1e-3, 6.6e8, *command);
    }
    cr_assert_eq(json_array_size(json_object_get(report_of("edited"), "kernels")), 2);
    /* Rows of two files are never one launch's. */
    cr_assert_eq(json_array_size(rows_after("text-grepped.txt", "sed '2s/run/other/'")), 3);
}

Test(edited_printouts, reads_alone_are_not_the_traffic)
{
    const json_t *row = json_array_get(rows_after("text-annotated.txt", "grep -v write"), 0);
    cr_assert(!rf_is_known(number_in(row, "dram_bytes")) && has_note(row, "writes are missing"));
}

Test(edited_printouts, advice_ends_at_a_row_though_grep_dropped_the_sections_title)
{
    const char *command = "grep -e Context -e Duration -e OPT -e dram";
    assert_launch(json_array_get(rows_after("text.txt", command), 0), 500e-6, 1.34e9, command);
}

Test(edited_printouts, a_programs_own_line_before_the_profilers_is_no_launch)
{
    cr_assert_eq(json_array_size(rows_after("text.txt", "echo 'Duration  ms  5'; cat")), 1);
}

Test(edited_printouts, stated_work_needs_no_bytes_where_they_were_counted)
{
    edit("text-grepped.txt", "head -2");
    const json_t *row = first_row(report_of("edited --gpu h100-sxm --work .=fp32,2e8"), "kernels");
    assert_near(number_in(row, "intensity"), 2e8 / 1.34e9, 1e-12);
    assert_near(number_in(row, "pct_of_roof"), 80, 1e-9);
    edit("text-grepped.txt", "head -1");
    row = first_row(report_of("edited --gpu h100-sxm --work .=fp32,2e8"), "kernels");
    cr_assert(has_note(row, "no verdict: DRAM bytes were not counted"));
}
