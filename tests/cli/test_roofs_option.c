/* Which measured card lends its roofs to a report or a prediction. */
#include "support/answers.h"
#include "support/cards.h"

SUITE(roofs_option);

static double predicted_with(const char *options)
{
    return number_in(
        first_row(model_of("gemm 8192 8192 8192 --precision bf16 %s", options), "kernels"),
        "ops_per_s");
}

static double roof_in(const json_t *report)
{
    return number_in(row_of(report, "ladder", "path", "bf16:tensor"), "roof_ops_per_s");
}

static void write_table(const char *card)
{
    write_file("k.csv", text_of("kernel,ms,GFLOP,MB,precision,gpu\nk,1,400,1,bf16,%s\n", card));
}

Test(roofs_option, a_run_with_only_wrong_answers_is_refused)
{
    struct rf_run *run = make_card(0);
    for (int m = 0; m <= SUSTAINED_BF16; m++)
        fail_probe(run, m, RF_INVALID, "wrong result");
    save_run(run, "bad.json");
    write_table("");
    const char *const commands[] = {"model gemm 64 64 64", "report k.csv", "diff k.csv k.csv"};
    for (size_t i = 0; i < RF_COUNT(commands); i++)
        assert_refused(shell(RAFTER " %s --roofs bad.json", commands[i]), 2, "wrong-answer");
}

Test(roofs_option, the_healthiest_card_of_all_the_files_serves)
{
    struct rf_run *node = make_wrong_card(0);
    scale_rates(node, 1.05, 1.05);
    join_card(node, make_capped_card(1));
    save_run(node, "bad.json");
    save_run(make_card(2), "good.json");
    write_table("");
    const char *const orders[] = {"--roofs bad.json --roofs good.json",
                                  "--roofs good.json --roofs bad.json"};
    for (size_t i = 0; i < RF_COUNT(orders); i++) {
        assert_near(predicted_with(orders[i]), 900e12, 1e-9);
        cr_assert_eq(roof_in(report_of("k.csv %s", orders[i])), 900e12);
    }
    assert_near(predicted_with("--roofs bad.json"), 450e12, 1e-9);
    cr_assert(has_note(report_of("k.csv --roofs bad.json"), "a power limit of 300 W"));
    cr_assert(has_note(model_of("gemm 64 64 64 --roofs bad.json"), "a power limit of 300 W"));
    cr_assert_not(has_note(report_of("k.csv %s", orders[0]), "falls short"));
}

Test(roofs_option, a_card_takes_its_own_roofs_and_none_of_another_model_or_power_limit)
{
    struct rf_run *node = make_card(0);
    struct rf_run *second = make_card(1);
    scale_rates(second, 0.95, 0.95);
    join_card(node, second);
    save_run(node, "node.json");
    save_run(make_card(1), "own.json");
    assert_near(roof_in(report_of("own.json --roofs node.json")), 855e12, 1e-9);

    save_run(make_capped_card(2), "capped.json");
    const json_t *report = report_of("own.json --roofs capped.json");
    cr_assert_eq(roof_in(report), 900e12);
    cr_assert(has_note(report, "at 300 W, and is not used"));

    write_table("NVIDIA A100-SXM4-80GB");
    cr_assert_eq(roof_in(report_of("k.csv --roofs node.json")), 312e12);
    write_table("");
    cr_assert_eq(roof_in(report_of("k.csv --roofs node.json --gpu a100-sxm-80")), 312e12);
    assert_refused(shell(RAFTER " model gemm 64 64 64 --roofs node.json --gpu a100-sxm-80"), 2,
                   "was measured on");
}

Test(roofs_option, a_card_that_another_process_slowed_lends_no_roofs)
{
    write_table("");
    for (int is_slowed = 0; is_slowed <= 1; is_slowed++) {
        struct rf_run *run = make_card(0);
        run->devices[0].other_processes = 1;
        scale_rates(run, is_slowed ? 0.5 : 1, 1);
        save_run(run, "run.json");
        const struct ran ran = shell(RAFTER " report k.csv --roofs run.json");
        if (is_slowed)
            assert_refused(ran, 2, "another process");
        else
            assert_exit(ran, 0);
    }
}
