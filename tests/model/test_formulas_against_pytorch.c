/* Reports on the traces of real models give the work that PyTorch itself counts. */
#include "support/support.h"

#define PYTHON SOURCE_DIR "/.deps/torch/bin/python"

SUITE(formulas_against_pytorch);

/* FlopCounterMode does not halve causal attention, and counts a grouped convolution's weight
 * gradient once for each group, of which these have three. */
static double pytorch_excess(const char *name, const char *operator)
{
    if (strstr(name, "causal") && strstr(operator, "attention"))
        return 2;
    return strstr(name, "grouped") && strstr(name, "weights") && strstr(operator, "backward") ? 3
                                                                                              : 1;
}

/* Of every operator if that is NULL. */
static double total_of(const json_t *report, const char *operator, const char * column)
{
    double total = 0;
    size_t i;
    json_t *row;
    json_array_foreach (json_object_get(report, "operators"), i, row)
        if (!operator|| strcmp(text_in(row, "operator"), operator) == 0)
            total += rf_known_or(number_in(row, column), 0);
    return total;
}

static void compare_case(const char *name, json_t *counted)
{
    const json_t *report = report_of("%s.json", name);
    const char *column = json_object_get(counted, "ops") ? "ops" : "bytes";
    const char *operator;
    json_t *count;
    double all = 0;
    json_object_foreach (json_object_get(counted, column), operator, count) {
        const double wanted = json_number_value(count) / pytorch_excess(name, operator);
        const double found = total_of(report, operator, column);
        cr_expect(found == wanted, "%s: %s has %.0f %s, not %.0f", name, operator, found, column,
                  wanted);
        all += wanted;
    }
    cr_expect_gt(all, 0, "%s counts nothing", name);
    cr_expect_eq(total_of(report, NULL, column), all, "%s: other operators have %s", name, column);
}

Test(formulas_against_pytorch, each_operator_has_the_same_operations_or_bytes)
{
    require_file(PYTHON);
    const struct ran ran = shell(PYTHON " " SOURCE_DIR "/tests/model/record_with_pytorch.py");
    assert_exit(ran, 0);
    json_t *cases = parse_json(read_file("cases.json"));
    cr_assert(json_object_get(cases, "resnet") && json_object_get(cases, "causal-transformer"));
    const char *name;
    json_t *counted;
    json_object_foreach (cases, name, counted)
        compare_case(name, counted);
}
