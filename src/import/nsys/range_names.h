/* What PyTorch says in the names of its NVTX ranges. */
#pragma once

#include "import/trace/trace.h"

/* Sets the span's kind, name, shapes, sequence and is_backward from a name such as
 * "aten::mm, seq = 1, op_id = 2, sizes = [[8, 4], [4, 2]]". The span points into `text`, which is
 * changed. */
void rf_range_name_parse(char *text, struct rf_trace_span *span);
