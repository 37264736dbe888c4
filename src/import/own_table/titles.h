/* The titles that people use in a table of their own. */
#pragma once

#include "text/units.h"

enum rf_title_role {
    RF_NO_ROLE = -1,
    RF_ROLE_SECONDS,
    RF_ROLE_OPS,
    RF_ROLE_BYTES,
    RF_ROLE_READ_BYTES,
    RF_ROLE_WRITTEN_BYTES,
    RF_ROLE_KERNEL,
    RF_ROLE_PRECISION,
    RF_ROLE_UNIT,
    RF_ROLE_SPARSITY,
    RF_ROLE_LAUNCHES,
    RF_ROLE_CARD,
    RF_ROLE_SHAPE,
    RF_ROLE_M,
    RF_ROLE_N,
    RF_ROLE_K,
    RF_ROLE_BATCH,
    RF_ROLE_COUNT,
};

enum { RF_AMOUNT_ROLES = RF_ROLE_WRITTEN_BYTES + 1 };

enum rf_basis { RF_BASIS_UNSTATED, RF_BASIS_TOTAL, RF_BASIS_PER_LAUNCH };

struct rf_own_title {
    char text[64];
    enum rf_title_role role;
    bool is_vague; /* as "name" or "TFLOPS": it yields to another title of its role */
    enum rf_basis basis;
    struct rf_unit_word unit;
};

struct rf_own_title rf_own_title_parse(const char *text);

/* The role whose unit this one has: bytes that were read or written are bytes. */
static inline enum rf_title_role rf_role_measured_as(enum rf_title_role role)
{
    return role == RF_ROLE_READ_BYTES || role == RF_ROLE_WRITTEN_BYTES ? RF_ROLE_BYTES : role;
}

/* The amount that has this unit, or RF_NO_ROLE. */
enum rf_title_role rf_role_of_unit(struct rf_unit_word unit);
