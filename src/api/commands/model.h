/* What the kinds of `rafter model` share: the card, the precisions and the output. */
#ifndef RF_API_COMMANDS_MODEL_H
#define RF_API_COMMANDS_MODEL_H

#include "api/options/subject.h"
#include "report/model/prediction.h"

extern const struct rf_option rf_prediction_options[];
extern const struct rf_command rf_model_gemm, rf_model_attention, rf_model_conv, rf_model_stream,
    rf_model_llm, rf_model_train;

struct rf_model_kind {
    const char *name;
    bool compares_precisions; /* by default; otherwise it takes the card's usual 16-bit one */
    bool is_vector;
    bool is_training; /* which needs no bandwidth */
    const void *definition;
    enum rf_status (*predict)(const struct rf_arguments *arguments, const void *definition,
                              struct rf_prediction *prediction, struct rf_error *err);
};

enum rf_status rf_model_run(const struct rf_arguments *arguments, const struct rf_model_kind *kind,
                            struct rf_error *err);

#endif
