/* Sustained rates beside their bursts, and how each went over time. */
#include <stdlib.h>
#include <string.h>

#include "analysis/causes.h"
#include "analysis/measurement.h"
#include "report/section.h"

#define RF_ROW struct rf_sustained_rate
static const struct rf_column columns[] = {
    {"probe", RF_VIA(m, name)},
    {"shape", RF_VIA(m, shape)},
    RF_PATH_COLUMNS(1, RF_CSV_TO_UNIT, RF_VIA, m, path),
    {"operands", RF_VIA(m, conditions.operands), RF_SHOW(4, "Operands", TEXT)},
    {"ops_per_s", RF_VIA(m, rate.value), RF_SHOW(5, "Rate", OPS_PER_S)},
    {"burst_ops_per_s", RF_AT(burst_ops_per_s)},
    {"pct_of_burst", RF_AT(pct_of_burst), RF_SHOW(6, "Of burst", PERCENT)},
    {"held_s", RF_VIA(m, held_s), RF_SHOW(7, "Held for", SECONDS)},
    {"steady_after_s", RF_VIA(m, steady_after_s), RF_SHOW(8, "Steady after", SECONDS)},
    {"sm_clock_hz", RF_VIA(m, conditions.sm_clock_hz), RF_SHOW(9, "SM clock", HERTZ)},
    {"power_w", RF_VIA(m, conditions.power_w), RF_SHOW(10, "Power", WATTS)},
    {"temperature_c", RF_VIA(m, conditions.temperature_c), RF_SHOW(11, "Temp.", CELSIUS)},
    {"throttle", RF_VIA(m, conditions.throttle), RF_SHOW(12, "Throttle", TEXT)},
    RF_RUN_COLUMN(2),
    RF_NOTES_COLUMN,
    RF_GEMM_COLUMNS(3, RF_VIA, m, gemm),
};
#undef RF_ROW

struct sample {
    const struct rf_measurement *m;
    const struct rf_moment *moment;
};

#define RF_ROW struct sample
static const struct rf_column sample_columns[] = {
    {"probe", RF_VIA(m, name)},
    {"path", RF_VIA(m, path), .name_of = rf_path_name},
    {"operands", RF_VIA(m, conditions.operands)},
    {"at_s", RF_VIA(moment, at_s)},
    {"ops_per_s", RF_VIA(moment, rate)},
    {"sm_clock_hz", RF_VIA(moment, conditions.sm_clock_hz)},
    {"power_w", RF_VIA(moment, conditions.power_w)},
    {"temperature_c", RF_VIA(moment, conditions.temperature_c)},
    {"throttle", RF_VIA(moment, conditions.throttle)},
    RF_RUN_COLUMN(0),
    RF_GEMM_COLUMNS(0, RF_VIA, m, gemm),
};

static const struct rf_table_layout table = {"sustained", "Under sustained load",
                                             RF_COLUMNS(columns)};
static const struct rf_table_layout samples_table = {"samples", "Samples",
                                                     RF_COLUMNS(sample_columns)};

static const char *const reasons[] = {"power-cap",   "thermal",       "hardware-thermal",
                                      "power-brake", "clock-setting", "hardware-slowdown",
                                      "sync-boost"};

struct series {
    double burst_ops_per_s;
    const struct rf_moment *samples; /* of one measurement */
    size_t count;
    struct rf_xy *points; /* room for every panel's */
};

/* The next panel, with the samples' times. It is kept by counting it. */
static struct rf_xy *begin_panel(struct rf_graph *graph, struct series s, struct rf_panel panel)
{
    struct rf_xy *points = s.points + graph->panel_count * s.count;
    for (size_t i = 0; i < s.count; i++)
        points[i].x = s.samples[i].at_s;
    panel.points = points;
    panel.count = s.count;
    graph->panels[graph->panel_count] = panel;
    return points;
}

static void add_lines(struct rf_graph *graph, struct series s, const struct rf_section *section,
                      const struct rf_measurement *m)
{
    const double sheet_hz = rf_spec_datasheet_clock_hz(&section->roofs.spec, m->path);
    const struct {
        const char *label;
        enum rf_cell_kind kind;
        size_t offset;
        struct rf_mark_line level;
    } lines[] = {
        {"Rate",
         RF_CELL_OPS_PER_S,
         offsetof(struct rf_moment, rate),
         {"burst", s.burst_ops_per_s, false}},
        {"SM clock",
         RF_CELL_HERTZ,
         offsetof(struct rf_moment, conditions.sm_clock_hz),
         {"datasheet's", sheet_hz, false}},
        {"Power",
         RF_CELL_WATTS,
         offsetof(struct rf_moment, conditions.power_w),
         {"limit", section->run->devices[m->device].power_limit_w, false}},
        {"Temperature", RF_CELL_CELSIUS, offsetof(struct rf_moment, conditions.temperature_c), {0}},
    };
    for (size_t line = 0; line < RF_COUNT(lines); line++) {
        struct rf_xy *points = begin_panel(graph, s,
                                           (struct rf_panel){.label = lines[line].label,
                                                             .kind = lines[line].kind,
                                                             .level = lines[line].level});
        bool is_known = false;
        for (size_t i = 0; i < s.count; i++) {
            memcpy(&points[i].y, (const char *)&s.samples[i] + lines[line].offset, sizeof(double));
            is_known |= rf_is_known(points[i].y);
        }
        graph->panel_count += is_known;
    }
}

static void add_strips(struct rf_graph *graph, struct series s)
{
    const size_t lines = graph->panel_count;
    for (size_t reason = 0; reason < RF_COUNT(reasons); reason++) {
        struct rf_xy *points = begin_panel(
            graph, s, (struct rf_panel){.label = reasons[reason], .style = RF_PANEL_STRIP});
        bool occurs = false;
        for (size_t i = 0; i < s.count; i++) {
            points[i].y = rf_throttle_has(s.samples[i].conditions.throttle, reasons[reason]);
            occurs |= points[i].y > 0;
        }
        graph->panel_count += occurs;
    }
    if (graph->panel_count == lines && s.samples[0].conditions.throttle[0])
        graph->panels[graph->panel_count++] =
            (struct rf_panel){.label = "not throttled", .style = RF_PANEL_STRIP};
}

static void add_graph(const struct rf_section *section, const struct rf_measurement *m,
                      struct series s)
{
    struct rf_graph graph = {
        .heading = "Rate, clock, power, temperature and throttle reasons under load",
        .precision = rf_paths[m->path].precision,
        .x_kind = RF_CELL_SECONDS,
        .marks = {{m->steady_after_s > 0 ? "steady" : NULL, m->steady_after_s, false}},
    };
    rf_format(graph.title, sizeof graph.title, "%s%s%s%s", rf_paths[m->path].name,
              rf_accumulates_fast(m) ? " with fast accumulation" : "", section->label ? " on " : "",
              section->label ? section->label : "");
    rf_format(graph.caption, sizeof graph.caption, "%s", m->shape ? m->shape : m->name);
    if (m->conditions.operands[0])
        rf_append(graph.caption, sizeof graph.caption, ", operands ", m->conditions.operands);
    if (m->outcome != RF_MEASURED)
        rf_append(graph.caption, sizeof graph.caption, ", ended as ", rf_outcome_names[m->outcome]);
    add_lines(&graph, s, section, m);
    add_strips(&graph, s);
    rf_document_graph(section->document, &graph);
}

static void add_series(const struct rf_section *section, const struct rf_measurement *m,
                       double burst_ops_per_s)
{
    const struct rf_run *run = section->run;
    struct rf_moment *own = calloc(run->sample_count + 1, sizeof *own);
    size_t count = 0;
    for (size_t i = 0; own && i < run->sample_count; i++) {
        if (run->samples[i].measurement != m - run->measurements)
            continue;
        own[count++] = run->samples[i];
        rf_section_add(section, &samples_table, &(struct sample){m, &run->samples[i]});
    }
    struct rf_xy *points = calloc(RF_MAX_PANELS * count + 1, sizeof *points);
    section->document->exhausted |= !own || !points;
    if (points && count > 0)
        add_graph(section, m, (struct series){burst_ops_per_s, own, count, points});
    free(points);
    free(own);
}

void rf_add_sustained(const struct rf_section *section)
{
    rf_document_table(section->document, &table);
    rf_document_table(section->document, &samples_table);
    for (size_t i = 0; i < section->run->measurement_count; i++) {
        const struct rf_measurement *m = &section->run->measurements[i];
        if (m->rung != RF_RUNG_SUSTAINED || !rf_section_has_path(section, m))
            continue;
        const struct rf_sustained_rate rate = rf_sustained_rate_of(section->run, m);
        const struct rf_row row = rf_section_add(section, &table, &rate);
        rf_note_outcome(row, m);
        if (m->outcome == RF_MEASURED && rf_is_known(m->held_s) && !rf_is_known(m->steady_after_s))
            rf_row_note(row, "the rate was still moving at the end; give --sustain more time");
        rf_note_caveat(row, "", m);
        add_series(section, m, rate.burst_ops_per_s);
    }
}
