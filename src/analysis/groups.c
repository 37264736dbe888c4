#include "analysis/groups.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/attribute/stated_work.h"

struct rf_device_groups {
    struct rf_group *items;
    size_t count;
};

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

static bool append(struct rf_groups *groups, const struct rf_group *group)
{
    struct rf_device_groups *device = &groups->devices[group->kernel->device];
    struct rf_group *items = reallocarray(device->items, device->count + 1, sizeof *items);
    if (!items)
        return false;
    device->items = items;
    items[device->count++] = *group;
    groups->count++;
    return true;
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
        add_group(&groups->devices[k->device].items[json_integer_value(position)], group);
    } else {
        stored =
            json_object_set_new_nocheck(
                positions, key, json_integer((json_int_t)groups->devices[k->device].count)) == 0 &&
            append(groups, group);
    }
    free(key);
    return stored;
}

enum rf_status rf_groups_build(const struct rf_plans *plans, const struct rf_run *run, bool merge,
                               struct rf_groups *out, struct rf_error *err)
{
    *out = (struct rf_groups){.run = run,
                              .devices = calloc(run->device_count + 1, sizeof *out->devices)};
    json_t *positions = json_object();
    const bool is_profile = rf_run_is_profile(run);
    const bool is_import = strcmp(run->source, "import") == 0;
    bool has_memory = out->devices && positions;
    for (size_t i = 0; has_memory && i < run->kernel_count; i++) {
        if ((is_profile && run->kernels[i].process < 0) ||
            (rf_run_is_prediction(run) && run->kernels[i].known_origin != RF_PREDICTED))
            continue;
        struct rf_group group = rf_group_of(plans, run, i);
        if (!merge && is_import && group.launches > 1)
            group = average_launch(group);
        out->seconds += rf_known_or(group.seconds, 0);
        has_memory =
            merge ? merge_or_append(out, positions, is_profile, &group) : append(out, &group);
    }
    json_decref(positions);
    return has_memory ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

void rf_groups_judge(struct rf_groups *groups, int device, const struct rf_roofs *roofs)
{
    for (size_t i = 0; i < groups->devices[device].count; i++) {
        struct rf_group *group = &groups->devices[device].items[i];
        rf_settle_assumed_path(group, &roofs->spec);
        group->verdict = rf_judge(group, roofs);
        /* A floor belongs to its roofs, and these may not be those that the prediction had. */
        if (rf_run_is_prediction(groups->run) && group->verdict.floor_s > 0) {
            group->seconds = group->verdict.floor_s;
            group->verdict = rf_judge(group, roofs);
        }
    }
}

bool rf_groups_get(const struct rf_groups *groups, int device, size_t position,
                   struct rf_group *out)
{
    if (position >= groups->devices[device].count)
        return false;
    *out = groups->devices[device].items[position];
    return true;
}

rf_path_set rf_groups_paths(const struct rf_groups *groups, int device)
{
    rf_path_set used = 0;
    struct rf_group group;
    for (size_t i = 0; rf_groups_get(groups, device, i, &group); i++)
        for (int path = 0; path < RF_PATH_COUNT; path++)
            if (rf_group_ops(&group, path, NULL) > 0)
                used |= RF_PATH_BIT(path);
    return used;
}

double rf_groups_seconds(const struct rf_groups *groups, int device)
{
    if (device < 0)
        return groups->seconds;
    double seconds = 0;
    for (size_t i = 0; i < groups->devices[device].count; i++)
        seconds += rf_known_or(groups->devices[device].items[i].seconds, 0);
    return seconds;
}

void rf_groups_free(struct rf_groups *groups)
{
    for (size_t i = 0; groups->devices && i < groups->run->device_count; i++)
        free(groups->devices[i].items);
    free(groups->devices);
}
