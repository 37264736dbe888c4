/* bench within another program, which lends it the process. */
#include "rafter/request.h"
#include "support/support.h"

SUITE(bench_in_program);

static const char *last_message, *last_probe;
static bool has_ended;

static void say(const char *line)
{
    last_message = text_of("%s", line);
}

static void progress(const char *stage, size_t done, size_t total, const char *probe)
{
    cr_assert_leq(done, total);
    has_ended = !stage;
    last_probe = stage ? text_of("%s", probe) : last_probe;
}

Test(bench_in_program, tells_its_progress_and_leaves_a_result)
{
    setenv("DOUBLE_PROFILE", SOURCE_DIR "/profiles/devices/t4.json", 1);
    setenv("RAFTER_CUDA_LIBS", BUILD_DIR "/tests/doubles", 1);
    const char *const options[][2] = {{"--only", "dram.read"},
                                      {"--time-only", NULL},
                                      {"--save", "run.json"},
                                      {"-o", "report.md"}};
    struct rf_error err;
    struct rf_request *request;
    cr_assert_eq(rf_request_new("bench", &request, &err), RF_OK);
    for (size_t i = 0; i < RF_COUNT(options); i++)
        cr_assert_eq(rf_request_set(request, options[i][0], options[i][1], &err), RF_OK);
    struct rf_program program = {.say = say, .progress = progress};
    cr_assert_eq(rf_request_run(request, &program, &err), RF_OK, "%s", err.message);
    cr_assert(has_ended);
    cr_assert_str_eq(last_message, "saved run.json");
    assert_contains(read_file("report.md"), last_probe);
    cr_assert_gt(rf_request_row_count(request, 0), 0);
    rf_request_free(request);
}
