#include "import/load.h"
#include "support/ncu_encoder.h"

SUITE(ncu_report);

#define SASS(op) "smsp__sass_thread_inst_executed_op_" op "_pred_on.sum.per_cycle_elapsed"
#define GEMM "void gemm<128, 256>(const half *, int)"

/* The launches of the fixture raw.csv. The last two names come only after the first launch. */
enum { CARD, INDEX, MAJOR, MINOR, SMS, DURATION, FIRST_COUNTER, LATE_NAMES = 12, NAMES = 14 };
static const char *const names[NAMES] = {
    "device__attribute_display_name",
    "device__attribute_device_index",
    "device__attribute_compute_capability_major",
    "device__attribute_compute_capability_minor",
    "device__attribute_multiprocessor_count",
    "gpu__time_duration.sum",
    "smsp__cycles_elapsed.avg",
    "sm__ops_path_tensor_src_bf16_dst_fp32.sum",
    "sm__ops_path_tensor_op_hgmma_src_bf16_dst_fp32_sparsity_off.sum",
    SASS("ffma"),
    SASS("fadd"),
    SASS("fmul"),
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
};
static const double gemm_values[] = {2e6, 3.2e6, 989.4e9, 989.4e9, 0, 0, 0, 300e6, 100e6};
static const double scale_values[] = {5e5, 8e5, 0, 0, 125, 62.5, 0, 670e6, 670e6};

static struct bytes name_table(size_t first, size_t end)
{
    struct bytes table = NOTHING;
    for (size_t i = first; i < end; i++)
        table = JOIN(table, text_field(1, names[i]));
    return nested_field(4, table);
}

static struct bytes on_h100(uint64_t index)
{
    return JOIN(ncu_metric(CARD, text_field(1, "NVIDIA H100 80GB HBM3")),
                ncu_metric(INDEX, whole_field(5, index)), ncu_metric(MAJOR, whole_field(4, 9)),
                ncu_metric(MINOR, whole_field(4, 0)),
                ncu_metric(SMS, BYTES("\x15\0\0\x04\x43"))); /* 132 as a float */
}

static struct bytes launch(const char *name, uint64_t blocks, const double *values)
{
    struct bytes fields =
        JOIN(launch_fields(name, blocks, 256), on_h100(0), text_field(17, "layout"));
    for (size_t i = DURATION; i < NAMES; i++)
        fields = JOIN(fields, ncu_metric(i, double_field(3, values[i - DURATION])));
    return fields;
}

static struct bytes gemm(void)
{
    return counted_bytes(launch(GEMM, 132, gemm_values));
}

static struct bytes process(uint64_t pid, const char *program)
{
    return nested_field(
        6, JOIN(whole_field(1, pid), text_field(2, "secret-host"), text_field(3, program)));
}

static struct bytes launches(uint64_t count, struct bytes entries)
{
    return ncu_block(JOIN(whole_field(2, count), process(4242, "/home/secret/train")), entries);
}

static struct bytes version(const char *component, const char *number)
{
    return nested_field(8, JOIN(text_field(1, component), text_field(2, number)));
}

/* A file's header, its details and all the names. */
static struct bytes opening(void)
{
    const struct bytes details =
        JOIN(whole_field(2, 1700000000), nested_field(3, text_field(5, "secret-host")),
             version("CUDA Version", "12.8"), version("Display Driver Version", "570.86.15"),
             version("Nsight Compute Target", "2025.1.0.0 (build 1) (public-release)"),
             text_field(11, "ncu ./train --token secret"));
    return JOIN(ncu_file_header(7),
                ncu_block(JOIN(nested_field(3, details), name_table(0, NAMES)), NOTHING));
}

/* `ends` gets the offsets at which its three launches end, and then its late names. */
static struct bytes whole_report(size_t ends[4])
{
    struct bytes file =
        JOIN(ncu_file_header(7), ncu_block(JOIN(whole_field(1, 1), whole_field(2, 1),
                                                name_table(0, LATE_NAMES), process(4242, "train")),
                                           JOIN(counted_bytes(BYTES("machine code")), gemm())));
    ends[0] = file.size;
    file = JOIN(file, ncu_block(JOIN(whole_field(10, 1), name_table(LATE_NAMES, NAMES)), NOTHING));
    ends[3] = file.size;
    const struct bytes newer_entry = counted_bytes(BYTES("\xFF\xFF"));
    file = JOIN(file, launches(2, JOIN(counted_bytes(launch("scale(float *)", 4096, scale_values)),
                                       gemm(), newer_entry)));
    ends[2] = file.size - newer_entry.size;
    ends[1] = ends[2] - gemm().size;
    return file;
}

static struct rf_error error;

/* NULL if it is refused. */
static struct rf_run *load(struct bytes file)
{
    struct rf_run *run = NULL;
    write_bytes("r.ncu-rep", file);
    const enum rf_status status =
        rf_load_file("r.ncu-rep", (struct rf_load_options){0}, &run, &error);
    cr_assert(status == RF_OK || status == RF_ERR_INPUT, "%s", error.message);
    return run;
}

static void install_ncu(const char *script)
{
    write_file("ncu", text_of("#!/bin/sh\n%s\n", script));
    assert_exit(shell("chmod +x ncu"), 0);
}

Test(ncu_report, gives_what_its_csv_gives_from_a_file_a_pipe_or_zstd)
{
    write_bytes("r.ncu-rep", whole_report((size_t[4]){0}));
    install_ncu("exit 1");
    const json_t *wanted = json_object_get(report_of(FIXTURES "/raw.csv"), "kernels");
    json_object_del(json_array_get(wanted, 0), "id");
    json_object_del(json_array_get(wanted, 1), "id");
    const char *const commands[] = {
        "$RAFTER report r.ncu-rep", "cat r.ncu-rep | $RAFTER report -",
        "(head -c 99 r.* | zstd; tail -c +100 r.* | zstd) >z.ncu-repz; $RAFTER report z.*"};
    RF_EACH (command, commands, RF_COUNT(commands)) {
        const struct ran ran =
            shell("RAFTER=%s; PATH=$PWD:$PATH; %s --format json", RAFTER, *command);
        assert_exit(ran, 0);
        const json_t *found = json_object_get(parse_json(ran.out), "kernels");
        json_object_del(json_array_get(found, 0), "id");
        json_object_del(json_array_get(found, 1), "id");
        cr_assert(json_equal(found, wanted), "%s", ran.out);
        cr_assert_eq(number_in(json_array_get(found, 0), "ops"), 1978.8e9);
    }
}

Test(ncu_report, every_cut_gives_the_whole_launches_before_it_and_says_so)
{
    size_t ends[4];
    const struct bytes file = whole_report(ends);
    for (size_t size = 4; size <= file.size; size++) {
        RF_AUTO(rf_run_release) struct rf_run *run = load((struct bytes){file.data, size});
        const size_t whole = (size_t)(size >= ends[0]) + (size >= ends[1]) + (size >= ends[2]);
        cr_assert_eq(run ? run->kernel_count : 0, whole, "at %zu", size);
        if (!run)
            continue;
        cr_assert_eq(run->kernels[0].seconds.value, 2e-3);
        const double bytes = rf_counters_get(&run->kernels[0].counters, "dram__bytes_read.sum");
        cr_assert(size < ends[3] ? !rf_is_known(bytes) : bytes == 300e6);
        if (size < ends[3])
            assert_contains(run->incomplete, "some metrics of 1 launch were left out");
        const bool is_between_blocks = size == ends[0] || size == ends[3] || size == file.size;
        cr_assert_eq(run->incomplete && strstr(run->incomplete, "cut short"), !is_between_blocks);
    }
}

Test(ncu_report, a_cut_zstd_file_gives_its_whole_launches)
{
    write_bytes("r.ncu-rep", JOIN(opening(), launches(1, gemm())));
    write_bytes("rest", launches(1, gemm()));
    const struct ran ran = shell(
        "(zstd <r.ncu-rep; zstd <rest | head -c 30) >z.ncu-repz; %s report z.ncu-repz", RAFTER);
    assert_exit(ran, 0);
    assert_contains(ran.out, "gemm<128, 256>");
    assert_contains(ran.out, "This run is incomplete: its file ");
}

Test(ncu_report, wild_lengths_are_never_believed)
{
    size_t ends[4];
    const struct bytes file = whole_report(ends);
    const struct bytes wild = BYTES("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F");
    for (size_t at = 4; at + wild.size <= file.size; at++) {
        const size_t end = at + wild.size;
        RF_AUTO(rf_run_release)
        struct rf_run *run = load(JOIN({file.data, at}, wild, {file.data + end, file.size - end}));
        bool has_first = false;
        for (size_t i = 0; run && i < run->kernel_count; i++)
            has_first |= run->kernels[i].seconds.value == 2e-3;
        cr_assert(at < ends[3] || has_first, "at %zu", at);
        cr_assert(!run || run->kernel_count == 3 || run->incomplete, "at %zu", at);
    }
    cr_assert_null(load(JOIN(opening(), launches(UINT64_MAX, gemm()))));
}

Test(ncu_report, a_damaged_launch_is_left_out_and_the_others_keep_their_ids)
{
    const struct bytes broken =
        counted_bytes(JOIN(launch(GEMM, 1, gemm_values), BYTES("\x3A\x7F")));
    RF_AUTO(rf_run_release)
    struct rf_run *run = load(JOIN(opening(), launches(2, JOIN(broken, gemm())),
                                   launches(1, BYTES("\xFF\xFF\xFF\xFF")), launches(1, gemm())));
    cr_assert(run->kernel_count == 2 && run->kernels[0].id == 1 && run->kernels[1].id == 3);
    cr_assert_str_eq(run->incomplete, "2 launches are not whole, and were left out");
}

Test(ncu_report, zeros_that_a_crash_left_are_damage)
{
    RF_AUTO(rf_run_release)
    struct rf_run *run = load(JOIN(opening(), launches(1, gemm()), BYTES("\0\0\0\0\0\0\0\0")));
    assert_contains(run->incomplete, "cut short or damaged after byte");
}

Test(ncu_report, a_failed_launch_is_named_with_no_figures)
{
    const double nans[NAMES] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    const double zeros[NAMES] = {0};
    RF_AUTO(rf_run_release)
    struct rf_run *run = load(JOIN(opening(), launches(1, counted_bytes(launch("a", 1, nans))),
                                   launches(1, counted_bytes(launch("b", 1, zeros)))));
    cr_assert_str_eq(run->kernels[0].seconds.reason, "the file has no duration for it");
    cr_assert_str_eq(run->kernels[1].seconds.reason, "the launch failed under the profiler");
    cr_assert(run->kernels[0].counters.count == 0 && run->kernels[1].counters.count == 0);
}

Test(ncu_report, processes_and_cards_are_kept_apart_and_nothing_private_is_read)
{
    const struct bytes other = JOIN(launch(GEMM, 132, gemm_values), on_h100(3));
    RF_AUTO(rf_run_release)
    struct rf_run *run =
        load(JOIN(opening(), launches(1, gemm()),
                  ncu_block(JOIN(whole_field(2, 1), process(7, "C:\\Users\\secret\\serve.exe")),
                            counted_bytes(other))));
    /* As in ncu's export, the lower process ID comes first. */
    cr_assert(run->kernels[0].id == 0 && run->kernels[1].id == 1);
    cr_assert(run->device_count == 2 && run->devices[run->kernels[0].device].index == 3);
    cr_assert(run->process_count == 2 && run->processes[run->kernels[0].process].pid == 7);
    cr_assert_str_eq(run->processes[0].command, "serve.exe");
    cr_assert_str_eq(run->devices[1].compute_capability, "9.0");
    cr_assert_eq(run->devices[1].sms, 132);
    cr_assert_str_eq(run->created, "2023-11-14T22:13:20Z");
    cr_assert_str_eq(run->versions.ncu, "2025.1.0.0");
    cr_assert_str_eq(run->versions.driver, "570.86.15");
    const struct ran saved = shell("%s report r.ncu-rep -o run.json && cat run.json", RAFTER);
    assert_contains(saved.out, "serve.exe");
    cr_assert_null(strstr(saved.out, "secret"));
}

Test(ncu_report, a_long_one_is_added_up_as_it_is_read)
{
    struct bytes entries = gemm();
    for (int i = 0; i < 10; i++)
        entries = JOIN(entries, entries);
    write_bytes("r.ncu-rep", JOIN(opening(), launches(1024, entries)));
    RF_AUTO(rf_run_release) struct rf_run *run = NULL;
    const struct rf_load_options options = {.may_add_up = true};
    cr_assert_eq(rf_load_file("r.ncu-rep", options, &run, &error), RF_OK);
    cr_assert(run->kernel_count == 1 && run->kernels[0].launches == 1024 && !run->incomplete);
    assert_near(run->kernels[0].seconds.value, 2.048, 1e-12);
}

static struct bytes ranges_and_a_graph(void)
{
    const struct bytes entry = counted_bytes(NOTHING);
    return ncu_block(JOIN(whole_field(7, 2), whole_field(9, 1)), JOIN(entry, entry, entry));
}

Test(ncu_report, what_only_ncu_knows_goes_through_it)
{
    write_bytes("ranges", JOIN(opening(), ranges_and_a_graph()));
    write_bytes("newer", ncu_file_header(8));
    install_ncu("echo \"$@\" >arguments; cat >given; cat " FIXTURES "/raw.csv");
    const char *const cases[][3] = {
        {"ranges", "zstd <ranges", "holds 2 ranges and 1 graph"},
        {"newer", "cat newer", "of format 8"},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        const struct ran ran =
            shell("%s >r; PATH=$PWD:$PATH %s report r --format json && cmp given %s", (*c)[1],
                  RAFTER, (*c)[0]);
        assert_exit(ran, 0);
        assert_contains(ran.err, (*c)[2]);
        cr_assert_eq(number_in(first_row(parse_json(ran.out), "kernels"), "ops"), 1978.8e9);
    }
    assert_contains(read_file("arguments"), "--csv --page raw --print-units base");
}

Test(ncu_report, without_ncu_what_is_left_out_is_named)
{
    write_bytes("mixed", JOIN(opening(), ranges_and_a_graph(), launches(1, gemm())));
    write_bytes("ranges", JOIN(opening(), ranges_and_a_graph()));
    write_bytes("newer", ncu_file_header(8));
    const struct ran ran = shell("PATH=$PWD %s report mixed", RAFTER);
    assert_exit(ran, 0);
    assert_contains(ran.out, "2 ranges and 1 graph");
    assert_contains(ran.out, "gemm<128, 256>");
    assert_refused(shell("PATH=$PWD %s report ranges", RAFTER), 2, "there is no ncu on PATH");
    assert_refused(shell("PATH=$PWD %s report newer", RAFTER), 2, "of format 8");
}

Test(ncu_report, a_failure_of_ncu_is_quoted_and_its_rows_are_not_used)
{
    write_bytes("newer", ncu_file_header(8));
    install_ncu("cat " FIXTURES "/raw.csv; echo '==ERROR== Too new.'; exit 1");
    assert_refused(shell("PATH=$PWD:$PATH %s report newer", RAFTER), 2,
                   "ncu could not read it: Too new.");
}
