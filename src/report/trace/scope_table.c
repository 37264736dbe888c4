/* The tree of scopes. Programs get every node, and people the longest, with operators that only
 * wrap another shown as one with it. */
#include "analysis/trace/folded_tree.h"
#include "report/trace/work_tables.h"

enum {
    MOST_SHOWN = 10,
    MOST_IN_PAGE = 2500,
    MOST_LEVELS = 100, /* browsers nest elements only so deep */
    MOST_PATH_BYTES = 4096,
};

static const double least_shown_pct = 1;

struct scope_row {
    const struct rf_scope_totals *node;
    const char *path;
    const char *label; /* the rest are for people */
    const char *whole_label;
    int level;
    double known_work_pct; /* only where it is worth saying */
    const char *rest;
    const char *links;
};

static const char *const kind_names[] = {"step", "range", "module", "operator", "none"};
_Static_assert(RF_COUNT(kind_names) == RF_NO_SCOPE_KIND + 1, "a name for each kind");

#define RF_ROW struct scope_row
static const struct rf_column columns[] = {
    {"scope", RF_AT(path)},
    {"depth", RF_VIA(node, depth)},
    {"calls", RF_VIA(node, calls), RF_SHOW(2, "Calls", COUNT)},
    {"seconds", RF_VIA(node, sum.seconds), RF_SHOW(3, "Time", SECONDS)},
    {"ops", RF_VIA(node, ops), RF_SHOW(5, "Operations", AMOUNT)},
    {"headroom_s", RF_VIA(node, headroom_s), RF_SHOW(7, "Headroom", SECONDS)},
    {"level", RF_VIA(node, kind), .names = kind_names},
    {"launches", RF_VIA(node, sum.launches)},
    {"pct_of_time", RF_VIA(node, pct_of_time), RF_SHOW(4, "Share", PERCENT), .roles = RF_IS_BAR},
    {"own_s", RF_VIA(node, own_s)},
    {"bytes", RF_VIA(node, bytes)},
    {"pct_of_roof", RF_VIA(node, pct_of_roof), RF_SHOW(6, "Of roof", PERCENT)},
    {"known_work_pct", RF_VIA(node, known_work_pct)},
    {"judged_s", RF_VIA(node, sum.judged_s)},
    RF_RUN_COLUMN(0),
    {NULL, RF_AT(label), RF_SHOW(1, "Scope", TEXT)},
    {NULL, RF_AT(whole_label), .roles = RF_IS_WHOLE_NAME},
    {NULL, RF_AT(level), .roles = RF_IS_LEVEL},
    {NULL, RF_AT(known_work_pct), RF_SHOW(8, "Work known", PERCENT)},
    {NULL, RF_AT(rest), .roles = RF_IS_REST},
    {NULL, RF_AT(links), .roles = RF_IS_LINKS},
};

static const struct rf_table_layout layout = {"scopes", "Kernel time by scope", RF_COLUMNS(columns),
                                              .place = RF_AS_TREE};

/* How people see a node. */
struct showing {
    const struct rf_scope_totals *node;
    int shown_as; /* the node whose row stands for it: itself, or one around it; or -1 */
    int level;
    bool is_wrapped; /* by an operator that does nothing else */
    bool is_in_page;
    bool is_in_terminal;
    size_t rest_count; /* of its children that are in no row */
    double rest_s;
};

/* No node is longer than its parent, so any first few are a tree. */
static int longest_first(const void *left, const void *right)
{
    const struct showing *a = *(const struct showing *const *)left;
    const struct showing *b = *(const struct showing *const *)right;
    if (a->node->sum.seconds != b->node->sum.seconds)
        return a->node->sum.seconds < b->node->sum.seconds ? 1 : -1;
    return a < b ? -1 : a > b;
}

static bool only_wraps(const struct rf_scope_totals *outer, const struct rf_scope_totals *inner)
{
    return outer->kind == RF_SCOPE_OPERATOR && inner->kind == RF_SCOPE_OPERATOR &&
           outer->sum.launches == inner->sum.launches && outer->sum.seconds == inner->sum.seconds;
}

/* `order` has room for each node. */
static void choose_rows(const struct rf_scope_tree *tree, struct showing *all,
                        struct showing **order)
{
    size_t count = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const struct rf_scope_totals *node = &tree->nodes[i];
        const struct showing *parent = node->parent < 0 ? NULL : &all[node->parent];
        all[i].node = node;
        all[i].is_wrapped = parent && parent == &all[i - 1] && only_wraps(parent->node, node);
        all[i].level = parent ? parent->level + !all[i].is_wrapped : 0;
        if (!all[i].is_wrapped && all[i].level < MOST_LEVELS)
            order[count++] = &all[i];
    }
    qsort(order, count, sizeof(struct showing *), longest_first);
    for (size_t i = 0; i < count && i < MOST_IN_PAGE; i++) {
        order[i]->is_in_page = true;
        order[i]->is_in_terminal =
            i < MOST_SHOWN && (i == 0 || order[i]->node->pct_of_time >= least_shown_pct);
    }
    RF_EACH (s, all, tree->count) {
        const struct showing *parent = s->node->parent < 0 ? NULL : &all[s->node->parent];
        s->shown_as = s->is_in_page ? (int)(s - all) : parent ? parent->shown_as : -1;
        if (s->is_in_page || s->is_wrapped || s->shown_as < 0 ||
            s->level != all[s->shown_as].level + 1)
            continue;
        all[s->shown_as].rest_count++;
        all[s->shown_as].rest_s += s->node->sum.seconds;
    }
}

static int by_node_and_row(const void *left, const void *right)
{
    const struct rf_scope_link *a = left;
    const struct rf_scope_link *b = right;
    return a->node != b->node ? a->node - b->node : a->operator_row - b->operator_row;
}

/* Between the nodes that have a row in the page, and positions in the table of operators. */
struct links {
    struct rf_scope_link *next;
    struct rf_scope_link *end;
    char *text; /* with room for them all */
};

static struct links find_links(const struct rf_scope_tree *tree, const struct showing *all,
                               const int *operator_rows, struct rf_arena *arena)
{
    const size_t most = operator_rows ? tree->link_count : 0;
    struct rf_scope_link *items = rf_arena_alloc(arena, most * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; items && i < most; i++) {
        items[count] = (struct rf_scope_link){all[tree->links[i].node].shown_as,
                                              operator_rows[tree->links[i].operator_row]};
        count += items[count].node >= 0 && items[count].operator_row >= 0;
    }
    if (items)
        qsort(items, count, sizeof *items, by_node_and_row);
    return (struct links){items, items ? items + count : NULL,
                          rf_arena_alloc(arena, count * sizeof " 2147483647" + 1)};
}

static const char *take_links(struct links *links, int node)
{
    char *end = links->text;
    for (int last = -1; links->next < links->end && links->next->node == node; links->next++) {
        if (links->next->operator_row != last)
            end += sprintf(end, "%s%d", last < 0 ? "" : " ", links->next->operator_row);
        last = links->next->operator_row;
    }
    return end > links->text ? links->text : NULL;
}

static const char *plain_name(const struct rf_scope_totals *node)
{
    static const char engine[] = "autograd::engine::evaluate_function: ";
    if (node->kind == RF_SCOPE_STEP && node->depth == 0 && strcmp(node->name, RF_ALL_STEPS) == 0)
        return node->calls > 1 ? "all steps" : node->name;
    if (strncmp(node->name, engine, strlen(engine)) == 0)
        return node->name + strlen(engine);
    return *node->name ? node->name : "(no name)";
}

/* Names the outermost and the innermost of the operators that one row stands for. */
static void name_row(const struct showing *first, const struct showing *end, const char *run,
                     char label[RF_LABEL_BYTES], char whole[RF_LABEL_BYTES])
{
    const struct showing *last = first;
    rf_format(whole, RF_LABEL_BYTES, "%s", first->node->name);
    for (; last + 1 < end && last[1].is_wrapped; last++)
        rf_append(whole, RF_LABEL_BYTES, RF_SCOPE_SEPARATOR, last[1].node->name);
    rf_format(label, RF_LABEL_BYTES, "%s", run && first->level == 0 ? run : "");
    rf_append(label, RF_LABEL_BYTES, ": ", plain_name(first->node));
    if (strcmp(plain_name(first->node), plain_name(last->node)) != 0)
        rf_append(label, RF_LABEL_BYTES, RF_SCOPE_SEPARATOR, plain_name(last->node));
}

/* Every row repeats the names around it, so long ones would make the table grow as their square. */
static const char *abridge(const char *path, size_t bytes, char out[MOST_PATH_BYTES + 1])
{
    const int half = MOST_PATH_BYTES / 2 - 2;
    if (bytes <= MOST_PATH_BYTES)
        return path;
    rf_format(out, MOST_PATH_BYTES + 1, "%.*s...%s", half, path, path + bytes - half);
    return out;
}

void rf_add_scopes(const struct rf_job *job, const int *operator_rows)
{
    const struct rf_scope_tree *tree = &job->scopes;
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    struct showing *all = rf_arena_alloc(&arena, tree->count * sizeof *all);
    struct showing **order = rf_arena_alloc(&arena, tree->count * sizeof(struct showing *));
    struct links links = {0};
    if (all && order) {
        choose_rows(tree, all, order);
        links = find_links(tree, all, operator_rows, &arena);
    }
    job->arena->exhausted |= arena.exhausted;
    rf_document_table(job->whole->document, &layout);
    char path[RF_SCOPE_PATH_BYTES];
    for (size_t i = 0; !arena.exhausted && i < tree->count; i++) {
        const struct showing *s = &all[i];
        char abridged[MOST_PATH_BYTES + 1];
        char label[RF_LABEL_BYTES];
        char whole[RF_LABEL_BYTES];
        struct rf_phrase rest;
        rf_scope_path_next(s->node, path);
        struct scope_row values = {s->node, abridge(path, s->node->path_bytes, abridged),
                                   .level = -1, .known_work_pct = RF_UNKNOWN};
        if (s->is_in_page) {
            name_row(s, all + tree->count, job->whole->label, label, whole);
            rest = rf_phrase("%zu more, with %.2g%% of the time, in CSV and JSON", s->rest_count,
                             rf_percent(s->rest_s, job->groups->seconds));
            values.label = label;
            values.whole_label = strcmp(label, whole) != 0 ? whole : NULL;
            values.level = s->level;
            values.known_work_pct =
                job->kinds.all.known_s > 0 ? s->node->known_work_pct : RF_UNKNOWN;
            values.rest = s->rest_count > 0 ? rest.text : NULL;
            values.links = take_links(&links, (int)i);
        }
        const struct rf_row row = rf_section_add(job->whole, &layout, &values);
        if (!s->is_in_terminal)
            (s->is_in_page ? rf_row_defer : rf_row_hide)(row);
    }
}
