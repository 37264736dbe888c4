#include "analysis/trace/folded_tree.h"

#include "text/words.h"

const char *rf_module_class(const char *module, char *out, size_t size)
{
    const char *mark = module ? strrchr(module, '_') : NULL;
    if (!mark || mark == module || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")])
        return module;
    rf_format(out, size, "%.*s", (int)(mark - module), module);
    return out;
}

/* Inductor names a graph by a hash, which differs from rank to rank. */
static const char *without_hash(const char *range)
{
    static const char graph[] = "## Call CompiledFxGraph ";
    return range && rf_starts_with(range, graph) ? RF_ANY_GRAPH : range;
}

enum rf_status rf_fold_steps(const struct rf_run *run, enum rf_folding folding,
                             struct rf_folded_tree *out, struct rf_error *err)
{
    *out = (struct rf_folded_tree){rf_run_new(), calloc(run->scope_count + 1, sizeof(int))};
    RF_NEED_MEMORY(out->run && out->positions, err);
    for (size_t i = 0; i < run->scope_count; i++) {
        const struct rf_scope *scope = &run->scopes[i];
        struct rf_scope folded =
            rf_scope_of(scope->parent < 0 ? -1 : out->positions[scope->parent], scope->kind,
                        scope->kind == RF_SCOPE_STEP ? RF_ALL_STEPS : scope->name);
        char name[RF_SCOPE_PATH_BYTES];
        if (folding == RF_FOLD_LAYERS && scope->kind == RF_SCOPE_MODULE)
            folded.name = rf_module_class(scope->name, name, sizeof name);
        else if (folding == RF_FOLD_LAYERS)
            folded.name = without_hash(folded.name);
        folded.shapes = folding == RF_KEEP_SHAPES ? scope->shapes : NULL;
        RF_TRY(rf_run_place_scope(out->run, folded, &out->positions[i], err));
    }
    return RF_OK;
}

void rf_folded_tree_release(struct rf_folded_tree *tree)
{
    rf_run_free(tree->run);
    free(tree->positions);
}
