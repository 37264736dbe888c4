/* Each precision on its own: what it reaches, and every rung with its conditions and origin. */
#include "analysis/roofline.h"
#include "analysis/shortfall.h"
#include "report/section.h"

static const struct rf_old_column reach_view[] = {
    {"path", "Path", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    {"ops_per_s", "Rate", RF_CELL_OPS_PER_S},
    {"by", "By", RF_CELL_TEXT},
    {"datasheet_ops_per_s", "Datasheet", RF_CELL_OPS_PER_S},
    {"pct_of_datasheet", "Of sheet", RF_CELL_PERCENT},
    {"basis", "Basis", RF_CELL_TEXT},
    {"sustained_ops_per_s", "Sustained", RF_CELL_OPS_PER_S},
    RF_GEMM_COLUMN,
    {0},
};

static const struct rf_table_layout reach = {
    .key = "reach",
    .title = "What the card reaches",
    .csv_header = "path,precision,unit,ops_per_s,by,datasheet_ops_per_s,pct_of_datasheet,basis,run,"
                  "sustained_ops_per_s," RF_GEMM_KEYS,
    .old_view = reach_view,
    .place = RF_IN_SUMMARY,
    .sentence = "{path}[ in {run}] reaches {ops_per_s} {by}[ ({types})][: {pct_of_datasheet} of "
                "the {basis}'s "
                "{datasheet_ops_per_s}].[ It sustains {sustained_ops_per_s}.]",
    .bar_key = "pct_of_datasheet",
};

static const struct rf_old_column rungs_view[] = {
    {"rung", "Rung", RF_CELL_TEXT},
    {"path", "Path", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    {"ops_per_s", "Rate", RF_CELL_OPS_PER_S},
    {"pct_of_datasheet", "Of sheet", RF_CELL_PERCENT},
    {"origin", "Origin", RF_CELL_TEXT},
    {"of", "From", RF_CELL_NAME},
    RF_GEMM_COLUMN,
    {"spread", "Spread", RF_CELL_SPREAD},
    {"sm_clock_hz", "SM clock", RF_CELL_HERTZ},
    {"power_w", "Power", RF_CELL_WATTS},
    {"throttle", "Throttle", RF_CELL_TEXT},
    {"operands", "Operands", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout rungs = {
    .key = "rungs",
    .title = "Each precision",
    .csv_header =
        "path,precision,unit,sparsity,accumulate,rung,ops_per_s,pct_of_datasheet,origin,of,"
        "spread,sm_clock_hz,power_w,throttle,operands,run,notes," RF_GEMM_KEYS,
    .old_view = rungs_view,
    .place = RF_IN_APPENDIX,
    .bar_key = "pct_of_datasheet",
    .section_key = "precision",
};

struct fastest {
    const struct rf_kernel *kernel;
    enum rf_origin origin; /* as counted */
    double ops_per_s;
};

struct ladder {
    const struct rf_section *section;
    enum rf_path path;
    double datasheet;
    const char *basis;
    const struct rf_measurement *held; /* its sustained rate, or NULL */
};

static struct rf_row add_rung(const struct ladder *l, const char *rung, double ops_per_s,
                              const char *origin)
{
    const struct rf_row row = rf_section_row(l->section, &rungs);
    rf_row_path(row, l->path);
    rf_row_text(row, "rung", rung);
    rf_row_number(row, "ops_per_s", ops_per_s);
    rf_row_number(row, "pct_of_datasheet", rf_percent(ops_per_s, l->datasheet));
    rf_row_text(row, "origin", origin);
    return row;
}

static void add_measured_rung(const struct ladder *l, const char *rung,
                              const struct rf_measurement *m)
{
    if (!m)
        return;
    const struct rf_row row = add_rung(l, rung, m->rate.value, rf_origin_name(m->rate.origin));
    rf_row_text(row, "of", m->shape ? m->shape : m->name);
    rf_row_gemm(row, &m->gemm);
    rf_row_number(row, "spread", m->rate.spread);
    rf_row_number(row, "sm_clock_hz", m->conditions.sm_clock_hz);
    rf_row_number(row, "power_w", m->conditions.power_w);
    rf_row_text(row, "throttle", m->conditions.throttle);
    rf_row_text(row, "operands", m->conditions.operands);
    if (m->caveat)
        rf_row_note(row, "%s", m->caveat);
    if (m->credit)
        rf_row_note(row, "%s", m->credit);
}

static void add_paper_rungs(const struct ladder *l, const struct rf_measurement *peak)
{
    const struct rf_spec *spec = &l->section->roofs.spec;
    if (rf_is_known(l->datasheet)) {
        const struct rf_row row =
            add_rung(l, spec->basis == RF_SPEC_DATASHEET ? "Datasheet" : "Architecture",
                     l->datasheet, l->basis);
        rf_row_text(row, "of", spec->name);
        rf_row_number(row, "sm_clock_hz", rf_spec_datasheet_clock_hz(spec, l->path));
    }
    const double theory = peak ? rf_theory_for(spec, peak) : RF_UNKNOWN;
    if (peak && theory > 0)
        rf_row_number(add_rung(l, "Theory at clock", theory, "calculated"), "sm_clock_hz",
                      peak->conditions.sm_clock_hz);
}

static struct rf_row add_reach(const struct ladder *l, double ops_per_s, const char *by)
{
    const struct rf_row row = rf_section_row(l->section, &reach);
    rf_row_path(row, l->path);
    rf_row_number(row, "ops_per_s", ops_per_s);
    rf_row_text(row, "by", by);
    rf_row_number(row, "datasheet_ops_per_s", l->datasheet);
    rf_row_number(row, "pct_of_datasheet", rf_percent(ops_per_s, l->datasheet));
    rf_row_text(row, "basis", l->basis);
    if (l->held && !l->held->caveat)
        rf_row_number(row, "sustained_ops_per_s", l->held->rate.value);
    return row;
}

/* A GEMM is what programs can expect, so it speaks for the card where there is one. */
static void add_summary(const struct ladder *l, const struct rf_measurement *peak,
                        const struct rf_measurement *gemm, struct fastest fastest)
{
    const struct rf_measurement *best = gemm ? gemm : peak;
    const bool is_published = best && best->rate.origin == RF_PUBLISHED;
    static const char *const ways[2][2] = {
        {"on arithmetic alone", "on arithmetic alone, as others publish"},
        {"in its best GEMM", "in a GEMM, as others publish"}};
    if (best && !best->caveat && (rf_paths[l->path].is_headline || fastest.kernel))
        rf_row_gemm(add_reach(l, best->rate.value, ways[gemm != NULL][is_published]), &best->gemm);
    else if (fastest.kernel)
        add_reach(l, fastest.ops_per_s, "in this run's fastest kernel");
}

static void add_path(const struct rf_section *section, enum rf_path path, struct fastest fastest)
{
    const struct rf_roofs *roofs = &section->roofs;
    const struct rf_measurement *peak = rf_best_for_path(roofs, RF_RUNG_PEAK, path);
    const struct rf_measurement *gemm = rf_best_for_path(roofs, RF_RUNG_GEMM, path);
    const struct rf_measurement *held = rf_best_for_path(roofs, RF_RUNG_SUSTAINED, path);
    const struct rf_measurement *fast = rf_best_fast_gemm(roofs, RF_RUNG_GEMM, path);
    const bool is_measured = (peak || gemm || held || fast) && rf_run_is_bench(section->run);
    if (!is_measured && !fastest.kernel)
        return;
    const struct ladder l = {section, path, roofs->spec.peak_ops_per_s[path],
                             roofs->spec.basis == RF_SPEC_DATASHEET ? "datasheet" : "architecture",
                             held};
    add_summary(&l, peak, gemm, fastest);
    add_paper_rungs(&l, peak);
    add_measured_rung(&l, "Instruction peak", peak);
    add_measured_rung(&l, "Best GEMM", gemm);
    add_measured_rung(&l, "Sustained", held);
    add_measured_rung(&l, "GEMM, fast accumulation", fast);
    add_measured_rung(&l, "Sustained, fast accumulation",
                      rf_best_fast_gemm(roofs, RF_RUNG_SUSTAINED, path));
    if (!fastest.kernel)
        return;
    rf_row_text(add_rung(&l, "Fastest kernel", fastest.ops_per_s, rf_origin_name(fastest.origin)),
                "of", fastest.kernel->name);
}

void rf_add_precisions(const struct rf_section *section, const struct rf_groups *groups)
{
    struct fastest fastest[RF_PATH_COUNT] = {0};
    struct rf_group group;
    for (size_t i = 0;
         !rf_run_is_bench(section->run) && rf_groups_get(groups, section->device, i, &group); i++) {
        const enum rf_path path = group.verdict.main_path;
        if (path == RF_NO_PATH || group.counted.tensor == RF_TENSOR_UNCOUNTED)
            continue;
        enum rf_origin origin;
        const double ops_per_s = rf_ratio(rf_group_ops(&group, path, &origin), group.seconds);
        struct fastest *best = &fastest[rf_judged_path(&group, &section->roofs, path)];
        if (ops_per_s > best->ops_per_s)
            *best = (struct fastest){group.kernel, origin, ops_per_s};
    }
    rf_document_table(section->document, &reach);
    rf_document_table(section->document, &rungs);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (section->options->paths & RF_PATH_BIT(path))
            add_path(section, path, fastest[path]);
}
