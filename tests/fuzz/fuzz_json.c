/* The scanner must take what Jansson takes, and find the same values. */
#include <jansson.h>
#include <string.h>

#include "base/json_scanner.h"
#include "harness.h"

/* What the scanner has just come to, as a tree. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the scanner allows
static json_t *tree_of(struct rf_json_scanner *s)
{
    if (s->type == RF_JSON_NULL || s->type == RF_JSON_FLAG)
        return s->type == RF_JSON_NULL ? json_null() : json_boolean(s->number > 0);
    if (s->type == RF_JSON_NUMBER || s->type == RF_JSON_TEXT)
        return s->type == RF_JSON_NUMBER ? json_real(s->number) : json_string(s->text.bytes);
    json_t *tree = s->type == RF_JSON_LIST ? json_array() : json_object();
    while (rf_json_next(s)) {
        json_t *key = json_is_object(tree) ? json_string(s->key.bytes) : NULL;
        if (key)
            json_object_set_new(tree, json_string_value(key), tree_of(s));
        else
            json_array_append_new(tree, tree_of(s));
        json_decref(key);
    }
    return tree;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rf_json_scanner scanner = {.in = fopen(file_of(data, size), "re")};
    json_t *found = rf_json_next(&scanner) ? tree_of(&scanner) : NULL;
    const bool is_sound = rf_json_finish(&scanner, &(struct rf_error){0}) == RF_OK;
    fclose(scanner.in);
    json_error_t problem;
    json_t *wanted =
        json_loadb((const char *)data, size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &problem);
    /* Jansson counts a scalar as a level too, and overlooks a NUL after a number or a word. */
    const bool may_differ = wanted ? memchr(data, 0, size) != NULL
                                   : json_error_code(&problem) == json_error_stack_overflow;
    if (!may_differ && (wanted ? !is_sound || !json_equal(found, wanted) : is_sound))
        abort();
    json_decref(found);
    json_decref(wanted);
    return 0;
}
