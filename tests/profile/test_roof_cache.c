/* Which bench runs become a card's roofs. */
#include "profile/roof_cache.h"
#include "support/cards.h"

SUITE(roof_cache);

static enum rf_status offer(struct rf_run *run)
{
    struct rf_error err;
    setenv("XDG_CACHE_HOME", shell("printf %%s \"$PWD/.cache\"").out, 1);
    enum rf_status status = rf_roofs_vet(run, &err);
    if (status == RF_OK)
        status = rf_roof_cache_store(run, &err);
    rf_run_free(run);
    return status;
}

static double kept_peak(void)
{
    struct rf_run *card = make_card(0);
    struct rf_run *kept = rf_roof_cache_load(&card->devices[0], card->versions.driver);
    const double peak = kept ? kept->measurements[PEAK_BF16].rate.value : 0;
    rf_run_free(card);
    rf_run_free(kept);
    return peak;
}

static struct rf_run *scaled_card(double factor)
{
    struct rf_run *run = make_card(0);
    scale_rates(run, factor, factor);
    return run;
}

Test(roof_cache, a_failed_run_is_never_kept)
{
    struct rf_run *runs[] = {make_wrong_card(0), scaled_card(0.8), make_card(0),
                             make_card(0),       make_card(0),     make_card(0)};
    fail_probe(runs[2], GEMM_BF16, RF_FAILED, "cublasLtMatmul failed");
    runs[3]->devices[0].other_processes = 1;
    runs[4]->devices[0].uncorrected_ecc_errors = 1;
    scale_rate(runs[5], GEMM_BF16, 0.5, 1);
    for (size_t i = 0; i < RF_COUNT(runs); i++)
        cr_assert_eq(offer(runs[i]), RF_ERR_CHECK, "%zu", i);
    cr_assert_eq(kept_peak(), 0);
}

Test(roof_cache, a_clearly_slower_run_does_not_replace_a_good_one)
{
    cr_assert_eq(offer(scaled_card(0.9)), RF_OK);
    cr_assert_eq(offer(make_card(0)), RF_OK);
    cr_assert_eq(offer(scaled_card(0.9)), RF_ERR_CHECK);
    struct rf_run *run = make_card(0);
    scale_rate(run, DRAM_READ, 0.9, 1);
    cr_assert_eq(offer(run), RF_ERR_CHECK);
    cr_assert_eq(kept_peak(), 900e12);
    cr_assert_eq(offer(scaled_card(0.97)), RF_OK);
    assert_near(kept_peak(), 873e12, 1e-9);
}

Test(roof_cache, a_machine_without_cublaslt_still_has_roofs)
{
    struct rf_run *run = make_card(0);
    fail_probe(run, GEMM_BF16, RF_SKIPPED, "cuBLASLt was not found");
    cr_assert_eq(offer(run), RF_OK);
}

Test(roof_cache, a_capped_card_keeps_roofs_of_its_own)
{
    cr_assert_eq(offer(make_card(0)), RF_OK);
    cr_assert_eq(offer(make_capped_card(0)), RF_OK);
    cr_assert_eq(kept_peak(), 900e12);
}

Test(roof_cache, a_bad_run_that_is_in_the_cache_already_is_not_used)
{
    offer(make_card(0));
    save_run(make_wrong_card(0), "bad.json");
    assert_exit(shell("cp bad.json .cache/rafter/roofs/GPU*"), 0);
    cr_assert_eq(kept_peak(), 0);
}

Test(roof_cache, bench_leaves_good_roofs_alone_and_says_so)
{
    const char *bench = "bench --quick --time-only -o run.json";
    assert_exit(on_card("h100-sxm", "", bench), 0);
    const char *good = shell("cat .cache/rafter/roofs/*").out;
    assert_contains(good, "dram.read");
    assert_contains(on_card("h100-sxm", "DOUBLE_SPEED=0.9", bench).err, "10% slower");
    assert_exit(on_card("h100-sxm", "DOUBLE_CORRUPT=gemm", bench), 1);
    cr_assert_str_eq(shell("cat .cache/rafter/roofs/*").out, good);
}
