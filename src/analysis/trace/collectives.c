#include "analysis/trace/collectives.h"

#include "analysis/trace/late_rank.h"
#include "analysis/trace/steps.h"
#include "catalog/expected.h"
#include "text/words.h"

/* NULL unless the calls that name a group all name the same. */
static const char *only_group(const struct rf_run *run)
{
    const char *only = NULL;
    RF_EACH (record, run->collectives, run->collective_count) {
        if (only && record->group && strcmp(only, record->group) != 0)
            return NULL;
        only = record->group ? record->group : only;
    }
    return only;
}

static struct rf_collective_call *list_calls(const struct rf_run *run, const struct rf_lanes *lanes,
                                             struct rf_arena *arena)
{
    struct rf_collective_call *calls = rf_arena_alloc(arena, run->collective_count * sizeof *calls);
    /* A kernel's latest call, whose name the next one mostly has too. */
    size_t *after_latest = rf_arena_alloc(arena, run->kernel_count * sizeof *after_latest);
    const int *steps = rf_steps_of_scopes(run, arena);
    const char *only = only_group(run);
    for (size_t i = 0; i < run->collective_count && !arena->exhausted; i++) {
        const struct rf_collective *record = &run->collectives[i];
        const struct rf_kernel *kernel = &run->kernels[record->kernel];
        const size_t after = after_latest[record->kernel];
        const double job_ranks =
            kernel->process < 0 ? RF_UNKNOWN : run->processes[kernel->process].ranks;
        /* A call from before the recording began has lost its group, which another rank's has. */
        const char *group = record->group ? record->group : record->scope < 0 ? only : NULL;
        calls[i] = (struct rf_collective_call){
            .record = record,
            .kind = after > 0 && calls[after - 1].record->name == record->name
                        ? calls[after - 1].kind
                        : rf_collective_kind_of(record->name, kernel->name),
            .group = group ? group : "",
            .has_one_group = group || job_ranks == 2 || record->ranks == job_ranks,
            .lane = rf_lane_of(lanes, kernel->process, kernel->device),
            .step = record->scope < 0 ? -1 : steps[record->scope],
            .seconds = rf_known_or(record->seconds, 0),
            .end_s = record->start_unix_s + record->seconds,
        };
        after_latest[record->kernel] = i + 1;
    }
    return calls;
}

static void add_call(struct rf_waiting *sum, const struct rf_collective_call *call)
{
    sum->calls++;
    sum->seconds += call->seconds;
    if (call->meeting < 0)
        return;
    sum->paired_calls++;
    sum->wait_s = rf_known_or(sum->wait_s, 0) + call->seconds - call->transfer_s;
}

static int compare_known(double a, double b)
{
    return RF_COMPARE(rf_known_or(a, -1), rf_known_or(b, -1));
}

static int compare_rows(const struct rf_collective_call *a, const struct rf_collective_call *b)
{
    int order = rf_compare_texts(a->kind->name, b->kind->name);
    order = order ? order : RF_COMPARE(a->kind, b->kind);
    order = order ? order : compare_known(a->record->bytes, b->record->bytes);
    order = order ? order : compare_known(a->record->ranks, b->record->ranks);
    return order ? order : rf_compare_texts(a->record->group, b->record->group);
}

static int by_row_and_lane(const void *left, const void *right)
{
    const struct rf_collective_call *a = left;
    const struct rf_collective_call *b = right;
    const int order = compare_rows(a, b);
    return order ? order : a->lane - b->lane;
}

/* How much of a call's waiting can be seen. */
enum sight { ALONE, SOME_RANKS, EVERY_RANK };

static enum sight sight_of(const struct rf_collective_call *call)
{
    if (call->meeting < 0)
        return ALONE;
    return (double)call->meeting_size == call->record->ranks ? EVERY_RANK : SOME_RANKS;
}

/* The mean, over the calls that are seen best. */
static double transfer_s(const struct rf_collective_call *calls, size_t count, enum sight *best)
{
    double sums_s[EVERY_RANK + 1] = {0};
    double counts[EVERY_RANK + 1] = {0};
    *best = ALONE;
    RF_EACH (call, calls, count) {
        const enum sight sight = sight_of(call);
        sums_s[sight] += call->transfer_s;
        counts[sight]++;
        *best = sight > *best ? sight : *best;
    }
    return sums_s[*best] / counts[*best];
}

static bool is_in_one_node(const struct rf_run *run, const struct rf_collective_call *calls,
                           size_t count, const struct rf_collective_total *row)
{
    const char *first_host = NULL;
    bool has_hosts = true;
    bool job_fits = true;
    RF_EACH (call, calls, count) {
        if (call->lane < 0)
            return false;
        const struct rf_process *process =
            &run->processes[run->kernels[call->record->kernel].process];
        if (first_host && process->host && rf_compare_texts(first_host, process->host) != 0)
            return false;
        first_host = process->host ? process->host : first_host;
        has_hosts &= process->host != NULL;
        job_fits &= process->ranks <= process->node_cards;
    }
    return job_fits || (has_hosts && row->ranks_seen >= row->ranks);
}

/* A card in a slot has NVLink only if a bridge was fitted, which no trace tells. */
static void name_link(struct rf_collective_total *row, const struct rf_spec *spec)
{
    const bool has_fabric = spec->fabric_bytes_per_s > 0;
    if (has_fabric && !rf_expected_on_a_board(&(struct rf_expectation){.profile = spec->shipped}))
        return;
    row->link_bytes_per_s = has_fabric ? spec->fabric_bytes_per_s : spec->pcie_bytes_per_s;
    if (row->link_bytes_per_s > 0)
        row->link = has_fabric ? "nvlink" : "pcie";
}

static void judge_link(struct rf_collective_total *row, double bus_bytes)
{
    const double least_bytes = 16e6; /* below which latency decides */
    const double latency_s = 30e-6;
    const double fine_pct = 50;
    const double slow_factor = 5;
    const bool is_large = row->bytes >= least_bytes;
    row->is_far_below_link =
        is_large && bus_bytes / row->bus_bytes_per_s >
                        slow_factor * (latency_s + bus_bytes / row->link_bytes_per_s);
    row->verdict = is_large && row->pct_of_link >= fine_pct         ? RF_LINK_IS_FINE
                   : row->is_far_below_link && !row->is_lower_bound ? RF_LINK_IS_SLOW
                                                                    : RF_LINK_UNJUDGED;
}

static struct rf_collective_total total_of(const struct rf_run *run, const struct rf_roofs *roofs,
                                           const struct rf_collective_call *calls, size_t count)
{
    const struct rf_collective *record = calls->record;
    struct rf_waiting sum = {.wait_s = RF_UNKNOWN};
    double ranks_seen = 0;
    RF_EACH (call, calls, count) {
        add_call(&sum, call);
        ranks_seen += call == calls || call->lane != call[-1].lane;
    }
    enum sight sight;
    const double bus_bytes = rf_bus_bytes(calls->kind, record->bytes, record->ranks);
    struct rf_collective_total row = {
        .name = calls->kind->name,
        .group = record->group,
        .bytes = record->bytes,
        .ranks = record->ranks,
        .ranks_seen = ranks_seen,
        .calls = sum.calls,
        .seconds = sum.seconds,
        .paired_calls = sum.paired_calls,
        .wait_s = sum.wait_s,
        .bus_bytes_per_s = rf_ratio(bus_bytes, transfer_s(calls, count, &sight)),
        .link_bytes_per_s = RF_UNKNOWN,
    };
    row.is_lower_bound = sight != EVERY_RANK && rf_is_known(row.bus_bytes_per_s);
    if (is_in_one_node(run, calls, count, &row))
        name_link(&row, &roofs[run->kernels[record->kernel].device].spec);
    row.pct_of_link = rf_percent(row.bus_bytes_per_s, row.link_bytes_per_s);
    judge_link(&row, bus_bytes);
    return row;
}

static int by_time(const void *left, const void *right)
{
    const struct rf_collective_total *a = left;
    const struct rf_collective_total *b = right;
    int order = compare_known(b->seconds, a->seconds);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : compare_known(b->bytes, a->bytes);
    return order ? order : rf_compare_texts(a->group, b->group);
}

static void add_up_lanes(const struct rf_run *run, const struct rf_collective_call *calls,
                         size_t lane_count, struct rf_collectives *out)
{
    RF_EACH (lane, out->by_lane, lane_count)
        lane->wait_s = RF_UNKNOWN;
    RF_EACH (call, calls, run->collective_count) {
        add_call(&out->total, call);
        /* Calls that met overlap in time. */
        if (call > calls && call->meeting >= 0 && call->meeting == call[-1].meeting)
            out->clock_spread_s =
                fmax(out->clock_spread_s, fabs(call->end_s - call[-1].end_s) - call[-1].seconds);
        out->point_to_point_calls += call->kind->rule == RF_TWO_MEET;
        if (call->lane >= 0) {
            out->ranks_seen += out->by_lane[call->lane].calls == 0;
            add_call(&out->by_lane[call->lane], call);
        }
    }
    RF_EACH (process, run->processes, run->process_count)
        out->ranks = fmax(out->ranks, process->ranks);
}

struct rf_phrase rf_link_use_phrase(const struct rf_collective_total *total)
{
    return rf_phrase("%s of %.0f MB reaches %.3g GB/s, %.1f%% of the card's %s", total->name,
                     total->bytes / 1e6, total->bus_bytes_per_s / 1e9, total->pct_of_link,
                     total->link);
}

enum rf_status rf_collectives_find(const struct rf_run *run, const struct rf_lanes *lanes,
                                   const struct rf_roofs *roofs, struct rf_arena *arena,
                                   struct rf_collectives *out, struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena scratch = {0};
    const size_t count = run->collective_count;
    struct rf_collective_call *calls = list_calls(run, lanes, &scratch);
    *out = (struct rf_collectives){
        .by_lane = rf_arena_alloc(arena, lanes->count * sizeof *out->by_lane),
        .total.wait_s = RF_UNKNOWN,
        .ranks = RF_UNKNOWN,
        .verdict = RF_LINK_UNJUDGED,
    };
    RF_NEED_MEMORY(!arena->exhausted && !scratch.exhausted, err);
    rf_pair_calls(calls, count);
    add_up_lanes(run, calls, lanes->count, out);
    rf_find_late_rank(calls, count, lanes, &scratch, out);

    qsort(calls, count, sizeof *calls, by_row_and_lane);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_rows(&calls[first], &calls[end]) == 0)
            end++;
        const struct rf_collective_total row = total_of(run, roofs, &calls[first], end - first);
        RF_PUSH(arena, out->items, out->count, row);
        out->verdict = row.verdict > out->verdict ? row.verdict : out->verdict;
    }
    RF_NEED_MEMORY(!arena->exhausted && !scratch.exhausted, err);
    if (out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, by_time);
    return RF_OK;
}
