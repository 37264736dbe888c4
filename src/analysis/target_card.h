/* The card that a prediction or a claim is about, with its roofs. */
#pragma once

#include "analysis/roofs.h"
#include "model/cost.h"

/* With no `measured` run, the roofs are the spec's. */
enum rf_status rf_target_roofs(const struct rf_spec *spec, const struct rf_run *measured,
                               enum rf_roof_choice choice, struct rf_roofs *out,
                               struct rf_error *err);

/* Whether it is of this model, or is not named. */
bool rf_device_is_of(const struct rf_device *device, const struct rf_spec *spec);

/* The card of `roofs` whose measurements serve for `device`: itself, or else the first of its model
 * and power limit. -1 if there is none. */
int rf_card_with_roofs_for(const struct rf_run *roofs, const struct rf_device *device);

struct rf_machine rf_machine_of(const struct rf_roofs *roofs, enum rf_path path);
struct rf_machine rf_machine_on_paper(const struct rf_spec *spec, enum rf_path path);

/* The one with the highest known peak, or RF_NO_PATH. */
enum rf_path rf_fastest_path(const struct rf_spec *spec, rf_path_set paths);

/* The same among those with the usual accumulator, if there are any. */
enum rf_path rf_usual_path(const struct rf_spec *spec, rf_path_set paths);
