#include "api/request.h"

#include "api/options/gpu_and_roofs.h"
#include "api/outputs/overwriting.h"
#include "base/c_locale.h"
#include "base/say.h"

enum rf_status rf_request_new(const char *command, struct rf_request **out, struct rf_error *err)
{
    RF_IN_C_LOCALE;
    const struct rf_command *found;
    *out = NULL;
    RF_TRY(rf_command_find(command, &found, err));
    RF_NEED_MEMORY(*out = malloc(sizeof **out), err);
    **out = (struct rf_request){.command = found};
    return RF_OK;
}

void rf_request_free(struct rf_request *request)
{
    if (!request)
        return;
    rf_document_free(&request->document);
    rf_arena_free(&request->arena);
    free(request);
}

static const char *keep(struct rf_request *request, const char *text)
{
    return text && *text ? rf_arena_text(&request->arena, text) : "";
}

static enum rf_status check_unused(const struct rf_request *request, struct rf_error *err)
{
    return request->began_unix_s > 0
               ? RF_FAIL(err, RF_ERR_INPUT, "this request has been run; make a new one")
               : RF_OK;
}

enum rf_status rf_request_set(struct rf_request *request, const char *option, const char *value,
                              struct rf_error *err)
{
    RF_IN_C_LOCALE;
    const struct rf_command *command = request->command;
    RF_TRY(check_unused(request, err));
    if (!option && !value)
        return RF_FAIL(err, RF_ERR_INPUT, "an operand needs a value");
    if (!option && request->operands.count == command->most_operands)
        return RF_FAIL(err, RF_ERR_INPUT, "unexpected argument '%s'; see `rafter %s --help`", value,
                       command->about.name);
    if (!option)
        return rf_texts_add(&request->arena, &request->operands, keep(request, value), err);

    const struct rf_option *found;
    RF_TRY(rf_option_find(command, option, &found, err));
    if (!found->about.value && value)
        return RF_FAIL(err, RF_ERR_INPUT, "%s takes no value", option);
    if (found->about.value && !(value && *value))
        return RF_FAIL(err, RF_ERR_INPUT, "%s needs a value: %s %s", option, option,
                       found->about.value);
    const struct rf_given given = {found, keep(request, value)};
    RF_NEED_MEMORY(
        given.value && RF_PUSH(&request->arena, request->given, request->given_count, given), err);
    return RF_OK;
}

static enum rf_status fill(struct rf_request *request, const struct rf_option *option,
                           struct rf_error *err)
{
    char *to = (option->is_shared ? (char *)request : (char *)request->own) + option->offset;
    const char *last = option->otherwise;
    size_t count = 0;
    for (size_t i = 0; i < request->given_count; i++) {
        if (request->given[i].option != option)
            continue;
        last = request->given[i].value;
        if (count++ > 0 && option->holds == RF_HOLDS_CHARS)
            return RF_FAIL(err, RF_ERR_INPUT, "%s can be given only once", option->about.name);
        if (option->holds == RF_HOLDS_TEXTS)
            RF_TRY(rf_texts_add(&request->arena, (struct rf_texts *)to, last, err));
        else if (option->repeats)
            RF_TRY(rf_option_store(option, last, to, err));
    }
    return option->repeats ? RF_OK : rf_option_store(option, last, to, err);
}

static enum rf_status prepare(struct rf_request *request, struct rf_error *err)
{
    const struct rf_command *command = request->command;
    if (command->about.uses_a_card && !request->program)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "%s forks, which is unsafe in a process that has threads or has used CUDA; "
                       "start the rafter program for it",
                       command->about.name);
    if (request->operands.count < command->fewest_operands)
        return RF_FAIL(err, RF_ERR_INPUT, "%s needs %s", command->about.name, command->needs);
    RF_TRY(rf_texts_add(&request->arena, &request->operands, NULL, err));
    request->operands.count--;
    request->own = rf_arena_alloc(&request->arena, command->own_bytes);
    if (request->arena.exhausted)
        return RF_FAIL_NO_MEMORY(err);

    const struct rf_option *option;
    for (size_t i = 0; (option = rf_command_option(command, i)); i++)
        RF_TRY(fill(request, option, err));
    if (!request->report.paths)
        request->report.paths = RF_ALL_PATHS;
    RF_TRY(rf_renderer_choose(request->format, request->output, command->has_gauges,
                              &request->renderer, err));
    /* One that uses a card may run on every node of a job, so it names and checks its own. */
    if (command->about.uses_a_card)
        return RF_OK;
    return rf_outputs_check(request, request->output, request->save, err);
}

static void hear(void *user, const char *line)
{
    struct rf_request *request = user;
    rf_texts_add(&request->arena, &request->messages, keep(request, line), &(struct rf_error){0});
    if (request->program && request->program->say)
        request->program->say(line);
}

enum rf_status rf_request_run(struct rf_request *request, struct rf_program *program,
                              struct rf_error *err)
{
    RF_IN_C_LOCALE;
    RF_TRY(check_unused(request, err));
    request->began_unix_s = rf_unix_s();
    request->program = program;
    const struct rf_listener before = rf_listener;
    rf_listener = (struct rf_listener){hear, request};
    enum rf_status status = prepare(request, err);
    if (status == RF_OK)
        status = request->command->run(request, err);
    if (request->own && request->command->release)
        request->command->release(request->own);
    rf_run_free(request->run);
    rf_fleet_free(request->fleet);
    rf_references_free(request);
    rf_listener = before;
    return status;
}
