#include "run/scopes.h"

#include "run/records.h"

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
    scope.name = rf_arena_shared_text(&run->arena, scope.name);
    scope.shapes = rf_arena_shared_text(&run->arena, scope.shapes);
    const struct rf_scope_key key = {scope.parent, scope.kind, scope.name, scope.shapes};
    struct rf_scope_entry *entry;
    HASH_FIND(hh, run->scope_index, &key, sizeof key, entry);
    if (entry) {
        stretch(&run->scopes[entry->position], &scope);
    } else {
        RF_TRY(add_scope(run, scope, err));
        if (run->arena.exhausted || !(entry = rf_arena_alloc(&run->arena, sizeof *entry)))
            return RF_FAIL_NO_MEMORY(err);
        *entry = (struct rf_scope_entry){.key = key, .position = (int)run->scope_count - 1};
        HASH_ADD(hh, run->scope_index, key, sizeof key, entry);
    }
    *position = entry->position;
    return RF_WAS_ADDED(entry) ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

/* Gives each scope's position in `to`. The caller frees that, after a failure too. */
static enum rf_status place_tree(struct rf_run *to, const struct rf_scope *scopes, size_t count,
                                 int **positions, struct rf_error *err)
{
    RF_NEED_MEMORY(*positions = calloc(count + 1, sizeof **positions), err);
    for (int i = 0; i < (int)count; i++) {
        struct rf_scope scope = scopes[i];
        if (scope.parent >= i)
            return RF_FAIL(err, RF_ERR_INPUT,
                           "scopes[%d] has a parent that does not come before it, as in a cycle",
                           i);
        scope.parent = scope.parent < 0 ? -1 : (*positions)[scope.parent];
        const enum rf_status status = rf_run_place_scope(to, scope, &(*positions)[i], err);
        if (status != RF_OK)
            return RF_FAIL(err, status, "scopes[%d] %s", i, err->message);
    }
    return RF_OK;
}

enum rf_status rf_run_append_scopes(struct rf_run *to, const struct rf_run *from,
                                    const int *kernels, struct rf_error *err)
{
    int *positions;
    const enum rf_status status = place_tree(to, from->scopes, from->scope_count, &positions, err);
    for (size_t i = 0; status == RF_OK && i < from->scope_time_count; i++) {
        const struct rf_scope_time *time = &from->scope_times[i];
        const int kernel = kernels ? kernels[time->kernel] : time->kernel;
        struct rf_scope_time *copy = kernel >= 0 ? rf_run_add_scope_time(to) : NULL;
        if (copy)
            *copy = (struct rf_scope_time){kernel, positions[time->scope], time->launches,
                                           time->seconds, time->calls};
    }
    free(positions);
    return to->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : status;
}

enum rf_status rf_run_rebuild_scopes(struct rf_run *run, struct rf_error *err)
{
    const struct rf_scope *scopes = run->scopes;
    const size_t count = run->scope_count;
    HASH_CLEAR(hh, run->scope_index);
    run->scopes = NULL;
    run->scope_count = 0;
    int *positions;
    const enum rf_status status = place_tree(run, scopes, count, &positions, err);
    if (status != RF_OK)
        run->scope_time_count = 0;
    for (size_t i = 0; i < run->scope_time_count; i++)
        run->scope_times[i].scope = positions[run->scope_times[i].scope];
    free(positions);
    return status;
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
