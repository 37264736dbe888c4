#include "catalog/devices.h"
#include "support/tsv.h"

SUITE(devices);

static struct rf_spec find(const char *name)
{
    struct rf_spec spec;
    struct rf_error err;
    cr_assert_eq(rf_catalog_find(name, &spec, &err), RF_OK, "%s", err.message);
    return spec;
}

static struct rf_spec identify(struct rf_device device)
{
    struct rf_spec spec;
    struct rf_error err;
    cr_assert_eq(rf_catalog_identify(&device, &spec, &err), RF_OK, "%s", err.message);
    return spec;
}

static struct rf_device device_of(const char *name, const char *compute_capability, double sms)
{
    struct rf_device device = rf_device_unknown();
    rf_format(device.name, sizeof device.name, "%s", name);
    rf_format(device.compute_capability, sizeof device.compute_capability, "%s",
              compute_capability);
    device.sms = sms;
    return device;
}

Test(devices, every_peak_is_sms_times_rate_times_clock_or_says_why_not)
{
    struct rf_cards cards;
    cr_assert_eq(rf_cards_load(&cards, &(struct rf_error){0}), RF_OK);
    cr_assert_geq(cards.count, 24);
    for (size_t i = 0; i < cards.count; i++) {
        const struct rf_spec spec = cards.specs[i];
        cr_assert_str_eq(find(spec.id).name, spec.name);
        if (strncmp(spec.id, "gaudi", 5) == 0)
            continue; /* Intel publishes neither a bus nor SMs */
        assert_near(spec.dram_bytes_per_s, spec.pin_bytes_per_s, 0.02);
        for (int path = 0; path < RF_PATH_COUNT; path++) {
            if (!rf_is_known(spec.peak_ops_per_s[path]))
                continue;
            const double arithmetic =
                spec.sms * spec.ops_per_sm_clock[path] * rf_spec_datasheet_clock_hz(&spec, path);
            const bool agrees = fabs(arithmetic / spec.peak_ops_per_s[path] - 1) <= 0.015;
            const bool is_excused = spec.discrepancy[rf_paths[path].dense][0];
            cr_expect_neq(agrees, is_excused, "%s %s: %g against %g", spec.id, rf_paths[path].name,
                          spec.peak_ops_per_s[path], arithmetic);
        }
    }
}

static void compare_peaks(const json_t *row, const struct rf_spec *spec)
{
    static const char *const columns[RF_PATH_COUNT] = {
        [RF_FP64_VECTOR] = "fp64",
        [RF_FP64_TENSOR] = "fp64_tensor",
        [RF_FP32_VECTOR] = "fp32",
        [RF_FP16_VECTOR] = "fp16",
        [RF_BF16_VECTOR] = "bf16",
        [RF_TF32_TENSOR] = "tf32",
        [RF_FP16_TENSOR] = "fp16_tensor",
        [RF_BF16_TENSOR] = "bf16_tensor",
        [RF_FP8_TENSOR] = "fp8",
        [RF_INT8_TENSOR] = "int8",
        [RF_INT4_TENSOR] = "int4",
        [RF_FP4_TENSOR] = "fp4",
        [RF_FP16_ACC16] = "fp16_tensor_fp16acc",
        [RF_FP8_ACC16] = "fp8_fp16acc",
    };
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        if (!columns[path])
            continue;
        const char *cell = text_in(row, columns[path]);
        cr_assert_eq(rf_spec_lacks(spec, path), *cell == '-', "%s %s", spec->id, columns[path]);
        if (*cell == '-' || *cell == '?')
            cr_assert(!rf_is_known(spec->peak_ops_per_s[path]));
        else
            assert_near(spec->peak_ops_per_s[path], strtod(cell, NULL) * 1e12, 1e-12);
    }
}

Test(devices, every_nvidia_card_of_the_reference_table_is_there)
{
    const json_t *rows = read_tsv(SOURCE_DIR "/../shared/reference/devices.tsv");
    cr_assert_geq(json_array_size(rows), 24);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        char *names =
            *text_in(row, "cc") ? (char *)text_of("%s", text_in(row, "driver_name")) : NULL;
        while (names) {
            const struct rf_spec spec = identify(device_of(strsep(&names, "|"), text_in(row, "cc"),
                                                           strtod(text_in(row, "sms"), NULL)));
            cr_assert_eq(spec.basis, RF_SPEC_DATASHEET, "%s", text_in(row, "device"));
            assert_near(spec.dram_bytes_per_s, strtod(text_in(row, "mem_gbs"), NULL) * 1e9, 1e-12);
            compare_peaks(row, &spec);
        }
    }
}

Test(devices, names_match_whole)
{
    cr_assert_str_eq(find("NVIDIA H20").id, "h20");
    cr_assert_str_eq(find("nvidia h200 nvl").id, "h200-nvl");
    cr_assert_str_eq(find("H100").id, "h100-sxm");
    cr_assert_str_eq(find("A10").id, "a10");
    /* A driver's name is never matched by alias: this would be another variant. */
    cr_assert_neq(identify(device_of("NVIDIA H100", "9.0", 132)).basis, RF_SPEC_DATASHEET);
    cr_assert_str_empty(identify(device_of("NVIDIA GeForce RTX 3080", "8.6", 70)).id);
}

Test(devices, sparsity_doubles_from_ampere_on)
{
    cr_assert_eq(find("a100-sxm-80").peak_ops_per_s[RF_BF16_SPARSE], 624e12);
    assert_near(find("b300").peak_ops_per_s[RF_FP4_SPARSE], 18e15, 1e-12); /* the exception */
    const struct rf_spec turing = find("t4");
    cr_assert(rf_spec_lacks(&turing, RF_FP16_SPARSE));
}

Test(devices, an_unknown_card_gets_its_architectures_rates)
{
    struct rf_device device = device_of("NVIDIA RTX Future", "8.9", 100);
    device.boost_clock_hz = 2e9;
    device.bus_bits = 256;
    device.memory_clock_hz = 10e9;
    const struct rf_spec spec = identify(device);
    cr_assert_eq(spec.basis, RF_SPEC_ARCHITECTURE);
    cr_assert_eq(spec.peak_ops_per_s[RF_BF16_TENSOR], 204.8e12);
    cr_assert_eq(spec.dram_bytes_per_s, 640e9);

    rf_format(device.name, sizeof device.name, "NVIDIA GeForce RTX 4999");
    cr_assert_eq(identify(device).peak_ops_per_s[RF_BF16_TENSOR], 102.4e12);
    cr_assert_eq(identify(device).peak_ops_per_s[RF_FP16_ACC16], 204.8e12);
    rf_format(device.compute_capability, sizeof device.compute_capability, "14.0");
    cr_assert(!rf_is_known(identify(device).peak_ops_per_s[RF_FP32_VECTOR]));
}

Test(devices, a_mig_slice_is_judged_by_its_own_sms_and_bus)
{
    struct rf_device device = device_of("NVIDIA A100-SXM4-40GB MIG 1g.5gb", "8.0", 14);
    device.memory_bytes = 5e9;
    device.memory_clock_hz = 1215e6;
    device.bus_bits = 640;
    assert_near(identify(device).peak_ops_per_s[RF_BF16_TENSOR], 14 * 2048 * 1410e6, 1e-12);
    assert_near(identify(device).dram_bytes_per_s, 194.4e9, 1e-12);
    device.bus_bits = 5120;
    cr_assert(!rf_is_known(identify(device).dram_bytes_per_s),
              "the whole card's bus is not the slice's");
}

Test(devices, a_profile_of_the_users_own_is_read_and_checked)
{
    write_file("card.json", "{\"id\": \"x\", \"name\": \"X\", \"memory\": {\"gb_per_s\": 100}, "
                            "\"dense_tera_ops_per_s\": {\"fp32:vector\": 5}}");
    assert_contains(shell("%s devices card.json --format csv", RAFTER).out,
                    "\nx,fp32,vector,5000000000000,,100000000000,50,");
    assert_refused(shell("sed -i s/fp32:/fp31:/ card.json; %s devices card.json", RAFTER), 2,
                   "'fp31:vector' is no dense path");
    assert_refused(shell("sed -i s/100/-1/ card.json; %s devices card.json", RAFTER), 2,
                   "gb_per_s must be a positive");
}
