#include "render/cell.h"
#include "render/markup.h"
#include "render/svg_chart.h"

enum { HEAD_PX = 40, CHARACTER_PX = 7, LINE_PX = 14, FOOT_PX = 22, TITLE_COLUMNS = 58 };

struct axis {
    double least;
    double most;
    double step; /* between ticks */
    double from_px;
    double to_px;
};

struct pen {
    FILE *out;
    const struct rf_graph *graph;
    struct axis x;
    struct axis y; /* of the panel being drawn */
};

static double place(const struct axis *axis, double value)
{
    return axis->from_px +
           (axis->to_px - axis->from_px) * (value - axis->least) / (axis->most - axis->least);
}

static bool is_drawn(const struct rf_mark_line *mark)
{
    return mark->label && isfinite(mark->at);
}

static void include(struct axis *axis, double value)
{
    if (!isfinite(value))
        return;
    axis->least = fmin(axis->least, value);
    axis->most = fmax(axis->most, value);
}

/* The least of 1, 2 and 5 times a power of ten that is no less than `rough`. */
static double round_step(double rough)
{
    const double power = pow(10, floor(log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

/* A flat series keeps some room, so that its noise is not blown up into a trend. */
static void widen(struct axis *axis, double least_share)
{
    if (!(axis->least <= axis->most))
        axis->least = axis->most = 0;
    const double least_span = axis->most > 0 ? least_share * axis->most : 1;
    const double lack = fmax(0, least_span - (axis->most - axis->least));
    axis->least = fmax(0, axis->least - lack / 2);
    axis->most = fmax(axis->most, axis->least + least_span);
}

/* From the panel's foot up to `top_px`. */
static void write_box(const struct pen *p, const char *class, double from, double to, double top_px)
{
    fprintf(p->out, "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
            class, place(&p->x, from), top_px, fmax(1, place(&p->x, to) - place(&p->x, from)),
            p->y.from_px - top_px);
}

/* Ticks are round, so the zeros that a cell keeps for its significant digits are dropped. */
static struct rf_shown tick_text(const struct pen *p, enum rf_cell_kind kind, double value)
{
    struct rf_shown out = rf_show_number(kind, value, p->graph->precision);
    char *unit = out.text + strcspn(out.text, " ");
    const char *point = memchr(out.text, '.', (size_t)(unit - out.text));
    char *end = unit;
    while (point && end > point && (end[-1] == '0' || end[-1] == '.'))
        end--;
    memmove(end, unit, strlen(unit) + 1);
    return value == 0 ? (struct rf_shown){"0"} : out;
}

static void write_y_axis(struct pen *p, const struct rf_panel *panel)
{
    struct axis *y = &p->y;
    const bool counts = panel->style == RF_PANEL_COLUMNS;
    include(y, counts ? 0 : RF_UNKNOWN);
    include(y, is_drawn(&panel->level) ? panel->level.at : RF_UNKNOWN);
    for (size_t i = 0; i < panel->count; i++)
        include(y, panel->points[i].y);
    widen(y, 0.1);
    y->step = fmax(round_step((y->most - y->least) / 3), counts ? 1 : 0);
    y->least = y->step * floor(y->least / y->step);
    y->most = y->step * (floor(y->most / y->step) + 1);
    for (int tick = 0; tick <= 8 && y->least + (tick - 0.5) * y->step < y->most; tick++) {
        const double value = y->least + tick * y->step;
        const double px = place(y, value);
        rf_draw_line(p->out, "rule", p->x.from_px, px, p->x.to_px, px);
        rf_draw_text(p->out, "aside end", p->x.from_px - 5, px + 4,
                     tick_text(p, panel->kind, value).text);
    }
    rf_draw_text(p->out, "axis", p->x.from_px, y->to_px - 5, panel->label);
}

static void write_series(struct pen *p, const struct rf_panel *panel)
{
    write_y_axis(p, panel);
    fputs("<path class=\"series\" d=\"", p->out);
    for (size_t i = 0; i < panel->count; i++) {
        const bool is_joined = i > 0 && isfinite(panel->points[i - 1].y);
        if (isfinite(panel->points[i].y))
            fprintf(p->out, "%c%.1f %.1f%s", is_joined ? 'L' : 'M',
                    place(&p->x, panel->points[i].x), place(&p->y, panel->points[i].y),
                    is_joined ? "" : "h0"); /* so that a lone point shows */
    }
    fputs("\"/>", p->out);
    if (!is_drawn(&panel->level))
        return;
    const double px = place(&p->y, panel->level.at);
    rf_draw_line(p->out, "mark", p->x.from_px, px, p->x.to_px, px);
    char text[RF_SHOWN_BYTES];
    RF_FORMAT(text, "dashed: %s, %s", panel->level.label,
              tick_text(p, panel->kind, panel->level.at).text);
    rf_draw_text(p->out, "aside end", p->x.to_px, p->y.to_px - 5, text);
}

static void write_columns(struct pen *p, const struct rf_panel *panel)
{
    const double least_px = 4; /* one among thousands must still show */
    double limit = -INFINITY;
    for (size_t i = 0; i < RF_MAX_MARKS; i++)
        if (is_drawn(&p->graph->marks[i]) && p->graph->marks[i].is_limit)
            limit = fmax(limit, p->graph->marks[i].at);
    write_y_axis(p, panel);
    for (const struct rf_xy *at = panel->points; at + 1 < panel->points + panel->count; at++)
        if (at->y > 0)
            write_box(p, (at->x + at[1].x) / 2 < limit ? "beyond" : "column", at->x, at[1].x,
                      fmin(place(&p->y, at->y), p->y.from_px - least_px));
}

static void write_strip(struct pen *p, const struct rf_panel *panel)
{
    rf_draw_text(p->out, "aside end", p->x.from_px - 5, p->y.from_px - 1, panel->label);
    double from = p->x.least;
    for (size_t i = 0; i < panel->count; i++) {
        const struct rf_xy *at = &panel->points[i];
        if (!(at->y > 0))
            from = at->x;
        else if (i + 1 == panel->count || !(at[1].y > 0))
            write_box(p, "band", from, at->x, p->y.to_px);
    }
}

static const struct style {
    void (*write)(struct pen *p, const struct rf_panel *panel);
    double gap_px; /* above it */
    double height_px;
    double left_px; /* room for the ticks' labels */
    double right_px;
} styles[] = {
    [RF_PANEL_LINE] = {write_series, 24, 60, 100, 16},
    [RF_PANEL_COLUMNS] = {write_columns, 22, 130, 44, 40},
    [RF_PANEL_STRIP] = {write_strip, 7, 10, 100, 16},
};

double rf_graph_height(const struct rf_graph *graph)
{
    double height = HEAD_PX + FOOT_PX;
    for (size_t i = 0; i < graph->panel_count; i++)
        height += styles[graph->panels[i].style].gap_px + styles[graph->panels[i].style].height_px;
    return height;
}

static struct axis x_axis_of(const struct rf_graph *graph)
{
    struct axis x = {INFINITY, -INFINITY, 0, 0, RF_GRAPH_WIDTH};
    include(&x, graph->x_kind == RF_CELL_SECONDS ? 0 : RF_UNKNOWN);
    for (size_t i = 0; i < RF_MAX_MARKS; i++)
        include(&x, is_drawn(&graph->marks[i]) ? graph->marks[i].at : RF_UNKNOWN);
    RF_EACH (panel, graph->panels, graph->panel_count) {
        x.from_px = fmax(x.from_px, styles[panel->style].left_px);
        if (panel->style == RF_PANEL_STRIP)
            x.from_px = fmax(x.from_px, CHARACTER_PX * (double)strlen(panel->label));
        x.to_px = fmin(x.to_px, RF_GRAPH_WIDTH - styles[panel->style].right_px);
        for (size_t i = 0; i < panel->count; i++)
            include(&x, panel->points[i].x);
    }
    widen(&x, 0.1);
    const double margin = 0.03 * (x.most - x.least);
    x.least = fmax(0, x.least - margin);
    x.most += margin;
    x.step = round_step((x.most - x.least) / (graph->x_kind == RF_CELL_SECONDS ? 6 : 3.8));
    return x;
}

static void write_x_axis(const struct pen *p)
{
    const double first = p->x.step * ceil(p->x.least / p->x.step);
    for (int tick = 0; tick <= 8 && first + tick * p->x.step <= p->x.most; tick++) {
        const double value = first + tick * p->x.step;
        const double px = place(&p->x, value);
        const double foot_px = p->y.from_px;
        rf_draw_line(p->out, "pointer", px, foot_px, px, foot_px + 4);
        rf_draw_text(p->out, "aside middle", px, foot_px + 16,
                     tick_text(p, p->graph->x_kind, value).text);
    }
}

/* Each label has a line of its own, on the side of its mark that has more room. */
static void write_marks(const struct pen *p, bool with_labels)
{
    const double top_px = p->y.to_px;
    double label_px = top_px;
    RF_EACH (mark, p->graph->marks, RF_MAX_MARKS) {
        if (!is_drawn(mark))
            continue;
        const double px = place(&p->x, mark->at);
        const bool is_left = px < (p->x.from_px + p->x.to_px) / 2;
        label_px += LINE_PX - 2;
        fputs(mark->is_limit ? "<g class=\"limit\">" : "<g>", p->out);
        rf_draw_line(p->out, "mark", px, top_px, px, p->y.from_px);
        if (with_labels)
            rf_draw_text(p->out, is_left ? "tag" : "tag end", px + (is_left ? 4 : -4), label_px,
                         mark->label);
        fputs("</g>", p->out);
    }
}

static void write_head(const struct pen *p)
{
    char text[sizeof p->graph->title];
    rf_write_markup(p->out, "<title>", p->graph->title, "</title>");
    RF_COPY(text, p->graph->title);
    rf_text_cut(text, TITLE_COLUMNS);
    rf_draw_text(p->out, "title", 0, 16, text);
    rf_draw_text(p->out, "caption", 0, 18 + LINE_PX, p->graph->caption);
}

void rf_write_svg_graph(FILE *out, const struct rf_graph *graph, double left, double top)
{
    struct pen p = {out, graph, x_axis_of(graph), {.from_px = HEAD_PX}};
    const double height = rf_graph_height(graph);
    fprintf(out,
            "<svg class=\"chart graph %s\" role=\"img\" x=\"%g\" y=\"%g\" width=\"%d\" "
            "height=\"%g\" viewBox=\"0 0 %d %g\">",
            *graph->precision ? graph->precision : "none", left, top, RF_GRAPH_WIDTH, height,
            RF_GRAPH_WIDTH, height);
    write_head(&p);
    for (size_t i = 0; i < graph->panel_count; i++) {
        const struct style *style = &styles[graph->panels[i].style];
        const double top_px = p.y.from_px + style->gap_px;
        p.y = (struct axis){INFINITY, -INFINITY, 0, top_px + style->height_px, top_px};
        write_box(&p, "frame", p.x.least, p.x.most, top_px);
        style->write(&p, &graph->panels[i]);
        write_marks(&p, i == 0);
        fputc('\n', out);
    }
    write_x_axis(&p);
    fputs("</svg>\n", out);
}
