#pragma once

#include "fleet/fleet.h"

/* Adds files, and the *.json under folders, from a list that NULL ends. What cannot be used is
 * listed with the verdict, and is no failure here. It is one if `output` is among the files. */
enum rf_status rf_fleet_load(struct rf_fleet *fleet, const char *const *paths, const char *output,
                             struct rf_error *err);
