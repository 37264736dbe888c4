#include "profile/recording.h"

#include "base/demangle.h"
#include "catalog/counts.h"

/* Appends to a list, or returns a failure. */
#define APPEND(r, list, ...)                                                                       \
    do {                                                                                           \
        void *grown =                                                                              \
            rf_arena_grow(&(r)->arena, (r)->list.items, (r)->list.count, sizeof *(r)->list.items); \
        if (!grown)                                                                                \
            return false;                                                                          \
        (r)->list.items = grown;                                                                   \
        (r)->list.items[(r)->list.count++] = (__typeof__(*(r)->list.items)){__VA_ARGS__};          \
    } while (0)

static bool add_blanks(struct rf_recording *r)
{
    APPEND(r, names, 0);
    APPEND(r, shapes, .registers = RF_UNKNOWN);
    APPEND(r, groups, .obstacle = NULL);
    APPEND(r, ranges, .is_selected = true, .scope = -1);
    return true;
}

struct rf_recording *rf_recording_new(const char *folder, const char *journal_name)
{
    struct rf_recording *r = calloc(1, sizeof *r);
    if (!r || !add_blanks(r)) {
        rf_recording_free(r);
        return NULL;
    }
    r->reader.folder = folder;
    RF_COPY(r->reader.name, journal_name);
    r->hello = (struct rf_hello_entry){RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN, "", false};
    return r;
}

void rf_recording_free(struct rf_recording *recording)
{
    if (!recording)
        return;
    for (size_t i = 0; i < RF_MAX_DEVICES; i++)
        rf_timeline_free(recording->devices[i].timeline);
    HASH_CLEAR(hh, recording->cells);
    rf_arena_free(&recording->arena);
    free(recording);
}

void rf_recording_add_loss(struct rf_recording *recording, const char *text)
{
    if (!strstr(recording->losses, text))
        RF_APPEND(recording->losses, "; ", text);
}

const struct rf_recorded_name *rf_recording_name_of(const struct rf_recording *r, uint32_t group)
{
    return &r->names.items[r->shapes.items[r->groups.items[group].key.shape].dimensions.name];
}

bool rf_recording_has_same_model(const struct rf_recording *r, uint32_t a, uint32_t b)
{
    const struct rf_card_entry *first = r->devices[a].card;
    const struct rf_card_entry *second = r->devices[b].card;
    return a == b || (first && second && strcmp(first->device.name, second->device.name) == 0);
}

bool rf_recording_keeps(const struct rf_recording *r, uint32_t group, uint32_t range)
{
    return rf_recording_name_of(r, group)->flags.is_selected && r->ranges.items[range].is_selected;
}

void rf_recording_describe_count(const struct rf_recording *r, char *out, size_t size)
{
    const struct rf_count_begun_entry *launch = &r->counting.of;
    if (launch->group) {
        rf_format(out, size, "%.200s", rf_recording_name_of(r, launch->group)->text);
        return;
    }
    uint32_t node = 1;
    while (node < r->groups.count && r->groups.items[node].key.graph != launch->graph)
        node++;
    rf_format(out, size, "a graph of %u kernels, among them %.200s", launch->kernels,
              node < r->groups.count ? rf_recording_name_of(r, node)->text : "none that is known");
}

/* Each of these returns false for an entry that makes no sense, or when memory is exhausted. */

static bool take_hello(struct rf_recording *r, const struct rf_entry *entry)
{
    r->hello = *(const struct rf_hello_entry *)entry->body;
    r->command = rf_arena_text(&r->arena, entry->text);
    return true;
}

static bool take_card(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_card_entry *card = entry->body;
    if (!(card->device.index >= 0 && card->device.index < RF_MAX_DEVICES))
        return false;
    struct rf_recorded_device *device = &r->devices[(int)card->device.index];
    void *room = device->card ? (void *)device->card : rf_arena_alloc(&r->arena, sizeof *card);
    device->card = room ? memcpy(room, card, sizeof *card) : NULL;
    return room;
}

static bool take_metrics(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_metrics_entry *list = entry->body;
    void *room = rf_arena_alloc(&r->arena, sizeof list->metrics);
    if (!room || list->device >= RF_MAX_DEVICES || list->metrics.count > RF_MAX_METRICS)
        return false;
    r->devices[list->device].metrics = memcpy(room, &list->metrics, sizeof list->metrics);
    return true;
}

static bool take_name(struct rf_recording *r, const struct rf_entry *entry)
{
    char *demangled = rf_demangle(*entry->text ? entry->text : "(unnamed)");
    const char *text = rf_arena_text(&r->arena, demangled);
    free(demangled);
    APPEND(r, names, text, *(const struct rf_name_entry *)entry->body);
    return text;
}

static bool is_known_id(uint32_t id, size_t count)
{
    return id > 0 && id < count;
}

static bool take_shape(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_shape_entry *shape = entry->body;
    if (!is_known_id(shape->name, r->names.count))
        return false;
    APPEND(r, shapes, .dimensions = *shape, .registers = RF_UNKNOWN,
           .static_shared_bytes = RF_UNKNOWN);
    return true;
}

static bool take_resources(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_resources_entry *resources = entry->body;
    if (!is_known_id(resources->shape, r->shapes.count))
        return false;
    r->shapes.items[resources->shape].registers = resources->registers;
    r->shapes.items[resources->shape].static_shared_bytes = resources->static_shared_bytes;
    return true;
}

static bool take_group(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_group_entry *group = entry->body;
    if (!is_known_id(group->shape, r->shapes.count))
        return false;
    r->shapes.items[group->shape].fingerprints += group->kind == RF_GROUP_BY_ARGUMENTS;
    APPEND(r, groups, .key = *group, .first_start_ns = UINT64_MAX);
    return true;
}

static bool take_range(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_range_entry *range = entry->body;
    if (range->parent >= r->ranges.count)
        return false;
    APPEND(r, ranges, range->is_selected, range->parent, rf_arena_text(&r->arena, entry->text), -1);
    return true;
}

static bool occupy(struct rf_recording *r, uint32_t device, enum rf_occupant occupant,
                   uint64_t start_ns, uint64_t end_ns)
{
    struct rf_timeline **timeline = &r->devices[device].timeline;
    if (!*timeline)
        *timeline = rf_timeline_new(r->window.opened_ns);
    return *timeline && rf_timeline_add(*timeline, occupant, start_ns, end_ns);
}

static bool add_to_cell(struct rf_recording *r, const struct rf_span_entry *span)
{
    const uint64_t duration_ns = span->end_ns - span->start_ns;
    const struct rf_duration_bin_key key = {span->group, span->range, span->device,
                                            rf_duration_step(duration_ns)};
    struct rf_recorded_group *group = &r->groups.items[span->group];
    struct rf_duration_bin *cell;
    HASH_FIND(hh, r->cells, &key, sizeof key, cell);
    if (!cell) {
        if (!(cell = rf_arena_alloc(&r->arena, sizeof *cell)))
            return false;
        *cell = (struct rf_duration_bin){.key = key, .next_of_group = group->cells};
        group->cells = cell;
        HASH_ADD(hh, r->cells, key, sizeof key, cell);
    }
    cell->launches++;
    cell->total_ns += duration_ns;
    group->traced_launches++;
    group->traced_s += 1e-9 * (double)duration_ns;
    if (span->start_ns < group->first_start_ns)
        group->first_start_ns = span->start_ns;
    return RF_WAS_ADDED(cell);
}

static bool take_span(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_span_entry *span = entry->body;
    if (span->group >= r->groups.count || span->range >= r->ranges.count ||
        span->device >= RF_MAX_DEVICES || span->start_ns == 0 || span->end_ns < span->start_ns)
        return false;
    if (span->group == 0)
        return occupy(r, span->device, RF_BY_COPY, span->start_ns, span->end_ns);
    enum rf_occupant occupant =
        rf_recording_keeps(r, span->group, span->range) ? RF_BY_KERNEL : RF_BY_FILTERED;
    if (rf_recording_name_of(r, span->group)->flags.communicates)
        occupant = RF_BY_COMMUNICATION;
    return add_to_cell(r, span) && occupy(r, span->device, occupant, span->start_ns, span->end_ns);
}

static bool take_count_begun(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_count_begun_entry *launch = entry->body;
    if (launch->group >= r->groups.count || launch->range >= r->ranges.count ||
        launch->device >= RF_MAX_DEVICES || !launch->group == !launch->graph || launch->set < 0 ||
        launch->set >= RF_MAX_SETS || (launch->graph && !rf_set_is_survey(launch->set)))
        return false;
    r->counting = (struct rf_counted_launch){.of = *launch, .group_count = r->groups.count};
    r->is_counting = true;
    r->counting_for_s = 0;
    r->is_overdue = false;
    return true;
}

static bool take_sample(struct rf_recording *r, const struct rf_entry *entry)
{
    const double *values = ((const struct rf_sample_entry *)entry->body)->values;
    struct rf_counted_launch *launch = &r->counting;
    const struct rf_metric_list *metrics = r->devices[launch->of.device].metrics;
    if (!r->is_counting || !metrics || launch->sample_count == launch->of.kernels)
        return false;
    if (!launch->samples)
        launch->samples = rf_arena_alloc(&r->arena, launch->of.kernels * sizeof *launch->samples);
    const size_t room = launch->of.set == RF_SURVEY_SET ? RF_MAX_METRICS : metrics->count;
    struct rf_counters counters = {rf_arena_alloc(&r->arena, room * sizeof *counters.items), 0};
    if (!launch->samples || !counters.items)
        return false;
    for (size_t i = 0; i < metrics->count; i++)
        if (rf_is_known(values[i]))
            counters.items[counters.count++] = (struct rf_counter){metrics->names[i], values[i]};
    launch->samples[launch->sample_count++] = (struct rf_sample){
        .counters = counters,
        .sets = launch->of.set == RF_REPLAY_SET ? RF_EVERY_SET : RF_SET_BIT(launch->of.set),
        .seconds = rf_counted_seconds(&counters),
        .device = launch->of.device};
    return true;
}

/* The launch takes its place in the timeline with the hardware's duration, or under the SASS set
 * with its survey's. The rest of the pause, on every card of the process, is rafter's doing. */
static bool add_pause(struct rf_recording *r, const struct rf_count_ended_entry *pause)
{
    double counted_s = 0;
    for (size_t i = 0; pause->is_valid && i < r->counting.sample_count; i++)
        counted_s += rf_known_or(r->counting.samples[i].seconds, 0);
    const struct rf_sample *survey = r->groups.items[r->counting.of.group].surveys;
    if (pause->was_launched && r->counting.of.set == RF_SASS_SET && survey)
        counted_s = rf_known_or(survey->seconds, 0);
    const uint64_t counted_ns =
        (uint64_t)llround(fmin(counted_s * 1e9, (double)(pause->end_ns - pause->start_ns)));
    bool is_added = counted_ns == 0 || occupy(r, r->counting.of.device, RF_BY_KERNEL,
                                              pause->end_ns - counted_ns, pause->end_ns);
    for (uint32_t device = 0; device < RF_MAX_DEVICES; device++)
        if (r->devices[device].card)
            is_added =
                is_added && occupy(r, device, RF_BY_COUNTING, pause->start_ns, pause->end_ns);
    return is_added;
}

static bool take_count_ended(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_count_ended_entry *ended = entry->body;
    if (ended->was_launched && !r->is_counting)
        return false;
    r->is_counting = false;
    if (!ended->is_valid)
        r->counting.sample_count = 0;
    if (ended->was_launched) {
        const struct rf_counted_launch *launch = &r->counting;
        APPEND(r, counted, launch->of, launch->group_count, launch->samples, launch->sample_count);
        struct rf_recorded_group *group = &r->groups.items[launch->of.group];
        if (launch->of.group && launch->sample_count > 0 && rf_set_is_survey(launch->of.set)) {
            launch->samples->next_survey = group->surveys;
            group->surveys = launch->samples;
        }
    }
    return ended->start_ns == 0 || ended->end_ns < ended->start_ns || add_pause(r, ended);
}

static bool take_uncounted(struct rf_recording *r, const struct rf_entry *entry)
{
    const struct rf_uncounted_entry *subject = entry->body;
    const char *reason = rf_arena_text(&r->arena, entry->text);
    if (subject->group >= r->groups.count)
        return false;
    if (subject->group)
        r->groups.items[subject->group].obstacle = reason;
    else if (!subject->graph)
        r->uncounted = reason;
    for (size_t i = 1; subject->graph && i < r->groups.count; i++)
        if (r->groups.items[i].key.graph == subject->graph)
            r->groups.items[i].obstacle = reason;
    return true;
}

static bool take_tally(struct rf_recording *r, const struct rf_entry *entry)
{
    r->tally = *(const struct rf_tally_entry *)entry->body;
    return true;
}

static bool take_window(struct rf_recording *r, const struct rf_entry *entry)
{
    r->window = *(const struct rf_window_entry *)entry->body;
    r->ranges.items[0].is_selected = r->window.keeps_unranged;
    return true;
}

static bool take_loss(struct rf_recording *r, const struct rf_entry *entry)
{
    rf_recording_add_loss(r, entry->text);
    return true;
}

static bool take_cupti(struct rf_recording *r, const struct rf_entry *entry)
{
    r->cupti = rf_arena_text(&r->arena, entry->text);
    return true;
}

static bool take_end(struct rf_recording *r, const struct rf_entry *entry)
{
    (void)entry;
    r->has_ended = true;
    return true;
}

static bool (*const takers[RF_ENTRY_TYPE_COUNT])(struct rf_recording *, const struct rf_entry *) = {
    [RF_ENTRY_HELLO] = take_hello,         [RF_ENTRY_CARD] = take_card,
    [RF_ENTRY_METRICS] = take_metrics,     [RF_ENTRY_NAME] = take_name,
    [RF_ENTRY_SHAPE] = take_shape,         [RF_ENTRY_RESOURCES] = take_resources,
    [RF_ENTRY_GROUP] = take_group,         [RF_ENTRY_RANGE] = take_range,
    [RF_ENTRY_SPAN] = take_span,           [RF_ENTRY_COUNT_BEGUN] = take_count_begun,
    [RF_ENTRY_SAMPLE] = take_sample,       [RF_ENTRY_COUNT_ENDED] = take_count_ended,
    [RF_ENTRY_UNCOUNTED] = take_uncounted, [RF_ENTRY_TALLY] = take_tally,
    [RF_ENTRY_WINDOW] = take_window,       [RF_ENTRY_LOSS] = take_loss,
    [RF_ENTRY_CUPTI] = take_cupti,         [RF_ENTRY_END] = take_end,
};

static enum rf_status take_entry(void *user, const struct rf_entry *entry, struct rf_error *err)
{
    struct rf_recording *r = user;
    if (takers[entry->type](r, entry))
        return RF_OK;
    return r->arena.exhausted ? RF_FAIL_NO_MEMORY(err)
                              : RF_FAIL(err, RF_ERR_INPUT, "an entry makes no sense");
}

void rf_recording_catch_up(struct rf_recording *recording)
{
    for (bool has_more = true; has_more && !recording->has_ended && !recording->is_abandoned;) {
        struct rf_error err;
        if (rf_journal_read(&recording->reader, take_entry, recording, &has_more, &err) == RF_OK)
            continue;
        rf_error_prefix(&err, "the rest of its journal could not be read");
        rf_recording_add_loss(recording, err.message);
        recording->is_abandoned = true;
    }
}
