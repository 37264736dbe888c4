/* An operator's recorded arguments, in the spelling of run/operator_inputs.h. */
#pragma once

#include "import/kineto/record.h"

/* Replaces the text, which is empty if nothing was recorded. False without memory. */
bool rf_kineto_shapes(const struct rf_kineto_record *event, struct rf_json_text *out);

/* Of its first argument; unknown unless that is a tensor of a known type. */
double rf_kineto_first_input_bytes(const struct rf_kineto_record *event);
