#include "render/user_text.h"
#include "text/kernel_name.h"

enum { WORKING_BYTES = 8192 };

static size_t characters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xC0) != 0x80;
    return count;
}

/* Leaves the function and its template arguments. Of a name that stayed mangled, as when it was
 * cut, it leaves the last of the names that it begins with, or of its launcher's argument. */
static void drop_signature(char *name)
{
    const struct rf_kernel_name parts = rf_kernel_name_parse(name);
    struct rf_name_span kept = parts.qualified;
    if (parts.arguments.bytes > 0)
        kept.bytes = strnlen(kept.start, kept.bytes + parts.arguments.bytes + strlen("<>"));
    char *at = strncmp(name, "_Z", 2) == 0 ? name + strspn(name, "_ZNL") : name + strlen(name);
    for (size_t bytes;
         isdigit((unsigned char)*at) && (bytes = strtoul(at, &at, 10)) <= strlen(at);) {
        kept = (struct rf_name_span){at, bytes};
        at += bytes;
        if (*at == 'I' && rf_name_word_is_listed("|Kernel|Kernel2|device_kernel|", kept))
            at += strspn(at, "INS_");
    }
    memmove(name, kept.start, kept.bytes);
    name[kept.bytes] = '\0';
}

/* Within template arguments: casts, lambdas, calls' parameters and nvprof's `int=`. */
static void drop_noise(char *name)
{
    static const char *const noises[] = {"::operator ", "::operator", " const",      "void ",
                                         "int=",        "bool=",      "<unnamed>::", "&"};
    char *out = name + strcspn(name, "<");
    int depth = 0;
    for (const char *in = out; *in;) {
        const char *const start = in;
        RF_EACH (noise, noises, RF_COUNT(noises))
            if (*in == **noise && strncmp(in, *noise, strlen(*noise)) == 0)
                in += strlen(*noise);
        if (in > start)
            continue;
        depth += strchr("({[", *in) != NULL;
        const bool is_loose =
            (in[0] == ' ' && in[1] == '>') ||
            (in[0] == ':' && strchr("({[", in[1] == ':' ? in[2] : in[1])) ||
            (in[0] == ':' && in[1] == ':' && out > name && (out[-1] == ' ' || out[-1] == '<'));
        if (depth <= 0 && !is_loose)
            *out++ = *in;
        depth -= strchr(")}]", *in) != NULL;
        in += is_loose && in[0] == ':' && in[1] == ':' ? 2 : 1;
    }
    *out = '\0';
}

/* A scope that is a template stays. */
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

static bool is_plumbing(struct rf_name_span word)
{
    static const char *const starts[] = {"gpu_kernel", "gpu_index_kernel", "enable_",
                                         "func_wrapper"};
    RF_EACH (start, starts, RF_COUNT(starts))
        if (word.bytes >= strlen(*start) && strncmp(word.start, *start, strlen(*start)) == 0)
            return true;
    return rf_name_word_is_setting(word) ||
           rf_name_word_is_listed("|BinaryFunctor|AUnaryFunctor|BUnaryFunctor|ReduceOp|Array|"
                                  "OpaqueType|TensorListMetadata|TensorListScalarListMetadata|"
                                  "FusedOptimizerTensorListMetadata|BinaryOpListAlphaFunctor|"
                                  "BinaryOpScalarFunctor|BinaryOpScalarListFunctor|UnaryOpFunctor|"
                                  "BinaryOpScalarTensorFunctor|complex|",
                                  word);
}

/* A launcher's own name says nothing of its work. What does is its first argument that is not
 * plumbing; empty for any other kernel. */
static struct rf_name_span launched_work(const char *name)
{
    struct rf_kernel_name parts = rf_kernel_name_parse(name);
    const struct rf_name_span function = parts.function;
    const bool is_launcher =
        memmem(function.start, function.bytes, "elementwise", strlen("elementwise")) ||
        rf_name_word_is_listed("|kernel|kernel2|device_kernel|reduce_kernel|_kernel_agent|"
                               "multi_tensor_apply_kernel|cuda_parallel_launch|",
                               function);
    for (struct rf_name_span word; is_launcher && rf_name_take_word(&parts.arguments, &word);)
        if (!is_plumbing(word))
            return word;
    return (struct rf_name_span){name, 0};
}

static size_t bytes_of(const char *text, size_t characters)
{
    size_t bytes = 0;
    for (; text[bytes] && characters > 0; characters--)
        while (((unsigned char)text[++bytes] & 0xC0) == 0x80) {
        }
    return bytes;
}

/* A library's names begin alike and end in what tells them apart, so one word loses its middle. */
static struct rf_shown cut(const char *name, size_t most_characters)
{
    static const char *const dull_starts[] = {"kernel_cutlass_kernel_",
                                              "triton_poi_fused_",
                                              "triton_red_fused_",
                                              "triton_per_fused_",
                                              "cutlass3x_",
                                              "cutlass_",
                                              "70_",
                                              "75_",
                                              "80_",
                                              "tensorop_"};
    static const char *const dull_ends[] = {"_execute_", "_warpsize", "_warpgroupsize",
                                            "_object_at_"};
    char whole[WORKING_BYTES];
    RF_COPY(whole, name);
    char *text = whole;
    RF_EACH (end, dull_ends, RF_COUNT(dull_ends))
        if (characters_in(text) > most_characters && strstr(text + 1, *end))
            *strstr(text + 1, *end) = '\0';
    char *last = strrchr(text, '_');
    if (characters_in(text) > most_characters && last && last > text &&
        strcmp(last, "_kernel") == 0)
        *last = '\0';
    RF_EACH (start, dull_starts, RF_COUNT(dull_starts))
        if (most_characters < 48 && characters_in(text) > most_characters &&
            strncmp(text, *start, strlen(*start)) == 0)
            text += strlen(*start) + strspn(text + strlen(*start), "_");
    struct rf_shown out;
    if (characters_in(text) <= most_characters) {
        RF_COPY(out.text, text);
        return out;
    }
    const size_t room = most_characters > 3 ? most_characters - 3 : 0;
    const size_t tail = strpbrk(text, " <") ? 0 : room / 4;
    RF_FORMAT(out.text, "%.*s...%s", (int)bytes_of(text, room - tail), text,
              text + bytes_of(text, characters_in(text) - tail));
    return out;
}

/* `launcher<...Work...>`, with less of the launcher, or none, where that does not fit. */
static struct rf_shown around_work(const char *text, struct rf_name_span work,
                                   size_t most_characters)
{
    const size_t head = strcspn(text, "<");
    struct rf_shown word;
    struct rf_shown out;
    RF_FORMAT(word.text, "%.*s", (int)work.bytes, work.start);
    RF_FORMAT(out.text, "%.*s<%s%s%s>", (int)head, text, work.start > text + head + 1 ? "..." : "",
              word.text, strcmp(work.start + work.bytes, ">") != 0 ? "..." : "");
    if (characters_in(out.text) <= most_characters)
        return out;
    const size_t least_head = 6;
    const size_t used = characters_in(word.text) + strlen("...<>");
    if (used + least_head > most_characters)
        return cut(word.text, most_characters);
    const size_t kept = bytes_of(text, most_characters - used + strlen("..."));
    if (kept >= head)
        RF_FORMAT(out.text, "%.*s<%s>", (int)head, text, word.text);
    else
        RF_FORMAT(out.text, "%.*s...<%s>", (int)bytes_of(text, most_characters - used), text,
                  word.text);
    return out;
}

/* As many of the first arguments as fit. */
static struct rf_shown with_first_arguments(char *text, size_t most_characters)
{
    char *open = strchr(text, '<');
    for (char *end = open ? text + strlen(text) - 1 : NULL; open && end >= open; end--) {
        if (end > open && !(end[0] == ' ' && end[-1] == ','))
            continue;
        end[1] = '\0';
        if (characters_in(text) + strlen("...>") <= most_characters) {
            struct rf_shown out;
            RF_FORMAT(out.text, "%s...>", text);
            return out;
        }
    }
    if (open && open > text)
        *open = '\0';
    return cut(text, most_characters);
}

struct rf_shown rf_name_shorten(const char *name, size_t most_characters)
{
    static void (*const steps[])(char *) = {drop_signature, drop_noise, drop_namespaces};
    char text[WORKING_BYTES];
    RF_COPY(text, strncmp(name, "void ", 5) == 0 ? name + 5 : name);
    if (strlen(text) + 8 > sizeof text) { /* its end is lost, so its parts are found first */
        const struct rf_kernel_name parts = rf_kernel_name_parse(name);
        RF_FORMAT(text, "%.*s<%.*s>", (int)fmin(parts.qualified.bytes, 1024), parts.qualified.start,
                  (int)fmin(parts.arguments.bytes, 4096), parts.arguments.start);
    }
    for (size_t i = 0; i < RF_COUNT(steps) && characters_in(text) > most_characters; i++)
        steps[i](text);
    if (characters_in(text) <= most_characters)
        return cut(text, most_characters);

    const struct rf_name_span work = launched_work(text);
    const bool is_whole = text[strlen(text) - 1] == '>' || !strchr(text, '<');
    char fewer[WORKING_BYTES];
    RF_COPY(fewer, text);
    for (int levels = 4; levels > 0; levels--) {
        drop_arguments_below(fewer, levels);
        if (characters_in(fewer) <= most_characters && is_whole &&
            memmem(fewer, strlen(fewer), work.start, work.bytes))
            return cut(fewer, most_characters);
    }
    return work.bytes > 0 ? around_work(text, work, most_characters)
                          : with_first_arguments(fewer, most_characters);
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
