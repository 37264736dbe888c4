#include "claims/context.h"

#include <stdlib.h>
#include <string.h>

#include "model/cost.h"

static const char burst_words[] = "|burst|peak|";

/* On one topic, the first that the text has wins. */
static const struct {
    enum rf_topic topic;
    enum rf_tag tag;
    const char *phrases;
} tags[] = {
    {RF_UNIT, RF_ON_VECTOR, "|vector|cudacore|cudacores|nontensor|notensor|withouttensor|shader|"},
    {RF_UNIT, RF_ON_TENSOR, "|tensor|tensorcore|tensorcores|tc|matrix|"},
    {RF_SPARSITY, RF_DENSE, "|dense|withoutsparsity|nosparsity|nonsparse|wosparsity|"},
    {RF_SPARSITY, RF_SPARSE, "|sparse|withsparsity|wsparsity|structuredsparsity|"},
    {RF_ACCUMULATOR, RF_INTO_FP16, "|acc16|"},
    {RF_WORKLOAD, RF_TRAINING,
     "|training|train|pretraining|finetuning|finetune|lora|qlora|sft|mfu|dp|"},
    {RF_WORKLOAD, RF_INFERENCE, "|inference|serving|decode|decoding|prefill|generation|ttft|tpot|"},
    {RF_SCOPE, RF_PER_USER, "|peruser|suser|secuser|perrequest|perstream|persequence|"},
    {RF_SCOPE, RF_PER_CARD,
     "|pergpu|perdevice|percard|perchip|perhpu|peraccelerator|sgpu|secgpu|secondgpu|gpusec|sdevice|"
     "secdevice|tflopsgpu|"},
    {RF_SCOPE, RF_IN_TOTAL, "|total|aggregate|combined|overall|"},
    {RF_PHASE, RF_TIME_TO_TRAIN, "|timetotrain|ttt|trainingtime|"},
    {RF_PHASE, RF_FIRST_TOKEN, "|ttft|firsttoken|1sttoken|"},
    {RF_PHASE, RF_EACH_TOKEN,
     "|tpot|itl|intertoken|nexttoken|pertoken|peroutputtoken|mstoken|mstok|"},
    {RF_PHASE, RF_WHOLE_REQUEST, "|e2e|endtoend|totallatency|requestlatency|"},
    {RF_PHASE, RF_PREFILL, "|prefill|promptprocessing|prompteval|prompttokens|inputtokens|"},
    {RF_PHASE, RF_SOME_LATENCY, "|latency|"},
    {RF_PHASE, RF_MFU, "|mfu|"},
    {RF_CHANNEL, RF_FABRIC, "|nvlink|interconnect|fabric|scaleup|"},
    {RF_CHANNEL, RF_PCIE, "|pcie|pciexpress|"},
    {RF_CHANNEL, RF_CACHE, "|l1|l2|sram|cache|sharedmemory|network|infiniband|ethernet|c2c|"},
    {RF_TUNING, RF_FROZEN_WEIGHTS, "|lora|qlora|peft|"},
    {RF_SUSTAIN, RF_SUSTAINED, "|sustained|sustain|sustains|sustainable|steadystate|"},
    {RF_SUSTAIN, RF_BURST, burst_words},
    {RF_SUMMING, RF_SUMS_FULLY,
     "|fullaccum|fullaccumulate|fullaccumulation|fullprecisionaccumulation|slowaccum|"},
    {RF_FP8_FORMAT, RF_E5M2, "|e5m2|"},
    {RF_FP8_FORMAT, RF_E4M3, "|e4m3|e4m3fn|"},
};

static const struct {
    enum rf_path path;
    const char *names;
} precisions[] = {
    {RF_FP64_VECTOR, "|fp64|f64|float64|doubleprecision|"},
    {RF_FP32_VECTOR, "|fp32|f32|float32|singleprecision|"},
    {RF_TF32_TENSOR, "|tf32|tfloat32|"},
    {RF_FP16_TENSOR, "|fp16|f16|float16|halfprecision|"},
    {RF_BF16_TENSOR, "|bf16|bfloat16|"},
    {RF_FP8_TENSOR, "|fp8|f8|float8|e4m3|e5m2|mxfp8|"},
    {RF_INT8_TENSOR, "|int8|w8a8|"},
    {RF_INT4_TENSOR, "|int4|"},
    {RF_FP4_TENSOR, "|fp4|nvfp4|mxfp4|"},
};

/* The least that each can mean, since a claim gets the benefit of the doubt. */
static const struct {
    double bits;
    const char *phrases;
} weight_sizes[] = {
    {2, "|q2|2bit|"}, {3, "|q3|3bit|"}, {4, "|q4|4bit|w4a16|w4a8|awq|gptq|nf4|"},
    {5, "|q5|5bit|"}, {6, "|q6|6bit|"}, {8, "|q8|8bit|w8a16|"},
};

static const char *const setting_words[RF_SETTING_COUNT] = {
    [RF_SEQ] = "|seq|seqlen|sequence|", [RF_BATCH] = "|batch|bs|",    [RF_USERS] = "|concurrency|",
    [RF_PROMPT] = "|prompt|isl|input|", [RF_OUTPUT] = "|output|osl|",
};

struct rf_context rf_context_empty(void)
{
    struct rf_context context = {.card.count = RF_UNKNOWN, .unit.scale = 1};
    for (int setting = 0; setting < RF_SETTING_COUNT; setting++)
        context.settings[setting] = RF_UNKNOWN;
    return context;
}

static enum rf_path precision_at(const struct rf_words *words, size_t at)
{
    char pair[RF_JOINED_BYTES];
    rf_words_join(words, at, 2, pair);
    for (size_t i = 0; i < RF_COUNT(precisions); i++)
        if (rf_is_listed(precisions[i].names, words->at[at]) ||
            rf_is_listed(precisions[i].names, pair))
            return precisions[i].path;
    return RF_NO_PATH;
}

/* A precision may also be that of the accumulator, the cache or the weights alone. */
static void read_precisions(const struct rf_words *words, struct rf_context *context)
{
    enum rf_path first = RF_NO_PATH;
    for (size_t at = 0; at < words->count; at++) {
        const enum rf_path path = precision_at(words, at);
        const char *next = rf_word(words, at + 1);
        if (path == RF_NO_PATH)
            continue;
        if (rf_is_listed("|acc|accum|accumulate|accumulation|accumulator|", next))
            context->tags[RF_ACCUMULATOR] = path == RF_FP16_TENSOR ? RF_INTO_FP16 : RF_INTO_FP32;
        else if (strcmp(next, "kv") == 0 || (at > 0 && strcmp(words->at[at - 1], "kv") == 0))
            context->settings[RF_KV_BITS] = rf_path_bits(path);
        else if (rf_is_listed("|weight|weights|awq|gptq|", next))
            context->settings[RF_WEIGHT_BITS] = rf_path_bits(path);
        else if (first == RF_NO_PATH)
            first = path;
        else
            context->has_several_precisions |= rf_path_bits(path) != rf_path_bits(first) ||
                                               rf_path_is_tensor(path) != rf_path_is_tensor(first);
    }
    context->precision =
        first == RF_NO_PATH || context->has_several_precisions ? NULL : rf_paths[first].precision;
}

/* "fast accumulation", "without fast accum", "use_fast_accum=False". */
static void read_summing(const struct rf_words *words, struct rf_context *context)
{
    for (size_t at = 0; at < words->count && context->tags[RF_SUMMING] == RF_UNSAID; at++) {
        const bool is_split =
            strcmp(words->at[at], "fast") == 0 && strncmp(rf_word(words, at + 1), "acc", 3) == 0;
        if (!is_split && strncmp(words->at[at], "fastacc", 7) != 0)
            continue;
        const bool is_denied =
            (at > 0 && rf_is_listed("|no|non|not|without|wo|o|disabled|", words->at[at - 1])) ||
            rf_is_listed("|no|off|false|disabled|0|", rf_word(words, at + 1 + is_split));
        context->tags[RF_SUMMING] = is_denied ? RF_SUMS_FULLY : RF_SUMS_FAST;
    }
}

static double whole_word(const char *word)
{
    return *word && !word[strspn(word, "0123456789")] ? strtod(word, NULL) : RF_UNKNOWN;
}

/* "batch 1", "batch size 8", "8 GPUs". "4,096" comes as two words. */
static void read_settings(const struct rf_words *words, const char *text,
                          struct rf_context *context)
{
    for (size_t at = 0; at < words->count; at++) {
        const size_t next = at + 1 + rf_is_listed("|size|length|len|", rf_word(words, at + 1));
        char grouped[RF_JOINED_BYTES];
        rf_format(grouped, sizeof grouped, "%s,%s", rf_word(words, next), rf_word(words, next + 1));
        const double value =
            rf_known_or(strstr(text, grouped) ? rf_whole_number(grouped) : RF_UNKNOWN,
                        whole_word(rf_word(words, next)));
        const bool is_a_rate = rf_is_listed("|tok|tokens|", rf_word(words, next + 1)) &&
                               rf_is_listed("|s|sec|per|", rf_word(words, next + 2));
        for (int setting = 0; setting < RF_SETTING_COUNT && rf_is_known(value) && !is_a_rate;
             setting++)
            if (setting_words[setting] && rf_is_listed(setting_words[setting], words->at[at]))
                context->settings[setting] = value;
        if (rf_is_listed("|gpus|cards|devices|hpus|chips|", rf_word(words, at + 1)) &&
            whole_word(words->at[at]) > 0) {
            rf_format(grouped, sizeof grouped, "%s,%s", at > 0 ? words->at[at - 1] : "",
                      words->at[at]);
            context->settings[RF_GPUS] =
                rf_known_or(strstr(text, grouped) ? rf_whole_number(grouped) : RF_UNKNOWN,
                            whole_word(words->at[at]));
        }
    }
    for (size_t i = 0; i < RF_COUNT(weight_sizes); i++)
        if (!rf_is_known(context->settings[RF_WEIGHT_BITS]) &&
            rf_words_have(words, weight_sizes[i].phrases))
            context->settings[RF_WEIGHT_BITS] = weight_sizes[i].bits;
}

struct rf_context rf_context_read(const struct rf_cards *cards, const char *text, long line)
{
    struct rf_context context = rf_context_empty();
    struct rf_words words;
    rf_words_split(text, &words);
    context.card = rf_cards_mentioned(cards, text);
    context.card_line = line;
    context.settings[RF_GPUS] = context.card.count;
    context.unit = rf_unit_in(text);
    for (size_t i = 0; i < RF_COUNT(tags); i++)
        if (context.tags[tags[i].topic] == RF_UNSAID && rf_words_have(&words, tags[i].phrases))
            context.tags[tags[i].topic] = tags[i].tag;
    if (strcasestr(text, "gpu/s") && context.tags[RF_SCOPE] == RF_UNSAID)
        context.tags[RF_SCOPE] = RF_PER_CARD;
    if (context.tags[RF_SUSTAIN] == RF_SUSTAINED && rf_words_have(&words, burst_words))
        context.tags[RF_SUSTAIN] = RF_PEAK_OR_SUSTAINED;
    read_summing(&words, &context);
    read_precisions(&words, &context);
    read_settings(&words, text, &context);

    /* "H100 PCIe" names no link, and "H100 Tensor Core GPU" no unit. */
    if (strstr(context.card.text, "pci") && context.tags[RF_CHANNEL] == RF_PCIE)
        context.tags[RF_CHANNEL] = RF_UNSAID;
    if (rf_words_have(&words, "|tensorcoregpu|tensorcoregpus|tensorparallel|"))
        context.tags[RF_UNIT] = RF_UNSAID;
    return context;
}

void rf_context_inherit(struct rf_context *to, const struct rf_context *wider)
{
    /* "H100" in a row, under the heading "H100 PCIe", is that card. */
    const bool is_refined = to->card.is_assumed && wider->card.spec && !wider->card.is_assumed &&
                            !strchr(to->card.text, ' ') &&
                            rf_are_one_family(to->card.spec, wider->card.spec);
    if (!to->card.text[0] || is_refined) {
        to->card = wider->card;
        to->card_line = wider->card_line;
    }
    if (!to->subject[0])
        rf_format(to->subject, sizeof to->subject, "%s", wider->subject);
    if (!to->precision && !to->has_several_precisions) {
        to->precision = wider->precision;
        to->has_several_precisions = wider->has_several_precisions;
    }
    for (int topic = 0; topic < RF_TOPIC_COUNT; topic++)
        if (to->tags[topic] == RF_UNSAID)
            to->tags[topic] = wider->tags[topic];
    for (int setting = 0; setting < RF_SETTING_COUNT; setting++)
        to->settings[setting] = rf_known_or(to->settings[setting], wider->settings[setting]);
    if (to->unit.measure == RF_NO_MEASURE)
        to->unit = wider->unit;
}

rf_path_set rf_context_paths(const struct rf_context *context)
{
    rf_path_set paths = context->precision ? rf_paths_matching(context->precision) : 0;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        const bool is_tensor = rf_path_is_tensor(path);
        const enum rf_tag accumulator =
            strstr(rf_paths[path].name, "acc16") ? RF_INTO_FP16 : RF_INTO_FP32;
        if (rf_path_is_sparse(path) ||
            context->tags[RF_UNIT] == (is_tensor ? RF_ON_VECTOR : RF_ON_TENSOR) ||
            (context->tags[RF_ACCUMULATOR] != RF_UNSAID &&
             (!is_tensor || context->tags[RF_ACCUMULATOR] != accumulator)))
            paths &= ~RF_PATH_BIT(path);
    }
    return paths;
}
