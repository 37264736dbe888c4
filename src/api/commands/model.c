#include <string.h>

#include "api/commands/model.h"
#include "api/options/roofs.h"
#include "api/outputs/saving.h"
#include "catalog/card_names.h"
#include "catalog/devices.h"
#include "run/merge.h"

const struct rf_option rf_prediction_options[] = {
    {"--gpu", "NAME", "the card: a catalogue name, a driver's name or a profile file"},
    RF_ROOFS_OPTION,
    RF_ROOF_OPTION,
    {"--precision", "LIST", "each on its fastest dense unit, or as in fp64:vector"},
    {"--accumulate", "TYPE", "fp32 (the default) or fp16, where the card has both"},
    RF_PEAK_OPTIONS,
    {"--table", "NAME", "which table CSV holds"},
    {"--save", "FILE", "also save the predicted run"},
    {0},
};

struct request {
    const struct rf_arguments *arguments;
    const struct rf_model_kind *kind;
    struct rf_spec card;
    struct rf_prediction prediction;
    struct rf_run *measured; /* one card; may be NULL */
    rf_path_set allowed;
    rf_path_set preferred; /* by their accumulator */
};

static enum rf_status read_allowed_paths(struct request *r, struct rf_error *err)
{
    static const char *const types[] = {"fp32", "fp16"};
    int type = 0;
    RF_TRY(rf_argument_choice(r->arguments, "--accumulate", types, RF_COUNT(types), &type, err));
    r->allowed = r->kind->is_vector ? RF_ALL_PATHS & ~rf_tensor_paths() : RF_ALL_PATHS;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        if (!rf_path_is_tensor(path))
            continue;
        const bool is_chosen = strcmp(rf_paths[path].accumulate, types[type]) == 0;
        r->preferred |= is_chosen ? RF_PATH_BIT(path) : 0;
        if (type == 0 && strcmp(rf_paths[path].accumulate, "fp16") == 0 &&
            rf_argument(r->arguments, "--accumulate"))
            r->allowed &= ~RF_PATH_BIT(path);
    }
    return RF_OK;
}

/* The tensor unit with the preferred accumulator, or else whichever is fastest. */
static enum rf_path choose_path(const struct request *r, rf_path_set paths)
{
    const enum rf_path path = rf_fastest_path(&r->card, paths & r->preferred);
    return path != RF_NO_PATH ? path : rf_fastest_path(&r->card, paths);
}

static enum rf_status add_path(struct request *r, const char *precision, struct rf_error *err)
{
    struct rf_prediction *p = &r->prediction;
    rf_path_set paths;
    RF_TRY(rf_path_set_parse(precision, &paths, err));
    paths &= r->allowed & (paths & rf_dense_paths() ? rf_dense_paths() : RF_ALL_PATHS);
    if (rf_argument(r->arguments, "--peak-tflops") && p->path_count > 0)
        return RF_FAIL(err, RF_ERR_INPUT, "--peak-tflops is for one precision; give only that one");
    if (p->path_count == 0)
        RF_TRY(rf_argument_stated_peaks(
            r->arguments, paths & rf_tensor_paths() ? paths & rf_tensor_paths() : paths, &r->card,
            err));
    const enum rf_path path = choose_path(r, paths);
    if (path == RF_NO_PATH)
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "%s has no known %s%s peak; choose another --precision, or give --peak-tflops",
            r->card.name[0] ? r->card.name : "the card", precision,
            r->kind->is_vector ? " vector" : "");
    for (size_t i = 0; i < p->path_count; i++)
        if (p->paths[i] == path)
            return RF_OK;
    p->paths[p->path_count++] = path;
    return RF_OK;
}

static enum rf_status add_default_paths(struct request *r, struct rf_error *err)
{
    const struct rf_spec *spec = &r->card;
    const bool has_bf16 = !rf_spec_lacks(spec, RF_BF16_TENSOR);
    if (!r->kind->compares_precisions || rf_argument(r->arguments, "--peak-tflops"))
        return add_path(r, r->kind->is_vector ? "fp32" : has_bf16 ? "bf16" : "fp16", err);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (rf_fastest_path(spec, RF_PATH_BIT(path) & rf_dense_paths() & r->allowed) != RF_NO_PATH)
            RF_TRY(add_path(r, rf_paths[path].precision, err));
    return r->prediction.path_count > 0 ? RF_OK : add_path(r, "fp32", err);
}

static enum rf_status read_paths(struct request *r, struct rf_error *err)
{
    RF_TRY(read_allowed_paths(r, err));
    const char *list;
    for (size_t i = 0; (list = rf_argument_nth(r->arguments, "--precision", i)); i++) {
        do
            RF_TRY(add_path(r, rf_path_list_next(&list).text, err));
        while (*list);
    }
    return r->prediction.path_count > 0 ? RF_OK : add_default_paths(r, err);
}

/* The healthiest of the --gpu model, or without that option of all. */
static enum rf_status pick_measured_card(struct request *r, const struct rf_run *roofs,
                                         struct rf_error *err)
{
    if (!rf_argument(r->arguments, "--gpu"))
        RF_TRY(rf_catalog_identify(&roofs->devices[0], &r->card, err));
    for (int i = 0; i < (int)roofs->device_count; i++)
        if (rf_device_is_of(&roofs->devices[i], &r->card))
            return (r->measured = rf_run_of_card(roofs, i)) ? RF_OK : RF_FAIL_NO_MEMORY(err);
    return RF_FAIL(err, RF_ERR_INPUT,
                   "--gpu is the %s, and --roofs was measured on %s; give one of them",
                   r->card.name, roofs->devices[0].name);
}

static enum rf_status read_card(struct request *r, struct rf_error *err)
{
    struct rf_run *roofs;
    RF_TRY(rf_argument_gpu(r->arguments, &r->card, err));
    enum rf_status status = rf_given_roofs_read(r->arguments, &roofs, err);
    if (status == RF_OK && roofs)
        status = pick_measured_card(r, roofs, err);
    rf_run_free(roofs);
    return status;
}

static enum rf_status read_roofs(struct request *r, struct rf_error *err)
{
    struct rf_prediction *p = &r->prediction;
    int roof = RF_ROOF_PEAK;
    RF_TRY(rf_argument_choice(r->arguments, "--roof", rf_roof_choice_names, RF_ROOF_CHOICE_COUNT,
                              &roof, err));
    p->roof = roof;
    RF_TRY(rf_target_roofs(&r->card, r->measured, p->roof, &p->roofs, err));
    if (!p->roofs.bytes[RF_DRAM].source && !r->kind->is_training)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "the card's bandwidth is not known; give --gpu or --peak-gb-per-s");
    return RF_OK;
}

static enum rf_status predict(struct request *r, struct rf_error *err)
{
    const struct rf_arguments *arguments = r->arguments;
    struct rf_prediction *p = &r->prediction;
    const char *save = rf_argument(arguments, "--save");
    struct rf_destination destination;
    RF_TRY(rf_destination_choose(arguments, &destination, err));
    RF_TRY(read_card(r, err));
    if (r->card.basis == RF_SPEC_NONE && !rf_argument(arguments, "--peak-tflops"))
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "the card's peaks are not known; give --gpu NAME, --roofs RUN or --peak-tflops X");
    RF_TRY(read_paths(r, err));
    RF_TRY(read_roofs(r, err));
    RF_TRY(rf_prediction_begin(p, r->kind->name, err));
    rf_note_assumed_card(&p->document, &r->card);

    RF_TRY(r->kind->predict(arguments, r->kind->definition, p, err));
    RF_TRY(rf_prediction_finish(p, err));
    if (rf_argument(arguments, "--table"))
        p->document.csv_table = rf_argument(arguments, "--table");
    if (save)
        RF_TRY(rf_run_deliver(arguments, p->run, save, err));
    return rf_destination_write(destination, &p->document, err);
}

enum rf_status rf_model_run(const struct rf_arguments *arguments, const struct rf_model_kind *kind,
                            struct rf_error *err)
{
    struct request request = {
        .arguments = arguments, .kind = kind, .prediction.document = rf_document_new()};
    const enum rf_status status = predict(&request, err);
    rf_prediction_free(&request.prediction);
    rf_run_free(request.measured);
    return status;
}

static const struct rf_command *const kinds[] = {&rf_model_gemm,
                                                 &rf_model_attention,
                                                 &rf_model_conv,
                                                 &rf_model_stream,
                                                 &rf_model_llm,
                                                 &rf_model_train,
                                                 NULL};

const struct rf_command rf_model_command = {
    .name = "model",
    .summary = "Predict the bounds of a kernel, or of a language model, on any card",
    .example = "rafter model gemm 4096 4096 4096 --gpu h100-sxm",
    .kinds = kinds,
};
