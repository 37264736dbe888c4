/* Finding a card in the catalogue. */
#ifndef RF_CATALOG_DEVICES_H
#define RF_CATALOG_DEVICES_H

#include "catalog/spec.h"

size_t rf_catalog_size(void);
enum rf_status rf_catalog_entry(size_t index, struct rf_spec *out, struct rf_error *err);

/* Whether what --gpu was given is a profile file's path, and not a card's name. */
bool rf_is_profile_path(const char *name);

/* `name` is what --gpu takes: an id, a driver's name for the card, or a profile file. */
enum rf_status rf_catalog_find(const char *name, struct rf_spec *out, struct rf_error *err);

/* The spec of a recorded device: its catalogue entry, a slice of one, or its architecture's. */
enum rf_status rf_catalog_identify(const struct rf_device *device, struct rf_spec *out,
                                   struct rf_error *err);

#endif
