#include "profile/journal_totals.h"

#include "base/demangle.h"
#include "catalog/counted_work.h"

/* Appends to one of its lists. False when memory is exhausted. */
#define APPEND(r, items, count, ...) \
    RF_PUSH(&(r)->arena, (r)->items, (r)->count, (__typeof__(*(r)->items)){__VA_ARGS__})

static bool add_blanks(struct rf_recording *r)
{
    return APPEND(r, names, name_count, 0) &&
           APPEND(r, shapes, shape_count, .registers = RF_UNKNOWN) &&
           APPEND(r, groups, group_count, .obstacle = NULL) &&
           APPEND(r, ranges, range_count, .is_selected = true, .scope = -1);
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
    HASH_CLEAR(hh, recording->bins);
    rf_arena_free(&recording->arena);
    free(recording);
}

void rf_recording_add_loss(struct rf_recording *recording, const char *format, ...)
{
    char text[sizeof recording->losses];
    RF_FORMAT_ARGUMENTS(text, format);
    if (!strstr(recording->losses, text))
        RF_APPEND(recording->losses, "; ", text);
}

const struct rf_recorded_name *rf_recording_name_of(const struct rf_recording *r, uint32_t group)
{
    return &r->names[r->shapes[r->groups[group].key.shape].dimensions.name];
}

bool rf_recording_has_same_model(const struct rf_recording *r, uint32_t a, uint32_t b)
{
    const struct rf_card_entry *first = r->devices[a].card;
    const struct rf_card_entry *second = r->devices[b].card;
    return a == b || (first && second && strcmp(first->device.name, second->device.name) == 0);
}

bool rf_recording_keeps(const struct rf_recording *r, uint32_t group, uint32_t range)
{
    return rf_recording_name_of(r, group)->flags.is_selected && r->ranges[range].is_selected;
}

struct rf_phrase rf_recording_describe_count(const struct rf_recording *r)
{
    const struct rf_count_begun_entry *launch = &r->counting.of;
    if (launch->group)
        return rf_phrase("%.200s", rf_recording_name_of(r, launch->group)->text);
    uint32_t node = 1;
    while (node < r->group_count && r->groups[node].key.graph != launch->graph)
        node++;
    return rf_phrase("a graph of %u kernels, among them %.200s", launch->kernels,
                     node < r->group_count ? rf_recording_name_of(r, node)->text
                                           : "none that is known");
}

/* Each of these returns false for an entry that makes no sense, or when memory is exhausted. */

static bool take_card(struct rf_recording *r, const struct rf_card_entry *card)
{
    if (!(card->device.index >= 0 && card->device.index < RF_MAX_DEVICES))
        return false;
    struct rf_recorded_device *device = &r->devices[(int)card->device.index];
    void *room = device->card ? (void *)device->card : rf_arena_alloc(&r->arena, sizeof *card);
    device->card = room ? memcpy(room, card, sizeof *card) : NULL;
    return room;
}

static bool take_metrics(struct rf_recording *r, const struct rf_metrics_entry *list)
{
    void *room = rf_arena_alloc(&r->arena, sizeof list->metrics);
    if (!room || list->device >= RF_MAX_DEVICES || list->metrics.count > RF_MAX_METRICS)
        return false;
    r->devices[list->device].metrics = memcpy(room, &list->metrics, sizeof list->metrics);
    return true;
}

static bool take_name(struct rf_recording *r, const struct rf_name_entry *flags, const char *symbol)
{
    char *demangled = rf_demangle(*symbol ? symbol : "(unnamed)");
    const char *text = rf_arena_text(&r->arena, demangled);
    free(demangled);
    return APPEND(r, names, name_count, text, *flags) && text;
}

static bool is_known_id(uint32_t id, size_t count)
{
    return id > 0 && id < count;
}

static bool take_shape(struct rf_recording *r, const struct rf_shape_entry *shape)
{
    return is_known_id(shape->name, r->name_count) &&
           APPEND(r, shapes, shape_count, .dimensions = *shape, .registers = RF_UNKNOWN,
                  .static_shared_bytes = RF_UNKNOWN);
}

static bool take_resources(struct rf_recording *r, const struct rf_resources_entry *resources)
{
    if (!is_known_id(resources->shape, r->shape_count))
        return false;
    r->shapes[resources->shape].registers = resources->registers;
    r->shapes[resources->shape].static_shared_bytes = resources->static_shared_bytes;
    return true;
}

static bool take_group(struct rf_recording *r, const struct rf_group_entry *group)
{
    if (!is_known_id(group->shape, r->shape_count))
        return false;
    r->shapes[group->shape].fingerprints += group->kind == RF_GROUP_BY_ARGUMENTS;
    return APPEND(r, groups, group_count, .key = *group, .first_start_ns = UINT64_MAX);
}

static bool take_range(struct rf_recording *r, const struct rf_range_entry *range, const char *name)
{
    return range->parent < r->range_count &&
           APPEND(r, ranges, range_count, range->is_selected, range->parent,
                  rf_arena_text(&r->arena, name), -1);
}

static bool occupy(struct rf_recording *r, uint32_t device, enum rf_occupant occupant,
                   uint64_t start_ns, uint64_t end_ns)
{
    struct rf_timeline **timeline = &r->devices[device].timeline;
    if (!*timeline)
        *timeline = rf_timeline_new(&r->arena, r->window.opened_ns);
    return *timeline && rf_timeline_add(*timeline, occupant, start_ns, end_ns);
}

static bool add_to_bin(struct rf_recording *r, const struct rf_span_entry *span)
{
    const uint64_t duration_ns = span->end_ns - span->start_ns;
    const struct rf_duration_bin_key key = {span->group, span->range, span->device,
                                            rf_duration_step(duration_ns)};
    struct rf_recorded_group *group = &r->groups[span->group];
    struct rf_duration_bin *bin = RF_ITEM_FOR(&r->arena, r->bins, &key, sizeof key);
    if (!bin)
        return false;
    if (bin->launches++ == 0) {
        bin->key = key;
        bin->next_of_group = group->bins;
        group->bins = bin;
    }
    bin->total_ns += duration_ns;
    group->traced_launches++;
    group->traced_s += 1e-9 * (double)duration_ns;
    if (span->start_ns < group->first_start_ns)
        group->first_start_ns = span->start_ns;
    return true;
}

static bool take_span(struct rf_recording *r, const struct rf_span_entry *span)
{
    if (span->group >= r->group_count || span->range >= r->range_count ||
        span->device >= RF_MAX_DEVICES || span->start_ns == 0 || span->end_ns < span->start_ns)
        return false;
    if (span->group == 0)
        return occupy(r, span->device, RF_BY_COPY, span->start_ns, span->end_ns);
    enum rf_occupant occupant =
        rf_recording_keeps(r, span->group, span->range) ? RF_BY_KERNEL : RF_BY_FILTERED;
    if (rf_recording_name_of(r, span->group)->flags.communicates)
        occupant = RF_BY_COMMUNICATION;
    return add_to_bin(r, span) && occupy(r, span->device, occupant, span->start_ns, span->end_ns);
}

static bool take_count_begun(struct rf_recording *r, const struct rf_count_begun_entry *launch)
{
    if (launch->group >= r->group_count || launch->range >= r->range_count ||
        launch->device >= RF_MAX_DEVICES || !launch->group == !launch->graph || launch->set < 0 ||
        launch->set >= RF_MAX_SETS || (launch->graph && !rf_set_is_survey(launch->set)))
        return false;
    r->counting = (struct rf_counted_launch){.of = *launch, .group_count = r->group_count};
    r->is_counting = true;
    r->counting_for_s = 0;
    r->is_overdue = false;
    return true;
}

static bool take_sample(struct rf_recording *r, const struct rf_sample_entry *sample)
{
    const double *values = sample->values;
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
    const struct rf_sample *survey = r->groups[r->counting.of.group].surveys;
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

static bool take_count_ended(struct rf_recording *r, const struct rf_count_ended_entry *ended)
{
    if (ended->was_launched && !r->is_counting)
        return false;
    r->is_counting = false;
    if (!ended->is_valid)
        r->counting.sample_count = 0;
    if (ended->was_launched) {
        const struct rf_counted_launch *launch = &r->counting;
        if (!RF_PUSH(&r->arena, r->counted, r->counted_count, *launch))
            return false;
        struct rf_recorded_group *group = &r->groups[launch->of.group];
        if (launch->of.group && launch->sample_count > 0 && rf_set_is_survey(launch->of.set)) {
            launch->samples->next_survey = group->surveys;
            group->surveys = launch->samples;
        }
    }
    return ended->start_ns == 0 || ended->end_ns < ended->start_ns || add_pause(r, ended);
}

static bool take_uncounted(struct rf_recording *r, const struct rf_uncounted_entry *subject,
                           const char *text)
{
    const char *reason = rf_arena_text(&r->arena, text);
    if (subject->group >= r->group_count)
        return false;
    if (subject->group)
        r->groups[subject->group].obstacle = reason;
    else if (!subject->graph)
        r->uncounted = reason;
    for (size_t i = 1; subject->graph && i < r->group_count; i++)
        if (r->groups[i].key.graph == subject->graph)
            r->groups[i].obstacle = reason;
    return true;
}

static bool take(void *recording, const struct rf_entry *entry)
{
    struct rf_recording *r = recording;
    switch (entry->type) {
    case RF_ENTRY_CARD:
        return take_card(r, entry->body);
    case RF_ENTRY_METRICS:
        return take_metrics(r, entry->body);
    case RF_ENTRY_NAME:
        return take_name(r, entry->body, entry->text);
    case RF_ENTRY_SHAPE:
        return take_shape(r, entry->body);
    case RF_ENTRY_RESOURCES:
        return take_resources(r, entry->body);
    case RF_ENTRY_GROUP:
        return take_group(r, entry->body);
    case RF_ENTRY_RANGE:
        return take_range(r, entry->body, entry->text);
    case RF_ENTRY_SPAN:
        return take_span(r, entry->body);
    case RF_ENTRY_COUNT_BEGUN:
        return take_count_begun(r, entry->body);
    case RF_ENTRY_SAMPLE:
        return take_sample(r, entry->body);
    case RF_ENTRY_COUNT_ENDED:
        return take_count_ended(r, entry->body);
    case RF_ENTRY_UNCOUNTED:
        return take_uncounted(r, entry->body, entry->text);
    case RF_ENTRY_HELLO:
        r->hello = *(const struct rf_hello_entry *)entry->body;
        r->command = rf_arena_text(&r->arena, entry->text);
        return true;
    case RF_ENTRY_TALLY:
        r->tally = *(const struct rf_tally_entry *)entry->body;
        return true;
    case RF_ENTRY_WINDOW:
        r->window = *(const struct rf_window_entry *)entry->body;
        r->ranges[0].is_selected = r->window.keeps_unranged;
        return true;
    case RF_ENTRY_LOSS:
        rf_recording_add_loss(r, "%s", entry->text);
        return true;
    case RF_ENTRY_CUPTI:
        r->cupti = rf_arena_text(&r->arena, entry->text);
        return true;
    case RF_ENTRY_END:
        r->has_ended = true;
        return true;
    default:
        return false;
    }
}

void rf_recording_catch_up(struct rf_recording *recording)
{
    for (bool has_more = true; has_more && !recording->has_ended && !recording->is_abandoned;) {
        struct rf_error err;
        if (rf_journal_read(&recording->reader, take, recording, &has_more, &err) == RF_OK)
            continue;
        rf_recording_add_loss(recording, "the rest of its journal could not be read: %s",
                              recording->arena.exhausted ? "out of host memory" : err.message);
        recording->is_abandoned = true;
    }
}
