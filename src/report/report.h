/* Runs in, document out. */
#ifndef RF_REPORT_REPORT_H
#define RF_REPORT_REPORT_H

#include "analysis/roofs.h"
#include "document/document.h"

struct rf_report_options {
    const struct rf_spec *gpu;  /* stands in for whatever card the run names; may be NULL */
    const struct rf_run *roofs; /* lends its measurements; may be NULL */
    enum rf_roof_choice roof;
    rf_path_set paths;
    bool per_launch;
    bool is_one_task; /* of a job, whose other ranks have runs of their own */
};

/* Adds a run to the document. `label` tells its rows from other runs', and may be NULL. */
enum rf_status rf_report_add(struct rf_document *document, const struct rf_run *run,
                             const char *label, const struct rf_report_options *options,
                             struct rf_error *err);

/* The text of a report's "Software" line; empty if the run names none. */
struct rf_phrase rf_software_phrase(const struct rf_run *run);

#endif
