#include "run/precision.h"
#include "support/answers.h"

SUITE(precisions);

/* A card that has every precision but INT4. */
static const char *card_for(const struct rf_precision *precision)
{
    return strcmp(precision->name, "int4") == 0 ? "a100-sxm-80" : "b200";
}

static void expect_precision(const json_t *row, const struct rf_precision *wanted,
                             const char *spelling, const char *place)
{
    cr_expect_str_eq(text_in(row, "precision"), wanted->name, "'%s' in %s is '%s'", spelling, place,
                     text_in(row, "precision"));
}

static void try_everywhere(const struct rf_precision *p, const char *word, bool is_nickname)
{
    const char *gpu = card_for(p);
    rf_path_set paths;
    cr_assert_eq(rf_path_set_parse(word, &paths, &(struct rf_error){0}), RF_OK, "%s", word);
    cr_expect_eq(paths, rf_paths_matching(p->name), "%s", word);

    write_file("t.csv", text_of("kernel,ms,GFLOP,MB,precision\nk,1,1,1,%s\nw,1,,,\n", word));
    const json_t *report =
        report_of("t.csv --gpu %s --precision %s --work ^w=%s,1e9,1e6", gpu, word, word);
    expect_precision(row_of(report, "kernels", "kernel", "k"), p, word, "a table");
    expect_precision(row_of(report, "kernels", "kernel", "w"), p, word, "--work");
    expect_precision(
        first_row(model_of("gemm 64 64 64 --gpu %s --precision %s", gpu, word), "kernels"), p, word,
        "model");
    expect_precision(claim_of("--gpu %s --tflops 1 --precision %s", gpu, word), p, word, "claims");

    write_file("c.md", text_of("It does 1 TFLOPS with dtype=%s.\nIt does 1 TFLOPS, %s or not.\n\n"
                               "| Precision | TFLOPS |\n| %s | 1 |\n",
                               word, word, word));
    const json_t *claims = claims_of("c.md --gpu %s", gpu);
    expect_precision(claim_at(claims, 1), p, word, "a setting");
    cr_expect_str_eq(text_in(claim_at(claims, 2), "precision"), is_nickname ? "" : p->name, "%s",
                     word);
    expect_precision(claim_at(claims, 5), p, word, "a table of claims");
}

Test(precisions, every_spelling_means_the_same_in_every_place)
{
    size_t tried = 0;
    for (const struct rf_precision *p = rf_precisions; p->name; p++) {
        char *rest;
        char *words = (char *)text_of("%s%s", p->spellings, p->nicknames);
        for (const char *word; (word = strtok_r(words, "|", &rest)); words = NULL, tried++)
            try_everywhere(p, word, rf_is_listed(p->nicknames, word));
    }
    cr_assert_geq(tried, 40);
}

Test(precisions, every_path_has_its_bits_and_is_named_by_its_name)
{
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        const char *name = rf_paths[path].name;
        cr_expect_eq(rf_path_bits(path), strtod(name + strcspn(name, "123456789"), NULL), "%s",
                     name);
        cr_expect_eq(rf_paths_named(name), rf_paths_matching(name), "%s", name);
    }
}

Test(precisions, a_list_takes_the_words_that_a_table_takes)
{
    const char *const cases[][3] = {
        {"torch.float8_e4m3fn", "fp8", "fp8"},
        {"Half precision,double:vector", "fp16", "fp64:vector"},
        {"fp64 tensor, float 16", "fp64:tensor", "fp16"},
        {"bfloat16 float32", "bf16", "fp32"},
        {"half (tensor cores) sparse", "fp16:tensor:sparse", "fp16:tensor:sparse"},
    };
    rf_path_set paths;
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        cr_assert_eq(rf_path_set_parse(cases[i][0], &paths, &(struct rf_error){0}), RF_OK);
        cr_expect_eq(paths, rf_paths_matching(cases[i][1]) | rf_paths_matching(cases[i][2]), "%s",
                     cases[i][0]);
    }
    const char *const wrong[] = {"!fp8", "-fp8", "fp16/fp8", "torch", "half:acc64", "int32"};
    for (size_t i = 0; i < RF_COUNT(wrong); i++)
        cr_expect_eq(rf_path_set_parse(wrong[i], &paths, &(struct rf_error){0}), RF_ERR_INPUT, "%s",
                     wrong[i]);
}

Test(precisions, a_nickname_in_prose_counts_only_where_a_precision_would_stand)
{
    const char *const cases[][2] = {
        {"H100 half: 989 TFLOPS", "fp16"},
        {"NVIDIA H100 SXM double (tensor) 66.9 TFLOP/s", "fp64"},
        {"The H100 reaches 33.5 TFLOPS in double.", "fp64"},
        {"H100, precision: single, 66.9 TFLOPS", "fp32"},
        {"| GPU | Float (TFLOPS) |\n| H100 | 66.9 |", "fp32"},
        {"| | H100 |\n| Half | 989 TFLOPS |", "fp16"},
        {"A single H100 does 989 TFLOPS", ""},
        {"Half H100: 400 TFLOPS", ""},
        {"H100: 700 TFLOPS at half the power", ""},
        {"H100: 1979 TFLOPS, double the throughput", ""},
        {"H100 at lower precision: double the rate, 1979 TFLOPS", ""},
        {"Capping cuts the H100's 989 TFLOPS in half.", ""},
        {"H100 BF16 at half the power of a single node: 700 TFLOPS", "bf16"},
        {"| Strategy | GPU | TFLOPS |\n| DP | H100 | 400 |", ""},
        {"| Mode | GPU | TFLOPS |\n| Single | H100 | 400 |", ""},
        {"# H100 FP8\n| Load | TFLOPS |\n| Half | 700 |", ""},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        write_file("c.md", cases[i][0]);
        cr_expect_str_eq(text_in(claim_of("c.md"), "precision"), cases[i][1], "%s", cases[i][0]);
    }
}

Test(precisions, the_page_has_a_colour_for_each)
{
    const char *styles = read_file(SOURCE_DIR "/src/render/assets/chart.css");
    for (const struct rf_precision *p = rf_precisions; p->name; p++)
        assert_contains(styles, text_of("\n.%s { color:", p->name));
}

Test(precisions, a_claim_obeys_each_word_of_its_precision_or_refuses_it)
{
    const char *const cases[][2] = {
        {"fp16:tensor:acc32 --tflops 250", "fp16:tensor:acc32 --tflops 165.2"},
        {"half:acc32 --tflops 250", "half:acc32 --tflops 165.2"},
        {"fp16:cuda --tflops 165.2", "fp16:cuda --tflops 82.6"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        assert_exit(shell(RAFTER " claims --gpu 'rtx 4090' --precision %s", cases[i][0]), 1);
        assert_exit(shell(RAFTER " claims --gpu 'rtx 4090' --precision %s", cases[i][1]), 0);
    }
    const char *const wrong[] = {"fp16 foo", "fp16 bf16", "fp16,bf16", "fp16:vector:acc32",
                                 "fp64:acc32"};
    for (size_t i = 0; i < RF_COUNT(wrong); i++)
        assert_refused(shell(RAFTER " claims --gpu t4 --tflops 1 --precision '%s'", wrong[i]), 2,
                       "precision");
}

Test(precisions, an_accumulator_has_every_spelling)
{
    const char *command = RAFTER " model gemm 4096 4096 4096 --gpu 'rtx 4090' --precision fp16 "
                                 "--format csv --accumulate";
    const char *const cases[][2] = {
        {"half", "fp16"}, {"torch.float16", "fp16"}, {"float32", "fp32"}, {"Single", "fp32"}};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct ran ran = shell("%s %s", command, cases[i][0]);
        assert_exit(ran, 0);
        cr_expect_str_eq(ran.out, shell("%s %s", command, cases[i][1]).out);
    }
    assert_refused(shell("%s bfloat16", command), 2, "one of fp32, fp16");
}
