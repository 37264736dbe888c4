/* A profile's processes and ranks: who is slow, who is silent, and what was lost. */
#include "report/profile/tables.h"

enum { MOST_SHOWN = 16 };

struct process_row {
    const struct rf_process *process;
    double launches;
    const char *status;
    const struct rf_device *device; /* these three are NULL for a process that is silent */
    const struct rf_lane *lane;
    const struct rf_utilisation *use;
};

#define RF_ROW struct process_row
static const struct rf_column columns[] = {
    {"rank", RF_VIA(process, rank), RF_SHOW(1, "Rank", ID)},
    {"host", RF_VIA(process, host), RF_SHOW(3, "Host", NAME)},
    {"pid", RF_VIA(process, pid), RF_SHOW(4, "PID", ID)},
    {"gpu", RF_VIA(device, index), RF_SHOW(5, "GPU", ID)},
    {"status", RF_AT(status), RF_SHOW(12, "Status", TEXT)},
    {"wall_s", RF_VIA(lane, wall_s), RF_SHOW(6, "Wall time", SECONDS)},
    {"kernels_s", RF_VIA(use, kernels_s), RF_SHOW(7, "Kernels", SECONDS)},
    {"idle_pct", RF_VIA(use, idle_pct), RF_SHOW(8, "Idle", PERCENT)},
    {"communication_s", RF_VIA(use, communication_s), RF_SHOW(9, "Communication", SECONDS)},
    {"exposed_communication_s", RF_VIA(use, exposed_communication_s),
     RF_SHOW(10, "Exposed", SECONDS)},
    {"c2c", RF_VIA(use, c2c)},
    {"hfu_pct", RF_VIA(use, hfu_pct), RF_SHOW(11, "HFU", PERCENT)},
    {"counted_pct", RF_VIA(use, counted_pct)},
    {"tensor_active_pct", RF_VIA(use, tensor_active_pct)},
    {"dram_active_pct", RF_VIA(use, dram_active_pct)},
    {"launches", RF_AT(launches)},
    {"lost_launches", RF_VIA(process, lost_launches)},
    {"counted_launches", RF_VIA(process, counted_launches)},
    {"command", RF_VIA(process, command)},
    {"cupti", RF_VIA(process, cupti)},
    RF_RUN_COLUMN(2),
};

static const struct rf_table_layout layout = {"processes", "Processes", RF_COLUMNS(columns),
                                              .place = RF_BEFORE_CHART};

static void note_losses(struct rf_document *document, const struct rf_process *p,
                        const struct rf_run *run)
{
    const bool is_alone = run->process_count == 1;
    const bool is_lone_trace = is_alone && rf_run_is_trace(run);
    const struct rf_phrase who = rf_is_known(p->rank) ? rf_phrase("Rank %.0f", p->rank)
                                 : is_alone           ? rf_phrase("The program")
                                                      : rf_phrase("Process %.0f", p->pid);
    if (p->loss && is_lone_trace && !rf_is_known(p->rank))
        rf_document_note(document, "%c%s.", toupper((unsigned char)*p->loss),
                         p->loss + (*p->loss != 0));
    else if (p->loss)
        rf_document_note(document, "%s: %s.", who.text, p->loss);
    if (p->lost_launches > 0)
        rf_document_note(
            document,
            "%s: %.0f of %.0f traced launches got no time from CUPTI. They are missing "
            "from the kernels, and any among the recorded ones show as idle.",
            who.text, p->lost_launches, p->launches);
}

/* `lane` is NULL for a process that has none. */
static void add_row(const struct rf_section *section, const struct rf_process *process,
                    const struct rf_lane *lane, const char *status, bool is_shown)
{
    const struct rf_device *device = lane ? &section->run->devices[lane->device] : NULL;
    const struct rf_utilisation use =
        lane ? rf_utilisation_of(lane, device, 1) : (struct rf_utilisation){0};
    const double counted = rf_run_is_trace(section->run) ? 0 : process->counted_launches;
    const struct process_row values = {process, process->launches + counted, status, device,
                                       lane,    lane ? &use : NULL};
    const struct rf_row row = rf_section_add(section, &layout, &values);
    if (!is_shown)
        rf_row_hide(row);
}

void rf_add_processes(const struct rf_section *section, const struct rf_lanes *lanes,
                      const struct rf_ranks *ranks)
{
    const struct rf_run *run = section->run;
    const struct rf_lane *straggler = ranks->straggler;
    const char *host = straggler ? run->devices[straggler->device].host : "";
    if (straggler)
        rf_document_note(section->document, "STRAGGLER: %s%s%s: %s.",
                         rf_lane_name(run, lanes, straggler).text, *host ? ", on " : "", host,
                         ranks->why.text);
    if (ranks->unseen[0] && ranks->seen_count > 1)
        rf_document_note(section->document,
                         "Only %zu of %zu ranks were seen. Those not seen (%s) may be later still.",
                         ranks->seen_count, ranks->count, ranks->unseen);
    if (ranks->silent[0])
        rf_document_note(
            section->document,
            "SILENT: no GPU work from rank %s of %zu. Give every rank's file to "
            "`rafter report`; for ranks on other hosts, put rafter inside the launcher.",
            ranks->silent, ranks->count);
    rf_document_table(section->document, &layout);
    const bool has_several = run->process_count > 1 || lanes->count > 1;
    for (size_t i = 0; i < run->process_count; i++) {
        const struct rf_lane *lane = lanes->first_of_process[i];
        if (!lane)
            add_row(section, &run->processes[i], NULL, "silent", has_several && i < MOST_SHOWN);
        for (; lane; lane = lane->next_of_process)
            add_row(section, &run->processes[i], lane, lane == straggler ? "straggler" : NULL,
                    has_several && (lane - lanes->items < MOST_SHOWN || lane == straggler));
        note_losses(section->document, &run->processes[i], run);
    }
    if (lanes->count > run->device_count)
        rf_document_note(section->document,
                         "Several processes used one card. Each has its own wall "
                         "time, in which the others' work shows as idle.");
}
