#pragma once

#include "report/profile/job.h"

/* A trace's savings, and the remarks that go with them. */
enum rf_status rf_add_trace_savings(const struct rf_job *job, struct rf_error *err);
