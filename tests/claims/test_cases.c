/* What judging claims leaves in its structs. */
#include "claims/judge.h"
#include "support/cards.h"

SUITE(claim_cases);

static struct rf_claims claims;
static struct rf_claim_defaults defaults;
static struct rf_judged_claims judged;
static struct rf_error err;

static const struct rf_case *judge(const char *text)
{
    write_file("claims.txt", text);
    defaults.context = rf_context_empty();
    cr_assert_eq(rf_claims_init(&claims, &err), RF_OK);
    cr_assert_eq(rf_claims_read(&claims, "claims.txt", RF_MARK_NONE, &err), RF_OK, "%s",
                 err.message);
    cr_assert_eq(rf_claims_judge(&claims, &defaults, &judged, &err), RF_OK);
    return judged.cases;
}

Test(claim_cases, a_figure_that_was_not_worked_out_is_unknown)
{
    const struct rf_case *c =
        judge("H100 SXM BF16: 1979 TFLOPS\nH100 PCIe BF16: 989.4 TFLOPS\nBF16: 500 TFLOPS\n");
    cr_assert_eq(c[0].verdict, RF_SPARSE_ONLY);
    cr_assert_eq(c[0].path, RF_BF16_TENSOR);
    assert_near(c[0].figures.pct_of_peak, 200, 1e-3);
    cr_assert(!rf_is_known(c[0].figures.mfu) && !rf_is_known(c[0].figures.work_per_clock_share));
    cr_assert_eq(c[1].verdict, RF_MISLABELLED);
    cr_assert_eq(c[1].figure_of_path, RF_BF16_TENSOR);
    assert_near(c[1].figure_of->peak_ops_per_s[RF_BF16_TENSOR], 989.4e12, 1e-3);
    cr_assert_eq(c[2].verdict, RF_NO_VERDICT);
    cr_assert(c[2].path == RF_NO_PATH && !rf_is_known(c[2].figures.ops_per_s_per_gpu));
    cr_assert_eq(judged.false_count, 2);
    rf_arena_free(&claims.arena);
}

Test(claim_cases, scaling_is_against_the_fewest_cards)
{
    const struct rf_case *c = judge("Model,GPU,GPUs,Precision,Tokens/s\nnet,H100 SXM,1,bf16,1000\n"
                                    "net,H100 SXM,4,bf16,3200\nnet,H100 SXM,8,bf16,3000\n");
    assert_near(c[1].figures.scaling_efficiency, 0.8, 1e-12);
    assert_near(c[1].figures.serial_fraction, 1 / 12.0, 1e-12); /* (1/3.2 - 1/4) / (3/4) */
    cr_assert(!rf_is_known(c[0].figures.contradicts_line));
    cr_assert_eq(c[1].figures.contradicts_line, 4);
    cr_assert_eq(c[2].figures.contradicts_line, 3);
    cr_assert_eq(c[2].notes.count, 1);
    rf_arena_free(&claims.arena);
}

Test(claim_cases, the_worst_card_gives_its_rate_and_the_split_of_its_shortfall)
{
    struct rf_run *runs[] = {make_card(0), make_capped_card(1)};
    cr_assert_eq(rf_measured_cards_judge((const struct rf_run *const *)runs, 2, NULL,
                                         &defaults.measured, &err),
                 RF_OK);
    const struct rf_case *c = judge("H100 SXM BF16 sustained: 600 TFLOPS\n");
    cr_assert_eq(c->verdict, RF_NOT_REACHED);
    cr_assert_eq(c->worst->run, runs[1]);
    cr_assert_eq(c->gemm, &runs[1]->measurements[SUSTAINED_BF16]);
    cr_assert_eq(c->figures.measured_ops_per_s, 330e12);
    cr_assert_eq(c->figures.measured_cards, 2);
    assert_near(c->figures.clock_share, 800 / 1830.0, 1e-9);
    assert_near(c->figures.work_per_clock_share, 0.55 * 1830 / 800, 1e-9);
    cr_assert(judged.passed_card_count == 1 && judged.other_card_count == 0);
    rf_arena_free(&claims.arena);
    free(defaults.measured.cards);
    rf_run_free(runs[0]);
    rf_run_free(runs[1]);
}
