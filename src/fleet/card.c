#include "fleet/card.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run/redact.h"

const char *const rf_fleet_verdict_names[RF_FLEET_VERDICT_COUNT] = {"pass", "inconclusive", "fail"};

const struct rf_problem_info rf_problems[RF_PROBLEM_COUNT] = {
    [RF_WRONG_ANSWER] = {"wrong-answer", RF_FAILS, RF_WORTHLESS,
                         "Take it out of service, and measure it again."},
    [RF_HUNG] = {"hung", RF_FAILS, RF_WORTHLESS, "Look for Xid lines in the host's `dmesg`."},
    [RF_DEAD] = {"dead", RF_FAILS, RF_WORTHLESS, "Run `rafter doctor` on the host."},
    [RF_PROBE_FAILED] = {"probe-failed", RF_FAILS, RF_OF_THAT_TIME,
                         "Run `rafter doctor` on the host."},
    [RF_MISMATCH] = {"mismatch", RF_FAILS, RF_OF_THE_CARD,
                     "Compare `nvidia-smi -q` with the order."},
    [RF_ECC_ERRORS] = {"ecc-errors", RF_FAILS, RF_OF_THAT_TIME,
                       "Read `nvidia-smi -q -d ECC,ROW_REMAPPER`."},
    [RF_CAPPED] = {"capped", RF_FAILS, RF_OF_THAT_LIMIT,
                   "An administrator can raise it with `nvidia-smi -pl`."},
    [RF_THROTTLING] = {"throttling", RF_FAILS, RF_OF_THAT_TIME,
                       "Check its cooling and its power supply."},
    [RF_NARROW_LINK] = {"narrow-link", RF_FAILS, RF_OF_THE_CARD, "Check its slot and riser."},
    [RF_SLOW] = {"slow", RF_FAILS, RF_OF_THAT_TIME,
                 "Remove the cause, if one shows, and measure again."},
    [RF_INCOMPLETE] = {"incomplete", RF_INCONCLUSIVE, RF_OF_THE_CARD, "Measure again."},
    [RF_NOT_JUDGED] = {"not-judged", RF_INCONCLUSIVE, RF_OF_THE_CARD,
                       "Give --expect a profile that fits."},
};

enum { TEXT_BYTES = 500 }; /* what a cell can show */

enum rf_status rf_fleet_new(const struct rf_fleet_options *options, struct rf_fleet **out,
                            struct rf_error *err)
{
    struct rf_fleet *fleet = *out = calloc(1, sizeof *fleet);
    if (!fleet)
        return RF_FAIL_NO_MEMORY(err);
    fleet->options = *options;
    if (options->sold)
        RF_TRY(rf_expectation_find(options->sold, &fleet->sold, err));
    return options->hosts_path ? rf_read_hosts(fleet, err) : RF_OK;
}

void rf_fleet_free(struct rf_fleet *fleet)
{
    if (!fleet)
        return;
    for (struct rf_variant *variant = fleet->variants; variant; variant = variant->hh.next)
        rf_expectation_free(&variant->own);
    HASH_CLEAR(hh, fleet->variants);
    HASH_CLEAR(hh, fleet->cohorts);
    rf_expectation_free(&fleet->sold);
    json_decref(fleet->hosts);
    rf_arena_free(&fleet->arena);
    free(fleet);
}

const char *rf_fleet_file_label(struct rf_fleet *fleet, const char *path)
{
    if (path && fleet->options.redacts)
        return rf_arena_shared_text(&fleet->arena, rf_file_alias(path).text);
    return rf_arena_shared_text(&fleet->arena,
                                path && *path == '/' ? path + fleet->common_folder_bytes : path);
}

void rf_fleet_gap(struct rf_fleet *fleet, const char *kind, const char *subject, const char *format,
                  ...)
{
    char reason[TEXT_BYTES];
    RF_FORMAT_ARGUMENTS(reason, format);
    struct rf_arena *arena = &fleet->arena;
    struct rf_gap *gaps = rf_arena_grow(arena, fleet->gaps, fleet->gap_count, sizeof *gaps);
    if (!gaps)
        return;
    if (strcmp(kind, "file") == 0)
        subject = rf_fleet_file_label(fleet, subject);
    gaps[fleet->gap_count++] =
        (struct rf_gap){kind, rf_arena_text(arena, subject), rf_arena_text(arena, reason)};
    fleet->gaps = gaps;
}

void rf_card_find(struct rf_fleet *fleet, struct rf_fleet_card *card, enum rf_problem problem,
                  rf_cause_set causes, const char *format, ...)
{
    char detail[TEXT_BYTES];
    RF_FORMAT_ARGUMENTS(detail, format);
    if (!card->findings[problem].detail)
        card->findings[problem] =
            (struct rf_finding){rf_arena_shared_text(&fleet->arena, detail), causes};
}

void rf_card_warn(struct rf_fleet *fleet, struct rf_fleet_card *card, const char *format, ...)
{
    char warning[TEXT_BYTES];
    RF_FORMAT_ARGUMENTS(warning, format);
    char all[TEXT_BYTES];
    rf_format(all, sizeof all, "%s", card->warning ? card->warning : "");
    rf_append(all, sizeof all, "; ", warning);
    card->warning = rf_arena_shared_text(&fleet->arena, all);
}

enum rf_problem rf_card_problem(const struct rf_fleet_card *card)
{
    int problem = 0;
    while (problem < RF_PROBLEM_COUNT && !card->findings[problem].detail)
        problem++;
    return problem;
}

enum rf_fleet_verdict rf_card_verdict(const struct rf_fleet_card *card)
{
    const enum rf_problem problem = rf_card_problem(card);
    /* A shared card's rates say little about the card. */
    if (problem == RF_SLOW &&
        card->findings[problem].causes == RF_CAUSE_BIT(RF_CAUSE_OTHER_PROCESS))
        return RF_INCONCLUSIVE;
    return problem == RF_PROBLEM_COUNT ? RF_PASSES : rf_problems[problem].verdict;
}

bool rf_card_has_gemm_floor(const struct rf_fleet_card *card)
{
    for (size_t i = 0; i < card->rate_count; i++)
        if (card->rates[i].cohort->path != RF_NO_PATH && card->rates[i].cohort->is_standard &&
            rf_is_known(card->rates[i].cohort->range.floor_per_s))
            return true;
    return card->reaches_gemm_floor;
}
