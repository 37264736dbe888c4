#include "render/plot.h"

#include <stdlib.h>

#include "render/cell.h"

const char *const rf_level_titles[RF_COUNTED_LEVELS] = {"DRAM", "L2", "L1"};

static struct rf_point on_log_axes(struct rf_point p)
{
    double *const figures[] = {&p.seconds,
                               &p.ops_per_s,
                               &p.bytes_per_s,
                               &p.intensities[RF_DRAM],
                               &p.intensities[RF_L2],
                               &p.intensities[RF_L1],
                               &p.before_ops_per_s,
                               &p.before_bytes_per_s,
                               &p.before_intensity};
    for (size_t i = 0; i < RF_COUNT(figures); i++)
        if (!isfinite(log10(*figures[i])))
            *figures[i] = RF_UNKNOWN;
    return p;
}

static bool can_be_drawn(const struct rf_point *p)
{
    if (!rf_is_known(p->ops_per_s))
        return rf_is_known(p->bytes_per_s);
    return rf_is_known(
        fmax(p->intensities[RF_DRAM], fmax(p->intensities[RF_L2], p->intensities[RF_L1])));
}

static int by_time(const void *left, const void *right)
{
    const struct rf_point *a = left;
    const struct rf_point *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? 1 : -1;
    return a->row < b->row ? -1 : 1;
}

/* Unknown values change nothing. */
static void include(struct rf_axis *axis, double value)
{
    const double margin = 0.12;
    axis->least = fmin(axis->least, floor(2 * (log10(value) - margin)) / 2);
    axis->most = fmax(axis->most, ceil(2 * (log10(value) + margin)) / 2);
}

static void include_roofs(struct rf_plot *plot)
{
    const double dram = plot->chart->levels[RF_DRAM].per_s;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        const double roof = plot->chart->paths[path].per_s;
        plot->highest_roof = fmax(plot->highest_roof, roof);
        include(&plot->ops_per_s, roof);
        include(&plot->ops_per_s, roof / 2);
        include(&plot->ops_per_s, plot->chart->paths[path].before_per_s);
        include(&plot->intensity, roof / dram / 2);
        include(&plot->intensity, roof / dram * 3);
    }
    include(&plot->bytes_per_s, dram);
    include(&plot->bytes_per_s, dram / 10);
}

/* A few brief kernels with next to no work would squeeze all the others into a corner. */
static void include_points(struct rf_plot *plot)
{
    const size_t always_included = 12;
    const double share_included = 0.995;
    double all_s = 0;
    for (size_t i = 0; i < plot->point_count; i++)
        all_s += plot->points[i].seconds;
    double included_s = 0;
    for (size_t i = 0; i < plot->point_count; i++) {
        const struct rf_point *p = &plot->points[i];
        if (i >= always_included && included_s >= share_included * all_s)
            break;
        included_s += p->seconds;
        if (!rf_is_known(p->ops_per_s)) {
            include(&plot->bytes_per_s, p->bytes_per_s);
            include(&plot->bytes_per_s, p->before_bytes_per_s);
            continue;
        }
        include(&plot->intensity, p->intensities[RF_DRAM]);
        include(&plot->intensity, p->before_intensity);
        include(&plot->ops_per_s, p->ops_per_s);
        include(&plot->ops_per_s, p->before_ops_per_s);
    }
}

static void settle(struct rf_axis *axis, double least, double most)
{
    axis->least = fmin(fmax(rf_known_or(axis->least, least), least), most - 1);
    axis->most = fmax(fmin(rf_known_or(axis->most, most), most), axis->least + 1);
}

enum rf_status rf_plot_build(const struct rf_chart *chart, struct rf_plot *out,
                             struct rf_error *err)
{
    const struct rf_axis none = {RF_UNKNOWN, RF_UNKNOWN};
    *out = (struct rf_plot){.chart = chart,
                            .left_out = chart->withheld_count,
                            .points = calloc(chart->point_count + 1, sizeof *out->points),
                            .intensity = none,
                            .ops_per_s = none,
                            .bytes_per_s = none,
                            .highest_roof = RF_UNKNOWN};
    RF_NEED_MEMORY(out->points, err);
    for (size_t i = 0; i < chart->point_count; i++) {
        const struct rf_point point = on_log_axes(chart->points[i]);
        if (!can_be_drawn(&point) || !rf_is_known(point.seconds)) {
            out->left_out++;
            continue;
        }
        out->points[out->point_count++] = point;
        out->predicted_count += point.is_predicted;
        out->stream_count += !rf_is_known(point.ops_per_s);
    }
    qsort(out->points, out->point_count, sizeof *out->points, by_time);
    include_roofs(out);
    include_points(out);
    out->has_roofline = rf_is_known(out->highest_roof) || out->point_count > out->stream_count;
    settle(&out->intensity, -4, 6);
    settle(&out->ops_per_s, 3, 18);
    settle(&out->bytes_per_s, 6, 15);
    return RF_OK;
}

void rf_tick_text(int power, char *out, size_t size)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    const int prefix = power < 3 ? 0 : power / 3;
    rf_format(out, size, "%g%s", pow(10, power - 3 * prefix), prefixes[prefix]);
}

void rf_roof_text(double per_s, enum rf_path path, char *out)
{
    if (path == RF_NO_PATH)
        rf_number_format(RF_CELL_BYTES_PER_S, per_s, "", out);
    else
        rf_number_format(RF_CELL_OPS_PER_S, per_s, rf_paths[path].precision, out);
}
