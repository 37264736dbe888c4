/* Finding a language model's shape. */
#pragma once

#include "catalog/transformer.h"

/* `name` is what --model takes: a shipped model, a config.json, or the folder that holds one. */
enum rf_status rf_model_find(const char *name, struct rf_transformer *out, struct rf_error *err);

/* Whether the text names exactly one of the shipped profiles, as "Llama2-70B Fine Tuning" does. */
bool rf_model_mentioned(json_t *models, const char *text, struct rf_transformer *out);
