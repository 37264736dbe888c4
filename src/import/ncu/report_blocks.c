/* The headers of a report's blocks: what each holds, the metrics' names, and the run's details. */
#include "import/ncu/report.h"

enum block_field { MODULES = 1, LAUNCHES, DETAILS, NAMES, ENTRY_BYTES, PROCESS, FIRST_OTHER };
enum details_field { CREATED = 2, VERSION = 8 };
enum version_field { COMPONENT = 1, NUMBER };
enum { NAME = 1, PID = 1 };

static bool is_well_formed(struct rf_wire message)
{
    RF_EACH_FIELD (field, &message)
        continue;
    return !message.is_damaged;
}

bool rf_ncu_next_block(struct rf_wire *blocks, struct rf_ncu_block *block)
{
    if (rf_wire_left(*blocks) == 0 || blocks->is_damaged)
        return false;
    *block = (struct rf_ncu_block){.header = rf_wire_take_counted(blocks)};
    struct rf_wire header = block->header;
    /* A crash may leave zeros for what was never written. */
    blocks->is_damaged |= rf_wire_left(header) == 0;
    uint64_t entry_bytes = 0;
    RF_EACH_FIELD (field, &header) {
        if (field.number == MODULES)
            block->modules = (double)field.value;
        else if (field.number == LAUNCHES)
            block->launches = (double)field.value;
        else if (field.number == NAMES) /* one name too few would shift all later ones */
            header.is_damaged = !is_well_formed(field.content);
        else if (field.number == ENTRY_BYTES)
            entry_bytes = field.value;
        else if (field.number == PROCESS)
            block->process = field.content;
        else if (field.number - FIRST_OTHER < RF_NCU_OTHER_KINDS)
            block->others[field.number - FIRST_OTHER] = (double)field.value;
    }
    const struct rf_wire_field pid = rf_wire_find(block->process, PID);
    block->pid = pid.number ? (double)pid.value : RF_UNKNOWN;
    block->results = block->launches;
    RF_EACH (count, block->others, RF_NCU_OTHER_KINDS)
        block->results += *count;
    const double least_bytes = (block->modules + block->results) * sizeof(uint32_t);
    blocks->is_damaged |= header.is_damaged || least_bytes > (double)entry_bytes;
    if (blocks->is_damaged)
        return false;
    block->entries = rf_wire_take(blocks, entry_bytes);
    return true;
}

static void add_name(struct rf_ncu_report *report, struct rf_wire text)
{
    static const char *const roles[RF_NCU_ROLES] = {
        [RF_NCU_CARD_INDEX] = "device__attribute_device_index",
        [RF_NCU_CC_MAJOR] = "device__attribute_compute_capability_major",
        [RF_NCU_CC_MINOR] = "device__attribute_compute_capability_minor",
    };
    const struct rf_phrase title = rf_wire_phrase(text);
    /* Values have no units. Times are nanoseconds, and all else is in base units. */
    const bool is_time = strstr(title.text, "__time_") && !strstr(title.text, "pct");
    const struct rf_metric *metric =
        rf_metrics_find(&report->launches.metrics, title.text, is_time ? "ns" : "");
    struct rf_ncu_name name = {.metric = metric->target == RF_NOT_KEPT ? NULL : metric};
    for (int role = RF_NCU_PLAIN + 1; role < RF_NCU_ROLES; role++)
        if (strcmp(title.text, roles[role]) == 0)
            name.role = role;
    RF_REPUSH(&report->arena, report->names, report->name_count, name);
}

static void read_version(struct rf_versions *versions, struct rf_wire message)
{
    const struct rf_phrase component = rf_wire_phrase(rf_wire_find(message, COMPONENT).content);
    struct rf_phrase number = rf_wire_phrase(rf_wire_find(message, NUMBER).content);
    number.text[strspn(number.text, "0123456789.")] = '\0';
    if (strcmp(component.text, "CUDA Version") == 0)
        RF_COPY(versions->cuda, number.text);
    else if (strcmp(component.text, "Display Driver Version") == 0)
        RF_COPY(versions->driver, number.text);
    else if (strcmp(component.text, "Nsight Compute Target") == 0)
        RF_COPY(versions->ncu, number.text);
}

/* They also hold the host's name and addresses, the command line and the environment, which are
 * never read. */
static void read_details(struct rf_run *run, struct rf_wire details)
{
    const uint64_t year_3000_unix_s = 32503680000;
    RF_EACH_FIELD (field, &details) {
        if (field.number == VERSION)
            read_version(&run->versions, field.content);
        else if (field.number == CREATED && !run->created && field.value > 0 &&
                 field.value < year_3000_unix_s)
            rf_run_set_created(run, (double)field.value);
    }
}

static int by_process(const void *left, const void *right)
{
    const struct rf_ncu_place *a = left;
    const struct rf_ncu_place *b = right;
    return a->pid != b->pid ? RF_COMPARE(a->pid, b->pid) : RF_COMPARE(a->start, b->start);
}

enum rf_status rf_ncu_read_headers(struct rf_ncu_report *report, struct rf_error *err)
{
    struct rf_wire blocks = report->blocks;
    uint64_t start = blocks.at;
    for (struct rf_ncu_block block; rf_ncu_next_block(&blocks, &block);) {
        RF_EACH_FIELD (field, &block.header) {
            if (field.number == DETAILS)
                read_details(report->launches.run, field.content);
            if (field.number != NAMES)
                continue;
            RF_EACH_FIELD (name, &field.content)
                if (name.number == NAME)
                    add_name(report, name.content);
        }
        if (block.results > 0)
            RF_REPUSH(&report->arena, report->places, report->place_count,
                      (struct rf_ncu_place){rf_known_or(block.pid, -1), start});
        RF_NEED_MEMORY(!report->arena.exhausted, err);
        report->promised_launches += block.launches;
        for (int kind = 0; kind < RF_NCU_OTHER_KINDS; kind++)
            report->others[kind] += block.others[kind];
        start = blocks.is_damaged ? start : blocks.at;
    }
    report->broken_at = blocks.is_damaged ? start : 0;
    if (report->place_count > 1)
        qsort(report->places, report->place_count, sizeof *report->places, by_process);
    return RF_OK;
}
