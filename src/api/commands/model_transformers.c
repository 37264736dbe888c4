/* rafter model llm and train. */
#include <string.h>

#include "api/commands/model.h"

static enum rf_status require_model(const struct rf_arguments *arguments,
                                    struct rf_transformer *out, struct rf_error *err)
{
    RF_TRY(rf_argument_model(arguments, out, err));
    if (!out->name[0])
        return RF_FAIL(err, RF_ERR_INPUT,
                       "give --model NAME, --model config.json, or a shape with --layers, "
                       "--hidden, --heads and --vocab");
    return RF_OK;
}

static enum rf_status read_weight_bits(const char *list, struct rf_llm_request *request,
                                       struct rf_error *err)
{
    for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        char item[32];
        rf_format(item, sizeof item, "%.*s", (int)strcspn(list, ","), list);
        if (request->weight_size_count == RF_MAX_WEIGHT_SIZES)
            return RF_FAIL(err, RF_ERR_INPUT, "--weight-bits takes at most %d sizes",
                           RF_MAX_WEIGHT_SIZES);
        RF_TRY(rf_text_number("--weight-bits", item, RF_BITS,
                              &request->weight_bits[request->weight_size_count++], err));
    }
    return RF_OK;
}

static enum rf_status predict_llm(const struct rf_arguments *arguments, const void *definition,
                                  struct rf_prediction *prediction, struct rf_error *err)
{
    (void)definition;
    static const char *const sweeps[] = {"batch"};
    struct rf_transformer model;
    struct rf_llm_request request = {
        .serving = {.model = &model, .gpus = 1, .batch = 1, .prompt = 1024, .output = 256}};
    struct rf_serving *s = &request.serving;
    const char *batch = rf_argument(arguments, "--batch");
    int sweep = -1;
    RF_TRY(require_model(arguments, &model, err));
    if (batch && strcmp(batch, "max") == 0)
        s->batch = 0;
    else
        RF_TRY(rf_text_number("--batch, unless it is max,", batch, RF_SIZES, &s->batch, err));
    RF_TRY(rf_argument_number(arguments, "--gpus", RF_SIZES, &s->gpus, err));
    RF_TRY(rf_argument_number(arguments, "--prompt", RF_SIZES_OR_ZERO, &s->prompt, err));
    RF_TRY(rf_argument_number(arguments, "--output", RF_SIZES_OR_ZERO, &s->output, err));
    RF_TRY(rf_argument_number(arguments, "--kv-bits", RF_BITS, &s->kv_bits, err));
    RF_TRY(rf_argument_choice(arguments, "--sweep", sweeps, RF_COUNT(sweeps), &sweep, err));
    const char *list;
    for (size_t i = 0; (list = rf_argument_nth(arguments, "--weight-bits", i)); i++)
        RF_TRY(read_weight_bits(list, &request, err));
    request.sweeps_batch = sweep == 0;
    if (s->prompt + s->output == 0)
        return RF_FAIL(err, RF_ERR_INPUT, "--prompt and --output cannot both be 0");
    if ((s->batch == 0 || request.sweeps_batch) &&
        (model.layers == 0 || !rf_is_known(prediction->roofs.spec.memory_bytes)))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "the largest batch needs the model's shape and the card's memory; give "
                       "--model and --gpu");
    rf_predict_llm(prediction, &request);
    return RF_OK;
}

static enum rf_status run_llm(const struct rf_arguments *arguments, struct rf_error *err)
{
    return rf_model_run(arguments, &(struct rf_model_kind){.name = "llm", .predict = predict_llm},
                        err);
}

static const struct rf_option llm_options[] = {
    {"--batch", "N", "sequences at once (default 1), or max to fill the memory"},
    {"--prompt", "N", "tokens in (default 1024)"},
    {"--output", "N", "tokens out (default 256)"},
    {"--gpus", "N", "cards that share the model (default 1)"},
    {"--weight-bits", "LIST", "as in 16,8,4.5 (default: the precision's)"},
    {"--kv-bits", "B", "of the KV cache (default: the precision's)"},
    {"--sweep", "batch", "every power of two, up to the batch that fills the memory"},
    {0},
};

const struct rf_command rf_model_llm = {
    .name = "model llm",
    .operands = "",
    .summary = "Serving a language model: memory, first token and tokens per second",
    .example = "rafter model llm --model llama-3-70b --gpu h100-sxm --gpus 2 --weight-bits 16,8,4",
    .options = llm_options,
    .shared_options = {rf_shape_options, rf_prediction_options},
    .run = run_llm,
};

static enum rf_status read_layout(const struct rf_arguments *arguments, const struct rf_spec *spec,
                                  struct rf_training_request *r, struct rf_error *err)
{
    const double cards_in_a_node = 8;
    double tensor_parallel = 1;
    double pipeline_parallel = 1;
    double link_gb_per_s = r->gpus <= cards_in_a_node
                               ? rf_known_or(spec->fabric_bytes_per_s, spec->pcie_bytes_per_s) / 1e9
                               : RF_UNKNOWN;
    RF_TRY(rf_argument_number(arguments, "--global-batch", RF_SIZES, &r->global_batch, err));
    RF_TRY(rf_argument_number(arguments, "--tp", RF_SIZES, &tensor_parallel, err));
    RF_TRY(rf_argument_number(arguments, "--pp", RF_SIZES, &pipeline_parallel, err));
    RF_TRY(rf_argument_number(arguments, "--gradient-bits", RF_BITS, &r->gradient_bits, err));
    RF_TRY(rf_argument_number(arguments, "--link-gb-per-s", RF_RATES, &link_gb_per_s, err));
    r->model_parallel = tensor_parallel * pipeline_parallel;
    r->link_bytes_per_s = link_gb_per_s * 1e9;
    if (fmod(r->gpus, r->model_parallel) != 0)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--tp x --pp is %.0f, which does not divide the %.0f of --gpus",
                       r->model_parallel, r->gpus);
    if (!rf_is_known(r->global_batch))
        return rf_argument(arguments, "--link-gb-per-s")
                   ? RF_FAIL(err, RF_ERR_INPUT, "--link-gb-per-s needs --global-batch")
                   : RF_OK;
    if (!rf_is_known(r->seq))
        return RF_FAIL(err, RF_ERR_INPUT, "--global-batch needs --seq");
    if (r->global_batch < r->gpus / r->model_parallel)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "a global batch of %.0f cannot feed %.0f copies of the model",
                       r->global_batch, r->gpus / r->model_parallel);
    if (!rf_is_known(link_gb_per_s))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "the ring's slowest link is not known; give --link-gb-per-s, each way for "
                       "each card (400 Gb/s is 50)");
    return RF_OK;
}

static enum rf_status predict_training(const struct rf_arguments *arguments, const void *definition,
                                       struct rf_prediction *prediction, struct rf_error *err)
{
    (void)definition;
    struct rf_transformer model;
    struct rf_training_request r = {.model = &model,
                                    .seq = RF_UNKNOWN,
                                    .gpus = 1,
                                    .tokens_per_s = RF_UNKNOWN,
                                    .mfu = RF_UNKNOWN,
                                    .global_batch = RF_UNKNOWN,
                                    .gradient_bits = 16};
    int convention = RF_MATMUL;
    RF_TRY(require_model(arguments, &model, err));
    RF_TRY(rf_argument_choice(arguments, "--convention", rf_convention_names, RF_CONVENTION_COUNT,
                              &convention, err));
    RF_TRY(rf_argument_number(arguments, "--seq", RF_SIZES, &r.seq, err));
    RF_TRY(rf_argument_number(arguments, "--gpus", RF_SIZES, &r.gpus, err));
    RF_TRY(rf_argument_number(arguments, "--tokens-per-s", RF_RATES, &r.tokens_per_s, err));
    RF_TRY(rf_argument_mfu(arguments, &r.mfu, &(double){0}, err));
    RF_TRY(read_layout(arguments, &prediction->roofs.spec, &r, err));
    r.convention = convention;
    if (prediction->path_count > 1)
        return RF_FAIL(err, RF_ERR_INPUT, "model train takes one --precision");
    if (rf_is_known(r.mfu) && rf_is_known(r.tokens_per_s))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--mfu and --tokens-per-s each give the other; `rafter claims` checks them "
                       "against each other");
    if (!rf_is_known(rf_flop_per_token(&model, r.seq, r.convention)))
        return RF_FAIL(err, RF_ERR_INPUT, "the %s convention needs %s; --convention 6n does not",
                       rf_convention_names[convention],
                       model.layers > 0 ? "--seq" : "the model's shape");
    rf_predict_training(prediction, &r);
    return RF_OK;
}

static enum rf_status run_train(const struct rf_arguments *arguments, struct rf_error *err)
{
    return rf_model_run(
        arguments,
        &(struct rf_model_kind){.name = "train", .is_training = true, .predict = predict_training},
        err);
}

static const struct rf_option train_options[] = {
    {"--seq", "N", "tokens in a sequence"},
    {"--gpus", "N", "cards (default 1)"},
    {"--tokens-per-s", "X", "a throughput, of all the cards"},
    {"--mfu", "PERCENT", "or an MFU to assume"},
    {"--convention", "NAME", "6n, palm, matmul (the default), causal or megatron"},
    {"--global-batch", "N", "sequences in a step; gives the all-reduce and the scaling curve"},
    {"--tp", "N", "tensor-parallel cards (default 1)"},
    {"--pp", "N", "pipeline stages (default 1)"},
    {"--link-gb-per-s", "X",
     "each way for each card (default, up to 8 cards: the card's own link)"},
    {"--gradient-bits", "B", "default 16"},
    {0},
};

const struct rf_command rf_model_train = {
    .name = "model train",
    .operands = "",
    .summary = "Training a language model: FLOP per token, MFU and scaling",
    .example = "rafter model train --model llama-3-8b --seq 8192 --gpu h100-sxm --gpus 8 "
               "--tokens-per-s 82028",
    .options = train_options,
    .shared_options = {rf_shape_options, rf_prediction_options},
    .run = run_train,
};
