/* A chart or a graph as an <svg> element, styled by assets/chart.css. Data attributes are for the
 * page's script. */
#pragma once

#include "render/chart_axes.h"

enum { RF_SVG_WIDTH = 1080, RF_GRAPH_WIDTH = 440 };

/* 0 if there is nothing to draw. */
double rf_svg_height(const struct rf_plot *plot);

/* `number` tells it from the document's other charts, and `top` is its place in an outer <svg>. */
void rf_write_svg_chart(FILE *out, const struct rf_plot *plot, size_t number, double top);

double rf_graph_height(const struct rf_graph *graph);

/* `left` and `top` are its place in an outer <svg>. */
void rf_write_svg_graph(FILE *out, const struct rf_graph *graph, double left, double top);
