#include "analysis/attribute/credit.h"
#include "api/options/gpu_and_roofs.h"
#include "api/options/shared.h"
#include "api/outputs/input_labels.h"
#include "api/outputs/result.h"
#include "api/outputs/saving.h"
#include "import/nvprof/join.h"
#include "run/merge.h"
#include "run/rank_order.h"

struct report {
    struct rf_report report;
    const char **labels;
    size_t
        run_operand; /* of the request's run, which waits since the next file may be a part of it */
    bool has_several; /* once a file turns out to be a run of its own */
};

static enum rf_status add_run(struct rf_request *request, struct rf_error *err)
{
    struct report *own = request->own;
    if (request->save && own->has_several)
        return RF_FAIL(err, RF_ERR_INPUT, "--save takes one input file, or the ranks of one job");
    const char *label = own->labels[own->run_operand];
    RF_TRY(rf_run_put_in_order(request->run, err));
    RF_TRY(rf_references_give_work(request, request->run, err));
    rf_operand_conceal(request, request->operands.items[own->run_operand], request->run, &label);
    RF_TRY(rf_report_add(&own->report, request->run, own->has_several ? label : NULL, err));
    rf_credits_withdraw(request->run);
    return request->save ? rf_run_deliver(request, request->run, request->save, err) : RF_OK;
}

static enum rf_status add_file(struct rf_request *request, size_t operand, struct rf_error *err)
{
    struct report *own = request->own;
    struct rf_run *next = NULL;
    RF_TRY(rf_load_file(request->operands.items[operand], request->loading, &next, err));
    if (request->run && rf_runs_complement(request->run, next))
        return rf_runs_join(&request->run, next, err);
    enum rf_status status = RF_OK;
    if (request->run && rf_runs_are_one_job(request->run, next)) {
        status = rf_run_append(request->run, next, RF_EVERY_PROCESS, err);
        rf_run_free(next);
        return status;
    }
    if (request->run) {
        own->has_several = true;
        status = add_run(request, err);
    }
    rf_run_free(request->run);
    request->run = next;
    own->run_operand = operand;
    return status;
}

static enum rf_status run(struct rf_request *request, struct rf_error *err)
{
    struct report *own = request->own;
    own->report = (struct rf_report){.document = &request->document, .options = &request->report};
    request->loading.may_add_up = !request->report.per_launch && !request->save;
    RF_NEED_MEMORY(own->labels = rf_operand_labels(request), err);
    RF_TRY(rf_references_read(request, err));
    for (size_t i = 0; i < request->operands.count; i++)
        RF_TRY(add_file(request, i, err));
    RF_TRY(add_run(request, err));
    rf_run_clear(request->run); /* its memory serves for the rest */
    RF_TRY(rf_report_finish(&own->report, err));
    return rf_result_deliver(request, request->output, err);
}

static void release(void *user)
{
    rf_report_free(&((struct report *)user)->report);
}

static const struct rf_option options[] = {
    RF_GPU_OPTION("the card: a catalogue name, a driver's name or a profile file"),
    RF_ROOFS_OPTIONS,
    RF_PRECISION_OPTION,
    RF_WORK_OPTIONS,
    {{"--per-launch", NULL, "a row for each launch, in the file's order"},
     RF_SHARED(report.per_launch)},
    RF_TABLE_OPTION("which table CSV holds, as in ladder or wall_time (default kernels)"),
    RF_DECIMAL_OPTION,
    RF_ARGUMENTS_OPTION,
    RF_SAVE_OPTION("also save the input as a run file"),
    RF_END_OF_OPTIONS,
};

const struct rf_command rf_report_command = {
    .about = {"report", "FILE...", "Report on run files, profilers' output and tables of your own",
              .example = "rafter report profile.csv --gpu h100-sxm"},
    .most_operands = SIZE_MAX,
    .fewest_operands = 1,
    .needs = "a file: a rafter run, a profiler's output or a table",
    .operand = {.file = RF_NAMES_INPUT},
    .options = {options},
    .own_bytes = sizeof(struct report),
    .run = run,
    .release = release,
};
