#include "analysis/attribute/attribute.h"
#include "base/c_locale.h"
#include "render/render.h"
#include "report/report.h"
#include "run/command_line.h"

static void free_view(struct rf_run *view)
{
    rf_arena_free(&view->arena);
}

/* The view gets kernels of its own, since the caller's run must stay as it is. */
static enum rf_status credit_trace(struct rf_run *view, struct rf_error *err)
{
    const size_t bytes = view->kernel_count * sizeof *view->kernels;
    struct rf_kernel *kernels = rf_arena_alloc(&view->arena, bytes);
    RF_NEED_MEMORY(kernels, err);
    view->kernels = bytes > 0 ? memcpy(kernels, view->kernels, bytes) : kernels;
    return rf_attribute_work(view, &(struct rf_work_sources){0}, err);
}

enum rf_status rf_run_report(const struct rf_run *run, const char *format, FILE *out,
                             struct rf_error *err)
{
    RF_IN_C_LOCALE;
    const struct rf_renderer *renderer;
    RF_TRY(rf_renderer_choose(format, NULL, false, &renderer, err));
    const struct rf_report_options options = {.paths = RF_ALL_PATHS};
    RF_AUTO(rf_document_free) struct rf_document document = {0};
    /* A view of the run whose processes are its own, in its own arena, and have no arguments. */
    RF_AUTO(free_view) struct rf_run view = *run;
    view.arena = (struct rf_arena){0};
    view.processes = NULL;
    view.process_count = 0;
    RF_EACH (process, run->processes, run->process_count)
        RF_NEED_MEMORY(RF_PUSH(&view.arena, view.processes, view.process_count, *process), err);
    rf_run_drop_arguments(&view);
    if (rf_run_is_trace(run))
        RF_TRY(credit_trace(&view, err));
    RF_TRY(rf_report_run(&document, &view, &options, err));
    RF_TRY(rf_render(renderer, out, &document, err));
    if (fflush(out) != 0 || ferror(out))
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot write the report");
    return RF_OK;
}
