#include "api/outputs/overwriting.h"

#include <unistd.h>

#include "base/input.h"
#include "base/output.h"
#include "run/file.h"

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
    RF_AUTO(rf_input_close) FILE *stream = open_run(path);
    return stream != NULL;
}

bool rf_earlier_run(const char *path, struct rf_run **out)
{
    struct rf_error ignored;
    RF_AUTO(rf_input_close) FILE *stream = open_run(path);
    *out = stream ? rf_run_new() : NULL;
    if (*out && rf_run_read(stream, *out, &ignored) != RF_OK) {
        rf_run_free(*out);
        *out = NULL;
    }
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

static bool is_input(const char *name, const char *path)
{
    return rf_outputs_are_one_file(strcmp(name, "-") == 0 ? "/dev/stdin" : name, path);
}

/* A profiled command's word may be --data=FILE, and it may only be watching for the run to appear.
 */
static bool is_commands_input(const char *word, const char *path)
{
    const char *equals = strchr(word, '=');
    return strcmp(word, "-") != 0 && rf_outputs_are_one_file(equals ? equals + 1 : word, path) &&
           !holds_run(path);
}

static enum rf_status refuse_input(const char *path, struct rf_error *err)
{
    return RF_FAIL(err, RF_ERR_INPUT,
                   "%s is an input, and would be overwritten; choose another output file", path);
}

enum rf_status rf_spare_found_input(const struct rf_request *request, const char *path,
                                    struct rf_error *err)
{
    const bool is_output = (request->output && rf_outputs_are_one_file(path, request->output)) ||
                           (request->save && rf_outputs_are_one_file(path, request->save));
    return is_output ? refuse_input(path, err) : RF_OK;
}

enum rf_status rf_spare_inputs(const struct rf_request *request, const char *path,
                               struct rf_error *err)
{
    if (!path || rf_output_is_stream(path) || access(path, F_OK) != 0)
        return RF_OK;
    bool is_needed = false;
    for (size_t i = 0; i < request->given_count; i++)
        is_needed |= request->given[i].option->file == RF_NAMES_INPUT &&
                     is_input(request->given[i].value, path);
    for (size_t i = 0; i < request->operands.count; i++)
        is_needed |= (request->command->about.runs_a_command ? is_commands_input : is_input)(
            request->operands.items[i], path);
    return is_needed ? refuse_input(path, err) : RF_OK;
}

enum rf_status rf_outputs_check(const struct rf_request *request, const char *report_path,
                                const char *run_path, struct rf_error *err)
{
    if (report_path && run_path &&
        (strcmp(report_path, run_path) == 0 || rf_outputs_are_one_file(report_path, run_path)))
        return RF_FAIL(err, RF_ERR_INPUT, "-o and --save name the same file; give each its own");
    RF_TRY(rf_spare_inputs(request, report_path, err));
    RF_TRY(rf_spare_inputs(request, run_path, err));
    RF_TRY(rf_spare_run(report_path, err));
    RF_TRY(rf_output_check(report_path, err));
    rf_warn_if_named_packed(report_path);
    rf_warn_if_named_packed(run_path);
    return rf_output_check(run_path, err);
}
