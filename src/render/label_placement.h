/* Places a chart's labels so that none covers another. assets/zoom.js does the same after a zoom.
 */
#pragma once

#include "base/base.h"

enum { RF_MAX_OBSTACLES = 128, RF_MAX_LINES = 32 };

struct rf_box {
    double left, top, right, bottom;
};

struct rf_label_space {
    struct rf_box frame;
    struct rf_box obstacles[RF_MAX_OBSTACLES];
    size_t obstacle_count;
    struct rf_box lines[RF_MAX_LINES]; /* from bottom left to top right; avoided where possible */
    size_t line_count;
};

/* Ignored once there are too many. */
void rf_label_avoid(struct rf_label_space *space, struct rf_box box);

/* Finds room beside a circle, and takes it. False if there is none. */
bool rf_label_place(struct rf_label_space *space, double x, double y, double radius,
                    const char *text, struct rf_box *out);

/* Moves ascending positions as little as will put them `gap` apart, between the two limits. */
void rf_labels_spread(double *positions, size_t count, double gap, double least, double most);
