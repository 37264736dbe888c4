/* Which set of counters a kernel is owed, and when two counts may be joined. */
#include "catalog/counter_sets.h"
#include "support/support.h"

SUITE(sets);

#define TENSOR(name) "sm__ops_path_tensor_" name ".sum"
#define HALF_FMAS "smsp__sass_thread_inst_executed_op_hfma_pred_on.sum"
#define FMAS "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
#define WGMMA_BF16 TENSOR("op_hgmma_src_bf16_dst_fp32_sparsity_off")
#define MMA_TF32 TENSOR("op_hmma_src_tf32_dst_fp32_sparsity_off")

static const double sm_cycles = 1e8;

static const struct rf_set_catalog *catalog(void)
{
    static struct rf_set_catalog loaded;
    struct rf_error err;
    if (loaded.count == 0)
        cr_assert_eq(rf_set_catalog_load(&loaded, &err), RF_OK, "%s", err.message);
    return &loaded;
}

static const struct rf_chip_sets *chip;

static int set_named(const char *name)
{
    int set = chip->set_count - 1;
    while (set >= 0 && strcmp(chip->sets[set].name, name) != 0)
        set--;
    cr_assert_geq(set, 0, "%s", name);
    return set;
}

static void put(double values[RF_MAX_METRICS], const char *metric, double value)
{
    if (rf_sets_position(chip, metric) >= 0)
        values[rf_sets_position(chip, metric)] = value;
}

/* A launch of a millisecond. `metric` is the one of its operation counters that is not zero. */
static struct rf_findings survey(const char *name, double tensor_share, const char *metric,
                                 double value)
{
    chip = rf_sets_for_chip(catalog(), name);
    double values[RF_MAX_METRICS] = {0};
    put(values, RF_DURATION_METRIC, 1e-3);
    put(values, RF_SM_CYCLES_METRIC, sm_cycles);
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        if (rf_witnesses[pipe].peak)
            put(values, rf_witnesses[pipe].peak, 4 * sm_cycles);
    put(values, rf_witnesses[RF_PIPE_TENSOR].metric, tensor_share * 4 * sm_cycles);
    put(values, metric, value);
    struct rf_findings findings = {0};
    cr_assert(rf_findings_join(chip, &findings, RF_SURVEY_SET, values));
    return findings;
}

static bool join(struct rf_findings *findings, int set, double seconds, const char *metric,
                 double value)
{
    double values[RF_MAX_METRICS] = {0};
    put(values, RF_DURATION_METRIC, seconds);
    put(values, metric, value);
    return rf_findings_join(chip, findings, set, values);
}

static int owed(const struct rf_findings *findings)
{
    return rf_set_owed(chip, findings, 0, RF_NO_SET);
}

Test(sets, every_metric_is_in_a_set_of_one_pass_and_sparse_sets_come_last)
{
    for (chip = catalog()->plans; chip < catalog()->plans + catalog()->count; chip++) {
        uint64_t covered = 0;
        bool is_past_dense = false;
        for (int set = 0; set < chip->set_count; set++) {
            const struct rf_counter_set *s = &chip->sets[set];
            covered |= set == RF_REPLAY_SET ? 0 : s->metrics;
            const uint64_t duration = RF_METRIC_BIT(rf_sets_position(chip, RF_DURATION_METRIC));
            cr_expect_eq(!(s->metrics & duration), set == RF_SASS_SET, "%s", s->name);
            if (set < RF_FIRST_TENSOR_SET)
                continue;
            const bool is_sparse = rf_path_is_sparse(__builtin_ctz(s->paths));
            cr_expect(is_sparse || !is_past_dense, "%s, %s", chip->chips, s->name);
            is_past_dense |= is_sparse;
        }
        for (size_t i = 0; i < chip->metrics.count; i++)
            cr_expect((covered & RF_METRIC_BIT(i)) || strstr(chip->metrics.names[i], "_launched"),
                      "%s, %s", chip->chips, chip->metrics.names[i]);
    }
}

Test(sets, the_survey_comes_first)
{
    chip = rf_sets_for_chip(catalog(), "GH100");
    struct rf_findings none = {0};
    cr_assert_eq(owed(&none), RF_SURVEY_SET);
    cr_assert_eq(rf_set_owed(chip, &none, RF_SET_BIT(RF_SURVEY_SET), RF_NO_SET), RF_NO_SET);
    cr_assert(!join(&none, RF_SASS_SET, 1e-3, FMAS, 1) && !none.covered);
}

Test(sets, a_tensor_set_is_owed_while_the_rest_exceeds_a_tenth_of_the_pipe_and_5_percent)
{
    const struct {
        double busy, explained;
        bool is_owed;
    } cases[] = {
        {0.8, 0.8, false},  {0.8, 0.73, false}, {0.8, 0.71, true},
        {0.2, 0.16, false}, {0.2, 0.14, true},  {0.06, 0, true},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct rf_findings findings =
            survey("GH100", cases[i].busy, WGMMA_BF16, cases[i].explained * sm_cycles * 4096);
        cr_expect_eq(owed(&findings), cases[i].is_owed ? RF_FIRST_TENSOR_SET : RF_NO_SET, "%zu", i);
    }
}

Test(sets, the_set_that_last_answered_is_tried_first_and_ends_the_search)
{
    struct rf_findings findings = survey("GH100", 0.5, WGMMA_BF16, 0);
    const int tf32 = set_named("mma-tf32");
    cr_assert_eq(rf_set_owed(chip, &findings, 0, tf32), tf32);
    cr_assert_eq(rf_set_owed(chip, &findings, RF_SET_BIT(tf32), tf32), RF_FIRST_TENSOR_SET);
    cr_assert(join(&findings, RF_FIRST_TENSOR_SET, 1e-3, MMA_TF32, 0));
    cr_assert(!rf_set_has_answered(chip, RF_FIRST_TENSOR_SET, findings.values));
    cr_assert_eq(owed(&findings), tf32);
    cr_assert(join(&findings, tf32, 1e-3, MMA_TF32, 0.5 * sm_cycles * 2048));
    cr_assert(rf_set_has_answered(chip, tf32, findings.values));
    cr_assert_eq(owed(&findings), RF_NO_SET);
}

Test(sets, a_rest_that_no_set_explains_costs_each_set_once_on_every_chip)
{
    for (size_t i = 0; i < catalog()->count; i++) {
        struct rf_findings findings =
            survey(text_of("%.5s", catalog()->plans[i].chips), 0.9, "", 0);
        for (int set; (set = owed(&findings)) != RF_NO_SET;) {
            cr_assert(set != RF_REPLAY_SET && !(findings.covered & RF_SET_BIT(set)));
            cr_assert(join(&findings, set, 1e-3, "", 0));
        }
        cr_expect_eq(findings.covered | RF_SET_BIT(RF_SASS_SET) | RF_SET_BIT(RF_REPLAY_SET),
                     RF_SET_BIT(chip->set_count) - 1, "%s", chip->chips);
    }
}

Test(sets, idle_tensor_cores_call_for_the_sass_set_and_then_a_finer_look)
{
    struct rf_findings constants = survey("GH100", 0.02, "", 0);
    struct rf_findings some_mma = constants;
    cr_assert_eq(owed(&constants), RF_SASS_SET);
    cr_assert_eq(rf_set_owed(chip, &constants, RF_SET_BIT(RF_SASS_SET), RF_NO_SET), RF_NO_SET);
    cr_assert(join(&constants, RF_SASS_SET, RF_UNKNOWN, HALF_FMAS, 0.02 * sm_cycles * 64));
    cr_assert_eq(owed(&constants), RF_NO_SET);
    cr_assert(join(&some_mma, RF_SASS_SET, RF_UNKNOWN, HALF_FMAS, 0));
    cr_assert_eq(owed(&some_mma), RF_FIRST_TENSOR_SET);
}

Test(sets, a_slow_tensor_kernel_needs_the_sass_set_only_where_a_witness_is_missing)
{
    struct rf_findings findings = survey("GH100", 0.2, WGMMA_BF16, 0.2 * sm_cycles * 4096);
    cr_assert_eq(owed(&findings), RF_NO_SET);
    findings =
        survey("GA100", 0.2, TENSOR("src_bf16_dst_fp32_sparsity_off"), 0.2 * sm_cycles * 2048);
    cr_assert_eq(owed(&findings), RF_SASS_SET);
}

Test(sets, a_set_joins_only_a_survey_of_its_duration_and_leaves_its_figures)
{
    struct rf_findings findings = survey("GH100", 0.5, "dram__bytes_read.sum", 7);
    const int tf32 = set_named("mma-tf32");
    cr_assert(!join(&findings, tf32, 1.2e-3, MMA_TF32, 5));
    cr_assert(!rf_is_known(rf_sets_value(chip, findings.values, MMA_TF32)));
    cr_assert(join(&findings, tf32, 1.05e-3, MMA_TF32, 5));
    cr_assert(join(&findings, tf32, 1.05e-3, MMA_TF32, 6));
    cr_assert_eq(rf_sets_value(chip, findings.values, MMA_TF32), 5);
    cr_assert_eq(rf_sets_value(chip, findings.values, "dram__bytes_read.sum"), 7);
    cr_assert_eq(rf_sets_value(chip, findings.values, RF_DURATION_METRIC), 1e-3);
}

#define COUNTERS(...)                                                                      \
    &(struct rf_counters)                                                                  \
    {                                                                                      \
        (struct rf_counter[]){__VA_ARGS__}, RF_COUNT(((struct rf_counter[]){__VA_ARGS__})) \
    }

Test(sets, work_agrees_by_the_operations_that_both_samples_have)
{
    const struct rf_counters *first =
        COUNTERS({FMAS, 1000}, {RF_INSTRUMENTED_METRIC, 100}, {WGMMA_BF16, 5});
    cr_assert(rf_work_agrees(first, 1, COUNTERS({RF_INSTRUMENTED_METRIC, 224}, {FMAS, 2000}), 2));
    cr_assert(!rf_work_agrees(first, 1, COUNTERS({FMAS, 1020}, {WGMMA_BF16, 5}), 1));
    cr_assert(!rf_work_agrees(first, 1, COUNTERS({RF_INSTRUMENTED_METRIC, 100}), 1));
}

Test(sets, where_no_operation_was_found_the_witnesses_tell_launches_apart)
{
    const char *fma_pipe = rf_witnesses[RF_PIPE_FP32].metric;
    const struct rf_counters *first = COUNTERS({WGMMA_BF16, 0}, {fma_pipe, 100});
    cr_assert(rf_work_agrees(first, 1, COUNTERS({WGMMA_BF16, 0}, {fma_pipe, 110}), 1));
    cr_assert(!rf_work_agrees(first, 1, COUNTERS({WGMMA_BF16, 0}, {fma_pipe, 200}), 1));
}
