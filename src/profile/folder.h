/* The private folder through which a profile's settings go out and its journals come back. */
#pragma once

#include "journal/format.h"

/* Makes it within `parent`, or with NULL among the temporary files. Adds to the settings what to
 * count on each chip. `out` is empty if there is nothing to remove. */
enum rf_status rf_folder_make(const char *parent, struct rf_profile_settings *settings,
                              char out[PATH_MAX], struct rf_error *err);
void rf_folder_remove(const char *folder);

/* The library that CUDA is to load, which lies beside this program. */
enum rf_status rf_injected_library_find(char out[PATH_MAX], struct rf_error *err);
