#include "import/nsys/range_names.h"

#include "run/redact.h"
#include "run/work_kind.h"
#include "text/words.h"

/* Rewrites "[[8, 4], []]" in place as "[8,4], _". NULL for any other text. */
static const char *respell_sizes(char *sizes)
{
    char *to = sizes;
    const char *from = sizes + 1;
    if (*sizes != '[')
        return NULL;
    while (*from == '[') {
        const char *end = from + 1 + strspn(from + 1, "0123456789, ");
        if (*end != ']')
            return NULL;
        if (end == from + 1)
            *to++ = '_';
        else
            for (; from <= end; from++)
                if (*from != ' ')
                    *to++ = *from;
        from = end + 1;
        if (rf_starts_with(from, ", [")) {
            *to++ = *from++;
            *to++ = *from++;
        }
    }
    *to = '\0';
    return *from == ']' && to > sizes ? sizes : NULL;
}

/* emit_nvtx numbers annotations as it does operators, so only their form tells them apart:
 * "aten::copy_" and "_C::rms_norm" are operators, and "FSDP::all_gather" is not. */
static bool is_operators_name(const char *name)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                       "0123456789_:");
    if (rf_starts_with(name, "autograd::engine::evaluate_function: "))
        return true;
    return !name[length] && !isupper((unsigned char)*name) &&
           (strstr(name, "::") || rf_is_inductors(name) || strcmp(name, "record_param_comms") == 0);
}

void rf_range_name_parse(char *text, struct rf_trace_span *span)
{
    enum { SEQUENCE, STASHED_SEQUENCE, ID, SIZES, INPUT_IDS, FIELD_COUNT };
    static const char *const labels[FIELD_COUNT] = {
        ", seq = ", ", stashed seq = ", ", op_id = ", ", sizes = ", ", input_op_ids = "};
    char *values[FIELD_COUNT];
    char *end = NULL;
    for (int i = 0; i < FIELD_COUNT; i++) {
        char *found = strstr(text, labels[i]);
        values[i] = found ? found + strlen(labels[i]) : NULL;
        if (found && (!end || found < end))
            end = found;
    }
    /* PyTorch itself puts folders in some names. Others' slashes may part a model's layers. */
    if (end) {
        *end = '\0';
        rf_folders_drop(text);
    }
    const char *sequence = values[SEQUENCE] ? values[SEQUENCE] : values[STASHED_SEQUENCE];
    const bool is_operator =
        sequence || ((end || rf_starts_with(text, "aten::")) && is_operators_name(text));
    span->kind = is_operator ? RF_SCOPE_OPERATOR : RF_SCOPE_RANGE;
    span->name = text;
    span->sequence =
        sequence && isdigit((unsigned char)*sequence) ? strtoll(sequence, NULL, 10) : -1;
    span->is_backward = values[STASHED_SEQUENCE] != NULL;
    span->shapes = is_operator && values[SIZES] ? respell_sizes(values[SIZES]) : NULL;
}
