/* Small additions to Jansson. */
#pragma once

#include <jansson.h>

/* Fifteen digits print 0.1 as 0.1, and are more than any measurement has. */
#define RF_JSON_DIGITS JSON_REAL_PRECISION(15)

/* A finite number, written without a fraction when it is whole. */
json_t *rf_json_number(double value);

/* A string, even from text that is not UTF-8, as an argument or a host's name may be. */
json_t *rf_json_text(const char *text);

/* A member's value; unknown or "" when it is missing or of another type. */
double rf_json_get_number(const json_t *object, const char *key);
const char *rf_json_get_text(const json_t *object, const char *key);
