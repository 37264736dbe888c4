/* Small additions to Jansson. */
#pragma once

#include <jansson.h>

/* A member's value; unknown or "" when it is missing or of another type. */
double rf_json_get_number(const json_t *object, const char *key);
const char *rf_json_get_text(const json_t *object, const char *key);
