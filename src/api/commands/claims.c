#include <stdlib.h>
#include <string.h>

#include "analysis/target.h"
#include "api/options/roofs.h"
#include "api/options/subject.h"
#include "catalog/devices.h"
#include "report/claims/claims.h"

static const struct figure_option {
    const char *name;
    struct rf_unit unit;
    enum rf_tag phase;
} figure_options[] = {
    {"--tflops", {RF_OPS_RATE, 1e12}, RF_UNSAID},
    {"--tops", {RF_OPS_RATE, 1e12}, RF_UNSAID},
    {"--gb-per-s", {RF_BYTE_RATE, 1e9}, RF_UNSAID},
    {"--tflops-per-watt", {RF_OPS_PER_WATT, 1e12}, RF_UNSAID},
    {"--tokens-per-s", {RF_TOKEN_RATE, 1}, RF_UNSAID},
    {"--ttft-ms", {RF_DURATION, 1e-3}, RF_FIRST_TOKEN},
    {"--tpot-ms", {RF_DURATION, 1e-3}, RF_EACH_TOKEN},
    {"--latency-ms", {RF_DURATION, 1e-3}, RF_WHOLE_REQUEST},
};

struct request {
    const struct rf_arguments *arguments;
    struct rf_spec card;
    struct rf_given_runs measured;
    struct rf_transformer model;
    struct rf_claim_defaults defaults;
    struct rf_claims claims;
    struct rf_document document;
    enum rf_mark decimal;
};

static enum rf_status read_settings(const struct rf_arguments *arguments,
                                    struct rf_context *context, struct rf_error *err)
{
    static const char *const workloads[] = {"training", "inference"};
    const struct {
        const char *option;
        struct rf_interval range;
    } settings[] = {
        {"--gpus", RF_SIZES},           {"--seq", RF_SIZES},
        {"--batch", RF_SIZES},          {"--prompt", RF_SIZES_OR_ZERO},
        {"--output", RF_SIZES_OR_ZERO}, {"--weight-bits", RF_BITS},
        {"--kv-bits", RF_BITS},         {"--watts", RF_RATES},
    };
    const char *batch = rf_argument(arguments, "--batch");
    int workload = -1;
    for (size_t i = 0; i < RF_COUNT(settings); i++)
        if (i != RF_BATCH || !batch || strcmp(batch, "max") != 0)
            RF_TRY(rf_argument_number(arguments, settings[i].option, settings[i].range,
                                      &context->settings[i], err));
    RF_TRY(rf_argument_choice(arguments, "--workload", workloads, RF_COUNT(workloads), &workload,
                              err));
    if (workload >= 0 || (batch && !rf_is_known(context->settings[RF_BATCH])))
        context->tags[RF_WORKLOAD] = workload == 0 ? RF_TRAINING : RF_INFERENCE;
    if (rf_argument(arguments, "--per-gpu"))
        context->tags[RF_SCOPE] = RF_PER_CARD;
    return RF_OK;
}

/* Without --gpu, a silent claim is about the model that was measured, if there is just one. */
static enum rf_status read_card(struct request *r, struct rf_error *err)
{
    RF_TRY(rf_argument_gpu(r->arguments, &r->card, err));
    RF_TRY(rf_given_runs_read(r->arguments, &r->measured, err));
    if (rf_argument(r->arguments, "--gpu"))
        return RF_OK;
    const struct rf_standings *standings = &r->measured.standings;
    const struct rf_standing *named = NULL;
    for (size_t i = 0; i < standings->count; i++) {
        const struct rf_standing *card = &standings->cards[i];
        const char *name = rf_standing_device(card)->name;
        if (named && *name && strcmp(name, rf_standing_device(named)->name) != 0)
            return RF_OK;
        named = *name ? card : named;
    }
    if (!named)
        return RF_OK;
    return named->model[0] ? rf_catalog_find(named->model, &r->card, err)
                           : rf_catalog_identify(rf_standing_device(named), &r->card, err);
}

static enum rf_status read_defaults(struct request *r, struct rf_error *err)
{
    const struct rf_arguments *arguments = r->arguments;
    const char *precision = rf_argument(arguments, "--precision");
    struct rf_context *context = &r->defaults.context;
    *context = rf_context_of_precision(&r->claims.cards, precision ? precision : "", 0);
    if (precision && (!context->precision || strchr(precision, ':')) && !rf_paths_named(precision))
        return rf_path_set_parse(precision, &(rf_path_set){0}, err) != RF_OK
                   ? RF_ERR_INPUT
                   : RF_FAIL(err, RF_ERR_INPUT, "a claim has one --precision");
    RF_TRY(read_settings(arguments, context, err));
    RF_TRY(read_card(r, err));
    const rf_path_set paths = context->precision ? rf_context_paths(context) : rf_headline_paths();
    RF_TRY(rf_argument_stated_peaks(
        arguments, paths & rf_tensor_paths() ? paths & rf_tensor_paths() : paths, &r->card, err));
    RF_TRY(rf_argument_model(arguments, &r->model, err));
    if (r->card.basis != RF_SPEC_NONE) {
        context->card = (struct rf_card_mention){
            .spec = &r->card, .is_assumed = r->card.assumed_from[0], .count = RF_UNKNOWN};
        rf_format(context->card.text, sizeof context->card.text, "%s",
                  r->card.assumed_from[0] ? r->card.assumed_from : r->card.name);
    }
    r->defaults.model = r->model.name[0] ? &r->model : NULL;
    r->defaults.measured = r->measured.standings;
    return RF_OK;
}

static enum rf_status add_figure(struct request *r, const struct figure_option *option,
                                 struct rf_claim claim, struct rf_error *err)
{
    const char *text = rf_argument(r->arguments, option->name);
    struct rf_decimal decimal = {.assumed =
                                     r->decimal == RF_MARK_NONE ? RF_MARK_POINT : r->decimal};
    const char *rest =
        rf_figure_next(&decimal, (struct rf_cell){text, option->name, 0}, &claim.figure);
    if (!rest || *rest || !strchr("0123456789.", *text) ||
        !(claim.figure.value > 0 && claim.figure.value < 1e15))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "%s must be a positive number, as it was printed; not '%s'", option->name,
                       text);
    rf_figure_set_unit(&claim.figure, option->unit);
    rf_append(claim.figure.text, sizeof claim.figure.text, " ",
              rf_unit_name(option->unit, r->defaults.context.precision).text);
    claim.context.tags[RF_PHASE] = option->phase;
    return rf_claims_add(&r->claims, &claim, err);
}

static enum rf_status read_flag_claims(struct request *r, struct rf_error *err)
{
    struct rf_claim claim = {.context = rf_context_empty(), .time_to_train_s = RF_UNKNOWN};
    RF_TRY(rf_argument_mfu(r->arguments, &claim.mfu.value, &claim.mfu.step, err));
    claim.mfu.measure = claim.mfu.value > 0 ? RF_SHARE : RF_NO_MEASURE;
    rf_format(claim.context.subject, sizeof claim.context.subject, "%s", r->model.name);
    for (size_t i = 0; i < RF_COUNT(figure_options); i++)
        if (rf_argument(r->arguments, figure_options[i].name))
            RF_TRY(add_figure(r, &figure_options[i], claim, err));
    if (r->claims.count > 0 || claim.mfu.measure == RF_NO_MEASURE)
        return RF_OK;
    claim.figure = claim.mfu;
    rf_format(claim.figure.text, sizeof claim.figure.text, "%g%% MFU", 100 * claim.mfu.value);
    return rf_claims_add(&r->claims, &claim, err);
}

static enum rf_status check(struct request *r, struct rf_error *err)
{
    const char *path = rf_argument_nth(r->arguments, NULL, 0);
    struct rf_destination destination;
    struct rf_judged_claims judged;
    RF_TRY(rf_destination_choose(r->arguments, &destination, err));
    RF_TRY(rf_argument_decimal(r->arguments, &r->decimal, err));
    RF_TRY(rf_claims_init(&r->claims, err));
    RF_TRY(read_defaults(r, err));
    RF_TRY(read_flag_claims(r, err));
    if ((path != NULL) == (r->claims.count > 0))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "give either a file of claims, or one by flags as in `%s`",
                       rf_claims_command.example);
    if (path)
        RF_TRY(rf_claims_read(&r->claims, path, r->decimal, err));
    RF_TRY(rf_claims_judge(&r->claims, &r->defaults, &judged, err));
    rf_report_claims(&r->document, &judged);
    RF_TRY(rf_destination_write(destination, &r->document, err));
    if (judged.false_count > 0)
        return RF_FAIL(err, RF_ERR_CHECK, "claims that do not hold: %zu of %zu", judged.false_count,
                       r->claims.count);
    if (r->measured.count > 0 && judged.verdicts[RF_CONFIRMED] == 0)
        return RF_FAIL(err, RF_ERR_CHECK, "--roofs confirms no claim; each reason says why");
    if (judged.other_card_count > 0)
        return RF_FAIL(err, RF_ERR_CHECK,
                       "cards in --roofs of a model that no claim is about: %zu of %zu",
                       judged.other_card_count, r->measured.standings.count);
    return RF_OK;
}

static enum rf_status run(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct request request = {.arguments = arguments, .document = rf_document_new()};
    const enum rf_status status = check(&request, err);
    rf_document_free(&request.document);
    rf_claims_free(&request.claims);
    rf_given_runs_free(&request.measured);
    return status;
}

static const struct rf_option options[] = {
    {"--tflops", "X", "the claim: an operation rate, with the digits that were printed"},
    {"--tops", "X", "the same"},
    {"--gb-per-s", "X", "or a DRAM bandwidth"},
    {"--tflops-per-watt", "X", "or an efficiency"},
    {"--tokens-per-s", "X", "or a throughput: of training with --seq, of inference with --batch"},
    {"--ttft-ms", "X", "or a time to the first token"},
    {"--tpot-ms", "X", "or to each further one"},
    {"--latency-ms", "X", "or to the last"},
    {"--mfu", "PERCENT", "an MFU; beside a throughput, finds the convention behind it"},
    {"--gpu", "NAME", "the card. This and what follows serve where a file is silent."},
    {"--roofs", "RUN", "judge by every card of this bench run; may be repeated"},
    {"--precision", "P", "as bf16, fp64:vector or fp8:tensor:sparse"},
    {"--gpus", "N", "cards (default 1)"},
    {"--per-gpu", NULL, "the figure is one card's"},
    {"--workload", "KIND", "training or inference"},
    {"--seq", "N", "tokens in a training sequence"},
    {"--batch", "N", "sequences at once, or max"},
    {"--prompt", "N", "tokens in"},
    {"--output", "N", "tokens out"},
    {"--weight-bits", "B", "default: the precision's"},
    {"--kv-bits", "B", "default: the precision's, or 8 if that is less"},
    {"--watts", "X", "the power behind an efficiency (default: the card's rated power)"},
    RF_PEAK_OPTIONS,
    RF_DECIMAL_OPTION,
    {0},
};

const struct rf_command rf_claims_command = {
    .name = "claims",
    .operands = " [FILE]",
    .most_operands = 1,
    .summary = "Check a published figure, or a pasted table of them",
    .example = "rafter claims --gpu h100-sxm --precision bf16 --tflops 1979",
    .options = options,
    .shared_options = {rf_shape_options},
    .run = run,
};
