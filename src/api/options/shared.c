#include "api/options/shared.h"

#include <string.h>
#include <strings.h>

#include "api/outputs/overwriting.h"
#include "base/output.h"
#include "base/say.h"
#include "run/redact.h"

static enum rf_status choose_renderer(const struct rf_arguments *arguments,
                                      const struct rf_renderer **out, struct rf_error *err)
{
    const struct rf_renderer *own = *out = arguments->command->own_format;
    const char *format = rf_argument(arguments, "--format");
    const char *path = rf_argument(arguments, "-o");
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (own && (format ? strcasecmp(format, own->name) == 0
                       : extension && strcasecmp(extension, own->extension) == 0))
        return RF_OK;
    const enum rf_status status = rf_renderer_choose(format, path, out, err);
    if (status != RF_OK && own)
        rf_error_set(err, "%s; %s also writes %s (%s)", err->message, arguments->command->name,
                     own->name, own->extension);
    return status;
}

enum rf_status rf_destination_choose(const struct rf_arguments *arguments,
                                     struct rf_destination *out, struct rf_error *err)
{
    *out = (struct rf_destination){.path = rf_argument(arguments, "-o"), .arguments = arguments};
    RF_TRY(choose_renderer(arguments, &out->renderer, err));
    return rf_outputs_check(arguments, out->path, rf_argument(arguments, "--save"), err);
}

struct rendering {
    const struct rf_renderer *renderer;
    const struct rf_document *document;
};

static enum rf_status write_rendering(FILE *out, const void *subject, struct rf_error *err)
{
    const struct rendering *rendering = subject;
    return rf_render(rendering->renderer, out, rendering->document, err);
}

enum rf_status rf_destination_write(struct rf_destination destination,
                                    const struct rf_document *document, struct rf_error *err)
{
    const struct rendering rendering = {destination.renderer, document};
    if (rf_argument(destination.arguments, "--redact"))
        rf_document_redact(document);
    RF_TRY(rf_spare_inputs(destination.arguments, destination.path, err));
    RF_TRY(rf_spare_run(destination.path, err));
    RF_TRY(rf_output_write(destination.path, write_rendering, &rendering, err));
    /* CSV has no place for them, and they may say that its numbers are for the wrong card. */
    for (size_t i = 0; destination.renderer->write == rf_render_csv && i < document->notes.count;
         i++)
        rf_say("note: %s", document->notes.texts[i]);
    return RF_OK;
}

enum rf_status rf_argument_paths(const struct rf_arguments *arguments, rf_path_set *out,
                                 struct rf_error *err)
{
    *out = 0;
    const char *list;
    for (size_t i = 0; (list = rf_argument_nth(arguments, "--precision", i)); i++) {
        rf_path_set listed;
        RF_TRY(rf_path_set_parse(list, &listed, err));
        *out |= listed;
    }
    if (*out == 0)
        *out = RF_ALL_PATHS;
    return RF_OK;
}

enum rf_status rf_argument_timeout(const struct rf_arguments *arguments, double *timeout_s,
                                   struct rf_error *err)
{
    long long seconds = 60;
    RF_TRY(rf_argument_integer(arguments, "--timeout", 1, 86400, &seconds, err));
    *timeout_s = (double)seconds;
    return RF_OK;
}

enum rf_status rf_argument_card(const struct rf_arguments *arguments, int *device,
                                double *timeout_s, struct rf_error *err)
{
    long long index = 0;
    RF_TRY(rf_argument_integer(arguments, "--device", 0, 4095, &index, err));
    *device = (int)index;
    return rf_argument_timeout(arguments, timeout_s, err);
}

enum rf_status rf_argument_decimal(const struct rf_arguments *arguments, enum rf_mark *out,
                                   struct rf_error *err)
{
    static const char *const marks[RF_MARK_COUNT] = {"auto", "point", "comma"};
    int mark = RF_MARK_NONE;
    RF_TRY(rf_argument_choice(arguments, "--decimal", marks, RF_MARK_COUNT, &mark, err));
    *out = mark;
    return RF_OK;
}

enum rf_status rf_argument_roof(const struct rf_arguments *arguments, struct rf_report_options *out,
                                struct rf_error *err)
{
    int roof = RF_ROOF_PEAK;
    RF_TRY(rf_argument_choice(arguments, "--roof", rf_roof_choice_names, RF_ROOF_CHOICE_COUNT,
                              &roof, err));
    out->roof = roof;
    return rf_argument_paths(arguments, &out->paths, err);
}

void rf_failures_add(enum rf_status *status, struct rf_error *err, enum rf_status step,
                     const struct rf_error *step_err)
{
    if (step == RF_OK)
        return;
    if (*status != RF_OK)
        rf_say("rafter: %s", err->message);
    *status = step;
    *err = *step_err;
}
