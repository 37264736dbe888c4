/* The claims in one row of a table. */

#include "claims/read/table.h"

/* Longer text in a column of numbers came from another column. A number this high is a card's. */
enum { LONGEST_SETTING = 8, LEAST_MODEL_NUMBER = 2049 };

struct row {
    struct rf_claim_table *table;
    struct rf_cells cells;
    size_t width; /* of the cells that have a column */
    const struct rf_context *headings;
    struct rf_decimal *decimal;
    struct rf_claims *claims;
    struct rf_claim shared; /* what all of its claims have */
    const char *variant;
    size_t trusted; /* cells from here on may have slid left */
};

static bool holds_numbers(const struct rf_claim_column *column)
{
    return column->role && column->role->use >= RF_HAS_SETTING;
}

static struct rf_figure peek(const char *text)
{
    return rf_text_is_figure(text) ? rf_figure_peek(text) : (struct rf_figure){0};
}

/* A figure with its own unit shows that the cells before it are in place. */
static void find_trusted(struct row *r)
{
    struct rf_claim_table *table = r->table;
    size_t anchored = 0;
    for (size_t i = 0; i < r->width; i++) {
        const struct rf_claim_column *column = &table->columns[i];
        const char *text = r->cells.at[i];
        const enum rf_measure measure = peek(text).measure;
        if (rf_is_a_rate(measure) && holds_numbers(column))
            r->shared.fault =
                "a figure stands under another column's title, so its cells are out of place";
        if (anchored == 0 && (rf_is_a_rate(measure) || measure == RF_DURATION))
            anchored = i + 1;
        else if (anchored > 0 && holds_numbers(column) && strlen(text) > LONGEST_SETTING &&
                 !rf_text_is_figure(text))
            table->has_slid = true;
        else if (measure == RF_DURATION && column->context.tags[RF_PHASE] == RF_UNSAID)
            table->has_slid |= anchored > 0 && i + 1 < table->column_count &&
                               table->columns[i + 1].context.tags[RF_PHASE] != RF_UNSAID;
    }
    const bool is_short = r->width < table->column_count && !table->keeps_empty_cells;
    const bool ends_empty = r->width < table->column_count || !*r->cells.at[r->width - 1];
    r->trusted = is_short || (table->has_slid && ends_empty) ? anchored : r->width;
    if (is_short && anchored == 0)
        r->shared.fault =
            "its row has fewer cells than the table has titles, so they may be out of place";
    if (r->cells.count > table->column_count)
        r->shared.fault = "its row has more cells than the table has titles; put quotes around a "
                          "cell that holds the delimiter";
}

static struct rf_cell cell_of(const struct row *r, size_t i)
{
    return (struct rf_cell){r->cells.at[i], r->table->columns[i].title, r->cells.line};
}

static void read_words(struct row *r, const char *text, bool is_precision)
{
    const struct rf_context own =
        (is_precision ? rf_context_of_precision : rf_context_read)(&r->claims->cards, text);
    rf_context_inherit(&r->shared.context, &own);
}

/* "8k" tokens are 8,192. */
static double whole_setting(const char *text)
{
    char number[32];
    const size_t length = strcspn(text, "kK*");
    RF_FORMAT(number, "%.*s", (int)length, text);
    return rf_whole_number(number) * (text[length] && text[length] != '*' ? 1024 : 1);
}

static void read_setting(struct row *r, size_t i, enum rf_setting setting)
{
    const char *text = r->cells.at[i];
    struct rf_figure figure = {.value = whole_setting(text)};
    if (setting >= RF_WEIGHT_BITS && setting <= RF_WATTS &&
        !rf_figure_next(r->decimal, cell_of(r, i), &figure))
        return;
    if (figure.value >= (setting != RF_PROMPT && setting != RF_OUTPUT) && figure.value < 0x1p31)
        r->shared.context.settings[setting] = figure.value;
    else if (setting == RF_GPUS || rf_is_known(figure.value))
        r->shared.fault =
            rf_arena_text(&r->claims->arena, rf_phrase("'%.40s' under '%.40s' is no usable number",
                                                       text, r->table->columns[i].title)
                                                 .text);
}

static void read_lengths(struct row *r, const char *text)
{
    char first[32];
    const size_t length = strcspn(text, strchr(text, '/') ? "/" : ",");
    RF_FORMAT(first, "%.*s", (int)strcspn(text, text[length] == '/' ? "/ " : ", "), text);
    r->shared.context.settings[RF_PROMPT] = whole_setting(first);
    r->shared.context.settings[RF_OUTPUT] =
        whole_setting(text + length + strspn(text + length, "/, "));
}

/* A card that rafter cannot even recognise must not inherit a heading's. */
static void read_card(struct row *r, size_t i)
{
    struct rf_context *context = &r->shared.context;
    const char *text = r->cells.at[i];
    if (rf_is_known(rf_whole_number(text)) && strchr(r->table->columns[i].title, '#')) {
        read_setting(r, i, RF_GPUS);
        return;
    }
    read_words(r, text, false);
    if (!context->card.text[0] && rf_whole_number(text) < LEAST_MODEL_NUMBER)
        read_setting(r, i, RF_GPUS);
    else if (!context->card.text[0])
        RF_COPY(context->card.text, text);
}

static void read_attribute(struct row *r, size_t i)
{
    struct rf_context *context = &r->shared.context;
    const struct rf_column_role *role = r->table->columns[i].role;
    const char *text = r->cells.at[i];
    switch (role->use) {
    case RF_NAMES_CARD:
        read_card(r, i);
        break;
    case RF_NAMES_VARIANT:
        r->variant = text;
        break;
    case RF_NAMES_SUBJECT:
        RF_COPY(context->subject, text);
        read_words(r, text, false);
        break;
    case RF_SAYS_IF_SPARSE:
        if (rf_is_listed("|yes|y|true|on|1|2:4|sparse|", text))
            context->tags[RF_SPARSITY] = RF_SPARSE;
        break;
    case RF_SAYS_IF_FAST:
        context->tags[RF_SUMMING] =
            rf_is_listed("|yes|y|true|on|1|", text) ? RF_SUMS_FAST : RF_SUMS_FULLY;
        break;
    case RF_HAS_SETTING:
        read_setting(r, i, role->setting);
        break;
    case RF_HAS_LENGTHS:
        read_lengths(r, text);
        break;
    default:
        read_words(r, text, role->use == RF_NAMES_PRECISION);
    }
    if (i == 0 && (role->use == RF_NAMES_PRECISION || role->use == RF_HAS_WORDS))
        r->shared.label = rf_arena_text(&r->claims->arena, text);
}

/* Without a count of cards, the tensor-parallel size is one, and a count of nodes is none. */
static void settle_card_count(struct row *r)
{
    double *gpus = &r->shared.context.settings[RF_GPUS];
    for (size_t i = 0; i < r->table->column_count && !rf_is_known(*gpus); i++) {
        const struct rf_column_role *role = r->table->columns[i].role;
        if (!role || rf_is_known(r->headings->settings[RF_GPUS]))
            continue;
        if (role->use == RF_COUNTS_SHARDS && i < r->trusted)
            *gpus = whole_setting(r->cells.at[i]);
        if (role->use == RF_COUNTS_NODES ||
            (role->use == RF_HAS_SETTING && role->setting == RF_GPUS))
            r->shared.lacks_card_count = true;
    }
}

/* "Throughput (tokens/s)" leaves the subject to the headings, and "Qwen 72B" does not. */
static void read_label(struct row *r, const char *text)
{
    struct rf_context *context = &r->shared.context;
    read_words(r, text, false);
    if ((context->unit.measure == RF_NO_MEASURE && context->tags[RF_PHASE] == RF_UNSAID) ||
        rf_model_mentioned(r->claims->models, text, &(struct rf_transformer){0}))
        RF_COPY(context->subject, text);
    else
        r->shared.label = rf_arena_text(&r->claims->arena, text);
}

static void read_attributes(struct row *r)
{
    struct rf_context *context = &r->shared.context;
    for (size_t i = 0; i < r->width; i++) {
        const struct rf_claim_column *column = &r->table->columns[i];
        const char *text = r->cells.at[i];
        if (rf_text_is_gap(text) || (i >= r->trusted && r->trusted > 0))
            continue;
        if (column->role && !rf_is_a_rate(peek(text).measure)) {
            read_attribute(r, i);
        } else if (i == 0 && !rf_text_is_figure(text)) {
            read_label(r, text);
        }
    }
    settle_card_count(r);
    for (size_t i = 0; i < r->table->column_count && context->tags[RF_WORKLOAD] == RF_UNSAID; i++)
        context->tags[RF_WORKLOAD] = r->table->columns[i].context.tags[RF_WORKLOAD];
}

static void apply_variant(const struct rf_cards *cards, const char *variant,
                          struct rf_context *context)
{
    if (!variant || !context->card.text[0] || context->card.is_several)
        return;
    char text[RF_JOINED_BYTES];
    RF_FORMAT(text, "%s %s", context->card.text, variant);
    context->card = rf_cards_mentioned(cards, text);
}

/* The nearest words count most: the cell's, then its column's, its row's and the headings'. */
static struct rf_context context_of(const struct row *r, size_t i)
{
    const struct rf_claim_column *column = &r->table->columns[i];
    struct rf_context context = rf_context_read(&r->claims->cards, r->cells.at[i]);
    rf_context_inherit(&context, &column->context);
    rf_context_inherit(&context, &r->shared.context);
    rf_context_inherit(&context, r->headings);
    apply_variant(&r->claims->cards, rf_text_is_variant(column->title) ? column->title : r->variant,
                  &context);
    return context;
}

/* A bare number takes its title's unit. The row's or a heading's serves only under a title that
 * could be a figure's, and not under "Accuracy" or "Price". */
static struct rf_unit unit_for(const struct row *r, size_t i)
{
    const struct rf_claim_column *column = &r->table->columns[i];
    const struct rf_context *own = &column->context;
    struct rf_words words;
    rf_words_split(column->title, &words);
    if (own->unit.measure != RF_NO_MEASURE)
        return own->unit;
    if (own->tags[RF_PHASE] == RF_MFU)
        return (struct rf_unit){RF_SHARE, peek(r->cells.at[i]).value > 1 ? 0.01 : 1};
    const bool may_hold_figures =
        words.count == 0 || own->card.text[0] || own->precision || own->tags[RF_SPARSITY] ||
        own->tags[RF_UNIT] || own->tags[RF_SUSTAIN] || rf_text_is_variant(column->title) ||
        rf_words_have(&words,
                      "|value|figure|peak|claimed|performance|throughput|rate|result|speed|");
    if (!may_hold_figures)
        return (struct rf_unit){RF_NO_MEASURE, 1};
    return r->shared.context.unit.measure != RF_NO_MEASURE ||
                   !rf_is_a_rate(r->headings->unit.measure)
               ? r->shared.context.unit
               : r->headings->unit;
}

/* False if the cell holds none, or none that has a unit. */
static bool read_figure(const struct row *r, size_t i, struct rf_claim *claim)
{
    struct rf_cell cell = cell_of(r, i);
    const struct rf_figure seen = peek(cell.text);
    const struct rf_unit unit = unit_for(r, i);
    if (!seen.text[0] || (r->table->columns[i].role && !rf_is_a_rate(seen.measure)) ||
        (seen.measure == RF_NO_MEASURE &&
         (unit.measure == RF_NO_MEASURE || (i >= r->trusted && r->trusted > 0))))
        return false;
    *claim = r->shared;
    claim->context = context_of(r, i);
    cell.text = rf_figure_next(r->decimal, cell, &claim->figure);
    if (claim->figure.measure == RF_NO_MEASURE) {
        rf_figure_set_unit(&claim->figure, unit);
        RF_APPEND(claim->figure.text, " ", rf_unit_name(unit, claim->context.precision).text);
    }
    struct rf_figure second;
    const char *rest = cell.text + strcspn(cell.text, "/|(-\u2013");
    if (*rest && rf_text_is_figure(rest + 1) && (second = peek(rest + 1)).measure != RF_SHARE &&
        second.value > 0)
        claim->fault = "its cell holds two figures; give each a cell or a row";
    return true;
}

/* A cell where a rate belongs, with something else in it. */
static bool read_misfit(const struct row *r, size_t i, struct rf_claim *claim)
{
    const char *text = r->cells.at[i];
    if (i == 0 || r->table->columns[i].role || !rf_is_a_rate(unit_for(r, i).measure) ||
        rf_text_is_gap(text) || (i >= r->trusted && r->trusted > 0))
        return false;
    *claim = r->shared;
    claim->context = context_of(r, i);
    claim->fault = "its cell is not one figure";
    RF_COPY(claim->figure.text, text);
    return true;
}

static bool is_mfu(const struct rf_claim *claim)
{
    return claim->figure.measure == RF_SHARE && claim->context.tags[RF_PHASE] == RF_MFU;
}

static bool is_time_to_train(const struct rf_claim *claim)
{
    const double least_s = 30;
    return claim->figure.measure == RF_DURATION && !rf_claim_stands_alone(claim) &&
           (claim->context.tags[RF_PHASE] == RF_TIME_TO_TRAIN ||
            (claim->context.tags[RF_WORKLOAD] == RF_TRAINING && claim->figure.value >= least_s &&
             strpbrk(claim->figure.text, "mhd")));
}

enum rf_status rf_claim_table_read_row(struct rf_claim_table *table, struct rf_cells cells,
                                       const struct rf_context *headings,
                                       struct rf_decimal *decimal, struct rf_claims *claims,
                                       struct rf_error *err)
{
    struct row r = {table,
                    cells,
                    cells.count < table->column_count ? cells.count : table->column_count,
                    headings,
                    decimal,
                    claims,
                    .shared = {.line = cells.line,
                               .context = rf_context_empty(),
                               .time_to_train_s = RF_UNKNOWN}};
    table->row_count++;
    find_trusted(&r);
    read_attributes(&r);

    /* An MFU or a time to train goes with the row's other figures, or alone is the claim. */
    struct rf_claim claim;
    struct rf_claim fallback = r.shared;
    rf_context_inherit(&fallback.context, headings);
    for (size_t i = 0; i < r.width; i++) {
        if (!read_figure(&r, i, &claim) || !(is_mfu(&claim) || is_time_to_train(&claim)))
            continue;
        if (is_mfu(&claim))
            r.shared.mfu = claim.figure;
        else
            r.shared.time_to_train_s = claim.figure.value;
        fallback = claim;
        fallback.time_to_train_s = r.shared.time_to_train_s;
    }
    const size_t count_before = claims->count;
    for (size_t i = 0; i < r.width; i++)
        if (read_figure(&r, i, &claim) ? rf_claim_stands_alone(&claim) : read_misfit(&r, i, &claim))
            RF_TRY(rf_claims_add(claims, &claim, err));
    return claims->count > count_before ? RF_OK : rf_claims_add(claims, &fallback, err);
}
