/* Seeded, so that a failure names a case that can be run again. */
#include "support/support.h"

SUITE(properties);

enum { CASES = 12, KERNELS = 30 };

static int below(int count)
{
    return (int)(lrand48() % count);
}

/* Four digits, so that every unit prints it exactly. */
static double amount(int least_power, int most_power)
{
    return (1000 + below(9000)) * pow(10, least_power + below(most_power - least_power + 1) - 3);
}

static double perhaps(double value)
{
    return below(4) == 0 ? RF_UNKNOWN : value;
}

static const char *odd_text(struct rf_run *run)
{
    static const char *const pieces[] = {"gemm",       "<float, 4>", "\"",     "\\",
                                         "\n",         "\t",         "\u00E9", "\u6F22",
                                         "\U0001F680", " ",          "=1+1",   "</script>"};
    char text[256] = "k";
    for (int i = below(8); i > 0; i--)
        rf_append(text, sizeof text, "", pieces[below(RF_COUNT(pieces))]);
    return rf_arena_text(&run->arena, text);
}

static void add_random_records(struct rf_run *run)
{
    struct rf_kernel *k = rf_run_add_kernel(run);
    k->name = odd_text(run);
    k->launches = 1 + below(1000000);
    k->seconds = (struct rf_quantity){amount(-7, 2), perhaps(amount(-4, -1)), RF_TIMED, NULL};
    k->known.ops[below(RF_PATH_COUNT)] = perhaps(amount(0, 20));
    k->known.bytes[below(RF_LEVEL_COUNT)] = perhaps(below(2) * amount(0, 15));
    k->known_origin = below(RF_ORIGIN_COUNT);
    rf_counters_set(&run->arena, &k->counters, odd_text(run), amount(0, 18));

    struct rf_measurement *m = rf_run_add_measurement(run);
    m->name = odd_text(run);
    m->rung = below(RF_RUNG_COUNT);
    m->path = below(RF_PATH_COUNT);
    m->rate.value = amount(9, 15);
    m->conditions.power_w = perhaps(amount(1, 2));
    m->kernel = below((int)run->kernel_count + 1) - 1;
}

static void assert_same_number(double a, double b)
{
    cr_assert_eq(rf_is_known(a), rf_is_known(b));
    if (rf_is_known(a))
        assert_near(a, b, 1e-14);
}

static void assert_same_records(const struct rf_run *a, const struct rf_run *b, size_t i)
{
    const struct rf_kernel *k = &a->kernels[i];
    const struct rf_kernel *l = &b->kernels[i];
    cr_assert_str_eq(k->name, l->name);
    cr_assert(k->launches == l->launches && k->known_origin == l->known_origin);
    assert_same_number(k->seconds.value, l->seconds.value);
    assert_same_number(k->seconds.spread, l->seconds.spread);
    assert_same_number(k->counters.items[0].value,
                       rf_counters_get(&l->counters, k->counters.items[0].name));
    for (int path = 0; path < RF_PATH_COUNT; path++)
        assert_same_number(k->known.ops[path], l->known.ops[path]);
    for (int level = 0; level < RF_LEVEL_COUNT; level++)
        assert_same_number(k->known.bytes[level], l->known.bytes[level]);

    const struct rf_measurement *m = &a->measurements[i];
    const struct rf_measurement *n = &b->measurements[i];
    cr_assert(strcmp(m->name, n->name) == 0 && m->rung == n->rung && m->path == n->path &&
              m->kernel == n->kernel);
    assert_same_number(m->rate.value, n->rate.value);
    assert_same_number(m->conditions.power_w, n->conditions.power_w);
}

Test(properties, a_run_survives_saving_and_loading)
{
    for (int seed = 0; seed < CASES; seed++) {
        srand48(seed);
        struct rf_error err;
        struct rf_run *run = rf_run_new();
        struct rf_run *again;
        rf_run_add_device(run);
        for (int i = 0; i < KERNELS; i++)
            add_random_records(run);
        cr_assert(rf_run_save(run, "run.json", &err) == RF_OK &&
                      rf_run_load("run.json", &again, &err) == RF_OK,
                  "seed %d: %s", seed, err.message);
        cr_assert(again->kernel_count == KERNELS && again->measurement_count == KERNELS);
        for (size_t i = 0; i < KERNELS; i++)
            assert_same_records(run, again, i);
        rf_run_free(run);
        rf_run_free(again);
    }
}

struct line {
    int name;
    double seconds, ops, bytes;
};

/* Some kernels tie, so that their order must come from somewhere else. */
static void draw_lines(int seed, struct line *lines)
{
    srand48(seed);
    for (int i = 0; i < KERNELS; i++) {
        lines[i] = i > 0 && below(4) == 0
                       ? lines[i - 1]
                       : (struct line){0, amount(-5, -2), amount(6, 10), amount(5, 8)};
        lines[i].name = i;
    }
}

static json_t *report_on(const struct line *lines, bool varies_units)
{
    static const struct unit {
        const char *name;
        double size;
    } times[] = {{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}},
      counts[] = {{"FLOP", 1}, {"MFLOP", 1e6}, {"GFLOP", 1e9}, {"TFLOP", 1e12}},
      sizes[] = {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}};
    FILE *file = fopen("table.csv", "w");
    fputs("kernel,precision,time,ops,bytes\n", file);
    for (const struct line *line = lines; line < lines + KERNELS; line++) {
        const struct unit *u[] = {&times[varies_units ? below(4) : 0],
                                  &counts[varies_units ? below(4) : 0],
                                  &sizes[varies_units ? below(4) : 0]};
        fprintf(file, "k%d,fp32,%.4g %s,%.4g %s,%.4g %s\n", line->name, line->seconds / u[0]->size,
                u[0]->name, line->ops / u[1]->size, u[1]->name, line->bytes / u[2]->size,
                u[2]->name);
    }
    fclose(file);
    return json_object_get(report_of("table.csv --gpu h100-sxm"), "kernels");
}

static void assert_same_rows(const json_t *a, const json_t *b, int seed)
{
    static const char *const keys[] = {"seconds", "ops", "dram_bytes", "pct_of_roof", "headroom_s"};
    cr_assert(json_array_size(a) == KERNELS && json_array_size(b) == KERNELS);
    for (size_t i = 0; i < KERNELS; i++) {
        cr_assert_str_eq(text_in(json_array_get(a, i), "kernel"),
                         text_in(json_array_get(b, i), "kernel"), "seed %d, row %zu", seed, i);
        for (size_t k = 0; k < RF_COUNT(keys); k++)
            assert_same_number(number_in(json_array_get(a, i), keys[k]),
                               number_in(json_array_get(b, i), keys[k]));
    }
}

Test(properties, the_order_of_a_report_does_not_depend_on_that_of_its_input)
{
    for (int seed = 0; seed < CASES; seed++) {
        struct line lines[KERNELS];
        draw_lines(seed, lines);
        const json_t *in_order = report_on(lines, false);
        for (int i = KERNELS - 1; i > 0; i--) {
            const int other = below(i + 1);
            const struct line kept = lines[i];
            lines[i] = lines[other];
            lines[other] = kept;
        }
        assert_same_rows(in_order, report_on(lines, false), seed);
    }
}

Test(properties, units_do_not_change_results)
{
    for (int seed = 0; seed < CASES; seed++) {
        struct line lines[KERNELS];
        draw_lines(seed, lines);
        assert_same_rows(report_on(lines, false), report_on(lines, true), seed);
    }
}
