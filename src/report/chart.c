/* Puts a card's roofs, and points under them, in a document's charts. */

#include "report/section.h"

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
    struct rf_chart chart = {.is_of_roofs = rf_run_has_own_measurements(section->run)};
    if (roofs->spec.basis != RF_SPEC_NONE && (section->options->gpu || !*name))
        name = roofs->spec.name;
    RF_COPY(chart.title, *name ? name : "A card that is not named");
    for (int path = 0; path < RF_PATH_COUNT; path++)
        chart.paths[path] = roof_of(
            is_drawn(section, path) ? roofs->ops[path] : (struct rf_roof){RF_UNKNOWN, RF_NO_ROOF});
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        chart.levels[level] = roof_of(roofs->bytes[level]);

    struct rf_document *document = section->document;
    RF_EACH (earlier, document->charts, document->chart_count) {
        if (has_same_roofs(earlier, &chart)) {
            earlier->is_of_roofs |= chart.is_of_roofs;
            return earlier;
        }
    }
    return rf_document_chart(document, &chart);
}

static double on_log_axis(double figure)
{
    return isfinite(log10(figure)) ? figure : RF_UNKNOWN;
}

static struct rf_point on_log_axes(struct rf_point p)
{
    p.seconds = on_log_axis(p.seconds);
    p.ops_per_s = on_log_axis(p.ops_per_s);
    p.bytes_per_s = on_log_axis(p.bytes_per_s);
    RF_EACH (intensity, p.intensities, RF_COUNTED_LEVELS)
        *intensity = on_log_axis(*intensity);
    return p;
}

/* Most points have not moved, and share one. */
static const struct rf_former_point *keep_former(struct rf_arena *arena, const struct rf_point *now)
{
    static const struct rf_former_point nowhere = {RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN, RF_NO_PATH,
                                                   NULL};
    struct rf_former_point *kept = now->before ? rf_arena_alloc(arena, sizeof *kept) : NULL;
    if (!kept)
        return &nowhere;
    kept->ops_per_s = on_log_axis(now->before->ops_per_s);
    kept->bytes_per_s = on_log_axis(now->before->bytes_per_s);
    kept->intensity = on_log_axis(now->before->intensity);
    kept->path = rf_is_known(kept->ops_per_s + now->ops_per_s) ? now->before->path : RF_NO_PATH;
    kept->kernel = now->before->kernel ? rf_document_text(arena, now->before->kernel) : NULL;
    return kept;
}

static bool can_be_drawn(const struct rf_point *p)
{
    const double *levels = p->intensities;
    const double intensity = fmax(levels[RF_DRAM], fmax(levels[RF_L2], levels[RF_L1]));
    return rf_is_known(p->seconds) &&
           rf_is_known(rf_is_known(p->ops_per_s) ? intensity : p->bytes_per_s);
}

static void use_roof(const struct rf_section *section, struct rf_chart *chart, enum rf_path path)
{
    if (path == RF_NO_PATH)
        return;
    if (!rf_is_known(chart->paths[path].per_s))
        chart->paths[path] = roof_of(section->roofs.ops[path]);
    chart->paths[path].is_used = true;
}

void rf_chart_plot(const struct rf_section *section, struct rf_chart *chart, struct rf_point point,
                   enum rf_path path)
{
    struct rf_arena *arena = &section->document->arena;
    point = on_log_axes(point);
    point.kernel = chart ? rf_document_text(arena, point.kernel) : NULL;
    if (!point.kernel)
        return;
    point.before = keep_former(arena, &point);
    use_roof(section, chart, path);
    use_roof(section, chart, point.before->path);
    if (can_be_drawn(&point))
        RF_REPUSH(arena, chart->points, chart->point_count, point);
    else
        chart->left_out_count++;
}

static int by_time(const void *left, const void *right)
{
    const struct rf_point *a = left;
    const struct rf_point *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? 1 : -1;
    return a->row < b->row ? -1 : 1;
}

static void drop_unused_roofs(struct rf_chart *chart)
{
    rf_path_set used = 0;
    RF_EACH (point, chart->points, chart->point_count) {
        used |= point->path == RF_NO_PATH ? 0 : RF_PATH_BIT(point->path);
        used |= point->before->path == RF_NO_PATH ? 0 : RF_PATH_BIT(point->before->path);
    }
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (!(used & RF_PATH_BIT(path)))
            chart->paths[path] = roof_of((struct rf_roof){RF_UNKNOWN, RF_NO_ROOF});
}

void rf_charts_finish(struct rf_document *document)
{
    RF_EACH (chart, document->charts, document->chart_count) {
        if (chart->point_count > 1)
            qsort(chart->points, chart->point_count, sizeof *chart->points, by_time);
        if (chart->is_of_operators)
            drop_unused_roofs(chart);
    }
}
