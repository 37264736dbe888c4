/* The details page has some figures only in the sentences of Nsight Compute's rules. */
#pragma once

#include "import/launches.h"

/* Records those that `text` holds, for the current launch. */
enum rf_status rf_ncu_rule_read(struct rf_launches *launches, const char *text);
