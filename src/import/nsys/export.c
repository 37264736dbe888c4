/* The events of Nsight Systems' SQLite export. Its tables have no index, so each is scanned once,
 * and nothing is joined in SQL. */
#include "import/nsys/export.h"

#include "base/hash_table.h"
#include "import/nsys/nccl_ranges.h"
#include "import/nsys/range_names.h"
#include "import/nsys/target.h"
#include "import/readers.h"

enum { PUSH_POP_RANGE = 59, START_END_RANGE = 60 };

#define NO_TIME INT64_MIN

struct string {
    UT_hash_handle hh;
    const char *text;
};

struct reader {
    struct rf_database *db;
    struct rf_trace *trace;
    struct rf_nsys_cards cards;
    struct rf_arena arena;
    struct string *strings;
    struct rf_nccl_ranges nccl;
    int64_t last_ns;       /* when recording ended */
    int64_t clock_zero_ns; /* the host's clock when it began, or 0 */
    size_t refused;
    size_t nameless;
};

static void free_reader(struct reader *r)
{
    rf_trace_release(&r->trace);
    rf_nsys_cards_free(&r->cards);
    HASH_CLEAR(hh, r->strings);
    rf_nccl_ranges_free(&r->nccl);
    rf_arena_free(&r->arena);
}

static bool read_strings(struct reader *r)
{
    const bool has_table = rf_database_scan(r->db, "StringIds", "id value");
    while (rf_database_next(r->db)) {
        const int64_t id = rf_database_integer(r->db, 0, -1);
        struct string *string = id >= 0 ? RF_ITEM_FOR(&r->arena, r->strings, &id, sizeof id) : NULL;
        if (string)
            string->text = rf_arena_text(&r->arena, rf_database_text(r->db, 1));
    }
    return has_table;
}

/* The text whose id is in this column, or NULL. */
static const char *string_at(const struct reader *r, int column)
{
    const int64_t id = rf_database_integer(r->db, column, -1);
    struct string *string;
    HASH_FIND(hh, r->strings, &id, sizeof id, string);
    return string ? string->text : NULL;
}

enum { START, END, GLOBAL_ID, CORRELATION, DEVICE };
#define ACTIVITY_COLUMNS "start end globalPid correlationId deviceId"

static void describe_kernel(struct reader *r, struct rf_trace_activity *kernel)
{
    enum { NAMES = DEVICE + 1, GRID = NAMES + 3, BLOCK = GRID + 3, REGISTERS = BLOCK + 3, SHARED };
    for (int column = NAMES; column < GRID && !kernel->name; column++)
        kernel->name = string_at(r, column);
    r->nameless += !kernel->name;
    kernel->name = kernel->name ? kernel->name : "kernel whose name was lost";
    for (int axis = 0; axis < 3; axis++) {
        kernel->grid[axis] = (unsigned)rf_database_integer(r->db, GRID + axis, 0);
        kernel->block[axis] = (unsigned)rf_database_integer(r->db, BLOCK + axis, 0);
    }
    kernel->registers = rf_database_number(r->db, REGISTERS);
    kernel->shared_bytes =
        rf_database_number(r->db, SHARED) + rf_database_number(r->db, SHARED + 1);
}

static void count_event(struct reader *r, bool was_taken, int64_t end_ns)
{
    r->refused += !was_taken;
    if (was_taken && end_ns > r->last_ns)
        r->last_ns = end_ns;
}

/* False if it has none of their tables. */
static bool read_activities(struct reader *r)
{
    static const struct {
        const char *name;
        enum rf_card_activity what;
        const char *columns;
    } tables[] = {
        {"CUPTI_ACTIVITY_KIND_KERNEL", RF_RUNS_KERNEL,
         ACTIVITY_COLUMNS " demangledName mangledName shortName gridX gridY gridZ blockX blockY "
                          "blockZ registersPerThread staticSharedMemory dynamicSharedMemory"},
        {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", RF_RUNS_WHOLE_GRAPH, ACTIVITY_COLUMNS},
        {"CUPTI_ACTIVITY_KIND_MEMCPY", RF_COPIES_OR_FILLS, ACTIVITY_COLUMNS},
        {"CUPTI_ACTIVITY_KIND_MEMSET", RF_COPIES_OR_FILLS, ACTIVITY_COLUMNS},
    };
    struct rf_database *db = r->db;
    bool has_table = false;
    RF_EACH (table, tables, RF_COUNT(tables)) {
        has_table |= rf_database_scan(db, table->name, table->columns);
        while (rf_database_next(db)) {
            struct rf_trace_activity activity = {
                .what = table->what,
                .process = rf_nsys_process(rf_database_integer(db, GLOBAL_ID, 0)),
                .correlation = rf_database_integer(db, CORRELATION, -1),
                .start_ns = rf_database_integer(db, START, NO_TIME),
                .end_ns = rf_database_integer(db, END, NO_TIME),
                .registers = RF_UNKNOWN,
                .shared_bytes = RF_UNKNOWN,
            };
            const int64_t ordinal = rf_database_integer(db, DEVICE, 0);
            activity.device = rf_nsys_card_id(&r->cards, activity.process, (int)ordinal);
            if (table->what == RF_RUNS_KERNEL)
                describe_kernel(r, &activity);
            count_event(
                r, ordinal >= 0 && ordinal <= INT_MAX && rf_trace_add_activity(r->trace, &activity),
                activity.end_ns);
        }
    }
    return has_table;
}

static struct rf_host_interval host_interval(struct rf_database *db, int64_t no_end_ns)
{
    const int64_t thread = rf_database_integer(db, GLOBAL_ID, 0);
    return (struct rf_host_interval){rf_nsys_process(thread), thread,
                                     rf_database_integer(db, START, NO_TIME),
                                     rf_database_integer(db, END, no_end_ns)};
}

static void read_calls(struct reader *r)
{
    enum { NAME = CORRELATION + 1 };
    rf_database_scan(r->db, "CUPTI_ACTIVITY_KIND_RUNTIME",
                     "start end globalTid correlationId nameId");
    while (rf_database_next(r->db)) {
        const struct rf_host_interval at = host_interval(r->db, NO_TIME);
        const int64_t correlation = rf_database_integer(r->db, CORRELATION, -1);
        if (correlation < 0)
            continue;
        const bool was_taken = rf_trace_add_call(r->trace, at, correlation);
        count_event(r, was_taken, at.end_ns);
        if (was_taken)
            rf_trace_note_blocking(r->trace, at, string_at(r, NAME));
    }
}

/* A range that was open when recording ended lasts until then. Its end is null, or is a time on
 * the host's own clock, which then its start may be too. */
static struct rf_host_interval range_interval(const struct reader *r)
{
    struct rf_host_interval at = host_interval(r->db, r->last_ns);
    if (r->clock_zero_ns > r->last_ns && at.end_ns >= r->clock_zero_ns) {
        at.start_ns -= at.start_ns >= r->clock_zero_ns ? r->clock_zero_ns : 0;
        at.end_ns = r->last_ns;
    }
    return at;
}

/* A text is in its row, or else was registered once. */
static const char *text_at(const struct reader *r, int column, int id_column)
{
    const char *registered = string_at(r, id_column);
    return registered ? registered : rf_database_text(r->db, column);
}

static void read_ranges(struct reader *r)
{
    enum { TYPE = GLOBAL_ID + 1, TEXT, TEXT_ID, JSON, JSON_ID };
    char *name = NULL;
    rf_database_scan(r->db, "NVTX_EVENTS",
                     "start end globalTid eventType text textId jsonText jsonTextId");
    while (rf_database_next(r->db)) {
        const int64_t type = rf_database_integer(r->db, TYPE, PUSH_POP_RANGE);
        struct rf_trace_span span = {.at = range_interval(r)};
        const char *text = text_at(r, TEXT, TEXT_ID);
        if ((type != PUSH_POP_RANGE && type != START_END_RANGE) || !*text ||
            span.at.start_ns > r->last_ns)
            continue;
        name = rf_arena_resize(&r->arena, name, strlen(text) + 1);
        if (!name)
            return;
        rf_range_name_parse(memcpy(name, text, strlen(text) + 1), &span);
        span.collective = rf_nccl_range(&r->nccl, span.at.thread, name, text_at(r, JSON, JSON_ID));
        r->refused += !rf_trace_add_span(r->trace, &span);
    }
}

/* 0 where the table has no such number. */
static int64_t first_value(struct rf_database *db, const char *table, const char *column)
{
    rf_database_scan(db, table, column);
    return rf_database_next(db) ? rf_database_integer(db, 0, 0) : 0;
}

static enum rf_status refuse(const struct reader *r, bool is_export, struct rf_error *err)
{
    const char *damage = rf_database_damage(r->db);
    if (*damage || r->refused > 0)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is an SQLite database that is cut short or damaged, and no kernel can be "
                       "read from it; export it again");
    if (!is_export)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is an SQLite database, but not one that `nsys export --type sqlite` wrote");
    return RF_FAIL(err, RF_ERR_INPUT,
                   "is an Nsight Systems trace with no kernels; record with `nsys profile "
                   "--trace=cuda,nvtx`, and check that the program ran a kernel meanwhile");
}

static void note_losses(const struct reader *r, struct rf_run *run)
{
    const char *damage = rf_database_damage(r->db);
    char loss[512];
    RF_FORMAT(loss, "the file is cut short or damaged, so rows were skipped in %s", damage);
    if (*damage)
        rf_nsys_add_loss(run, run->processes, loss);
    RF_EACH (process, run->processes, *damage ? run->process_count : 0)
        process->damaged_places = 1; /* at least, and any process may have had rows there */
    if (r->refused > 0)
        rf_nsys_add_loss(
            run, run->processes,
            rf_phrase("events with impossible times or cards were skipped (%zu)", r->refused).text);
    if (r->nameless > 0)
        rf_nsys_add_loss(run, run->processes,
                         rf_phrase("the file lacks the names of launches (%zu)", r->nameless).text);
}

enum rf_status rf_nsys_database_read(struct rf_database *db, struct rf_run **out,
                                     struct rf_error *err)
{
    RF_AUTO(free_reader) struct reader r = {.db = db, .trace = rf_trace_new()};
    struct rf_run *run = *out = rf_run_new();
    RF_NEED_MEMORY(run && r.trace, err);
    r.last_ns = first_value(db, "ANALYSIS_DETAILS", "duration");
    r.clock_zero_ns = first_value(db, "ANALYSIS_DETAILS", "startTime");
    rf_nsys_cards_read(db, &r.cards);
    const bool has_strings = read_strings(&r);
    /* nvprof's databases have tables of the same names, and no StringIds. */
    if (!has_strings && rf_database_scan(db, "StringTable", "value"))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is nvprof's database; print it with `nvprof --import-profile FILE "
                       "--print-gpu-trace --csv --log-file times.csv`");
    const bool has_activities = read_activities(&r);
    read_calls(&r);
    read_ranges(&r);
    RF_NEED_MEMORY(!r.arena.exhausted && !r.nccl.arena.exhausted && !rf_database_lacked_memory(db),
                   err);
    if (rf_trace_launch_count(r.trace) == 0)
        return refuse(&r, has_strings || has_activities, err);

    const int64_t zero_unix_ns = first_value(db, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs");
    RF_TRY(rf_trace_finish(r.trace, RF_NSIGHT_SYSTEMS, zero_unix_ns, run, err));
    rf_nsys_describe(db, &r.cards, run);
    note_losses(&r, run);
    return run->arena.exhausted || rf_database_lacked_memory(db) ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

enum rf_status rf_nsys_export_read(FILE *stream, struct rf_load_options options,
                                   struct rf_run **out, struct rf_error *err)
{
    RF_AUTO(rf_database_release) struct rf_database *db = NULL;
    RF_TRY(rf_database_open(stream, &db, err));
    RF_TRY(rf_nsys_database_read(db, out, err));
    const char *fault = options.inflating_fault->message;
    if (*fault)
        rf_nsys_add_loss(*out, (*out)->processes, rf_phrase("the file %s", fault).text);
    return RF_OK;
}
