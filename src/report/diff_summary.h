/* What a comparison leads with: the verdict, and the change in total kernel time. */
#pragma once

#include "analysis/changes.h"
#include "report/diff.h"

/* Also holds the total against `diff`'s worst loss, unless the runs' totals are of unlike things.
 */
void rf_diff_add_total(struct rf_document *document, struct rf_diff *diff,
                       const struct rf_changes *changes);

void rf_diff_add_verdict_table(struct rf_document *document); /* with no row yet */

/* What --fail-over makes of it, to lead the summary. `outcome` is that of the check, and `reason`
 * its error's message. */
void rf_diff_add_verdict(struct rf_document *document, const struct rf_diff *diff, double most_pct,
                         enum rf_status outcome, const char *reason);
