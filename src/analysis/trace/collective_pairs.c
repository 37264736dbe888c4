#include "analysis/trace/collective_pairs.h"

#define CLOCK_SLACK_S 50e-6 /* by which the ends of one short collective differ */
#define DURATION_SLACK 0.2  /* and a long one's, as a share of its shortest call */
#define MOST_DRIFT 50e-6    /* of one host's clock from another's, in seconds a second */
#define NEARLY_ALL 0.98

enum { ANCHORS = 3, NEIGHBOURS = 8, FEWEST_TO_SET_A_CLOCK = 4, ENOUGH_TO_TRUST = 16 };

/* One lane's calls in one group, in order of end. */
struct series {
    struct rf_collective_call *calls;
    ptrdiff_t count;
    ptrdiff_t first; /* its position among all calls */
};

/* A way to lay a series beside the reference. */
struct alignment {
    bool is_anchored; /* by taking these two calls as one; or else the clocks are taken to agree */
    ptrdiff_t at[2];
    double matched;
    double missed[2];      /* while the other series was being recorded */
    double end_wobble_s;   /* how much the lag between two ends changed from call to call */
    double start_wobble_s; /* and that between two starts */
};

static double slack_s(const struct rf_collective_call *a, const struct rf_collective_call *b)
{
    return CLOCK_SLACK_S + DURATION_SLACK * fmin(a->seconds, b->seconds);
}

static bool differ(double a, double b)
{
    return fabs(a - b) > 0;
}

/* Without a common clock, only the step tells one round of a loop from the next. */
static bool are_alike(const struct rf_collective_call *a, const struct rf_collective_call *b,
                      bool by_step)
{
    return (a->kind == b->kind || strcmp(a->kind->name, b->kind->name) == 0) &&
           !differ(a->record->ranks, b->record->ranks) &&
           (a->kind->rule == RF_ALL_MEET_ANY_SIZES ||
            !differ(a->record->bytes, b->record->bytes)) &&
           (!by_step || a->step == b->step || a->step < 0 || b->step < 0);
}

/* A series' clock less the reference's, which follows the matches as a Kalman filter does. */
struct clock_offset {
    double seconds;
    double doubt_s;
};

static void correct(struct clock_offset *offset, double lag_s, double noise_s)
{
    const double variance = offset->doubt_s * offset->doubt_s;
    const double gain = variance / (variance + noise_s * noise_s);
    offset->seconds += gain * lag_s;
    offset->doubt_s *= sqrt(1 - gain);
}

/* Matches calls from the anchor on, with a `direction` of 1 or -1. */
static void walk(const struct series pair[2], struct alignment *fit, int direction, bool joins)
{
    ptrdiff_t at[2] = {fit->at[0], fit->at[1]};
    const struct rf_collective_call *first[2] = {&pair[0].calls[at[0]], &pair[1].calls[at[1]]};
    struct clock_offset offset = {0, CLOCK_SLACK_S};
    if (fit->is_anchored)
        offset =
            (struct clock_offset){first[1]->end_s - first[0]->end_s, slack_s(first[0], first[1])};
    double now_s = first[0]->end_s;
    double end_lag_s = RF_UNKNOWN;
    double start_lag_s = RF_UNKNOWN;
    at[0] -= direction < 0;
    at[1] -= direction < 0;
    while (at[0] >= 0 && at[1] >= 0 && at[0] < pair[0].count && at[1] < pair[1].count) {
        struct rf_collective_call *a = &pair[0].calls[at[0]];
        struct rf_collective_call *b = &pair[1].calls[at[1]];
        offset.doubt_s += MOST_DRIFT * fabs(a->end_s - now_s);
        now_s = a->end_s;
        const double lag_s = b->end_s - a->end_s - offset.seconds;
        if (fabs(lag_s) > slack_s(a, b) + offset.doubt_s || !are_alike(a, b, fit->is_anchored)) {
            const bool behind = direction * lag_s < 0;
            fit->missed[behind] += fit->is_anchored || at[!behind] > 0;
            at[behind] += direction;
            continue;
        }
        correct(&offset, lag_s, slack_s(a, b));
        fit->matched++;
        fit->end_wobble_s += rf_known_or(fabs(b->end_s - a->end_s - end_lag_s), 0);
        end_lag_s = b->end_s - a->end_s;
        fit->start_wobble_s +=
            rf_known_or(fabs(end_lag_s - b->seconds + a->seconds - start_lag_s), 0);
        start_lag_s = end_lag_s - b->seconds + a->seconds;
        /* A rank that has more to move takes longer without having waited. */
        if (joins && !differ(a->record->bytes, b->record->bytes))
            a->meeting = b->meeting = pair[0].first + at[0];
        at[0] += direction;
        at[1] += direction;
    }
}

static struct alignment aligned(const struct series pair[2], struct alignment fit, bool joins)
{
    walk(pair, &fit, 1, joins);
    walk(pair, &fit, -1, joins);
    return fit;
}

/* The call after the longest pause in one part of the series: like layers cannot pass for it. */
static ptrdiff_t landmark(const struct series *series, int part)
{
    const struct rf_collective_call *calls = series->calls;
    ptrdiff_t best = 1 + (series->count - 1) * part / ANCHORS;
    for (ptrdiff_t i = best; i < 1 + (series->count - 1) * (part + 1) / ANCHORS; i++)
        if (calls[i].end_s - calls[i - 1].end_s > calls[best].end_s - calls[best - 1].end_s)
            best = i;
    return best;
}

/* How badly the neighbours of two calls agree, if those are one. It gives up at `most`. */
static double misfit(const struct series pair[2], ptrdiff_t i, ptrdiff_t j, double most)
{
    const double offset_s = pair[1].calls[j].end_s - pair[0].calls[i].end_s;
    double sum = 0;
    for (ptrdiff_t n = -NEIGHBOURS; n <= NEIGHBOURS && sum < most; n++) {
        if (j + n < 0 || j + n >= pair[1].count)
            continue;
        const struct rf_collective_call *b = &pair[1].calls[j + n];
        const struct rf_collective_call *a =
            i + n >= 0 && i + n < pair[0].count ? &pair[0].calls[i + n] : NULL;
        sum += a && are_alike(a, b, true)
                   ? fmin(fabs(b->end_s - a->end_s - offset_s) / slack_s(a, b), 1)
                   : 1;
    }
    return sum;
}

static struct alignment anchored_at(const struct series pair[2], ptrdiff_t j)
{
    const double per_place = 1e-3; /* of equal fits, the one that skips the fewest calls wins */
    struct alignment fit = {.is_anchored = true, .at = {-1, j}};
    double least = INFINITY;
    for (ptrdiff_t i = 0; i < pair[0].count; i++) {
        if (!are_alike(&pair[0].calls[i], &pair[1].calls[j], true))
            continue;
        const double skipped = fmin(per_place * fabs((double)(i - j)), 1);
        const double cost = skipped + misfit(pair, i, j, least - skipped);
        if (cost < least) {
            least = cost;
            fit.at[0] = i;
        }
    }
    return fit.at[0] < 0 ? fit : aligned(pair, fit, false);
}

static double matched_share(const struct alignment *fit)
{
    return rf_ratio(fit->matched, fit->matched + fmin(fit->missed[0], fit->missed[1]));
}

static bool is_credible(const struct series pair[2], const struct alignment *fit)
{
    const double fewer = fmin((double)pair[0].count, (double)pair[1].count);
    if (!(matched_share(fit) >= 2.0 / 3))
        return false;
    if (!fit->is_anchored)
        return fit->matched >= fmin(FEWEST_TO_SET_A_CLOCK, fewer);
    /* Two groups, or two stretches of one job, have the same rhythm. Only ranks that really meet
     * end together however they began. */
    const struct rf_collective_call *a = &pair[0].calls[fit->at[0]];
    const struct rf_collective_call *b = &pair[1].calls[fit->at[1]];
    const bool is_steady = fit->end_wobble_s < CLOCK_SLACK_S / 2 * fit->matched;
    const bool share_a_step = a->step >= 0 && a->step == b->step;
    return fit->matched >= fmax(FEWEST_TO_SET_A_CLOCK, share_a_step ? 0 : fewer / 2) &&
           (fit->end_wobble_s < fit->start_wobble_s / 4 ||
            (b->has_one_group && (is_steady || share_a_step)));
}

/* Shifting a loop by one round can match more calls than the truth, but not more closely. */
static bool is_better(const struct alignment *fit, const struct alignment *best)
{
    const bool is_sound = best->matched >= ENOUGH_TO_TRUST && matched_share(best) >= NEARLY_ALL;
    return fit->matched > best->matched &&
           !(is_sound && best->end_wobble_s / best->matched <= fit->end_wobble_s / fit->matched);
}

static bool join(struct series reference, struct series series)
{
    const struct series pair[2] = {reference, series};
    struct alignment best = aligned(pair, (struct alignment){0}, false);
    if (!is_credible(pair, &best))
        best.matched = 0;
    for (int part = 0;
         part < ANCHORS && series.count > ANCHORS && best.matched < (double)series.count; part++) {
        const struct alignment fit = anchored_at(pair, landmark(&series, part));
        if (is_better(&fit, &best) && is_credible(pair, &fit))
            best = fit;
    }
    return best.matched > 0 && aligned(pair, best, true).matched > 0;
}

static struct series series_at(struct rf_collective_call *calls, ptrdiff_t first, ptrdiff_t end)
{
    struct series series = {calls + first, 0, first};
    while (first + series.count < end && series.calls[series.count].lane == series.calls->lane)
        series.count++;
    return series;
}

/* Each lane is held against the one with the most calls, and not against all. Calls of unnamed
 * groups may be of several, so a lane that does not fit is a second reference for the next ones. */
static void pair_group(struct rf_collective_call *calls, ptrdiff_t first, ptrdiff_t end)
{
    struct series longest = {0};
    struct series second = {0};
    struct series s;
    for (ptrdiff_t at = first; at < end; at += s.count)
        if ((s = series_at(calls, at, end)).count > longest.count)
            longest = s;
    for (ptrdiff_t at = first; at < end; at += s.count) {
        s = series_at(calls, at, end);
        if (s.first != longest.first && !join(longest, s) && !(second.count && join(second, s)))
            second = s;
    }
}

static bool can_meet(const struct rf_collective_call *call)
{
    return call->kind->rule <= RF_ALL_MEET_ANY_SIZES && call->lane >= 0 && isfinite(call->end_s);
}

static int by_group_lane_and_end(const void *left, const void *right)
{
    const struct rf_collective_call *a = left;
    const struct rf_collective_call *b = right;
    const int order = a->group == b->group ? 0 : strcmp(a->group, b->group);
    if (order || a->lane != b->lane)
        return order ? order : a->lane - b->lane;
    return RF_COMPARE(a->end_s, b->end_s);
}

static int by_meeting_and_length(const void *left, const void *right)
{
    const struct rf_collective_call *a = left;
    const struct rf_collective_call *b = right;
    if (a->meeting != b->meeting)
        return a->meeting > b->meeting ? 1 : -1;
    return a->seconds == b->seconds ? a->lane - b->lane : a->seconds > b->seconds ? 1 : -1;
}

static void conclude(struct rf_collective_call *calls, size_t count)
{
    qsort(calls, count, sizeof *calls, by_meeting_and_length);
    for (size_t first = 0, size; first < count; first += size) {
        const struct rf_collective_call shortest = calls[first];
        for (size = 1; first + size < count && calls[first + size].meeting == shortest.meeting;)
            size++;
        const bool is_real = shortest.meeting >= 0 && !((double)size > shortest.record->ranks);
        RF_EACH (call, calls + first, size) {
            call->meeting = is_real ? call->meeting : -1;
            call->meeting_size = is_real ? size : 1;
            call->transfer_s = is_real ? shortest.seconds : call->seconds;
        }
    }
}

void rf_pair_calls(struct rf_collective_call *calls, size_t count)
{
    size_t able_count = 0; /* of the calls that can meet, which are moved to the front */
    RF_EACH (call, calls, count) {
        call->meeting = -1;
        if (can_meet(call)) {
            const struct rf_collective_call moved = *call;
            *call = calls[able_count];
            calls[able_count++] = moved;
        }
    }
    qsort(calls, able_count, sizeof *calls, by_group_lane_and_end);
    for (size_t first = 0, end = 0; first < able_count; first = end) {
        while (end < able_count && strcmp(calls[end].group, calls[first].group) == 0)
            end++;
        pair_group(calls, (ptrdiff_t)first, (ptrdiff_t)end);
    }
    conclude(calls, count);
}
