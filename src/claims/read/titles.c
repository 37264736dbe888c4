#include "claims/read/table.h"

static const struct rf_column_role roles[] = {
    {"|gpu|device|accelerator|card|hardware|hw|chip|product|system|platform|gpumodel|gpuname|"
     "gputype|devicename|hpu|processor|",
     RF_NAMES_CARD, RF_GPUS},
    {"|variant|formfactor|", RF_NAMES_VARIANT, 0},
    {"|model|modelname|network|name|benchmark|llm|", RF_NAMES_SUBJECT, 0},
    {"|precision|prec|dtype|datatype|", RF_NAMES_PRECISION, 0},
    {"|type|format|quantization|quantisation|quant|unit|units|metric|claim|spec|specification|"
     "workload|mode|phase|",
     RF_HAS_WORDS, 0},
    {"|sparsity|sparse|", RF_SAYS_IF_SPARSE, 0},
    {"|fastaccum|fastaccumulation|usefastaccum|", RF_SAYS_IF_FAST, 0},
    {"|gpus|devices|cards|chips|hpus|accelerators|worldsize|gpucount|devicecount|ngpus|ngpu|count|",
     RF_HAS_SETTING, RF_GPUS},
    {"|seq|seqlen|seqlength|sequence|sequencelength|", RF_HAS_SETTING, RF_SEQ},
    {"|batch|batchsize|bs|gbs|globalbatch|globalbatchsize|", RF_HAS_SETTING, RF_BATCH},
    {"|concurrency|users|concurrentusers|concurrentrequests|", RF_HAS_SETTING, RF_USERS},
    {"|prompt|promptlength|promptlen|input|inputlength|inputlen|inputtokens|isl|", RF_HAS_SETTING,
     RF_PROMPT},
    {"|output|outputlength|outputlen|outputtokens|osl|newtokens|", RF_HAS_SETTING, RF_OUTPUT},
    {"|weightbits|bits|bpw|bitsperweight|", RF_HAS_SETTING, RF_WEIGHT_BITS},
    {"|kvbits|", RF_HAS_SETTING, RF_KV_BITS},
    {"|power|powerw|powerwatts|watts|tdp|tdpw|", RF_HAS_SETTING, RF_WATTS},
    {"|islosl|inputoutput|inputoutputlength|inputoutputlengths|", RF_HAS_LENGTHS, 0},
    {"|nodes|servers|", RF_COUNTS_NODES, 0},
    {"|tp|tpsize|tensorparallel|tensorparallelism|", RF_COUNTS_SHARDS, 0},
};

/* NULL if it has none. */
static const struct rf_column_role *role_of_title(const char *title)
{
    if (rf_unit_in(title).measure == RF_BYTE_RATE)
        return NULL; /* "GB/s" is not GBS, a global batch size */
    struct rf_words words;
    rf_words_split(title, &words);
    size_t first = 0;
    while (rf_is_listed("|num|number|no|of|n|total|", rf_word(&words, first)))
        first++;
    char simple[RF_JOINED_BYTES];
    rf_words_join(&words, first, words.count, simple);
    for (size_t i = 0; i < RF_COUNT(roles); i++)
        if (rf_is_listed(roles[i].titles, simple))
            return &roles[i];
    return NULL;
}

bool rf_cells_are_titles(const struct rf_cards *cards, struct rf_cells cells, bool is_within_table)
{
    size_t known = 0;
    for (size_t i = 0; i < cells.count && cells.count > 1; i++) {
        const char *text = cells.at[i];
        const struct rf_context context = rf_context_read(cards, text);
        if (rf_is_a_rate(rf_figure_peek(text).measure) ||
            (rf_text_is_figure(text) && !context.card.text[0]) || (*text && rf_text_is_gap(text)))
            return false;
        if (role_of_title(text) || (i > 0 && rf_is_a_rate(context.unit.measure)))
            known += is_within_table && i == 0 ? 1 : 2;
        else if (i > 0 &&
                 (context.card.is_all_of_it || context.precision || context.tags[RF_PHASE] ||
                  context.tags[RF_SPARSITY] || rf_text_is_variant(text)))
            known += is_within_table ? 1 : 2;
    }
    return known >= 2;
}

bool rf_cells_are_units(struct rf_cells cells)
{
    for (size_t i = 0; i < cells.count; i++)
        if (*cells.at[i] && (strpbrk(cells.at[i], "0123456789") ||
                             rf_unit_in(cells.at[i]).measure == RF_NO_MEASURE))
            return false;
    return true;
}

void rf_claim_table_add_titles(struct rf_claim_table *table, const struct rf_cards *cards,
                               struct rf_cells cells)
{
    for (size_t i = 0; i < cells.count && i < RF_MAX_CLAIM_COLUMNS; i++) {
        struct rf_claim_column *column = &table->columns[i];
        RF_APPEND(column->title, *cells.at[i] ? " " : "", cells.at[i]);
        column->role = role_of_title(column->title);
        column->context = rf_context_read(cards, column->title);
        if (rf_text_is_variant(column->title))
            column->context.tags[RF_CHANNEL] = RF_UNSAID;
        table->column_count = i + 1 > table->column_count ? i + 1 : table->column_count;
    }
}
