#pragma once

#include "document/document.h"

/* Gives the table of the largest savings its place. rf_add_savings fills it at the end. */
void rf_add_savings_table(struct rf_document *document);
