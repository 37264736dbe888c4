/* Puts a card's roofs, and points under them, in a document's charts. */
#pragma once

#include "report/section.h"

/* The chart with the section's roofs, added if it is new. NULL if there is no room for it. */
struct rf_chart *rf_chart_of(const struct rf_section *section);

/* Plots it under the roof of `path`. `chart` may be NULL, and `path` RF_NO_PATH. */
void rf_chart_plot(const struct rf_section *section, struct rf_chart *chart,
                   const struct rf_point *point, enum rf_path path);
