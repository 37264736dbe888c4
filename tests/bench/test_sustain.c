/* Sustained loads, their energy, and the two kinds of operands. */
#include "bench/benched.h"

SUITE(sustain);

#define ONE_GEMM "--quick --time-only --only gemm.bf16 "
#define ONE_PEAK "--quick --time-only --only wgmma.bf16 "

/* Leaves room only for 2048x2048x13312, whose launches take 0.15 ms. */
#define SHORT_LAUNCHES "DOUBLE_FREE_MIB=480 "

static json_t *sustained_gemm(const json_t *run)
{
    return row_of(run, "measurements", "name", "sustained.gemm.bf16");
}

static double burst_rate(const json_t *run)
{
    return rate_of(measurement_on(run, 0, "gemm.bf16"));
}

static double mean_power_w(const json_t *m)
{
    return number_in(conditions_of(m), "energy_j") / number_in(conditions_of(m), "energy_s");
}

static size_t loads_in(const json_t *run)
{
    size_t count = 0;
    for (size_t i = 0; i < length_of(run, "measurements"); i++)
        count += strcmp(text_in(item_of(run, "measurements", i), "rung"), "sustained") == 0;
    return count;
}

Test(sustain, the_default_holds_the_best_bf16_fp8_and_int8_gemms_unless_told_not_to)
{
    const json_t *run = benched("", "--time-only --precision bf16,fp8,int8", 0);
    cr_assert_eq(loads_in(run), 3);
    cr_assert(measurement_on(run, 0, "sustained.gemm.int8"));
    cr_assert_null(measurement_on(run, 0, "sustained.gemm.fp8.fast"));
    const json_t *load = sustained_gemm(run);
    cr_assert_str_eq(text_in(load, "shape"), text_in(measurement_on(run, 0, "gemm.bf16"), "shape"));
    /* The checks take 1% of the card's time, and none of the rate's. */
    assert_near(rate_of(load), burst_rate(run), 0.002);
    assert_near(number_in(load, "held_s"), 5.5, 0.01);
    cr_assert_eq(number_in(load, "steady_after_s"), 0);
    assert_near(mean_power_w(load), 630, 0.01);
    cr_assert(!json_object_get(conditions_of(measurement_on(run, 0, "wgmma.bf16")), "energy_j"));

    cr_assert_eq(loads_in(benched("", "--time-only --precision bf16:tensor --sustain 0", 0)), 0);
    cr_assert_eq(loads_in(benched("", "--time-only --precision bf16:tensor --quick", 0)), 0);
}

Test(sustain, every_path_gets_a_rate_a_series_and_joules_in_under_100_kb)
{
    const json_t *run = benched("", "--sustain 5", 0);
    cr_assert_eq(loads_in(run), 20);
    cr_assert(measurement_on(run, 0, "sustained.fma.fp64") &&
              measurement_on(run, 0, "sustained.wgmma.bf16.sparse"));
    for (size_t i = length_of(run, "measurements") - 20; i < length_of(run, "measurements"); i++)
        assert_near(mean_power_w(item_of(run, "measurements", i)), 630, 0.01);
    cr_assert_geq(length_of(run, "samples"), (size_t)20 * 6);
    cr_assert_lt(strlen(read_file("run.json")), 100000);
    cr_assert(!strstr(read_file("log"), "timed after counting"));
}

Test(sustain, the_largest_run_stays_under_100_kb)
{
    const json_t *run = benched("", "--sustain 5 --operands random,zeros", 0);
    cr_assert_eq(loads_in(run), 40);
    cr_assert_geq(length_of(run, "samples"), (size_t)20 * 3);
    cr_assert_lt(strlen(read_file("run.json")), 100000);
}

/* The doubles' card cools the moment its queue runs dry, so the load had no pause. */
Test(sustain, a_card_that_heats_is_held_until_it_settles_and_its_burst_stays_cool)
{
    const double cool = burst_rate(benched("", ONE_GEMM, 0));
    const json_t *run = benched("DOUBLE_THROTTLES_AFTER_S=2", ONE_GEMM "--sustain 5", 0);
    const json_t *load = sustained_gemm(run);
    assert_near(burst_rate(run), cool, 0.002);
    assert_near(rate_of(load), 0.7 * cool, 0.02);
    assert_near(number_in(load, "steady_after_s"), 4, 0.15);
    cr_assert(number_in(load, "held_s") > 6 && number_in(load, "held_s") < 9);
    cr_assert_str_eq(text_in(conditions_of(load), "throttle"), "thermal");
    assert_near(number_in(conditions_of(load), "sm_clock_hz"), 0.7 * 1980e6, 0.01);

    const json_t *first = item_of(run, "samples", 0);
    const json_t *last = item_of(run, "samples", length_of(run, "samples") - 1);
    assert_near(number_in(first, "rate"), cool, 0.002);
    assert_near(number_in(last, "rate"), rate_of(load), 0.005);
    cr_assert_eq(number_in(last, "at_s"), number_in(load, "held_s"));
    cr_assert(number_in(conditions_of(first), "temperature_c") < 65 &&
              number_in(conditions_of(last), "temperature_c") == 88);
}

Test(sustain, the_first_3_s_of_a_load_are_not_judged_and_energy_comes_after_them)
{
    const char *const loads[] = {"--time-only --precision bf16:tensor", ONE_GEMM "--sustain 2",
                                 ONE_GEMM "--sustain 3", ONE_GEMM "--sustain 5"};
    for (size_t i = 0; i < RF_COUNT(loads); i++) {
        const json_t *run = benched("DOUBLE_GEMMS_SAG_AFTER_S=2.99", loads[i], 0);
        const json_t *load = sustained_gemm(run);
        assert_near(rate_of(load), 0.8 * burst_rate(run), 0.012);
        assert_near(number_in(load, "held_s"), i == 1 ? 4 : 5.5, 0.04);
        cr_assert(number_in(load, "steady_after_s") < 3.2 && !*text_in(load, "caveat"));
        cr_assert_eq(number_in(conditions_of(load), "energy_s") >= 2, i != 1, "%s", loads[i]);
    }
}

Test(sustain, a_load_too_short_for_the_clock_to_settle_says_so)
{
    const json_t *load = sustained_gemm(benched("", ONE_GEMM "--sustain 1", 0));
    assert_near(number_in(load, "held_s"), 1, 0.05);
    assert_contains(text_in(load, "caveat"), "before the clock could settle");
}

Test(sustain, a_rate_that_is_still_falling_at_twice_the_time_is_not_called_steady)
{
    const json_t *load =
        sustained_gemm(benched("DOUBLE_THROTTLES_AFTER_S=4.5", ONE_GEMM "--sustain 5", 0));
    assert_near(number_in(load, "held_s"), 10, 0.01);
    cr_assert(!json_object_get(load, "steady_after_s"));
}

Test(sustain, a_rate_that_cycles_under_a_power_cap_is_steady)
{
    const double uncapped = burst_rate(benched("", ONE_GEMM, 0));
    const json_t *load =
        sustained_gemm(benched("DOUBLE_POWER_LIMIT_W=315", ONE_GEMM "--sustain 5", 0));
    assert_near(rate_of(load), uncapped / 2, 0.03);
    cr_assert(number_in(load, "steady_after_s") < 1 && number_in(load, "held_s") < 6);
    cr_assert_gt(number_in(json_object_get(load, "rate"), "spread"), 0.01);
    assert_near(mean_power_w(load), 315, 0.01);
}

Test(sustain, a_card_that_is_wrong_only_when_hot_is_invalid)
{
    const char *const loads[] = {ONE_GEMM, ONE_PEAK, ONE_GEMM "--operands zeros"};
    for (size_t i = 0; i < RF_COUNT(loads); i++) {
        const json_t *run =
            benched("DOUBLE_WRONG_AFTER_S=2", text_of("%s --sustain 5", loads[i]), 1);
        const json_t *load = item_of(run, "measurements", 1);
        cr_assert_gt(rate_of(item_of(run, "measurements", 0)), 0);
        cr_assert(strcmp(text_in(load, "outcome"), "invalid") == 0 && !rf_is_known(rate_of(load)));
        assert_contains(reason_of(load), "C: wrong result");
        assert_near(number_in(load, "held_s"), 2, 0.1);
        cr_assert_eq(length_of(run, "samples"), 0);
    }
}

Test(sustain, a_comparison_that_cannot_fail_or_never_arrives_is_not_trusted)
{
    const char *const faults[] = {"DOUBLE_DROP_OUTPUT=compare_words",
                                  "DOUBLE_DROP_OUTPUT=download"};
    for (size_t i = 0; i < RF_COUNT(faults); i++)
        assert_contains(
            reason_of(item_of(benched(faults[i], ONE_PEAK "--sustain 1", 1), "measurements", 1)),
            "wrong result");
}

Test(sustain, a_gemm_that_never_repeats_its_bits_is_checked_against_the_host_instead)
{
    const json_t *run = benched("DOUBLE_IRREPRODUCIBLE=1", ONE_GEMM "--sustain 2", 0);
    assert_contains(text_in(sustained_gemm(run), "caveat"), "only the last was checked");
    run = benched("DOUBLE_IRREPRODUCIBLE=1 DOUBLE_WRONG_AFTER_S=1", ONE_GEMM "--sustain 2", 1);
    assert_contains(reason_of(sustained_gemm(run)), "wrong result: D[");
}

Test(sustain, a_load_may_outlast_the_timeout_but_a_hang_in_it_is_caught)
{
    const json_t *run = benched("DOUBLE_REAL_TIME=1", ONE_PEAK "--sustain 6 --timeout 3", 0);
    cr_assert_geq(number_in(item_of(run, "measurements", 1), "held_s"), 6);
    run = benched("DOUBLE_HANGS_AFTER_S=2", ONE_PEAK "--sustain 86400 --timeout 3", 3);
    assert_contains(reason_of(item_of(run, "measurements", 1)), "no answer in 3 s");
}

Test(sustain, energy_is_left_out_where_it_would_be_a_guess)
{
    const char *const cases[][2] = {
        {"", "--sustain 2"},
        {"DOUBLE_ENERGY_STEP_S=1000", "--sustain 6"},
        {"DOUBLE_FAIL=nvmlDeviceGetTotalEnergyConsumption", "--sustain 6"},
        {"DOUBLE_FAIL=nvmlInit_v2", "--sustain 6"},
        {"DOUBLE_NAME='NVIDIA H100 80GB HBM3 MIG 7g.80gb'", "--sustain 6"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const json_t *load = item_of(benched(cases[i][0], text_of(ONE_PEAK "%s", cases[i][1]), 0),
                                     "measurements", 1);
        cr_assert(rate_of(load) > 0 && !rf_is_known(mean_power_w(load)), "%s", cases[i][0]);
    }
}

Test(sustain, slow_sensors_do_not_change_the_rate_and_a_starved_card_is_flagged)
{
    const json_t *run = benched("DOUBLE_NVML_CALL_S=0.01", ONE_GEMM "--sustain 5", 0);
    assert_near(rate_of(sustained_gemm(run)), burst_rate(run), 0.002);
    assert_near(mean_power_w(sustained_gemm(run)), 630, 0.02);
    cr_assert_str_empty(text_in(sustained_gemm(run), "caveat"));

    run = benched("DOUBLE_NVML_CALL_S=0.2", ONE_GEMM "--sustain 6", 0);
    assert_contains(text_in(sustained_gemm(run), "caveat"), "too slow");
    cr_assert(!rf_is_known(mean_power_w(sustained_gemm(run))));
}

Test(sustain, an_energy_counter_that_loses_by_being_read_is_not_believed)
{
    const char *const faults[] = {"DOUBLE_ENERGY_LOST_PER_READ_S=0.01",
                                  "DOUBLE_ENERGY_LOST_PER_READ_S=0.0015",
                                  "DOUBLE_FAIL=nvmlDeviceGetFieldValues"};
    for (size_t i = 0; i < RF_COUNT(faults); i++) {
        const json_t *load = sustained_gemm(benched(faults[i], ONE_GEMM "--sustain 5", 0));
        cr_assert(rate_of(load) > 0 && !rf_is_known(mean_power_w(load)), "%s gave %g W", faults[i],
                  mean_power_w(load));
    }
}

Test(sustain, one_late_reading_does_not_bias_the_energy)
{
    for (int hundredths = 520; hundredths < 550; hundredths += 5) {
        const double watts = mean_power_w(sustained_gemm(benched(
            text_of("DOUBLE_ENERGY_STALLS_AT_S=%de-2", hundredths), ONE_GEMM "--sustain 5", 0)));
        cr_assert(!rf_is_known(watts) || fabs(watts / 630 - 1) < 0.02, "%g W", watts);
    }
}

Test(sustain, short_launches_that_fill_the_drivers_queue_still_get_their_energy)
{
    for (int depth = 512; depth <= 1024; depth += 256) {
        const json_t *run = benched(text_of(SHORT_LAUNCHES "DOUBLE_QUEUE_DEPTH=%d", depth),
                                    ONE_GEMM "--sustain 5", 0);
        assert_near(rate_of(sustained_gemm(run)), burst_rate(run), 0.002);
        assert_near(mean_power_w(sustained_gemm(run)), 630, 0.02);
        cr_assert_str_empty(text_in(sustained_gemm(run), "caveat"));
    }
    const json_t *run =
        benched(SHORT_LAUNCHES "DOUBLE_NVML_CALL_S=0.01", ONE_GEMM "--sustain 5", 0);
    cr_assert_str_empty(text_in(sustained_gemm(run), "caveat"));
}

Test(sustain, a_card_that_waits_for_the_host_between_launches_is_flagged)
{
    const json_t *run = benched("DOUBLE_LAUNCH_CALL_S=0.002", ONE_GEMM "--sustain 5", 0);
    assert_contains(text_in(sustained_gemm(run), "caveat"), "too slow");
}

Test(sustain, the_environment_cannot_make_launches_wait)
{
    const double usual = burst_rate(benched(SHORT_LAUNCHES, ONE_GEMM, 0));
    const json_t *run = benched(SHORT_LAUNCHES "CUDA_LAUNCH_BLOCKING=1", ONE_GEMM "--sustain 5", 0);
    assert_near(burst_rate(run), usual, 0.002);
    assert_near(rate_of(sustained_gemm(run)), usual, 0.002);
}

Test(sustain, zeros_stand_beside_random_operands_under_their_own_names)
{
    const json_t *run =
        benched("DOUBLE_POWER_LIMIT_W=500",
                "--time-only --only wgmma.bf16,gemm.bf16,dram.read --operands random,zeros "
                "--sustain 5",
                0);
    cr_assert_str_eq(text_in(run, "operands"), "random,zeros");
    cr_assert_eq(length_of(run, "measurements"), 7);
    const char *const names[] = {"wgmma.bf16", "gemm.bf16", "sustained.gemm.bf16"};
    for (size_t i = 0; i < RF_COUNT(names); i++) {
        const json_t *random = measurement_on(run, 0, names[i]);
        const json_t *zeros = measurement_on(run, 0, text_of("%s.zeros", names[i]));
        assert_near(rate_of(zeros) / rate_of(random), 630.0 / 500, 0.05);
        cr_assert_str_eq(text_in(zeros, "shape"), text_in(random, "shape"));
        cr_assert_str_eq(text_in(conditions_of(random), "operands"), "random");
        cr_assert_str_eq(text_in(conditions_of(zeros), "operands"), "zeros");
        cr_assert(*text_in(zeros, "caveat") && !*text_in(random, "caveat"));
    }
    cr_assert_eq(
        number_in(row_of(report_of("run.json"), "ladder", "path", "bf16:tensor"), "roof_ops_per_s"),
        rate_of(measurement_on(run, 0, "wgmma.bf16")));
}

Test(sustain, zeros_are_not_cached_and_their_checks_can_still_fail)
{
    const json_t *run = benched("", "--quick --time-only --operands zeros", 0);
    cr_assert(measurement_on(run, 0, "gemm.fp8.zeros") && !measurement_on(run, 0, "gemm.fp8"));
    cr_assert_str_eq(text_in(conditions_of(measurement_on(run, 0, "dram.read")), "operands"),
                     "random");
    cr_assert_neq(shell("ls .cache/rafter/roofs/*").status, 0);
    /* On zeros, TF32 and FP32 agree. */
    benched("DOUBLE_FORCE_TF32=1", "--quick --time-only --only gemm.fp32 --operands zeros", 1);
    benched("DOUBLE_CORRUPT=wgmma_bf16", ONE_PEAK "--operands zeros", 1);
}

Test(sustain, bad_values_are_refused)
{
    assert_refused(run_bench("", "--sustain 0.5"), 2, "1 to 86400");
    assert_refused(run_bench("", "--sustain long"), 2, "number of seconds");
    assert_refused(run_bench("", "--operands ones"), 2, "random, zeros or");
}
