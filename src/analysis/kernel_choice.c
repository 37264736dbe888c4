#include "analysis/kernel_choice.h"

#include "base/nearest_name.h"
#include "run/kernel_key.h"

bool rf_kernel_is_chosen(const struct rf_kernel_choice *choice, const char *name)
{
    return !choice || regexec(&choice->regex, name, 0, NULL, 0) == 0;
}

/* A name that was pasted has brackets and stars, which mean something else in a pattern. */
static int likeness_of(const char *name, const char *pattern)
{
    static const char between_words[] = " <>(),:*&[]";
    if (strcasestr(name, pattern))
        return INT_MAX;
    struct rf_nearest nearest = {.wanted = pattern};
    while (*name) {
        const size_t length = strcspn(name, between_words);
        if (length > 0)
            rf_nearest_offer(&nearest, rf_phrase("%.*s", (int)length, name).text);
        name += length + strspn(name + length, between_words);
    }
    return nearest.names[0] ? (int)(strlen(pattern) - nearest.distance) : 0;
}

static void offer(struct rf_kernel_choice *choice, struct rf_suggested_kernel next)
{
    RF_EACH (kept, choice->suggested, RF_SUGGESTED_KERNELS)
        if (kept->name && strcmp(kept->name, next.name) == 0)
            return;
    RF_EACH (kept, choice->suggested, RF_SUGGESTED_KERNELS) {
        if (next.name && (!kept->name || next.likeness > kept->likeness ||
                          (next.likeness == kept->likeness && next.seconds > kept->seconds))) {
            const struct rf_suggested_kernel displaced = *kept;
            *kept = next;
            kept->name = rf_arena_shared_text(&choice->arena, next.name);
            next = displaced;
        }
    }
}

static bool is_reported(const struct rf_run *run, const struct rf_kernel *k)
{
    return !k->is_probe || rf_run_has_own_measurements(run);
}

static void suggest(struct rf_kernel_choice *choice, const struct rf_run *run)
{
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map by_name = {0};
    RF_EACH (k, run->kernels, run->kernel_count) {
        double *seconds = rf_kernel_map_at(&by_name, rf_kernel_key(k, RF_BY_NAME), sizeof *seconds);
        if (seconds)
            *seconds += rf_known_or(k->seconds.value, 0);
    }
    RF_EACH (k, run->kernels, run->kernel_count) {
        double *seconds = rf_kernel_map_find(&by_name, rf_kernel_key(k, RF_BY_NAME));
        if (!seconds || !rf_is_known(*seconds) || !is_reported(run, k))
            continue;
        offer(choice, (struct rf_suggested_kernel){k->name, likeness_of(k->name, choice->pattern),
                                                   *seconds});
        *seconds = RF_UNKNOWN; /* it has been offered */
    }
}

static void add(struct rf_kernel_sum *sum, const struct rf_kernel *k)
{
    sum->launches += k->launches;
    sum->seconds += rf_known_or(k->seconds.value, 0);
}

void rf_kernel_choice_tally(struct rf_kernel_choice *choice, const struct rf_run *run)
{
    if (!choice)
        return;
    RF_EACH (k, run->kernels, run->kernel_count) {
        if (!is_reported(run, k))
            continue;
        add(&choice->all, k);
        if (rf_kernel_is_chosen(choice, k->name))
            add(&choice->chosen, k);
    }
    if (choice->chosen.launches == 0)
        suggest(choice, run);
}

void rf_kernel_choice_free(struct rf_kernel_choice *choice)
{
    regfree(&choice->regex);
    rf_arena_free(&choice->arena);
}
