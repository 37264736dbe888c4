/* A card that waits for its host, and the ranks that wait for that card. */
#include "analysis/ranks.h"
#include "analysis/trace/diagnoses/subject.h"
#include "analysis/trace/folded_tree.h"
#include "analysis/trace/gaps.h"
#include "base/hash_table.h"

enum cause { LOADING, SYNCHRONISING, TRANSFERRING, PAUSING, LAUNCHING, CAUSE_COUNT };

enum {
    ANY_CAUSE = (1 << CAUSE_COUNT) - 1,
    WAITS_FOR_CARD = 1 << SYNCHRONISING | 1 << TRANSFERRING,
};

struct longest {
    const char *name; /* or NULL */
    double seconds;
};

/* Late gaps of one lane, or of all. */
struct lateness {
    double by_cause_s[CAUSE_COUNT];
    double count; /* these leave loading out */
    double seconds;
    double owed_s;        /* to calls that blocked */
    struct longest place; /* where the host was */
    struct longest blocker;
};

static enum cause cause_of(const struct rf_subject *s, const struct rf_gap *gap)
{
    const double pause_s = 1e-3; /* no launch takes so long */
    const unsigned settings = rf_settings_of(s, gap->scope);
    const bool is_long = gap->seconds > pause_s * gap->count;
    if (settings & RF_IN_LOADER)
        return LOADING;
    if (settings & RF_IN_SYNCHRONISING)
        return SYNCHRONISING;
    if (is_long)
        return settings & RF_IN_TRANSFER ? TRANSFERRING : PAUSING;
    return LAUNCHING;
}

/* As the table of gaps names it, but with a module's class for all of its instances. */
static struct rf_phrase place_of(const struct rf_run *run, int scope)
{
    const struct rf_scope *place = NULL;
    for (; scope >= 0 && run->scopes[scope].kind != RF_SCOPE_STEP;
         scope = run->scopes[scope].parent) {
        place = &run->scopes[scope];
        if (place->kind != RF_SCOPE_OPERATOR)
            break;
    }
    const char *name = place && place->name ? place->name : "";
    struct rf_phrase room;
    if (place && place->kind == RF_SCOPE_MODULE)
        name = rf_module_class(name, room.text, sizeof room.text);
    return rf_phrase("%s", name);
}

static enum cause cause_of_blocking(const struct rf_subject *s, const struct rf_gap *gap)
{
    const unsigned settings = rf_settings_of(s, gap->blocked_in);
    const bool copies = (settings & RF_IN_TRANSFER) || rf_name_has(gap->blocked_by, "Memcpy");
    return copies && !(settings & RF_IN_SYNCHRONISING) ? TRANSFERRING : SYNCHRONISING;
}

/* As "`cudaStreamSynchronize` in `aten::to`": the operator that the program itself called. */
static struct rf_phrase blocker_of(const struct rf_run *run, const struct rf_gap *gap)
{
    struct rf_phrase place = place_of(run, gap->blocked_in);
    for (int at = gap->blocked_in; at >= 0 && run->scopes[at].kind == RF_SCOPE_OPERATOR;
         at = run->scopes[at].parent)
        if (rf_name_has(run->scopes[at].name, "aten::"))
            RF_COPY(place.text, run->scopes[at].name);
    return rf_phrase("%s%s%s", rf_quoted(gap->blocked_by).text, *place.text ? " in " : "",
                     *place.text ? rf_quoted(place.text).text : "");
}

struct named_time {
    UT_hash_handle hh;
    double seconds;
};

static void add_to(struct rf_arena *arena, struct named_time **all, const char *name,
                   double seconds, struct longest *longest)
{
    struct named_time *total = RF_ITEM_FOR(arena, *all, name, strlen(name));
    if (total)
        total->seconds += seconds;
    if (total && total->seconds > longest->seconds)
        *longest = (struct longest){total->hh.key, total->seconds};
}

/* Of the `causes`, which has a bit for each. A loader's gaps stay the loader's, whatever lead would
 * have hidden them. */
static struct lateness lateness_of(const struct rf_subject *s, const struct rf_lane *only,
                                   unsigned causes)
{
    struct named_time *places = NULL;
    struct named_time *blockers = NULL;
    struct lateness late = {0};
    RF_EACH (gap, s->run->gaps, s->run->gap_count) {
        if (gap->cause != RF_HOST_LATE || (rf_settings_of(s, gap->scope) & RF_IS_LEFT_OUT) ||
            (only && (gap->process != only->process || gap->device != only->device)))
            continue;
        const enum cause cause = cause_of(s, gap);
        if (cause == LOADING) {
            late.by_cause_s[cause] += gap->seconds;
            continue;
        }
        const enum cause blocking = cause_of_blocking(s, gap);
        const double owed_s = causes & 1U << blocking ? rf_owed_s(gap) : 0;
        const double own_s = causes & 1U << cause ? gap->seconds - rf_owed_s(gap) : 0;
        if (!(owed_s + own_s > 0))
            continue;
        late.by_cause_s[blocking] += owed_s;
        late.by_cause_s[cause] += own_s;
        late.count += gap->count * (owed_s + own_s) / gap->seconds;
        late.seconds += owed_s + own_s;
        late.owed_s += owed_s;
        add_to(s->arena, &places, place_of(s->run, gap->scope).text, owed_s + own_s, &late.place);
        if (owed_s > 0)
            add_to(s->arena, &blockers, blocker_of(s->run, gap).text, owed_s, &late.blocker);
    }
    HASH_CLEAR(hh, places);
    HASH_CLEAR(hh, blockers);
    return late;
}

/* One on a host's tensor waits for nothing. But the tree has only the scopes that gave a card work
 * or held a gap, so one that held no gap has read from the card. */
static const char *synchronising_operator(const struct rf_subject *s)
{
    bool *holds_gap = rf_arena_alloc(s->arena, s->run->scope_count * sizeof *holds_gap);
    RF_EACH (gap, s->run->gaps, holds_gap ? s->run->gap_count : 0)
        for (int at = gap->cause == RF_HOST_LATE ? gap->scope : -1; at >= 0 && !holds_gap[at];
             at = s->run->scopes[at].parent)
            holds_gap[at] = true;
    for (size_t i = 0; holds_gap && i < s->run->scope_count; i++)
        if (!holds_gap[i] && rf_synchronises(&s->run->scopes[i]) &&
            !(s->settings[i] & RF_IS_LEFT_OUT))
            return s->run->scopes[i].name;
    return NULL;
}

static bool has_operators_of(const struct rf_subject *s, const char *marks)
{
    RF_EACH (k, s->suspects, s->suspect_count)
        if (rf_name_has(k->credit->name, marks))
            return true;
    return false;
}

static const char *launching_remedy(const struct rf_subject *s)
{
    if (s->is_in_graphs)
        return "CUDA graphs are in use, so capture what still runs between them, or move it off "
               "the thread that launches.";
    if (has_operators_of(s, "vllm::"))
        return "Let vLLM replay CUDA graphs: leave `--enforce-eager` off, and capture batches of "
               "this size.";
    if (s->is_compiled)
        return "Launch less from Python: batch small operators, or replay them as a CUDA graph "
               "(`mode=\"reduce-overhead\"`).";
    return "Replay the step as a CUDA graph (in PyTorch, "
           "`torch.compile(mode=\"reduce-overhead\")`), or raise the batch size.";
}

static const struct {
    const char *kind;
    const char *title;
    const char *part; /* follows "chiefly" */
    const char *remedy;
} causes[CAUSE_COUNT] = {
    [LOADING] = {"data-loader", "The card waits for data", "in the data loader",
                 "Load ahead of the card: more `num_workers`, `pin_memory=True` and "
                 "`persistent_workers=True`, or less work for each sample."},
    [SYNCHRONISING] =
        {"synchronising", "The host stops to wait for the card", "in or after waits for the card",
         "Remove the wait: keep results on the card, or read them only every so many steps. "
         "`torch.cuda.set_sync_debug_mode(1)` finds the lines."},
    [TRANSFERRING] = {"blocking-copies", "The host stops to copy", "in or after copies that block",
                      "Remove the blocking copy: keep that tensor on the card, or copy it from "
                      "pinned memory with `non_blocking=True`. A CUDA graph cannot hold it."},
    [PAUSING] = {"idle", "The host pauses", "in gaps that average over 1 ms",
                 "Find what the host does then, such as starting up, loading, logging or "
                 "collecting garbage, and take it out of the loop. A `record_function` or NVTX "
                 "range around each part will name it."},
    [LAUNCHING] = {"launch-bound", "The host launches too slowly", NULL, NULL},
};

static enum cause main_cause(const struct lateness *late, enum cause first)
{
    enum cause most = first;
    for (enum cause cause = first; cause < CAUSE_COUNT; cause++)
        most = late->by_cause_s[cause] > late->by_cause_s[most] ? cause : most;
    return most;
}

static const char *overhead_caveat(const struct rf_run *run, enum cause cause)
{
    RF_EACH (scope, run->scopes, run->scope_count)
        if (scope->kind == RF_SCOPE_MODULE && cause != LOADING)
            return "But first record without `with_stack`, which slows the host greatly.";
    return cause == LAUNCHING ? "Profiling slows the host too, so check against a plain run."
                              : NULL;
}

static struct rf_diagnosis diagnosis_of(const struct rf_subject *s, enum cause cause)
{
    return (struct rf_diagnosis){causes[cause].kind,
                                 causes[cause].title,
                                 cause == LAUNCHING ? launching_remedy(s) : causes[cause].remedy,
                                 .caveat = overhead_caveat(s->run, cause),
                                 .is_of_host = true,
                                 .bounds = cause == LAUNCHING || cause == LOADING};
}

/* As " (10 ms in `forward`)". `cards` share its times. */
static struct rf_phrase where(const struct lateness *late, enum cause cause, double cards)
{
    struct rf_phrase parts = {""};
    if (cause != LAUNCHING)
        parts = rf_phrase("chiefly %s", causes[cause].part);
    if (cause != LOADING && late->place.name && *late->place.name &&
        late->place.seconds > 0.15 * late->seconds)
        RF_APPEND(parts.text, "; ",
                  rf_phrase("%s in %s", RF_TIME(late->place.seconds / cards),
                            rf_quoted(late->place.name).text)
                      .text);
    return *parts.text ? rf_phrase(" (%s)", parts.text) : parts;
}

static void add_blocking(const struct rf_subject *s, const struct lateness *late, enum cause cause,
                         double cards, struct rf_diagnosis *d)
{
    const bool is_notable = late->owed_s > 0.02 * late->seconds;
    if (is_notable && (WAITS_FOR_CARD & 1U << cause))
        rf_add_evidence(d,
                        "The host would have been ahead for %s of it, had it not waited for the "
                        "card before, above all in %s.",
                        RF_TIME(late->owed_s / cards), late->blocker.name);
    if (cause != LAUNCHING && cause != PAUSING)
        return;
    const char *name = is_notable ? NULL : synchronising_operator(s);
    if (is_notable || name)
        rf_add_evidence(d, "%s also makes the host wait for the card and lose its lead%s, so %s.",
                        name ? rf_quoted(name).text : late->blocker.name,
                        name ? "" : rf_phrase(" (%s in all)", RF_TIME(late->owed_s / cards)).text,
                        cause == LAUNCHING ? "remove that first: a CUDA graph cannot hold it"
                                           : "call it less often");
}

/* The host's being late and the others' waiting for it are one loss. */
static bool offer_late_rank(struct rf_subject *s)
{
    const struct rf_collectives *collectives = s->found.collectives;
    const struct rf_late_rank *rank = &collectives->late;
    if (!rank->lane)
        return false;
    const struct rf_card_time *own = &s->by_lane[rank->lane - s->found.lanes->items];
    const ptrdiff_t waiter = rank->waiter - s->found.lanes->items;
    const struct rf_card_time *other = &s->by_lane[waiter];
    const double wait_s = fmin(collectives->by_lane[waiter].for_late_s, other->exposed_s);
    if (!(own->late_s - other->late_s > 0.5 * wait_s))
        return false;

    const struct lateness late = lateness_of(s, rank->lane, ANY_CAUSE);
    const enum cause cause = main_cause(&late, LOADING);
    const struct rf_phrase name = rf_lane_name(s->run, s->found.lanes, rank->lane);
    const struct rf_phrase title = rf_phrase("The host of %s holds up the job", name.text);
    struct rf_diagnosis d = diagnosis_of(s, cause);
    d.kind = "late-host";
    d.title = title.text;
    d.saving_s = fmin(own->late_s, other->late_s + wait_s);
    rf_add_evidence(&d, "It starves its card for %s%s, and makes %s wait at least %s.",
                    RF_TIME(own->late_s), where(&late, cause, 1).text,
                    rf_lane_name(s->run, s->found.lanes, rank->waiter).text, RF_TIME(wait_s));
    add_blocking(s, &late, cause, 1, &d);
    if (!rf_offer(s, &d))
        return false;
    s->waits_claimed_s = fmin(collectives->total.for_late_s, s->all.exposed_s) / s->cards;
    return true;
}

static void offer_lateness(struct rf_subject *s, const struct lateness *all,
                           const struct lateness *part, double late_s)
{
    const enum cause cause = main_cause(part, SYNCHRONISING);
    struct rf_diagnosis d = diagnosis_of(s, cause);
    d.saving_s = late_s / s->cards;
    rf_add_evidence(&d, "Idling takes %s, and %s%s of that ends with a late launch%s.",
                    rf_time_per_card(s, s->all.idle_s).text,
                    part != all && cause >= PAUSING ? "another " : "", RF_TIME(d.saving_s),
                    where(part, cause, s->cards).text);
    if (cause == LAUNCHING)
        rf_add_evidence(&d, "The gaps average %s.", RF_TIME(part->seconds / part->count));
    add_blocking(s, all, cause, s->cards, &d);
    rf_offer(s, &d);
}

void rf_diagnose_host(struct rf_subject *s)
{
    if (offer_late_rank(s))
        return;
    const struct lateness late = lateness_of(s, NULL, ANY_CAUSE);
    const double loading_s = fmin(late.by_cause_s[LOADING], s->all.late_s);
    struct rf_diagnosis d = diagnosis_of(s, LOADING);
    d.saving_s = loading_s / s->cards;
    rf_add_evidence(&d, "It is idle for %s while the host is in the data loader.",
                    rf_time_per_card(s, loading_s).text);
    rf_offer(s, &d);

    /* Waits for the card have a remedy of their own, so they stand apart where they are most of it.
     */
    const double late_s = s->all.late_s - loading_s;
    const struct lateness waits = lateness_of(s, NULL, WAITS_FOR_CARD);
    const double waits_s = fmin(waits.seconds, late_s);
    if (!(waits_s > fmax(RF_LEAST_HOST_SHARE * s->all.wall_s, late_s / 2))) {
        offer_lateness(s, &late, &late, late_s);
        return;
    }
    const struct lateness others = lateness_of(s, NULL, ANY_CAUSE & ~WAITS_FOR_CARD);
    offer_lateness(s, &late, &others, late_s - waits_s);
    offer_lateness(s, &late, &waits, waits_s);
}
