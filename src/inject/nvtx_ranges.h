/* NVTX ranges. rafter takes NVTX's calls itself: they can come before CUDA starts, which crashes
 * some versions of CUPTI. */
#pragma once

#include "inject/host_process.h"

/* A name within its enclosing ranges. Ranges last as long as the process. */
struct rf_nvtx_range;

/* The innermost range of this thread, or NULL. */
struct rf_nvtx_range *rf_range_current(void);

/* Both accept NULL. The ID is the journal's, where the range is entered on first use. */
bool rf_range_is_selected(const struct rf_nvtx_range *range);
uint16_t rf_range_id(struct rf_nvtx_range *range);

/* For nvtx.c. Push and pop return the depth, as NVTX does. A NULL domain is the default one. */
int rf_range_push(const void *domain, const char *name);
int rf_range_pop(const void *domain);
uint64_t rf_range_start(const char *name);
void rf_range_end(uint64_t id);

/* The one lasting copy of `text`, or NULL. */
const char *rf_range_intern(const char *text);

/* Keeps the ranges usable in a child that is forked before CUDA starts. */
void rf_ranges_prepare(void);
