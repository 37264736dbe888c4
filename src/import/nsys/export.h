#pragma once

#include "import/nsys/database.h"
#include "run/run.h"

/* Reads Nsight Systems' SQLite export into a new run, which the caller frees after a failure too.
 */
enum rf_status rf_nsys_database_read(struct rf_database *database, struct rf_run **out,
                                     struct rf_error *err);
