/* The tables of a report. Each function adds the rows for one device of one run. */
#pragma once

#include "analysis/judged_groups.h"
#include "report/columns.h"
#include "report/report.h"

struct rf_section {
    struct rf_report *report; /* NULL in a comparison */
    struct rf_document *document;
    const struct rf_report_options *options;
    const struct rf_run *run;
    int device;
    const char *label; /* NULL when the report has one run of one device */
    struct rf_roofs roofs;
    double wall_s;  /* in a profile, what savings are a share of; else 0 */
    bool is_hidden; /* its rows are only for CSV and JSON */
};

enum { RF_LABEL_BYTES = 512 };

/* "rank3 gpu1 LABEL" in `out`, which it returns. `rank` may be unknown. */
const char *rf_card_label(const struct rf_section *section, double rank, char out[RF_LABEL_BYTES]);

/* Fills `roofs` for the section's device. */
enum rf_status rf_choose_roofs(struct rf_section *section, struct rf_error *err);
void rf_describe_run(struct rf_document *document, const struct rf_run *run, const char *label);
void rf_describe_device(const struct rf_section *section);

/* Every table of a profile, for all of its devices. */
enum rf_status rf_add_profile(const struct rf_section *whole, struct rf_groups *groups,
                              struct rf_error *err);

/* Measured paths and `used` ones, for a bench run all the headline ones, and the memory levels. */
void rf_add_ladder(const struct rf_section *section, rf_path_set used);
void rf_add_precisions(const struct rf_section *section, const struct rf_groups *groups);
void rf_add_measurements(const struct rf_section *section);
void rf_add_sustained(const struct rf_section *section);
void rf_add_energy(const struct rf_section *section);
void rf_add_shortfalls(const struct rf_section *section);
void rf_add_peers(const struct rf_section *section); /* of every device */

/* The first gives the table its place, if the run has zeros. The second fills it at the end. */
void rf_add_operands_table(const struct rf_section *section);
void rf_add_operand_pairs(const struct rf_report *report);

/* Notes how to collect the counters that an imported file's kernels lack, if they lack any. */
void rf_note_ncu_command(const struct rf_section *section, const struct rf_groups *groups);

void rf_add_kernel_table(const struct rf_section *section); /* with no rows yet */
enum rf_status rf_add_kernels(const struct rf_section *section, const struct rf_groups *groups,
                              struct rf_error *err);

/* `kernel` is NULL for advice on the whole program. The saving is a share of `all_s`. */
void rf_add_advice(const struct rf_section *section, const struct rf_kernel *kernel,
                   const struct rf_advice *advice, double all_s);
void rf_add_savings(struct rf_document *document, struct rf_savings *savings); /* at the end */

void rf_add_gate(struct rf_document *document, struct rf_gate *gate); /* at the end */

/* The chart with the section's roofs, added if it is new. NULL if there is no room for it. */
struct rf_chart *rf_chart_of(const struct rf_section *section);

/* Plots it under the roof of `path`. `chart` may be NULL, and `path` RF_NO_PATH. */
void rf_chart_plot(const struct rf_section *section, struct rf_chart *chart, struct rf_point point,
                   enum rf_path path);
void rf_charts_finish(struct rf_document *document); /* once every point is in */

/* Adds a row that says which run and device it belongs to. */
struct rf_row rf_section_add(const struct rf_section *section, const struct rf_table_layout *layout,
                             const void *values);

/* Whether it is the section's device's, and of a path that is wanted. */
bool rf_section_has_path(const struct rf_section *section, const struct rf_measurement *m);

/* Each adds a note where there is something to say: why there is no figure, or why the figure is
 * not the card's limit. The second accepts NULL. */
void rf_note_outcome(struct rf_row row, const struct rf_measurement *m);
void rf_note_caveat(struct rf_row row, const char *prefix, const struct rf_measurement *m);
