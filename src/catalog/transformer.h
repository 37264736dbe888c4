/* The shape of a decoder-only language model. Sizes are whole numbers, and 0 means none. */
#pragma once

#include <jansson.h>

#include "base/base.h"

enum rf_trait {
    RF_GATED_MLP = 1 << 0, /* three matrices, as in SwiGLU */
    RF_TIED_EMBEDDINGS = 1 << 1,
    RF_QKV_BIAS = 1 << 2,
    RF_OUTPUT_BIAS = 1 << 3, /* of attention's output projection */
    RF_MLP_BIAS = 1 << 4,
    RF_NORM_BIAS = 1 << 5,
    RF_HEAD_NORMS = 1 << 6, /* on each head's queries and keys */
    RF_POST_NORMS = 1 << 7, /* four norms in a layer, and not two */
    RF_ROUTER_BIAS = 1 << 8,
    RF_SHARED_EXPERT_GATE = 1 << 9,
};

struct rf_transformer {
    char name[128];
    unsigned traits;
    double stated_parameters; /* overrides the count; with no layers, it is all that is known */
    double layers;
    double hidden;
    double vocab;
    double positions; /* that have learned embeddings */
    double heads;
    double kv_heads;
    double head_dim; /* of queries and keys */
    double value_dim;
    double ffn;
    double window;
    double windowed_layers;

    double expert_layers;
    double experts;
    double active_experts;
    double expert_ffn;
    double shared_ffn;

    double kv_rank; /* of latent attention */
    double query_rank;
    double rope_dim;
};

/* Reads a Hugging Face config.json. */
enum rf_status rf_transformer_from_config(const json_t *config, struct rf_transformer *out,
                                          struct rf_error *err);

/* Fills in the sizes that follow from others, and refuses a shape that cannot be. */
enum rf_status rf_transformer_complete(struct rf_transformer *model, struct rf_error *err);

/* `name` is what --model takes: a shipped model, a config.json, or the folder that holds one. */
enum rf_status rf_model_find(const char *name, struct rf_transformer *out, struct rf_error *err);

/* Whether the text names exactly one of the shipped profiles, as "Llama2-70B Fine Tuning" does. */
bool rf_model_mentioned(json_t *models, const char *text, struct rf_transformer *out);
