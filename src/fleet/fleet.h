/* Accepting cards: bench runs go in, and each card comes out with a verdict. A run is boiled down
 * as it is added, so that thousands fit in memory. */
#ifndef RF_FLEET_FLEET_H
#define RF_FLEET_FLEET_H

#include "document/document.h"
#include "run/run.h"

struct rf_fleet;

struct rf_fleet_options {
    const char *sold; /* a card as --gpu names it; NULL takes each for what it says it is */
    double allowance; /* below like cards' median, as a fraction; unknown: from their spread */
    double cards;     /* how many there should be; may be unknown */
    const char *hosts_path; /* a file of the hosts that there should be; may be NULL */
    bool is_one_node;       /* its run lists every card there is, so one too few is a failure */
    bool redacts;           /* hosts, cards and files get aliases */
};

enum rf_fleet_verdict { RF_PASSES, RF_INCONCLUSIVE, RF_FAILS, RF_FLEET_VERDICT_COUNT };

/* The caller frees *out, after a failure too. */
enum rf_status rf_fleet_new(const struct rf_fleet_options *options, struct rf_fleet **out,
                            struct rf_error *err);
void rf_fleet_free(struct rf_fleet *fleet);

/* `file` may be NULL. */
enum rf_status rf_fleet_add(struct rf_fleet *fleet, const struct rf_run *run, const char *file,
                            struct rf_error *err);

/* Adds files, and the *.json under folders, from a list that NULL ends. What cannot be used is
 * listed with the verdict, and is no failure here. It is one if `output` is among the files. */
enum rf_status rf_fleet_load(struct rf_fleet *fleet, const char *const *paths, const char *output,
                             struct rf_error *err);

/* Once, after the last run. */
enum rf_status rf_fleet_judge(struct rf_fleet *fleet, struct rf_error *err);

/* After judging. The verdict and the findings, and then either a table of every check, to go with a
 * node's own report, or the fleet's cards and distributions. */
void rf_fleet_add_verdict(const struct rf_fleet *fleet, struct rf_document *document);
void rf_fleet_add_checks(const struct rf_fleet *fleet, struct rf_document *document);
void rf_fleet_add_survey(const struct rf_fleet *fleet, struct rf_document *document);

/* RF_ERR_CHECK unless every card is there and passed; RF_ERR_INPUT if there is no card at all.
 * The message is the verdict in a line, after a pass too. */
enum rf_status rf_fleet_outcome(const struct rf_fleet *fleet, struct rf_error *err);

#endif
