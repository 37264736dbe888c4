#include "render/render.h"

static const struct rf_renderer renderers[] = {
    {"table", ".txt", .write = rf_render_table},
    {"csv", ".csv", rf_render_csv, .omits_notes = true},
    {"json", ".json", .write = rf_render_json},
    {"md", ".md", .write = rf_render_markdown},
    {"html", ".html", .write = rf_render_html},
    {"svg", ".svg", .write = rf_render_svg},
    {"prometheus", ".prom", rf_render_prometheus, .needs_gauges = true},
};

const struct rf_renderer *rf_renderer_at(size_t index, bool has_gauges)
{
    for (size_t i = 0; i < RF_COUNT(renderers); i++)
        if ((has_gauges || !renderers[i].needs_gauges) && index-- == 0)
            return &renderers[i];
    return NULL;
}

enum rf_status rf_renderer_choose(const char *name, const char *path, bool has_gauges,
                                  const struct rf_renderer **out, struct rf_error *err)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    *out = renderers;
    if (!name && (!extension || strchr(extension, '/')))
        return RF_OK;

    char choices[64] = "";
    for (size_t i = 0; (*out = rf_renderer_at(i, has_gauges)); i++) {
        const char *choice = name ? (*out)->name : (*out)->extension;
        if (strcasecmp(name ? name : extension, choice) == 0)
            return RF_OK;
        RF_APPEND(choices, ", ", choice);
    }
    if (name)
        return RF_FAIL(err, RF_ERR_INPUT, "unknown format '%s'; use one of %s", name, choices);
    return RF_FAIL(err, RF_ERR_INPUT,
                   "no format has the extension '%s'; use one of %s, or give --format", extension,
                   choices);
}

enum rf_status rf_render(const struct rf_renderer *renderer, FILE *out,
                         const struct rf_document *document, struct rf_error *err)
{
    return document->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : renderer->write(out, document, err);
}
