#include "report/chart.h"

#include <string.h>

static struct rf_chart_roof roof_of(struct rf_roof roof)
{
    const bool is_measured = roof.source == RF_FROM_PEAK || roof.source == RF_FROM_GEMM;
    return (struct rf_chart_roof){roof.per_s, RF_UNKNOWN, is_measured, false};
}

/* Before any kernel asks for it: a datasheet's main paths, and a bench run's sparse ones. */
static bool is_drawn(const struct rf_section *section, enum rf_path path)
{
    const struct rf_roof roof = section->roofs.ops[path];
    const bool is_benched = rf_run_has_own_measurements(section->run) &&
                            roof_of(roof).is_measured && rf_paths[rf_paths[path].dense].is_headline;
    return (rf_paths[path].is_headline || is_benched) && roof.per_s > 0 &&
           (section->options->paths & RF_PATH_BIT(path));
}

static bool are_same(const struct rf_chart_roof *a, const struct rf_chart_roof *b)
{
    return rf_known_or(a->per_s, 0) == rf_known_or(b->per_s, 0);
}

static bool has_same_roofs(const struct rf_chart *a, const struct rf_chart *b)
{
    bool is_same = strcmp(a->title, b->title) == 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        is_same &= !rf_paths[path].is_headline || are_same(&a->paths[path], &b->paths[path]);
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        is_same &= are_same(&a->levels[level], &b->levels[level]);
    return is_same;
}

struct rf_chart *rf_chart_of(const struct rf_section *section)
{
    const struct rf_roofs *roofs = &section->roofs;
    const char *name = section->run->devices[section->device].name;
    struct rf_chart chart = {0};
    if (roofs->spec.basis != RF_SPEC_NONE && (section->options->gpu || !*name))
        name = roofs->spec.name;
    RF_COPY(chart.title, *name ? name : "A card that is not named");
    for (int path = 0; path < RF_PATH_COUNT; path++)
        chart.paths[path] = roof_of(
            is_drawn(section, path) ? roofs->ops[path] : (struct rf_roof){RF_UNKNOWN, RF_NO_ROOF});
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        chart.levels[level] = roof_of(roofs->bytes[level]);

    struct rf_document *document = section->document;
    for (size_t i = 0; i < document->chart_count; i++)
        if (has_same_roofs(&document->charts[i], &chart))
            return &document->charts[i];
    return rf_document_chart(document, &chart);
}

void rf_chart_plot(const struct rf_section *section, struct rf_chart *chart,
                   const struct rf_point *point, enum rf_path path)
{
    struct rf_arena *arena = &section->document->arena;
    const char *kernel = chart ? rf_document_text(arena, point->kernel) : NULL;
    struct rf_point *points =
        kernel ? rf_arena_regrow(arena, chart->points, chart->point_count, sizeof *point) : NULL;
    if (!points)
        return;
    chart->points = points;
    points[chart->point_count] = *point;
    points[chart->point_count++].kernel = kernel;
    if (path == RF_NO_PATH)
        return;
    if (!rf_is_known(chart->paths[path].per_s))
        chart->paths[path] = roof_of(section->roofs.ops[path]);
    chart->paths[path].is_used = true;
}
