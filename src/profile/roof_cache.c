#include "profile/roof_cache.h"

#include <sys/stat.h>

#include "base/input.h"
#include "catalog/devices.h"
#include "fleet/measured_cards.h"
#include "run/file.h"

/* False if the user has no home, or the card no UUID. */
static bool cache_path(const struct rf_device *device, const char *driver, char out[PATH_MAX])
{
    char key[192];
    RF_FORMAT(key, "%s_%s_%.0fW", device->uuid, driver, rf_known_or(device->power_limit_w, 0));
    for (char *c = key; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-.", *c))
            *c = '_';
    const char *cache = getenv("XDG_CACHE_HOME");
    const bool has_cache = cache && *cache == '/';
    const char *root = has_cache ? cache : getenv("HOME");
    if (!root || *root != '/' || !device->uuid[0])
        return false;
    rf_format(out, PATH_MAX, "%s%s/rafter/roofs/%s.json", root, has_cache ? "" : "/.cache", key);
    return true;
}

/* fleet has no floors for a card outside the catalogue, but its pins' rate is known. Power limits
 * leave DRAM nearly alone, so a low rate there means a neighbour or a fault. */
static enum rf_status check_dram(const struct rf_run *bench, struct rf_error *err)
{
    const double least_share = 0.7;
    double best = RF_UNKNOWN;
    RF_EACH (m, bench->measurements, bench->measurement_count)
        if (m->rung == RF_RUNG_BANDWIDTH && m->level == RF_DRAM)
            best = fmax(best, m->rate.value);
    if (bench->incomplete || !rf_is_known(best))
        return RF_FAIL(err, RF_ERR_CHECK, "the bench run is incomplete");
    struct rf_spec spec;
    RF_TRY(rf_catalog_identify(&bench->devices[0], &spec, err));
    if (best < least_share * spec.dram_bytes_per_s)
        return RF_FAIL(err, RF_ERR_CHECK,
                       "DRAM reached only %.0f%% of its datasheet rate; is another process using "
                       "the card?",
                       100 * best / spec.dram_bytes_per_s);
    return RF_OK;
}

enum rf_status rf_roofs_vet(const struct rf_run *bench, struct rf_error *err)
{
    RF_TRY(check_dram(bench, err));
    RF_EACH (m, bench->measurements, bench->measurement_count)
        if (m->outcome == RF_INVALID && m->level != RF_PEER)
            return RF_FAIL(err, RF_ERR_CHECK, "%s: %s", m->name, m->rate.reason);
    struct rf_measured_cards judged;
    enum rf_status status = rf_measured_cards_judge(&bench, 1, NULL, &judged, err);
    if (status == RF_OK && judged.cards[0].worth < RF_OF_THAT_LIMIT)
        status = RF_FAIL(err, RF_ERR_CHECK, "%s", judged.cards[0].doubt);
    free(judged.cards);
    return status;
}

static bool is_same_probe(const struct rf_measurement *a, const struct rf_measurement *b)
{
    return a->outcome == RF_MEASURED && b->outcome == RF_MEASURED &&
           strcmp(a->name, b->name) == 0 &&
           strcmp(a->shape ? a->shape : "", b->shape ? b->shape : "") == 0;
}

/* If another roof gained more than the worst one lost, the kept run is the doubtful one. */
static enum rf_status check_not_slower(const struct rf_run *bench, const struct rf_run *kept,
                                       const char *path, struct rf_error *err)
{
    const double ordinary_spread = 0.05;
    const struct rf_measurement *worst = NULL;
    double least = 1 - ordinary_spread;
    double most = 1;
    RF_EACH (m, bench->measurements, bench->measurement_count) {
        const bool may_be_roof =
            !m->caveat && (m->rung == RF_RUNG_PEAK || m->rung == RF_RUNG_GEMM ||
                           (m->rung == RF_RUNG_BANDWIDTH && (int)m->level < RF_COUNTED_LEVELS));
        for (size_t j = 0; may_be_roof && j < kept->measurement_count; j++) {
            if (!is_same_probe(m, &kept->measurements[j]))
                continue;
            const double ratio = rf_ratio(m->rate.value, kept->measurements[j].rate.value);
            worst = ratio < least ? m : worst;
            least = fmin(least, ratio);
            most = fmax(most, ratio);
        }
    }
    if (!worst || least * most >= 1)
        return RF_OK;
    return RF_FAIL(err, RF_ERR_CHECK,
                   "%s is %.0f%% slower than in the run that is kept; delete %s if the card has "
                   "changed",
                   worst->name, 100 * (1 - least), path);
}

enum rf_status rf_roof_cache_store(const struct rf_run *bench, struct rf_error *err)
{
    char path[PATH_MAX];
    if (!cache_path(&bench->devices[0], bench->versions.driver, path))
        return RF_FAIL(err, RF_ERR_SYSTEM, "neither XDG_CACHE_HOME nor HOME is set");
    RF_AUTO(rf_run_release)
    struct rf_run *kept = rf_roof_cache_load(bench->devices, bench->versions.driver);
    if (kept)
        RF_TRY(check_not_slower(bench, kept, path, err));
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700); /* a failure shows when saving */
        *slash = '/';
    }
    return rf_run_save(bench, path, err);
}

struct rf_run *rf_roof_cache_load(const struct rf_device *device, const char *driver)
{
    char path[PATH_MAX];
    RF_AUTO(rf_input_close)
    FILE *file = cache_path(device, driver, path) ? fopen(path, "re") : NULL;
    struct rf_error ignored;
    struct rf_run *bench = file ? rf_run_new() : NULL;
    if (bench && rf_run_read(file, bench, &ignored) == RF_OK &&
        rf_roofs_vet(bench, &ignored) == RF_OK)
        return bench;
    rf_run_free(bench);
    return NULL;
}
