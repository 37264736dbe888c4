/* The injected library links this file, so it needs nothing but libc. */
#include "run/work_kind.h"

const char *const rf_work_kind_names[RF_WORK_KIND_COUNT] = {
    "gemm", "attention", "conv",   "norm", "elementwise",   "reduction", "embedding",
    "loss", "optimizer", "layout", "copy", "communication", "other"};

/* Counting one of these would hang the job. A bare "all_reduce" would also match the kernels that
 * torch.compile fuses around one. */
static const char *const communication_marks[] = {
    "nccl",
    "nvshmem",
    "mscclpp",
    "deep_ep",
    "userbuffers",
    "cross_device_reduce",
    "one_shot_all_reduce",
    "two_shot_all_reduce",
    "multimem_",
    "allreduce_fusion",
    "AllReduceKernel",
    "barrier_kernel",
    "signal_kernel",
};

static const char *const side_marks[] = {"splitKreduce", "ReduceSplitK",  "reduce_1Block",
                                         "reduce_wgrad", "OffsetsKernel", "epilogue::impl"};

static bool holds_one_of(const char *name, const char *const *marks, size_t count)
{
    RF_EACH (mark, marks, count)
        if (strstr(name, *mark))
            return true;
    return false;
}

bool rf_names_communication(const char *name)
{
    return holds_one_of(name, communication_marks, RF_COUNT(communication_marks));
}

bool rf_names_side_kernel(const char *name)
{
    return holds_one_of(name, side_marks, RF_COUNT(side_marks));
}

/* Marks are sought in a name's words, in lower case and each between underscores, as
 * "_nchw_to_nhwc_4_". So "_conv_" is a whole word, and "gemm" any part of one. */
struct rule {
    enum rf_work_kind kind;
    const char *in_function; /* one of these, outside its template arguments and parameters */
    const char *anywhere;    /* and, unless it is NULL, one of these in the whole name */
};

#define REDUCING "_triton_red_ _triton_per_ _triton_spl_"
#define NORMS "layer_norm rms_norm batch_norm group_norm instance_norm weight_norm"
#define CUTLASS "_cutlass_ _device_kernel_"
#define ATTENTION "_flash_ fmha attn attention _sdpa_ _mha_ _mla_"
#define CONVOLUTION "_conv_ convol fprop dgrad wgrad implicit_gemm"

/* Inductor names a kernel for the operators that it came from, of which some ran elsewhere: only a
 * template multiplies matrices, and only a reduction works out a loss. */
static const struct rule inductor_rules[] = {
    {RF_ATTENTION_WORK, "_triton_tem_", "flex_attention flex_decoding"},
    {RF_GEMM_WORK, "_triton_tem_", "mm_"},
    {RF_CONV_WORK, "_triton_tem_", "convolution"},
    {RF_OPTIMIZER_WORK, "_triton_for_", NULL},
    {RF_LOSS_WORK, REDUCING, "_loss_ log_softmax cross_entropy"},
    {RF_LOSS_WORK, "_triton_poi_", "loss_backward log_softmax"},
    {RF_NORM_WORK, REDUCING " _triton_poi_", NORMS},
    {RF_EMBEDDING_WORK, REDUCING " _triton_poi_", "embedding"},
    {RF_REDUCTION_WORK, REDUCING, NULL},
    {RF_ELEMENTWISE_WORK, "_triton_poi_", NULL},
    {RF_OTHER_WORK, "_triton_tem_", NULL},
};

/* The first that fits decides. */
static const struct rule rules[] = {
    /* Kernels that run whatever their template is given. */
    {RF_COPY_WORK, "_index_elementwise_ _scatter_gather_elementwise_", NULL},
    {RF_COPY_WORK, "_elementwise_kernel_", "_copy_kernel_ _copy_device_to_device_"},
    {RF_ELEMENTWISE_WORK, "_elementwise_", NULL},
    {RF_COPY_WORK, "_multi_tensor_apply_", "_copy_"},
    {RF_OPTIMIZER_WORK, "_multi_tensor_", NULL},
    {RF_ATTENTION_WORK, CUTLASS, ATTENTION},
    {RF_GEMM_WORK, "_deep_gemm_", "_gemm_kernel_ _gemm_1_d_ _gemm_impl_"},
    {RF_CONV_WORK, CUTLASS, CONVOLUTION " _cudnn_"},
    {RF_GEMM_WORK, CUTLASS, "gemm gemv"},

    /* Helpers that bear the name of what they help. */
    {RF_COPY_WORK, "_and_cache_ _append_paged_ _kv_buffer_ _copy_blocks_", NULL},
    {RF_EMBEDDING_WORK, "_fbgemm_", "embedding"},
    {RF_COPY_WORK, "_fbgemm_", "permute"},
    {RF_OTHER_WORK, "_fbgemm_", NULL},
    {RF_ELEMENTWISE_WORK, "rotary _rope_ _act_and_mul_", NULL},
    {RF_LAYOUT_WORK,
     "_nchw_to_ _nhwc_to_ _to_nchw_ _to_nhwc_ _nhwc_add_padding_ _tensor_transform_ "
     "_convert_tensor_",
     NULL},

    {RF_ATTENTION_WORK,
     ATTENTION " _prefill_with_ _decode_with_ _merge_state _compute_dot_do_o_ _convert_dq_", NULL},
    {RF_CONV_WORK,
     CONVOLUTION " winograd scudnn hcudnn dcudnn icudnn _884_cudnn_ _1688_cudnn_ 816_cudnn_ "
                 "_cask_cudnn_ _cudnn_cnn_ _im_2_col_ _col_2_im_ _vol_2_col_ _fft_2_d_",
     NULL},
    {RF_GEMM_WORK,
     "gemm gemv matmul _nvjet_ _mm_ _bmm_ _addmm_ _split_kreduce_ _dot_kernel_ syrk marlin "
     "machete _fused_moe_kernel_ _mul_mat_ _reduce_1_block_ _epilogue_impl_",
     NULL},
    {RF_COMMUNICATION_WORK,
     "_all_reduce_ allreduce _all_gather_ allgather _reduce_scatter_ _all_to_all_ alltoall", NULL},
    {RF_EMBEDDING_WORK,
     "embedding _index_select_ _vectorized_gather_ _compute_grad_weight_ _sum_and_scatter_", NULL},
    {RF_OPTIMIZER_WORK, "_adam adagrad _lamb_ _sgd_ _lion_ optimizer _lpnorm_cleanup_", NULL},
    {RF_LOSS_WORK, "_loss_ criterion cross_entropy xentropy log_softmax", NULL},
    {RF_LOSS_WORK, "_soft_max_", "_log_soft_max_"},
    {RF_NORM_WORK,
     NORMS " layernorm rmsnorm batchnorm groupnorm _ln_ _bn_ _gamma_beta_ _rowwise_moments_ "
           "_cu_compute_grad_input_ _fused_params_ _compute_internal_gradients_",
     NULL},
    {RF_REDUCTION_WORK,
     "softmax _soft_max_ _reduce_ _reduction_ _pool_ pooling _scan_ sort_ topk _top_k_ _argmax_",
     NULL},
    {RF_ELEMENTWISE_WORK,
     "_cast_ _quant dequant gelu silu relu glu_ _activation_ dropout pointwise _fill_ upsample "
     "_scale_packed_tensor_ _op_tensor_ _add_tensor_ _vector_add_ axpy",
     NULL},
    {RF_LAYOUT_WORK, "transpose", NULL},
    {RF_COPY_WORK,
     "_copy_ memcpy memset _cat_ concat permute _gather_ _scatter_ _index_func_ "
     "_indexing_backward_",
     NULL},
};

/* The telling part of a name comes early, so the rest may be cut. */
enum { NAME_BYTES = 2048 };

struct name {
    char text[NAME_BYTES];
};

static void add(struct name *name, size_t *length, char character)
{
    if (*length < NAME_BYTES - 1)
        name->text[(*length)++] = character;
    name->text[*length] = '\0';
}

/* _ZN2at6native13reduce_kernelI... starts with its identifiers, each after its length. An unnamed
 * namespace's holds the name of its source file. */
static void mangled_function(const char *symbol, struct name *out)
{
    size_t length = 0;
    const bool is_nested = symbol[2] == 'N';
    symbol += strspn(symbol, "_ZNL");
    while (isdigit((unsigned char)*symbol) && (is_nested || length == 0)) {
        char *identifier;
        const size_t wanted = strtoul(symbol, &identifier, 10);
        const size_t size = strnlen(identifier, wanted);
        const bool is_unnamed = strncmp(identifier, "_GLOBAL__N", strlen("_GLOBAL__N")) == 0;
        for (size_t i = 0; i < size && !is_unnamed; i++)
            add(out, &length, identifier[i]);
        add(out, &length, ':');
        symbol = identifier + size + (identifier[size] == 'L');
    }
}

/* All that is outside brackets. Within round ones, < and > may be comparisons. */
static void plain_function(const char *name, struct name *out)
{
    size_t length = 0;
    size_t round = 0;
    size_t angle = 0;
    for (; *name; name++) {
        round += *name == '(';
        angle += *name == '<' && round == 0;
        if (round == 0 && angle == 0)
            add(out, &length, *name);
        angle -= *name == '>' && round == 0 && angle > 0;
        round -= *name == ')' && round > 0;
    }
}

/* As in "conv2d", "toNhwc" and "RMSNorm". */
static bool starts_word(const unsigned char *at)
{
    return !isdigit(at[-1]) != !isdigit(*at) ||
           (isupper(*at) && (islower(at[-1]) || islower(at[1])));
}

static void spell_out(const char *name, struct name *words)
{
    size_t length = 0;
    add(words, &length, '_');
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (words->text[length - 1] != '_' && (!isalnum(*at) || starts_word(at)))
            add(words, &length, '_');
        if (isalnum(*at))
            add(words, &length, (char)tolower(*at));
    }
    add(words, &length, '_');
}

static bool has_any(const struct name *words, const char *marks)
{
    const size_t size = strlen(words->text);
    while (*marks) {
        const size_t length = strcspn(marks, " ");
        if (memmem(words->text, size, marks, length))
            return true;
        marks += length + (marks[length] == ' ');
    }
    return false;
}

static const struct rule *first_fit(const struct rule *table, size_t count,
                                    const struct name *function, const struct name *whole)
{
    RF_EACH (rule, table, count)
        if (has_any(function, rule->in_function) &&
            (!rule->anywhere || has_any(whole, rule->anywhere)))
            return rule;
    return NULL;
}

enum rf_work_kind rf_kind_of_kernel(const char *name)
{
    struct name function = {""};
    struct name words;
    struct name whole;
    (strncmp(name, "_Z", 2) == 0 ? mangled_function : plain_function)(name, &function);
    spell_out(function.text, &words);
    spell_out(name, &whole);
    const struct rule *rule = first_fit(inductor_rules, RF_COUNT(inductor_rules), &words, &whole);
    if (!rule && rf_names_communication(function.text))
        return RF_COMMUNICATION_WORK;
    rule = rule ? rule : first_fit(rules, RF_COUNT(rules), &words, &whole);
    return rule ? rule->kind : RF_OTHER_WORK;
}
