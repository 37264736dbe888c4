#pragma once

#include <stdio.h>

#include "document/document.h"

/* Draws each chart that has points in characters, within `width` columns. Every line starts with
 * `indent`, and an empty line comes before each chart. */
enum rf_status rf_write_text_charts(FILE *out, const struct rf_document *document,
                                    const char *indent, size_t width, struct rf_error *err);
