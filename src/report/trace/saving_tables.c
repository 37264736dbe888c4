#include "report/trace/saving_tables.h"

#include "analysis/trace/diagnoses/diagnose.h"
#include "report/savings.h"

static const char *const remark_names[RF_REMARK_COUNT] = {"no-saving", "fine", "unjudged",
                                                          "unjudged-network", "left-out"};

struct remark {
    enum rf_remark kind;
    const char *text;
};

#define RF_ROW struct remark
static const struct rf_column columns[] = {
    {"kind", RF_AT(kind), .names = remark_names},
    {"text", RF_AT(text), RF_SHOW(2, "Remark", TEXT)},
    RF_RUN_COLUMN(1),
};

static const struct rf_table_layout layout = {"remarks", "Remarks", RF_COLUMNS(columns),
                                              .place = RF_IN_SUMMARY,
                                              .sentence = "[{run}: ]{text}"};

enum rf_status rf_add_trace_savings(const struct rf_job *job, struct rf_error *err)
{
    const struct rf_section *section = job->whole;
    const struct rf_trace_findings findings = {&job->work, job->roofs, &job->lanes, &job->steps,
                                               &job->collectives};
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    struct rf_diagnoses found;
    RF_TRY(rf_diagnose(&findings, &arena, &found, err));
    RF_EACH (saving, found.savings.items, found.savings.count) {
        saving->run = section->label;
        rf_savings_keep(&section->document->arena, &section->report->savings, *saving);
    }
    rf_add_savings_table(section->document);
    rf_document_table(section->document, &layout);
    for (enum rf_remark kind = 0; kind < RF_REMARK_COUNT; kind++)
        if (found.remarks[kind])
            rf_section_add(section, &layout, &(struct remark){kind, found.remarks[kind]});
    return RF_OK;
}
