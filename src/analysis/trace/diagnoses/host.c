/* A card that waits for its host, and the ranks that wait for that card. */
#include "analysis/ranks.h"
#include "analysis/trace/diagnoses/subject.h"
#include "analysis/trace/folded_tree.h"
#include "analysis/trace/gaps.h"
#include "base/hash_table.h"

enum cause { LOADING, SYNCHRONISING, TRANSFERRING, PAUSING, LAUNCHING, CAUSE_COUNT };

/* Late gaps of one lane, or of all. */
struct lateness {
    double by_cause_s[CAUSE_COUNT];
    double count; /* these leave loading out */
    double seconds;
    const char *place; /* where the host was for longest, or NULL */
    double place_s;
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

static struct lateness lateness_of(const struct rf_subject *s, const struct rf_lane *only)
{
    struct place {
        UT_hash_handle hh;
        double seconds;
    } *places = NULL;
    struct lateness late = {0};
    RF_EACH (gap, s->run->gaps, s->run->gap_count) {
        if (gap->cause != RF_HOST_LATE || (rf_settings_of(s, gap->scope) & RF_IS_LEFT_OUT) ||
            (only && (gap->process != only->process || gap->device != only->device)))
            continue;
        const enum cause cause = cause_of(s, gap);
        late.by_cause_s[cause] += gap->seconds;
        if (cause == LOADING)
            continue;
        late.count += gap->count;
        late.seconds += gap->seconds;
        const char *name = rf_arena_shared_text(s->arena, place_of(s->run, gap->scope).text);
        struct place *place = name ? RF_ITEM_FOR(s->arena, places, name, strlen(name)) : NULL;
        if (place)
            place->seconds += gap->seconds;
        if (place && place->seconds > late.place_s) {
            late.place = name;
            late.place_s = place->seconds;
        }
    }
    HASH_CLEAR(hh, places);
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
    [SYNCHRONISING] = {"synchronising", "The host stops to read results",
                       "in operators that wait for the card",
                       "Keep such values on the card, or read them only every so many steps. "
                       "`torch.cuda.set_sync_debug_mode(1)` finds the lines."},
    [TRANSFERRING] = {"blocking-copies", "The host stops to copy", "in long copies",
                      "Copy from pinned memory with `non_blocking=True`, a step ahead."},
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
    if (cause != LOADING && late->place_s > 0.15 * late->seconds)
        RF_APPEND(parts.text, "; ",
                  rf_phrase("%s in %s", RF_TIME(late->place_s / cards), rf_quoted(late->place).text)
                      .text);
    return *parts.text ? rf_phrase(" (%s)", parts.text) : parts;
}

static void add_synchronising(const struct rf_subject *s, enum cause cause, struct rf_diagnosis *d)
{
    const char *name = cause == LAUNCHING || cause == PAUSING ? synchronising_operator(s) : NULL;
    if (name)
        rf_add_evidence(
            d, "%s also makes the host wait for the card and lose its lead, so call it less often.",
            rf_quoted(name).text);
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

    const struct lateness late = lateness_of(s, rank->lane);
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
    add_synchronising(s, cause, &d);
    if (!rf_offer(s, &d))
        return false;
    s->waits_claimed_s = fmin(collectives->total.for_late_s, s->all.exposed_s) / s->cards;
    return true;
}

void rf_diagnose_host(struct rf_subject *s)
{
    if (offer_late_rank(s))
        return;
    const struct lateness late = lateness_of(s, NULL);
    const double loading_s = fmin(late.by_cause_s[LOADING], s->all.late_s);
    struct rf_diagnosis d = diagnosis_of(s, LOADING);
    d.saving_s = loading_s / s->cards;
    rf_add_evidence(&d, "It is idle for %s while the host is in the data loader.",
                    rf_time_per_card(s, loading_s).text);
    rf_offer(s, &d);

    const enum cause cause = main_cause(&late, SYNCHRONISING);
    const double late_s = s->all.late_s - loading_s;
    d = diagnosis_of(s, cause);
    d.saving_s = late_s / s->cards;
    rf_add_evidence(&d, "Idling takes %s, and %s of that ends with a late launch%s.",
                    rf_time_per_card(s, s->all.idle_s).text, RF_TIME(d.saving_s),
                    where(&late, cause, s->cards).text);
    if (cause == LAUNCHING)
        rf_add_evidence(&d, "The gaps average %s.", RF_TIME(late.seconds / late.count));
    add_synchronising(s, cause, &d);
    rf_offer(s, &d);
}
