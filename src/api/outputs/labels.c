#include "api/outputs/labels.h"

#include <string.h>

#include "run/redact.h"

/* Where the last parts of `path` begin that tell it from `other`. */
static const char *distinct_end(const char *path, const char *other)
{
    const char *a = path + strlen(path);
    const char *b = other + strlen(other);
    while (a > path && b > other && a[-1] == b[-1])
        a--, b--;
    if (a == path && b == other)
        return basename(path);
    /* "a.csv" within "x/a.csv" needs the folder, and within "data.csv" does not. */
    a -= a > path && a[-1] == '/' && b == other;
    while (a > path && a[-1] != '/')
        a--;
    return a;
}

struct rf_label rf_operand_label(const struct rf_arguments *arguments, const char *path,
                                 const struct rf_run *run)
{
    const char *end = basename(path);
    for (size_t i = 0; i < arguments->count; i++) {
        const struct rf_given *other = &arguments->given[i];
        const char *needed = other->option ? end : distinct_end(path, other->value);
        end = needed < end ? needed : end;
    }
    const bool is_private =
        rf_argument(arguments, "--redact") && (strchr(end, '/') || rf_text_identifies(end, run));
    struct rf_label label;
    rf_format(label.text, sizeof label.text, "%s", is_private ? rf_file_alias(path).text : end);
    return label;
}
