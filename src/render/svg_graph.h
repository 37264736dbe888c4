/* One graph as an <svg> element, styled by assets/chart.css. */
#pragma once

#include "document/graph.h"

enum { RF_GRAPH_WIDTH = 440 };

double rf_graph_height(const struct rf_graph *graph);

/* `left` and `top` are its place in an outer <svg>. */
void rf_write_svg_graph(FILE *out, const struct rf_graph *graph, double left, double top);
