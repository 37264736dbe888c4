/* The command that would collect what an imported file lacks. */

#include "report/section.h"
#include "run/import_modes.h"

enum { NOTE_BYTES = 2048, PROGRAM_BYTES = 512, FIRST_SM_VERSION_OF_NCU = 70 };

/* A failed launch would fail again, and stated work needs no counters. */
static bool lacks_counters(const struct rf_group *group)
{
    if (group->kernel->uncounted || group->kernel->known_origin != RF_NO_ORIGIN)
        return false;
    /* Vector FP16 seldom decides anything, and even `--set full` lacks some of its counters. */
    const rf_path_set half = RF_PATH_BIT(RF_FP16_VECTOR) | RF_PATH_BIT(RF_BF16_VECTOR);
    const double *ops = group->counted.work.ops;
    return !rf_is_known(group->seconds) || !rf_is_known(group->counted.work.bytes[RF_DRAM]) ||
           !rf_is_known(ops[RF_FP32_VECTOR]) || !rf_is_known(ops[RF_FP64_VECTOR]) ||
           (group->counted.lower_bounds & rf_work_paths(&group->counted.work) & ~half) ||
           group->counted.tensor != RF_TENSOR_ACCOUNTED;
}

/* The command comes from the file, so a shell must take all of it as plain words. nvprof gives the
 * arguments too, parted by spaces. False if it cannot stand in a note. */
static bool quote_command(const char *command, bool has_arguments, char out[PROGRAM_BYTES])
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,:/@%";
    for (const char *c = command; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("`'\x7F", *c))
            return false;
    out[0] = '\0';
    for (const char *word = command; *word; word += strspn(word, " ")) {
        const size_t length = has_arguments ? strcspn(word, " ") : strlen(word);
        const char *quote = strspn(word, plain) < length ? "'" : "";
        char quoted[PROGRAM_BYTES];
        RF_FORMAT(quoted, "%s%.*s%s", quote, (int)length, word, quote);
        rf_append(out, PROGRAM_BYTES, " ", quoted);
        word += length;
    }
    return out[0] && out[0] != '-' && strlen(out) + 8 < PROGRAM_BYTES;
}

static void add_sum(char metrics[NOTE_BYTES], const struct rf_sum *sum)
{
    for (size_t i = 0; i < sum->count; i++)
        rf_append(metrics, NOTE_BYTES, ",", rf_phrase("%s.sum", sum->terms[i].counter).text);
}

enum detail { EVERY_PART, TENSOR_TOTALS, NO_TENSOR };

static void list_metrics(const struct rf_plan *plan, enum detail detail, char out[NOTE_BYTES])
{
    /* Chips name their read and written bytes in different ways, and their total alike. */
    rf_format(out, NOTE_BYTES, "%s.sum%s", RF_DURATION_COUNTER,
              detail == NO_TENSOR ? ",dram__bytes.sum" : "");
    for (int level = 0; level < RF_COUNTED_LEVELS && detail != NO_TENSOR; level++)
        add_sum(out, &plan->bytes[level][0]);
    RF_EACH (f, plan->families, plan->family_count) {
        const bool is_tensor = rf_path_is_tensor(__builtin_ctz(f->parts[0].paths));
        if (is_tensor && detail == TENSOR_TOTALS && f->total.count > 0)
            add_sum(out, &f->total);
        else if (!is_tensor || detail != NO_TENSOR)
            for (size_t p = 0; p < f->part_count; p++)
                add_sum(out, &f->parts[p].sum);
    }
}

/* False if the note would be cut short. */
static bool note_command(const struct rf_section *section, const struct rf_plan *plan,
                         enum detail detail, const char *program, const char *about_program)
{
    char metrics[NOTE_BYTES];
    list_metrics(plan, detail, metrics);
    char note[2 * NOTE_BYTES];
    RF_FORMAT(note,
              "The file lacks counters. To collect them all%s: `ncu --csv --page raw "
              "--print-units base --log-file counters.csv %s--metrics %s %s`",
              about_program, detail == NO_TENSOR ? "--set full " : "", metrics, program);
    if (strlen(note) >= NOTE_BYTES)
        return false;
    rf_document_note(section->document, "%s", note);
    return true;
}

static void note_commands(const struct rf_section *section, const struct rf_kernel *kernel)
{
    const struct rf_run *run = section->run;
    const bool is_nvprof = run->mode && strcmp(run->mode, RF_MODE_NVPROF) == 0;
    const char *command = kernel->process >= 0 ? run->processes[kernel->process].command : NULL;
    char program[PROGRAM_BYTES];
    const char *about =
        is_nvprof ? ", add any arguments that are missing to" : ", add your program's arguments to";
    if (!command || !quote_command(command, is_nvprof, program)) {
        RF_COPY(program, "./your-program");
        about = ", put your own command at the end of";
    }

    int sm_version = rf_sm_version(run->devices[section->device].compute_capability);
    sm_version = sm_version > 0 ? sm_version : section->roofs.spec.sm_version;
    const struct rf_plan *plan = rf_plan_for_sm_version(sm_version);
    /* With no plan for the chip, its vector counters are taken to be the usual ones. */
    if (!plan || !(note_command(section, plan, EVERY_PART, program, about) ||
                   note_command(section, plan, TENSOR_TOTALS, program, about)))
        note_command(section, rf_plan_for_chip("GA100"), NO_TENSOR, program, about);

    if (is_nvprof && sm_version < FIRST_SM_VERSION_OF_NCU)
        rf_document_note(section->document,
                         "ncu needs a Volta card or later. On an older one, run `nvprof --csv "
                         "--log-file times.csv --print-gpu-trace %s` and `nvprof --csv --log-file "
                         "metrics.csv --metrics flop_count_dp,flop_count_sp,flop_count_hp,"
                         "dram_read_transactions,dram_write_transactions %s`, and report on both "
                         "files together.",
                         program, program);
}

void rf_note_ncu_command(const struct rf_section *section, const struct rf_groups *groups)
{
    if (strcmp(section->run->source, "import") != 0)
        return;
    struct rf_group group;
    for (size_t i = 0; rf_groups_get(groups, section->device, i, &group); i++) {
        if (lacks_counters(&group)) {
            note_commands(section, group.kernel);
            return;
        }
    }
}
