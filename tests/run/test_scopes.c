#include "analysis/made_run.h"
#include "run/merge.h"
#include "run/redact.h"
#include "run/scopes.h"
#include "support/support.h"

SUITE(scopes);

#define SCOPES FIXTURES "/scopes.json"
#define OLD_RANGES FIXTURES "/runs-v1/profile-ranges.json"

static int place(struct rf_run *run, struct rf_scope scope)
{
    int position;
    struct rf_error err;
    cr_assert_eq(rf_run_place_scope(run, scope, &position, &err), RF_OK, "%s", err.message);
    return position;
}

/* One kernel, in a range within a step. */
static struct rf_run *rank_in(const char *range, double start_s, double seconds)
{
    struct rf_run *run = made_run("profile");
    struct rf_scope step = rf_scope_of(-1, RF_SCOPE_STEP, "step 1");
    step.start_unix_s = start_s;
    step.seconds = seconds;
    const int scope = place(run, rf_scope_of(place(run, step), RF_SCOPE_RANGE, range));
    timed_kernel(run, "gemm", 1);
    *rf_run_add_scope_time(run) = (struct rf_scope_time){0, scope, 1, 1, RF_UNKNOWN};
    return run;
}

static void append(struct rf_run *job, struct rf_run *rank, int process)
{
    cr_assert_eq(rf_run_append(job, rank, process, &(struct rf_error){0}), RF_OK);
    rf_run_free(rank);
}

Test(scopes, ranks_share_one_tree_and_a_step_lasts_from_the_first_start_to_the_last_end)
{
    struct rf_run *job = rank_in("forward", 101, 2);
    append(job, rank_in("backward", 100, 1), RF_EVERY_PROCESS);
    append(job, rank_in("forward", 102, 3), RF_EVERY_PROCESS);
    cr_assert_eq(job->scope_count, 3);
    cr_assert(job->scopes[0].start_unix_s == 100 && job->scopes[0].seconds == 5);
    const char *const paths[] = {"step 1 > forward", "step 1 > backward", "step 1 > forward"};
    cr_assert_eq(job->scope_time_count, RF_COUNT(paths));
    for (int i = 0; i < (int)RF_COUNT(paths); i++) {
        char path[RF_SCOPE_PATH_BYTES];
        cr_assert_eq(job->scope_times[i].kernel, i);
        cr_assert_str_eq(rf_scope_path(job, job->scope_times[i].scope, path), paths[i]);
    }

    struct rf_run *one = rf_run_new();
    append(one, job, 1);
    cr_assert(one->scope_time_count == 1 && one->scope_times[0].kernel == 0);
    cr_assert_str_eq(one->scopes[one->scope_times[0].scope].name, "backward");
    rf_run_free(one);
}

Test(scopes, redaction_drops_folders_and_makes_one_of_scopes_that_become_alike)
{
    struct rf_run *job = rank_in("load /home/ann/data.bin", 0, 1);
    append(job, rank_in("load /home/bob/data.bin", 0, 1), RF_EVERY_PROCESS);
    rf_run_redact(job);
    char path[RF_SCOPE_PATH_BYTES];
    cr_assert_eq(job->scope_count, 2);
    cr_assert_str_eq(rf_scope_path(job, job->scope_times[1].scope, path), "step 1 > load data.bin");
    rf_run_free(job);
}

Test(scopes, redaction_finds_the_host_within_names_but_not_in_longer_words_or_in_code)
{
    struct rf_run *run = rank_in("from Triton.corp to ckpt_triton, not tritons", 0, 1);
    RF_COPY(run->devices->host, "triton.corp");
    run->kernels->name = "triton_poi_fused";
    rf_run_redact(run);
    cr_assert_str_eq(run->scopes[1].name,
                     text_of("from %s to ckpt_%s, not tritons", run->devices->host,
                             rf_host_alias("triton").text));
    cr_assert_str_eq(run->kernels->name, "triton_poi_fused");
    rf_run_free(run);
}

Test(scopes, a_range_holds_the_scopes_within_it_and_its_name_is_not_split)
{
    const json_t *report = report_of(SCOPES);
    cr_assert_eq(json_array_size(json_object_get(report, "ranges")), 1);
    const json_t *range = row_of(report, "ranges", "range", "step 1 > a > b");
    cr_assert(number_in(range, "launches") == 5 && number_in(range, "seconds") == 10);
    assert_near(number_in(range, "ops"), 5e15, 1e-12);
    assert_near(number_in(range, "pct_of_time"), 100 * 10.0 / 12, 1e-12);
}

Test(scopes, a_saved_run_keeps_them_and_repeats_them_in_the_older_keys)
{
    const json_t *report = report_of(SCOPES " --save run.json");
    assert_exit(shell(SOURCE_DIR "/tests/support/validate-run run.json " SCOPES), 0);
    const json_t *saved = parse_json(read_file("run.json"));
    cr_assert(json_equal(json_object_get(saved, "scopes"),
                         json_object_get(parse_json(read_file(SCOPES)), "scopes")));
    const json_t *of_rank_1 = json_array_get(json_object_get(saved, "kernels"), 1);
    cr_assert(json_equal(json_object_get(of_rank_1, "range_seconds"),
                         parse_json("{\"step 1 > a > b\": 6}")));
    cr_assert(json_equal(json_object_get(of_rank_1, "range_launches"),
                         parse_json("{\"step 1 > a > b\": 3}")));
    cr_assert(json_equal(report_of("run.json"), report));

    /* The older keys then come before the tree, and must not be counted too. */
    cr_assert_eq(json_dump_file(saved, "sorted.json", JSON_SORT_KEYS), 0);
    cr_assert(json_equal(report_of("sorted.json"), report));
}

Test(scopes, ranges_whose_names_are_alike_once_mended_share_one_older_key)
{
    struct rf_run *run = rank_in("\"caf\x80\"", 100, 1);
    const int twin = place(run, rf_scope_of(0, RF_SCOPE_RANGE, "\"caf\u20AC\""));
    *rf_run_add_scope_time(run) = (struct rf_scope_time){0, twin, 4, 2, RF_UNKNOWN};
    cr_assert_eq(rf_run_save(run, "run.json", &(struct rf_error){0}), RF_OK);
    const json_t *saved = parse_json(read_file("run.json"));
    const json_t *kernel = json_array_get(json_object_get(saved, "kernels"), 0);
    cr_assert(json_equal(json_object_get(kernel, "range_seconds"),
                         parse_json("{\"step 1 > \\\"caf\u20AC\\\"\": 3}")));
    rf_run_free(run);
}

Test(scopes, a_file_with_only_the_older_keys_gets_its_tree_from_them)
{
    const json_t *report = report_of(OLD_RANGES " --save run.json");
    cr_assert_eq(number_in(row_of(report, "ranges", "range", "step"), "launches"), 16);
    cr_assert_eq(number_in(row_of(report, "ranges", "range", "step > attention"), "launches"), 4);
    cr_assert_eq(json_array_size(json_object_get(parse_json(read_file("run.json")), "scopes")), 7);
    cr_assert(json_equal(report_of("run.json"), report));
}

Test(scopes, a_damaged_tree_is_refused)
{
    const char *const cases[][2] = {
        {"s/\"parent\": 0/\"parent\": 2/", "scopes[1] has a parent that does not come before it"},
        {"s/\"parent\": 1/\"parent\": 2/", "scopes[2] has a parent that does not come before it"},
        {"s/\"parent\": 1/\"parent\": 99/", "scopes[2] has a parent"},
        {"s/\"parent\": 1/\"parent\": -1/", "scopes[2]: parent: must be a position"},
        {"s/\"module\"/\"frame\"/", "scopes[2]: kind: unknown name 'frame'"},
        {"s/\"scope\": 4/\"scope\": 5/", "scope_times[2] refers to a kernel or scope"},
        {"s/\"kernel\": 1/\"kernel\": 2/", "scope_times[0] refers to a kernel or scope"},
        {"/\"step\"/r chain", "scopes[2048] is nested more than 2,048 deep"},
        {"/\"step\"/r long", "scopes[1] has 64 KiB of names"},
    };
    shell("seq -f '{\"parent\": %%.0f, \"kind\": \"range\"},' 0 3000 >chain");
    shell("printf '{\"kind\": \"range\", \"name\": \"%%070000d\"},' 0 >long");
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_refused(
            shell("sed '%s' %s >bad.json; %s report bad.json", cases[i][0], SCOPES, RAFTER), 2,
            cases[i][1]);
}
