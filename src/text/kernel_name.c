#include "text/kernel_name.h"

#include "text/words.h"

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

/* The `>` that closes the arguments, or the end of a name that was cut short. Within parentheses
 * it is an operator. */
static const char *end_of_arguments(const char *open)
{
    int depth = 0;
    int parentheses = 0;
    const char *at = open;
    for (; *at; at++) {
        parentheses += (*at == '(') - (*at == ')');
        depth += parentheses == 0 ? (*at == '<') - (*at == '>') : 0;
        if (depth == 0)
            break;
    }
    return at;
}

static struct rf_name_span span_between(const char *start, const char *end)
{
    return (struct rf_name_span){start, (size_t)(end - start)};
}

struct rf_kernel_name rf_kernel_name_parse(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)";
    const bool is_void = strncmp(name, "void ", strlen("void ")) == 0;
    const char *start = name + (is_void ? strlen("void ") : 0);
    const char *end = start;
    struct rf_name_span arguments = {start, 0};
    while (*(end += strcspn(end, "<("))) {
        if (strncmp(end, anonymous, strlen(anonymous)) == 0) {
            end += strlen(anonymous);
            continue;
        }
        if (*end == '(')
            break;
        const char *close = end_of_arguments(end);
        if (!close[0] || !close[1] || close[1] == '(') {
            arguments = span_between(end + 1, close);
            break;
        }
        end = close; /* they were a return type's, or a scope's */
    }
    const char *function = end;
    while (function > start && is_in_word(function[-1]))
        function--;
    if (function == end || (!*end && function > start && function[-1] != ':')) {
        const struct rf_name_span whole = {start, strlen(start)};
        return (struct rf_kernel_name){whole, whole, {start, 0}};
    }
    const char *qualified = function;
    while (qualified > start && (is_in_word(qualified[-1]) || qualified[-1] == ':'))
        qualified--;
    qualified += strspn(qualified, ":");
    return (struct rf_kernel_name){span_between(qualified, end), span_between(function, end),
                                   arguments};
}

bool rf_name_take_word(struct rf_name_span *rest, struct rf_name_span *word)
{
    const char *end = rest->start + rest->bytes;
    const char *start = rest->start;
    while (start < end && !is_in_word(*start))
        start++;
    const char *next = start;
    while (next < end && is_in_word(*next))
        next++;
    *word = span_between(start, next);
    *rest = span_between(next, end);
    return word->bytes > 0;
}

bool rf_name_word_is_listed(const char *list, struct rf_name_span word)
{
    char text[RF_WORD_BYTES];
    if (word.bytes >= sizeof text)
        return false;
    *(char *)mempcpy(text, word.start, word.bytes) = '\0';
    return rf_is_listed(list, text);
}

bool rf_name_word_is_setting(struct rf_name_span word)
{
    return isdigit((unsigned char)*word.start) ||
           rf_name_word_is_listed("|true|false|void|const|bool|char|short|int|long|signed|unsigned|"
                                  "float|float2|float4|double|half|__half|__half2|half_t|bfloat16|"
                                  "__nv_bfloat16|bfloat16_t|tfloat32_t|__nv_fp8_e4m3|"
                                  "float_e4m3_t|float8_e4m3fn|c10|cutlass|",
                                  word);
}
