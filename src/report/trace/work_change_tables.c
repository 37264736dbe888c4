/* How the operators and kinds of two traces differ, and the operators' points in the chart. */
#include "report/trace/change_tables.h"
#include "report/trace/work_tables.h"

enum { MOST_SHOWN = 10 };
enum { BY_OPERATOR = 1 << 0, BY_KERNEL = 1 << 1 };

static const char *const cause_names[RF_CHANGE_CAUSE_COUNT] = {
    "more calls", "fewer calls", "more work",    "less work",
    "lower rate", "higher rate", "longer calls", "shorter calls"};

struct operator_row {
    const struct rf_operator_change *c;
    const struct rf_operator_side *before;
    const struct rf_operator_side *after;
    const char *name;
    const char *label; /* these four are for people */
    const char *reason;
    struct rf_phrase calls;
    double rate;
    const char *rate_of;
};

#define RF_ROW struct operator_row
static const struct rf_column operator_columns[] = {
    {"operator", RF_AT(name)},
    {NULL, RF_AT(label), RF_SHOW(1, "Operator", NAME), .views = BY_OPERATOR},
    {NULL, RF_AT(label), RF_SHOW(1, "Kernel", NAME), .views = BY_KERNEL},
    {"status", RF_VIA(c, status), .names = rf_change_names},
    {"cause", RF_VIA(c, cause), .names = cause_names},
    {NULL, RF_AT(reason), RF_SHOW(4, "Mainly", TEXT)},
    {"before_seconds", RF_VIA(before, sum.seconds)},
    {"seconds", RF_VIA(after, sum.seconds), RF_SHOW(2, "Time", SECONDS)},
    {"change_s", RF_VIA(c, change_s), RF_SHOW(3, "Change", SECONDS_CHANGE)},
    {"change_pct", RF_VIA(c, change_pct)},
    {"before_calls", RF_VIA(before, calls)},
    {"calls", RF_VIA(after, calls)},
    {NULL, RF_AT(calls), RF_SHOW(5, "Calls", TEXT)},
    {"work_change_pct", RF_VIA(c, work_change_pct), RF_SHOW(6, "Work/call", CHANGE)},
    {"rate_change_pct", RF_VIA(c, rate_change_pct), RF_SHOW(7, "Rate", CHANGE)},
    {NULL, RF_AT(rate), RF_SHOW(8, "Rate after", RATE)},
    {"rate_of", RF_AT(rate_of), .roles = RF_IS_RATE_OF},
    {"by_calls_s", RF_VIA(c, by_calls_s)},
    {"by_work_s", RF_VIA(c, by_work_s)},
    {"by_rate_s", RF_VIA(c, by_rate_s)},
    {"before_ops", RF_VIA(before, ops)},
    {"ops", RF_VIA(after, ops)},
    {"before_bytes", RF_VIA(before, bytes)},
    {"bytes", RF_VIA(after, bytes)},
    {"before_ops_per_s", RF_VIA(before, ops_per_s)},
    {"ops_per_s", RF_VIA(after, ops_per_s)},
    {"before_bytes_per_s", RF_VIA(before, bytes_per_s)},
    {"bytes_per_s", RF_VIA(after, bytes_per_s)},
    {"before_shapes", RF_VIA(before, shapes)},
    {"shapes", RF_VIA(after, shapes)},
    {"before_precision", RF_VIA(before, precision)},
    {"precision", RF_VIA(after, precision), .roles = RF_IS_PRECISION},
    {"kind", RF_VIA(c, kind), .names = rf_work_kind_names},
    {"kernel", RF_VIA(c, kernel)},
    RF_NOTES_COLUMN,
};
#undef RF_ROW

static const struct rf_table_layout operator_layouts[] = {
    {"operators", "Operators, by change", RF_COLUMNS(operator_columns), .view = BY_OPERATOR,
     .place = RF_UNDER_CHART, .first_rows = 15},
    {"operators", "Kernels, by change", RF_COLUMNS(operator_columns), .view = BY_KERNEL,
     .place = RF_UNDER_CHART, .first_rows = 15},
};

#define RF_ROW struct rf_kind_change
static const struct rf_column kind_columns[] = {
    {"kind", RF_AT(kind), .names = rf_work_kind_names, RF_SHOW(1, "Kind", TEXT)},
    {"before_seconds", RF_AT(sides[RF_BEFORE].seconds), RF_SHOW(2, "Before", SECONDS)},
    {"seconds", RF_AT(sides[RF_AFTER].seconds), RF_SHOW(3, "After", SECONDS)},
    {"change_s", RF_AT(change_s), RF_SHOW(4, "Change", SECONDS_CHANGE)},
    {"before_launches", RF_AT(sides[RF_BEFORE].launches), RF_SHOW(5, "Launches before", RATIO)},
    {"launches", RF_AT(sides[RF_AFTER].launches), RF_SHOW(6, "Launches after", RATIO)},
    {"before_ops", RF_AT(sides[RF_BEFORE].ops), RF_SHOW(7, "Operations before", OPS)},
    {"ops", RF_AT(sides[RF_AFTER].ops), RF_SHOW(8, "Operations after", OPS)},
    {"before_bytes", RF_AT(sides[RF_BEFORE].bytes)},
    {"bytes", RF_AT(sides[RF_AFTER].bytes)},
    {"before_ops_per_s", RF_AT(sides[RF_BEFORE].ops_per_s)},
    {"ops_per_s", RF_AT(sides[RF_AFTER].ops_per_s)},
    {"before_known_work_pct", RF_AT(sides[RF_BEFORE].known_work_pct)},
    {"known_work_pct", RF_AT(sides[RF_AFTER].known_work_pct)},
};

static const struct rf_table_layout kind_layout = {
    "kinds", "Kernel time by kind of work", RF_COLUMNS(kind_columns), .place = RF_IN_APPENDIX};

static const struct rf_operator_side *latest_side(const struct rf_operator_change *c)
{
    return &c->sides[c->sides[RF_AFTER].longest ? RF_AFTER : RF_BEFORE];
}

struct rf_phrase rf_operator_change_label(const struct rf_operator_change *change)
{
    const struct rf_operator_side *side = latest_side(change);
    if (!change->name)
        return rf_phrase("%s", change->kernel);
    if (side->shape_count > 1 && side->longest->shapes && !side->shapes)
        return rf_phrase("%s, %zu shapes", change->name, side->shape_count);
    return rf_operator_label(side->longest, side->shapes);
}

const char *rf_operator_change_reason(const struct rf_operator_change *change)
{
    return change->cause == RF_NO_CAUSE ? rf_change_names[change->status]
                                        : cause_names[change->cause];
}

static struct rf_phrase count_phrase(double count)
{
    return rf_is_known(count) ? rf_phrase("%.10g", round(100 * count) / 100) : rf_phrase("?");
}

static struct rf_phrase calls_of(const struct rf_operator_change *c)
{
    const struct rf_phrase before = count_phrase(c->sides[RF_BEFORE].calls);
    const struct rf_phrase after = count_phrase(c->sides[RF_AFTER].calls);
    return strcmp(before.text, after.text) == 0 ? after
                                                : rf_phrase("%s to %s", before.text, after.text);
}

static void note_arguments(struct rf_row row, const struct rf_operator_change *c)
{
    const char *before = c->sides[RF_BEFORE].precision;
    const char *after = c->sides[RF_AFTER].precision;
    if (before && after && strcmp(before, after) != 0)
        rf_row_note(row, "it went from %s to %s", before, after);
    else
        rf_row_note_text(row, "its shapes or types changed");
}

/* A rate of several precisions, or of unlike cards, lies under no one roof. */
static void plot(struct rf_section *section, const struct rf_job *job,
                 const struct operator_row *values, size_t position)
{
    const struct rf_operator_side *after = values->after;
    const struct rf_operator *o = after->longest;
    const bool has_ops = rf_is_known(after->ops);
    const bool has_place = !o->has_unlike_cards && o->doubt != RF_BEATS_DRAM &&
                           !(has_ops && after->path == RF_NO_PATH);
    const bool has_moved = values->c->status != RF_CHANGE_SAME || values->c->has_other_shapes;
    const struct rf_point point = {
        .kernel = values->label,
        .row = position,
        .path = has_ops ? after->path : RF_NO_PATH,
        .seconds = has_place ? after->sum.seconds : RF_UNKNOWN,
        .ops_per_s = after->ops_per_s,
        .bytes_per_s = after->bytes_per_s,
        .intensities = {after->intensity, RF_UNKNOWN, RF_UNKNOWN},
        .before =
            &(struct rf_former_point){
                .ops_per_s = has_moved ? values->before->ops_per_s : RF_UNKNOWN,
                .bytes_per_s = has_moved ? values->before->bytes_per_s : RF_UNKNOWN,
                .intensity = has_moved ? values->before->intensity : RF_UNKNOWN,
                .path = values->before->path,
            },
    };
    section->device = o->device;
    section->roofs = job->roofs[o->device];
    struct rf_chart *chart = rf_chart_of(section);
    if (chart)
        chart->is_of_operators = true;
    rf_chart_plot(section, chart, point, point.path);
}

static bool is_wanted(const struct rf_operator_change *c, rf_path_set paths)
{
    RF_EACH (side, c->sides, 2)
        if (side->longest && rf_is_operator_wanted(side->longest, paths))
            return true;
    return false;
}

static void add_operators(const struct rf_trace_changes *changes, const struct rf_job *job)
{
    const struct rf_table_layout *layout = &operator_layouts[changes->operators.is_by_kernel];
    const double all_s = changes->sides[RF_AFTER].all.seconds;
    struct rf_section section = *job->whole;
    rf_document_table(section.document, layout);
    RF_EACH (c, changes->operators.items, changes->operators.count) {
        if (!is_wanted(c, section.options->paths))
            continue;
        const struct rf_operator_side *before = &c->sides[RF_BEFORE];
        const struct rf_operator_side *after = &c->sides[RF_AFTER];
        const struct rf_phrase label = rf_operator_change_label(c);
        const struct operator_row values = {
            c,
            before,
            after,
            c->name ? c->name : "(no operator)",
            c->name ? label.text : c->kernel,
            rf_operator_change_reason(c),
            calls_of(c),
            c->counts_bytes ? after->bytes_per_s : after->ops_per_s,
            c->counts_bytes ? "bytes" : "ops",
        };
        const struct rf_row row = rf_document_add(section.document, layout, &values);
        if (c->has_other_shapes)
            note_arguments(row, c);
        if (c->kind == RF_COMMUNICATION_WORK)
            rf_row_note_text(row, "its time includes waiting for other ranks, and may be hidden");
        else if (after->sum.known_s > 0 &&
                 rf_percent(after->sum.seconds, all_s) >= rf_least_plotted_pct)
            plot(&section, job, &values, row.position);
        if (row.position >= MOST_SHOWN)
            rf_row_defer(row);
    }
}

void rf_add_work_changes(const struct rf_trace_changes *changes, const struct rf_job *after)
{
    struct rf_document *document = after->whole->document;
    add_operators(changes, after);
    RF_EACH (kind, changes->kinds, changes->kind_count)
        rf_document_add(document, &kind_layout, kind);
    if (changes->operators.is_by_kernel)
        rf_document_note(document, "Kernels are paired by name, and not by operator, since a trace "
                                   "has most of its kernel time in no operator.");
    if (changes->paired_pct < 50)
        rf_document_note(document,
                         "Only %.0f%% of the kernel time is in rows that both traces have, so "
                         "compare them by kind.",
                         changes->paired_pct);
}
