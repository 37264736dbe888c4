/* Collects what a profiler file says about each launch. */
#include "import/launches.h"

enum { MOST_OPEN_LAUNCHES = 512, FIRST_READINGS = 16 };

struct identity {
    long series;
    double id; /* -1 where the file has none; then the shape and the card tell launches apart */
    long process;
    const char *name;
    const char *grid;
    const char *block;
    const char *device;
};

struct rf_open_launch {
    struct rf_launch launch; /* first, so that `current` leads here */
    UT_hash_handle hh;
    struct identity identity;
    size_t reading_capacity;
    uint64_t seen_names; /* a bit for each reading's name, which spares most searches */
};

static void drop_open(struct rf_launches *launches)
{
    HASH_CLEAR(hh, launches->open);
    rf_arena_free(&launches->open_arena);
    launches->current = NULL;
}

void rf_launches_free(struct rf_launches *launches)
{
    drop_open(launches);
    rf_kernel_map_free(&launches->totals);
    HASH_CLEAR(hh, launches->metrics.known);
    rf_arena_free(&launches->metrics.arena);
}

enum rf_status rf_launches_finish(struct rf_launches *launches)
{
    struct rf_kernel_map *totals = launches->has_added_up ? &launches->totals : NULL;
    for (struct rf_open_launch *open = launches->open; open; open = open->hh.next) {
        RF_TRY(rf_launch_add(launches->run, &open->launch, totals, launches->line->err));
        if (open->identity.series != launches->closed_series)
            launches->closed_id = -1;
        launches->closed_series = open->identity.series;
        launches->closed_id = fmax(launches->closed_id, open->identity.id);
    }
    drop_open(launches);
    const bool exhausted = launches->run->arena.exhausted || launches->metrics.arena.exhausted;
    return exhausted ? RF_FAIL_NO_MEMORY(launches->line->err) : RF_OK;
}

void rf_launches_keep_open(struct rf_launches *launches)
{
    launches->may_add_up = false;
    launches->is_spoilt |= launches->has_added_up;
}

const char *rf_launch_dimensions(struct rf_arena *arena, const char *text)
{
    char plain[64];
    size_t length = 0;
    for (; text && *text && length + 1 < sizeof plain; text++)
        if ((*text >= '0' && *text <= '9') || (*text == ',' && length > 0))
            plain[length++] = *text;
    plain[length] = '\0';
    return rf_arena_shared_text(arena, plain);
}

void rf_launch_set_device(struct rf_arena *arena, struct rf_launch *launch, const char *text)
{
    launch->device_index = rf_whole_number(text);
    if (!text || !*text || rf_is_known(launch->device_index))
        return;
    char card[256];
    RF_COPY(card, text);
    char *bracket = strrchr(card, '(');
    char *end = NULL;
    const long index = bracket ? strtol(bracket + 1, &end, 10) : 0;
    if (bracket && bracket > card && end > bracket + 1 && strcmp(end, ")") == 0) {
        launch->device_index = (double)index;
        bracket[bracket[-1] == ' ' ? -1 : 0] = '\0';
    }
    launch->card = rf_arena_shared_text(arena, card);
}

static bool is_process(const struct rf_process *process, double pid, const char *host)
{
    return process->pid == pid && strcmp(process->host ? process->host : "", host ? host : "") == 0;
}

static int process_position(struct rf_launches *launches, const struct rf_launch_key *key)
{
    struct rf_run *run = launches->run;
    const double pid = rf_whole_number(key->pid);
    if (!rf_is_known(pid))
        return -1;
    int *last = &launches->last_process;
    if (*last >= 0 && is_process(&run->processes[*last], pid, key->host))
        return *last;
    for (*last = 0; *last < (int)run->process_count; ++*last)
        if (is_process(&run->processes[*last], pid, key->host))
            return *last;
    struct rf_process *process = rf_run_add_process(run);
    if (!process)
        return *last = -1;
    process->pid = pid;
    process->host = rf_arena_text(&run->arena, key->host);
    process->command = rf_arena_text(&run->arena, key->command);
    return *last;
}

static enum rf_status open_launch(struct rf_launches *launches, const struct rf_launch_key *key,
                                  const struct identity *identity)
{
    const double count = key->launches ? rf_whole_number(key->launches) : 1;
    if (!(count >= 1))
        return RF_FAIL_AT(launches->line, ": '%s' is no number of launches", key->launches);
    if (launches->has_added_up && identity->series == launches->closed_series &&
        identity->id >= 0 && identity->id <= launches->closed_id)
        rf_launches_keep_open(launches);
    if (launches->may_add_up && HASH_COUNT(launches->open) == MOST_OPEN_LAUNCHES) {
        launches->has_added_up = true;
        RF_TRY(rf_launches_finish(launches));
    }

    struct rf_arena *arena = &launches->run->arena;
    struct rf_open_launch *open = rf_arena_alloc(&launches->open_arena, sizeof *open);
    RF_NEED_MEMORY(open, launches->line->err);
    open->identity = *identity;
    open->launch = (struct rf_launch){
        .id = identity->id >= 0 ? identity->id : (double)launches->count,
        .name = identity->name,
        .grid = rf_launch_dimensions(arena, key->grid),
        .block = rf_launch_dimensions(arena, key->block),
        .process = (int)identity->process,
        .sm_version = key->compute_capability ? rf_sm_version(key->compute_capability) : 0,
        .launches = count,
        .timed_s = RF_UNKNOWN,
    };
    rf_launch_set_device(arena, &open->launch, key->device);
    HASH_ADD(hh, launches->open, identity, sizeof *identity, open);
    RF_NEED_MEMORY(RF_WAS_ADDED(open), launches->line->err);
    launches->current = &open->launch;
    launches->count++;
    return RF_OK;
}

enum rf_status rf_launches_select(struct rf_launches *launches, const struct rf_launch_key *key)
{
    struct identity identity = {.series = key->series,
                                .id = rf_known_or(rf_whole_number(key->id), -1),
                                .process = process_position(launches, key)};
    struct rf_open_launch *open = (struct rf_open_launch *)launches->current;
    if (open && identity.id >= 0 && open->identity.id == identity.id &&
        open->identity.series == identity.series && open->identity.process == identity.process &&
        strcmp(open->identity.name, key->kernel) == 0)
        return RF_OK;

    struct rf_arena *arena = &launches->run->arena;
    identity.name = rf_arena_shared_text(arena, key->kernel);
    RF_NEED_MEMORY(identity.name, launches->line->err);
    if (identity.id < 0) {
        identity.grid = rf_launch_dimensions(arena, key->grid);
        identity.block = rf_launch_dimensions(arena, key->block);
        identity.device = rf_arena_shared_text(arena, key->device);
    }
    HASH_FIND(hh, launches->open, &identity, sizeof identity, open);
    if (!open)
        return open_launch(launches, key, &identity);
    launches->current = &open->launch;
    return RF_OK;
}

static enum rf_status set_reading(struct rf_launches *launches, struct rf_metric_value reading)
{
    const double rounding = 0.05;
    struct rf_launch *launch = launches->current;
    struct rf_open_launch *open = (struct rf_open_launch *)launch;
    const uint64_t bit = (uint64_t)1 << rf_hash_mix(0, (uintptr_t)reading.metric->name) % 64;
    size_t i = open->seen_names & bit ? 0 : launch->reading_count;
    open->seen_names |= bit;
    while (i < launch->reading_count && launch->readings[i].metric->name != reading.metric->name)
        i++;
    if (i < launch->reading_count && reading.metric->is_optional)
        return RF_OK;
    /* Sections repeat metrics. Another value means that two launches have run together. */
    if (i < launch->reading_count && reading.metric->target == RF_TO_COUNTER &&
        fabs(launch->readings[i].value - reading.value) > rounding * reading.value)
        return RF_FAIL_AT(launches->line,
                          " gives launch %.0f a second, different %s; restore the heading "
                          "or the ID that tells the launches apart",
                          launch->id, reading.metric->title);
    if (i == open->reading_capacity) {
        open->reading_capacity = i ? 2 * i : FIRST_READINGS;
        launch->readings = rf_arena_resize(&launches->open_arena, launch->readings,
                                           open->reading_capacity * sizeof reading);
        RF_NEED_MEMORY(launch->readings, launches->line->err);
    }
    launch->readings[i] = reading;
    launch->reading_count += i == launch->reading_count;
    return RF_OK;
}

enum rf_status rf_launches_record_value(struct rf_launches *launches,
                                        const struct rf_metric *metric, double value)
{
    if (metric->target == RF_NOT_KEPT || !rf_is_known(value))
        return RF_OK;
    RF_EACH (known, launches->current->readings, launches->current->reading_count)
        if (known->metric->name == metric->name)
            return RF_OK;
    return set_reading(launches, (struct rf_metric_value){metric, value, 0});
}

/* Unknown where the file gives none. An end of a range never raises a doubt of its own. */
static double range_end(const struct rf_launches *launches, const char *text, int exponent)
{
    struct rf_decimal unheeded = {.given = launches->decimal.given};
    double value = RF_UNKNOWN;
    rf_decimal_read(&unheeded, (struct rf_cell){text, "", 0}, exponent, &value);
    return value;
}

enum rf_status rf_launches_record(struct rf_launches *launches, const struct rf_metric *metric,
                                  const char *text, const char *const range[2])
{
    if (metric->target == RF_NOT_KEPT) {
        rf_decimal_observe(&launches->decimal, text);
        return RF_OK;
    }
    if (metric->target == RF_TO_CARD_NAME) {
        launches->current->card = rf_arena_shared_text(&launches->run->arena, text);
        return RF_OK;
    }
    struct rf_metric_value reading = {.metric = metric};
    const struct rf_cell cell = {text, metric->title, launches->line->number};
    const bool is_read =
        rf_decimal_read(&launches->decimal, cell, metric->exponent, &reading.value);
    if (metric->is_optional && (!is_read || !metric->has_valid_unit))
        return RF_OK;
    if (!is_read)
        return RF_FAIL_AT(launches->line, ": %s is '%s', which is no count; export the file again",
                          metric->title, text);
    if (!rf_is_known(reading.value))
        return RF_OK;
    if (!metric->has_valid_unit)
        return RF_FAIL_AT(launches->line,
                          ": %s has the unknown unit '%s'; export with --print-units base",
                          metric->title, metric->unit);
    if (range)
        reading.spread = rf_ratio(range_end(launches, range[1], metric->exponent) -
                                      range_end(launches, range[0], metric->exponent),
                                  reading.value);
    return set_reading(launches, reading);
}
