/* What the page and the SVG file are both written with. */
#pragma once

#include <stdio.h>

/* `text` is escaped, as an element's content or a quoted attribute. What is around it is not. */
void rf_write_markup(FILE *out, const char *before, const char *text, const char *after);

/* The same for text in which `backticks` mark what is to be typed. */
void rf_write_prose(FILE *out, const char *before, const char *text, const char *after);

void rf_draw_line(FILE *out, const char *class, double x1, double y1, double x2, double y2);
void rf_draw_text(FILE *out, const char *class, double x, double y, const char *text);

/* Copies a file of assets/, named without its extension. */
void rf_write_asset(FILE *out, const char *name);
