/* The output formats. */
#ifndef RF_RENDER_RENDER_H
#define RF_RENDER_RENDER_H

#include <stdio.h>

#include "document/document.h"

struct rf_renderer {
    const char *name;
    const char *extension;
    enum rf_status (*write)(FILE *out, const struct rf_document *document, struct rf_error *err);
};

/* NULL past the last. */
const struct rf_renderer *rf_renderer_at(size_t index);

/* The format called `name`; with none, the one that `path`'s extension asks for; else the table. */
enum rf_status rf_renderer_choose(const char *name, const char *path,
                                  const struct rf_renderer **out, struct rf_error *err);

enum rf_status rf_render(const struct rf_renderer *renderer, FILE *out,
                         const struct rf_document *document, struct rf_error *err);

/* Only for a document whose tables have gauges, so it is not among those that are chosen from. */
extern const struct rf_renderer rf_prometheus_renderer;

enum rf_status rf_render_table(FILE *out, const struct rf_document *document, struct rf_error *err);
enum rf_status rf_render_markdown(FILE *out, const struct rf_document *document,
                                  struct rf_error *err);
enum rf_status rf_render_html(FILE *out, const struct rf_document *document, struct rf_error *err);
enum rf_status rf_render_svg(FILE *out, const struct rf_document *document, struct rf_error *err);
enum rf_status rf_render_csv(FILE *out, const struct rf_document *document, struct rf_error *err);
enum rf_status rf_render_json(FILE *out, const struct rf_document *document, struct rf_error *err);

#endif
