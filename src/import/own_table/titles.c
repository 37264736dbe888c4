#include "import/own_table/titles.h"

#include "text/words.h"

/* Without the unit and the words of a basis. Lists start and end with a bar. */
static const struct {
    enum rf_title_role role;
    bool is_vague;
    const char *phrases;
} roles[] = {
    {RF_ROLE_KERNEL, false, "|kernel|kernels|kernel name|"},
    {RF_ROLE_KERNEL, true, "|name|function|op|operation|operator|op name|layer|benchmark|"},
    {RF_ROLE_SECONDS, false,
     "|time|duration|latency|runtime|run time|elapsed|elapsed time|kernel time|gpu time|"
     "cuda time|exec time|execution time|"},
    {RF_ROLE_OPS, false, "|ops|operations|work|op count|flop count|"},
    {RF_ROLE_BYTES, false,
     "|dram|hbm|traffic|moved|dram traffic|hbm traffic|memory traffic|data moved|transferred|"},
    {RF_ROLE_PRECISION, false, "|precision|prec|dtype|data type|datatype|"},
    {RF_ROLE_PRECISION, true, "|type|format|path|"},
    {RF_ROLE_UNIT, false, "|unit|"},
    {RF_ROLE_SPARSITY, false, "|sparsity|"},
    {RF_ROLE_LAUNCHES, false, "|launches|calls|invocations|instances|launch count|num calls|"},
    {RF_ROLE_SHAPE, false, "|gemm shape|mnk|mxnxk|m n k|"},
    {RF_ROLE_SHAPE, true, "|shape|"},
    {RF_ROLE_CARD, false, "|gpu|card|device|"},
    {RF_ROLE_M, false, "|m|"},
    {RF_ROLE_N, false, "|n|"},
    {RF_ROLE_K, false, "|k|"},
    {RF_ROLE_BATCH, false, "|batch count|batchcount|"},
    {RF_ROLE_BATCH, true, "|b|bs|batch|batches|batch size|g|groups|experts|"},
};

static const char total_words[] = "|total|sum|";
static const char per_launch_words[] = "|avg|average|mean|median|per|launch|call|each|";
static const char read_words[] = "|read|reads|rd|load|loads|loaded|";
static const char written_words[] = "|write|writes|written|wr|store|stores|stored|";

enum rf_title_role rf_role_of_unit(struct rf_unit_word unit)
{
    static const enum rf_base_unit units[] = {RF_UNIT_SECOND, RF_UNIT_OP, RF_UNIT_BYTE};
    for (int role = 0; role < (int)RF_COUNT(units); role++)
        if (unit.base == units[role] && !unit.is_rate)
            return role;
    return RF_NO_ROLE;
}

static void find_role(const char *phrase, struct rf_own_title *title)
{
    RF_EACH (row, roles, RF_COUNT(roles)) {
        if (rf_is_listed(row->phrases, phrase)) {
            title->role = row->role;
            title->is_vague = row->is_vague;
        }
    }
}

/* "GB/s", "ops_per_s" and "FLOP/byte" are no amounts, while "time / ms" and "ms/call" are. */
static bool is_ratio(const struct rf_words *words)
{
    for (size_t i = 0; i + 1 < words->count; i++) {
        const char *slash =
            memchr(words->written[i], '/', (size_t)(words->written[i + 1] - words->written[i]));
        if ((strcmp(words->at[i], "per") == 0 || (slash && slash[-1] != ' ')) &&
            !rf_is_listed("|launch|launches|call|calls|", words->at[i + 1]))
            return true;
    }
    return false;
}

/* Takes the unit and the basis into the title, and leaves the other words in `phrase`, but for a
 * direction. Returns the unit's role. */
static enum rf_title_role take_unit(const struct rf_words *words, struct rf_own_title *title,
                                    char phrase[RF_JOINED_BYTES])
{
    enum rf_title_role found = RF_NO_ROLE;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->at[i];
        const struct rf_unit_word unit = rf_unit_word(words->written[i], strlen(word));
        const enum rf_title_role role =
            rf_is_listed("|min|op|", word) ? RF_NO_ROLE : rf_role_of_unit(unit);
        if (rf_is_listed(total_words, word)) {
            title->basis = RF_BASIS_TOTAL;
        } else if (rf_is_listed(per_launch_words, word)) {
            title->basis = RF_BASIS_PER_LAUNCH;
        } else if (role != RF_NO_ROLE && (found == RF_NO_ROLE || found == role)) {
            /* Of "bytes (GB)" and "GB (bytes)" alike, the prefixed one is the unit. */
            if (title->unit.base == RF_UNIT_ONE || unit.exponent != 0 || unit.factor != 1)
                title->unit = unit;
            found = role;
        } else if (i > 0 && i + 1 == words->count && unit.base == RF_UNIT_ONE) {
            title->unit = unit;
        } else if (!rf_is_listed("|in|of|and|", word) && !rf_is_listed(read_words, word) &&
                   !rf_is_listed(written_words, word)) {
            rf_append(phrase, RF_JOINED_BYTES, " ", word);
        }
    }
    return found;
}

struct rf_own_title rf_own_title_parse(const char *text)
{
    struct rf_own_title title = {.role = RF_NO_ROLE, .unit = rf_unit_word("", 0)};
    RF_COPY(title.text, text);
    struct rf_words words;
    rf_words_split(text, &words);
    const bool reads = rf_words_have(&words, read_words);
    const bool writes = rf_words_have(&words, written_words);
    /* As "Time (%)", and unlike "read+write". */
    if (words.has_symbols && !(reads && writes && !strchr(text, '%')))
        return title;
    char phrase[RF_JOINED_BYTES] = "";
    for (size_t i = 0; i < words.count; i++)
        RF_APPEND(phrase, " ", words.at[i]);
    find_role(phrase, &title);
    /* "B" and "S" alone are batch and sequence more often than bytes and seconds. */
    if (title.role != RF_NO_ROLE || strlen(phrase) < 2 || is_ratio(&words))
        return title;

    phrase[0] = '\0';
    const enum rf_title_role unit_role = take_unit(&words, &title, phrase);
    const bool is_bare = title.unit.exponent == 0 && title.unit.factor == 1;
    find_role(phrase, &title);
    /* "Memory (GB)" alone is more often what was allocated. */
    if (!phrase[0] || (rf_is_listed("|memory|mem|data|", phrase) &&
                       (reads || writes || (is_bare && rf_words_have(&words, "|bytes|")))))
        title.role = unit_role;
    const bool is_amount = title.role != RF_NO_ROLE && (int)title.role < RF_AMOUNT_ROLES;
    if (!(is_amount && (unit_role == RF_NO_ROLE || unit_role == title.role)) &&
        !(title.role == RF_ROLE_LAUNCHES && is_bare && unit_role == RF_NO_ROLE))
        title.role = RF_NO_ROLE;
    if ((reads || writes) && title.role != RF_ROLE_BYTES)
        title.role = RF_NO_ROLE;
    else if (reads != writes)
        title.role = reads ? RF_ROLE_READ_BYTES : RF_ROLE_WRITTEN_BYTES;
    /* Hours and days are more often a whole job's than a kernel's. */
    title.is_vague |=
        title.unit.may_be_rate || (unit_role == RF_ROLE_SECONDS && title.unit.factor > 60);
    return title;
}
