/* The launches in a report's blocks. */
#include "base/input.h"
#include "base/limits.h"
#include "import/ncu/report.h"

enum launch_field { MANGLED = 5, BARE, DEMANGLED, GRID = 10, BLOCK, METRIC = 13, RENAMED = 31 };
enum metric_field { NAME_INDEX = 1, VALUE };
enum value_field { TEXT = 1, FLOAT, DOUBLE, UINT32, UINT64 };
enum process_field { PROGRAM = 3 };

struct process {
    struct rf_phrase pid;
    struct rf_phrase program;
};

/* A launch is added only when all of it has been read. */
struct draft {
    struct rf_wire names[DEMANGLED - MANGLED + 1];
    struct rf_wire given_name;
    struct rf_wire grid;
    struct rf_wire block;
    struct rf_wire card;
    double roles[RF_NCU_ROLES];
    struct rf_metric_value *readings;
    size_t reading_count;
    bool has_unnamed_metrics;
};

/* Unknown for a text, for a failed launch's NaN, and for what no counter can hold. */
static double number_in(struct rf_wire value)
{
    const double most = 1e30;
    double number = RF_UNKNOWN;
    RF_EACH_FIELD (field, &value) {
        const union {
            uint32_t bits;
            float number;
        } narrow = {(uint32_t)field.value};
        if (field.number == FLOAT && field.type == RF_WIRE_FIXED32)
            number = narrow.number;
        else if (field.number == DOUBLE && field.type == RF_WIRE_FIXED64)
            memcpy(&number, &field.value, sizeof number);
        else if ((field.number == UINT32 || field.number == UINT64) && field.type == RF_WIRE_VARINT)
            number = (double)field.value;
    }
    return number >= 0 && number < most ? number : RF_UNKNOWN;
}

static void add_reading(struct rf_arena *arena, struct draft *draft, const struct rf_metric *metric,
                        double number)
{
    /* Dividing rounds as the reading of a decimal does, and multiplying by 1e-9 would not. */
    const double scale = pow(10, abs(metric->exponent));
    const double value = metric->exponent < 0 ? number / scale : number * scale;
    RF_EACH (reading, draft->readings, draft->reading_count) {
        if (reading->metric->name == metric->name) {
            reading->value = value; /* ncu shows the last too */
            return;
        }
    }
    RF_REPUSH(arena, draft->readings, draft->reading_count,
              (struct rf_metric_value){metric, .value = value});
}

/* False if it is damaged. */
static bool read_metric(const struct rf_ncu_report *report, struct rf_arena *scratch,
                        struct draft *draft, struct rf_wire message)
{
    struct rf_wire_field index = {0};
    struct rf_wire_field value = {0};
    /* Its values for each instruction, which come last, may be many. */
    for (struct rf_wire_field field;
         !(index.number && value.number) && rf_wire_next(&message, &field);) {
        index = field.number == NAME_INDEX ? field : index;
        value = field.number == VALUE ? field : value;
    }
    if (message.is_damaged || !index.number)
        return false;
    if (index.value >= report->name_count) {
        draft->has_unnamed_metrics = true;
        return true;
    }
    const struct rf_ncu_name *name = &report->names[index.value];
    if (name->role != RF_NCU_PLAIN)
        draft->roles[name->role] = number_in(value.content);
    if (!name->metric)
        return true;
    const double number = number_in(value.content);
    if (name->metric->target == RF_TO_CARD_NAME)
        draft->card = rf_wire_find(value.content, TEXT).content;
    else if (rf_is_known(number))
        add_reading(scratch, draft, name->metric, number);
    return true;
}

static struct rf_phrase dimensions(struct rf_wire message)
{
    if (rf_wire_left(message) == 0)
        return (struct rf_phrase){""};
    return rf_phrase("%u,%u,%u", (unsigned)rf_wire_find(message, 1).value,
                     (unsigned)rf_wire_find(message, 2).value,
                     (unsigned)rf_wire_find(message, 3).value);
}

static struct rf_phrase whole_number(double number)
{
    return number < INT_MAX ? rf_phrase("%.0f", number) : (struct rf_phrase){""};
}

/* Without its folders, which may bear a user's name. */
static struct rf_phrase program_in(struct rf_wire process)
{
    struct rf_wire path = rf_wire_find(process, PROGRAM).content;
    char text[PATH_MAX];
    rf_wire_copy(path, text, sizeof text);
    size_t start = strlen(text);
    while (start > 0 && !strchr("/\\", text[start - 1]))
        start--;
    rf_wire_take(&path, rf_wire_left(path) < sizeof text ? start : rf_wire_left(path));
    return rf_wire_phrase(path);
}

static enum rf_status read_name(struct rf_wire text, struct rf_arena *scratch, char **out,
                                struct rf_error *err)
{
    RF_TRY(rf_limit_check(RF_NAME_BYTES, (double)rf_wire_left(text), err));
    char *bytes = rf_arena_alloc(scratch, rf_wire_left(text) + 1);
    RF_NEED_MEMORY(bytes, err);
    rf_wire_copy(text, bytes, rf_wire_left(text) + 1);
    char *repaired = rf_utf8_repair(bytes);
    RF_NEED_MEMORY(repaired, err);
    *out = rf_arena_alloc(scratch, strlen(repaired) + 1);
    if (*out)
        memcpy(*out, repaired, strlen(repaired) + 1);
    free(repaired);
    return *out ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

static enum rf_status add_launch(struct rf_launches *launches, const struct draft *draft,
                                 const char *name, const struct process *process, double id)
{
    const struct rf_phrase capability =
        rf_phrase("%.0f.%.0f", draft->roles[RF_NCU_CC_MAJOR], draft->roles[RF_NCU_CC_MINOR]);
    RF_TRY(rf_launches_select(launches,
                              &(struct rf_launch_key){
                                  .id = rf_phrase("%.0f", id).text,
                                  .kernel = name,
                                  .pid = process->pid.text,
                                  .command = process->program.text,
                                  .grid = dimensions(draft->grid).text,
                                  .block = dimensions(draft->block).text,
                                  .device = whole_number(draft->roles[RF_NCU_CARD_INDEX]).text,
                                  .compute_capability = capability.text,
                              }));
    struct rf_launch *launch = launches->current;
    launch->card = rf_arena_shared_text(&launches->run->arena, rf_wire_phrase(draft->card).text);
    launch->readings =
        rf_arena_alloc(&launches->open_arena, draft->reading_count * sizeof *launch->readings);
    RF_NEED_MEMORY(launch->readings, launches->line->err);
    RF_EACH (reading, draft->readings, draft->reading_count)
        launch->readings[launch->reading_count++] = *reading;
    return RF_OK;
}

static enum rf_status read_launch(struct rf_ncu_report *report, struct rf_wire message,
                                  const struct process *process, double id, struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena scratch = {0};
    struct draft draft = {0};
    RF_EACH (role, draft.roles, RF_NCU_ROLES)
        *role = RF_UNKNOWN;
    RF_EACH_FIELD (field, &message) {
        if (field.number == METRIC)
            message.is_damaged = !read_metric(report, &scratch, &draft, field.content);
        else if (field.number - MANGLED < RF_COUNT(draft.names))
            draft.names[field.number - MANGLED] = field.content;
        else if (field.number == RENAMED)
            draft.given_name = field.content;
        else if (field.number == GRID)
            draft.grid = field.content;
        else if (field.number == BLOCK)
            draft.block = field.content;
    }
    RF_NEED_MEMORY(!scratch.exhausted, err);
    if (message.is_damaged)
        return RF_OK;
    struct rf_wire fullest = {0};
    RF_EACH (name, draft.names, RF_COUNT(draft.names))
        fullest = rf_wire_left(*name) > 0 ? *name : fullest;
    char *name = NULL;
    char *given_name = NULL;
    RF_TRY(read_name(fullest, &scratch, &name, err));
    RF_TRY(read_name(draft.given_name, &scratch, &given_name, err));
    if (!*name)
        return RF_OK;
    rf_short_names_add(&report->kernel_names, name, given_name);
    report->unnamed_launches += draft.has_unnamed_metrics;
    return add_launch(&report->launches, &draft, name, process, id);
}

static enum rf_status read_block(struct rf_ncu_report *report, struct rf_ncu_block block,
                                 double first_id, struct rf_error *err)
{
    struct rf_launches *launches = &report->launches;
    const struct process process = {whole_number(block.pid), program_in(block.process)};
    for (uint64_t i = 0; (double)i < block.modules + block.launches; i++) {
        const struct rf_wire entry = rf_wire_take_counted(&block.entries);
        if (block.entries.is_damaged)
            break;
        if ((double)i < block.modules)
            continue;
        const size_t checked = launches->run->kernel_count;
        RF_TRY(read_launch(report, entry, &process, first_id + (double)i - block.modules, err));
        if (!launches->may_add_up) /* no launch is returned to, so none need wait */
            RF_TRY(rf_launches_finish(launches));
        RF_TRY(rf_run_check_limits(launches->run, checked, err));
    }
    return RF_OK;
}

enum rf_status rf_ncu_read_launches(struct rf_ncu_report *report, struct rf_error *err)
{
    struct rf_run *run = report->launches.run;
    double first_id = 0;
    RF_EACH (place, report->places, report->place_count) {
        struct rf_wire rest = {report->blocks.file, place->start, .end = report->blocks.end};
        struct rf_ncu_block block;
        if (!rf_ncu_next_block(&rest, &block))
            return RF_FAIL(err, RF_ERR_INPUT, "changed while it was being read");
        RF_TRY(read_block(report, block, first_id, err));
        first_id += block.results;
    }
    RF_TRY(rf_launches_finish(&report->launches));
    RF_TRY(rf_short_names_apply(&report->kernel_names, run, err));
    return rf_run_check_limits(run, run->kernel_count, err);
}
