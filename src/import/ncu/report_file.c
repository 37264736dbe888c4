/* Reads a report of Nsight Compute, says what it could not, and leaves to `ncu` what only that
 * understands. */
#include "base/input.h"
#include "base/say.h"
#include "base/temporary_file.h"
#include "import/ncu/report.h"
#include "import/readers.h"
#include "import/vendor_tool.h"
#include "run/import_modes.h"

enum { MAGIC_BYTES = 4, VERSION_FIELD = 1, KNOWN_VERSION = 7 };

#define REMEDY "export it elsewhere with `ncu --import REPORT --csv --page raw`"

static enum rf_status read_through_ncu(FILE *stream, struct rf_load_options options,
                                       struct rf_run **out, struct rf_error *err)
{
    static const struct rf_vendor_tool ncu = {"Nsight Compute", "==ERROR== ", REMEDY};
    static char *const command[] = {"ncu", "--import",      "/dev/stdin", "--csv", "--page",
                                    "raw", "--print-units", "base",       NULL};
    RF_AUTO(rf_input_close) FILE *exported = NULL;
    RF_TRY(rf_temporary_file(&exported, err));
    options.decimal = RF_MARK_NONE; /* the user spoke of files that they have seen */
    rewind(stream);
    RF_TRY(rf_vendor_tool_run(&ncu, command, stream, exported, err));
    RF_TRY(rf_input_decode(&exported, err));
    RF_TRY(rf_profiler_text_read(exported, options, out, err));
    if (!*out)
        return RF_FAIL(err, RF_ERR_INPUT, "ncu found no kernels in it");
    RF_EACH (process, (*out)->processes, (*out)->process_count)
        process->host = NULL;
    return RF_OK;
}

/* Replaces *out by what ncu reads. Where it cannot, *why_not says so, with the remedy. */
static bool try_ncu(FILE *stream, struct rf_load_options options, struct rf_run **out,
                    struct rf_error *why_not)
{
    if (!rf_vendor_tool_exists("ncu")) {
        rf_error_set(why_not, "there is no ncu on PATH; install Nsight Compute, or " REMEDY);
        return false;
    }
    RF_AUTO(rf_run_release) struct rf_run *run = NULL;
    if (read_through_ncu(stream, options, &run, why_not) != RF_OK)
        return false;
    struct rf_run *replaced = *out;
    run->versions = replaced->versions;
    run->created = rf_arena_text(&run->arena, replaced->created);
    *out = run;
    run = replaced;
    return true;
}

static struct rf_phrase counted(double count, const char *one, const char *several)
{
    return rf_phrase("%.0f %s", count, count == 1 ? one : several);
}

/* As "2 ranges and 1 graph"; empty if it has only kernels. */
static struct rf_phrase others_in(const struct rf_ncu_report *report)
{
    static const char *const nouns[RF_NCU_OTHER_KINDS][2] = {
        {"range", "ranges"}, {"command list", "command lists"}, {"graph", "graphs"}};
    struct rf_phrase list = {""};
    for (int kind = 0; kind < RF_NCU_OTHER_KINDS; kind++)
        if (report->others[kind] > 0)
            RF_APPEND(list.text, " and ",
                      counted(report->others[kind], nouns[kind][0], nouns[kind][1]).text);
    return list;
}

static void list_damage(const struct rf_ncu_report *report, char *losses, size_t room)
{
    const double broken = report->promised_launches - (double)report->launches.count;
    if (report->broken_at > 0)
        rf_append(losses, room, "; ",
                  rf_phrase("the report is cut short or damaged after byte %llu, and any later "
                            "launches are missing",
                            (unsigned long long)report->broken_at)
                      .text);
    if (broken > 0)
        rf_append(losses, room, "; ",
                  counted(broken, "launch is not whole, and was left out",
                          "launches are not whole, and were left out")
                      .text);
    if (report->unnamed_launches > 0)
        rf_append(losses, room, "; ",
                  rf_phrase("some metrics of %s were left out, since the part of the report that "
                            "names them is missing",
                            counted(report->unnamed_launches, "launch", "launches").text)
                      .text);
}

static void release(struct rf_ncu_report *report)
{
    rf_launches_free(&report->launches);
    rf_short_names_free(&report->kernel_names);
    rf_arena_free(&report->arena);
}

static enum rf_status read_blocks(struct rf_wire blocks, struct rf_load_options options,
                                  struct rf_run **out, struct rf_error *err)
{
    struct rf_run *run = *out;
    RF_AUTO(release)
    struct rf_ncu_report report = {
        .launches = {.run = run,
                     .line = &(struct rf_line){.err = err},
                     .metrics.names = &run->arena,
                     .last_process = -1,
                     .may_add_up = options.may_add_up},
        .blocks = blocks,
    };
    RF_TRY(rf_plans_load(err));
    RF_TRY(rf_ncu_read_headers(&report, err));

    char losses[1024] = "";
    const struct rf_error *fault = options.inflating_fault;
    const struct rf_phrase others = others_in(&report);
    if (others.text[0]) {
        struct rf_error why_not = {0};
        if (!fault->message[0] && try_ncu(blocks.file->stream, options, out, &why_not)) {
            rf_say("the report holds %s, so ncu read it", others.text);
            return RF_OK;
        }
        RF_FORMAT(losses,
                  "only kernels were read, and not the report's %s, which only ncu reads%s%s",
                  others.text, why_not.message[0] ? ": " : "", why_not.message);
    }
    RF_TRY(rf_ncu_read_launches(&report, err));
    list_damage(&report, losses, sizeof losses);
    if (fault->message[0])
        RF_APPEND(losses, "; ", rf_phrase("its file %s", fault->message).text);
    /* Only the checksum at its end tells of a changed bit, and not where it was. */
    if (fault->message[0] && fault->failure_code == RF_FAILURE_WRONG_RESULT)
        RF_APPEND(losses, ", since ", "any figure may be wrong");
    if (run->kernel_count == 0)
        return RF_FAIL(
            err, RF_ERR_INPUT, "has no kernel to read: %s",
            *losses ? losses
                    : "check that the program ran one, and that ncu's filters let it through");
    run->incomplete = rf_arena_text(&run->arena, losses);
    return run->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

enum rf_status rf_ncu_report_read(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                  struct rf_error *err)
{
    RF_NEED_MEMORY(*out = rf_run_new(), err);
    rf_run_stamp(*out, "import");
    (*out)->created = NULL;
    (*out)->mode = RF_MODE_NCU;

    struct rf_wire_file file;
    struct rf_wire rest = rf_wire_open(&file, stream);
    rf_wire_take(&rest, MAGIC_BYTES);
    const struct rf_wire_field version = rf_wire_find(rf_wire_take_counted(&rest), VERSION_FIELD);
    if (rest.is_damaged || !version.number)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is an Nsight Compute report that is cut short or damaged in its header");
    if (version.value == KNOWN_VERSION)
        return read_blocks(rest, options, out, err);

    const struct rf_phrase format = rf_phrase("format %llu", (unsigned long long)version.value);
    struct rf_error why_not = {0};
    if (!try_ncu(stream, options, out, &why_not))
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "is an Nsight Compute report of %s, and rafter itself reads only format %d: %s",
            format.text, KNOWN_VERSION, why_not.message);
    rf_say("the report is of %s, so ncu read it", format.text);
    return RF_OK;
}
