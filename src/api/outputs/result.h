/* A request's document becomes its result, and is written. */
#pragma once

#include "api/request.h"

/* Applies --redact. */
void rf_result_finish(struct rf_request *request);

/* The same, and writes it to `path`; with NULL, to standard output if the request has that. */
enum rf_status rf_result_deliver(struct rf_request *request, const char *path,
                                 struct rf_error *err);
