#include "api/outputs/overwriting.h"

#include "run/same_card.h"

static bool is_from(const struct rf_run *run, const char *source)
{
    return strcmp(run->source, source) == 0;
}

static bool is_measurement(const struct rf_run *run)
{
    return is_from(run, "bench") || is_from(run, "profile");
}

bool rf_is_measured_by(const struct rf_request *request, const struct rf_run *run)
{
    return is_from(run, request->command->about.name) && is_measurement(run);
}

size_t rf_result_count(const struct rf_run *run)
{
    size_t count = 0;
    const bool is_bench = is_from(run, "bench");
    for (size_t i = 0; i < run->measurement_count && !rf_run_has_wall_time(run); i++)
        count += run->measurements[i].outcome == RF_MEASURED;
    for (size_t i = 0; i < run->kernel_count && !is_bench; i++)
        count += !rf_run_has_wall_time(run) || !run->kernels[i].is_probe;
    return count;
}

/* An empty run still takes the name where a stale one would mislead: it would pass a dead card, or
 * stand for a job that succeeded and used CUDA, though none of its kernels was kept. */
static bool is_news(const struct rf_request *request, const struct rf_run *earlier,
                    const struct rf_run *run)
{
    bool has_used_cuda = false;
    for (size_t i = 0; i < run->process_count; i++)
        has_used_cuda |= rf_is_known(run->processes[i].launches);
    return is_from(run, "bench") ||
           (has_used_cuda && request->program->exit_status == 0 && is_from(earlier, run->source));
}

static bool is_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* A load is held on whichever shape won. */
static bool is_repeated(const struct rf_run *earlier, const struct rf_measurement *m,
                        const struct rf_run *run)
{
    const struct rf_device *card = &earlier->devices[m->device];
    RF_EACH (again, run->measurements, run->measurement_count)
        if (again->outcome == RF_MEASURED && strcmp(again->name, m->name) == 0 &&
            strcmp(again->conditions.operands, m->conditions.operands) == 0 &&
            (m->rung == RF_RUNG_SUSTAINED ? rf_load_is_as_long(again->held_s, m->held_s)
                                          : is_same_text(again->shape, m->shape)) &&
            rf_cards_compare(&run->devices[again->device], card) == 0 &&
            strcmp(run->devices[again->device].name, card->name) == 0)
            return true;
    return false;
}

/* A fault may not come again, so its record is never covered. */
static bool covers_bench(const struct rf_run *earlier, const struct rf_run *run)
{
    RF_EACH (card, earlier->devices, earlier->device_count)
        if (card->failure[0] || card->uncorrected_ecc_errors > 0)
            return false;
    RF_EACH (m, earlier->measurements, earlier->measurement_count)
        if (m->outcome == RF_FAILED || m->outcome == RF_INVALID ||
            (m->outcome == RF_MEASURED && !is_repeated(earlier, m, run)))
            return false;
    return true;
}

static double launches_of(const struct rf_run *run)
{
    double launches = 0;
    for (size_t i = 0; i < run->process_count; i++)
        launches += rf_known_or(run->processes[i].launches, 0);
    return launches;
}

/* For two runs of one kind. A copy replaces a measurement only if that is an earlier copy of it. */
static bool covers(const struct rf_run *earlier, const struct rf_run *run, bool is_fresh)
{
    if ((rf_result_count(run) == 0 && rf_result_count(earlier) > 0) ||
        (run->incomplete && is_fresh) || 2 * launches_of(run) < launches_of(earlier))
        return false;
    if (!is_fresh && is_measurement(earlier) && !is_same_text(earlier->created, run->created))
        return false;
    return !is_from(earlier, "bench") ||
           ((!is_same_text(run->mode, "quick") || is_same_text(earlier->mode, "quick")) &&
            covers_bench(earlier, run));
}

enum rf_fate rf_fate_of(const struct rf_request *request, const struct rf_run *earlier,
                        const struct rf_run *run)
{
    const bool is_fresh = rf_is_measured_by(request, run);
    if (!earlier)
        return is_fresh ? RF_IS_MOVED_ASIDE : RF_OUTRANKS_COPY;
    if (rf_result_count(earlier) == 0 && !is_from(earlier, "bench"))
        return RF_IS_REPLACED;
    const bool is_empty = rf_result_count(run) == 0;
    if (is_empty && !(is_fresh && is_news(request, earlier, run)))
        return RF_OUTRANKS_EMPTY;
    if (!is_from(earlier, run->source))
        return is_fresh ? RF_IS_MOVED_ASIDE : RF_OUTRANKS_COPY;
    return covers(earlier, run, is_fresh) ? RF_IS_REPLACED : RF_IS_MOVED_ASIDE;
}
