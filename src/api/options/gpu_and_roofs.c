#include "api/options/gpu_and_roofs.h"

#include "analysis/attribute/attribute.h"
#include "api/options/card_and_model.h"
#include "api/options/roofs.h"
#include "base/say.h"

enum rf_status rf_references_read(struct rf_request *request, struct rf_references *out,
                                  struct rf_error *err)
{
    RF_TRY(rf_given_card_read(request, &out->gpu, err));
    rf_note_assumed_card(&request->document, &out->gpu);
    request->report.gpu = request->gpu ? &out->gpu : NULL;
    RF_TRY(rf_given_roofs_read(request, &out->roofs, err));
    request->report.roofs = out->roofs;

    out->statements =
        rf_arena_alloc(&request->arena, request->work.count * sizeof *out->statements);
    RF_NEED_MEMORY(out->statements, err);
    for (size_t i = 0; i < request->work.count; out->statement_count = ++i)
        RF_TRY(rf_stated_work_parse(request->work.items[i], &out->statements[i], err));

    if (!request->counts)
        return RF_OK;
    RF_TRY(rf_run_load(request->counts, &out->counts, err));
    for (size_t i = 0; i < out->counts->kernel_count; i++)
        if (out->counts->kernels[i].counters.count > 0)
            return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT, "%s holds no counts to borrow", request->counts);
}

void rf_references_free(struct rf_references *references)
{
    for (size_t i = 0; i < references->statement_count; i++)
        regfree(&references->statements[i].kernels);
    rf_run_free(references->counts);
    rf_run_free(references->roofs);
}

enum rf_status rf_references_give_work(const struct rf_request *request,
                                       const struct rf_references *references, struct rf_run *run,
                                       struct rf_error *err)
{
    struct rf_work_sources sources = {references->counts, 0, references->statements,
                                      references->statement_count};
    RF_TRY(rf_attribute_work(run, &sources, err));
    if (references->counts && sources.borrowed_count == 0)
        rf_say("warning: --counts gave nothing: no uncounted kernel has the name, launch shape and "
               "duration of a counted one there");
    for (size_t i = 0; i < references->statement_count; i++)
        if (references->statements[i].matched_count == 0)
            rf_say("warning: --work %s matches no kernel", request->work.items[i]);
    return RF_OK;
}
