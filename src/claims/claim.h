/* One published figure, and what it is about. */
#pragma once

#include "base/arena.h"
#include "catalog/transformer.h"
#include "claims/context.h"

struct rf_claim {
    long line;         /* 0 if it came by flags */
    const char *label; /* what its row is called, where that names no subject; may be NULL */
    struct rf_figure figure;
    struct rf_context context;
    struct rf_figure mfu; /* published beside it; with no measure if there is none */
    double time_to_train_s;
    bool lacks_card_count; /* its table counts cards or nodes, and its row gave no count of cards */
    const char *fault;     /* why its row cannot be trusted; may be NULL */
};

struct rf_claims {
    struct rf_arena arena;
    struct rf_cards cards;
    json_t *models;
    struct rf_claim *items;
    size_t count;
    char doubt[256]; /* how a number that reads two ways was read; may be empty */
};

enum { RF_MAX_CLAIMS = 20000 };

/* The caller frees the arena, after a failure too. */
enum rf_status rf_claims_init(struct rf_claims *claims, struct rf_error *err);
enum rf_status rf_claims_add(struct rf_claims *claims, const struct rf_claim *claim,
                             struct rf_error *err);

/* A rate or a latency, and not something that only goes with one. */
bool rf_claim_stands_alone(const struct rf_claim *claim);

/* Adds the claims in a file of tables and text. */
enum rf_status rf_claims_read(struct rf_claims *claims, const char *path, enum rf_mark decimal,
                              struct rf_error *err);
