/* getopt_long would accept abbreviations, and every new option could then break a script. */
#include "api/command.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "api/version.h"
#include "base/nearest.h"

static const struct rf_option common_options[] = {
    {"--format", "FORMAT", "table (the default), csv, json, md, html or svg"},
    {"-o", "FILE", "write to FILE, whose extension picks the format"},
    {"--redact", NULL, "leave hosts, serials, UUIDs and folders out of all that is written"},
    {"--help", NULL, "show this"},
    {0},
};

const struct rf_option *rf_command_option(const struct rf_command *command, size_t index)
{
    const struct rf_option *const lists[] = {command->options, command->shared_options[0],
                                             command->shared_options[1], common_options};
    for (size_t i = 0; i < RF_COUNT(lists); i++)
        for (const struct rf_option *option = lists[i]; option && option->name; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

static enum rf_status find_option(const struct rf_command *command, const char *name,
                                  const struct rf_option **out, struct rf_error *err)
{
    struct rf_nearest nearest = {.wanted = name};
    for (size_t i = 0; (*out = rf_command_option(command, i)); i++) {
        if (strcmp((*out)->name, name) == 0)
            return RF_OK;
        rf_nearest_offer(&nearest, (*out)->name);
    }
    return RF_FAIL(err, RF_ERR_INPUT, "unknown option '%s'%s%s; `rafter %s --help` lists them all",
                   name, nearest.names[0] ? "; nearest: " : "", nearest.names, command->name);
}

/* Takes the option at argv[*at], and its value. */
static enum rf_status take_option(const struct rf_command *command, char **argv, int *at,
                                  struct rf_given *out, struct rf_error *err)
{
    const char *word = strcmp(argv[*at], "-h") == 0 ? "--help" : argv[*at];
    const char *equals = strchr(word, '=');
    char name[64];
    rf_format(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const struct rf_option *option;
    RF_TRY(find_option(command, name, &option, err));
    *out = (struct rf_given){option->name, ""};
    if (!option->value)
        return equals ? RF_FAIL(err, RF_ERR_INPUT, "%s takes no value", name) : RF_OK;

    out->value = equals ? equals + 1 : argv[++*at];
    if (!out->value || !*out->value || (!equals && strncmp(out->value, "--", 2) == 0))
        return RF_FAIL(err, RF_ERR_INPUT, "%s needs a value: %s %s", name, name, option->value);
    return RF_OK;
}

enum rf_status rf_arguments_parse(const struct rf_command *command, int argc, char **argv,
                                  struct rf_arguments *out, struct rf_error *err)
{
    *out = (struct rf_arguments){.given = calloc((size_t)argc + 1, sizeof *out->given),
                                 .command = command,
                                 .began_unix_s = rf_unix_s()};
    if (!out->given)
        return RF_FAIL_NO_MEMORY(err);
    bool takes_options = true;
    size_t operands = 0;
    for (int at = 0; at < argc; at++) {
        takes_options &= !command->runs_a_command || operands == 0;
        if (takes_options && strcmp(argv[at], "--") == 0)
            takes_options = false;
        else if (takes_options && argv[at][0] == '-' && argv[at][1] &&
                 !isdigit((unsigned char)argv[at][1]))
            RF_TRY(take_option(command, argv, &at, &out->given[out->count++], err));
        else if (operands++ < command->most_operands)
            out->given[out->count++] = (struct rf_given){NULL, argv[at]};
        else
            return RF_FAIL(err, RF_ERR_INPUT, "unexpected argument '%s'; see `rafter %s --help`",
                           argv[at], command->name);
    }
    return RF_OK;
}

const char *rf_kind_name(const struct rf_command *kind)
{
    return strchr(kind->name, ' ') + 1;
}

void rf_command_help(const struct rf_command *command, FILE *out)
{
    if (command->kinds) {
        fprintf(out, "usage: rafter %s KIND [OPTION]...\n\n%s.\n\n", command->name,
                command->summary);
        for (const struct rf_command *const *kind = command->kinds; *kind; kind++)
            fprintf(out, "  %-16s %s\n", (*kind)->name, (*kind)->summary);
        fprintf(out, "\n`rafter %s KIND --help` lists its options.\n\nexample: %s\n", command->name,
                command->example);
        return;
    }
    fprintf(out, "usage: rafter %s [OPTION]...%s\n\n%s.\n\n", command->name, command->operands,
            command->summary);
    const struct rf_option *option;
    for (size_t i = 0; (option = rf_command_option(command, i)); i++) {
        char usage[64];
        rf_format(usage, sizeof usage, "%s %s", option->name, option->value ? option->value : "");
        fprintf(out, "  %-22s %s\n", usage, option->help);
    }
    if (rf_command_is_absent(command))
        fprintf(out, "\nThis rafter was built without CUDA, so it cannot run %s.\n", command->name);
    fprintf(out, "\nexample: %s\n", command->example);
}

const char *rf_argument_nth(const struct rf_arguments *arguments, const char *option, size_t n)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const char *given = arguments->given[i].option;
        if ((given && option ? strcmp(given, option) == 0 : given == option) && n-- == 0)
            return arguments->given[i].value;
    }
    return NULL;
}

const char *rf_argument(const struct rf_arguments *arguments, const char *option)
{
    size_t last = 0;
    while (rf_argument_nth(arguments, option, last + 1))
        last++;
    return rf_argument_nth(arguments, option, last);
}

enum rf_status rf_argument_integer(const struct rf_arguments *arguments, const char *option,
                                   long long least, long long most, long long *out,
                                   struct rf_error *err)
{
    const char *text = rf_argument(arguments, option);
    if (!text)
        return RF_OK;
    char *end;
    *out = strtoll(text, &end, 10);
    if (*end || *out < least || *out > most)
        return RF_FAIL(err, RF_ERR_INPUT, "%s must be a whole number from %lld to %lld, not '%s'",
                       option, least, most, text);
    return RF_OK;
}

enum rf_status rf_text_number(const char *what, const char *text, struct rf_interval range,
                              double *out, struct rf_error *err)
{
    static const char suffixes[] = "kMBT";
    if (!text)
        return RF_OK;
    /* A suffix becomes an exponent, so that 6.7B is exactly whole. */
    const size_t length = strspn(text, "0123456789.eE+-");
    const char *suffix = text[length] && !text[length + 1] && range.most > INT32_MAX
                             ? strchr(suffixes, text[length])
                             : NULL;
    char plain[64];
    rf_format(plain, sizeof plain, suffix ? "%.*se%d" : "%.*s", (int)length, text,
              suffix ? 3 * (int)(suffix - suffixes + 1) : 0);
    char *end;
    *out = strtod(plain, &end);
    if (end == plain || *end || (text[length] && !suffix) ||
        !(*out >= range.least && *out <= range.most) || (range.is_whole && *out != floor(*out)))
        return RF_FAIL(err, RF_ERR_INPUT, "%s must be a %snumber from %.10g to %.10g, not '%s'",
                       what, range.is_whole ? "whole " : "", range.least, range.most, text);
    return RF_OK;
}

enum rf_status rf_argument_number(const struct rf_arguments *arguments, const char *option,
                                  struct rf_interval range, double *out, struct rf_error *err)
{
    return rf_text_number(option, rf_argument(arguments, option), range, out, err);
}

enum rf_status rf_argument_seconds(const struct rf_arguments *arguments, const char *option,
                                   bool allows_zero, double *out, struct rf_error *err)
{
    const double longest_s = 1e9;
    const char *text = rf_argument(arguments, option);
    if (!text)
        return RF_OK;
    char *end;
    *out = strtod(text, &end);
    if (end == text || *end || !(*out >= 0 && *out <= longest_s) || (*out == 0 && !allows_zero))
        return RF_FAIL(err, RF_ERR_INPUT, "%s must be a%s number of seconds, not '%s'", option,
                       allows_zero ? "" : " positive", text);
    return RF_OK;
}

enum rf_status rf_argument_choice(const struct rf_arguments *arguments, const char *option,
                                  const char *const *names, size_t count, int *out,
                                  struct rf_error *err)
{
    const char *text = rf_argument(arguments, option);
    if (!text)
        return RF_OK;
    *out = rf_name_index(names, count, text);
    if (*out >= 0)
        return RF_OK;
    char choices[128] = "";
    for (size_t i = 0; i < count; i++)
        rf_append(choices, sizeof choices, ", ", names[i]);
    return RF_FAIL(err, RF_ERR_INPUT, "%s must be one of %s, not '%s'", option, choices, text);
}
