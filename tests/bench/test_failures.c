/* What bench does when the card or a library misbehaves. */
#include "support/support.h"

SUITE(failures);

static struct ran bench(const char *gpu, const char *settings, const char *arguments)
{
    shell("rm -f run.json log");
    return on_card(gpu, text_of("DOUBLE_LOG=log %s", settings),
                   text_of("bench --unhurried -o run.json %s", arguments));
}

static const char *outcome_of(const char *probe)
{
    return text_in(row_of(parse_json(read_file("run.json")), "measurements", "name", probe),
                   "outcome");
}

static size_t count_outcomes(const json_t *run, const char *outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(json_object_get(run, "measurements")); i++)
        count += strcmp(text_in(json_array_get(json_object_get(run, "measurements"), i), "outcome"),
                        outcome) == 0;
    return count;
}

Test(failures, a_card_that_cannot_be_used_gets_one_line)
{
    const char *const cases[][2] = {
        {"DOUBLE_DEVICES=0", "no card is visible"},
        {"DOUBLE_DRIVER_VERSION=11040", "the driver is too old"},
        {"DOUBLE_FAIL=cuInit DOUBLE_FAIL_WITH=803", "reboot"},
        {"DOUBLE_FAIL=cuInit DOUBLE_FAIL_WITH=crash", "died"},
        {"DOUBLE_FAIL=cuDevicePrimaryCtxRetain DOUBLE_FAIL_WITH=2", "not enough memory"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_refused(bench("h100-sxm", cases[i][0], ""), 3, cases[i][1]);
    assert_refused(bench("v100-sxm-16", "", ""), 3, "needs 7.5 or newer");
    assert_refused(bench("h100-sxm", "", "--device 3"), 2, "no device 3");
    assert_refused(bench("h100-sxm", "", "--only typo"), 2, "selects no probe");
    cr_assert_eq(shell("test -e run.json").status, 1);
    if (!strstr(shell("/sbin/ldconfig -p").out, "libcuda.so.1"))
        assert_refused(shell("%s bench", RAFTER), 3, "install NVIDIA's driver");
}

Test(failures, with_no_memory_nothing_is_measured_and_it_says_so)
{
    const struct ran ran = bench("h100-sxm", "DOUBLE_FREE_MIB=0", "--quick");
    assert_exit(ran, 3);
    assert_contains(ran.err, "not enough memory is free");
}

static void assert_caught(const char *gpu, const char *probe, const char *writer)
{
    const char *const faults[] = {"CORRUPT", "DROP_OUTPUT"};
    const char *bystander = strcmp(probe, "l1.read") == 0 ? "l2.read" : "l1.read";
    for (size_t i = 0; i < RF_COUNT(faults); i++) {
        const struct ran ran = bench(gpu, text_of("DOUBLE_%s=%s", faults[i], writer),
                                     text_of("--time-only --only %s,%s", probe, bystander));
        cr_assert_eq(ran.status, 1, "%s=%s went unnoticed by %s: %s", faults[i], writer, probe,
                     ran.err);
        assert_contains(ran.err, "wrong result");
        cr_assert_str_eq(outcome_of(probe), "invalid");
        cr_assert_str_eq(outcome_of(bystander), "measured");
        cr_assert_eq(count_outcomes(parse_json(read_file("run.json")), "measured"), 1);
    }
}

/* Goes through every probe that a full run has. */
static void assert_every_check_can_fail(const char *gpu)
{
    const struct ran healthy = bench(gpu, "", "--time-only --sustain 0");
    assert_exit(healthy, 0);
    const json_t *probes = json_object_get(parse_json(read_file("run.json")), "measurements");
    cr_assert_geq(json_array_size(probes), 40);
    const char *const writers[][2] = {{"gemm.", "gemm"},
                                      {"sweep.", "intensity_sweep"},
                                      {"copy.host", "upload"},
                                      {"copy.device", "download"}};
    for (size_t i = 0; i < json_array_size(probes); i++) {
        const char *probe = text_in(json_array_get(probes, i), "name");
        char *kernel = (char *)text_of("%s", probe);
        for (char *dot = strchr(kernel, '.'); dot; dot = strchr(dot, '.'))
            *dot = '_';
        const char *writer = kernel;
        for (size_t w = 0; w < RF_COUNT(writers); w++)
            if (strstr(probe, writers[w][0]) == probe)
                writer = writers[w][1];
        assert_caught(gpu, probe, writer);
    }
}

Test(failures, each_check_catches_a_corrupted_or_missing_output_on_h100)
{
    assert_every_check_can_fail("h100-sxm");
}

Test(failures, each_check_catches_a_corrupted_or_missing_output_on_a100)
{
    assert_every_check_can_fail("a100-sxm-80");
}

Test(failures, an_fp32_gemm_that_ran_in_tf32_is_caught_by_its_result)
{
    const struct ran ran = bench("h100-sxm", "DOUBLE_FORCE_TF32=1 DOUBLE_FREE_MIB=310",
                                 "--time-only --only gemm.fp32");
    assert_exit(ran, 1);
    assert_contains(ran.err, "wrong result");
}

Test(failures, a_rate_above_the_cards_limit_is_invalid)
{
    const struct ran ran =
        bench("h100-sxm", "DOUBLE_SPEED=1.25", "--time-only --only wgmma.bf16,mma.bf16,dram.read");
    assert_exit(ran, 1);
    assert_contains(ran.err, "limit of 1070.5");
    cr_assert_str_eq(outcome_of("dram.read"), "invalid");
    cr_assert_str_eq(outcome_of("mma.bf16"), "measured");
    cr_assert_str_eq(
        text_in(row_of(report_of("run.json"), "ladder", "path", "bf16:tensor"), "roof"),
        "datasheet");
}

Test(failures, a_fault_a_crash_or_a_hang_costs_one_probe)
{
    const char *const cases[][2] = {
        {"700", "ILLEGAL_ADDRESS"}, {"crash", "died (Killed)"}, {"hang", "no answer in 5 s"}};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct ran ran = bench(
            "h100-sxm", text_of("DOUBLE_FAIL=cuMemAllocHost_v2 DOUBLE_FAIL_WITH=%s", cases[i][0]),
            "--timeout 5 --time-only --only fma.fp32,copy.host-to-device,sweep.1");
        assert_exit(ran, 3);
        assert_contains(ran.err, cases[i][1]);
        cr_assert_str_eq(outcome_of("copy.host-to-device"), "failed");
        cr_assert_eq(count_outcomes(parse_json(read_file("run.json")), "measured"), 2);
    }
}

Test(failures, a_card_that_keeps_hanging_is_given_up)
{
    const struct ran ran =
        bench("h100-sxm", "DOUBLE_FAIL=cuLaunchKernel DOUBLE_FAIL_WITH=hang", "--timeout 2");
    assert_exit(ran, 3);
    assert_contains(text_in(parse_json(read_file("run.json")), "incomplete"), "hung 2 times");
}

Test(failures, ctrl_c_keeps_what_was_measured)
{
    const char *const moments[] = {"cublasLtCreate", "cuptiRangeProfilerStart"};
    for (size_t i = 0; i < RF_COUNT(moments); i++) {
        const struct ran ran =
            bench("h100-sxm", text_of("DOUBLE_FAIL=%s DOUBLE_FAIL_WITH=interrupt", moments[i]),
                  "--quick --precision fp8");
        assert_exit(ran, 130);
        assert_contains(ran.out, "incomplete: interrupted");
        cr_assert_eq(count_outcomes(parse_json(read_file("run.json")), "measured"), 5 + i);
    }
}

/* Whatever still has a figure must have the healthy run's. */
static void assert_no_wrong_figure(const json_t *run, const json_t *healthy, const char *site)
{
    size_t i;
    json_t *row;
    json_array_foreach (json_object_get(run, "measurements"), i, row) {
        const double rate = number_in(json_object_get(row, "rate"), "value");
        const double right = number_in(
            json_object_get(row_of(healthy, "measurements", "name", text_in(row, "name")), "rate"),
            "value");
        cr_assert(!(fabs(rate / right - 1) > 0.01), "%s: %s", site, text_in(row, "name"));
    }
    cr_assert(!strstr(shell("%s report run.json", RAFTER).out, "DISAGREEMENT"), "%s", site);
}

static void inject(const char *gpu, const char *settings, const char *arguments, const char *site,
                   const json_t *healthy)
{
    const struct ran ran = bench(gpu, text_of("%s DOUBLE_FAIL=%s", settings, site), arguments);
    cr_assert(strstr(read_file("log"), "injected"), "%s was not reached", site);
    cr_assert(!strstr(ran.err, "died") && !strstr(ran.out, "died"), "%s: %s", site, ran.err);
    const bool is_optional = strstr(site, "nvml") == site || strstr(site, "cupti") == site;
    cr_assert(ran.status == 0 || (ran.status == 3 && !is_optional), "%s: exit %d", site,
              ran.status);
    const char *call = text_of("%.*s", (int)strcspn(site, "@_"), site);
    const bool lets_go = strstr(call, "Destroy") || strstr(call, "Free") ||
                         strstr(call, "Unload") || strstr(call, "Release");
    if (ran.status != 0 && !lets_go)
        cr_assert(strstr(ran.err, call) && line_count(strstr(ran.err, "rafter: ")) == 1, "%s: %s",
                  site, ran.err);
    if (!strstr(ran.err, "saved")) {
        cr_assert_eq(line_count(ran.err), 1, "%s: %s", site, ran.err);
        return;
    }
    const json_t *run = parse_json(read_file("run.json"));
    cr_assert_eq(count_outcomes(run, "measured") + count_outcomes(run, "failed"),
                 count_outcomes(healthy, "measured"), "%s", site);
    cr_assert_eq(count_outcomes(run, "failed") > 0, ran.status == 3, "%s", site);
    assert_no_wrong_figure(run, healthy, site);
}

/* The smallest runs that between them reach every call site. Each site is tried in the first. */
static void inject_everywhere(const char *gpu)
{
    const char *const runs[][2] = {
        {"", "--time-only --only l1.read"},
        {"", "--time-only --only fma.fp64,dram.triad,l2.read,sweep.1"},
        {"", "--time-only --only dram.read,copy.host-to-device,copy.device-to-host"},
        {"", "--time-only --quick --only gemm.int8,dram.read"},
        {"", "--time-only --only fma.fp64 --sustain 1 --operands random,zeros"},
        {"", "--time-only --quick --only gemm.int8,dram.read --sustain 1 --operands random,zeros"},
        {"DOUBLE_DEVICES=2", "--time-only --device all --only dram.read,copy.peer.1"},
        {"DOUBLE_RANGES=need-push DOUBLE_SHARED_UNITS=refused", "--only dram.read"},
    };
    json_t *tried = parse_json("{}");
    size_t sites = 0;
    for (size_t i = 0; i < RF_COUNT(runs); i++) {
        const struct ran ran = bench(gpu, text_of("%s DOUBLE_LOG_SITES=1", runs[i][0]), runs[i][1]);
        assert_exit(ran, 0);
        const json_t *healthy = parse_json(read_file("run.json"));
        for (char *rest = (char *)read_file("log"), *line; (line = strsep(&rest, "\n"));) {
            if (strstr(line, "site ") != line || json_object_get(tried, line))
                continue;
            json_object_set_new(tried, line, json_true());
            json_object_set_new(tried, text_of("%.*s", (int)strcspn(line + 5, "@"), line + 5),
                                json_true());
            inject(gpu, runs[i][0], runs[i][1], line + strlen("site "), healthy);
            sites++;
        }
    }

    /* No call that a full run makes was missed. */
    bench(gpu, "DOUBLE_LOG_SITES=1 DOUBLE_DEVICES=2", "--quick --device all --sustain 1");
    for (char *rest = (char *)read_file("log"), *line; (line = strsep(&rest, "\n"));)
        if (strstr(line, "site ") == line)
            cr_assert(
                json_object_get(tried, text_of("%.*s", (int)strcspn(line + 5, "@"), line + 5)),
                "%s", line);
    cr_log_info("%zu call sites", sites);
}

Test(failures, at_each_call_site_in_turn_on_h100)
{
    inject_everywhere("h100-sxm");
}

Test(failures, at_each_call_site_in_turn_on_a100)
{
    inject_everywhere("a100-sxm-80");
}
