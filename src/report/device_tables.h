/* The catalogue as a document. */
#pragma once

#include "catalog/spec.h"
#include "document/document.h"

enum rf_status rf_describe_catalog(struct rf_document *document, struct rf_error *err);
void rf_describe_spec(struct rf_document *document, const struct rf_spec *spec);
