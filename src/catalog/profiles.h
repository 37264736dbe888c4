/* The data under profiles/, embedded at build time. */
#ifndef RF_CATALOG_PROFILES_H
#define RF_CATALOG_PROFILES_H

#include "base/base.h"
#include "base/embedded.h"
#include "base/json.h"

extern const struct rf_embedded rf_architecture_files[];
extern const struct rf_embedded rf_device_files[];
extern const struct rf_embedded rf_counter_files[];
extern const struct rf_embedded rf_model_files[];

/* The caller owns *out. */
enum rf_status rf_profile_parse(const struct rf_embedded *file, json_t **out, struct rf_error *err);

#endif
