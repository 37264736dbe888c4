#include "analysis/attribute/kernel_kinds.h"

#include "analysis/attribute/credit.h"
#include "base/hash_table.h"

struct named_kind {
    UT_hash_handle hh;
    bool is_known;
    enum rf_work_kind kind;
};

enum rf_work_kind *rf_kinds_of_kernels(const struct rf_run *run, struct rf_arena *arena)
{
    enum rf_work_kind *kinds = rf_arena_alloc(arena, run->kernel_count * sizeof *kinds);
    RF_AUTO(rf_arena_free) struct rf_arena scratch = {0};
    struct named_kind *seen = NULL; /* since every rank of a job has the same names */
    for (size_t i = 0; kinds && i < run->kernel_count; i++) {
        const struct rf_kernel *k = &run->kernels[i];
        if (run->credits || k->role == RF_COMMUNICATES) {
            kinds[i] = run->credits ? run->credits[i].kind : RF_COMMUNICATION_WORK;
            continue;
        }
        const size_t length = strlen(k->name);
        struct named_kind *named = RF_ITEM_FOR(&scratch, seen, k->name, length);
        if (!named)
            break;
        if (!named->is_known)
            named->kind = rf_kind_of_kernel(k->name);
        named->is_known = true;
        kinds[i] = named->kind;
    }
    HASH_CLEAR(hh, seen);
    arena->exhausted |= scratch.exhausted;
    return arena->exhausted ? NULL : kinds;
}
