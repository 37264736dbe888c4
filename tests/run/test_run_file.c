#include "support/support.h"

SUITE(run_file);

static void resave(const char *from, const char *to)
{
    struct rf_run *run;
    struct rf_error err;
    cr_assert_eq(rf_run_load(from, &run, &err), RF_OK, "%s", err.message);
    cr_assert_eq(rf_run_save(run, to, &err), RF_OK, "%s", err.message);
    rf_run_free(run);
}

/* Objects may have gained keys. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as a run nests
static bool is_within(json_t *before, json_t *after)
{
    bool is_kept = json_array_size(before) == json_array_size(after);
    const char *key;
    size_t i;
    json_t *value;
    json_object_foreach (before, key, value)
        is_kept &= is_within(value, json_object_get(after, key));
    json_array_foreach (before, i, value)
        is_kept &= is_within(value, json_array_get(after, i));
    return json_is_object(before) || json_is_array(before) ? is_kept : json_equal(before, after);
}

Test(run_file, version_1_from_each_source_opens_whole_and_is_reported)
{
    static const char *const names[] = {"../run-v1",      "bench-burst", "bench-node", "import",
                                        "measure",        "model",       "profile",    "published",
                                        "profile-ranges", "trace"};
    for (size_t i = 0; i < RF_COUNT(names); i++) {
        const char *path = text_of("%s/runs-v1/%s.json", FIXTURES, names[i]);
        resave(path, "again.json");
        json_t *before = json_load_file(path, JSON_DECODE_INT_AS_REAL, NULL);
        json_t *after = json_load_file("again.json", JSON_DECODE_INT_AS_REAL, NULL);
        cr_assert(before && is_within(before, after), "%s", path);
        json_decref(before);
        json_decref(after);
        cr_assert_gt(number_in(first_row(report_of("%s", path), "kernels"), "seconds"), 0, "%s",
                     path);
    }
}

Test(run_file, an_imported_run_reports_the_same_after_saving)
{
    resave(FIXTURES "/raw.csv", "run.json");
    cr_assert(json_equal(report_of("run.json"), report_of(FIXTURES "/raw.csv")));
}

Test(run_file, a_long_latin_1_name_opens_after_saving)
{
    shell("(echo kernel,ms,gpu; printf k,1,; head -c 200 /dev/zero | tr '\\0' '\\351'; echo) "
          ">own.csv");
    resave("own.csv", "run.json");
    assert_contains(shell("%s report run.json", RAFTER).out, "\u00E9\u00E9\u00E9");
}

Test(run_file, a_name_that_grows_as_it_is_mended_is_cut_to_fit)
{
    struct rf_run *run = rf_run_new();
    memset(rf_run_add_device(run)->chip, 0x80, sizeof run->devices->chip - 1);
    cr_assert_eq(rf_run_save(run, "run.json", &(struct rf_error){0}), RF_OK);
    const json_t *devices = json_object_get(parse_json(read_file("run.json")), "devices");
    cr_assert_str_eq(rf_json_get_text(json_array_get(devices, 0), "chip"),
                     "\u20AC\u20AC\u20AC\u20AC\u20AC");
    rf_run_free(run);
}

Test(run_file, follows_the_schema)
{
    resave(FIXTURES "/raw.csv", "imported.json");
    const char *const validate = SOURCE_DIR "/tests/support/validate-run";
    const struct ran ran = shell("%s imported.json %s/run-v1.json %s/examples/h100-published.json",
                                 validate, FIXTURES, SOURCE_DIR);
    assert_exit(ran, 0);
    cr_assert_neq(shell("sed 's/\"seed\"/\"sead\"/' %s/run-v1.json >odd.json; %s odd.json",
                        FIXTURES, validate)
                      .status,
                  0);
}

Test(run_file, opens_as_editors_save_it)
{
    const char *const edits[] = {
        "sed 's/$/\\r/'",
        "sed '1s/^/\\xef\\xbb\\xbf\\n\\t /'",
        "iconv -t UTF-16",
        "sed 's/\"mode\"/\"later\": [1], &/'",
    };
    for (size_t i = 0; i < RF_COUNT(edits); i++) {
        shell("%s %s/run-v1.json >edited.json", edits[i], FIXTURES);
        cr_assert(json_equal(report_of("edited.json"), report_of(FIXTURES "/run-v1.json")), "%s",
                  edits[i]);
    }
}

Test(run_file, damage_is_named)
{
    const char *const cases[][2] = {
        {"head -c 900", "damaged JSON at line"},
        {"head -c 0", "is empty"},
        {"sed 's/\"version\": 1/\"version\": 2/'", "use a newer rafter"},
        {"sed 's/rafter-run/other/'", "not a run file"},
        {"sed 's/\"sms\": 132/\"sms\": \"132\"/'", "devices[0]: sms: must be a number"},
        {"sed 's/\"value\": 0.004/\"value\": -1/'", "kernels[0]: seconds: value"},
        {"sed 's/\"kernel\": 1/\"kernel\": 2/'", "measurements[7] refers to"},
        {"sed 's/\"process\": 0/\"process\": 1/'", "kernels[0] refers to"},
        {"sed 's/\"fp8:tensor\"/\"fp9\"/'", "unknown name 'fp9'"},
        {"sed 's/\"invalid\"/\"measured\"/'", "has no rate"},
        {"sed 's/\"kernels\"/\"k\"/'", "kernels: must be a list"},
        {"sed 's/\"sms\": 132/&, &/'", "devices[0]: sms: given twice"},
        {"sed 's/\"kernels\"/\"devices\": [], &/'", "devices: given twice"},
        {"sed 's/\"counters\": {/&\"a\": 1, \"a\": 2, /'", "counters: a: given twice"},
        {"sed 's/\"version\": 1,/\"devices\": 7, \"version\": 2,/'", "use a newer rafter"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_refused(
            shell("%s %s/run-v1.json >bad.json; %s report bad.json", cases[i][0], FIXTURES, RAFTER),
            2, cases[i][1]);
}

Test(run_file, a_failed_write_leaves_the_earlier_file_and_no_litter)
{
    write_file("run.json", "earlier");
    const struct ran ran = shell(
        "trap '' XFSZ; ulimit -f 1; %s report %s/run-v1.json --save run.json", RAFTER, FIXTURES);
    assert_refused(ran, 2, "cannot write run.json: File too large");
    cr_assert_str_eq(read_file("run.json"), "earlier");
    cr_assert_str_eq(shell("ls").out, "run.json\n");
}

Test(run_file, saving_through_a_link_keeps_the_link)
{
    shell("echo old >real.json; ln -s real.json link.json");
    resave(FIXTURES "/run-v1.json", "link.json");
    assert_contains(read_file("real.json"), "rafter-run");
}
