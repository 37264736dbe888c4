#include "analysis/renames.h"

#include "base/hash_table.h"
#include "run/kernel_key.h"
#include "run/work_kind.h"
#include "text/kernel_name.h"
#include "text/words.h"

enum { MOST_CANDIDATES = 256 }; /* on a side; with more, the runs are of other programs */

struct names {
    struct rf_named_kernel *items;
    size_t count;
};

static void join(struct rf_named_kernel *before, struct rf_named_kernel *after,
                 enum rf_kinship kinship)
{
    before->successor = after;
    before->kinship = kinship;
    after->has_predecessor = true;
}

static bool is_taken(const struct rf_named_kernel *name, int which)
{
    return which == RF_BEFORE ? name->successor || name->is_stated_gone : name->has_predecessor;
}

/* Whether only that run has the name, and it has no partner yet. */
static bool is_left(const struct rf_named_kernel *name, int which)
{
    return !name->sides[!which].kernel && !is_taken(name, which);
}

static bool is_spelt(struct rf_name_span span, struct rf_name_span text)
{
    return span.bytes == text.bytes && memcmp(span.start, text.start, span.bytes) == 0;
}

/* 3 for the whole name, 2 for its function, 1 for any part, and else 0. */
static int fit_of(const char *name, struct rf_name_span text)
{
    if (is_spelt((struct rf_name_span){name, strlen(name)}, text))
        return 3;
    const struct rf_kernel_name parts = rf_kernel_name_parse(name);
    if (is_spelt(parts.function, text) || is_spelt(parts.qualified, text))
        return 2;
    return memmem(name, strlen(name), text.start, text.bytes) != NULL;
}

static enum rf_status find_stated(struct names names, int which, struct rf_name_span text,
                                  struct rf_named_kernel **out, struct rf_error *err)
{
    int best = 1;
    size_t count = 0;
    RF_EACH (name, names.items, names.count) {
        const struct rf_kernel *kernel = name->sides[which].kernel;
        const int fit = kernel ? fit_of(kernel->name, text) : 0;
        if (fit < best)
            continue;
        count = fit > best ? 1 : count + 1;
        best = fit;
        *out = name;
    }
    const char *run = which == RF_BEFORE ? "earlier" : "later";
    const int bytes = (int)text.bytes;
    if (count == 0)
        return RF_FAIL(err, RF_ERR_INPUT, "--pair: the %s run has no timed kernel named '%.*s'",
                       run, bytes, text.start);
    if (count > 1)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--pair: '%.*s' fits %zu kernels of the %s run; give more of the name",
                       bytes, text.start, count, run);
    if (is_taken(*out, which))
        return RF_FAIL(err, RF_ERR_INPUT, "--pair: '%.*s' of the %s run is in two pairs", bytes,
                       text.start, run);
    return RF_OK;
}

/* A name may have an "=" of its own, as nvprof's `k<int=2>`, so each is tried. */
static enum rf_status join_stated(struct names names, const char *pair, struct rf_error *err)
{
    rf_error_set(err, "--pair takes OLD=NEW, as in gemm_naive=gemm_tiled; '%s' is not that", pair);
    for (const char *at = strchr(pair, '='); at && at > pair; at = strchr(at + 1, '=')) {
        const struct rf_name_span old = {pair, (size_t)(at - pair)};
        const struct rf_name_span new = {at + 1, strlen(at + 1)};
        struct rf_named_kernel *before = NULL;
        struct rf_named_kernel *after = NULL;
        if (find_stated(names, RF_BEFORE, old, &before, err) != RF_OK)
            continue;
        if (new.bytes == 0) {
            before->is_stated_gone = true;
            return RF_OK;
        }
        if (find_stated(names, RF_AFTER, new, &after, err) == RF_OK) {
            join(before, after, RF_STATED_PAIR);
            return RF_OK;
        }
    }
    return RF_ERR_INPUT;
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    for (;; a++, b++) {
        a += strspn(a, digits);
        b += strspn(b, digits);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* The names that begin alike, up to their template arguments. */
struct stem {
    struct rf_named_kernel *names[2];
    size_t counts[2];
};

static struct stem *stem_of(struct rf_kernel_map *stems, const struct rf_named_kernel *name)
{
    const char *text =
        name->sides[name->sides[RF_BEFORE].kernel ? RF_BEFORE : RF_AFTER].kernel->name;
    const size_t length = strcspn(text, "<");
    char *stem = rf_arena_alloc(&stems->arena, length + 1);
    return stem
               ? rf_kernel_map_at(stems, (struct rf_kernel_key){.name = memcpy(stem, text, length)},
                                  sizeof(struct stem))
               : NULL;
}

/* Tile sizes are often template arguments. A template is paired only if each run has it once. */
static enum rf_status join_templates(struct names names, struct rf_error *err)
{
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map stems = {0};
    RF_EACH (name, names.items, names.count) {
        struct stem *stem = stem_of(&stems, name);
        RF_NEED_MEMORY(stem, err);
        for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
            stem->counts[which] += name->sides[which].kernel != NULL;
            stem->names[which] = name->sides[which].kernel ? name : stem->names[which];
        }
    }
    RF_EACH (name, names.items, names.count) {
        const struct stem *stem = stem_of(&stems, name);
        RF_NEED_MEMORY(stem, err);
        struct rf_named_kernel *later = stem->names[RF_AFTER];
        if (stem->counts[RF_BEFORE] == 1 && stem->counts[RF_AFTER] == 1 &&
            is_left(name, RF_BEFORE) && is_left(later, RF_AFTER) &&
            differ_only_in_numbers(name->sides[RF_BEFORE].kernel->name,
                                   later->sides[RF_AFTER].kernel->name))
            join(name, later, RF_OTHER_TEMPLATE);
    }
    return RF_OK;
}

/* A kernel that is left, and what its name says once versions and settings are taken out. */
struct candidate {
    struct rf_named_kernel *name;
    const struct rf_side *side;
    enum rf_work_kind kind;
    struct rf_phrase words; /* of its function, each with a space after it */
    uint64_t arguments;     /* a hash of the template arguments that are names */
    struct candidate *match;
    size_t match_count;
};

/* "gemmTiled_v2" is "gemm tiled ". */
static struct rf_phrase words_of(struct rf_name_span function)
{
    struct rf_phrase words = {""};
    const char *end = function.start + function.bytes;
    for (const char *at = function.start; at < end;) {
        char word[RF_WORD_BYTES] = "";
        size_t length = 0;
        while (at < end && length + 1 < sizeof word && isalpha((unsigned char)*at) &&
               !(length > 0 && islower((unsigned char)at[-1]) && isupper((unsigned char)*at)))
            word[length++] = (char)tolower((unsigned char)*at++);
        at += length == 0;
        if (length > 0 &&
            !rf_is_listed("|v|x|kernel|old|new|naive|baseline|opt|optimized|optimised|fast|", word))
            RF_APPEND(words.text, "", rf_phrase("%s ", word).text);
    }
    return words;
}

static struct candidate candidate_of(struct rf_named_kernel *name, int which)
{
    const char *text = name->sides[which].kernel->name;
    struct rf_kernel_name parts = rf_kernel_name_parse(text);
    struct candidate c = {name, &name->sides[which], rf_kind_of_kernel(text),
                          .words = words_of(parts.function)};
    for (struct rf_name_span word; rf_name_take_word(&parts.arguments, &word);) {
        const struct rf_phrase words = words_of(word);
        if (!rf_name_word_is_setting(word))
            c.arguments = rf_hash_mix(c.arguments, rf_hash_bytes(words.text, strlen(words.text)));
    }
    return c;
}

static double ops_per_launch(const struct rf_side *side)
{
    double ops = 0;
    RF_EACH (each, side->ops, RF_PATH_COUNT)
        ops += *each;
    return rf_ratio(ops, side->known_launches);
}

static bool do_other_work(const struct candidate *a, const struct candidate *b)
{
    const double ops[] = {ops_per_launch(a->side), ops_per_launch(b->side)};
    return a->side->kernel->role != b->side->kernel->role || ops[0] > 2 * ops[1] ||
           ops[1] > 2 * ops[0] ||
           (a->kind != b->kind && a->kind != RF_OTHER_WORK && b->kind != RF_OTHER_WORK);
}

/* The same words; or more of them at the end, for as many launches. */
static bool are_close(const struct candidate *a, const struct candidate *b)
{
    const size_t lengths[] = {strlen(a->words.text), strlen(b->words.text)};
    const size_t shared = lengths[0] < lengths[1] ? lengths[0] : lengths[1];
    return shared > 0 && a->arguments == b->arguments &&
           strncmp(a->words.text, b->words.text, shared) == 0 &&
           (lengths[0] == lengths[1] || a->side->launches == b->side->launches) &&
           !do_other_work(a, b);
}

struct candidates {
    struct candidate *items;
    size_t count;
};

/* Only where each is the other's one match. */
static void join_close(const struct candidates left[2])
{
    RF_EACH (a, left[RF_BEFORE].items, left[RF_BEFORE].count) {
        RF_EACH (b, left[RF_AFTER].items, left[RF_AFTER].count) {
            if (!are_close(a, b))
                continue;
            a->match = b;
            a->match_count++;
            b->match_count++;
        }
    }
    RF_EACH (a, left[RF_BEFORE].items, left[RF_BEFORE].count)
        if (a->match_count == 1 && a->match->match_count == 1)
            join(a->name, a->match->name, RF_CLOSE_NAME);
}

static const struct candidate *last_of(const struct candidates left[2], int which)
{
    const struct candidate *last = NULL;
    RF_EACH (c, left[which].items, left[which].count) {
        if (last && is_left(c->name, which))
            return NULL;
        last = is_left(c->name, which) ? c : last;
    }
    return last;
}

/* Among other kernels, a replacement is launched as often, and a template with other names for
 * arguments is a launcher of other work, as PyTorch's elementwise kernels are. */
static void join_last(const struct candidates left[2], bool are_alone)
{
    const struct candidate *a = last_of(left, RF_BEFORE);
    const struct candidate *b = last_of(left, RF_AFTER);
    if (!a || !b || do_other_work(a, b))
        return;
    const bool is_launcher =
        strcmp(a->words.text, b->words.text) == 0 && a->arguments != b->arguments;
    if (are_alone || (a->side->launches == b->side->launches && !is_launcher))
        join(a->name, b->name, RF_LAST_LEFT);
}

enum rf_status rf_find_renames(struct rf_named_kernel *names, size_t count,
                               const char *const *stated, size_t stated_count, struct rf_error *err)
{
    const struct names all = {names, count};
    RF_EACH (pair, stated, stated_count)
        RF_TRY(join_stated(all, *pair, err));
    RF_TRY(join_templates(all, err));

    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    struct candidates left[2] = {0};
    for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
        RF_EACH (name, names, count) {
            if (!is_left(name, which))
                continue;
            if (left[which].count == MOST_CANDIDATES)
                return RF_OK;
            RF_REPUSH(&arena, left[which].items, left[which].count, candidate_of(name, which));
        }
    }
    RF_NEED_MEMORY(!arena.exhausted, err);
    join_close(left);
    join_last(left, count == 2);
    return RF_OK;
}
