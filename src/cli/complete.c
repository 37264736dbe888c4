#include "cli/cli.h"

struct completion {
    FILE *out;
    const struct rf_command_info *command;
    const char *word;
    int kept; /* the word's start that is not being completed, as "--gpu=" */
    bool has_offered;
};

static void offer(void *user, const char *text, const char *description)
{
    struct completion *c = user;
    const char *typed = c->word + c->kept;
    c->has_offered = true;
    if (!text)
        fprintf(c->out, "files\t%d\n", c->kept);
    else if (strncmp(text, typed, strlen(typed)) == 0)
        fprintf(c->out, "word\t%.*s%s\t%s\n", c->kept, c->word, text, description);
}

static enum rf_status offer_values(struct completion *c, const char *option, struct rf_error *err)
{
    return rf_option_complete(c->command->name, option, c->word + c->kept, offer, c, err);
}

static enum rf_status offer_options(struct completion *c, struct rf_error *err)
{
    const struct rf_option_info *option = rf_valued_option(c->command, c->word);
    if (option && strchr(c->word, '=')) {
        c->kept = (int)strlen(option->name) + 1;
        return offer_values(c, option->name, err);
    }
    for (size_t i = 0; (option = rf_typed_option_at(c->command, i)); i++)
        offer(c, option->name, option->help);
    return RF_OK;
}

/* The command's own words start at `at`. */
static enum rf_status offer_arguments(struct completion *c, char **words, char **at,
                                      struct rf_error *err)
{
    bool takes_options = true;
    for (; at[1]; at++) {
        const bool is_option = takes_options && **at == '-';
        if (!is_option && c->command->runs_a_command)
            break;
        takes_options &= strcmp(*at, "--") != 0;
        const struct rf_option_info *option = rf_valued_option(c->command, *at);
        if (is_option && option && !strchr(*at, '=') && !(++at)[1])
            return offer_values(c, option->name, err);
    }
    if (!at[1] && takes_options && c->word[0] == '-')
        return offer_options(c, err);
    if (c->command->runs_a_command) {
        fprintf(c->out, "command\t%td\n", at - words);
        return RF_OK;
    }
    RF_TRY(offer_values(c, NULL, err));
    return takes_options && !c->has_offered ? offer_options(c, err) : RF_OK;
}

enum rf_status rf_completions_write(FILE *out, const void *words, struct rf_error *err)
{
    char **first = (char **)words;
    char **last = first;
    if (!*first)
        return RF_FAIL(err, RF_ERR_INPUT, "--complete needs the words typed so far");
    while (last[1])
        last++;
    char *whole_words[] = {last > first ? first[0] : NULL, last > first + 1 ? first[1] : NULL,
                           NULL};
    char **rest = whole_words;
    struct completion c = {.out = out, .command = rf_command_typed(&rest), .word = *last};
    char **at = first + (rest - whole_words);
    if (c.command && c.command->operands)
        return offer_arguments(&c, first, at, err);
    if (last == first && c.word[0] == '-') {
        offer(&c, "--help", "list the commands");
        offer(&c, "--version", "give the version");
        offer(&c, "--man", "write the man page");
    }
    const struct rf_command_info *command;
    for (size_t i = 0; at == last && (command = rf_command_at(i)); i++)
        if (rf_command_word(command, c.command))
            offer(&c, rf_command_word(command, c.command), command->summary);
    return RF_OK;
}
