#pragma once

/* dlopen of a bare name, which fails rather than take the file from the working directory.
 * `LD_LIBRARY_PATH=/opt/lib:$LD_LIBRARY_PATH` often leaves an empty entry, which means that. */
void *rf_open_by_name(const char *file, int flags);
