/* When a series counts as steady, and what its figures are. */
#include "gpu/sustained_series.h"
#include "support/support.h"

enum { PERIODS = 32 };

/* Periods of 0.25 s at 400 W, whose counter steps just as each ends. The sensor shows 410 W. */
static struct rf_series series_of(double (*rate_at)(double time_s))
{
    struct rf_series series = {.count = PERIODS};
    for (size_t i = 0; i < PERIODS; i++) {
        const double end_s = 0.25 * (double)(i + 1);
        series.periods[i] = (struct rf_period){.end_s = end_s,
                                               .launches = 0.25 * rate_at(end_s),
                                               .busy_s = 0.25,
                                               .power_w = {410, 1},
                                               .step = {1000 + 400 * end_s, end_s, 0.01}};
    }
    return series;
}

static double steady_after_s(double (*rate_at)(double time_s))
{
    const struct rf_series series = series_of(rate_at);
    return rf_series_settle(&series).steady_after_s;
}

static double drops_early(double time_s)
{
    return time_s <= 2 ? 1000 : 800;
}

static double cycles(double time_s)
{
    return 1000 + 60 * sin(2 * M_PI * time_s / 1.1);
}

static double sinks_slowly(double time_s)
{
    return 1000 - 5 * time_s;
}

static double cycles_and_sinks(double time_s)
{
    return cycles(time_s) - 30 * time_s;
}

static double drops_at_the_end(double time_s)
{
    return time_s < 8 ? 1000 : 970;
}

Test(series, steadiness_allows_a_cycle_but_no_drift)
{
    cr_assert_eq(steady_after_s(drops_early), 2);
    cr_assert_eq(steady_after_s(cycles), 0);
    cr_assert(!rf_is_known(steady_after_s(sinks_slowly)));
    cr_assert(!rf_is_known(steady_after_s(cycles_and_sinks)));
    cr_assert(!rf_is_known(steady_after_s(drops_at_the_end)));
}

Test(series, figures_are_those_of_the_second_half)
{
    struct rf_series series = series_of(drops_early);
    const struct rf_settled settled = rf_series_settle(&series);
    assert_near(settled.launch_s, 1.0 / 800, 1e-12);
    cr_assert(settled.conditions.energy_j == 1600 && settled.conditions.energy_s == 4);
    cr_assert(!rf_is_known(settled.conditions.sm_clock_hz) && !settled.conditions.clock_source[0]);

    series.periods[PERIODS - 1].step.doubt_s = 0.1;
    cr_assert(!rf_is_known(rf_series_settle(&series).conditions.energy_j));
}

Test(series, a_period_keeps_each_throttle_reason_once)
{
    const char *const readings[][2] = {{"", ""},
                                       {"none", "none"},
                                       {"hardware-thermal", "hardware-thermal"},
                                       {"none", "hardware-thermal"},
                                       {"thermal,hardware-thermal", "hardware-thermal,thermal"}};
    struct rf_period period = {0};
    for (size_t i = 0; i < RF_COUNT(readings); i++) {
        struct rf_conditions reading = rf_conditions_unknown();
        rf_format(reading.throttle, sizeof reading.throttle, "%s", readings[i][0]);
        rf_period_add_reading(&period, &reading);
        cr_assert_str_eq(period.throttle, readings[i][1]);
    }
}
