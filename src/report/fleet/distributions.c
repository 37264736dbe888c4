/* A histogram of each rate that matters, with the limits that it was judged by. */
#include "fleet/card.h"

enum { MOST_COLUMNS = 64 };

static void add_histogram(struct rf_document *document, const struct rf_cohort *c)
{
    const double limit = rf_cohort_limit(c);
    const double least = fmin(c->rates[0], fmin(c->range.floor_per_s, c->slow_below));
    const double most = fmax(c->rates[c->count - 1], c->range.floor_per_s);
    const double width = fmax(most - least, 0.1 * most) / (MOST_COLUMNS - 3);
    if (!(width > 0))
        return;
    /* An edge falls on the limit, so that no column holds both slow cards and others. */
    const double anchor = rf_known_or(limit, least);
    const double first = floor((c->rates[0] - anchor) / width);
    struct rf_xy points[MOST_COLUMNS + 1];
    for (size_t i = 0; i < RF_COUNT(points); i++)
        points[i] = (struct rf_xy){anchor + (first + (double)i) * width, 0};
    size_t column = 0;
    for (size_t i = 0; i < c->count; i++) {
        column = (size_t)fmin(floor((c->rates[i] - anchor) / width) - first, MOST_COLUMNS - 1);
        points[column].y++;
    }
    struct rf_graph graph = {
        .heading = "Distributions",
        .precision = c->path == RF_NO_PATH ? "" : rf_paths[c->path].precision,
        .x_kind = c->path == RF_NO_PATH ? RF_CELL_BYTES_PER_S : RF_CELL_OPS_PER_S,
        .marks = {{"floor", c->range.floor_per_s, true},
                  {"slow below", c->slow_below, true},
                  {"median", c->median, false}},
        .panels = {{"Cards", RF_PANEL_COLUMNS, RF_CELL_COUNT, {0}, points, column + 2}},
        .panel_count = 1,
    };
    char kind[96];
    rf_cohort_kind(c, kind, sizeof kind);
    if (*c->hold)
        rf_append(kind, sizeof kind, ", held ", c->hold);
    rf_format(graph.title, sizeof graph.title, "%s%s%s", c->probe, c->shape ? ", " : "",
              c->shape ? c->shape : "");
    rf_format(graph.caption, sizeof graph.caption, "%s: %zu of %zu slow", kind, c->slow_count,
              c->count);
    rf_document_graph(document, &graph);
}

/* A slow card is slow in most of its forty probes, so beyond the headline rates only those are
 * drawn that are some card's slowest. */
void rf_add_distributions(const struct rf_fleet *fleet, struct rf_document *document)
{
    for (int pass = 0; pass < 2; pass++)
        for (const struct rf_cohort *c = fleet->cohorts; c; c = c->hh.next)
            if (c->count > 0 && rf_is_known(rf_cohort_limit(c)) &&
                (pass == 0 ? c->headline != NULL : !c->headline && c->explains_a_card))
                add_histogram(document, c);
}
