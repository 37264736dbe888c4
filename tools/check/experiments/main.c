/* Runs one experiment on the first card. gpu-check calls it, and gives it its time limit. */
#include <stdlib.h>
#include <string.h>

#include "lab.h"

enum { MOST_WORDS = 2 };

/* Every counter of each plan, by compute capability, for Nsight Compute. It needs no card. */
static enum rf_status list_metrics(struct lab *lab, char **words)
{
    (void)lab;
    (void)words;
    json_t *lists = json_object();
    for (const struct rf_plan *p = rf_plans(); p->name; p++) {
        const struct rf_metric_list *metrics = &p->sets.metrics;
        const struct rf_phrase capability =
            rf_phrase("%d.%d", p->sm_version / 10, p->sm_version % 10);
        /* Turing has a plan with tensor cores and one without. */
        if (json_array_size(json_object_get(lists, capability.text)) > metrics->count)
            continue;
        json_t *names = json_array();
        for (size_t i = 0; i < metrics->count; i++)
            json_array_append_new(names, json_string(metrics->names[i]));
        json_object_set_new(lists, capability.text, names);
    }
    lab_print(lists);
    return RF_OK;
}

static const struct experiment {
    const char *name;
    const char *choices[MOST_WORDS]; /* for each argument, with a bar before and after each */
    enum rf_status (*run)(struct lab *lab, char **words);
} experiments[] = {
    {"replay-cost", {"|user|one-pass|all-passes|graph|", "|1|90|"}, replay_cost},
    {"pinned-writes", {"|user|kernel|"}, pinned_writes},
    {"tracing", {"|paused|unpaused|", "|fresh|kept|"}, tracing_beside_counts},
    {"count-once", {NULL}, count_once},
    {"denial", {NULL}, denial},
    {"sass-counts", {"|before|after|"}, sass_counts},
    {"probe-sets", {"|auto|user|"}, probe_sets},
    {"cached-copies", {NULL}, cached_copies},
    {"list-metrics", {NULL}, list_metrics},
};

static bool accepts(const struct experiment *experiment, char **words)
{
    if (!*words || strcmp(*words++, experiment->name) != 0)
        return false;
    for (size_t i = 0; i < MOST_WORDS && experiment->choices[i]; i++)
        if (!*words || !strstr(experiment->choices[i], rf_phrase("|%s|", *words++).text))
            return false;
    return !*words;
}

static void print_usage(void)
{
    for (size_t i = 0; i < RF_COUNT(experiments); i++) {
        fprintf(stderr, "%s experiments %s", i == 0 ? "usage:" : "      ", experiments[i].name);
        for (size_t j = 0; j < MOST_WORDS && experiments[i].choices[j]; j++) {
            const char *choices = experiments[i].choices[j];
            fprintf(stderr, " %.*s", (int)strlen(choices) - 2, choices + 1);
        }
        fputc('\n', stderr);
    }
}

static enum rf_status run(const struct experiment *experiment, struct lab *lab, char **words)
{
    RF_TRY(rf_set_catalog_load(&lab->catalog, lab->err));
    return experiment->run(lab, words);
}

int main(int argc, char **argv)
{
    static struct rf_error err;
    static struct lab lab = {.err = &err};
    const struct experiment *chosen = NULL;
    for (size_t i = 0; i < RF_COUNT(experiments) && argc > 1; i++)
        if (accepts(&experiments[i], argv + 1))
            chosen = &experiments[i];
    if (!chosen) {
        print_usage();
        return 2;
    }
    const enum rf_status status = run(chosen, &lab, argv + 2);
    if (status != RF_OK) {
        lab_print(json_pack("{s:o?}", "error", lab_text(err.message)));
        fprintf(stderr, "%s: %s\n", chosen->name, err.message);
    }
    lab_close(&lab);
    return status != RF_OK;
}
