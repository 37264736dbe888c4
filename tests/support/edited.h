/* Variations on a fixture's text. */
#pragma once

#include "support/support.h"

/* With every `old`, of which there must be one, replaced. */
static inline const char *edited(const char *text, const char *old, const char *replacement)
{
    cr_assert(strstr(text, old), "'%s' is not in the text", old);
    const char *done = "";
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        done = text_of("%s%.*s%s", done, (int)(at - text), text, replacement);
    return text_of("%s%s", done, text);
}
