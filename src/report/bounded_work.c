#include "report/bounded_work.h"

#include <stdlib.h>

#include "report/section.h"

static int busiest_first(const void *left, const void *right)
{
    const double a = ((const struct rf_bounded_work *)left)->busy_s;
    const double b = ((const struct rf_bounded_work *)right)->busy_s;
    return (a < b) - (a > b);
}

size_t rf_bounded_work_of(const struct rf_group *group, rf_path_set wanted,
                          struct rf_bounded_work out[RF_PIPE_COUNT])
{
    const struct rf_counts *counts = &group->counted;
    size_t count = 0;
    for (enum rf_pipe pipe = 0; pipe < RF_PIPE_COUNT; pipe++) {
        if (group->kernel->known_origin != RF_NO_ORIGIN ||
            !rf_counts_lack_ops_on(counts, group->seconds, pipe))
            continue;
        struct rf_bounded_work work = {RF_NO_PATH, RF_UNKNOWN, counts->busy_s[pipe]};
        bool is_wanted = false;
        for (int path = 0; path < RF_PATH_COUNT; path++) {
            if (rf_paths[path].pipe != pipe)
                continue;
            const double most = counts->ops_at_most[path] - rf_known_or(counts->work.ops[path], 0);
            work.path = pipe == RF_PIPE_TENSOR ? RF_NO_PATH : path;
            work.ops_at_most = fmax(work.ops_at_most, most);
            is_wanted |= most > 0 && (wanted & RF_PATH_BIT(path));
        }
        if (is_wanted || wanted == RF_ALL_PATHS)
            out[count++] = work;
    }
    qsort(out, count, sizeof *out, busiest_first);
    return count;
}

void rf_describe_bounded_work(struct rf_row row, const struct rf_bounded_work *work)
{
    rf_row_path(row, work->path);
    rf_row_number(row, "ops_at_most", work->ops_at_most);
    if (work->path == RF_NO_PATH) {
        rf_row_text(row, "path", "tensor");
        rf_row_text(row, "unit", "tensor");
    }
}

void rf_describe_survey(struct rf_row row, const struct rf_group *group,
                        const struct rf_verdict *verdict)
{
    if (!group->counted.is_surveyed)
        return;
    const struct rf_row bounds = rf_row_child(row, "ops_at_most_by_path");
    for (int path = 0; path < RF_PATH_COUNT; path++)
        rf_row_number(bounds, rf_paths[path].name, group->counted.ops_at_most[path]);
    if (verdict->caveat)
        rf_row_note(row, "%s", verdict->caveat);
}
