/* Measuring again under the same name loses nothing, and clears no card. */
#include "bench/benched.h"

SUITE(reruns);

#define BRIEF "--precision bf16:tensor --only 'gemm.*,dram.read' --time-only --quick "
#define BY_CARD "-o 'runs/%h-%d.json'"

static struct ran bench(const char *settings, const char *arguments)
{
    return on_card("h100-sxm", text_of("DOUBLE_HOST=n %s", settings),
                   text_of("bench %s", arguments));
}

static const char *files(void)
{
    return shell("find . -name '*.json*' -printf '%%P\\n' | sort | tr '\\n' ' '").out;
}

static struct ran fleet(void)
{
    return shell("%s fleet runs --expect h100-sxm", RAFTER);
}

Test(reruns, a_bench_replaces_only_one_that_it_covers)
{
    const char *const lesser[][2] = {
        {"", "--only dram.read --time-only --quick"},
        {"", BRIEF "--operands zeros"},
        {"DOUBLE_HOST=other", BRIEF},
    };
    for (size_t i = 0; i < RF_COUNT(lesser); i++) {
        shell("rm -f run.json*");
        assert_exit(bench("", BRIEF "-o run.json"), 0);
        assert_exit(bench("", BRIEF "-o run.json"), 0);
        cr_assert_str_eq(files(), "run.json ");
        const char *earlier = read_file("run.json");
        assert_exit(bench(lesser[i][0], text_of("%s -o run.json", lesser[i][1])), 0);
        cr_assert_str_eq(read_file("run.json.bak1"), earlier);
    }
}

Test(reruns, a_shape_or_a_long_load_that_is_not_repeated_is_kept)
{
    const char *const steps[] = {"--gemm 256x256x256", "--gemm 512x256x256", "--sustain 12",
                                 "--sustain 4", "--sustain 4"};
    for (size_t i = 0; i < RF_COUNT(steps); i++)
        assert_exit(bench("", text_of("--precision bf16:tensor --time-only --quick %s -o r.json",
                                      steps[i])),
                    0);
    cr_assert_str_eq(files(), "r.json r.json.bak1 r.json.bak2 r.json.bak3 ");
}

Test(reruns, a_copy_of_one_measurement_does_not_destroy_another)
{
    assert_exit(bench("", BRIEF "-o a.json"), 0);
    shell("sed 's/\"created\": *\"20/\"created\":\"19/' a.json >b.json");
    const char *earlier = read_file("b.json");
    assert_exit(
        shell("%s report a.json --save b.json && %s report a.json --save b.json", RAFTER, RAFTER),
        0);
    cr_assert_str_eq(files(), "a.json b.json b.json.bak1 ");
    cr_assert_str_eq(read_file("b.json.bak1"), earlier);
}

Test(reruns, a_wrong_answer_still_fails_its_card_and_not_the_one_that_replaced_it)
{
    assert_exit(bench("DOUBLE_CORRUPT=gemm", BRIEF BY_CARD), 1);
    assert_exit(bench("", BRIEF BY_CARD), 0);
    assert_exit(fleet(), 1);
    assert_contains(fleet().out, "n-0.json.bak1");

    assert_exit(on_card("a100-sxm-80", "DOUBLE_HOST=new", "bench " BRIEF "-o runs/n-0.json"), 0);
    const struct ran ran = shell("%s fleet runs", RAFTER);
    assert_exit(ran, 0);
    assert_contains(ran.out, "1 of 1");
    cr_assert_null(strstr(ran.out, "h100"));
}

Test(reruns, a_card_that_has_gone_does_not_pass_on_its_old_file)
{
    const char *const cases[][3] = {
        {"DOUBLE_DEVICES=2 DOUBLE_FAIL=cuInit", "--device all",
         "runs/n-0.json.bak1 runs/n-1.json.bak1 "},
        {"DOUBLE_DEVICES=2 DOUBLE_DEAD=1", "", "runs/n-0.json.bak1 runs/n-1.json "},
        {"DOUBLE_DEVICES=1", "--device all", "runs/n-1.json.bak1 "},
    };
    assert_exit(bench("DOUBLE_DEVICES=2", BRIEF "--device all " BY_CARD), 0);
    assert_exit(fleet(), 0);
    shell("mv runs .healthy");
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        shell("rm -rf runs; cp -pr .healthy runs");
        bench(cases[i][0], text_of("%s %s %s", BRIEF, cases[i][1], BY_CARD));
        assert_contains(files(), cases[i][2]);
        cr_assert_neq(fleet().status, 0, "%s", cases[i][0]);
    }
}

Test(reruns, a_plain_name_keeps_its_run_when_there_is_no_card)
{
    assert_exit(bench("", BRIEF "-o run.json"), 0);
    assert_exit(bench("DOUBLE_FAIL=cuInit", BRIEF "-o run.json"), 3);
    cr_assert_str_eq(files(), "run.json ");
}

Test(reruns, a_verdict_on_the_first_card_mentions_the_others)
{
    const char *const warning = "only the first of this node's 2 cards";
    assert_contains(bench("DOUBLE_DEVICES=2", BRIEF "--expect h100-sxm").err, warning);
    cr_assert_null(
        strstr(bench("DOUBLE_DEVICES=2", BRIEF "--expect h100-sxm --device 0").err, warning));
}

Test(reruns, mending_the_gravest_fault_does_not_clear_one_that_was_not_tried_again)
{
    const char *const load = "--precision bf16:tensor --time-only --quick --sustain 40 " BY_CARD;
    assert_exit(bench("DOUBLE_ECC_UNCORRECTED=1 DOUBLE_THROTTLES_AFTER_S=5", load), 0);
    assert_exit(bench("", BRIEF BY_CARD), 0);
    assert_exit(fleet(), 1);
    assert_contains(fleet().out, "throttling in");
    assert_exit(bench("", load), 0);
    assert_exit(fleet(), 0);
}
