#include "text/kernel_name.h"

#include "text/words.h"

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

/* Where the brackets that end the text open; or `end`, if it has none or nothing before them. */
static const char *start_of_group(const char *start, const char *end, const char brackets[2])
{
    if (end == start || end[-1] != brackets[1])
        return end;
    int depth = 0;
    for (const char *at = end - 1; at > start; at--) {
        depth += (*at == brackets[1]) - (*at == brackets[0]);
        if (depth == 0)
            return at;
    }
    return end;
}

static struct rf_name_span span_between(const char *start, const char *end)
{
    return (struct rf_name_span){start, (size_t)(end - start)};
}

/* Read from the end, since a return type may have brackets of any kind. */
struct rf_kernel_name rf_kernel_name_parse(const char *name)
{
    const bool is_void = strncmp(name, "void ", strlen("void ")) == 0;
    const char *start = name + (is_void ? strlen("void ") : 0);
    const char *parameters = start_of_group(start, start + strlen(start), "()");
    const char *end = start_of_group(start, parameters, "<>");
    const char *function = end;
    while (function > start && is_in_word(function[-1]))
        function--;
    const bool is_scoped = function - start >= 2 && function[-1] == ':' && function[-2] == ':';
    if (function == end || (!is_scoped && end == parameters))
        function = start;
    if (function == start && end > start && end[-1] == ' ')
        end = parameters = start + strlen(start); /* "gemm (large)" has no parameters */
    const char *qualified = function;
    while (qualified > start && (is_in_word(qualified[-1]) || qualified[-1] == ':'))
        qualified--;
    return (struct rf_kernel_name){span_between(qualified, end), span_between(function, end),
                                   end < parameters ? span_between(end + 1, parameters - 1)
                                                    : span_between(end, end)};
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
