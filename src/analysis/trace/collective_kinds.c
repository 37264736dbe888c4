#include "analysis/trace/collective_kinds.h"

#include "text/words.h"

/* The first that fits is taken, so a name comes before those that are a part of it. */
static const struct rf_collective_kind kinds[] = {
    {"reduce_scatter", {"reducescatter"}, RF_ALL_MEET, 1, true},
    {"all_reduce", {"allreduce", "crossdevicereduce"}, RF_ALL_MEET, 2, true},
    {"all_gather", {"allgather"}, RF_ALL_MEET, 1, true},
    {"all_to_all", {"alltoall"}, RF_ALL_MEET_ANY_SIZES, 1, true},
    {"broadcast", {"broadcast", "bcast"}, RF_ALL_MEET, 1, false},
    {"barrier", {"barrier"}, RF_ALL_MEET, RF_UNKNOWN, false},
    {"send_recv", {"sendrecv"}, RF_TWO_MEET, 1, false},
    {"send", {"send"}, RF_TWO_MEET, 1, false},
    {"recv", {"recv"}, RF_TWO_MEET, 1, false},
    {"gather", {"gather"}, RF_ALL_MEET_ANY_SIZES, 1, true},
    {"scatter", {"scatter"}, RF_ALL_MEET_ANY_SIZES, 1, true},
    {"reduce", {"reduce"}, RF_ALL_MEET, 1, false},
};

static const struct rf_collective_kind other = {"other", {NULL}, RF_ANY_MEET, RF_UNKNOWN, false};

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
