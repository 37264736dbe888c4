#include "bench/benched.h"

struct ran run_bench(const char *settings, const char *arguments)
{
    shell("rm -f run.json log");
    return on_card("h100-sxm", text_of("DOUBLE_LOG=log %s", settings),
                   text_of("bench --unhurried -o run.json %s", arguments));
}

json_t *benched(const char *settings, const char *arguments, int status)
{
    const struct ran ran = run_bench(settings, arguments);
    assert_exit(ran, status);
#ifndef __SANITIZE_ADDRESS__ /* it runs none of rafter's code, and the plain tests do it */
    const struct ran validated = shell("%s/tests/support/validate-run run.json", SOURCE_DIR);
    assert_exit(validated, 0);
#endif
    return parse_json(read_file("run.json"));
}

double card_seconds(void)
{
    return strtod(strstr(read_file("log"), "card_seconds ") + strlen("card_seconds "), NULL);
}

json_t *item_of(const json_t *run, const char *list, size_t position)
{
    json_t *item = json_array_get(json_object_get(run, list), position);
    cr_assert(item, "%s has no item %zu", list, position);
    return item;
}

size_t length_of(const json_t *run, const char *list)
{
    return json_array_size(json_object_get(run, list));
}

json_t *measurement_on(const json_t *run, int device, const char *name)
{
    for (size_t i = 0; i < length_of(run, "measurements"); i++) {
        json_t *m = item_of(run, "measurements", i);
        if (number_in(m, "device") == device && strcmp(text_in(m, "name"), name) == 0)
            return m;
    }
    return NULL;
}

double rate_of(const json_t *measurement)
{
    return number_in(json_object_get(measurement, "rate"), "value");
}

const char *reason_of(const json_t *measurement)
{
    return text_in(json_object_get(measurement, "rate"), "reason");
}

json_t *conditions_of(const json_t *measurement_or_sample)
{
    return json_object_get(measurement_or_sample, "conditions");
}
