#include "render/user_text.h"

enum { WORKING_BYTES = 8192 };

static size_t characters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xC0) != 0x80;
    return count;
}

static void drop_parameters(char *name)
{
    size_t end = strlen(name);
    if (end == 0 || name[end - 1] != ')')
        return;
    for (int depth = 0; end-- > 1;) {
        depth += (name[end] == ')') - (name[end] == '(');
        if (depth == 0) {
            name[end] = '\0';
            return;
        }
    }
}

/* A scope that is a call or a template stays: PyTorch's lambdas have no other name. */
static void drop_namespaces(char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *out = name;
    char *word = name;
    for (const char *in = name; *in;) {
        if (strncmp(in, anonymous, strlen(anonymous)) == 0) {
            in += strlen(anonymous);
        } else if (in[0] == ':' && in[1] == ':' && out > word) {
            out = word;
            in += 2;
        } else {
            const bool is_in_word = isalnum((unsigned char)*in) || *in == '_';
            *out++ = *in++;
            word = is_in_word ? word : out;
        }
    }
    *out = '\0';
}

/* Keeps so many levels of arguments: the outer ones usually name what the kernel does. */
static void drop_arguments_below(char *name, int levels)
{
    char *out = name;
    int depth = 0;
    for (const char *in = name; *in; in++) {
        depth += *in == '<' || *in == '(';
        if (depth <= levels && !(in[0] == ' ' && in[1] == '>'))
            *out++ = *in;
        depth -= *in == '>' || *in == ')';
    }
    *out = '\0';
}

struct rf_shown rf_name_shorten(const char *name, size_t most_characters)
{
    static void (*const steps[])(char *) = {drop_parameters, drop_namespaces};
    char text[WORKING_BYTES];
    RF_COPY(text, strncmp(name, "void ", 5) == 0 ? name + 5 : name);
    for (size_t i = 0; i < RF_COUNT(steps) && characters_in(text) > most_characters; i++)
        steps[i](text);
    for (int levels = 4; levels > 0 && characters_in(text) > most_characters; levels--)
        drop_arguments_below(text, levels);
    const bool is_cut = characters_in(text) > most_characters;
    size_t bytes = 0;
    for (size_t kept = is_cut ? 3 : 0; text[bytes] && kept < most_characters; kept++)
        while (((unsigned char)text[++bytes] & 0xC0) == 0x80) {
        }
    struct rf_shown out;
    RF_FORMAT(out.text, "%.*s%s", (int)bytes, text, is_cut ? "..." : "");
    return out;
}

struct rf_shown rf_operator_shorten(const char *label, size_t most_characters)
{
    static const char *const starts[] = {"aten::", "triton_poi_fused", "triton_red_fused",
                                         "triton_per_fused", "_scaled_dot_product"};
    const char *name = label;
    for (size_t i = 0; i < RF_COUNT(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            name += strlen(starts[i]);
    name += name > label ? strspn(name, "_") : 0;
    struct rf_shown out;
    RF_COPY(out.text, isalpha((unsigned char)*name) ? name : label);
    for (char *at = out.text + strlen(out.text);
         at > out.text && characters_in(out.text) > most_characters; at--)
        if (at[0] == ' ' && (at[1] == '[' || at[1] == '('))
            *at = '\0';
    return rf_name_shorten(out.text, most_characters);
}
