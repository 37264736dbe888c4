/* Helpers for the tests: scratch files, running commands, and reading their JSON. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <criterion/criterion.h>
#include <jansson.h>

#include "base/json.h"
#include "run/run.h"

#define RAFTER BUILD_DIR "/rafter"
#define FIXTURES SOURCE_DIR "/tests/fixtures"
#define PROFILER_FILES SOURCE_DIR "/../shared/profiler-files"

/* Every test runs in a scratch folder of its own, and what these helpers return lasts as long. */
#define SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch, .timeout = 1800)
void enter_scratch(void);
void leave_scratch(void);

const char *text_of(const char *format, ...) RF_PRINTF(1, 2);
const char *read_file(const char *path);
void write_file(const char *path, const char *text);

/* Skips the test where third-party reference files are not at hand. */
void require_file(const char *path);

struct ran {
    int status;
    const char *out;
    const char *err;
};

struct ran shell(const char *format, ...) RF_PRINTF(1, 2);

/* Runs rafter against the doubles. `settings` are DOUBLE_* assignments. */
struct ran on_card(const char *gpu, const char *settings, const char *arguments);

json_t *parse_json(const char *text);

/* The JSON of `rafter report ARGUMENTS`, which must succeed. */
json_t *report_of(const char *format, ...) RF_PRINTF(1, 2);

/* The first row of a table whose `key` has this text, or NULL; row_of insists on one. */
json_t *find_row(const json_t *document, const char *table, const char *key, const char *text);
json_t *row_of(const json_t *document, const char *table, const char *key, const char *text);
json_t *first_row(const json_t *document, const char *table);

bool has_note(const json_t *row, const char *part);
size_t line_count(const char *text);

#define number_in rf_json_get_number
#define text_in rf_json_get_text

#define assert_contains(haystack, needle) \
    cr_assert(strstr(haystack, needle), "'%s' is not in: %.2000s", needle, haystack)
#define assert_near(found, wanted, fraction)                                   \
    cr_assert(fabs((found) - (wanted)) <= fabs((double)(wanted)) * (fraction), \
              "%s is %.15g, not %.15g", #found, (double)(found), (double)(wanted))
#define assert_exit(ran, wanted) \
    cr_assert_eq((ran).status, wanted, "exit %d: %.2000s", (ran).status, (ran).err)

/* One line on standard error that names the cause, and the exit status. */
void assert_refused(struct ran ran, int status, const char *cause);

#endif
