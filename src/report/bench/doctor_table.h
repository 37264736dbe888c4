#pragma once

#include "bench/bench.h"
#include "document/document.h"

void rf_describe_checks(struct rf_document *document, const struct rf_diagnosis *diagnosis);
