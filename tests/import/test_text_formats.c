/* The profilers' forms other than Nsight Compute's long and raw CSV. */
#include "support/support.h"

SUITE(text_formats);

#define SCALE "scale(float *, int)"

static json_t *scale_in(const char *arguments)
{
    return row_of(report_of("%s", arguments), "kernels", "kernel", SCALE);
}

static json_t *edited_report(const char *fixture, const char *edit)
{
    assert_exit(shell("(%s) <%s/%s >edited", edit, FIXTURES, fixture), 0);
    return report_of("edited --gpu h100-sxm");
}

static size_t kernel_count(const json_t *report)
{
    return json_array_size(json_object_get(report, "kernels"));
}

static const struct {
    const char *file;
    double launches;
    bool has_time;
    bool has_work;
} fixtures[] = {
    {"summary.csv", 4, true, true},       {"gui.csv", 1, true, true},
    {"text.txt", 1, true, true},          {"nvprof-metrics.csv", 2, false, true},
    {"nvprof-trace.csv", 2, true, false}, {"nvprof-summary.csv", 2, true, false},
    {"nsys-summary.csv", 2, true, false}, {"nsys-trace.csv", 2, true, false},
    {"own.csv", 1, true, true},           {"own.md", 4, true, true},
};

Test(text_formats, each_gives_totals_over_its_launches_from_a_pipe_too)
{
    for (size_t i = 0; i < RF_COUNT(fixtures); i++) {
        const struct ran ran =
            shell("cat %s/%s | %s report - --format json", FIXTURES, fixtures[i].file, RAFTER);
        const json_t *row = row_of(parse_json(ran.out), "kernels", "kernel", SCALE);
        const double launches = fixtures[i].launches;
        cr_assert_eq(number_in(row, "launches"), launches, "%s", fixtures[i].file);
        cr_assert_eq(rf_is_known(number_in(row, "seconds")), fixtures[i].has_time);
        cr_assert_eq(rf_is_known(number_in(row, "ops")), fixtures[i].has_work);
        if (fixtures[i].has_time)
            assert_near(number_in(row, "seconds"), 500e-6 * launches, 1e-12);
        if (fixtures[i].has_work)
            cr_assert(number_in(row, "ops") == 250e6 * launches &&
                      number_in(row, "dram_bytes") == 1.34e9 * launches);
    }
}

Test(text_formats, files_as_people_save_them_give_the_same_result)
{
    const char *const edits[] = {
        "sed 's/$/\\r/'",
        "sed '1s/^/\\xef\\xbb\\xbf/'",
        "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16",
        "sed '1i {\"step\": 1}\\nMy results, week 3\\nid,5'",
        "sed 's/$/\\n/'",
        "sed 's/.*/\\x1b[32m&\\x1b[0m/'",
        "head -c -1",
    };
    for (size_t f = 0; f < RF_COUNT(fixtures); f++) {
        const json_t *wanted = json_object_get(edited_report(fixtures[f].file, "cat"), "kernels");
        for (size_t i = 0; i < RF_COUNT(edits); i++)
            cr_assert(
                json_equal(json_object_get(edited_report(fixtures[f].file, edits[i]), "kernels"),
                           wanted),
                "%s on %s", edits[i], fixtures[f].file);
    }
}

Test(text_formats, per_launch_shows_a_summarys_average)
{
    const json_t *row = scale_in(FIXTURES "/summary.csv --per-launch");
    cr_assert(number_in(row, "launches") == 1 && number_in(row, "seconds") == 500e-6 &&
              number_in(row, "dram_bytes") == 1.34e9 && number_in(row, "id") == 0);
    cr_assert(has_note(row, "the average of 4 launches"));
}

Test(text_formats, an_average_rate_gives_no_bytes_when_rate_and_time_both_vary)
{
    const json_t *row = first_row(
        edited_report("summary.csv", "sed 's/499.50/100.00/; s/2,670.00/1,000.00/'"), "kernels");
    cr_assert(number_in(row, "seconds") == 0.002 && !json_object_get(row, "dram_bytes"));
}

Test(text_formats, a_summarys_columns_may_come_in_any_order)
{
    write_file("s.csv", "Kernel Name,Metric Name,Metric Unit,Average,Invocations\n"
                        "k,gpu__time_duration.sum,us,2.5,4\n");
    assert_near(number_in(first_row(report_of("s.csv"), "kernels"), "seconds"), 1e-5, 1e-12);
}

Test(text_formats, the_windows_export_has_a_column_per_launch)
{
    const json_t *fill =
        row_of(report_of(FIXTURES "/gui.csv"), "kernels", "kernel", "fill(float *)");
    cr_assert(number_in(fill, "id") == 4 && number_in(fill, "dram_bytes") == 4.25e6);
    cr_assert_str_eq(text_in(fill, "grid"), "128,1,1");
}

Test(text_formats, text_keeps_repeated_launches_apart_and_reads_old_headings)
{
    const json_t *twice = edited_report(
        "text.txt",
        "sed 's/ (4096.*1), Context/, 2021-Mar-01 12:00:00, Context/' | sed 'H;$!d;x;p'");
    cr_assert_eq(number_in(row_of(twice, "kernels", "kernel", SCALE), "launches"), 2);
}

Test(text_formats, nvtx_lines_do_not_make_two_launches_one)
{
    const json_t *report = edited_report(
        "text.txt",
        "tee once | sed '4a NVTX Stack for Thread 1:'; sed '4a NVTX Stack for Thread 2:' once");
    cr_assert_eq(number_in(first_row(report, "kernels"), "launches"), 2);
}

Test(text_formats, a_metric_name_that_text_has_wrapped_is_not_taken_for_another)
{
    const json_t *report = edited_report(
        "text.txt", "sed 's|smsp__sass.*|FFMA (smsp__sass_thread_inst_executed_op_ffma_pred_on.sum "
                    "inst/cycle 558.85\\n.per_cycle_elapsed)|'");
    cr_assert_null(json_object_get(first_row(report, "kernels"), "ops"));
}

Test(text_formats, nvprofs_times_and_metrics_join_in_any_order)
{
    shell("cp %s/nvprof-*.csv . && cat nvprof-trace.csv nvprof-metrics.csv >both.csv", FIXTURES);
    const char *const inputs[] = {"nvprof-metrics.csv nvprof-trace.csv",
                                  "nvprof-trace.csv nvprof-metrics.csv",
                                  "nvprof-summary.csv nvprof-metrics.csv", "both.csv"};
    for (size_t i = 0; i < RF_COUNT(inputs); i++) {
        const json_t *row = scale_in(inputs[i]);
        cr_assert(number_in(row, "seconds") == 0.001 && number_in(row, "ops") == 5e8, "%s",
                  inputs[i]);
    }
    cr_assert_eq(kernel_count(report_of("%s", inputs[0])), 2, "what was only timed stays");
}

Test(text_formats, nvprofs_files_join_though_they_space_a_name_differently)
{
    shell("sed 's/scale(float \\*, int)/void scale(float*,int)/' %s/nvprof-trace.csv >times.csv",
          FIXTURES);
    assert_contains(read_file("times.csv"), "void scale(float*,int)");
    const json_t *row = scale_in(FIXTURES "/nvprof-metrics.csv times.csv");
    cr_assert(number_in(row, "seconds") == 0.001 && number_in(row, "ops") == 5e8);
}

Test(text_formats, nvprofs_files_of_different_runs_do_not_join)
{
    const char *const edits[] = {"s/4096$/8192/", "/0.600000/d", "s/V100/P100/"};
    for (size_t i = 0; i < RF_COUNT(edits); i++) {
        shell("sed '%s' %s/nvprof-trace.csv >times.csv", edits[i], FIXTURES);
        const json_t *rows =
            json_object_get(report_of(FIXTURES "/nvprof-metrics.csv times.csv"), "kernels");
        cr_assert_eq(json_array_size(rows), 3, "%s", edits[i]);
        for (size_t r = 0; r < json_array_size(rows); r++)
            cr_assert_null(json_object_get(json_array_get(rows, r), "ops_per_s"));
    }
}

Test(text_formats, busy_tensor_cores_under_nvprof_withhold_the_verdict)
{
    shell("sed 's/Idle (0)/High (8)/g' %s/nvprof-metrics.csv >m.csv", FIXTURES);
    cr_assert(has_note(scale_in("m.csv " FIXTURES "/nvprof-trace.csv"), "tensor work not counted"));
}

Test(text_formats, old_nsys_headers_are_read)
{
    const char *const cases[][2] = {
        {"nsys-summary.csv", "sed 's/Time (%)/Time(%)/; s/Avg (ns)/Average/'"},
        {"nsys-trace.csv", "sed 's/Start (ns),Duration (ns)/Start(sec),Duration(nsec)/'"},
        {"nsys-trace.csv", "sed 's/Duration (ns)/Duration:dur_ns/'"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_near(
            number_in(first_row(edited_report(cases[i][0], cases[i][1]), "kernels"), "seconds"),
            0.001, 1e-12);
}

Test(text_formats, other_nsys_reports_in_the_file_add_nothing)
{
    const json_t *report = edited_report(
        "nsys-summary.csv",
        "cat; echo 'Time (%),Total Time (ns),Num Calls,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev "
        "(ns),Name'; echo 100.0,9,1,9.0,9.0,9,9,0.0,cudaMalloc; cat " FIXTURES "/nsys-trace.csv");
    cr_assert_eq(kernel_count(report), 2);
    cr_assert_eq(number_in(first_row(report, "kernels"), "launches"), 2);
}

Test(text_formats, a_second_summary_of_the_same_launches_adds_nothing)
{
    const json_t *report =
        edited_report("nsys-summary.csv", "tee once; sed 's/StdDev (ns)/GridXYZ/' once");
    cr_assert_eq(number_in(first_row(report, "kernels"), "launches"), 2);
}

Test(text_formats, a_table_that_the_program_printed_yields_to_the_profilers)
{
    const json_t *report = edited_report("own.csv", "cat - " FIXTURES "/text.txt");
    cr_assert_eq(kernel_count(report), 1);
    cr_assert_str_eq(text_in(first_row(report, "kernels"), "origin"), "counted");
}

Test(text_formats, damage_is_named)
{
    const char *const cases[][2] = {
        {"sed 's/Time (ns)/Time/' nsys-summary.csv", "line 3: the time has no known unit"},
        {"sed 's/\"//g' nsys-summary.csv", "line 3 has more cells"},
        {"head -c -30 nsys-summary.csv", "line 4 is cut short"},
        {"sed 's/GrdX/Grd X/' nsys-trace.csv", "is neither"},
        {"sed 4d nvprof-trace.csv", "the time has no known unit"},
        {"head -c -3 nvprof-metrics.csv", "line 7 is cut short"},
        {"head -n 10 text.txt | head -c -5", "line 10 is cut short"},
        {"sed 's/670.00/670,00/' gui.csv", "line 12 has more cells"},
        {"cat text.txt; sed '1,4d; s/500.00/900.00/' text.txt", "a second, different Duration"},
        {"cat gui.csv nsys-trace.csv", "give them as two files"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_refused(shell("(cd %s; %s) | %s report -", FIXTURES, cases[i][0], RAFTER), 2,
                       cases[i][1]);
}
