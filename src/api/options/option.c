#include "api/options/option.h"

#include "run/path.h"

enum rf_status rf_texts_add(struct rf_arena *arena, struct rf_texts *texts, const char *text,
                            struct rf_error *err)
{
    RF_NEED_MEMORY(!arena->exhausted && RF_PUSH(arena, texts->items, texts->count, text), err);
    return RF_OK;
}

static enum rf_status choose(const struct rf_option *option, const char **text, double *index,
                             struct rf_error *err)
{
    char choices[128] = "";
    const rf_path_set paths = rf_paths_named(*text); /* a precision has many spellings */
    for (size_t i = 0; i < option->choice_count && option->choices[i]; i++) {
        if (strcasecmp(option->choices[i], *text) == 0 ||
            (paths && paths == rf_paths_matching(option->choices[i]))) {
            *text = option->choices[i];
            *index = (double)i;
            return RF_OK;
        }
        RF_APPEND(choices, ", ", option->choices[i]);
    }
    return RF_FAIL(err, RF_ERR_INPUT, "%s must be one of %s, not '%s'", option->about.name, choices,
                   *text);
}

enum rf_status rf_option_store(const struct rf_option *option, const char *text, void *to,
                               struct rf_error *err)
{
    const char *name = option->about.name;
    double number = RF_UNKNOWN;
    if (!text && option->holds != RF_HOLDS_DOUBLE)
        return RF_OK;
    if (text && option->take)
        return option->take(text, to, err);
    if (text && option->range)
        RF_TRY(rf_typed_number(name, text, strlen(text), option->range, &number, err));
    if (text && option->choices)
        RF_TRY(choose(option, &text, &number, err));

    switch (option->holds) {
    case RF_HOLDS_SWITCH:
        *(bool *)to = true;
        break;
    case RF_HOLDS_TEXT:
        *(const char **)to = text;
        break;
    case RF_HOLDS_CHARS:
        if (strlen(text) >= option->bytes)
            return RF_FAIL(err, RF_ERR_INPUT, "%s is longer than %zu bytes", name,
                           option->bytes - 1);
        rf_format(to, option->bytes, "%s", text);
        break;
    case RF_HOLDS_DOUBLE:
        *(double *)to = number;
        break;
    case RF_HOLDS_32_BITS:
        *(uint32_t *)to = (uint32_t)(int64_t)number;
        break;
    default:
        break;
    }
    return RF_OK;
}
