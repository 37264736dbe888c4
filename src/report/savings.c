/* The advice of a report, and its three largest savings. */
#include "report/savings.h"

#include "report/section.h"

enum { FROM_ROOFS = 1 << 0, FROM_RULES = 1 << 1 };

#define RF_ROW struct rf_saving
static const struct rf_column columns[] = {
    {"id", RF_AT(kernel_id), RF_SHOW(1, "ID", ID)},
    {"kernel", RF_AT(kernel), RF_SHOW(3, "Kernel", NAME)},
    {"kind", RF_AT(kind)},
    {"saving_s", RF_AT(saving_s), RF_SHOW(4, "Saves up to", SECONDS), .views = FROM_ROOFS},
    {RF_SHOW(4, "Saves about", SECONDS), .views = FROM_RULES},
    {"pct_of_time", RF_AT(pct_of_time), RF_SHOW(5, "Share", PERCENT)},
    {"advice", RF_AT(advice), RF_SHOW(7, "Advice", TEXT)},
    {"run", RF_AT(run), RF_SHOW(2, "Run", NAME)},
    {"evidence", RF_VIA(of_trace, evidence), RF_SHOW(6, "Evidence", TEXT)},
    {"step_s", RF_VIA(of_trace, step_s), .kind = RF_CELL_SECONDS},
    {"step_after_s", RF_VIA(of_trace, step_after_s), .kind = RF_CELL_SECONDS},
    {"wall_s", RF_VIA(of_trace, wall_s), .kind = RF_CELL_SECONDS},
    {"wall_after_s", RF_VIA(of_trace, wall_after_s), .kind = RF_CELL_SECONDS},
    {"basis", RF_VIA(of_trace, basis), RF_SHOW(5, "Of the time", TEXT)},
};

#define SENTENCE(about)                                                                    \
    "{kernel}[ (kernel {id})][ in {run}]: " about " {saving_s}, {pct_of_time} of the time" \
    "[ {basis}]. "                                                                         \
    "[{evidence} ]{advice}[ A step could go from {step_s} to {step_after_s}.]"             \
    "[ The wall time could go from {wall_s} to {wall_after_s}.]"

static const struct rf_table_layout advice_layout = {
    "advice",
    "Advice (savings are estimates, and may overlap)",
    RF_COLUMNS(columns),
    .view = FROM_ROOFS,
    .place = RF_IN_APPENDIX,
    .sentence_alone = SENTENCE("up to")};
static const struct rf_table_layout savings_layout = {"savings", "Largest savings (estimates)",
                                                      RF_COLUMNS(columns), .place = RF_IN_SUMMARY,
                                                      .sentence = SENTENCE("up to")};

/* A trace's savings come from rules of thumb, which bound nothing. */
static const struct rf_table_layout trace_advice_layout = {
    "advice",           "Advice (savings are estimates)", RF_COLUMNS(columns),
    .view = FROM_RULES, .place = RF_IN_APPENDIX,          .sentence_alone = SENTENCE("about")};
static const struct rf_table_layout trace_savings_layout = {
    "savings", "Largest savings (estimates)", RF_COLUMNS(columns), .place = RF_IN_SUMMARY,
    .sentence = SENTENCE("about")};

#undef RF_ROW
#define RF_ROW struct rf_kernel_finding
static const struct rf_column remark_columns[] = {
    {"id", RF_VIA(kernel, id), RF_SHOW(1, "ID", ID)},
    {"kernel", RF_VIA(kernel, name), RF_SHOW(3, "Kernel", NAME)},
    {"pct_of_time", RF_AT(pct_of_time), RF_SHOW(4, "Share", PERCENT)},
    {"advice", RF_VIA(advice, text), RF_SHOW(5, "Advice", TEXT)},
    RF_RUN_COLUMN(2),
};

static const struct rf_table_layout remarks_layout = {
    "kernel_remarks", "Long kernels with no saving to promise", RF_COLUMNS(remark_columns),
    .place = RF_IN_SUMMARY,
    .sentence = "{kernel} (kernel {id})[ in {run}]: {pct_of_time} of the time. {advice}"};

void rf_add_remark(const struct rf_section *section, const struct rf_kernel_finding *finding)
{
    const double least_pct_of_time = 10;
    const size_t most_remarks = 10;
    if (section->is_hidden || finding->advice->kind != RF_ADVICE_REMARK ||
        !(finding->pct_of_time >= least_pct_of_time))
        return;
    rf_add_savings_table(section->document);
    const struct rf_table *table = rf_document_table(section->document, &remarks_layout);
    if (table && table->row_count < most_remarks)
        rf_section_add(section, &remarks_layout, finding);
}

void rf_add_savings_table(struct rf_document *document)
{
    rf_document_table(document, &savings_layout);
}

void rf_add_advice(const struct rf_section *section, const struct rf_kernel *kernel,
                   const struct rf_advice *advice, double all_s)
{
    struct rf_savings *savings = &section->report->savings;
    /* The document's arena has most of these texts already. */
    if (!section->is_hidden)
        rf_savings_add(&section->document->arena, savings, advice, kernel, section->label, all_s);
    if (savings->count > 0)
        rf_document_table(section->document, &advice_layout);
}

void rf_add_savings(struct rf_document *document, struct rf_savings *savings)
{
    rf_savings_rank(savings);
    struct rf_table *largest = rf_document_table(document, &savings_layout);
    struct rf_table *all = rf_document_table(document, &advice_layout);
    bool has_trace = false;
    for (size_t i = 0; i < savings->count; i++) {
        struct rf_saving saving = savings->items[i];
        has_trace |= saving.of_trace != NULL;
        saving.kernel = saving.kernel ? saving.kernel : "Between kernels";
        if (i < RF_LARGEST_SAVINGS)
            rf_document_add(document, &savings_layout, &saving);
        const struct rf_row row = rf_document_add(document, &advice_layout, &saving);
        if (i >= RF_NOTABLE_SAVINGS)
            rf_row_hide(row);
    }
    if (!has_trace || !largest || !all)
        return;
    largest->layout = &trace_savings_layout;
    all->layout = &trace_advice_layout;
    if (savings->count > RF_LARGEST_SAVINGS)
        largest->footer = rf_arena_text(
            &document->arena,
            rf_phrase("%zu more with `--table advice`", savings->count - RF_LARGEST_SAVINGS).text);
}
