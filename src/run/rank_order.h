#pragma once

#include "run/run.h"

/* Puts the scopes' times in order of kernel. If ranks are out of order, it arranges every list, and
 * numbers the kernels, as if the ranks had been appended by number. */
enum rf_status rf_run_put_in_order(struct rf_run *run, struct rf_error *err);
