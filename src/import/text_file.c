/* Reads a text line by line, in whichever formats its headers announce. */

#include "base/say.h"
#include "import/join/join.h"
#include "import/readers.h"
#include "import/text_format.h"

enum { MAX_FORMATS = 8 };

static const struct rf_text_format *const profilers[MAX_FORMATS] = {
    &rf_ncu_csv_format,        &rf_ncu_text_format,   &rf_ncu_gui_format,
    &rf_nvprof_metrics_format, &rf_time_table_format, &rf_torch_table_format,
};
static const struct rf_text_format *const tables[MAX_FORMATS] = {&rf_own_table_format};
static const struct rf_text_format *const bare_rows[MAX_FORMATS] = {&rf_ncu_rows_format};

/* One reading of the file. */
struct pass {
    struct rf_import import;
    const struct rf_text_format *const *formats;
    void *states[MAX_FORMATS];
    const struct rf_text_format *format; /* of the last header */
    void *state;
    char delimiter;
    bool is_final; /* the file need not be read again */
};

static enum rf_status enter(struct pass *pass, size_t position)
{
    struct rf_import *import = &pass->import;
    const struct rf_text_format *format = pass->formats[position];
    struct rf_run *run = import->launches.run;
    const char *mode = format->mode_of_header(&import->line);
    if (import->launches.count > 0 && strcmp(mode, run->mode) != 0)
        return RF_FAIL_AT(&import->line,
                          ": output of %s follows that of %s; give them as two files", mode,
                          run->mode);
    if (!pass->states[position])
        pass->states[position] = rf_arena_alloc(&import->scratch, format->state_bytes);
    RF_NEED_MEMORY(pass->states[position], import->line.err);
    pass->format = format;
    pass->state = pass->states[position];
    pass->delimiter = import->line.delimiter;
    import->header_line = import->line.number;
    import->header_width = import->line.cell_count;

    struct rf_decimal *decimal = &import->launches.decimal;
    const bool is_as_written = format->is_plain_text || pass->delimiter == ',' ||
                               (format->has_printout && pass->delimiter == RF_ALIGNED);
    decimal->presumed = is_as_written ? format->presumed_mark : RF_MARK_NONE;
    decimal->notation.may_mix = strcmp(mode, RF_MODE_NCU) == 0;
    decimal->observed_cells = 0;
    run->mode = mode;
    return format->read_header(import, pass->state);
}

static int find_header(const struct pass *pass, bool is_plain_text)
{
    for (int i = 0; i < MAX_FORMATS && pass->formats[i]; i++) {
        const struct rf_text_format *format = pass->formats[i];
        const bool may_start = !format->has_weak_header || !pass->format || pass->format == format;
        /* Nsight Compute's printout has its CSV's titles, but leaves cells out. */
        const bool may_be_split_so = is_plain_text || pass->import.line.delimiter != RF_ALIGNED ||
                                     format->has_printout || pass->formats == tables;
        if (format->is_plain_text == is_plain_text && may_start && may_be_split_so &&
            format->mode_of_header(&pass->import.line))
            return i;
    }
    return -1;
}

/* A spreadsheet pads the line with empty cells, and may quote it. */
static int unpadded_length(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && strchr(",;\t\" ", text[length - 1]))
        length--;
    return (int)length;
}

static void set_process(struct rf_profiled *process, const char *pid, const char *command,
                        int length)
{
    RF_COPY(process->pid, pid);
    /* Half a command would be a wrong one. */
    RF_FORMAT(process->command, "%.*s",
              length > 0 && length < (int)sizeof process->command ? length : 0, command);
}

static void read_process(struct rf_profiled *process, const char *line)
{
    char pid[sizeof process->pid];
    int end = 0;
    if (sscanf(line, "==%20[0-9]== Profiling application: %n", pid, &end) == 1 && end > 0) {
        set_process(process, pid, line + end, unpadded_length(line + end));
    } else if (sscanf(line, "==PROF== Connected to process %20[0-9] (%n", pid, &end) == 1 &&
               end > 0) {
        set_process(process, pid, line + end, unpadded_length(line + end) - 1);
    } else if (sscanf(line, "[%20[0-9]] %n", pid, &end) == 1 && end > 0 && strchr(line, '@')) {
        const char *host = strrchr(line, '@') + 1;
        if (strcmp(pid, process->pid) != 0)
            set_process(process, pid, line + end, (int)(host - 1 - line) - end);
        RF_FORMAT(process->host, "%.*s", unpadded_length(host), host);
    }
}

static enum rf_status keep_other_line(struct rf_import *import)
{
    const char *text = import->line.text + strspn(import->line.text, " \t");
    if (!*text)
        return RF_OK;
    read_process(&import->process, text + (*text == '"'));
    import->previous_line =
        rf_arena_resize(&import->scratch, import->previous_line, strlen(text) + 1);
    RF_NEED_MEMORY(import->previous_line, import->line.err);
    memcpy(import->previous_line, text, strlen(text) + 1);
    return RF_OK;
}

static enum rf_status read_line(struct pass *pass)
{
    struct rf_line *line = &pass->import.line;
    bool is_taken = false;
    if (pass->format && !pass->format->is_plain_text)
        RF_TRY(rf_line_split(line, pass->delimiter));
    if (pass->format)
        RF_TRY(pass->format->read_line(&pass->import, pass->state, &is_taken));
    if (is_taken)
        return RF_OK;
    int found = find_header(pass, true);
    for (char delimiter = 0; found < 0 && (delimiter = rf_line_next_delimiter(line, delimiter));) {
        RF_TRY(rf_line_split(line, delimiter));
        found = find_header(pass, false);
    }
    return found >= 0 ? enter(pass, (size_t)found) : keep_other_line(&pass->import);
}

static enum rf_status read_lines(struct pass *pass)
{
    struct rf_import *import = &pass->import;
    const struct rf_run *run = import->launches.run;
    size_t checked = 0; /* kernels that are known to be within the limits */
    RF_TRY(rf_line_next(&import->line));
    while (import->line.text && !import->launches.is_spoilt) {
        RF_TRY(read_line(pass));
        if (run->kernel_count > checked)
            RF_TRY(rf_run_check_limits(run, checked, import->line.err));
        checked = run->kernel_count;
        RF_TRY(rf_line_next(&import->line));
    }
    for (size_t i = 0; i < MAX_FORMATS && !import->launches.is_spoilt; i++)
        if (pass->states[i] && pass->formats[i]->finish)
            RF_TRY(pass->formats[i]->finish(import, pass->states[i]));
    RF_TRY(rf_launches_finish(&import->launches));
    return import->launches.is_spoilt ? RF_OK : rf_run_check_limits(run, checked, import->line.err);
}

/* Sets `is_final`, or else leaves in *options what the reading has shown. */
static enum rf_status read_once(struct pass *pass, struct rf_load_options *options,
                                struct rf_run *run, struct rf_error *err)
{
    struct rf_launches *launches = &pass->import.launches;
    rf_run_stamp(run, "import");
    run->created = NULL; /* the file does not say when it was recorded */
    *launches = (struct rf_launches){
        .run = run,
        .line = &pass->import.line,
        .metrics.names = &run->arena,
        .last_process = -1,
        .may_add_up = options->may_add_up,
        .decimal.given = options->decimal,
    };
    RF_TRY(rf_plans_load(err));
    RF_TRY(read_lines(pass));
    if (launches->count == 0 && pass->format && !pass->format->has_weak_header)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "has a header but no launches; check that the program ran a kernel, and "
                       "that times or metrics were collected");
    bool needs_comma = false;
    if (launches->is_spoilt)
        options->may_add_up = false;
    else if (launches->count > 0)
        RF_TRY(rf_decimal_settle(&launches->decimal, &needs_comma, err));
    options->decimal = needs_comma ? RF_MARK_COMMA : options->decimal;
    pass->is_final = launches->count == 0 || (!launches->is_spoilt && !needs_comma);
    if (pass->is_final && pass->import.warning.text[0])
        rf_say("warning: %s", pass->import.warning.text);
    return RF_OK;
}

static enum rf_status read_as(const struct rf_text_format *const *formats, FILE *stream,
                              struct rf_load_options options, struct rf_run **out,
                              struct rf_error *err)
{
    enum rf_status status = RF_OK;
    struct pass pass = {0};
    for (; !pass.is_final && status == RF_OK; rewind(stream)) {
        pass = (struct pass){.import.line = {.stream = stream, .err = err}, .formats = formats};
        rf_run_free(*out);
        *out = rf_run_new();
        status = *out ? read_once(&pass, &options, *out, err) : RF_FAIL_NO_MEMORY(err);
        for (size_t i = 0; i < MAX_FORMATS && formats[i]; i++)
            if (pass.states[i] && formats[i]->release)
                formats[i]->release(pass.states[i]);
        rf_launches_free(&pass.import.launches);
        rf_line_free(&pass.import.line);
        rf_kernel_map_free(&pass.import.tallies);
        rf_arena_free(&pass.import.scratch);
    }
    if (status == RF_OK ? (*out)->kernel_count == 0 : !pass.format) {
        rf_run_free(*out);
        *out = NULL;
    }
    return status == RF_OK && *out ? rf_join_within(*out, err) : status;
}

enum rf_status rf_profiler_text_read(FILE *stream, struct rf_load_options options,
                                     struct rf_run **out, struct rf_error *err)
{
    return read_as(profilers, stream, options, out, err);
}

enum rf_status rf_own_table_read(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                 struct rf_error *err)
{
    return read_as(tables, stream, options, out, err);
}

enum rf_status rf_ncu_rows_read(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                struct rf_error *err)
{
    return read_as(bare_rows, stream, options, out, err);
}
