/* What --kernel and --fail-under come to, once every run has been seen. */
#pragma once

#include "analysis/gate.h"
#include "api/request.h"

/* Fails, suggesting names, if --kernel was given and matched nothing in the runs tallied. */
enum rf_status rf_kernel_choice_check(const struct rf_request *request, struct rf_error *err);

/* RF_ERR_CHECK if a kernel is under; RF_ERR_INPUT if the gate, once ranked, shows no pass. */
enum rf_status rf_gate_check(const struct rf_gate *gate, struct rf_error *err);
