#include "import/kineto/record.h"

#include "base/c_locale.h"

static const char names[RF_KEY_COUNT][RF_LONGEST_KEY_BYTES + 1] = {
    [RF_KEY_PHASE] = "ph",
    [RF_KEY_CATEGORY] = "cat",
    [RF_KEY_NAME] = "name",
    [RF_KEY_PID] = "pid",
    [RF_KEY_TID] = "tid",
    [RF_KEY_START] = "ts",
    [RF_KEY_DURATION] = "dur",
    [RF_KEY_ARGUMENTS] = "args",
    [RF_KEY_ID] = "id",
    [RF_KEY_MEMORY_BYTES] = "totalGlobalMem",
    [RF_KEY_COMPUTE_MAJOR] = "computeMajor",
    [RF_KEY_COMPUTE_MINOR] = "computeMinor",
    [RF_KEY_SMS] = "numSms",
    [RF_KEY_RANK] = "rank",
    [RF_KEY_WORLD_SIZE] = "world_size",
    [RF_KEY_CORRELATION] = "correlation",
    [RF_KEY_DEVICE] = "device",
    [RF_KEY_GRID] = "grid",
    [RF_KEY_BLOCK] = "block",
    [RF_KEY_REGISTERS] = "registers per thread",
    [RF_KEY_SHARED_BYTES] = "shared memory",
    [RF_KEY_SEQUENCE] = "Sequence number",
    [RF_KEY_FORWARD_THREAD] = "Fwd thread id",
    [RF_KEY_SIZES] = "Input Dims",
    [RF_KEY_TYPES] = "Input type",
    [RF_KEY_STRIDES] = "Input Strides",
    [RF_KEY_VALUES] = "Concrete Inputs",
    [RF_KEY_COLLECTIVE] = "Collective name",
    [RF_KEY_ELEMENTS_IN] = "In msg nelems",
    [RF_KEY_ELEMENTS_OUT] = "Out msg nelems",
    [RF_KEY_SPLITS_IN] = "In split size",
    [RF_KEY_SPLITS_OUT] = "Out split size",
    [RF_KEY_ELEMENT_TYPE] = "dtype",
    [RF_KEY_GROUP_SIZE] = "Group size",
    [RF_KEY_GROUP_NAME] = "Process Group Name",
    [RF_KEY_GROUP_RANKS] = "Process Group Ranks",
};

static const uint64_t outer_keys = (1ULL << RF_KEY_CORRELATION) - 1;

/* RF_KEY_COUNT if it is none of `keys`. */
static inline enum rf_kineto_key key_named(const struct rf_kineto_record *record,
                                           const struct rf_json_text *name, uint64_t keys)
{
    keys &= name->length <= RF_LONGEST_KEY_BYTES ? record->keys_by_length[name->length] : 0;
    for (; keys; keys &= keys - 1) {
        const int key = __builtin_ctzll(keys);
        if (names[key][0] == name->bytes[0] && memcmp(names[key], name->bytes, name->length) == 0)
            return key;
    }
    /* As PyTorch 1.8 wrote it. */
    return name->length == 10 && strcmp(name->bytes, "Input dims") == 0 ? RF_KEY_SIZES
                                                                        : RF_KEY_COUNT;
}

/* A NUL ends each of its items. */
static bool read_list(struct rf_json_scanner *json, struct rf_json_text *out)
{
    const int depth = json->depth;
    out->length = 0;
    bool fits = rf_json_text_append(out, "", 0);
    for (bool follows_item = false; fits && !json->damage;) {
        const bool is_nested = json->depth > depth;
        const bool has_item = rf_json_next(json);
        if (json->depth < depth)
            break;
        if (has_item && is_nested && follows_item)
            fits = rf_json_text_append(out, ",", 1);
        follows_item = !has_item || json->type < RF_JSON_LIST;
        /* A program that saved it again may have written 8 as 8.0. */
        if (has_item && json->type == RF_JSON_NUMBER && json->text.length > 2 &&
            memcmp(json->text.bytes + json->text.length - 2, ".0", 2) == 0)
            json->text.length -= 2;
        fits &= has_item && follows_item
                    ? rf_json_text_append(out, json->text.bytes, json->text.length)
                    : rf_json_text_append(out, has_item ? "[" : "]", 1);
        if (json->depth == depth)
            fits &= rf_json_text_append(out, "", 1);
    }
    return fits;
}

void rf_kineto_record_read(struct rf_kineto_record *record, struct rf_json_scanner *json)
{
    const bool is_new = !record->keys_by_length[strlen("ph")];
    for (int key = 0; is_new && key < RF_KEY_COUNT; key++)
        record->keys_by_length[strlen(names[key])] |= 1ULL << key;
    record->present = 0;
    record->is_spliced = false;
    for (const int outer = json->depth; json->depth >= outer && !json->damage;) {
        const int depth = json->depth;
        if (!rf_json_next(json))
            continue;
        const enum rf_kineto_key key =
            key_named(record, &json->key, depth == outer ? outer_keys : ~outer_keys);
        if (key == RF_KEY_ARGUMENTS && json->type == RF_JSON_OBJECT)
            continue;
        if (key == RF_KEY_COUNT || json->type == RF_JSON_OBJECT || json->type == RF_JSON_NULL) {
            if (json->depth > depth)
                rf_json_leave(json, depth);
            continue;
        }
        record->is_spliced |= depth == outer && rf_kineto_has(record, key);
        record->numbers[key] = json->type == RF_JSON_NUMBER ? json->number : RF_UNKNOWN;
        struct rf_json_text *text = &record->texts[key];
        if (json->type != RF_JSON_LIST) {
            const struct rf_json_text spare = *text;
            *text = json->text;
            json->text = spare;
        } else if (!read_list(json, text)) {
            record->lacks_memory = true;
            return;
        }
        record->present |= 1ULL << key;
    }
}

void rf_kineto_record_free(struct rf_kineto_record *record)
{
    RF_EACH (text, record->texts, RF_KEY_COUNT)
        free(text->bytes);
}

bool rf_kineto_is_event_key(const char *text)
{
    RF_EACH (name, names, RF_KEY_ARGUMENTS + 1)
        if (strncmp(text, *name, strlen(*name)) == 0 && text[strlen(*name)] == '"')
            return true;
    return false;
}

double rf_kineto_count(const struct rf_kineto_record *record, enum rf_kineto_key key)
{
    if (!rf_kineto_has(record, key))
        return RF_UNKNOWN;
    double count = record->numbers[key];
    const char *text = record->texts[key].bytes;
    if (!rf_is_known(count) && *text && !text[strspn(text, "0123456789")])
        count = (double)strtoull(text, NULL, 10);
    return count >= 0 && count <= 0x1p53 && count == (double)(int64_t)count ? count : RF_UNKNOWN;
}

/* A double would lose the nanoseconds of a time since 1970. */
bool rf_kineto_nanoseconds(const char *microseconds, int64_t *out)
{
    const int64_t most_us = (1LL << 61) / 1000;
    const char *const digits = microseconds + (*microseconds == '-');
    const char *c = digits;
    int64_t ns = 0;
    for (; *c >= '0' && *c <= '9' && ns < most_us; c++)
        ns = 10 * ns + (*c - '0');
    if (c == digits || ns >= most_us)
        return false;
    ns *= 1000;
    if (*c == '.')
        for (int place = 1000; *++c >= '0' && *c <= '9'; place /= 10)
            ns += place == 1 ? *c >= '5' : place / 10 * (*c - '0');
    *out = digits == microseconds ? ns : -ns;
    if (!*c)
        return true;
    RF_IN_C_LOCALE;
    char *rest;
    const long double with_exponent = strtold(microseconds, &rest);
    *out = llroundl(1000 * with_exponent);
    return !*rest && fabsl(with_exponent) < (long double)most_us;
}

struct rf_kineto_items rf_kineto_items(const struct rf_kineto_record *record,
                                       enum rf_kineto_key key)
{
    const char *first = rf_kineto_text(record, key);
    return (struct rf_kineto_items){
        first, first + (rf_kineto_has(record, key) ? record->texts[key].length : 0)};
}

const char *rf_kineto_next_item(struct rf_kineto_items *items)
{
    const char *item = items->next;
    if (item >= items->end)
        return "";
    items->next += strlen(item) + 1;
    return item;
}
