#include "run/scopes.h"

#include "run/records.h"

/* A long trace has millions of scopes, and an entry of uthash's is twice the size of one. */
struct rf_scope_index {
    size_t slot_count; /* a power of two */
    int slots[];       /* a scope's position plus 1, or 0 */
};

/* That of the like scope, or else a free one. Texts are shared, so equal ones have one address. */
static int *slot_for(const struct rf_run *run, const struct rf_scope *scope)
{
    const uintptr_t key[] = {(uintptr_t)scope->parent, scope->kind, (uintptr_t)scope->name,
                             (uintptr_t)scope->shapes};
    for (size_t i = rf_hash_bytes(key, sizeof key);; i++) {
        int *slot = &run->scope_index->slots[i & (run->scope_index->slot_count - 1)];
        const struct rf_scope *other = *slot ? &run->scopes[*slot - 1] : scope;
        if (other->parent == scope->parent && other->kind == scope->kind &&
            other->name == scope->name && other->shapes == scope->shapes)
            return slot;
    }
}

/* Keeps half of the slots free. False without memory. */
static bool make_room(struct rf_run *run)
{
    if (run->scope_index && run->scope_index->slot_count > 2 * run->scope_count)
        return true;
    size_t count = 64;
    while (count <= 2 * run->scope_count)
        count *= 2;
    struct rf_scope_index *index =
        rf_arena_resize(&run->arena, run->scope_index, sizeof *index + count * sizeof(int));
    if (!index)
        return false;
    index->slot_count = count;
    memset(index->slots, 0, count * sizeof(int));
    run->scope_index = index;
    RF_EACH (scope, run->scopes, run->scope_count)
        *slot_for(run, scope) = (int)(scope - run->scopes) + 1;
    return true;
}

static void stretch(struct rf_scope *step, const struct rf_scope *other)
{
    const double start_s = fmin(step->start_unix_s, other->start_unix_s);
    step->seconds = fmax(rf_known_or(step->start_unix_s - start_s, 0) + step->seconds,
                         rf_known_or(other->start_unix_s - start_s, 0) + other->seconds);
    step->start_unix_s = start_s;
}

static enum rf_status add_scope(struct rf_run *run, struct rf_scope scope, struct rf_error *err)
{
    const struct rf_scope *parent = scope.parent < 0 ? NULL : &run->scopes[scope.parent];
    scope.depth = parent ? parent->depth + 1 : 0;
    scope.path_bytes = (parent ? parent->path_bytes + strlen(RF_SCOPE_SEPARATOR) : 0) +
                       (scope.name ? strlen(scope.name) : 0);
    if (scope.depth >= RF_MOST_SCOPE_DEPTH)
        return RF_FAIL(err, RF_ERR_INPUT, "is nested more than 2,048 deep");
    if (scope.path_bytes >= RF_SCOPE_PATH_BYTES)
        return RF_FAIL(err, RF_ERR_INPUT, "has 64 KiB of names, with the scopes around it");
    rf_run_add(run, RF_SCOPES, &scope);
    return RF_OK;
}

enum rf_status rf_run_place_scope(struct rf_run *run, struct rf_scope scope, int *position,
                                  struct rf_error *err)
{
    if (scope.kind != RF_SCOPE_RANGE && !(scope.name && *scope.name))
        scope.name = "(no name)"; /* since analysis goes by these names */
    scope.name = rf_arena_shared_text(&run->arena, scope.name);
    scope.shapes = rf_arena_shared_text(&run->arena, scope.shapes);
    RF_NEED_MEMORY(make_room(run), err);
    int *slot = slot_for(run, &scope);
    if (*slot) {
        stretch(&run->scopes[*slot - 1], &scope);
    } else {
        RF_TRY(add_scope(run, scope, err));
        RF_NEED_MEMORY(!run->arena.exhausted, err);
        *slot = (int)run->scope_count;
    }
    *position = *slot - 1;
    return RF_OK;
}

/* Fills in each scope's position in `to`. */
static enum rf_status place_tree(struct rf_run *to, const struct rf_scope *scopes, size_t count,
                                 int *positions, struct rf_error *err)
{
    for (int i = 0; i < (int)count; i++) {
        struct rf_scope scope = scopes[i];
        if (scope.parent >= i)
            return RF_FAIL(err, RF_ERR_INPUT,
                           "scopes[%d] has a parent that does not come before it, as in a cycle",
                           i);
        scope.parent = scope.parent < 0 ? -1 : positions[scope.parent];
        const enum rf_status status = rf_run_place_scope(to, scope, &positions[i], err);
        if (status != RF_OK)
            return RF_FAIL(err, status, "scopes[%d] %s", i, err->message);
    }
    return RF_OK;
}

enum rf_status rf_run_append_scopes(struct rf_run *to, const struct rf_run *from,
                                    const int *kernels, int *positions, struct rf_error *err)
{
    RF_TRY(place_tree(to, from->scopes, from->scope_count, positions, err));
    RF_EACH (time, from->scope_times, from->scope_time_count) {
        const int kernel = kernels ? kernels[time->kernel] : time->kernel;
        struct rf_scope_time *copy = kernel >= 0 ? rf_run_add(to, RF_SCOPE_TIMES, time) : NULL;
        if (copy) {
            copy->kernel = kernel;
            copy->scope = positions[time->scope];
        }
    }
    return to->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

enum rf_status rf_run_rebuild_scopes(struct rf_run *run, struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    const struct rf_scope *scopes = run->scopes;
    const size_t count = run->scope_count;
    int *positions = rf_arena_alloc(&arena, count * sizeof *positions);
    RF_NEED_MEMORY(positions, err);
    run->scope_index = NULL;
    run->scopes = NULL;
    run->scope_count = 0;
    const enum rf_status status = place_tree(run, scopes, count, positions, err);
    if (status != RF_OK)
        run->scope_time_count = run->slice_count = run->gap_count = run->collective_count = 0;
    RF_FOLLOW(run->scope_times, run->scope_time_count, scope, positions);
    RF_FOLLOW(run->slices, run->slice_count, step, positions);
    RF_FOLLOW(run->gaps, run->gap_count, scope, positions);
    RF_FOLLOW(run->gaps, run->gap_count, blocked_in, positions);
    RF_FOLLOW(run->collectives, run->collective_count, scope, positions);
    return status;
}

static int by_kernel_and_scope(const void *left, const void *right)
{
    const struct rf_scope_time *a = left;
    const struct rf_scope_time *b = right;
    return a->kernel != b->kernel ? a->kernel - b->kernel : a->scope - b->scope;
}

void rf_run_add_up_scope_times(struct rf_run *run)
{
    if (run->scope_time_count == 0)
        return;
    struct rf_scope_time *sum = run->scope_times;
    qsort(sum, run->scope_time_count, sizeof *sum, by_kernel_and_scope);
    RF_EACH (time, run->scope_times + 1, run->scope_time_count - 1) {
        if (by_kernel_and_scope(sum, time) != 0) {
            *++sum = *time;
            continue;
        }
        sum->launches += time->launches;
        sum->seconds += time->seconds;
        sum->calls += time->calls;
    }
    run->scope_time_count = (size_t)(sum - run->scope_times) + 1;
}

const char *rf_scope_path(const struct rf_run *run, int scope, char out[RF_SCOPE_PATH_BYTES])
{
    const size_t gap = strlen(RF_SCOPE_SEPARATOR);
    out[run->scopes[scope].path_bytes] = '\0';
    for (; scope >= 0; scope = run->scopes[scope].parent) {
        const struct rf_scope *s = &run->scopes[scope];
        const size_t bytes = s->name ? strlen(s->name) : 0;
        char *start = memcpy(out + s->path_bytes - bytes, s->name ? s->name : "", bytes);
        if (s->parent >= 0)
            memcpy(start - gap, RF_SCOPE_SEPARATOR, gap); // NOLINT(*-not-null-terminated-result)
    }
    return out;
}
