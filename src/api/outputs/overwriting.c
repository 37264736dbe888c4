#include "api/outputs/overwriting.h"

#include <string.h>
#include <unistd.h>

#include "base/input.h"
#include "base/output.h"
#include "run/file.h"
#include "text/words.h"

/* The format is a file's first key as rafter writes it, but another tool may have sorted them. The
 * report of a prediction holds a run too, and is none. */
static bool says_it_is_a_run(FILE *stream)
{
    char head[256] = "";
    const long start = ftell(stream);
    if (rf_input_peek(stream) != '{' || fread(head, 1, sizeof head - 1, stream) == 0 ||
        strstr(head, "\"rafter-report\"") || fseek(stream, start, SEEK_SET) != 0)
        return false;
    if (strstr(head, "\"rafter-run\""))
        return true;
    json_t *root = json_loadf(stream, 0, NULL);
    const char *format = json_string_value(json_object_get(root, "format"));
    const bool is_run = format && strcmp(format, "rafter-run") == 0;
    json_decref(root);
    return is_run && fseek(stream, start, SEEK_SET) == 0;
}

/* NULL unless a run file is there, whole or not, or a file that there was no room to inflate. */
static FILE *open_run(const char *path)
{
    struct rf_error ignored;
    FILE *stream;
    if (rf_output_is_stream(path))
        return NULL;
    const enum rf_status status = rf_input_open_bytes(path, &stream, &ignored);
    if (!stream || status == RF_ERR_SYSTEM ||
        (rf_input_decode(&stream, &ignored) == RF_OK && says_it_is_a_run(stream)))
        return stream;
    fclose(stream);
    return NULL;
}

static bool holds_run(const char *path)
{
    FILE *stream = open_run(path);
    if (stream)
        fclose(stream);
    return stream != NULL;
}

bool rf_earlier_run(const char *path, struct rf_run **out)
{
    struct rf_error ignored;
    FILE *stream = open_run(path);
    *out = stream ? rf_run_new() : NULL;
    if (*out && rf_run_read(stream, *out, &ignored) != RF_OK) {
        rf_run_free(*out);
        *out = NULL;
    }
    if (stream)
        fclose(stream);
    return stream != NULL;
}

enum rf_status rf_spare_run(const char *report_path, struct rf_error *err)
{
    if (!holds_run(report_path))
        return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT,
                   "%s holds a run, which would be overwritten by a report; choose another output "
                   "file, or remove that one",
                   report_path);
}

/* The file that an argument may name as an input, or NULL. */
static const char *input_of(const struct rf_command *command, const struct rf_given *given)
{
    static const char file_options[] = "|--roofs|--counts|--gpu|--model|--expect|--hosts|";
    if (given->option && !rf_is_listed(file_options, given->option))
        return NULL;
    const bool is_foreign = command->runs_a_command && !given->option;
    if (strcmp(given->value, "-") == 0)
        return is_foreign ? NULL : "/dev/stdin";
    const char *equals = is_foreign ? strchr(given->value, '=') : NULL;
    return equals ? equals + 1 : given->value;
}

enum rf_status rf_spare_inputs(const struct rf_arguments *arguments, const char *path,
                               struct rf_error *err)
{
    if (!path || rf_output_is_stream(path) || access(path, F_OK) != 0)
        return RF_OK;
    for (const struct rf_given *given = arguments->given;
         given < arguments->given + arguments->count; given++) {
        const char *input = input_of(arguments->command, given);
        if (!input || !rf_outputs_are_one_file(input, path))
            continue;
        /* A profiled command may only be watching for the run to appear. */
        if (!arguments->command->runs_a_command || given->option || !holds_run(path))
            return RF_FAIL(err, RF_ERR_INPUT,
                           "%s is an input, and would be overwritten; choose another output file",
                           path);
    }
    return RF_OK;
}

enum rf_status rf_outputs_check(const struct rf_arguments *arguments, const char *report_path,
                                const char *run_path, struct rf_error *err)
{
    if (report_path && run_path &&
        (strcmp(report_path, run_path) == 0 || rf_outputs_are_one_file(report_path, run_path)))
        return RF_FAIL(err, RF_ERR_INPUT, "-o and --save name the same file; give each its own");
    RF_TRY(rf_spare_inputs(arguments, report_path, err));
    RF_TRY(rf_spare_inputs(arguments, run_path, err));
    RF_TRY(rf_spare_run(report_path, err));
    RF_TRY(rf_output_check(report_path, err));
    return rf_output_check(run_path, err);
}
