#include "catalog/counted_work.h"
#include "support/support.h"

SUITE(counts);

#define TENSOR(name) "sm__ops_path_tensor_" name ".sum"
#define SASS(op) "smsp__sass_thread_inst_executed_op_" op "_pred_on.sum"

/* The list ends at a counter with no name. */
static struct rf_counts evaluate(const char *compute_capability, rf_path_set expected,
                                 struct rf_counter *items)
{
    struct rf_error err;
    cr_assert_eq(rf_plans_load(&err), RF_OK, "%s", err.message);
    struct rf_counters counters = {items, 0};
    while (items[counters.count].name)
        counters.count++;
    struct rf_device device = rf_device_unknown();
    device.sms = 100;
    rf_format(device.compute_capability, sizeof device.compute_capability, "%s",
              compute_capability);
    const struct rf_counts counts = rf_counts_evaluate(&device, &counters, expected);
    return counts;
}

#define EVALUATE(compute_capability, expected, ...) \
    evaluate(compute_capability, expected, (struct rf_counter[]){__VA_ARGS__, {0}})

Test(counts, an_fma_is_two_operations_and_a_packed_one_four)
{
    const struct rf_counts counts =
        EVALUATE("10.0", 0, {SASS("ffma"), 1}, {SASS("fadd"), 10}, {SASS("ffma2"), 100},
                 {SASS("hfma"), 1}, {SASS("hmul"), 10}, {SASS("dfma"), 0});
    cr_assert_eq(counts.work.ops[RF_FP32_VECTOR], 412);
    cr_assert_eq(counts.work.ops[RF_FP16_VECTOR], 24);
    cr_assert_eq(counts.work.ops[RF_FP64_VECTOR], 0);
    cr_assert(counts.lower_bounds & RF_PATH_BIT(RF_FP32_VECTOR));
    cr_assert(!rf_is_known(counts.work.ops[RF_BF16_TENSOR]));
}

Test(counts, a_total_is_not_added_to_its_parts)
{
    const struct rf_counts counts =
        EVALUATE("9.0", 0, {TENSOR("src_bf16_dst_fp32"), 1000},
                 {TENSOR("op_hgmma_src_bf16_dst_fp32_sparsity_on"), 300},
                 {TENSOR("op_hmma_src_bf16_dst_fp32_sparsity_on"), 100});
    cr_assert_eq(counts.work.ops[RF_BF16_SPARSE], 400);
    cr_assert_eq(counts.work.ops[RF_BF16_TENSOR], 600);
    cr_assert_eq(counts.candidates[RF_BF16_TENSOR], RF_PATH_BIT(RF_BF16_TENSOR));
}

Test(counts, a_total_alone_does_not_tell_sparsity)
{
    const struct rf_counts counts = EVALUATE("8.0", 0, {TENSOR("src_int8"), 64});
    cr_assert_eq(counts.work.ops[RF_INT8_TENSOR], 64);
    cr_assert(counts.candidates[RF_INT8_TENSOR] & RF_PATH_BIT(RF_INT8_SPARSE));
}

Test(counts, known_work_settles_what_counters_cannot)
{
    const struct rf_counts counts = EVALUATE("9.0", RF_PATH_BIT(RF_BF16_VECTOR), {SASS("hfma"), 5});
    cr_assert_eq(counts.work.ops[RF_BF16_VECTOR], 20);
    cr_assert(!rf_is_known(counts.work.ops[RF_FP16_VECTOR]));
}

Test(counts, dram_reads_without_writes_are_not_the_dram_bytes)
{
    cr_assert(!rf_is_known(EVALUATE("9.0", 0, {"dram__bytes_read.sum", 5}).work.bytes[RF_DRAM]));
    cr_assert_eq(EVALUATE("9.0", 0, {"dram__sectors_read.sum", 2}, {"dram__sectors_write.sum", 1})
                     .work.bytes[RF_DRAM],
                 96);
}

Test(counts, constant_loads_are_not_tensor_activity)
{
    const struct rf_counter cycles = {"sm__cycles_elapsed.avg", 1000};
    const struct rf_counter active = {
        "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", 10};
    const struct rf_counter instructions = {"sm__inst_executed_pipe_tensor.sum", 20000};
    const struct rf_counter loads = {SASS("hfma"), 32 * 20000};
    cr_assert_eq(EVALUATE("8.0", 0, cycles, active).tensor, RF_TENSOR_UNCOUNTED);
    cr_assert_eq(EVALUATE("8.0", 0, cycles, active, loads).tensor, RF_TENSOR_ACCOUNTED);
    cr_assert_eq(EVALUATE("8.0", 0, instructions).tensor, RF_TENSOR_UNCOUNTED);
    cr_assert_eq(EVALUATE("8.0", 0, instructions, loads).tensor, RF_TENSOR_ACCOUNTED);
    cr_assert_eq(EVALUATE("8.0", 0, cycles).tensor, RF_TENSOR_UNSEEN);
    cr_assert_eq(EVALUATE("9.0", 0, active, {TENSOR("src_fp16"), 0}).tensor, RF_TENSOR_UNCOUNTED,
                 "it may be FP8");
}

Test(counts, tensor_work_is_partial_while_a_path_has_no_counter)
{
    cr_assert_eq(EVALUATE("9.0", 0, {TENSOR("src_fp16"), 512}).tensor, RF_TENSOR_PARTIAL);
    cr_assert_eq(EVALUATE("9.0", 0, {TENSOR("src_fp16"), 512}, {TENSOR("src_fp64"), 0},
                          {TENSOR("src_tf32_dst_fp32"), 0}, {TENSOR("src_bf16_dst_fp32"), 0},
                          {TENSOR("src_fp8"), 0}, {TENSOR("src_int8"), 0})
                     .tensor,
                 RF_TENSOR_ACCOUNTED);
}
