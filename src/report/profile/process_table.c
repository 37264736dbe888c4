/* A profile's processes and ranks: who is slow, who is silent, and what was lost. */
#include <stdlib.h>

#include "report/profile/tables.h"

enum { MOST_SHOWN = 16, MOST_RANKS = 1 << 20 };

static const struct rf_old_column view[] = {
    {"rank", "Rank", RF_CELL_ID},
    {"run", "Run", RF_CELL_NAME},
    {"host", "Host", RF_CELL_NAME},
    {"pid", "PID", RF_CELL_ID},
    {"gpu", "GPU", RF_CELL_ID},
    {"wall_s", "Wall time", RF_CELL_SECONDS},
    {"kernels_s", "Kernels", RF_CELL_SECONDS},
    {"idle_pct", "Idle", RF_CELL_PERCENT},
    {"communication_s", "Communication", RF_CELL_SECONDS},
    {"exposed_communication_s", "Exposed", RF_CELL_SECONDS},
    {"hfu_pct", "HFU", RF_CELL_PERCENT},
    {"status", "Status", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "processes",
    .title = "Processes",
    .csv_header = "rank,host,pid,gpu,status,wall_s,kernels_s,idle_pct,communication_s,exposed_"
                  "communication_s,"
                  "c2c,"
                  "hfu_pct,counted_pct,tensor_active_pct,dram_active_pct,launches,lost_launches,"
                  "counted_launches,"
                  "command,cupti,run",
    .old_view = view,
    .place = RF_BEFORE_CHART,
};

static double kernel_time(const struct rf_lane *lane)
{
    return lane->kernels_s + lane->parts_s[RF_FILTERED];
}

static double communication_share(const struct rf_lane *lane)
{
    return rf_ratio(lane->communication_s, lane->wall_s);
}

/* A rank may leave a context on a card that it hardly uses. */
static bool is_main_lane(const struct rf_run *run, const struct rf_lanes *lanes,
                         const struct rf_lane *lane)
{
    const double rank = run->processes[lane->process].rank;
    for (const struct rf_lane *other = lanes->items; other < lanes->items + lanes->count; other++)
        if (run->processes[other->process].rank == rank && kernel_time(other) > kernel_time(lane))
            return false;
    return rf_is_known(rank);
}

struct standing {
    const struct rf_lane *lane;
    double value;
};

static int by_value(const void *left, const void *right)
{
    const double a = ((const struct standing *)left)->value;
    const double b = ((const struct standing *)right)->value;
    return (a > b) - (a < b);
}

/* The rank with the most, or with a `sign` of -1 the least, and the median of the others. */
static struct standing extreme(const struct rf_run *run, const struct rf_lanes *lanes,
                               double (*measure)(const struct rf_lane *), double sign,
                               double *others)
{
    struct standing *all = calloc(lanes->count + 1, sizeof *all);
    struct standing found = {NULL, RF_UNKNOWN};
    size_t count = 0;
    for (const struct rf_lane *lane = lanes->items; all && lane < lanes->items + lanes->count;
         lane++)
        if (is_main_lane(run, lanes, lane) && rf_is_known(measure(lane)))
            all[count++] = (struct standing){lane, sign * measure(lane)};
    *others = RF_UNKNOWN;
    if (count >= 2) {
        qsort(all, count, sizeof *all, by_value);
        found = (struct standing){all[count - 1].lane, sign * all[count - 1].value};
        *others = sign * (all[(count - 2) / 2].value + all[(count - 1) / 2].value) / 2;
    }
    free(all);
    return found;
}

const struct rf_lane *rf_straggler(const struct rf_run *run, const struct rf_lanes *lanes,
                                   char *why, size_t size)
{
    const double ordinary_spread = 0.05;
    double others;
    const struct standing slowest = extreme(run, lanes, kernel_time, 1, &others);
    if (slowest.value > (1 + ordinary_spread) * others && others > 0) {
        rf_format(why, size, "its kernels took %.0f%% longer than the other ranks' median",
                  100 * (slowest.value / others - 1));
        return slowest.lane;
    }
    /* The last to reach a collective is the one that does not wait in it. */
    const struct standing latest = extreme(run, lanes, communication_share, -1, &others);
    if (lanes->is_all_disturbed || !(latest.value < others - ordinary_spread))
        return NULL;
    rf_format(why, size,
              "the others wait for it, spending %.0f%% of their time in communication "
              "against its %.0f%%",
              100 * others, 100 * latest.value);
    return latest.lane;
}

static struct rf_row add_process_row(const struct rf_section *section, const struct rf_process *p)
{
    const struct rf_row row = rf_section_row(section, &layout);
    rf_row_number(row, "rank", p->rank);
    rf_row_text(row, "host", p->host);
    rf_row_number(row, "pid", p->pid);
    rf_row_number(row, "launches", p->launches + p->counted_launches);
    rf_row_number(row, "lost_launches", p->lost_launches);
    rf_row_number(row, "counted_launches", p->counted_launches);
    rf_row_text(row, "command", p->command);
    rf_row_text(row, "cupti", p->cupti);
    return row;
}

static void describe_lane(struct rf_row row, const struct rf_device *device,
                          const struct rf_lane *lane)
{
    rf_row_number(row, "gpu", device->index);
    rf_row_number(row, "wall_s", lane->wall_s);
    rf_row_number(row, "kernels_s", kernel_time(lane));
    rf_row_number(row, "idle_pct", rf_percent(lane->parts_s[RF_IDLE], lane->wall_s));
    rf_row_number(row, "hfu_pct", 100 * rf_lane_hfu(lane));
    rf_row_number(row, "counted_pct", rf_percent(lane->counted_s, lane->kernels_s));
    rf_row_number(row, "tensor_active_pct", 100 * device->tensor_active);
    rf_row_number(row, "dram_active_pct", 100 * device->dram_active);
    if (lane->communication_s > 0) {
        rf_row_number(row, "communication_s", lane->communication_s);
        rf_row_number(row, "exposed_communication_s", lane->parts_s[RF_EXPOSED_COMMUNICATION]);
        rf_row_number(row, "c2c", rf_ratio(lane->communication_s, lane->computing_s));
    }
}

static void note_losses(struct rf_document *document, const struct rf_process *p, bool is_alone)
{
    char who[320] = "The program";
    if (rf_is_known(p->rank))
        rf_format(who, sizeof who, "Rank %.0f", p->rank);
    else if (!is_alone)
        rf_format(who, sizeof who, "Process %.0f", p->pid);
    if (p->loss)
        rf_document_note(document, "%s: %s.", who, p->loss);
    if (p->lost_launches > 0)
        rf_document_note(
            document,
            "%s: %.0f of %.0f traced launches got no time from CUPTI. They are missing "
            "from the kernels, and any among the recorded ones show as idle.",
            who, p->lost_launches, p->launches);
}

/* Writes them as "1-3, 6". */
static void list_unheard(const bool *is_heard, long ranks, char *out, size_t size)
{
    for (long first = 0; first < ranks; first++) {
        if (is_heard[first])
            continue;
        long last = first;
        while (last + 1 < ranks && !is_heard[last + 1])
            last++;
        char span[48];
        rf_format(span, sizeof span, last > first ? "%ld-%ld" : "%ld", first, last);
        rf_append(out, size, ", ", span);
        first = last;
    }
}

static void note_silent_ranks(const struct rf_section *section, const struct rf_lanes *lanes)
{
    const struct rf_run *run = section->run;
    double ranks = 0;
    for (size_t i = 0; i < run->process_count; i++)
        ranks = fmin(fmax(ranks, run->processes[i].ranks), MOST_RANKS);
    bool *is_heard = calloc((size_t)ranks + 1, sizeof *is_heard);
    section->document->exhausted |= !is_heard;
    if (!is_heard)
        return;
    for (size_t i = 0; i < lanes->count; i++)
        if (run->processes[lanes->items[i].process].rank < ranks)
            is_heard[(size_t)run->processes[lanes->items[i].process].rank] = true;
    /* Only the absence of a rank that this run should hold says anything. */
    for (size_t rank = 0; section->options->is_one_task && rank < (size_t)ranks; rank++)
        is_heard[rank] |= (double)rank != run->processes[0].rank;
    char silent[512] = "";
    list_unheard(is_heard, (long)ranks, silent, sizeof silent);
    free(is_heard);
    if (silent[0])
        rf_document_note(
            section->document,
            "SILENT: no GPU work from rank %s of %.0f. Give every rank's file to "
            "`rafter report`; for ranks on other hosts, put rafter inside the launcher.",
            silent, ranks);
}

static void add_lanes(const struct rf_section *section, const struct rf_lanes *lanes,
                      const struct rf_lane *straggler, int process)
{
    const struct rf_run *run = section->run;
    const bool is_trivial = run->process_count == 1 && lanes->count <= 1;
    bool has_lane = false;
    for (size_t i = 0; i < lanes->count; i++) {
        const struct rf_lane *lane = &lanes->items[i];
        if (lane->process != process)
            continue;
        const struct rf_row row = add_process_row(section, &run->processes[process]);
        describe_lane(row, &run->devices[lane->device], lane);
        rf_row_text(row, "status", lane == straggler ? "straggler" : NULL);
        if (is_trivial || (i >= MOST_SHOWN && lane != straggler))
            rf_row_hide(row);
        has_lane = true;
    }
    if (has_lane)
        return;
    const struct rf_row row = add_process_row(section, &run->processes[process]);
    rf_row_text(row, "status", "silent");
    if (is_trivial || process >= MOST_SHOWN)
        rf_row_hide(row);
}

void rf_add_processes(const struct rf_section *section, const struct rf_lanes *lanes)
{
    const struct rf_run *run = section->run;
    char why[160];
    const struct rf_lane *straggler = rf_straggler(run, lanes, why, sizeof why);
    if (straggler)
        rf_document_note(section->document, "STRAGGLER: rank %.0f, on %s: %s.",
                         run->processes[straggler->process].rank,
                         run->devices[straggler->device].host, why);
    note_silent_ranks(section, lanes);
    rf_document_table(section->document, &layout);
    for (size_t i = 0; i < run->process_count; i++) {
        add_lanes(section, lanes, straggler, (int)i);
        note_losses(section->document, &run->processes[i], run->process_count == 1);
    }
    if (lanes->count > run->device_count)
        rf_document_note(section->document,
                         "Several processes used one card. Each has its own wall "
                         "time, in which the others' work shows as idle.");
}
