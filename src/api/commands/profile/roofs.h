/* Where a profile's roofs come from: --roofs, the cache, or a quick bench beforehand. */
#ifndef RF_API_COMMANDS_PROFILE_ROOFS_H
#define RF_API_COMMANDS_PROFILE_ROOFS_H

#include "run/run.h"

/* The roofs of the first card, from the cache or measured now. NULL, with a warning, if neither
 * works: the command must run all the same. The caller frees it. */
struct rf_run *rf_roofs_of_first_card(void);

/* Gives each card `given` if there is one; else its own cached roofs; else those of a like
 * card of the profile, or of a like `first_card`. Both may be NULL. */
enum rf_status rf_attach_roofs(struct rf_run *profile, const struct rf_run *given,
                               bool is_given_redacted, const struct rf_run *first_card,
                               struct rf_error *err);

#endif
