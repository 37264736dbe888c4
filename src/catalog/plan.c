#include "catalog/plan.h"

#include <pthread.h>
#include <stdlib.h>

#include "catalog/plan_sets.h"
#include "catalog/profiles.h"

struct loader {
    struct rf_plan *plan;
    const json_t *files;
    struct rf_error *err;
};

static enum rf_status malformed(const struct loader *l, const char *fault)
{
    return RF_FAIL(l->err, RF_ERR_SYSTEM, "built-in counter plan %s: %s", l->plan->name, fault);
}

static enum rf_status add_terms(const struct loader *l, json_t *terms, bool is_unfused,
                                struct rf_sum *sum)
{
    const char *counter;
    json_t *weight;
    json_object_foreach (terms, counter, weight) {
        if (sum->count == RF_MAX_TERMS)
            return malformed(l, "too many counters in one sum");
        sum->terms[sum->count++] = (struct rf_term){counter, json_number_value(weight), is_unfused};
    }
    return RF_OK;
}

static enum rf_status read_part(const struct loader *l, const json_t *source, struct rf_part *part)
{
    const json_t *names = json_object_get(source, "paths");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const enum rf_path path = rf_path_find(json_string_value(json_array_get(names, i)));
        if (path == RF_NO_PATH)
            return malformed(l, "unknown path");
        part->paths |= RF_PATH_BIT(path);
    }
    RF_TRY(add_terms(l, json_object_get(source, "counters"), false, &part->sum));
    return add_terms(l, json_object_get(source, "unfused"), true, &part->sum);
}

static enum rf_status add_family(const struct loader *l, const json_t *source)
{
    const json_t *parts = json_object_get(source, "parts");
    if (l->plan->family_count == RF_MAX_FAMILIES || json_array_size(parts) > RF_MAX_PARTS)
        return malformed(l, "too many operations or parts");
    struct rf_family *family = &l->plan->families[l->plan->family_count++];
    family->part_count = json_array_size(parts);
    for (size_t i = 0; i < family->part_count; i++)
        RF_TRY(read_part(l, json_array_get(parts, i), &family->parts[i]));
    return add_terms(l, json_object_get(source, "total"), false, &family->total);
}

static enum rf_status add_levels(const struct loader *l, const json_t *file)
{
    for (int level = 0; level < RF_COUNTED_LEVELS; level++) {
        const json_t *sums = json_object_get(json_object_get(file, "bytes"), rf_level_names[level]);
        struct rf_sum *alternatives = l->plan->bytes[level];
        size_t count = 0;
        while (count < RF_MAX_ALTERNATIVES && alternatives[count].count > 0)
            count++;
        if (count + json_array_size(sums) > RF_MAX_ALTERNATIVES)
            return malformed(l, "too many alternatives for a level");
        for (size_t i = 0; i < json_array_size(sums); i++)
            RF_TRY(add_terms(l, json_array_get(sums, i), false, &alternatives[count + i]));
    }
    return RF_OK;
}

static enum rf_status add_operations(const struct loader *l, const json_t *file)
{
    const json_t *operations = json_object_get(file, "operations");
    for (size_t i = 0; i < json_array_size(operations); i++)
        RF_TRY(add_family(l, json_array_get(operations, i)));
    return RF_OK;
}

static enum rf_status include(const struct loader *l, const char *name)
{
    const json_t *file = json_object_get(l->files, name);
    if (!file)
        return malformed(l, "includes a file that does not exist");
    RF_TRY(add_levels(l, file));
    return add_operations(l, file);
}

static enum rf_status read_plan(const struct loader *l, const json_t *file)
{
    l->plan->sm_version = rf_sm_version(rf_json_get_text(file, "compute_capability"));
    RF_TRY(add_levels(l, file)); /* first, so that the chip's own are preferred */
    const json_t *includes = json_object_get(file, "include");
    for (size_t i = 0; i < json_array_size(includes); i++)
        RF_TRY(include(l, json_string_value(json_array_get(includes, i))));
    RF_TRY(add_operations(l, file));
    return rf_plan_read_sets(l->plan, file, l->err);
}

static enum rf_status build(struct rf_plans *out, struct rf_error *err)
{
    json_t *files;
    RF_TRY(rf_profiles(RF_COUNTER_PROFILES, &files, err));
    struct rf_plan *plans = calloc(json_object_size(files), sizeof *plans);
    enum rf_status status = plans ? RF_OK : RF_FAIL_NO_MEMORY(err);
    size_t count = 0;
    const char *name;
    json_t *file;
    json_object_foreach (files, name, file) {
        /* A file with no chips is a piece for others to include. */
        if (status != RF_OK || !json_object_get(file, "chips"))
            continue;
        plans[count].name = name;
        status = read_plan(&(struct loader){&plans[count++], files, err}, file);
    }
    if (status == RF_OK)
        *out = (struct rf_plans){plans, count};
    else
        free(plans);
    return status;
}

enum rf_status rf_plans_load(struct rf_plans *out, struct rf_error *err)
{
    static struct rf_plans plans;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const enum rf_status status = plans.items ? RF_OK : build(&plans, err);
    *out = plans;
    pthread_mutex_unlock(&lock);
    return status;
}

const struct rf_plan *rf_plan_for_chip(const struct rf_plans *plans, const char *chip)
{
    for (size_t i = 0; i < plans->count; i++)
        if (rf_sets_are_for(&plans->items[i].sets, chip))
            return &plans->items[i];
    return NULL;
}

enum rf_status rf_set_catalog_load(struct rf_set_catalog *out, struct rf_error *err)
{
    struct rf_plans plans;
    RF_TRY(rf_plans_load(&plans, err));
    if (plans.count > RF_MAX_PLANS)
        return RF_FAIL(err, RF_ERR_SYSTEM, "too many built-in counter plans");
    for (out->count = 0; out->count < plans.count; out->count++)
        out->plans[out->count] = plans.items[out->count].sets;
    return RF_OK;
}
