#include "profile/profiled.h"

struct ran profile(const char *settings, const char *options, const char *scenario)
{
    const char *build = getenv("PROFILED_BUILD") ? getenv("PROFILED_BUILD") : BUILD_DIR;
    return shell("rm -f run.json; : >log; " CARD_SETTINGS
                 " DOUBLE_LOG=$PWD/log %s RAFTER_BUILD=%s " DOUBLES
                 "%s/rafter profile --no-bench -o run.json %s -- %s/tests/program/gpu_program %s",
                 settings, build, build, options, build, scenario);
}

struct ran profile_after_trial(const char *settings, const char *options, const char *scenario)
{
    return shell("rm -f run.json; : >log; DOUBLE_LOG=$PWD/log " ON_CARDS RAFTER
                 " profile --no-bench -o run.json %s "
                 "-- sh -c '" PROGRAM " idle >/dev/null; %s exec " PROGRAM " %s'",
                 options, settings, scenario);
}

json_t *profiled(const char *settings, const char *options, const char *scenario)
{
    const struct ran ran = profile(settings, options, scenario);
    assert_exit(ran, 0);
    return report_of("run.json");
}

json_t *kernel_of(const json_t *report, const char *name)
{
    return row_of(report, "kernels", "kernel", name);
}

double wall_pct(const json_t *report, const char *part)
{
    return number_in(row_of(report, "wall_time", "part", part), "pct");
}

double total_of(const json_t *report, const char *key)
{
    return number_in(first_row(report, "totals"), key);
}

static double add_up(const json_t *report, const char *name, const char *key)
{
    const json_t *rows = json_object_get(report, "kernels");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!name || strcmp(text_in(json_array_get(rows, i), "kernel"), name) == 0)
            sum += key ? rf_known_or(number_in(json_array_get(rows, i), key), 0) : 1;
    return sum;
}

double sum_of(const json_t *report, const char *name, const char *key)
{
    return add_up(report, name, key);
}

size_t rows_of(const json_t *report, const char *name)
{
    return (size_t)add_up(report, name, NULL);
}

void assert_work(const json_t *report, const char *kernel, double launches, double ops)
{
    cr_assert_eq(sum_of(report, kernel, "launches"), launches, "%s: %g launches", kernel,
                 sum_of(report, kernel, "launches"));
    cr_assert(fabs(sum_of(report, kernel, "ops") - ops) <= 1e-9 * ops, "%s: %g operations, not %g",
              kernel, sum_of(report, kernel, "ops"), ops);
}

int counts_made(void)
{
    return (int)line_count(shell("grep -x 'counted in a profile' log").out);
}

int replays_made(void)
{
    return (int)line_count(shell("grep -x replayed log").out);
}
