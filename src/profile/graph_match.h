/* Which sample of a counted graph belongs to which of its kernels. CUPTI gives a sample no name,
 * and does not promise an order. */
#pragma once

#include "profile/journal_totals.h"

struct rf_node_match {
    uint32_t group;
    const struct rf_sample *sample; /* NULL where it cannot be told */
};

/* One for each kernel that the graph had. They live in the recording's arena. */
struct rf_node_match *rf_graph_match(struct rf_recording *recording,
                                     const struct rf_counted_launch *launch, size_t *count);
