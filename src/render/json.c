#include "base/json.h"
#include "render/render.h"

enum rf_status rf_render_json(FILE *out, const struct rf_document *document, struct rf_error *err)
{
    json_t *root = json_pack("{s:s, s:i, s:O}", "format", "rafter-report", "version", 1, "facts",
                             document->facts);
    int failed = json_object_update_missing(root, document->top);
    for (size_t i = 0; i < document->table_count; i++)
        failed |= json_object_set(root, document->tables[i].layout->key, document->tables[i].rows);
    failed |= json_object_set(root, "notes", document->notes);
    if (!failed)
        failed = json_dumpf(root, out, JSON_INDENT(2) | RF_JSON_DIGITS);
    fputc('\n', out);
    json_decref(root);
    return failed ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}
