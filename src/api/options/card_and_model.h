/* The options that say which card and which model `claims` and `model` are about. */
#pragma once

#include "api/options/shared.h"

extern const struct rf_option rf_shape_options[];

/* Reads --gpu. Without it the card is unknown. */
enum rf_status rf_given_card_read(const struct rf_request *request, struct rf_spec *out,
                                  struct rf_error *err);

/* Says which variant the card's name was taken for, if it left a choice. */
void rf_note_assumed_card(struct rf_document *document, const struct rf_spec *spec);

/* Applies --peak-tflops to the `paths`, or to their tensor ones, and --peak-gb-per-s, if they were
 * given. */
enum rf_status rf_stated_peaks_apply(const struct rf_request *request, rf_path_set paths,
                                     struct rf_spec *spec, struct rf_error *err);

/* Reads --model and the shape's options, which override it. The name is empty if none was given. */
enum rf_status rf_given_model_read(const struct rf_request *request, struct rf_transformer *out,
                                   struct rf_error *err);

struct rf_given_mfu {
    double share; /* 0 if it was not given */
    double step;  /* the value of its last digit */
};

/* "46.2%", "46.2" and "0.462" are the same. */
enum rf_status rf_take_mfu(const char *text, void *to, struct rf_error *err);
