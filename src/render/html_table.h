#pragma once

#include <stdio.h>

#include "document/document.h"

/* A <section>, or nothing for a table with no rows to show. */
enum rf_status rf_write_html_table(FILE *out, const struct rf_table *table, struct rf_error *err);

/* Text in which `backticks` mark what is to be typed. */
void rf_write_html_prose(FILE *out, const char *text);
