/* Whether a later run tested the same card as hard, and so may stand for an earlier one. */
#pragma once

#include "run/run.h"

static inline int rf_places_compare(const struct rf_device *a, const struct rf_device *b)
{
    const int by_host = strverscmp(a->host, b->host);
    const int by_index = RF_COMPARE(rf_known_or(a->index, -1), rf_known_or(b->index, -1));
    return by_host ? by_host : by_index ? by_index : strcmp(a->pci_bus_id, b->pci_bus_id);
}

/* 0 for one card. One that would not start may have no UUID, and is then known by its place alone.
 */
static inline int rf_cards_compare(const struct rf_device *a, const struct rf_device *b)
{
    return a->uuid[0] || b->uuid[0] ? strcmp(a->uuid, b->uuid) : rf_places_compare(a, b);
}

/* bench holds a load for up to twice the time that was asked for. */
static inline bool rf_load_is_as_long(double later_s, double earlier_s)
{
    return later_s >= earlier_s / 2;
}
