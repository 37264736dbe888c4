/* Finding a card in the catalogue. */
#pragma once

#include "catalog/card_names.h"

/* The whole catalogue. It is built once, and lasts as long as the process. */
enum rf_status rf_cards_load(struct rf_cards *out, struct rf_error *err);

/* Whether what --gpu was given is a profile file's path, and not a card's name. */
bool rf_is_profile_path(const char *name);

/* `name` is what --gpu takes: a card as people or drivers write of it, or a profile file. Whoever
 * shows what follows from it must say if its variant was assumed. */
enum rf_status rf_catalog_find(const char *name, struct rf_spec *out, struct rf_error *err);

/* The spec of a recorded device: its catalogue entry, a slice of one, or its architecture's. A
 * device with an unknown name and no clocks, as a trace's is, gets the entry that has its SMs,
 * memory and compute capability. `assumed_from` is then set, and whoever shows it must say so. */
enum rf_status rf_catalog_identify(const struct rf_device *device, struct rf_spec *out,
                                   struct rf_error *err);

/* The names of the other entries that fit such a device as well, and have other roofs. */
struct rf_phrase rf_catalog_lookalikes(const struct rf_device *device,
                                       const struct rf_spec *chosen);
