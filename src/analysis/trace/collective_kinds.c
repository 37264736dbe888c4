#include "analysis/trace/collective_kinds.h"

#include "text/words.h"

/* The first that fits is taken, so a name comes before those that are a part of it. */
static const struct rf_collective_kind kinds[] = {
    {"reduce_scatter", {"reducescatter"}, 1, true, RF_ALL_MEET},
    {"all_reduce", {"allreduce", "crossdevicereduce"}, 2, true, RF_ALL_MEET},
    {"all_gather", {"allgather"}, 1, true, RF_ALL_MEET},
    /* Any part of its buffer may be the rank's own, which crosses no link. */
    {"all_to_all", {"alltoallunequal"}, RF_UNKNOWN, true, RF_ALL_MEET_ANY_SIZES},
    {"all_to_all", {"alltoall"}, 1, true, RF_ALL_MEET_ANY_SIZES},
    {"broadcast", {"broadcast", "bcast"}, 1, false, RF_ALL_MEET},
    {"barrier", {"barrier"}, RF_UNKNOWN, false, RF_ALL_MEET},
    {"send_recv", {"sendrecv"}, 1, false, RF_TWO_MEET},
    {"send", {"send"}, 1, false, RF_TWO_MEET},
    {"recv", {"recv"}, 1, false, RF_TWO_MEET},
    {"gather", {"gather"}, 1, true, RF_ALL_MEET_ANY_SIZES},
    {"scatter", {"scatter"}, 1, true, RF_ALL_MEET_ANY_SIZES},
    {"reduce", {"reduce"}, 1, false, RF_ALL_MEET},
};

static const struct rf_collective_kind other = {"other", {NULL}, RF_UNKNOWN, false, RF_ANY_MEET};

static const struct rf_collective_kind *kind_named(const char *name)
{
    char plain[RF_JOINED_BYTES];
    rf_text_simplify(name ? name : "", plain);
    RF_EACH (kind, kinds, RF_COUNT(kinds))
        RF_EACH (spelling, kind->spellings, RF_COUNT(kind->spellings))
            if (*spelling && strstr(plain, *spelling))
                return kind;
    return &other;
}

const struct rf_collective_kind *rf_collective_kind_of(const char *name, const char *kernel_name)
{
    const struct rf_collective_kind *kind = kind_named(name);
    return kind != &other ? kind : kind_named(kernel_name);
}

double rf_bus_bytes(const struct rf_collective_kind *kind, double bytes, double ranks)
{
    if (ranks < 2 || bytes <= 0)
        return RF_UNKNOWN;
    return bytes * kind->passes * (kind->keeps_own_part ? (ranks - 1) / ranks : 1);
}
