/* Kernel time by NVTX range. A range includes those within it. */
#include <string.h>

#include "base/hash_table.h"
#include "report/profile/tables.h"

enum { MOST_SHOWN = 20 };

static const struct rf_old_column view[] = {
    {"range", "Range", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    {"launches", "Launches", RF_CELL_COUNT},
    {"seconds", "Time", RF_CELL_SECONDS},
    {"pct_of_time", "Share", RF_CELL_PERCENT},
    {"ops", "Operations", RF_CELL_AMOUNT},
    {"dram_bytes", "DRAM", RF_CELL_BYTES},
    {"pct_of_roof", "Of roof", RF_CELL_PERCENT},
    {"headroom_s", "Headroom", RF_CELL_SECONDS},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "ranges",
    .title = "Kernels by NVTX range",
    .csv_header = "range,launches,seconds,pct_of_time,judged_s,ops,dram_bytes,pct_of_roof,headroom_"
                  "s,run,notes",
    .old_view = view,
};

struct range {
    UT_hash_handle hh;
    double launches;
    double seconds;
    double judged_s; /* the rest are sums over these kernels */
    double ops;
    bool lacks_ops;
    double dram_bytes;
    double floor_s;
    double headroom_s;
    char path[];
};

struct ranges {
    struct rf_arena arena;
    struct range *table;
};

static struct range *range_named(struct ranges *ranges, const char *path, size_t length)
{
    struct range *range;
    HASH_FIND(hh, ranges->table, path, length, range);
    if (range || !(range = rf_arena_alloc(&ranges->arena, sizeof *range + length + 1)))
        return range;
    memcpy(range->path, path, length);
    HASH_ADD_KEYPTR(hh, ranges->table, range->path, length, range);
    ranges->arena.exhausted |= !RF_WAS_ADDED(range);
    return range;
}

static void add_share(struct range *range, const struct rf_group *group,
                      const struct rf_verdict *verdict, double launches, double seconds)
{
    range->launches += launches;
    range->seconds += seconds;
    if (!verdict->bound)
        return;
    const double share = launches / group->launches;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (!(verdict->upper_bounds & RF_PATH_BIT(path)))
            range->ops += share * rf_known_or(rf_group_ops(group, path, NULL), 0);
    range->lacks_ops |= rf_group_lacks_ops(group);
    range->judged_s += seconds;
    range->dram_bytes += share * rf_group_bytes(group, RF_DRAM, NULL);
    range->floor_s += share * verdict->floor_s;
    range->headroom_s += fmax(seconds - share * verdict->floor_s, 0);
}

static void add_kernel(struct ranges *ranges, const struct rf_group *group,
                       const struct rf_roofs *roofs)
{
    const struct rf_kernel *k = group->kernel;
    const struct rf_verdict verdict = rf_judge(group, roofs);
    for (size_t i = 0; i < k->range_seconds.count; i++) {
        const char *path = k->range_seconds.items[i].name;
        const double launches = rf_counters_get(&k->range_launches, path);
        for (const char *end = path; *end;) {
            const char *separator = strstr(end + 1, RF_RANGE_SEPARATOR);
            end = separator ? separator : strchr(end, '\0');
            struct range *range = range_named(ranges, path, (size_t)(end - path));
            if (range)
                add_share(range, group, &verdict, launches, k->range_seconds.items[i].value);
        }
    }
}

static int by_time(const struct range *a, const struct range *b)
{
    return a->seconds == b->seconds ? strcmp(a->path, b->path) : (a->seconds < b->seconds ? 1 : -1);
}

static void add_row(const struct rf_section *section, const struct range *range, double all_s,
                    bool is_shown)
{
    const struct rf_row row = rf_section_row(section, &layout);
    rf_row_text(row, "range", range->path);
    rf_row_number(row, "launches", range->launches);
    rf_row_number(row, "seconds", range->seconds);
    rf_row_number(row, "pct_of_time", rf_percent(range->seconds, all_s));
    if (!is_shown)
        rf_row_hide(row);
    if (range->judged_s == 0)
        return;
    rf_row_number(row, "judged_s", range->judged_s);
    rf_row_number(row, "ops", range->lacks_ops && range->ops == 0 ? RF_UNKNOWN : range->ops);
    rf_row_number(row, "dram_bytes", range->dram_bytes);
    rf_row_number(row, "pct_of_roof", rf_percent(range->floor_s, range->judged_s));
    rf_row_number(row, "headroom_s", range->headroom_s);
    if (range->lacks_ops && range->ops > 0)
        rf_row_note(row, "some of its kernels' operations were not counted, so there were more");
    if (range->judged_s < 0.99 * range->seconds)
        rf_row_note(row, "its work and roof leave out kernels that have no verdict");
}

enum rf_status rf_add_ranges(const struct rf_section *section, const struct rf_groups *groups,
                             const struct rf_roofs *roofs, struct rf_error *err)
{
    const struct rf_run *run = section->run;
    struct ranges ranges = {0};
    for (size_t i = 0; i < run->kernel_count; i++) {
        if (run->kernels[i].range_seconds.count == 0)
            continue;
        const struct rf_group group = rf_group_of(section->plans, run, i);
        add_kernel(&ranges, &group, &roofs[group.kernel->device]);
    }
    HASH_SORT(ranges.table, by_time);
    rf_document_table(section->document, &layout);
    const double all_s = rf_groups_seconds(groups, -1);
    size_t position = 0;
    for (const struct range *range = ranges.table; range; range = range->hh.next)
        add_row(section, range, all_s, position++ < MOST_SHOWN);

    const bool is_whole = !ranges.arena.exhausted;
    HASH_CLEAR(hh, ranges.table);
    rf_arena_free(&ranges.arena);
    return is_whole ? RF_OK : RF_FAIL_NO_MEMORY(err);
}
