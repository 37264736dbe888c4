/* What --fail-under found: a line that says what was checked, and the kernels that did not pass. */
#include "analysis/gate.h"
#include "report/section.h"

static const char *const outcome_names[RF_GATE_OUTCOMES] = {"under", "unjudged"};

#define RF_ROW struct rf_gate_miss
static const struct rf_column columns[] = {
    {"id", RF_AT(id), RF_SHOW(1, "ID", ID)},
    {"kernel", RF_AT(kernel), RF_SHOW(3, "Kernel", NAME)},
    {"outcome", RF_AT(outcome), .names = outcome_names, RF_SHOW(8, "Outcome", TEXT)},
    {"seconds", RF_AT(seconds), RF_SHOW(4, "Time", SECONDS)},
    {"pct_of_time", RF_AT(pct_of_time), RF_SHOW(5, "Share", PERCENT)},
    {"pct_of_roof_at_clock", RF_AT(pct_of_roof), RF_SHOW(6, "Of roof", PERCENT)},
    {"reason", RF_AT(reason), .roles = RF_IS_FOOTNOTE},
    {"run", RF_AT(run), RF_SHOW(2, "Run", NAME)},
    {"measure", RF_AT(measure), .names = rf_measure_names, RF_SHOW(7, "By", TEXT)},
};

static const struct rf_table_layout layout = {"gate", "Kernels that do not pass --fail-under",
                                              RF_COLUMNS(columns), .place = RF_IN_SUMMARY};

static struct rf_phrase outcome_phrase(const struct rf_gate *gate)
{
    const size_t count = gate->kernel_count;
    const char *plural = count == 1 ? "" : "s";
    if (count == 0)
        return rf_phrase("NO PASS: there is no program's kernel to check.");
    if (gate->miss_count > 0)
        return rf_phrase("%s: of %zu kernel%s, %zu under %g%% of the roof and %zu not judged.",
                         gate->counts[RF_GATE_UNDER] > 0 ? "FAIL" : "NO PASS", count, plural,
                         gate->counts[RF_GATE_UNDER], gate->least_pct,
                         gate->counts[RF_GATE_UNJUDGED]);
    return rf_phrase("%s: %zu kernel%s at %g%% of the roof or more, the lowest at %.1f%%.",
                     gate->incomplete ? "NO PASS, since the run is incomplete" : "PASS", count,
                     plural, gate->least_pct, gate->lowest_pct);
}

static struct rf_phrase uncounted_phrase(const struct rf_gate *gate)
{
    if (gate->busy_uncounted == 0)
        return (struct rf_phrase){""};
    return rf_phrase(" %zu passed only by how busy DRAM or a pipe was, and the useful share may be "
                     "far less: a file with counts of operations and sectors, or --work, would "
                     "settle it.",
                     gate->busy_uncounted);
}

static struct rf_phrase counted_phrase(const struct rf_gate *gate)
{
    if (gate->busy_counted == 0)
        return (struct rf_phrase){""};
    return rf_phrase(
        " %zu passed only by how busy a pipe or instruction issue was, with counted "
        "work as low as %.1f%% of the roof. Only the code can settle whether the other "
        "instructions are needed.",
        gate->busy_counted, gate->lowest_counted_pct);
}

void rf_add_gate(struct rf_document *document, struct rf_gate *gate)
{
    const size_t most_shown = 20;
    rf_gate_rank(gate);
    rf_document_fact(
        document, "Gate", "%s%s%s%s%s", outcome_phrase(gate).text,
        gate->has_lower_clock ? " The roof is that at the clock that each kernel ran at." : "",
        uncounted_phrase(gate).text, counted_phrase(gate).text,
        gate->has_trace ? " In a trace, each kernel is held to its operator's useful work over its "
                          "own time. MFU, idle time and waits are not checked."
                        : "");
    rf_document_table(document, &layout);
    for (size_t i = 0; i < gate->miss_count; i++) {
        const struct rf_row row = rf_document_add(document, &layout, &gate->misses[i]);
        if (i >= most_shown)
            rf_row_defer(row);
    }
}
