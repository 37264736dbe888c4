/* A saved trace that is valid, but lacks what every reader gives. */
#include "support/support.h"

SUITE(odd_traces);

#define SAVED FIXTURES "/runs-v1/trace.json"

static void must_report(const json_t *run, const char *change)
{
    cr_assert_eq(json_dump_file(run, "odd.json", 0), 0);
    const struct ran ran =
        shell(RAFTER " report odd.json odd.json && " RAFTER " diff " SAVED " odd.json");
    cr_assert(ran.status == 0 || strstr(ran.err, "nothing to compare"), "%s: %s", change, ran.err);
    cr_assert(!strstr(ran.out, "nan") && !strstr(ran.out, "(null)"), "%s: %s", change, ran.out);
}

Test(odd_traces, any_list_may_be_empty_and_any_optional_member_absent)
{
    static const char *const changes[][2] = {
        {"scope_times", NULL},    {"slices", NULL},
        {"gaps", NULL},           {"collectives", NULL},
        {"scopes", "name"},       {"scopes", "seconds"},
        {"scope_times", "calls"}, {"scope_times", "launches"},
        {"slices", "step"},       {"collectives", "bytes"},
    };
    RF_EACH (change, changes, RF_COUNT(changes)) {
        json_t *run = parse_json(read_file(SAVED));
        json_t *list = json_object_get(run, (*change)[0]);
        if (!(*change)[1])
            json_array_clear(list);
        for (size_t i = 0; i < json_array_size(list); i++)
            json_object_del(json_array_get(list, i), (*change)[1]);
        must_report(run, (*change)[(*change)[1] != NULL]);
    }
}

Test(odd_traces, a_slices_step_may_be_an_operator_and_a_kernel_have_no_process)
{
    json_t *run = parse_json(read_file(SAVED));
    json_object_set_new(json_array_get(json_object_get(run, "slices"), 0), "step", json_integer(2));
    json_object_del(json_array_get(json_object_get(run, "kernels"), 0), "process");
    must_report(run, "step and process");
}
