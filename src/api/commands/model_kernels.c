/* rafter model gemm, attention, conv and stream. */
#include "api/commands/model.h"

struct kernel_command {
    const struct rf_kernel_kind *kind;
    const struct rf_command *command;
};

/* Its first sizes are operands, and the rest options of the same name. */
static enum rf_status read_sizes(const struct rf_arguments *arguments,
                                 const struct rf_command *command, struct rf_kernel_sizes *problem,
                                 struct rf_error *err)
{
    for (size_t i = 0; problem->kind->sizes[i].name; i++) {
        const struct rf_size *size = &problem->kind->sizes[i];
        const bool is_operand = i < command->most_operands;
        char name[32];
        rf_format(name, sizeof name, is_operand ? "the size '%s'" : "--%s", size->name);
        const char *text =
            is_operand ? rf_argument_nth(arguments, NULL, i) : rf_argument(arguments, name);
        const struct rf_interval range = {!size->may_be_zero,
                                          problem->kind->is_vector ? 1e15 : INT32_MAX, true};
        problem->sizes[i] = size->fallback;
        RF_TRY(rf_text_number(name, text, range, &problem->sizes[i], err));
        if (!rf_is_known(problem->sizes[i]))
            return RF_FAIL(err, RF_ERR_INPUT, "%s needs %s, as in `%s`", command->name, name,
                           command->example);
    }
    return RF_OK;
}

static enum rf_status predict(const struct rf_arguments *arguments, const void *definition,
                              struct rf_prediction *prediction, struct rf_error *err)
{
    const struct kernel_command *own = definition;
    const char *sweep = rf_argument(arguments, "--sweep");
    struct rf_kernel_sizes problem = {.kind = own->kind,
                                      .is_causal = rf_argument(arguments, "--causal") != NULL};
    int pass = RF_FORWARD;
    RF_TRY(read_sizes(arguments, own->command, &problem, err));
    RF_TRY(rf_argument_choice(arguments, "--pass", rf_pass_names, RF_PASS_COUNT, &pass, err));
    RF_TRY(rf_argument_number(arguments, "--output-bits", RF_BITS, &problem.output_bits, err));
    problem.pass = pass;
    const char *fault = own->kind->fault ? own->kind->fault(&problem) : NULL;
    if (fault)
        return RF_FAIL(err, RF_ERR_INPUT, "%s", fault);
    int swept = -1;
    size_t sweep_count = 0;
    while (sweep_count < RF_MAX_SWEEPS && own->kind->sweeps[sweep_count])
        sweep_count++;
    RF_TRY(rf_argument_choice(arguments, "--sweep", own->kind->sweeps, sweep_count, &swept, err));
    rf_predict_kernel(prediction, &problem, sweep ? own->kind->sweeps[swept] : NULL);
    return RF_OK;
}

static enum rf_status run_kernel(const struct rf_arguments *arguments, struct kernel_command own,
                                 struct rf_error *err)
{
    const struct rf_model_kind kind = {
        .name = own.kind->name,
        .compares_precisions = !rf_argument(arguments, "--sweep"),
        .is_vector = own.kind->is_vector,
        .definition = &own,
        .predict = predict,
    };
    return rf_model_run(arguments, &kind, err);
}

#define RUNNER(name)                                                                               \
    static enum rf_status run_##name(const struct rf_arguments *arguments, struct rf_error *err)   \
    {                                                                                              \
        return run_kernel(arguments, (struct kernel_command){&rf_##name##_kind, &rf_model_##name}, \
                          err);                                                                    \
    }
RUNNER(gemm)
RUNNER(attention)
RUNNER(conv)
RUNNER(stream)

#define OUTPUT_BITS_OPTION                                                             \
    {                                                                                  \
        "--output-bits", "B", "the size of a result's element (default: an operand's)" \
    }

static const struct rf_option gemm_options[] = {
    {"--sweep", "SIZE", "vary m, n, k, or with size all three"},
    OUTPUT_BITS_OPTION,
    {0},
};

const struct rf_command rf_model_gemm = {
    .name = "model gemm",
    .operands = " M N K",
    .most_operands = 3,
    .summary = "An M x K matrix times a K x N one",
    .example = "rafter model gemm 4096 4096 4096 --gpu h100-sxm",
    .options = gemm_options,
    .shared_options = {rf_prediction_options},
    .run = run_gemm,
};

static const struct rf_option attention_options[] = {
    {"--heads", "N", "query heads"},
    {"--seq", "N", "queries in a sequence"},
    {"--head-dim", "N", "a head's size"},
    {"--batch", "N", "sequences (default 1)"},
    {"--kv-heads", "N", "key-value heads (default --heads)"},
    {"--kv-seq", "N", "keys in a sequence (default --seq)"},
    {"--causal", NULL, "a token sees only earlier ones"},
    {"--pass", "PASS", "fwd (the default), bwd or fwd+bwd"},
    {"--sweep", "SIZE", "vary seq or batch"},
    OUTPUT_BITS_OPTION,
    {0},
};

const struct rf_command rf_model_attention = {
    .name = "model attention",
    .operands = "",
    .summary = "Fused attention, counted as FlashAttention counts it",
    .example =
        "rafter model attention --heads 32 --seq 8192 --head-dim 128 --causal --gpu h100-sxm",
    .options = attention_options,
    .shared_options = {rf_prediction_options},
    .run = run_attention,
};

static const struct rf_option conv_options[] = {
    {"--channels", "N", "of the input"},
    {"--filters", "N", "channels of the output"},
    {"--height", "N", "of the input"},
    {"--width", "N", "of the input (default --height)"},
    {"--kernel", "N", "a filter's height and width"},
    {"--batch", "N", "images (default 1)"},
    {"--stride", "N", "default 1"},
    {"--padding", "N", "on each side (default 0)"},
    {"--groups", "N", "default 1"},
    {"--sweep", "SIZE", "vary batch"},
    OUTPUT_BITS_OPTION,
    {0},
};

const struct rf_command rf_model_conv = {
    .name = "model conv",
    .operands = "",
    .summary = "A direct 2D convolution's forward pass",
    .example =
        "rafter model conv --channels 256 --filters 256 --height 14 --kernel 3 --gpu h100-sxm",
    .options = conv_options,
    .shared_options = {rf_prediction_options},
    .run = run_conv,
};

static const struct rf_option stream_options[] = {
    {"--reads", "N", "arrays read (default 2)"},
    {"--writes", "N", "arrays written (default 1)"},
    {"--ops", "N", "operations for each element (default 2)"},
    {"--sweep", "SIZE", "vary ops"},
    OUTPUT_BITS_OPTION,
    {0},
};

const struct rf_command rf_model_stream = {
    .name = "model stream",
    .operands = " ELEMENTS",
    .most_operands = 1,
    .summary = "An element-wise kernel; by default, a = b + s * c",
    .example = "rafter model stream 1e9 --gpu h100-sxm",
    .options = stream_options,
    .shared_options = {rf_prediction_options},
    .run = run_stream,
};
