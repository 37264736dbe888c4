#include "cli/complete.h"

#include <string.h>

#include "analysis/roofs.h"
#include "catalog/profiles.h"
#include "model/kernels.h"
#include "model/training.h"

struct completion {
    FILE *out;
    const struct rf_command *command;
    const char *word;
    int kept; /* the word's start that is not being completed, as "--gpu=" or "bf16," */
    struct rf_error *err;
};

static void offer(const struct completion *c, const char *text, const char *description)
{
    const char *typed = c->word + c->kept;
    if (strncmp(text, typed, strlen(typed)) == 0)
        fprintf(c->out, "word\t%.*s%s\t%s\n", c->kept, c->word, text, description);
}

static void offer_files(const struct completion *c)
{
    fprintf(c->out, "files\t%d\n", c->kept);
}

/* A card or a model may be a file, but names would be lost among a folder's files. */
static void offer_files_for_a_path(const struct completion *c)
{
    const char *typed = c->word + c->kept;
    if (strchr(typed, '/') || *typed == '.')
        offer_files(c);
}

static enum rf_status offer_profiles(struct completion *c, enum rf_profile_kind kind)
{
    json_t *profiles;
    json_t *profile;
    const char *file;
    RF_TRY(rf_profiles(kind, &profiles, c->err));
    json_object_foreach (profiles, file, profile) {
        offer(c, rf_json_get_text(profile, "id"), rf_json_get_text(profile, "name"));
    }
    offer_files_for_a_path(c);
    return RF_OK;
}

static enum rf_status offer_cards(struct completion *c)
{
    return offer_profiles(c, RF_DEVICE_PROFILES);
}

static enum rf_status offer_models(struct completion *c)
{
    return offer_profiles(c, RF_MODEL_PROFILES);
}

static enum rf_status offer_formats(struct completion *c)
{
    for (size_t i = 0; rf_renderer_at(i); i++)
        offer(c, rf_renderer_at(i)->name, "");
    if (c->command->own_format)
        offer(c, c->command->own_format->name, "");
    return RF_OK;
}

/* Whole paths are many, so they wait until a colon asks for them. */
static enum rf_status offer_precisions(struct completion *c)
{
    const char *comma = strrchr(c->word, ',');
    if (comma)
        c->kept = (int)(comma + 1 - c->word);
    for (size_t i = 0; i < RF_PATH_COUNT; i++)
        if (strchr(c->word + c->kept, ':'))
            offer(c, rf_paths[i].name, "");
        else if (i == 0 || strcmp(rf_paths[i].precision, rf_paths[i - 1].precision) != 0)
            offer(c, rf_paths[i].precision, "");
    return RF_OK;
}

static const struct {
    const char *option;
    enum rf_status (*offer)(struct completion *c); /* or else the names */
    const char *const *names;
    size_t count;
} values[] = {
    {"--gpu", .offer = offer_cards},
    {"--expect", .offer = offer_cards},
    {"--model", .offer = offer_models},
    {"--format", .offer = offer_formats},
    {"--precision", .offer = offer_precisions},
    {"--roof", .names = rf_roof_choice_names, RF_ROOF_CHOICE_COUNT},
    {"--pass", .names = rf_pass_names, RF_PASS_COUNT},
    {"--convention", .names = rf_convention_names, RF_CONVENTION_COUNT},
};

/* Going by what help calls a value or an operand. */
static bool names_a_file(const char *placeholder)
{
    static const char *const words[] = {"FILE", "DIR", "RUN", "BEFORE"};
    for (size_t i = 0; i < RF_COUNT(words); i++)
        if (strstr(placeholder, words[i]))
            return true;
    return false;
}

static enum rf_status offer_values(struct completion *c, const struct rf_option *option)
{
    if (names_a_file(option->value))
        offer_files(c);
    for (size_t i = 0; i < RF_COUNT(values); i++) {
        if (strcmp(values[i].option, option->name) != 0)
            continue;
        if (values[i].offer)
            return values[i].offer(c);
        for (size_t k = 0; k < values[i].count; k++)
            offer(c, values[i].names[k], "");
    }
    return RF_OK;
}

/* The option called by the word's first `length` characters, if it takes a value. */
static const struct rf_option *valued_option(const struct rf_command *command, const char *word,
                                             size_t length)
{
    const struct rf_option *option;
    for (size_t i = 0; (option = rf_command_option(command, i)); i++)
        if (option->value && strlen(option->name) == length &&
            strncmp(option->name, word, length) == 0)
            break;
    return option;
}

static enum rf_status offer_options(struct completion *c)
{
    const size_t length = strcspn(c->word, "=");
    const struct rf_option *option = valued_option(c->command, c->word, length);
    if (option && c->word[length]) {
        c->kept = (int)length + 1;
        return offer_values(c, option);
    }
    for (size_t i = 0; (option = rf_command_option(c->command, i)); i++)
        offer(c, option->name, option->help);
    return RF_OK;
}

/* The command's own words start at `at`. */
static enum rf_status offer_arguments(struct completion *c, const struct rf_typed_line *line,
                                      int at)
{
    const int last = line->count - 1;
    bool takes_options = true;
    for (; at < last; at++) {
        const char *word = line->words[at];
        const bool is_option = takes_options && word[0] == '-';
        if (!is_option && c->command->runs_a_command)
            break;
        takes_options &= strcmp(word, "--") != 0;
        const struct rf_option *option = valued_option(c->command, word, strlen(word));
        if (is_option && option && ++at == last)
            return offer_values(c, option);
    }
    if (at == last && takes_options && c->word[0] == '-')
        return offer_options(c);
    if (c->command->runs_a_command)
        fprintf(c->out, "command\t%d\n", at);
    else if (c->command == &rf_devices_command)
        return offer_cards(c);
    else if (names_a_file(c->command->operands))
        offer_files(c);
    else if (takes_options)
        return offer_options(c);
    return RF_OK;
}

enum rf_status rf_completions_write(FILE *out, const void *subject, struct rf_error *err)
{
    const struct rf_typed_line *line = subject;
    if (line->count == 0)
        return RF_FAIL(err, RF_ERR_INPUT, "--complete needs the words typed so far");
    struct completion c = {.out = out, .word = line->words[line->count - 1], .err = err};
    if (line->count == 1 && c.word[0] == '-') {
        offer(&c, "--help", "list the commands");
        offer(&c, "--version", "give the version");
        offer(&c, "--man", "write the man page");
    }
    int at = 0;
    for (const struct rf_command *const *choices = line->commands; choices; at++) {
        c.command = NULL;
        for (; *choices; choices++) {
            const char *name = at == 0 ? (*choices)->name : rf_kind_name(*choices);
            if (at == line->count - 1)
                offer(&c, name, (*choices)->summary);
            else if (strcmp(name, line->words[at]) == 0)
                c.command = *choices;
        }
        if (!c.command)
            return RF_OK;
        choices = c.command->kinds;
    }
    return c.command ? offer_arguments(&c, line, at) : RF_OK;
}
