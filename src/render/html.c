/* One page that needs no network. It is whole without its script, which adds only interaction. */
#include <stdlib.h>
#include <string.h>

#include "render/html_table.h"
#include "render/render.h"
#include "render/svg_chart.h"
#include "render/svg_graph.h"
#include "render/user_text.h"
#include "run/precision.h"

static void write_title(FILE *out, const struct rf_document *document)
{
    rf_write_markup(out, document->title ? document->title : "rafter");
    if (document->chart_count == 1) {
        fputs(": ", out);
        rf_write_markup(out, document->charts[0].title);
    }
}

static void write_head(FILE *out, const struct rf_document *document)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>",
          out);
    write_title(out, document);
    fputs("</title>\n<style>\n", out);
    rf_write_asset(out, "chart");
    rf_write_asset(out, "page");
    fputs("</style>\n</head>\n<body>\n<h1>", out);
    write_title(out, document);
    fputs("</h1>\n", out);
}

/* Both come early, since they may say that the figures are not what they seem. */
static void write_facts_and_notes(FILE *out, const struct rf_document *document)
{
    fputs("<dl>\n", out);
    for (size_t i = 0; i < document->fact_count; i++) {
        const struct rf_fact *fact = &document->facts[i];
        fputs("<dt>", out);
        rf_write_markup(out, fact->label);
        fputs("</dt><dd>", out);
        rf_write_html_prose(out, fact->text);
        fputs("</dd>\n", out);
    }
    fputs("</dl>\n", out);
    for (size_t i = 0; i < document->notes.count; i++) {
        fputs("<p class=\"note\">", out);
        rf_write_html_prose(out, document->notes.texts[i]);
        fputs("</p>\n", out);
    }
}

static enum rf_status write_tables(FILE *out, const struct rf_document *document,
                                   enum rf_table_place place, bool charted, struct rf_error *err)
{
    for (size_t i = 0; i < document->table_count; i++) {
        const struct rf_table *table = &document->tables[i];
        if (table->layout->place == place && table->layout->is_charted == charted)
            RF_TRY(rf_write_html_table(out, table, err));
    }
    return RF_OK;
}

static enum rf_status write_charts(FILE *out, const struct rf_document *document,
                                   struct rf_error *err)
{
    for (size_t i = 0; i < document->chart_count; i++) {
        struct rf_plot plot;
        RF_TRY(rf_plot_build(&document->charts[i], &plot, err));
        if (rf_svg_height(&plot) > 0) {
            fputs("<figure>\n", out);
            rf_write_svg_chart(out, &plot, i, 0);
            fputs("</figure>\n", out);
        }
        free(plot.points);
    }
    return RF_OK;
}

static void write_graphs(FILE *out, const struct rf_document *document)
{
    for (size_t i = 0; i < document->graph_count; i++) {
        const struct rf_graph *graph = &document->graphs[i];
        if (i == 0 || strcmp(graph->heading, graph[-1].heading) != 0) {
            fputs(i == 0 ? "<section id=\"graphs\">\n<h2>" : "</div>\n<h2>", out);
            rf_write_markup(out, graph->heading);
            fputs("</h2>\n<div class=\"graphs\">\n", out);
        }
        rf_write_svg_graph(out, graph, 0, 0);
    }
    fputs(document->graph_count > 0 ? "</div>\n</section>\n" : "", out);
}

enum rf_status rf_render_html(FILE *out, const struct rf_document *document, struct rf_error *err)
{
    write_head(out, document);
    fputs("<div class=\"summary\">\n", out);
    RF_TRY(write_tables(out, document, RF_IN_SUMMARY, false, err));
    fputs("</div>\n", out);
    write_facts_and_notes(out, document);
    RF_TRY(write_tables(out, document, RF_BEFORE_CHART, false, err));
    RF_TRY(write_charts(out, document, err));
    write_graphs(out, document);
    RF_TRY(write_tables(out, document, RF_IN_BODY, true, err));
    RF_TRY(write_tables(out, document, RF_IN_APPENDIX, false, err));
    RF_TRY(write_tables(out, document, RF_IN_BODY, false, err));
    fputs("<script type=\"module\">\n", out);
    fputs("const PRECISIONS = [", out);
    for (const struct rf_precision *precision = rf_precisions; precision->name; precision++)
        fprintf(out, "\"%s\", ", precision->name);
    fputs("\"none\"];\n", out);
    static const char *const scripts[] = {"zoom", "rows", "controls"};
    for (size_t i = 0; i < RF_COUNT(scripts); i++)
        rf_write_asset(out, scripts[i]);
    fputs("</script>\n</body>\n</html>\n", out);
    return RF_OK;
}
