#include "api/outputs/input_labels.h"

#include "base/hash_table.h"
#include "run/command_line.h"
#include "run/redact.h"

struct ending {
    UT_hash_handle hh;
    const char *path; /* the one that has it; NULL if several do */
};

static const char *next_ending(const char *ending)
{
    const char *slash = strchr(ending, '/');
    return slash && slash[1] ? slash + 1 : NULL;
}

static bool add_endings(struct rf_arena *arena, struct ending **endings, const char *path)
{
    for (const char *at = path; at; at = next_ending(at)) {
        struct ending *ending;
        HASH_FIND_STR(*endings, at, ending);
        if (ending) {
            ending->path = ending->path && strcmp(ending->path, path) == 0 ? path : NULL;
            continue;
        }
        if (!(ending = rf_arena_alloc(arena, sizeof *ending)))
            return false;
        ending->path = path;
        HASH_ADD_KEYPTR(hh, *endings, at, strlen(at), ending);
        if (!RF_WAS_ADDED(ending))
            return false;
    }
    return true;
}

const char **rf_operand_labels(struct rf_request *request)
{
    const struct rf_texts *paths = &request->operands;
    const char **labels = rf_arena_alloc(&request->arena, paths->count * sizeof *labels);
    struct ending *endings = NULL;
    for (size_t i = 0; labels && i < paths->count; i++)
        labels = add_endings(&request->arena, &endings, paths->items[i]) ? labels : NULL;
    for (size_t i = 0; labels && i < paths->count; i++) {
        for (const char *at = labels[i] = paths->items[i]; at; at = next_ending(at)) {
            struct ending *ending;
            HASH_FIND_STR(endings, at, ending);
            labels[i] = ending && ending->path ? at : labels[i];
        }
    }
    HASH_CLEAR(hh, endings);
    return labels;
}

void rf_operand_conceal(struct rf_request *request, const char *path, struct rf_run *run,
                        const char **label)
{
    if (!request->keeps_arguments)
        rf_run_drop_arguments(run);
    if (!request->redacts)
        return;
    if (strchr(*label, '/') || rf_text_identifies(*label, run)) {
        const char *alias = rf_arena_text(&request->arena, rf_file_alias(path).text);
        *label = alias ? alias : "";
    }
    rf_run_redact(run);
}
