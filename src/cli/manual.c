/* The man page. */
#include "base/embedded.h"
#include "cli/cli.h"

/* manual_end.roff: the sections that no table holds. */
extern const struct rf_embedded rf_manual_texts[];

/* roff would turn some of these into typographic marks, which a shell does not take. */
static void write_text(FILE *out, const char *before, const char *text, const char *after)
{
    static const char *const escapes[128] = {['-'] = "\\-",   ['\\'] = "\\e",  ['\''] = "\\(aq",
                                             ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    fputs(before, out);
    if (*text == '.')
        fputs("\\&", out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < RF_COUNT(escapes) && escapes[*c])
            fputs(escapes[*c], out);
        else
            fputc(*c, out);
    fputs(after, out);
}

static void write_command(FILE *out, const struct rf_command_info *command)
{
    write_text(out, ".SS \"rafter ", command->name, command->operands ? "" : " KIND");
    const char *operands = command->operands ? command->operands : "";
    write_text(out, *operands ? " [OPTION]... " : " [OPTION]...", operands, "\"\n");
    write_text(out, "", command->summary, ".\n");
    if (RF_IS_ABSENT(command))
        fputs("This rafter was built without CUDA, and cannot run it.\n", out);
    const struct rf_option_info *option;
    for (size_t i = 0; (option = rf_typed_option_at(command, i)); i++) {
        write_text(out, ".TP\n\\fB", option->name, "\\fR");
        if (option->value)
            write_text(out, " \\fI", option->value, "\\fR");
        write_text(out, "\n", option->help, "\n");
    }
    write_text(out, ".PP\nExample:\n\\fB", command->example, "\\fR\n");
}

enum rf_status rf_manual_write(FILE *out, const void *nothing, struct rf_error *err)
{
    (void)nothing;
    (void)err;
    fputs(".TH RAFTER 1 \"\" \"rafter " RAFTER_VERSION "\" \"User Commands\"\n", out);
    fputs(".nh\n.ad l\n.SH NAME\nrafter \\- a roofline profiler for NVIDIA GPUs\n"
          ".SH SYNOPSIS\n\\fBrafter\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n.br\n"
          "\\fBrafter\\fR \\fB\\-\\-help\\fR | \\fB\\-\\-version\\fR | \\fB\\-\\-man\\fR\n"
          ".SH DESCRIPTION\nrafter measures what a card can do in each precision, puts a "
          "program's kernels\nunder those roofs, and checks published figures.\n"
          "Results go to standard output, and progress and warnings to standard error.\n",
          out);
    const struct rf_command_info *command;
    for (size_t i = 0; (command = rf_command_at(i)); i++) {
        if (!rf_command_word(command, NULL))
            continue;
        write_text(out, ".TP\n.B ", command->name, "\n");
        write_text(out, "", command->summary, ".\n");
    }
    fputs(".SH COMMANDS\n", out);
    for (size_t i = 0; (command = rf_command_at(i)); i++)
        write_command(out, command);
    const struct rf_embedded *end = rf_manual_texts;
    fwrite(end->begin, 1, (size_t)(end->end - end->begin), out);
    return RF_OK;
}
