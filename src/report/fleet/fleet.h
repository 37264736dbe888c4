/* Reports on a fleet that has been judged. */
#pragma once

#include "document/document.h"
#include "fleet/fleet.h"

/* The verdict and the findings, and then every card and every rate. */
void rf_report_fleet(struct rf_document *document, const struct rf_fleet *fleet);

/* Every check, the verdict and the findings, to go with the node's own report. */
void rf_report_node(struct rf_document *document, const struct rf_fleet *node);

/* Their parts. */
void rf_add_fleet_verdict(struct rf_document *document, const struct rf_fleet *fleet);
void rf_add_fleet_cards(struct rf_document *document, const struct rf_fleet *fleet);
void rf_add_fleet_rates(struct rf_document *document, const struct rf_fleet *fleet);
