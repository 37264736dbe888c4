/* A start cannot be told from an end when it is recorded, so the watch runs from any record until
 * the program reads that event, or waits after an even number of them. Three things show that what
 * it times is no autotuner's candidate: many different kernels, events that are never read, and a
 * kernel that is timed on and on. */
#include "inject/count_policy.h"

enum {
    MOST_SHAPES_OF_A_CANDIDATE = 16,
    FEW_SHAPES = 3,
    MOST_GROUPS = 64,
    MOST_WAITS = 8,
    MOST_DISCARDED = 8,
    MOST_LAUNCHES_UNREAD = 20000,
    MOST_SECONDS_OF_A_CANDIDATE = 10,
};

struct event {
    UT_hash_handle hh;
    CUevent handle;
    bool is_unread;
};

static struct event *events;

static struct {
    bool is_running;
    CUevent last_recorded;
    unsigned records; /* since it was last stopped */
    /* Since the last reading. */
    unsigned discarded; /* records that nobody read */
    unsigned launches_unread;
    /* Since the last record. */
    unsigned waits;
    struct rf_launch_group *groups[MOST_GROUPS];
    unsigned group_count;
    unsigned shape_count;
} watch;

static struct event *find(CUevent handle)
{
    struct event *event;
    HASH_FIND_PTR(events, &handle, event);
    return event;
}

void rf_stopwatch_created(CUevent handle)
{
    struct event *event = find(handle) ? NULL : calloc(1, sizeof *event);
    if (!event)
        return;
    event->handle = handle;
    HASH_ADD_PTR(events, handle, event);
    if (!RF_WAS_ADDED(event))
        free(event);
}

void rf_stopwatch_destroyed(CUevent handle)
{
    struct event *event = find(handle);
    if (!event)
        return;
    watch.discarded += event->is_unread && watch.discarded < MOST_DISCARDED;
    HASH_DEL(events, event);
    free(event);
}

bool rf_stopwatch_knows(CUevent event)
{
    return find(event) != NULL;
}

void rf_stopwatch_recorded(CUevent handle)
{
    struct event *event = find(handle);
    if (!event)
        return;
    watch.discarded += event->is_unread && watch.discarded < MOST_DISCARDED;
    event->is_unread = true;
    watch.is_running =
        watch.discarded < MOST_DISCARDED && watch.launches_unread < MOST_LAUNCHES_UNREAD;
    watch.last_recorded = handle;
    watch.records++;
    watch.waits = watch.group_count = watch.shape_count = 0;
}

static void stop(void)
{
    watch.is_running = false;
    watch.records = 0;
}

void rf_stopwatch_read(CUevent start, CUevent end)
{
    struct event *const both[] = {find(start), find(end)};
    for (size_t i = 0; i < RF_COUNT(both); i++)
        if (both[i])
            both[i]->is_unread = false;
    watch.discarded = watch.launches_unread = 0;
    if (end == watch.last_recorded)
        stop();
}

void rf_stopwatch_waited(void)
{
    if (watch.records % 2 == 0 || (watch.is_running && ++watch.waits >= MOST_WAITS))
        stop();
}

static void note_second(struct rf_launch_group *group)
{
    const uint32_t second = (uint32_t)rf_now_s();
    group->seconds_timed += second != group->last_second_timed;
    group->last_second_timed = second;
    group->is_routine |= group->seconds_timed > MOST_SECONDS_OF_A_CANDIDATE;
}

/* A candidate that takes a seed has many groups too, but of few shapes. */
static bool is_whole_step(void)
{
    return watch.shape_count > MOST_SHAPES_OF_A_CANDIDATE ||
           (watch.group_count == MOST_GROUPS && watch.shape_count > FEW_SHAPES);
}

static void note_group(struct rf_launch_group *group)
{
    bool is_new_shape = true;
    for (unsigned i = 0; i < watch.group_count; i++) {
        if (watch.groups[i] == group)
            return;
        is_new_shape &= watch.groups[i]->shape != group->shape;
    }
    if (watch.group_count == MOST_GROUPS)
        return;
    note_second(group);
    watch.groups[watch.group_count++] = group;
    watch.shape_count += is_new_shape;
    if (!is_whole_step())
        return;
    /* Its first kernels too may be counted next time. */
    for (unsigned i = 0; i < watch.group_count; i++)
        watch.groups[i]->is_routine = true;
    watch.is_running = false;
}

void rf_stopwatch_launched(struct rf_launch_group *group)
{
    if (watch.is_running && ++watch.launches_unread >= MOST_LAUNCHES_UNREAD)
        stop();
    if (watch.is_running && group)
        note_group(group);
}

bool rf_stopwatch_is_timing(const struct rf_launch_group *group)
{
    return watch.is_running && !(group && group->is_routine);
}
