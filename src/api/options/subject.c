#include "api/options/subject.h"

#include <string.h>

#include "catalog/devices.h"
#include "catalog/models.h"

const struct rf_option rf_shape_options[] = {
    {"--model", "NAME", "a shipped model, as llama-3-8b, or a Hugging Face config.json"},
    {"--params", "N", "the number of parameters, as 70B; it overrides the count"},
    {"--layers", "N", "a shape of your own needs this and the next three"},
    {"--hidden", "N", "the hidden size"},
    {"--heads", "N", "attention heads"},
    {"--vocab", "N", "the vocabulary's size"},
    {"--kv-heads", "N", "key-value heads (default --heads)"},
    {"--head-dim", "N", "a head's size (default hidden / heads)"},
    {"--ffn", "N", "the MLP's width, or an expert's (default 4 x hidden)"},
    {"--mlp", "KIND", "swiglu (the default) has three matrices, and gelu two"},
    {"--experts", "N", "experts in each layer"},
    {"--active-experts", "N", "those that a token uses"},
    {"--window", "N", "a sliding window, in every layer"},
    {"--tied", NULL, "the output head is the input embedding"},
    {0},
};

enum rf_status rf_argument_gpu(const struct rf_arguments *arguments, struct rf_spec *out,
                               struct rf_error *err)
{
    const char *name = rf_argument(arguments, "--gpu");
    *out = rf_spec_unknown();
    return name ? rf_catalog_find(name, out, err) : RF_OK;
}

void rf_note_assumed_card(struct rf_document *document, const struct rf_spec *spec)
{
    if (spec->assumed_from[0])
        rf_document_note(document, RF_ASSUMED_VARIANT ".", spec->assumed_from, spec->name);
}

enum rf_status rf_argument_stated_peaks(const struct rf_arguments *arguments, rf_path_set paths,
                                        struct rf_spec *spec, struct rf_error *err)
{
    double tera_ops_per_s = RF_UNKNOWN;
    double gb_per_s = RF_UNKNOWN;
    RF_TRY(rf_argument_number(arguments, "--peak-tflops", RF_RATES, &tera_ops_per_s, err));
    RF_TRY(rf_argument_number(arguments, "--peak-gb-per-s", RF_RATES, &gb_per_s, err));
    if (!rf_is_known(tera_ops_per_s) && !rf_is_known(gb_per_s))
        return RF_OK;
    if (rf_argument(arguments, "--roofs"))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--roofs and a stated peak both set the roofs; give one of them");

    char name[sizeof spec->name];
    rf_format(name, sizeof name, "%s%sthe stated peaks", spec->name, spec->name[0] ? " with " : "");
    rf_format(spec->name, sizeof spec->name, "%s", name);
    rf_format(spec->driver_name, sizeof spec->driver_name, "%s", name);
    spec->basis = RF_SPEC_STATED;
    if (rf_is_known(gb_per_s))
        spec->dram_bytes_per_s = spec->pin_bytes_per_s = gb_per_s * 1e9;
    for (int path = 0; path < RF_PATH_COUNT && rf_is_known(tera_ops_per_s); path++) {
        spec->peak_ops_per_s[path] = paths & RF_PATH_BIT(path) ? tera_ops_per_s * 1e12 : RF_UNKNOWN;
        spec->ops_per_sm_clock[path] = RF_UNKNOWN;
    }
    return RF_OK;
}

static enum rf_status read_sizes(const struct rf_arguments *arguments, struct rf_transformer *m,
                                 bool *is_changed, struct rf_error *err)
{
    const struct {
        const char *option;
        double *out;
    } sizes[] = {
        {"--layers", &m->layers},
        {"--hidden", &m->hidden},
        {"--heads", &m->heads},
        {"--vocab", &m->vocab},
        {"--kv-heads", &m->kv_heads},
        {"--head-dim", &m->head_dim},
        {"--ffn", m->experts > 0 ? &m->expert_ffn : &m->ffn},
        {"--experts", &m->experts},
        {"--active-experts", &m->active_experts},
        {"--window", &m->window},
    };
    const size_t needed = 4;
    for (size_t i = 0; i < RF_COUNT(sizes); i++) {
        *is_changed |= rf_argument(arguments, sizes[i].option) != NULL;
        RF_TRY(rf_argument_number(arguments, sizes[i].option, RF_SIZES, sizes[i].out, err));
    }
    for (size_t i = 0; i < needed && *is_changed; i++)
        if (*sizes[i].out == 0)
            return RF_FAIL(err, RF_ERR_INPUT,
                           "a shape needs --layers, --hidden, --heads and --vocab; %s is missing",
                           sizes[i].option);
    return RF_OK;
}

/* Keeps a changed shape consistent with the one that it was changed from. */
static void follow_changes(const struct rf_transformer *before, struct rf_transformer *m)
{
    const double dense_layers = before->experts > 0 ? before->layers - before->expert_layers : 0;
    m->expert_layers = m->experts > 0 ? fmax(m->layers - dense_layers, 0) : 0;
    m->windowed_layers =
        m->window != before->window
            ? m->layers
            : floor(rf_known_or(rf_ratio(m->layers * before->windowed_layers, before->layers), 0));
    if (m->head_dim != before->head_dim && m->kv_rank == 0)
        m->value_dim = m->head_dim;
}

enum rf_status rf_argument_model(const struct rf_arguments *arguments, struct rf_transformer *out,
                                 struct rf_error *err)
{
    static const char *const mlps[] = {"gelu", "swiglu"};
    const char *name = rf_argument(arguments, "--model");
    *out = (struct rf_transformer){.traits = RF_GATED_MLP};
    if (name)
        RF_TRY(rf_model_find(name, out, err));
    const struct rf_transformer before = *out;
    bool is_changed = rf_argument(arguments, "--mlp") || rf_argument(arguments, "--tied");
    int is_gated = (out->traits & RF_GATED_MLP) != 0;
    RF_TRY(read_sizes(arguments, out, &is_changed, err));
    RF_TRY(rf_argument_choice(arguments, "--mlp", mlps, RF_COUNT(mlps), &is_gated, err));
    RF_TRY(rf_argument_number(arguments, "--params", (struct rf_interval){1, 1e15, true},
                              &out->stated_parameters, err));
    out->traits = (out->traits & ~RF_GATED_MLP) | (is_gated ? RF_GATED_MLP : 0) |
                  (rf_argument(arguments, "--tied") ? RF_TIED_EMBEDDINGS : 0);
    if (!is_changed && out->stated_parameters == 0)
        return RF_OK;
    rf_format(out->name, sizeof out->name, "%s%s", before.name, name ? ", changed" : "As given");
    follow_changes(&before, out);
    return is_changed ? rf_transformer_complete(out, err) : RF_OK;
}

enum rf_status rf_argument_mfu(const struct rf_arguments *arguments, double *out, double *step,
                               struct rf_error *err)
{
    const char *text = rf_argument(arguments, "--mfu");
    if (!text)
        return RF_OK;
    const size_t length = strlen(text) - (text[strlen(text) - 1] == '%');
    char number[64];
    rf_format(number, sizeof number, "%.*s", (int)length, text);
    RF_TRY(rf_text_number("--mfu", number, (struct rf_interval){0.001, 1000, false}, out, err));
    const char *point = strchr(number, '.');
    const double scale = text[length] || *out > 1 ? 0.01 : 1;
    *out *= scale;
    *step = scale * pow(10, point ? -(double)strlen(point + 1) : 0);
    return RF_OK;
}
