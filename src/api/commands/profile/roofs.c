/* Where a profile's roofs come from: --roofs, the cache, or a quick bench beforehand. */
#include "analysis/target_card.h"
#include "api/commands/profile/profiling.h"
#include "base/say.h"
#include "bench/bench.h"
#include "profile/roof_cache.h"
#include "run/merge.h"
#include "run/redact.h"

static enum rf_status find_or_measure(struct rf_run **bench, struct rf_error *err)
{
    const struct rf_bench_options options = {.is_quick = true,
                                             .skips_counting = true,
                                             .paths = RF_ALL_PATHS,
                                             .seed = 1,
                                             .timeout_s = 60};
    struct rf_device device;
    struct rf_versions versions;
    RF_TRY(rf_bench_identify(options.device, options.timeout_s, &device, &versions, err));
    if ((*bench = rf_roof_cache_load(&device, versions.driver)))
        return RF_OK;
    /* A bench would slow that process, take memory that it may need, and measure half a card. */
    if (device.other_processes > 0)
        return RF_FAIL(err, RF_ERR_UNAVAILABLE,
                       "another process is using the card, so the datasheet stands in");
    RF_NEED_MEMORY(*bench = rf_run_new(), err);
    rf_say("rafter: measuring this card's roofs first, once; --no-bench skips that");
    RF_TRY(rf_bench_run(&options, *bench, err));
    RF_TRY(rf_roofs_vet(*bench, err));
    if (rf_roof_cache_store(*bench, err) != RF_OK)
        rf_say("warning: the roofs are not kept for next time: %s", err->message);
    return RF_OK;
}

struct rf_run *rf_roofs_of_first_card(void)
{
    struct rf_run *bench = NULL;
    struct rf_error err;
    /* Starting a worker resets it, and the command must inherit what we were given. */
    struct sigaction on_child;
    sigaction(SIGCHLD, NULL, &on_child);
    const enum rf_status status = find_or_measure(&bench, &err);
    sigaction(SIGCHLD, &on_child, NULL);
    if (status == RF_OK)
        return bench;
    rf_say("warning: no measured roofs: %s", err.message);
    rf_run_free(bench);
    return NULL;
}

static bool is_same_model(const struct rf_device *a, const struct rf_device *b)
{
    return strcmp(a->name, b->name) == 0 && !(fabs(a->power_limit_w - b->power_limit_w) > 0);
}

/* Within one job, cards of one model should be judged alike. */
static struct rf_run *cached_for(const struct rf_run *profile, const struct rf_device *device)
{
    struct rf_run *cached = rf_roof_cache_load(device, profile->versions.driver);
    for (size_t i = 0; i < profile->device_count && !cached; i++)
        if (is_same_model(&profile->devices[i], device))
            cached = rf_roof_cache_load(&profile->devices[i], profile->versions.driver);
    return cached;
}

enum rf_status rf_profiling_make_run(struct rf_request *request, struct rf_run *run,
                                     struct rf_error *err)
{
    struct rf_profiling *profiling = request->own;
    const struct rf_run *given = request->references.roofs;
    const struct rf_run *first_card = profiling->first_card_roofs;
    RF_TRY(rf_profile_to_run(&profiling->profile, run, err));
    for (int i = 0; i < (int)run->device_count; i++) {
        const struct rf_device *device = &run->devices[i];
        /* A run keeps no trace of the model that its roofs came from, so they must be its own. */
        struct rf_device as_given = *device;
        if (request->redacts)
            rf_device_redact(&as_given);
        const int source = given ? rf_card_with_roofs_for(given, &as_given) : -1;
        if (given && source < 0)
            rf_say("warning: --roofs is from %s, and is not used for %s: the model or the power "
                   "limit differs",
                   given->devices[0].name, device->name);
        RF_AUTO(rf_run_release)
        struct rf_run *own = source >= 0 ? rf_run_of_card(given, source) : cached_for(run, device);
        const struct rf_run *bench = own;
        if (!bench && first_card && is_same_model(&first_card->devices[0], device))
            bench = first_card;
        if (bench)
            RF_TRY(rf_run_adopt_roofs(run, i, bench, err));
    }
    return rf_references_give_work(request, run, err);
}
