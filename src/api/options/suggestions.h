/* An option's values, for completion. */
#pragma once

#include "api/options/option.h"

struct rf_suggestions {
    const char *typed;
    rf_offer_fn offer;
    void *user;
    bool has_gauges; /* of the command */
    int kept;        /* the start of `typed` that is not being completed, as "bf16," */
};

/* Offers all that the row knows of. */
enum rf_status rf_suggest(const struct rf_option *option, struct rf_suggestions *to,
                          struct rf_error *err);

/* For a row's `suggest`. */
enum rf_status rf_suggest_cards(struct rf_suggestions *to, struct rf_error *err);
enum rf_status rf_suggest_models(struct rf_suggestions *to, struct rf_error *err);
enum rf_status rf_suggest_formats(struct rf_suggestions *to, struct rf_error *err);
enum rf_status rf_suggest_precisions(struct rf_suggestions *to, struct rf_error *err);
