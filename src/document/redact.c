#include <stdlib.h>
#include <string.h>

#include "document/document.h"
#include "run/redact.h"

static void redact_texts(json_t *value) // NOLINT(misc-no-recursion): rows nest two deep
{
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member)
        redact_texts(member);
    for (size_t i = 0; i < json_array_size(value); i++)
        redact_texts(json_array_get(value, i));
    if (!json_is_string(value) || !strchr(json_string_value(value), '/'))
        return;
    char *copy = strdup(json_string_value(value));
    if (copy)
        rf_folders_drop(copy);
    json_string_set(value, copy ? copy : "");
    free(copy);
}

void rf_document_redact(const struct rf_document *document)
{
    redact_texts(document->facts);
    redact_texts(document->notes);
    redact_texts(document->top);
    for (size_t i = 0; i < document->table_count; i++)
        redact_texts(document->tables[i].rows);
    for (size_t i = 0; i < document->chart_count; i++)
        rf_folders_drop(document->charts[i].title);
}
