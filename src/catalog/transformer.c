#include "catalog/transformer.h"

#include "base/json.h"

enum {
    ATTENTION_BIAS = RF_QKV_BIAS | RF_OUTPUT_BIAS,
    EVERY_BIAS = ATTENTION_BIAS | RF_MLP_BIAS | RF_NORM_BIAS,
    GEMMA = RF_GATED_MLP | RF_TIED_EMBEDDINGS,
};

static const char deepseek_needs[] =
    "kv_lora_rank q_lora_rank qk_nope_head_dim qk_rope_head_dim v_head_dim n_routed_experts "
    "n_shared_experts moe_intermediate_size first_k_dense_replace";

/* What a config leaves unsaid, since its family's code decides it. */
static const struct family {
    const char *model_type;
    unsigned traits;      /* by default */
    unsigned optional;    /* the biases that attention_bias and mlp_bias switch */
    const char *needs;    /* keys whose default is the family's own */
    double window_period; /* all but the last of so many layers have the window; 1: all do */
} families[] = {
    {"llama", RF_GATED_MLP, ATTENTION_BIAS | RF_MLP_BIAS, "", 0},
    {"mistral", RF_GATED_MLP, 0, "num_key_value_heads sliding_window", 1},
    {"mixtral", RF_GATED_MLP, 0, "num_key_value_heads num_local_experts", 1},
    {"phi3", RF_GATED_MLP, 0, "", 1},
    {"qwen2", RF_GATED_MLP | RF_QKV_BIAS, 0, "num_key_value_heads", 0},
    {"qwen2_moe", RF_GATED_MLP | RF_QKV_BIAS | RF_SHARED_EXPERT_GATE, 0,
     "num_key_value_heads num_experts shared_expert_intermediate_size moe_intermediate_size", 0},
    {"qwen3", RF_GATED_MLP | RF_HEAD_NORMS, ATTENTION_BIAS, "num_key_value_heads head_dim", 0},
    {"qwen3_moe", RF_GATED_MLP | RF_HEAD_NORMS, ATTENTION_BIAS,
     "num_key_value_heads moe_intermediate_size", 0},
    {"gemma", GEMMA, ATTENTION_BIAS, "num_key_value_heads head_dim", 0},
    {"gemma2", GEMMA | RF_POST_NORMS, ATTENTION_BIAS, "num_key_value_heads head_dim sliding_window",
     2},
    {"gemma3_text", GEMMA | RF_POST_NORMS | RF_HEAD_NORMS, ATTENTION_BIAS,
     "num_key_value_heads head_dim sliding_window", 6},
    {"deepseek_v2", RF_GATED_MLP, 0, deepseek_needs, 0},
    {"deepseek_v3", RF_GATED_MLP | RF_ROUTER_BIAS, 0, deepseek_needs, 0},
    {"gpt2", RF_TIED_EMBEDDINGS | EVERY_BIAS, 0, "n_positions", 0},
    {"gpt_neox", EVERY_BIAS, ATTENTION_BIAS, "intermediate_size", 0},
};

/* The sizes that only serve to work others out. */
struct extras {
    double nope_dim;
    double shared_experts;
    double first_expert_layer;
    double expert_step;
    double window_period;
    double first_windowed_layer;
};

static enum rf_status find_family(const json_t *config, const struct family **out,
                                  struct rf_error *err)
{
    const char *type = rf_json_get_text(config, "model_type");
    char known[256] = "";
    for (*out = families; *out < families + RF_COUNT(families); ++*out) {
        if (strcmp((*out)->model_type, type) == 0)
            return RF_OK;
        RF_APPEND(known, ", ", (*out)->model_type);
    }
    const char *class =
        json_string_value(json_array_get(json_object_get(config, "architectures"), 0));
    if (!*type && !class)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "has no model_type, so it is no Hugging Face config.json");
    return RF_FAIL(err, RF_ERR_INPUT,
                   "rafter cannot count the architecture '%s'%s%s%s. It knows %s; or give a shape "
                   "with --layers, --hidden and the rest",
                   type, class ? " (" : "", class ? class : "", class ? ")" : "", known);
}

static enum rf_status check_needs(const json_t *config, const struct family *family,
                                  struct rf_error *err)
{
    for (const char *rest = family->needs; *rest; rest += strspn(rest, " ")) {
        const struct rf_phrase key = rf_phrase("%.*s", (int)strcspn(rest, " "), rest);
        if (!json_object_get(config, key.text))
            return RF_FAIL(err, RF_ERR_INPUT, "a %s config needs %s", family->model_type, key.text);
        rest += strlen(key.text);
    }
    return RF_OK;
}

static enum rf_status read_sizes(const json_t *config, struct rf_transformer *m,
                                 struct extras *extras, struct rf_error *err)
{
    const struct {
        const char *keys[3];
        double *out;
        bool is_required;
    } sizes[] = {
        {{"num_hidden_layers", "n_layer"}, &m->layers, true},
        {{"hidden_size", "n_embd"}, &m->hidden, true},
        {{"num_attention_heads", "n_head"}, &m->heads, true},
        {{"vocab_size"}, &m->vocab, true},
        {{"intermediate_size", "n_inner"}, &m->ffn, m->traits & RF_GATED_MLP},
        {{"n_positions"}, &m->positions, false},
        {{"num_key_value_heads"}, &m->kv_heads, false},
        {{"head_dim"}, &m->head_dim, false},
        {{"v_head_dim"}, &m->value_dim, false},
        {{"sliding_window"}, &m->window, false},
        {{"num_local_experts", "num_experts", "n_routed_experts"}, &m->experts, false},
        {{"num_experts_per_tok"}, &m->active_experts, false},
        {{"moe_intermediate_size"}, &m->expert_ffn, false},
        {{"shared_expert_intermediate_size"}, &m->shared_ffn, false},
        {{"kv_lora_rank"}, &m->kv_rank, false},
        {{"q_lora_rank"}, &m->query_rank, false},
        {{"qk_rope_head_dim"}, &m->rope_dim, false},
        {{"qk_nope_head_dim"}, &extras->nope_dim, false},
        {{"n_shared_experts"}, &extras->shared_experts, false},
        {{"first_k_dense_replace"}, &extras->first_expert_layer, false},
        {{"decoder_sparse_step", "moe_layer_freq"}, &extras->expert_step, false},
        {{"sliding_window_pattern"}, &extras->window_period, false},
        {{"max_window_layers"}, &extras->first_windowed_layer, false},
    };
    for (size_t i = 0; i < RF_COUNT(sizes); i++) {
        for (size_t k = 0; k < RF_COUNT(sizes[i].keys) && sizes[i].keys[k]; k++) {
            const json_t *value = json_object_get(config, sizes[i].keys[k]);
            const double size = rf_json_get_number(config, sizes[i].keys[k]);
            if (!value || json_is_null(value))
                continue;
            if (!(size >= sizes[i].is_required && size <= INT32_MAX && size == floor(size)))
                return RF_FAIL(err, RF_ERR_INPUT, "%s must be a whole number from %d to %d",
                               sizes[i].keys[k], sizes[i].is_required, INT32_MAX);
            *sizes[i].out = size;
        }
        if (sizes[i].is_required && *sizes[i].out == 0)
            return RF_FAIL(err, RF_ERR_INPUT, "has no %s", sizes[i].keys[0]);
    }
    return RF_OK;
}

static enum rf_status read_switches(const json_t *config, const struct family *family,
                                    struct rf_transformer *m, struct rf_error *err)
{
    const struct {
        const char *key;
        unsigned traits;
    } switches[] = {
        {"tie_word_embeddings", RF_TIED_EMBEDDINGS},
        {"attention_bias", family->optional & ATTENTION_BIAS},
        {"mlp_bias", family->optional & RF_MLP_BIAS},
        {"qkv_bias", family->traits & RF_SHARED_EXPERT_GATE ? RF_QKV_BIAS : 0},
    };
    for (size_t i = 0; i < RF_COUNT(switches); i++) {
        const json_t *value = json_object_get(config, switches[i].key);
        if (json_is_true(value))
            m->traits |= switches[i].traits;
        else if (json_is_false(value))
            m->traits &= ~switches[i].traits;
        else if (value && !json_is_null(value))
            return RF_FAIL(err, RF_ERR_INPUT, "%s must be true or false", switches[i].key);
    }
    const char *uncounted[] = {"add_cross_attention", m->kv_rank > 0 ? "attention_bias" : "",
                               m->kv_rank > 0 ? "mlp_bias" : ""};
    for (size_t i = 0; i < RF_COUNT(uncounted); i++)
        if (json_is_true(json_object_get(config, uncounted[i])))
            return RF_FAIL(err, RF_ERR_INPUT, "rafter cannot count the architecture '%s' with %s",
                           family->model_type, uncounted[i]);
    return RF_OK;
}

static double count_windowed_layers(const json_t *config, const struct family *family,
                                    const struct extras *extras, double layers)
{
    const json_t *types = json_object_get(config, "layer_types");
    double listed = 0;
    for (size_t i = 0; i < json_array_size(types); i++) {
        const char *type = json_string_value(json_array_get(types, i));
        listed += type && strcmp(type, "sliding_attention") == 0;
    }
    if (json_array_size(types) > 0)
        return fmin(listed, layers);
    if (json_is_true(json_object_get(config, "use_sliding_window")))
        return fmax(layers - extras->first_windowed_layer, 0);
    const double period = extras->window_period > 0 ? extras->window_period : family->window_period;
    if (period <= 1)
        return family->window_period > 0 ? layers : 0;
    return layers - floor(layers / period);
}

/* Qwen's are every step-th layer from 1, and DeepSeek's from 0. */
static double count_expert_layers(const json_t *config, const struct extras *extras,
                                  const struct rf_transformer *m)
{
    const double step = fmax(extras->expert_step, 1);
    if (m->kv_rank > 0)
        return fmax(ceil(m->layers / step) - ceil(extras->first_expert_layer / step), 0);
    double count = floor(m->layers / step);
    const json_t *dense = json_object_get(config, "mlp_only_layers");
    for (size_t i = 0; i < json_array_size(dense); i++) {
        const double layer = json_number_value(json_array_get(dense, i));
        count -= layer >= 0 && layer < m->layers && fmod(layer + 1, step) == 0;
    }
    return fmax(count, 0);
}

enum rf_status rf_transformer_from_config(const json_t *config, struct rf_transformer *out,
                                          struct rf_error *err)
{
    const struct family *family;
    struct extras extras = {0};
    RF_TRY(find_family(config, &family, err));
    RF_TRY(check_needs(config, family, err));
    *out = (struct rf_transformer){.traits = family->traits};
    RF_TRY(read_sizes(config, out, &extras, err));
    RF_TRY(read_switches(config, family, out, err));
    if (out->kv_rank > 0)
        out->head_dim = extras.nope_dim + out->rope_dim;
    if (out->expert_ffn > 0 && out->experts == 0)
        return RF_FAIL(err, RF_ERR_INPUT, "has moe_intermediate_size, and no number of experts");
    out->expert_layers = out->experts > 0 ? count_expert_layers(config, &extras, out) : 0;
    out->shared_ffn += extras.shared_experts * out->expert_ffn;
    out->windowed_layers =
        out->window > 0 ? count_windowed_layers(config, family, &extras, out->layers) : 0;
    return rf_transformer_complete(out, err);
}

static void default_to(double *size, double fallback)
{
    if (*size == 0)
        *size = fallback;
}

enum rf_status rf_transformer_complete(struct rf_transformer *m, struct rf_error *err)
{
    if (m->head_dim == 0 && fmod(m->hidden, m->heads) != 0)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "%.0f heads do not divide a hidden size of %.0f; give the head size",
                       m->heads, m->hidden);
    default_to(&m->head_dim, m->hidden / m->heads);
    default_to(&m->value_dim, m->head_dim);
    default_to(&m->kv_heads, m->heads);
    default_to(&m->ffn, 4 * m->hidden);
    default_to(&m->expert_ffn, m->experts > 0 ? m->ffn : 0);
    if (m->kv_heads > m->heads)
        return RF_FAIL(err, RF_ERR_INPUT, "%.0f key-value heads are more than the %.0f heads",
                       m->kv_heads, m->heads);
    if (m->active_experts > m->experts || (m->experts > 0 && m->active_experts == 0))
        return RF_FAIL(err, RF_ERR_INPUT, "a token cannot use %.0f of %.0f experts",
                       m->active_experts, m->experts);
    return RF_OK;
}
