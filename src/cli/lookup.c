/* Which command and which option a typed word names. */

#include "cli/cli.h"

const char *rf_command_word(const struct rf_command_info *command,
                            const struct rf_command_info *parent)
{
    const char *space = strchr(command->name, ' ');
    if (!parent || !space)
        return parent || space ? NULL : command->name;
    return strncmp(command->name, parent->name, (size_t)(space - command->name)) == 0 ? space + 1
                                                                                      : NULL;
}

/* A command's kinds follow it in the list. */
const struct rf_command_info *rf_command_typed(char ***words)
{
    const struct rf_command_info *found = NULL;
    const struct rf_command_info *command;
    for (size_t i = 0; **words && !(found && found->operands) && (command = rf_command_at(i));
         i++) {
        const char *word = rf_command_word(command, found);
        if (word && strcmp(word, **words) == 0) {
            found = command;
            ++*words;
        }
    }
    return found;
}

const struct rf_option_info *rf_typed_option_at(const struct rf_command_info *command, size_t index)
{
    static const struct rf_option_info help = {"--help", NULL, "show this"};
    const struct rf_option_info *option = rf_option_at(command->name, index);
    return !option && index > 0 && rf_option_at(command->name, index - 1) ? &help : option;
}

const struct rf_option_info *rf_valued_option(const struct rf_command_info *command,
                                              const char *word)
{
    const size_t length = strcspn(word, "=");
    const struct rf_option_info *option;
    for (size_t i = 0; (option = rf_option_at(command->name, i)); i++)
        if (option->value && strncmp(option->name, word, length) == 0 && !option->name[length])
            break;
    return option;
}
