/* Claims that differ only in their number of cards: how they scale, and where they disagree. */

#include "claims/judge.h"

static const double most_likely_efficiency = 1.1;

struct member {
    struct rf_case *c;
    double gpus;
    char key[3 * RF_JOINED_BYTES];
};

/* Training usually grows its batch with its cards, so there the batch is no part of the key. */
static struct member member_of(struct rf_case *c)
{
    const struct rf_context *context = &c->claim->context;
    const double *settings = context->settings;
    char subject[RF_JOINED_BYTES];
    rf_text_simplify(context->subject, subject);
    struct member m = {.c = c, .gpus = settings[RF_GPUS]};
    RF_FORMAT(m.key, "%s|%s|%s|%d|%d|%d|%g|%g|%g|%g|%g", c->spec ? c->spec->id : context->card.text,
              subject, context->precision ? context->precision : "", c->claim->figure.measure,
              context->tags[RF_PHASE] == RF_PREFILL, context->tags[RF_SCOPE] == RF_PER_USER,
              settings[RF_WEIGHT_BITS], settings[RF_SEQ], settings[RF_PROMPT], settings[RF_OUTPUT],
              context->tags[RF_WORKLOAD] == RF_INFERENCE
                  ? rf_known_or(settings[RF_BATCH], settings[RF_USERS])
                  : 0);
    return m;
}

static int by_key_and_size(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    const int order = strcmp(a->key, b->key);
    if (order != 0 || a->gpus != b->gpus)
        return order != 0 ? order : a->gpus < b->gpus ? -1 : 1;
    if (a->c->throughput != b->c->throughput)
        return a->c->throughput > b->c->throughput ? -1 : 1;
    return a->c < b->c ? -1 : 1;
}

static void flag(const struct member *fewer, const struct member *more, struct rf_phrase how)
{
    const struct member *const pair[] = {fewer, more};
    for (int i = 0; i < 2; i++) {
        pair[i]->c->figures.contradicts_line = (double)pair[1 - i]->c->claim->line;
        rf_notes_add(pair[i]->c->arena, &pair[i]->c->notes,
                     "CONTRADICTION between lines %ld and %ld: %s", fewer->c->claim->line,
                     more->c->claim->line, how.text);
    }
}

static void check_neighbours(const struct member *fewer, const struct member *more)
{
    const struct rf_claim *a = fewer->c->claim;
    const struct rf_claim *b = more->c->claim;
    const bool is_slower = more->c->throughput < fewer->c->throughput;
    const bool ends_sooner = b->time_to_train_s < a->time_to_train_s;
    const bool ends_later = b->time_to_train_s > a->time_to_train_s;
    if (is_slower)
        flag(fewer, more,
             rf_phrase("%.0f cards (%s) are slower than %.0f (%s)%s", more->gpus, b->figure.text,
                       fewer->gpus, a->figure.text,
                       ends_sooner ? ", though their time to train is shorter" : ""));
    else if (ends_later)
        flag(fewer, more,
             rf_phrase("%.0f cards have the higher throughput, yet take longer to train (%.4g min) "
                       "than %.0f (%.4g min)",
                       more->gpus, b->time_to_train_s / 60, fewer->gpus, a->time_to_train_s / 60));
}

static void add_scaling(const struct member *base, const struct member *m)
{
    const double factor = m->gpus / base->gpus;
    const double speedup = m->c->throughput / base->c->throughput;
    m->c->figures.scaling_efficiency = speedup / factor;
    m->c->figures.scaled_from_gpus = base->gpus;
    if (factor > 1 && speedup >= 1 && speedup <= factor)
        m->c->figures.serial_fraction = (1 / speedup - 1 / factor) / (1 - 1 / factor);
    if (speedup > most_likely_efficiency * factor)
        rf_notes_add(m->c->arena, &m->c->notes,
                     "it scales better than linearly, so something else differs between the rows");
}

/* The members are in order of size, and the fastest of each size leads. */
static void compare_series(const struct member *first, const struct member *end)
{
    const struct member *leader = first;
    for (const struct member *m = first; m < end && first->gpus < end[-1].gpus; m++) {
        add_scaling(first, m);
        if (m->gpus > leader->gpus) {
            check_neighbours(leader, m);
            leader = m;
        }
    }
}

enum rf_status rf_compare_scales(struct rf_case *cases, size_t count, struct rf_error *err)
{
    struct member *members = calloc(count + 1, sizeof *members);
    RF_NEED_MEMORY(members, err);
    struct member *end = members;
    RF_EACH (c, cases, count)
        if (c->throughput > 0 && c->claim->context.settings[RF_GPUS] > 0 &&
            (c->claim->context.subject[0] || c->model))
            *end++ = member_of(c);
    qsort(members, (size_t)(end - members), sizeof *members, by_key_and_size);
    for (const struct member *first = members, *next = members; first < end; first = next) {
        while (next < end && strcmp(next->key, first->key) == 0)
            next++;
        compare_series(first, next);
    }
    free(members);
    return RF_OK;
}
