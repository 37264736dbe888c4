/* What CUPTI must say about a card before it can count there. */
#pragma once

#include "gpu/card.h"
#include "gpu/cupti.h"

struct rf_availability {
    uint8_t *image; /* the caller frees it, after a failure too */
    size_t bytes;
};

/* Once per process, before the next. Records CUPTI's version. */
enum rf_status rf_counters_initialize(const struct rf_cupti *cupti, struct rf_versions *versions,
                                      struct rf_error *err);

/* Names the card's chip. Must come before any session: it can fail while one is active. */
enum rf_status rf_counters_inspect(const struct rf_cupti *cupti, CUdevice device, CUcontext context,
                                   struct rf_card *card, struct rf_availability *out,
                                   struct rf_error *err);

/* Puts the likely cause and its remedy before a CUPTI failure. */
void rf_counters_explain(const struct rf_card *card, struct rf_error *failure);
