/* What the files of this folder share. */
#pragma once

#include "api/options/gpu_and_roofs.h"
#include "profile/profile.h"

/* The request's own struct. */
struct rf_profiling {
    struct rf_profile profile;
    bool is_time_only, is_passive, skips_bench;
    struct rf_run *first_card_roofs; /* may be NULL */
    char partial_path[PATH_MAX];     /* empty until a partial run has been saved */
};

/* roofs.c: those of the first card, from the cache or measured now. NULL, with a warning, if
 * neither works: the command must run all the same. The caller frees it. */
struct rf_run *rf_roofs_of_first_card(void);

/* Fills an empty run, as rf_profile_to_run does, and gives it its work and its roofs. A card gets
 * those of --roofs; else its own cached ones; else those of a like card, or of the first card. */
enum rf_status rf_profiling_make_run(struct rf_request *request, struct rf_run *run,
                                     struct rf_error *err);

/* partial_run.c: keeps what has been seen so far as FILE.partial1, or the next number that was free
 * at first, in case rafter is killed. A failure is not reported, since the whole run is still to
 * come, and it leaves the last partial one as it was. */
void rf_partial_run_save(struct rf_request *request);

/* output.c: saves the run and reports on it. Standard output is the command's. It tries everything,
 * so that one failure does not cost the rest, and applies --redact to the run. */
enum rf_status rf_profile_output_write(struct rf_request *request, struct rf_run *run,
                                       struct rf_error *err);
