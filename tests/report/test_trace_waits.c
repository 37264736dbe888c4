/* Idle time and waiting in the report: of a made-up job, and of real traces against figures that a
 * separate reader found. */
#include "support/support.h"

SUITE(trace_waits);

#define TRACES SOURCE_DIR "/../shared/traces"
#define RANK(n) TRACES "/h100-compile-fp8-train-rank" #n ".json.gz"

/* Of the scopes that end so. */
static double late_ms(const json_t *report, const char *column, double rank, const char *ending)
{
    double seconds = 0;
    const json_t *rows = json_object_get(report, "gaps");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *scope = text_in(row, "scope") ? text_in(row, "scope") : "";
        if (strcmp(text_in(row, "cause"), "host-late") == 0 && number_in(row, "rank") == rank &&
            strlen(scope) >= strlen(ending) &&
            strcmp(scope + strlen(scope) - strlen(ending), ending) == 0)
            seconds += number_in(row, column);
    }
    return 1000 * seconds;
}

static double sum_of(const json_t *report, const char *table, const char *column)
{
    double sum = 0;
    const json_t *rows = json_object_get(report, table);
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += rf_known_or(number_in(json_array_get(rows, i), column), 0);
    return sum;
}

Test(trace_waits, rank_0_waits_for_rank_1_whose_host_starves_its_card)
{
    require_file(RANK(0));
    const json_t *report = report_of(RANK(0) " " RANK(1));
    assert_near(late_ms(report, "seconds", 0, ""), 7.2, 0.01);
    assert_near(late_ms(report, "seconds", 1, ""), 30.7, 0.01);
    assert_near(late_ms(report, "seconds", 1, "Optimizer.step#NorMuon.step"), 10.3, 0.01);
    assert_near(late_ms(report, "with_nested_s", 1, "Optimizer.step#NorMuon.step"), 16.2, 0.01);

    cr_assert_eq(number_in(row_of(report, "processes", "status", "straggler"), "rank"), 1);
    cr_assert(has_note(report, "rank 0's 76 collectives take 48.3 ms, and at least 29.9 ms"));
    cr_assert(has_note(report, "Only 2 of 8 ranks were seen") && !has_note(report, "SILENT"));
    cr_assert_eq(sum_of(report, "collectives", "paired_calls"), 2 * 76);
    cr_assert(find_row(report, "collectives", "verdict", "fine") && !has_note(report, "SLOW"));
    cr_assert(sum_of(report, "steps", "cards") == 8 && !find_row(report, "steps", "status", "cut"));
}

Test(trace_waits, one_rank_blames_its_host_and_not_the_network)
{
    require_file(TRACES "/a100-resnet-ddp-no-shapes.json.gz");
    const json_t *report = report_of(TRACES "/a100-resnet-ddp-no-shapes.json.gz");
    assert_near(1000 * sum_of(report, "gaps", "seconds"), 503, 0.002);
    assert_near(late_ms(report, "seconds", 0, ""), 502, 0.002);
    cr_assert_null(json_object_get(first_row(report, "collectives"), "wait_s"));
    cr_assert(has_note(report, "Only 1 of 2 ranks was seen. Its collectives include waiting"));
    cr_assert(!has_note(report, "SLOW") && !has_note(report, "STRAGGLER"));
}

Test(trace_waits, two_processes_in_one_file_of_nsight_systems_are_paired)
{
    require_file(TRACES "/nsys-2gpu-nvtx-nccl.sqlite.gz");
    const json_t *report = report_of(TRACES "/nsys-2gpu-nvtx-nccl.sqlite.gz");
    /* Each process's first SendRecv kernel has no range to say that it is an all-to-all. */
    cr_assert_eq(sum_of(report, "collectives", "paired_calls"), 64);
    assert_near(sum_of(report, "collectives", "wait_s"), 0.013824907, 0.001);
}

/* Each step has a kernel of 1 ms and an all-reduce that moves for 1 ms. Rank 1 loads data for 8 ms
 * first, and its clock is 5 ms ahead. */
static void write_rank(int rank)
{
    const char *events = "";
    for (int step = 0; step < 6; step++) {
        const int at = 5000 * rank + 10000 * step;
        const int launch = at + (rank ? 8000 : 0);
        const char *host = "{'ph':'X','pid':7,'tid':7";
        const char *card = "{'ph':'X','cat':'kernel','pid':0,'tid':7";
        events = text_of(
            "%s%s,'cat':'user_annotation','name':'ProfilerStep#%d','ts':%d,'dur':9990},"
            "%s,'cat':'user_annotation','name':'load','ts':%d,'dur':%d},"
            "%s,'cat':'cuda_runtime','name':'cudaLaunchKernel','ts':%d,'dur':2,"
            "'args':{'correlation':%d}},"
            "%s,'cat':'cuda_runtime','name':'cudaLaunchKernel','ts':%d,'dur':2,"
            "'args':{'correlation':%d}},"
            "%s,'name':'work','ts':%d,'dur':990,'args':{'device':%d,'correlation':%d}},"
            "%s,'name':'ncclKernel_AllReduce','ts':%d,'dur':%d,'args':{'device':%d,"
            "'correlation':%d,'Collective name':'allreduce','In msg nelems':1000000,"
            "'Out msg nelems':1000000,'dtype':'Float','Group size':2,'Process Group Name':'0'}},",
            events, host, step, at, host, at + 1, launch - at + 1, host, launch + 3, 2 * step + 1,
            host, launch + 6, 2 * step + 2, card, launch + 10, rank, 2 * step + 1, card,
            launch + 1000, at + 9000 - launch, rank, 2 * step + 2);
    }
    char *text =
        (char *)text_of("{'distributedInfo':{'rank':%d,'world_size':2},'traceEvents':[%.*s]}", rank,
                        (int)strlen(events) - 1, events);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file(text_of("rank%d.json", rank), text);
}

Test(trace_waits, the_tables_of_a_job_with_a_late_host_begin_with_the_promised_columns)
{
    write_rank(0);
    write_rank(1);
    static const char *const tables[][3] = {
        {"steps", "step,seconds,kernel_seconds,idle_s,exposed_communication_s,ops,",
         "\nProfilerStep#3,0.02,0.01198,0.00802,0.01,,2,0.01,,4,"},
        {"gaps", "cause,scope,count,seconds,",
         "notes,after_blocking_s\nhost-late,step > load,6,0.04806,"},
        {"collectives", "collective,bytes,ranks,calls,seconds,wait_s,bus_bytes_per_s,pct_of_link,",
         "\nall_reduce,4000000,2,12,0.06,0.048,4000000000"},
    };
    RF_EACH (table, tables, RF_COUNT(tables)) {
        const struct ran ran =
            shell(RAFTER " report rank0.json rank1.json --format csv --table %s", (*table)[0]);
        assert_exit(ran, 0);
        cr_assert_eq(strstr(ran.out, (*table)[1]), ran.out, "%s", ran.out);
        assert_contains(ran.out, (*table)[2]);
        assert_contains(ran.err, "STRAGGLER: rank 1: rank 0's 6 collectives take 54 ms");
    }
}
