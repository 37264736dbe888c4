#include "base/c_locale.h"
#include "render/render.h"
#include "report/report.h"
#include "run/command_line.h"

/* A view of the run whose processes are its own, in its own arena, and have no arguments. */
static enum rf_status view_without_arguments(const struct rf_run *run, struct rf_run *view,
                                             struct rf_error *err)
{
    *view = *run;
    view->arena = (struct rf_arena){0};
    const size_t bytes = run->process_count * sizeof *run->processes;
    if (bytes == 0)
        return RF_OK;
    RF_NEED_MEMORY(view->processes = rf_arena_alloc(&view->arena, bytes), err);
    memcpy(view->processes, run->processes, bytes);
    rf_run_drop_arguments(view);
    return RF_OK;
}

enum rf_status rf_run_report(const struct rf_run *run, const char *format, FILE *out,
                             struct rf_error *err)
{
    RF_IN_C_LOCALE;
    const struct rf_renderer *renderer;
    RF_TRY(rf_renderer_choose(format, NULL, false, &renderer, err));
    const struct rf_report_options options = {.paths = RF_ALL_PATHS};
    RF_AUTO(rf_document_free) struct rf_document document = {0};
    struct rf_run view;
    enum rf_status status = view_without_arguments(run, &view, err);
    if (status == RF_OK)
        status = rf_report_run(&document, &view, &options, err);
    if (status == RF_OK)
        status = rf_render(renderer, out, &document, err);
    rf_arena_free(&view.arena);
    if (status == RF_OK && (fflush(out) != 0 || ferror(out)))
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot write the report");
    return status;
}
