/* Each card's latest good bench run, kept in the user's cache under its UUID, driver and power
 * limit. */
#pragma once

#include "run/run.h"

/* Fails unless this run of one card shows what the card can do at its power limit. */
enum rf_status rf_roofs_vet(const struct rf_run *bench, struct rf_error *err);

/* For a run that was vetted. RF_ERR_CHECK if it is clearly slower than the one that is kept. */
enum rf_status rf_roof_cache_store(const struct rf_run *bench, struct rf_error *err);

/* NULL if there is none, or it is damaged or fails the vetting. The caller frees it. */
struct rf_run *rf_roof_cache_load(const struct rf_device *device, const char *driver);
