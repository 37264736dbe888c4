#include "cli/cli.h"

static void list_commands(FILE *out, const struct rf_command_info *parent)
{
    const struct rf_command_info *command;
    for (size_t i = 0; (command = rf_command_at(i)); i++)
        if (rf_command_word(command, parent))
            fprintf(out, "  %-*s %s\n", parent ? 16 : 9, command->name, command->summary);
}

enum rf_status rf_help_write(FILE *out, const void *command, struct rf_error *err)
{
    (void)err;
    const struct rf_command_info *about = command;
    if (!about) {
        fputs("usage: rafter COMMAND [OPTION]...\n\nA roofline profiler for NVIDIA GPUs.\n\n", out);
        list_commands(out, NULL);
        if (!RAFTER_CUDA_VERSION[0])
            fputs("\nThis rafter was built without CUDA, so it cannot run bench or profile.\n",
                  out);
        fputs("\n`rafter COMMAND --help` lists a command's options, with an example.\n"
              "`rafter --version` gives the version, and `rafter --man | man -l -` the manual.\n",
              out);
        return RF_OK;
    }
    if (about->operands) {
        fprintf(out, "usage: rafter %s [OPTION]...%s%s\n\n%s.\n\n", about->name,
                *about->operands ? " " : "", about->operands, about->summary);
    } else {
        fprintf(out, "usage: rafter %s KIND [OPTION]...\n\n%s.\n\n", about->name, about->summary);
        list_commands(out, about);
        fprintf(out, "\n`rafter %s KIND --help` lists its options.\n", about->name);
    }
    const struct rf_option_info *option;
    for (size_t i = 0; (option = rf_typed_option_at(about, i)); i++)
        fprintf(out, "  %-22s %s\n",
                rf_phrase("%s %s", option->name, option->value ? option->value : "").text,
                option->help);
    if (RF_IS_ABSENT(about))
        fprintf(out, "\nThis rafter was built without CUDA, so it cannot run %s.\n", about->name);
    fprintf(out, "\nexample: %s\n", about->example);
    return RF_OK;
}

enum rf_status rf_version_write(FILE *out, const void *nothing, struct rf_error *err)
{
    (void)nothing;
    (void)err;
    fprintf(out, "rafter " RAFTER_VERSION "\nbuilt %s\n",
            RAFTER_CUDA_VERSION[0] ? "with CUDA " RAFTER_CUDA_VERSION
                                   : "without CUDA: no bench or profile");
    return RF_OK;
}
