#include "render/markup.h"

#include "base/embedded.h"
#include "render/user_text.h"

extern const struct rf_embedded rf_page_assets[];

void rf_write_markup(FILE *out, const char *before, const char *text, const char *after)
{
    static const char *const escapes[128] = {
        ['<'] = "&#60;", ['>'] = "&#62;", ['&'] = "&#38;", ['"'] = "&#34;", ['\''] = "&#39;"};
    fputs(before, out);
    rf_write_escaped(out, text, escapes);
    fputs(after, out);
}

void rf_write_prose(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    for (bool is_code = false; *text; is_code = !is_code) {
        char piece[4096];
        const char *tick = strchr(text, '`');
        const size_t length =
            tick && (is_code || strchr(tick + 1, '`')) ? (size_t)(tick - text) : strlen(text);
        RF_FORMAT(piece, "%.*s", (int)length, text);
        rf_write_markup(out, is_code ? "<code>" : "", piece, is_code ? "</code>" : "");
        text += length + (text[length] != '\0');
    }
    fputs(after, out);
}

void rf_draw_line(FILE *out, const char *class, double x1, double y1, double x2, double y2)
{
    fprintf(out, "<line class=\"%s\" x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>", class, x1,
            y1, x2, y2);
}

void rf_draw_text(FILE *out, const char *class, double x, double y, const char *text)
{
    fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
    rf_write_markup(out, "", text, "</text>");
}

void rf_write_asset(FILE *out, const char *name)
{
    for (const struct rf_embedded *asset = rf_page_assets; asset->name; asset++)
        if (strcmp(asset->name, name) == 0)
            fwrite(asset->begin, 1, (size_t)(asset->end - asset->begin), out);
}
