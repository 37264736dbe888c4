/* The tree of scopes, node by node, for programs and for --table. */
#include "report/trace/work_tables.h"

enum { MOST_PATH_BYTES = 4096 };

struct scope_row {
    const struct rf_scope_totals *node;
    const char *path;
};

static const char *const kind_names[] = {"step", "range", "module", "operator", "none"};
_Static_assert(RF_COUNT(kind_names) == RF_NO_SCOPE_KIND + 1, "a name for each kind");

#define RF_ROW struct scope_row
static const struct rf_column columns[] = {
    {"scope", RF_AT(path)},
    {NULL, RF_VIA(node, name), RF_SHOW(1, "Scope", NAME)},
    {"depth", RF_VIA(node, depth), .roles = RF_IS_LEVEL},
    {"calls", RF_VIA(node, calls), RF_SHOW(3, "Calls", COUNT)},
    {"seconds", RF_VIA(node, sum.seconds), RF_SHOW(4, "Time", SECONDS)},
    {"ops", RF_VIA(node, ops), RF_SHOW(6, "Operations", AMOUNT)},
    {"headroom_s", RF_VIA(node, headroom_s), RF_SHOW(7, "Headroom", SECONDS)},
    {"level", RF_VIA(node, kind), .names = kind_names},
    {"launches", RF_VIA(node, sum.launches)},
    {"pct_of_time", RF_VIA(node, pct_of_time), RF_SHOW(5, "Share", PERCENT)},
    {"own_s", RF_VIA(node, own_s)},
    {"bytes", RF_VIA(node, bytes)},
    {"pct_of_roof", RF_VIA(node, pct_of_roof)},
    {"known_work_pct", RF_VIA(node, known_work_pct), RF_SHOW(8, "Work known", PERCENT)},
    {"judged_s", RF_VIA(node, sum.judged_s)},
    RF_RUN_COLUMN(2),
};

static const struct rf_table_layout layout = {"scopes", "Scopes", RF_COLUMNS(columns)};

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
    char path[RF_SCOPE_PATH_BYTES];
    char abridged[MOST_PATH_BYTES + 1];
    rf_document_table(job->whole->document, &layout);
    rf_add_scope_outline(job, operator_rows); /* first, so that the rows can have its memory */
    RF_EACH (node, job->scopes.nodes, job->scopes.count) {
        rf_scope_path_next(node, path);
        rf_section_add(job->whole, &layout,
                       &(struct scope_row){node, abridge(path, node->path_bytes, abridged)});
    }
}
