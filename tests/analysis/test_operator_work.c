/* Made-up traces of an H100 SXM, from their events to the tables of operators' work. */
#include "analysis/attribute/attribute.h"
#include "import/trace/trace.h"
#include "support/cards.h"

SUITE(operator_work);

#define GEMM "nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT"
#define CAST "void at::native::unrolled_elementwise_kernel<at::native::direct_copy_kernel_cuda>"
#define TO_NHWC "void cudnn::engines_precompiled::nchwToNhwcKernel<float>"
#define SQUARES "bf16[4096,4096], bf16[4096,4096]"
#define HALVES "bf16[67108864]"

static const double bf16_peak = 989.4e12;
static const double dram_peak = 3.35e12;
static const double square_ops = 2.0 * 4096 * 4096 * 4096;

static struct {
    struct rf_trace *trace;
    struct rf_trace_span open[8];
    size_t depth;
    bool has_left;
    int64_t host_ns;
    int64_t card_ns;
    int64_t launches;
    int rank;
} made;

static struct rf_trace *trace(void)
{
    return made.trace = made.trace ? made.trace : rf_trace_new();
}

static void enter_operator(const char *name, const char *shapes)
{
    made.open[made.depth++] = (struct rf_trace_span){
        {made.rank, 1, ++made.host_ns, 0}, RF_SCOPE_OPERATOR, name, shapes, .sequence = -1};
}

static void leave_operator(void)
{
    made.open[--made.depth].at.end_ns = ++made.host_ns;
    cr_assert(rf_trace_add_span(trace(), &made.open[made.depth]));
    made.has_left = true;
}

static bool is_open(void)
{
    const bool has_left = made.has_left;
    made.has_left = false;
    return !has_left;
}

/* Before a statement, which runs within the operator. */
#define OPERATOR(name, shapes) for (enter_operator(name, shapes); is_open(); leave_operator())

/* It starts as the one before it ends, unless the card was left idle. */
static void launch(const char *name, double microseconds)
{
    const int64_t start_ns = 1000000 + made.card_ns;
    const int64_t ns = llround(1000 * microseconds);
    made.host_ns += 2;
    made.card_ns += ns;
    rf_trace_add_call(trace(),
                      (struct rf_host_interval){made.rank, 1, made.host_ns - 1, made.host_ns},
                      ++made.launches);
    rf_trace_add_activity(trace(), &(struct rf_trace_activity){RF_RUNS_KERNEL,
                                                               made.rank,
                                                               made.launches,
                                                               made.rank,
                                                               start_ns,
                                                               start_ns + ns,
                                                               name,
                                                               {256, 1, 1},
                                                               .block = {128, 1, 1}});
}

static void multiply(double microseconds)
{
    OPERATOR("aten::mm", SQUARES)
    launch(GEMM, microseconds);
}

static struct rf_run *finish(void)
{
    struct rf_run *run = rf_run_new();
    struct rf_error err;
    cr_assert_eq(rf_trace_finish(trace(), RF_TORCH_PROFILER, 0, run, &err), RF_OK);
    rf_trace_release(&made.trace);
    made.trace = NULL;
    RF_EACH (device, run->devices, run->device_count)
        RF_COPY(device->name, "NVIDIA H100 80GB HBM3");
    return run;
}

static json_t *reported(const char *options)
{
    save_run(finish(), "trace.json");
    return report_of("trace.json %s", options);
}

static json_t *operator_in(const json_t *report, const char *name)
{
    return row_of(report, "operators", "operator", name);
}

static double sum_of(const json_t *report, const char *table, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < row_count(report, table); i++)
        sum += rf_known_or(number_in(json_array_get(json_object_get(report, table), i), key), 0);
    return sum;
}

#define assert_absent(row, key) cr_assert(!rf_is_known(number_in(row, key)), "%s is there", key)

Test(operator_work, a_wrapper_around_a_gemm_counts_once_and_is_judged_by_the_roof)
{
    for (int call = 0; call < 3; call++)
        OPERATOR("aten::linear", SQUARES ", _")
    multiply(200);
    const json_t *report = reported("");
    const json_t *mm = operator_in(report, "aten::mm");
    cr_assert_eq(row_count(report, "operators"), 1);
    cr_assert_eq(number_in(mm, "calls"), 3);
    cr_assert_eq(number_in(mm, "ops"), 3 * square_ops);
    cr_assert_eq(number_in(mm, "bytes"), 3.0 * 3 * 4096 * 4096 * 2);
    cr_assert_str_eq(text_in(mm, "bound"), "compute");
    cr_assert_str_eq(text_in(mm, "origin"), "analytic");
    assert_near(number_in(mm, "headroom_s"), 600e-6 - 3 * square_ops / bf16_peak, 1e-3);
    cr_assert_eq(sum_of(report, "kinds", "ops"), 3 * square_ops);
    cr_assert_eq(sum_of(report, "kernels", "ops"), 3 * square_ops);
    const json_t *totals = first_row(report, "totals");
    assert_near(number_in(totals, "mfu_pct"), 100 * square_ops / bf16_peak / 200e-6, 1e-3);
    cr_assert(json_is_false(json_object_get(totals, "mfu_is_lower_bound")));
    assert_contains(text_in(totals, "mfu_peaks"), "bf16 989.4");
    assert_absent(totals, "hfu_pct");
    assert_absent(totals, "counting_s");
}

Test(operator_work, under_autocast_the_inner_operator_has_the_work_and_the_casts_their_own)
{
    OPERATOR("aten::mm", "fp32[4096,4096], fp32[4096,4096]")
    {
        OPERATOR("aten::copy_", "bf16[4096,4096], fp32[4096,4096], false")
        launch(CAST, 40);
        multiply(200);
    }
    const json_t *report = reported("");
    cr_assert_eq(row_count(report, "operators"), 2);
    cr_assert_str_eq(text_in(operator_in(report, "aten::mm"), "precision"), "bf16");
    cr_assert_eq(number_in(operator_in(report, "aten::mm"), "calls"), 1);
    assert_near(number_in(operator_in(report, "aten::copy_"), "seconds"), 40e-6, 1e-9);
    cr_assert_eq(sum_of(report, "operators", "ops"), square_ops);
}

Test(operator_work, a_gemm_of_quantised_tensors_gives_way_to_the_one_that_ran)
{
    OPERATOR("aten::mm", SQUARES)
    OPERATOR("aten::_scaled_mm", "e4m3[4096,4096], e4m3[4096,4096], fp32[], fp32[], _, _, 15")
    launch(GEMM, 100);
    const json_t *report = reported("");
    cr_assert_eq(row_count(report, "operators"), 1);
    cr_assert_eq(number_in(row_of(report, "operators", "precision", "fp8"), "ops"), square_ops);
}

Test(operator_work, a_formula_that_is_no_matrix_work_gives_way_to_a_gemm_within_it)
{
    OPERATOR("aten::sum", HALVES ", _")
    {
        multiply(200);
        launch("void at::native::reduce_kernel<512, 1>", 50);
    }
    const json_t *report = reported("");
    cr_assert_eq(number_in(operator_in(report, "aten::mm"), "ops"), square_ops);
    cr_assert_eq(number_in(operator_in(report, "aten::sum"), "calls"), 1);
    assert_absent(operator_in(report, "aten::sum"), "bytes");
}

#define CONVOLUTION "bf16[64,256,56,56], bf16[256,256,3,3], _, {1,1}, {1,1}, {1,1}, false, {0,0}, 1"
static const double convolution_ops = 2.0 * 64 * 256 * 256 * 9 * 56 * 56;

Test(operator_work, a_layout_kernel_is_its_own_kind_and_all_headroom_of_its_convolution)
{
    OPERATOR("aten::convolution", CONVOLUTION)
    {
        OPERATOR("aten::cudnn_convolution", "_")
        {
            launch(TO_NHWC, 500);
            launch("sm90_xmma_fprop_implicit_gemm_bf16", 400);
        }
    }
    const json_t *report = reported("");
    const json_t *convolution = operator_in(report, "aten::convolution");
    cr_assert_eq(row_count(report, "operators"), 1);
    cr_assert_str_eq(text_in(convolution, "kind"), "conv");
    assert_near(number_in(convolution, "seconds"), 900e-6, 1e-9);
    assert_near(number_in(convolution, "layout_s"), 500e-6, 1e-9);
    assert_near(number_in(row_of(report, "kinds", "kind", "layout"), "headroom_s"), 500e-6, 1e-9);
    assert_near(number_in(row_of(report, "kinds", "kind", "conv"), "headroom_s"),
                400e-6 - convolution_ops / bf16_peak, 1e-3);
    cr_assert_eq(number_in(row_of(report, "kernels", "kind", "conv"), "ops"), convolution_ops);
    cr_assert(has_note(row_of(report, "kernels", "kind", "layout"), "only helps"));
}

Test(operator_work, two_kernels_of_one_call_share_its_work_and_say_so)
{
    OPERATOR("aten::mm", SQUARES)
    {
        launch(GEMM, 300);
        launch("cutlass_80_tensorop_bf16_s16816gemm", 100);
    }
    const json_t *kernel = row_of(reported(""), "kernels", "kernel", GEMM);
    assert_near(number_in(kernel, "ops"), 0.75 * square_ops, 1e-9);
    cr_assert(has_note(kernel, "shared among several kernels"));
}

Test(operator_work, one_shape_has_a_row_for_each_precision_that_its_kernels_ran_in)
{
    OPERATOR("aten::mm", "fp32[4096,4096], fp32[4096,4096]")
    launch("sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n", 400);
    OPERATOR("aten::mm", "fp32[4096,4096], fp32[4096,4096]")
    launch("ampere_sgemm_128x64_tn", 3000);
    const json_t *report = reported("");
    cr_assert_eq(number_in(row_of(report, "operators", "precision", "tf32"), "ops"), square_ops);
    cr_assert_eq(number_in(row_of(report, "operators", "precision", "fp32"), "ops"), square_ops);
    cr_assert_eq(row_count(report_of("trace.json --precision tf32"), "operators"), 1);
}

static void run_custom_operator(void)
{
    for (int call = 0; call < 2; call++) {
        OPERATOR("mine::experts", SQUARES)
        {
            launch("sort_tokens", 50);
            launch("grouped_gemm_kernel", 200);
        }
    }
    multiply(200);
    launch("lonely", 100);
}

Test(operator_work, a_custom_operator_and_a_kernel_with_none_have_their_time_and_no_work)
{
    run_custom_operator();
    const json_t *report = reported("");
    const json_t *custom = operator_in(report, "mine::experts");
    cr_assert_eq(number_in(custom, "calls"), 2);
    assert_absent(custom, "ops");
    assert_absent(custom, "headroom_s");
    cr_assert_str_eq(text_in(operator_in(report, "(no operator)"), "kernel"), "lonely");
    cr_assert_eq(sum_of(report, "kinds", "launches"), 6);
    assert_near(sum_of(report, "operators", "seconds"), 800e-6, 1e-9);
    assert_near(number_in(first_row(report, "totals"), "unknown_work_pct"), 75, 1e-6);
    assert_contains(text_in(first_row(report, "mfu"), "mfu"), "at least");
}

Test(operator_work, stated_work_is_per_call_of_an_operator_and_per_launch_of_a_kernel)
{
    run_custom_operator();
    const json_t *report = reported("--work experts=bf16,1e11,1e6 --work lonely=fp32,1e9,1e8");
    cr_assert_eq(number_in(operator_in(report, "mine::experts"), "ops"), 2e11);
    cr_assert_eq(number_in(operator_in(report, "(no operator)"), "ops"), 1e9);
    cr_assert_eq(number_in(row_of(report, "kernels", "kernel", "grouped_gemm_kernel"), "ops"),
                 2e11);
    assert_near(number_in(first_row(report, "totals"), "mfu_pct"),
                100 * (2e11 + square_ops) / bf16_peak / 800e-6, 1e-3);
    /* A pattern that matches an operator and its kernels counts once. */
    cr_assert_eq(sum_of(report_of("trace.json --work 'experts|sort|grouped=bf16,1e11,1e6'"),
                        "operators", "ops"),
                 2e11 + square_ops);
    cr_assert_eq(sum_of(report_of("trace.json --work nvjet=bf16,1e9,1e6"), "operators", "ops"),
                 1e9);
    cr_assert_str_empty(shell(RAFTER " report trace.json --work experts=bf16,1,1 >/dev/null").err);

    /* With no bytes stated, a formula's serve. Without those there is a rate, and no verdict. */
    const json_t *bare =
        report_of("trace.json --work 'experts|::mm=bf16,1e9' --work lonely=fp32,1");
    cr_assert_eq(number_in(operator_in(bare, "aten::mm"), "ops"), 1e9);
    cr_assert_eq(number_in(operator_in(bare, "aten::mm"), "bytes"),
                 number_in(operator_in(report, "aten::mm"), "bytes"));
    cr_assert_eq(number_in(operator_in(bare, "mine::experts"), "ops"), 2e9);
    assert_absent(operator_in(bare, "mine::experts"), "pct_of_roof");
    assert_absent(operator_in(bare, "(no operator)"), "pct_of_roof");
}

Test(operator_work, work_that_beats_a_roof_gets_a_note_and_no_headroom)
{
    OPERATOR("aten::relu", HALVES)
    launch("vectorized_elementwise_kernel", 20);
    OPERATOR("aten::convolution", CONVOLUTION)
    launch("winograd_fprop", 100);
    const json_t *report = reported("");
    const json_t *relu = operator_in(report, "aten::relu");
    cr_assert_gt(number_in(relu, "bytes_per_s"), dram_peak);
    cr_assert(has_note(relu, "L2 served it"));
    assert_absent(relu, "headroom_s");
    cr_assert(has_note(operator_in(report, "aten::convolution"), "Winograd"));
    assert_absent(row_of(report, "kinds", "kind", "conv"), "headroom_s");
    assert_absent(row_of(report, "kernels", "kind", "conv"), "headroom_s");
    assert_near(sum_of(report, "breakdown", "pct"), 100, 1e-9);
}

Test(operator_work, impossible_stated_work_is_named_and_left_out)
{
    multiply(1000);
    OPERATOR("flash_attn_3::fwd", HALVES)
    launch("flash_fwd_kernel", 1000);
    const double mfu_pct = number_in(first_row(reported(""), "totals"), "mfu_pct");
    static const char *const names[] = {"flash_attn_3::fwd", "flash_fwd_kernel"};
    RF_EACH (name, names, RF_COUNT(names)) {
        const json_t *report = report_of("trace.json --work %s=bf16,9.894e13,1e8", *name);
        cr_assert_eq(number_in(first_row(report, "totals"), "mfu_pct"), mfu_pct);
        cr_assert(json_is_true(json_object_get(first_row(report, "totals"), "mfu_is_lower_bound")));
        cr_assert(has_note(report, "is impossible: it would need 100 times the card's peak"));
        cr_assert(!has_note(report, "Winograd") &&
                  !has_note(first_row(report, "kernels"), "Winograd"));
        assert_near(sum_of(report, "breakdown", "pct"), 100, 1e-9);
    }
}

Test(operator_work, there_is_no_mfu_above_the_peak)
{
    multiply(1);
    const json_t *report = reported("");
    assert_absent(first_row(report, "totals"), "mfu_pct");
    assert_contains(text_in(first_row(report, "mfu"), "reason"), "longer than the wall time");
}

Test(operator_work, a_collective_has_one_row_over_all_ranks_under_its_own_name)
{
    for (made.rank = 0; made.rank < 2; made.rank++) {
        const char *shapes = text_of("fp32[64], _, _, %d, _, {}, {}, 0, 1, 8", made.rank);
        OPERATOR("record_param_comms", shapes)
        launch("ncclDevKernel_AllGather_RING_LL", 20);
        OPERATOR("record_param_comms", shapes)
        launch("ncclDevKernel_ReduceScatter_Sum_f32_RING_LL", 10);
    }
    const json_t *report = reported("");
    cr_assert_eq(row_count(report, "operators"), 2);
    cr_assert_eq(number_in(first_row(report, "operators"), "calls"), 2);
    const char *page = shell(RAFTER " report trace.json --format html").out;
    assert_contains(page, ">all_gather fp32[64]<");
    assert_contains(page, ">reduce_scatter fp32[64]<");
}

Test(operator_work, a_coarse_clock_withholds_the_rates_of_short_kernels_only)
{
    multiply(200);
    OPERATOR("aten::bmm", "bf16[1,256,256], bf16[1,256,256]")
    launch(GEMM, 3);
    struct rf_run *run = finish();
    run->processes[0].tick_s = 1e-6;
    save_run(run, "trace.json");
    const json_t *report = report_of("trace.json");
    const json_t *brief = operator_in(report, "aten::bmm");
    cr_assert_eq(number_in(brief, "ops"), 2.0 * 256 * 256 * 256);
    assert_absent(brief, "ops_per_s");
    assert_absent(brief, "headroom_s");
    cr_assert(has_note(brief, "whole microseconds"));
    cr_assert_gt(number_in(operator_in(report, "aten::mm"), "ops_per_s"), 0);
}

Test(operator_work, the_breakdown_adds_up_to_the_wall_time_where_kernels_overlap)
{
    multiply(200);
    made.card_ns -= 100000;
    OPERATOR("aten::relu", HALVES)
    launch("vectorized_elementwise_kernel", 200);
    made.card_ns += 100000;
    launch("ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 100);
    const json_t *report = reported("");
    assert_near(sum_of(report, "breakdown", "seconds"), 500e-6, 1e-9);
    assert_near(number_in(row_of(report, "breakdown", "part", "idle"), "pct"), 20, 1e-6);
    assert_near(number_in(row_of(report, "breakdown", "part", "elementwise"), "pct"), 30, 1e-6);
    assert_near(number_in(row_of(report, "breakdown", "part", "at_peak"), "pct"),
                number_in(first_row(report, "totals"), "mfu_pct"), 1e-9);
}

Test(operator_work, each_rank_is_judged_by_its_own_card)
{
    multiply(200);
    made.rank = 1;
    multiply(600);
    struct rf_run *run = finish();
    RF_COPY(run->devices[1].name, "NVIDIA A100-SXM4-80GB");
    save_run(run, "trace.json");
    const json_t *report = report_of("trace.json");
    const double least_s = square_ops / bf16_peak + square_ops / 312e12;
    cr_assert_eq(number_in(operator_in(report, "aten::mm"), "calls"), 2);
    assert_near(number_in(operator_in(report, "aten::mm"), "headroom_s"), 800e-6 - least_s, 1e-3);
    assert_near(number_in(first_row(report, "totals"), "mfu_pct"), 100 * least_s / 800e-6, 1e-3);
    assert_near(number_in(first_row(report_of("trace.json --gpu h100-sxm"), "totals"), "mfu_pct"),
                100 * 2 * square_ops / bf16_peak / 800e-6, 1e-3);
}

Test(operator_work, measured_roofs_change_the_headroom_and_not_the_mfu)
{
    multiply(200);
    save_run(make_card(0), "roofs.json");
    const json_t *report = reported("--roofs roofs.json --roof gemm");
    assert_near(number_in(operator_in(report, "aten::mm"), "headroom_s"),
                200e-6 - square_ops / 760e12, 1e-6);
    assert_near(number_in(first_row(report, "totals"), "mfu_pct"),
                100 * square_ops / bf16_peak / 200e-6, 1e-3);
}

Test(operator_work, counts_stand_beside_useful_work_and_leave_the_mfu)
{
    OPERATOR("aten::mm", "fp32[4096,4096], fp32[4096,4096]")
    launch("ampere_sgemm_128x64_tn", 3000);
    struct rf_run *run = finish();
    struct rf_run *counts = rf_run_new();
    rf_run_stamp(counts, "import");
    *rf_run_add_device(counts) = run->devices[0];
    RF_COPY(counts->devices[0].compute_capability, "9.0");
    struct rf_kernel *k = rf_run_add_kernel(counts);
    *k = run->kernels[0];
    k->process = -1;
    k->counters_origin = RF_COUNTED;
    rf_counters_set(&counts->arena, &k->counters,
                    "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 1.25 * square_ops / 2);
    rf_counters_set(&counts->arena, &k->counters, "dram__bytes.sum", 2.0 * 3 * 4096 * 4096 * 4);
    save_run(counts, "counts.json");
    save_run(run, "trace.json");
    const json_t *report = report_of("trace.json --counts counts.json");
    const json_t *mm = operator_in(report, "aten::mm");
    cr_assert_eq(number_in(mm, "ops"), square_ops);
    assert_near(number_in(mm, "executed_over_useful"), 1.25, 1e-9);
    assert_near(number_in(mm, "real_over_least"), 2, 1e-9);
    const double mfu_pct = number_in(first_row(report_of("trace.json"), "totals"), "mfu_pct");
    cr_assert_eq(number_in(first_row(report, "totals"), "mfu_pct"), mfu_pct);
    assert_near(number_in(first_row(report, "totals"), "hfu_pct"), 1.25 * mfu_pct, 1e-9);

    /* An operator with no formula needs no bytes stated, where they were counted. */
    shell("sed -i s/aten::mm/mine::mm/ trace.json");
    const json_t *own =
        operator_in(report_of("trace.json --counts counts.json --work mine=fp32,1e11"), "mine::mm");
    cr_assert_eq(number_in(own, "bytes"), 2.0 * 3 * 4096 * 4096 * 4);
    cr_assert_str_eq(text_in(own, "bound"), "compute");
}

Test(operator_work, without_shapes_there_is_no_mfu_and_the_report_says_how_to_record_them)
{
    OPERATOR("aten::mm", NULL)
    launch(GEMM, 200);
    const json_t *report = reported("");
    assert_absent(first_row(report, "totals"), "mfu_pct");
    assert_absent(row_of(report, "kinds", "kind", "gemm"), "ops");
    cr_assert_eq(number_in(operator_in(report, "aten::mm"), "calls"), 1);
    const char *text = shell(RAFTER " report trace.json").out;
    assert_contains(text, "MFU is not known");
    assert_contains(text, "record_shapes=True");
    cr_assert_lt(strstr(text, "Where the wall time went"), strstr(text, "Operators, by time"));
    cr_assert(!strstr(text, "rafter bench") && !strstr(text, "counting"), "%s", text);
}

Test(operator_work, a_trace_with_no_operator_lists_its_kernels_and_says_why)
{
    launch(GEMM, 200);
    launch(GEMM, 200);
    cr_assert_eq(number_in(operator_in(reported(""), "(no operator)"), "launches"), 2);
    const char *text = shell(RAFTER " report trace.json").out;
    assert_contains(text, "Kernels, by time");
    assert_contains(text, "2 kernels, 100.0% of the wall time, have no operator");
}

Test(operator_work, a_trace_of_nsight_systems_is_told_what_would_give_it_work)
{
    launch(GEMM, 200);
    struct rf_run *run = finish();
    run->mode = RF_NSIGHT_SYSTEMS;
    save_run(run, "trace.json");
    const char *text = shell(RAFTER " report trace.json").out;
    assert_contains(text, "Nsight Systems records no tensor types");
    cr_assert(!strstr(text, "before recording began"), "%s", text);
}

Test(operator_work, crediting_again_or_after_saving_piles_nothing_up)
{
    multiply(200);
    struct rf_run *run = finish();
    struct rf_error err;
    FILE *out = fopen("library.json", "we");
    cr_assert_eq(rf_run_report(run, "json", out, &err), RF_OK);
    fclose(out);
    cr_assert_eq(run->kernels[0].known_origin, RF_NO_ORIGIN);
    cr_assert_eq(sum_of(parse_json(read_file("library.json")), "operators", "ops"), square_ops);
    for (int turn = 0; turn < 2; turn++)
        cr_assert_eq(rf_attribute_work(run, &(struct rf_work_sources){0}, &err), RF_OK);
    cr_assert_eq(run->kernels[0].known.ops[RF_BF16_TENSOR], square_ops);
    cr_assert_eq(run->credits[0].basis, RF_BY_FORMULA);
    rf_credits_withdraw(run);
    save_run(run, "trace.json");
    const json_t *report = report_of("trace.json --save saved.json");
    cr_assert(!strstr(read_file("saved.json"), "analytic"));
    cr_assert(json_equal(json_object_get(report, "operators"),
                         json_object_get(report_of("saved.json"), "operators")));
}

Test(operator_work, an_operators_stated_work_is_not_saved_as_its_kernels)
{
    multiply(200);
    reported("");
    const struct ran ran =
        shell(RAFTER " report trace.json --work aten::mm=bf16,1e9,1e6 --save saved.json");
    assert_contains(ran.err, "give --work again");
    cr_assert_eq(sum_of(report_of("saved.json"), "operators", "ops"), square_ops);
    cr_assert_eq(sum_of(report_of("saved.json --work aten::mm=bf16,1e9,1e6"), "operators", "ops"),
                 1e9);
}

Test(operator_work, the_chart_has_operators_unless_another_run_has_kernels)
{
    multiply(200);
    reported("");
    assert_contains(shell(RAFTER " report trace.json").out, "A  aten::mm [4096,4096]");
    write_file("own.csv", "kernel,seconds,precision,flops,bytes\nmine,1e-3,bf16,1e11,1e8\n");
    const char *page = shell(RAFTER " report trace.json own.csv --gpu h100-sxm --format html").out;
    assert_contains(page, "<section id=\"kernels\" class=\"charted\">");
    assert_contains(page, "<section id=\"operators\">");
}
