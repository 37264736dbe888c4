#include "analysis/groups.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct rf_group rf_group_of(const struct rf_plans *plans, const struct rf_run *run, size_t kernel)
{
    const struct rf_kernel *k = &run->kernels[kernel];
    const rf_path_set expected = rf_work_paths(&k->known);
    return (struct rf_group){
        .kernel = k,
        .launches = k->launches,
        .seconds = k->seconds.value,
        .seconds_origin = k->seconds.origin,
        .counted_origin = k->counters_origin,
        .counted = rf_counts_evaluate(plans, &run->devices[k->device], &k->counters, expected),
        .known = k->known,
    };
}

static void add_work(struct rf_work *total, const struct rf_work *more)
{
    for (int path = 0; path < RF_PATH_COUNT; path++)
        total->ops[path] += more->ops[path];
    for (int level = 0; level < RF_LEVEL_COUNT; level++)
        total->bytes[level] += more->bytes[level];
}

static void add_group(struct rf_group *total, const struct rf_group *more)
{
    total->launches += more->launches;
    total->seconds += more->seconds;
    if (more->seconds_origin == RF_TIMED)
        total->seconds_origin = RF_TIMED;
    if (more->counted_origin == RF_EXTRAPOLATED)
        total->counted_origin = RF_EXTRAPOLATED;
    add_work(&total->known, &more->known);
    add_work(&total->counted.work, &more->counted.work);
    total->counted.lower_bounds |= more->counted.lower_bounds;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        total->counted.candidates[path] |= more->counted.candidates[path];
        total->counted.unfused_ops[path] += more->counted.unfused_ops[path];
        total->counted.ops_at_most[path] += more->counted.ops_at_most[path];
    }
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        total->counted.busy_s[pipe] += more->counted.busy_s[pipe];
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        total->counted.level_floor_s[level] += more->counted.level_floor_s[level];
}

/* Launches merge only if the same things are known of them, so that a failed one erases nothing. */
static uint64_t known_fields(const struct rf_group *group)
{
    uint64_t bits = (uint64_t)group->counted.tensor << 1 | rf_is_known(group->seconds);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        bits = bits << 2 | (unsigned)rf_is_known(group->counted.work.ops[path]) << 1 |
               rf_is_known(group->known.ops[path]);
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        bits = bits << 2 | (unsigned)rf_is_known(group->counted.work.bytes[level]) << 1 |
               rf_is_known(group->known.bytes[level]);
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        bits = bits << 1 | rf_is_known(group->counted.busy_s[pipe]);
    return bits;
}

static void divide_work(struct rf_work *work, double divisor)
{
    for (int path = 0; path < RF_PATH_COUNT; path++)
        work->ops[path] /= divisor;
    for (int level = 0; level < RF_LEVEL_COUNT; level++)
        work->bytes[level] /= divisor;
}

static struct rf_group average_launch(struct rf_group group)
{
    group.seconds /= group.launches;
    divide_work(&group.known, group.launches);
    divide_work(&group.counted.work, group.launches);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        group.counted.unfused_ops[path] /= group.launches;
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        group.counted.level_floor_s[level] /= group.launches;
    group.launches = 1;
    return group;
}

static void sign_work(const struct rf_group *group, char *out, size_t size)
{
    double ops = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        ops += rf_known_or(rf_group_ops(group, path, NULL), 0);
    /* Where little was counted, the survey's bounds tell one size of problem from another. */
    double most_ops = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (ops == 0 || (group->counted.tensor == RF_TENSOR_UNCOUNTED && rf_path_is_tensor(path)))
            most_ops += rf_known_or(group->counted.ops_at_most[path], 0);
    rf_format(out, size, "%d %d %.2e %.1e %.1e", group->kernel->process,
              group->kernel->known_origin, ops / group->launches, most_ops / group->launches,
              rf_known_or(group->counted.work.bytes[RF_L1], 0) / group->launches);
}

static bool merge_or_append(struct rf_groups *groups, json_t *positions, bool is_profile,
                            const struct rf_group *group)
{
    const struct rf_kernel *k = group->kernel;
    char work[64] = "";
    if (is_profile)
        sign_work(group, work, sizeof work);
    char *key;
    if (asprintf(&key, "%d %s %llx %s %s %g %s", k->device, work,
                 (unsigned long long)known_fields(group), k->grid ? k->grid : "",
                 k->block ? k->block : "", k->shared_bytes, k->name) < 0)
        return false;
    const json_t *position = json_object_get(positions, key);
    bool stored = true;
    if (position) {
        add_group(&groups->items[json_integer_value(position)], group);
    } else {
        stored = json_object_set_new_nocheck(positions, key,
                                             json_integer((json_int_t)groups->count)) == 0;
        groups->items[groups->count++] = *group;
    }
    free(key);
    return stored;
}

enum rf_status rf_groups_build(const struct rf_plans *plans, const struct rf_run *run, bool merge,
                               struct rf_groups *out, struct rf_error *err)
{
    *out = (struct rf_groups){calloc(run->kernel_count + 1, sizeof *out->items), 0};
    json_t *positions = json_object();
    const bool is_profile = rf_run_is_profile(run);
    const bool is_import = strcmp(run->source, "import") == 0;
    bool has_memory = out->items && positions;
    for (size_t i = 0; has_memory && i < run->kernel_count; i++) {
        if ((is_profile && run->kernels[i].process < 0) ||
            (rf_run_is_prediction(run) && run->kernels[i].known_origin != RF_PREDICTED))
            continue;
        const struct rf_group group = rf_group_of(plans, run, i);
        if (merge)
            has_memory = merge_or_append(out, positions, is_profile, &group);
        else
            out->items[out->count++] =
                is_import && group.launches > 1 ? average_launch(group) : group;
    }
    json_decref(positions);
    return has_memory ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

rf_path_set rf_groups_paths(const struct rf_groups *groups, int device)
{
    rf_path_set used = 0;
    for (size_t i = 0; i < groups->count; i++)
        for (int path = 0; path < RF_PATH_COUNT; path++)
            if (groups->items[i].kernel->device == device &&
                rf_group_ops(&groups->items[i], path, NULL) > 0)
                used |= RF_PATH_BIT(path);
    return used;
}

double rf_groups_seconds(const struct rf_groups *groups, int device)
{
    double seconds = 0;
    for (size_t i = 0; i < groups->count; i++)
        if (device < 0 || groups->items[i].kernel->device == device)
            seconds += rf_known_or(groups->items[i].seconds, 0);
    return seconds;
}

double rf_group_counted_like(const struct rf_group *group, enum rf_path path)
{
    double total = group->counted.work.ops[path];
    for (int other = 0; other < RF_PATH_COUNT; other++)
        if (other != path && !(group->known.ops[other] > 0) &&
            strcmp(rf_paths[other].precision, rf_paths[path].precision) == 0)
            total += rf_known_or(group->counted.work.ops[other], 0);
    return total;
}

static double choose(const struct rf_group *group, bool use_counted, double counted, double known,
                     enum rf_origin *origin)
{
    if (origin)
        *origin = use_counted ? group->counted_origin : group->kernel->known_origin;
    return use_counted ? counted : known;
}

double rf_group_ops(const struct rf_group *group, enum rf_path path, enum rf_origin *origin)
{
    const double counted = group->counted.work.ops[path];
    const double known = group->known.ops[path];
    /* A counter that saw none of the known work is blind to it; the report flags that. */
    const bool is_blind = known > 0 && rf_group_counted_like(group, path) == 0;
    return choose(group, rf_is_known(counted) && !is_blind, counted, known, origin);
}

bool rf_group_lacks_ops(const struct rf_group *group)
{
    return group->kernel->known_origin == RF_NO_ORIGIN &&
           rf_counts_lack_ops(&group->counted, group->seconds);
}

double rf_group_bytes(const struct rf_group *group, enum rf_level level, enum rf_origin *origin)
{
    const double counted = group->counted.work.bytes[level];
    return choose(group, rf_is_known(counted), counted, group->known.bytes[level], origin);
}
