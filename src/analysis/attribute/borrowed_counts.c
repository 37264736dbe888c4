#include "analysis/attribute/borrowed_counts.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "catalog/counts.h"
#include "catalog/same_work.h"
#include "run/merge.h"

struct lender {
    struct rf_run *to;
    const struct rf_run *from;
    struct rf_plans plans;
    json_t *donors; /* lists of positions in `from`, by launch shape */
};

/* Profilers differ in how they space a name, and in whether it has a return type. */
static char *shape_key(const struct rf_kernel *k)
{
    char *key;
    if (asprintf(&key, "%s/%s/%s", k->name + (strncmp(k->name, "void ", 5) == 0 ? 5 : 0),
                 k->grid ? k->grid : "", k->block ? k->block : "") < 0)
        return NULL;
    char *end = key;
    for (const char *c = key; *c; c++)
        if (*c != ' ')
            *end++ = *c;
    *end = '\0';
    return key;
}

static bool has_counted(const struct rf_run *run, const struct rf_kernel *k)
{
    return k->process >= 0 && run->processes[k->process].counted_launches > 0;
}

static bool list_donors(struct lender *l)
{
    for (size_t i = 0; i < l->from->kernel_count; i++) {
        const struct rf_kernel *k = &l->from->kernels[i];
        if (l->from == l->to && !has_counted(l->from, k))
            continue;
        char *key = shape_key(k);
        if (key && !json_object_get(l->donors, key))
            json_object_set_new_nocheck(l->donors, key, json_array());
        const bool is_listed = key && json_array_append_new(json_object_get(l->donors, key),
                                                            json_integer((json_int_t)i)) == 0;
        free(key);
        if (!is_listed)
            return false;
    }
    return true;
}

static double mean_s(const struct rf_kernel *k)
{
    return k->seconds.value / k->launches;
}

static bool has_same_arguments(const struct rf_kernel *a, const struct rf_kernel *b)
{
    return a->fingerprint && b->fingerprint && strcmp(a->fingerprint, b->fingerprint) == 0;
}

/* Only then do durations say anything: another card, or Nsight Compute's clocks, change them. */
static bool is_timed_alike(const struct lender *l, const struct rf_kernel *donor,
                           const struct rf_kernel *k)
{
    return rf_run_is_profile(l->from) &&
           strcmp(l->from->devices[donor->device].name, l->to->devices[k->device].name) == 0;
}

static bool may_lend(const struct lender *l, const struct rf_kernel *donor,
                     const struct rf_kernel *k)
{
    if (donor->counters.count == 0 || !(donor->launches > 0))
        return false;
    if (!is_timed_alike(l, donor, k))
        return l->from != l->to;
    return !(fabs(donor->shared_bytes - k->shared_bytes) > 0) &&
           rf_durations_agree(mean_s(donor), mean_s(k));
}

static const struct rf_kernel *donor_at(const struct lender *l, const json_t *donors, size_t i)
{
    return &l->from->kernels[json_integer_value(json_array_get(donors, i))];
}

/* Launches with the same arguments, where there are any, speak for the kernel. Those
 * that do must agree. */
static const struct rf_kernel *choose_donor(const struct lender *l, const json_t *donors,
                                            const struct rf_kernel *k)
{
    bool knows_arguments = false;
    for (size_t i = 0; i < json_array_size(donors); i++)
        knows_arguments |= has_same_arguments(donor_at(l, donors, i), k);
    const struct rf_kernel *best = NULL;
    for (size_t i = 0; i < json_array_size(donors); i++) {
        const struct rf_kernel *donor = donor_at(l, donors, i);
        if ((knows_arguments && !has_same_arguments(donor, k)) || !may_lend(l, donor, k))
            continue;
        if (best &&
            !rf_work_agrees(&best->counters, best->launches, &donor->counters, donor->launches))
            return NULL;
        if (!best || fabs(mean_s(donor) - mean_s(k)) < fabs(mean_s(best) - mean_s(k)))
            best = donor;
    }
    return best;
}

/* Another chip's counters have other names, so what they mean is carried over. */
static bool lend_as_work(const struct lender *l, const struct rf_kernel *donor, struct rf_kernel *k)
{
    const struct rf_counts counts =
        rf_counts_evaluate(&l->plans, &l->from->devices[donor->device], &donor->counters, 0);
    if (counts.tensor == RF_TENSOR_UNCOUNTED || rf_counts_lack_ops(&counts, donor->seconds.value))
        return false;
    const double scale = k->launches / donor->launches;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        k->known.ops[path] = scale * counts.work.ops[path];
    k->known.bytes[RF_DRAM] = scale * counts.work.bytes[RF_DRAM];
    k->known_origin = RF_EXTRAPOLATED;
    return true;
}

static bool lend(const struct lender *l, const struct rf_kernel *donor, struct rf_kernel *k)
{
    if (is_timed_alike(l, donor, k)) {
        k->counters =
            rf_counters_scaled(&l->to->arena, &donor->counters, k->launches / donor->launches);
        k->counters_origin = RF_EXTRAPOLATED;
    } else if (!lend_as_work(l, donor, k)) {
        return false;
    }
    k->uncounted = NULL;
    return true;
}

static bool lend_all(const struct lender *l, size_t *lent)
{
    for (size_t i = 0; i < l->to->kernel_count; i++) {
        struct rf_kernel *k = &l->to->kernels[i];
        if (k->counters.count > 0 || k->known_origin != RF_NO_ORIGIN ||
            k->role == RF_COMMUNICATES || (l->from == l->to && has_counted(l->to, k)))
            continue;
        char *key = shape_key(k);
        if (!key)
            return false;
        const struct rf_kernel *donor = choose_donor(l, json_object_get(l->donors, key), k);
        free(key);
        *lent += donor && lend(l, donor, k);
    }
    return !l->to->arena.exhausted;
}

enum rf_status rf_lend_counts(struct rf_run *to, const struct rf_run *from, size_t *lent,
                              struct rf_error *err)
{
    struct lender l = {.to = to, .from = from, .donors = json_object()};
    enum rf_status status = rf_plans_load(&l.plans, err);
    if (status == RF_OK && !(list_donors(&l) && lend_all(&l, lent)))
        status = RF_FAIL_NO_MEMORY(err);
    json_decref(l.donors);
    rf_plans_free(&l.plans);
    return status;
}
