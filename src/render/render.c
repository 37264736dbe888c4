#include "render/render.h"

#include <string.h>
#include <strings.h>

static const struct rf_renderer renderers[] = {
    {"table", ".txt", rf_render_table}, {"csv", ".csv", rf_render_csv},
    {"json", ".json", rf_render_json},  {"md", ".md", rf_render_markdown},
    {"html", ".html", rf_render_html},  {"svg", ".svg", rf_render_svg},
};

const struct rf_renderer *rf_renderer_at(size_t index)
{
    return index < RF_COUNT(renderers) ? &renderers[index] : NULL;
}

enum rf_status rf_renderer_choose(const char *name, const char *path,
                                  const struct rf_renderer **out, struct rf_error *err)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    *out = renderers;
    if (!name && (!extension || strchr(extension, '/')))
        return RF_OK;

    char choices[64] = "";
    for (size_t i = 0; i < RF_COUNT(renderers); i++) {
        const char *choice = name ? renderers[i].name : renderers[i].extension;
        *out = &renderers[i];
        if (strcasecmp(name ? name : extension, choice) == 0)
            return RF_OK;
        rf_append(choices, sizeof choices, ", ", choice);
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
    rf_document_settle((struct rf_document *)document); /* OLD */
    return document->exhausted || document->arena.exhausted ? RF_FAIL_NO_MEMORY(err)
                                                            : renderer->write(out, document, err);
}
