/* Sustained rates beside their bursts, and how each went over time. */
#include <stdlib.h>
#include <string.h>

#include "analysis/causes.h"
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"path", "Path", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    RF_GEMM_COLUMN,
    {"operands", "Operands", RF_CELL_TEXT},
    {"ops_per_s", "Rate", RF_CELL_OPS_PER_S},
    {"pct_of_burst", "Of burst", RF_CELL_PERCENT},
    {"held_s", "Held for", RF_CELL_SECONDS},
    {"steady_after_s", "Steady after", RF_CELL_SECONDS},
    {"sm_clock_hz", "SM clock", RF_CELL_HERTZ},
    {"power_w", "Power", RF_CELL_WATTS},
    {"temperature_c", "Temp.", RF_CELL_CELSIUS},
    {"throttle", "Throttle", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "sustained",
    .title = "Under sustained load",
    .csv_header =
        "probe,shape,path,precision,unit,operands,ops_per_s,burst_ops_per_s,pct_of_burst,"
        "held_s,steady_after_s,sm_clock_hz,power_w,temperature_c,throttle,run,notes," RF_GEMM_KEYS,
    .old_view = view,
};

static const struct rf_old_column samples_view[] = {{0}};

static const struct rf_table_layout samples_layout = {
    .key = "samples",
    .title = "Samples",
    .csv_header = "probe,path,operands,at_s,ops_per_s,sm_clock_hz,power_w,temperature_c,throttle,"
                  "run," RF_GEMM_KEYS,
    .old_view = samples_view,
};

static const char *const reasons[] = {"power-cap",   "thermal",       "hardware-thermal",
                                      "power-brake", "clock-setting", "hardware-slowdown",
                                      "sync-boost"};

static void set_conditions(struct rf_row row, const struct rf_measurement *m,
                           const struct rf_conditions *conditions)
{
    rf_row_text(row, "probe", m->name);
    rf_row_gemm(row, &m->gemm);
    rf_row_text(row, "operands", m->conditions.operands);
    rf_row_number(row, "sm_clock_hz", conditions->sm_clock_hz);
    rf_row_number(row, "power_w", conditions->power_w);
    rf_row_number(row, "temperature_c", conditions->temperature_c);
    rf_row_text(row, "throttle", conditions->throttle);
}

/* The same work with the same operands: a GEMM if it has a shape, and otherwise the peak kernel. */
static double burst_of(const struct rf_run *run, const struct rf_measurement *held)
{
    double best = RF_UNKNOWN;
    for (const struct rf_measurement *m = run->measurements;
         m < run->measurements + run->measurement_count; m++)
        if (m->device == held->device && m->path == held->path &&
            m->rung == (held->shape ? RF_RUNG_GEMM : RF_RUNG_PEAK) &&
            rf_accumulates_fast(m) == rf_accumulates_fast(held) &&
            strcmp(m->conditions.operands, held->conditions.operands) == 0)
            best = fmax(best, m->rate.value);
    return best;
}

static void add_row(const struct rf_section *section, const struct rf_measurement *m)
{
    const struct rf_row row = rf_section_row(section, &layout);
    const double burst = burst_of(section->run, m);
    rf_row_path(row, m->path);
    rf_row_text(row, "shape", m->shape);
    set_conditions(row, m, &m->conditions);
    rf_row_number(row, "ops_per_s", m->rate.value);
    rf_row_number(row, "burst_ops_per_s", burst);
    rf_row_number(row, "pct_of_burst", rf_percent(m->rate.value, burst));
    rf_row_number(row, "held_s", m->held_s);
    rf_row_number(row, "steady_after_s", m->steady_after_s);
    if (m->outcome != RF_MEASURED)
        rf_row_note(row, "%s: %s", rf_outcome_names[m->outcome], m->rate.reason);
    else if (rf_is_known(m->held_s) && !rf_is_known(m->steady_after_s))
        rf_row_note(row, "the rate was still moving at the end; give --sustain more time");
    if (m->caveat)
        rf_row_note(row, "%s", m->caveat);
}

struct series {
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
         {"burst", burst_of(section->run, m), false}},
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

static void add_series(const struct rf_section *section, const struct rf_measurement *m)
{
    const struct rf_run *run = section->run;
    struct rf_moment *own = calloc(run->sample_count + 1, sizeof *own);
    size_t count = 0;
    for (size_t i = 0; own && i < run->sample_count; i++) {
        if (run->samples[i].measurement != m - run->measurements)
            continue;
        own[count++] = run->samples[i];
        const struct rf_row row = rf_section_row(section, &samples_layout);
        rf_row_text(row, "path", rf_paths[m->path].name);
        rf_row_number(row, "at_s", run->samples[i].at_s);
        rf_row_number(row, "ops_per_s", run->samples[i].rate);
        set_conditions(row, m, &run->samples[i].conditions);
    }
    struct rf_xy *points = calloc(RF_MAX_PANELS * count + 1, sizeof *points);
    section->document->exhausted |= !own || !points;
    if (points && count > 0)
        add_graph(section, m, (struct series){own, count, points});
    free(points);
    free(own);
}

void rf_add_sustained(const struct rf_section *section)
{
    rf_document_table(section->document, &layout);
    rf_document_table(section->document, &samples_layout);
    for (size_t i = 0; i < section->run->measurement_count; i++) {
        const struct rf_measurement *m = &section->run->measurements[i];
        if (m->rung == RF_RUNG_SUSTAINED && rf_section_has_path(section, m)) {
            add_row(section, m);
            add_series(section, m);
        }
    }
}
