#include "cli/manual.h"

#include "api/version.h"
#include "base/embedded.h"
#include "run/run.h"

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

static void write_command(FILE *out, const struct rf_command *command)
{
    write_text(out, ".SS \"rafter ", command->name, command->kinds ? " KIND" : "");
    write_text(out, " [OPTION]...", command->kinds ? "" : command->operands, "\"\n");
    write_text(out, "", command->summary, ".\n");
    if (rf_command_is_absent(command))
        fputs("This rafter was built without CUDA, and cannot run it.\n", out);
    const struct rf_option *option;
    for (size_t i = 0; !command->kinds && (option = rf_command_option(command, i)); i++) {
        write_text(out, ".TP\n\\fB", option->name, "\\fR");
        if (option->value)
            write_text(out, " \\fI", option->value, "\\fR");
        write_text(out, "\n", option->help, "\n");
    }
    write_text(out, ".PP\nExample:\n\\fB", command->example, "\\fR\n");
}

enum rf_status rf_manual_write(FILE *out, const void *commands, struct rf_error *err)
{
    (void)err;
    fprintf(out, ".TH RAFTER 1 \"\" \"rafter %s\" \"User Commands\"\n", rf_version);
    fputs(".nh\n.ad l\n.SH NAME\nrafter \\- a roofline profiler for NVIDIA GPUs\n"
          ".SH SYNOPSIS\n\\fBrafter\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n.br\n"
          "\\fBrafter\\fR \\fB\\-\\-help\\fR | \\fB\\-\\-version\\fR | \\fB\\-\\-man\\fR\n"
          ".SH DESCRIPTION\nrafter measures what a card can do in each precision, puts a "
          "program's kernels\nunder those roofs, and checks published figures.\n"
          "Results go to standard output, and progress and warnings to standard error.\n",
          out);
    for (const struct rf_command *const *command = commands; *command; command++) {
        write_text(out, ".TP\n.B ", (*command)->name, "\n");
        write_text(out, "", (*command)->summary, ".\n");
    }
    fputs(".SH COMMANDS\n", out);
    for (const struct rf_command *const *command = commands; *command; command++) {
        write_command(out, *command);
        for (const struct rf_command *const *kind = (*command)->kinds; kind && *kind; kind++)
            write_command(out, *kind);
    }
    const struct rf_embedded *end = rf_manual_texts;
    fwrite(end->begin, 1, (size_t)(end->end - end->begin), out);
    return RF_OK;
}
