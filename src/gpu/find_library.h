/* Finds NVIDIA's libraries at run time, so that one binary also works where there are none. */
#pragma once

#include "base/base.h"

struct rf_symbol {
    const char *name;     /* NULL ends a table */
    const char *fallback; /* an older name with the same signature, or NULL */
    size_t offset;
    bool is_optional; /* left NULL where the library lacks it */
};

#define RF_STRINGIFY(name) #name

/* For tables of calls. NVIDIA's headers rename calls by macro (cuMemAlloc is cuMemAlloc_v2) while
 * the libraries still export the old ABI under the plain name, so names are expanded first. */
#define RF_DECLARE_CALL(name) __typeof__(name) *(name);
#define RF_SYMBOL(table, call) .name = RF_STRINGIFY(call), .offset = offsetof(struct table, call)

struct rf_library {
    const char *title;
    const char *const *files;    /* in order of preference; NULL-terminated */
    const char *const *siblings; /* loaded first from the same folder; may be NULL */
    const struct rf_symbol *symbols;
    const char *remedy;
    void *_Atomic *chosen; /* keeps the copy that was found, for later tables; may be NULL */
    bool prefers_wheels;
};

/* Looks among loaded libraries, then in RAFTER_CUDA_LIBS, the loader's path, a container's
 * driver folder, NVIDIA's wheels and the toolkit. The library stays loaded: NVIDIA's run threads
 * that outlive their handles. */
enum rf_status rf_library_bind(const struct rf_library *library, void *calls, struct rf_error *err);
