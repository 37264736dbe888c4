/* Runs `rafter bench` against the doubles as an H100 SXM, and reads the run file. */
#ifndef TEST_BENCHED_H
#define TEST_BENCHED_H

#include "support/support.h"

/* Saves run.json, and leaves the doubles' log in the file `log`. */
struct ran run_bench(const char *settings, const char *arguments);

/* The same, which must end with this status; returns the run, which the schema must accept. */
json_t *benched(const char *settings, const char *arguments, int status);

/* How long the last run took in the card's virtual time. */
double card_seconds(void);

json_t *item_of(const json_t *run, const char *list, size_t position);
size_t length_of(const json_t *run, const char *list);

/* NULL if the card has none of this name. */
json_t *measurement_on(const json_t *run, int device, const char *name);

double rate_of(const json_t *measurement);
const char *reason_of(const json_t *measurement);
json_t *conditions_of(const json_t *measurement_or_sample);

#endif
