/* The findings behind a bench run's tables. An H100 SXM has 989.4 dense BF16 TFLOP/s on paper, from
 * 132 SMs x 4,096 operations x 1,830 MHz. */
#include "analysis/causes.h"
#include "analysis/ladder.h"
#include "analysis/measurement.h"
#include "analysis/random_vs_zeros.h"
#include "analysis/target_card.h"
#include "catalog/devices.h"
#include "support/cards.h"

SUITE(bench_findings);

static struct rf_roofs roofs_of(const struct rf_run *run)
{
    struct rf_spec spec;
    struct rf_roofs roofs;
    struct rf_error err;
    cr_assert_eq(rf_catalog_identify(&run->devices[0], &spec, &err), RF_OK);
    cr_assert_eq(rf_target_roofs(&spec, run, RF_ROOF_PEAK, &roofs, &err), RF_OK);
    return roofs;
}

Test(bench_findings, a_ladder_sets_each_rung_against_the_datasheet)
{
    struct rf_run *run = make_card(0);
    const struct rf_roofs roofs = roofs_of(run);
    struct rf_ladder ladder = rf_ladder_of(&roofs, RF_BF16_TENSOR);
    cr_assert_eq(ladder.status, RF_LADDER_MEASURED);
    assert_near(ladder.theory_ops_per_s, 919.1424e12, 1e-9); /* at 1,700 MHz */
    assert_near(ladder.peak_pct_of_theory, 97.917, 1e-4);
    assert_near(ladder.peak_pct_of_datasheet, 90.964, 1e-4);
    assert_near(ladder.gemm_pct_of_datasheet, 76.814, 1e-4);
    assert_near(ladder.ridge, 300, 1e-9);
    cr_assert(ladder.is_clock_low && !ladder.is_kernel_weak);

    run->measurements[PEAK_BF16].conditions.sm_clock_hz = 1980e6; /* 900 of 1,070.5 */
    ladder = rf_ladder_of(&roofs, RF_BF16_TENSOR);
    cr_assert(!ladder.is_clock_low && ladder.is_kernel_weak);
    rf_run_free(run);
}

Test(bench_findings, what_was_not_measured_or_is_absent_is_unknown_and_not_zero)
{
    struct rf_run *run = make_card(0);
    run->measurements[GEMM_BF16].path = RF_FP4_TENSOR;
    const struct rf_roofs roofs = roofs_of(run);
    const struct rf_ladder absent = rf_ladder_of(&roofs, RF_FP4_TENSOR);
    cr_assert(absent.status == RF_LADDER_ABSENT && !absent.roof && !absent.best.gemm);
    cr_assert(!rf_is_known(absent.datasheet_ops_per_s) && !rf_is_known(absent.ridge));
    const struct rf_ladder unmeasured = rf_ladder_of(&roofs, RF_FP8_TENSOR);
    cr_assert_eq(unmeasured.status, RF_LADDER_NOT_MEASURED);
    cr_assert_eq(unmeasured.roof->source, RF_FROM_DATASHEET);
    cr_assert(!rf_is_known(unmeasured.peak_pct_of_datasheet));

    const struct rf_bandwidth copy = rf_bandwidth_of(&roofs, RF_HOST_TO_DEVICE);
    cr_assert(copy.best->rate.value == 50e9 && !copy.roof && !rf_is_known(copy.pct_of_datasheet));
    rf_run_free(run);
}

Test(bench_findings, a_gemm_speaks_for_the_card_unless_it_has_a_caveat)
{
    struct rf_measurement peak = {.path = RF_BF16_SPARSE};
    struct rf_measurement gemm = {.path = RF_BF16_TENSOR};
    const struct rf_rungs both = {.peak = &peak, .gemm = &gemm};
    cr_assert_eq(rf_typical_rate(&both, false), &gemm);
    gemm.caveat = "zeros are easy";
    cr_assert_null(rf_typical_rate(&both, true));
    const struct rf_rungs sparse = {.peak = &peak};
    cr_assert_null(rf_typical_rate(&sparse, false));
    cr_assert_eq(rf_typical_rate(&sparse, true), &peak);
}

Test(bench_findings, a_sustained_rate_is_set_against_a_burst_of_the_same_work)
{
    struct rf_run *run = make_card(0);
    struct rf_measurement *m = &run->measurements[SUSTAINED_BF16];
    assert_near(rf_sustained_rate_of(run, m).pct_of_burst, 86.842, 1e-4); /* 660 of 760 */
    m->shape = NULL;
    assert_near(rf_sustained_rate_of(run, m).pct_of_burst, 73.333, 1e-4); /* of the peak's 900 */
    strcpy(m->conditions.operands, "zeros");
    cr_assert(!rf_is_known(rf_sustained_rate_of(run, m).burst_ops_per_s));
    rf_run_free(run);
}

Test(bench_findings, energy_over_less_than_a_second_is_rough)
{
    struct rf_measurement m = {.rate.value = 500e12,
                               .conditions = {.energy_j = 500, .energy_s = 2}};
    const struct rf_energy energy = rf_energy_of(&m);
    assert_near(energy.mean_power_w, 250, 1e-12);
    assert_near(energy.joules_per_op, 0.5e-12, 1e-12);
    assert_near(energy.ops_per_s_per_w, 2e12, 1e-12);
    cr_assert(!energy.is_rough);
    m.conditions.energy_s = 0.9;
    cr_assert(rf_energy_of(&m).is_rough);
}

Test(bench_findings, counted_traffic_must_come_from_the_level_that_a_probe_names)
{
    static const struct {
        double dram_bytes, l2_bytes, counted_pct;
        enum rf_level level;
        bool disagrees, was_served_from_afar;
    } cases[] = {
        {950, 950, 95, RF_DRAM, false, false},   {850, 1000, 85, RF_DRAM, true, false},
        {1150, 1150, 115, RF_DRAM, true, false}, {50, 1500, 150, RF_L2, false, false},
        {150, 1000, 100, RF_L2, false, true},    {0, 850, 85, RF_L2, true, false},
    };
    struct rf_error err;
    cr_assert_eq(rf_plans_load(&err), RF_OK);
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        struct rf_run *run = make_card(0);
        struct rf_kernel *kernel = rf_run_add_kernel(run);
        kernel->known.bytes[cases[i].level] = 1000;
        rf_counters_set(&run->arena, &kernel->counters, "dram__bytes.sum", cases[i].dram_bytes);
        rf_counters_set(&run->arena, &kernel->counters, "lts__t_bytes.sum", cases[i].l2_bytes);
        const struct rf_measurement m = {.level = cases[i].level, .kernel = 0};
        const struct rf_traffic_check check = rf_check_traffic(run, &m);
        assert_near(check.counted_pct, cases[i].counted_pct, 1e-12);
        cr_assert_eq(check.disagrees, cases[i].disagrees, "case %zu", i);
        cr_assert_eq(check.was_served_from_afar, cases[i].was_served_from_afar, "case %zu", i);
        rf_run_free(run);
    }
}

Test(bench_findings, a_peer_copy_is_set_against_the_best_peer_copy_alone)
{
    struct rf_run *run = make_card(3);
    cr_assert(!rf_is_known(rf_best_peer_rate(run)));
    run->measurements[DRAM_READ].level = run->measurements[HOST_COPY].level = RF_PEER;
    run->measurements[DRAM_READ].rate.value = 200e9;
    const struct rf_peer_copy copy =
        rf_peer_copy_of(run, &run->measurements[HOST_COPY], rf_best_peer_rate(run));
    cr_assert(copy.from == 3 && copy.pct_of_best == 25);
    rf_run_free(run);
}

Test(bench_findings, a_path_is_low_under_98_percent_and_a_level_only_with_a_fault)
{
    struct rf_run *run = make_card(0);
    const struct rf_spec spec = roofs_of(run).spec;
    struct rf_measurement *m = &run->measurements[SUSTAINED_BF16];
    struct rf_low_rate low;
    cr_assert(rf_explain_low_rate(run, &spec, m, &low));
    assert_near(low.clock_pct, 87.432, 1e-4);          /* 1,600 of 1,830 MHz */
    assert_near(low.work_per_clock_pct, 76.296, 1e-4); /* 66.707% over that */
    cr_assert(low.has_usual_loss && low.level == RF_NO_LEVEL);
    cr_assert_str_eq(low.cause, "power-cap");
    m->rate.value = 970e12;
    cr_assert(!rf_explain_low_rate(run, &spec, m, &low));
    m->rate.value = 969e12;
    cr_assert(rf_explain_low_rate(run, &spec, m, &low));

    m = &run->measurements[DRAM_READ];
    strcpy(m->conditions.throttle, "thermal");
    cr_assert(!rf_explain_low_rate(run, &spec, m, &low));
    run->devices[0].corrected_ecc_errors = 2;
    cr_assert(rf_explain_low_rate(run, &spec, m, &low));
    cr_assert(low.level == RF_DRAM && !rf_is_known(low.clock_pct));
    cr_assert_str_eq(low.cause, "ecc-errors");
    rf_run_free(run);
}

Test(bench_findings, each_cards_fastest_zeros_pair_with_its_fastest_random_operands)
{
    static const struct {
        const char *card, *label, *operands;
        double scale;
    } runs[] = {{"B", "b", "random", 1},    {"A", "a1", "zeros", 1.5}, {"A", "a2", "random", 1},
                {"A", "a3", "random", 1.2}, {"A", "a4", "zeros", 1.3}, {"C", "c", "zeros", 2}};
    struct rf_arena arena = {0};
    struct rf_operand_rates rates = {0};
    for (size_t i = 0; i < RF_COUNT(runs); i++) {
        struct rf_run *run = make_card(0);
        set_operands(run, runs[i].operands);
        scale_rates(run, runs[i].scale, 1);
        run->measurements[PEAK_BF16].rung = RF_RUNG_SWEEP;
        fail_probe(run, SUSTAINED_BF16, RF_FAILED, "it hung");
        for (size_t m = 0; m < run->measurement_count; m++)
            rf_operand_rates_add(&rates, &arena, runs[i].card, runs[i].label,
                                 &run->measurements[m]);
        rf_run_free(run);
    }
    struct rf_operand_pair pair = {0};
    cr_assert(rf_next_operand_pair(&rates, &pair));
    cr_assert_str_eq(pair.random->probe, "gemm.bf16");
    cr_assert_str_eq(pair.random->label, "a3");
    assert_near(pair.zeros->ops_per_s, 1140e12, 1e-12);
    assert_near(pair.zeros_gain_pct, 25, 1e-12);
    cr_assert_eq(pair.random->shape, pair.zeros->shape);
    cr_assert(!rf_next_operand_pair(&rates, &pair));
    rf_operand_rates_free(&rates);
    rf_arena_free(&arena);
}
