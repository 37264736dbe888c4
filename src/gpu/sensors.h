/* Clock, power, temperature and throttle reasons, from NVML. Every reading is optional. */
#pragma once

#include <sched.h>

#include "gpu/card.h"

struct rf_sensors;

/* Adds what NVML knows to the card. NULL, with card->no_sensors filled, if it cannot be read. */
struct rf_sensors *rf_sensors_open(struct rf_card *card);

/* Fractions of 1, from NVML's GPM, which needs Hopper or later and no access to the counters. */
struct rf_activity {
    double tensor;
    double dram;
};

/* The mean since the last call, which must be over 0.1 s ago. The first call gives unknowns.
 * This and all below accept NULL. */
struct rf_activity rf_sensors_activity(struct rf_sensors *sensors);
struct rf_conditions rf_sensors_read(const struct rf_sensors *sensors);

/* The whole card's, since the driver was loaded. It moves in steps, about 0.1 s apart. */
double rf_sensors_energy_j(const struct rf_sensors *sensors);

/* Those with a compute context on the card. */
double rf_sensors_process_count(const struct rf_sensors *sensors);

/* Those of the socket that the card hangs on. False if that is not known. */
bool rf_sensors_near_cpus(const struct rf_sensors *sensors, cpu_set_t *out);

/* An idle link slows down, so this is for when the card is busy. */
void rf_sensors_read_link(const struct rf_sensors *sensors, struct rf_device *device);
void rf_sensors_read_errors(const struct rf_sensors *sensors, struct rf_device *device);

void rf_sensors_close(struct rf_sensors *sensors);
