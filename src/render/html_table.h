#pragma once

#include "render/view.h"

/* For a struct rf_view_writer, whose `out` is a FILE. A table's views make one <section>. */
void rf_write_html_view(void *out, const struct rf_view *view);
