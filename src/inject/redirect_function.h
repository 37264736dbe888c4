/* Puts a function of ours in front of one that a loaded library exports, for the whole process.
 * LD_PRELOAD would miss callers that use dlsym, and reach every child of the job, where it stops a
 * sanitized program from starting and has the loader complain in a container or a 32-bit one. */
#pragma once

#include "base/base.h"

struct rf_redirect {
    const char *name;
    void *original; /* NULL if the library lacks it */
    void *replacement;
};

/* Covers libraries that are loaded already, those loaded later, and dlsym. After a failure some of
 * the calls may have been redirected. */
enum rf_status rf_redirect_calls(const struct rf_redirect *redirects, size_t count,
                                 struct rf_error *err);
