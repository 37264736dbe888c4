#include "run/old_files.h"

#include "base/input.h"
#include "run/scopes.h"

/* The words of the versions that wrote no code. They do not follow today's messages. */
static const struct {
    const char *words;
    enum rf_failure code;
} old_wordings[] = {
    {"only TF32's precision", RF_FAILURE_TF32_ONLY},
    {"wrong result", RF_FAILURE_WRONG_RESULT},
    {"gave no answer", RF_FAILURE_HANG},
    {"card hung", RF_FAILURE_HANG},
    {"interrupted", RF_FAILURE_INTERRUPTED},
    {"in exclusive mode", RF_FAILURE_BUSY},
    {"not enough memory is free", RF_FAILURE_BUSY},
    {"or update the driver", RF_FAILURE_UNSUPPORTED},
    {"out of host memory", RF_FAILURE_HOST_MEMORY},
    {"bench needs", RF_FAILURE_UNSUPPORTED},
};

static void fill_code(enum rf_failure *code, const char *reason)
{
    if (*code != RF_NO_FAILURE || !reason || !*reason)
        return;
    *code = RF_FAILURE_OTHER;
    for (size_t i = 0; i < RF_COUNT(old_wordings) && *code == RF_FAILURE_OTHER; i++)
        if (strstr(reason, old_wordings[i].words))
            *code = old_wordings[i].code;
}

static enum rf_subtype old_subtype(const struct rf_measurement *m)
{
    if (m->path != RF_NO_PATH)
        return strstr(m->gemm.a[0] ? m->gemm.a : m->name, "e5m2") ? RF_ON_E5M2 : RF_NO_SUBTYPE;
    for (int subtype = RF_DRAM_READ; subtype <= RF_DRAM_TRIAD; subtype++)
        if (strcmp(m->name, rf_phrase("dram.%s", rf_subtype_names[subtype]).text) == 0)
            return subtype;
    return RF_NO_SUBTYPE;
}

/* A card's own file has no other device, and only the probe's name told: "copy.peer.3". */
static double old_peer_index(const struct rf_run *run, const struct rf_measurement *m)
{
    if (m->peer >= 0)
        return rf_known_or(run->devices[m->peer].index, m->peer);
    const char *dot = strrchr(m->name, '.');
    char *end = NULL;
    const long index = dot ? strtol(dot + 1, &end, 10) : -1;
    return index >= 0 && end > dot + 1 ? (double)index : RF_UNKNOWN;
}

static const struct rf_field range_fields[] = {
    {"range_seconds", RF_FIELD_COUNTERS, .offset = offsetof(struct rf_old_ranges, seconds)},
    {"range_launches", RF_FIELD_COUNTERS, .offset = offsetof(struct rf_old_ranges, launches)},
    {0},
};

/* Nothing tells a separator from the same characters in a name, so each begins a range. */
static enum rf_status place_path(struct rf_run *run, const char *path, int *scope,
                                 struct rf_error *err)
{
    char names[RF_SCOPE_PATH_BYTES];
    if (!memccpy(names, path, '\0', sizeof names))
        return RF_FAIL(err, RF_ERR_INPUT, "a range has 64 KiB of names");
    *scope = -1;
    for (char *name = names, *end = strstr(names + 1, RF_SCOPE_SEPARATOR);;
         name = end + strlen(RF_SCOPE_SEPARATOR), end = strstr(name, RF_SCOPE_SEPARATOR)) {
        if (end)
            *end = '\0';
        const enum rf_status status =
            rf_run_place_scope(run, rf_scope_of(*scope, RF_SCOPE_RANGE, name), scope, err);
        if (status != RF_OK || !end)
            return status == RF_OK ? RF_OK : RF_FAIL(err, status, "a range %s", err->message);
    }
}

enum rf_status rf_old_ranges_read(struct rf_old_ranges *old, struct rf_record_reader *reader,
                                  int kernel)
{
    if (!old->run)
        RF_NEED_MEMORY(old->run = rf_run_new(), reader->err);
    struct rf_record_reader ranges = {reader->json, &old->run->arena, reader->err, range_fields,
                                      .record = old};
    old->seconds.count = old->launches.count = 0;
    reader->other = &ranges;
    const enum rf_status status = rf_record_read(reader);
    reader->other = NULL;
    for (size_t i = 0; status == RF_OK && i < old->seconds.count; i++) {
        const struct rf_counter *range = &old->seconds.items[i];
        const bool is_beside =
            i < old->launches.count && old->launches.items[i].name == range->name;
        struct rf_scope_time *time = rf_run_add_scope_time(old->run);
        RF_NEED_MEMORY(time, reader->err);
        time->kernel = kernel;
        time->seconds = range->value;
        time->launches =
            is_beside ? old->launches.items[i].value : rf_counters_get(&old->launches, range->name);
        RF_TRY(place_path(old->run, range->name, &time->scope, reader->err));
    }
    return status;
}

/* Two scopes have one path if a name holds the separator, or if they are within one range. */
struct path_total {
    UT_hash_handle hh; /* its key is the path, mended, which may also make two paths one */
    double values[2];  /* of each of range_fields */
    bool has_values[2];
};

static struct path_total *find_total(struct path_total **totals, struct rf_arena *arena,
                                     const char *path)
{
    char *mended = rf_utf8_repair(path);
    arena->exhausted |= !mended;
    struct path_total *total = mended ? RF_ITEM_FOR(arena, *totals, mended, strlen(mended)) : NULL;
    free(mended);
    return total;
}

enum rf_status rf_old_ranges_write(struct rf_json_writer *object, const struct rf_run *run,
                                   int kernel, size_t *next_time, struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    struct path_total *totals = NULL;
    while (*next_time < run->scope_time_count && run->scope_times[*next_time].kernel == kernel) {
        const struct rf_scope_time *time = &run->scope_times[(*next_time)++];
        int range = time->scope;
        while (range >= 0 && run->scopes[range].kind != RF_SCOPE_RANGE)
            range = run->scopes[range].parent;
        char path[RF_SCOPE_PATH_BYTES];
        struct path_total *total =
            range < 0 ? NULL : find_total(&totals, &arena, rf_scope_path(run, range, path));
        const double values[] = {time->seconds, time->launches};
        for (size_t i = 0; total && i < RF_COUNT(values); i++) {
            total->values[i] += isfinite(values[i]) ? values[i] : 0;
            total->has_values[i] |= isfinite(values[i]) != 0;
        }
    }
    for (size_t i = 0; totals && range_fields[i].key; i++) {
        struct rf_json_writer paths = rf_json_open(object, range_fields[i].key, "{}");
        for (const struct path_total *total = totals; total; total = total->hh.next)
            if (total->has_values[i])
                rf_json_add_number(&paths, total->hh.key, total->values[i]);
        rf_json_close(&paths);
    }
    HASH_CLEAR(hh, totals);
    return arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

/* No key marks them. Beside a program's or a model's kernels they came with the roofs. */
static bool is_probe(const struct rf_run *run, const struct rf_kernel *kernel)
{
    if (rf_run_has_wall_time(run))
        return kernel->process < 0;
    return rf_run_has_predicted_times(run) ? kernel->known_origin != RF_PREDICTED
                                           : run->measurement_count > 0;
}

enum rf_status rf_run_fill_new_keys(struct rf_run *run, const struct rf_old_ranges *old,
                                    struct rf_error *err)
{
    RF_EACH (kernel, run->kernels, run->kernel_count)
        kernel->is_probe = is_probe(run, kernel);
    if (strcmp(run->source, "bench") == 0)
        fill_code(&run->failure_code, run->incomplete);
    RF_EACH (device, run->devices, run->device_count)
        fill_code(&device->failure_code, device->failure);
    RF_EACH (m, run->measurements, run->measurement_count) {
        if (m->outcome == RF_INVALID || m->outcome == RF_FAILED)
            fill_code(&m->failure_code, m->rate.reason);
        if (m->subtype == RF_NO_SUBTYPE)
            m->subtype = old_subtype(m);
        if (m->level == RF_PEER && !rf_is_known(m->peer_index))
            m->peer_index = old_peer_index(run, m);
    }
    if (!old->run || run->scope_count > 0)
        return RF_OK;
    int *positions = rf_arena_alloc(&old->run->arena, old->run->scope_count * sizeof *positions);
    RF_NEED_MEMORY(positions, err);
    return rf_run_append_scopes(run, old->run, NULL, positions, err);
}
