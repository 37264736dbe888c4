/* The options that say which card and which model `claims` and `model` are about. */
#ifndef RF_API_OPTIONS_SUBJECT_H
#define RF_API_OPTIONS_SUBJECT_H

#include <stdint.h>

#include "api/options/shared.h"
#include "catalog/spec.h"
#include "catalog/transformer.h"

#define RF_SIZES ((struct rf_interval){1, INT32_MAX, true})
#define RF_SIZES_OR_ZERO ((struct rf_interval){0, INT32_MAX, true})
#define RF_BITS ((struct rf_interval){0.1, 64, false})
#define RF_RATES ((struct rf_interval){1e-6, 1e12, false})

#define RF_PEAK_OPTIONS                                              \
    {"--peak-tflops", "X", "a peak of your own, for one precision"}, \
    {                                                                \
        "--peak-gb-per-s", "X", "a DRAM bandwidth of your own"       \
    }

extern const struct rf_option rf_shape_options[];

/* Reads --gpu. Without it the card is unknown. */
enum rf_status rf_argument_gpu(const struct rf_arguments *arguments, struct rf_spec *out,
                               struct rf_error *err);

/* Says which variant the card's name was taken for, if it left a choice. */
void rf_note_assumed_card(struct rf_document *document, const struct rf_spec *spec);

/* Applies --peak-tflops to the `paths`, and --peak-gb-per-s, if they were given. */
enum rf_status rf_argument_stated_peaks(const struct rf_arguments *arguments, rf_path_set paths,
                                        struct rf_spec *spec, struct rf_error *err);

/* Reads --model and the shape's options, which override it. The name is empty if none was given. */
enum rf_status rf_argument_model(const struct rf_arguments *arguments, struct rf_transformer *out,
                                 struct rf_error *err);

/* "46.2%", "46.2" and "0.462" are the same. `step` gets the value of its last digit. */
enum rf_status rf_argument_mfu(const struct rf_arguments *arguments, double *out, double *step,
                               struct rf_error *err);

#endif
