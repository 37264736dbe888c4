/* E1: does a count from a launch callback run its kernel once, and does its cost grow with the
 * memory that the process holds? */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "lab.h"

enum { GRAPH_NODES = 100, MOST_COUNTS = 5 };

static const double enough_s = 1;

/* The memory is written, so that a save cannot pass it over. */
static enum rf_status fill_card(struct lab *lab, double share)
{
    const struct rf_card *card = &lab->gpu->card;
    const double spare_bytes = 0x1p29;
    const double wanted = fmin(share * card->device.memory_bytes, card->free_bytes - spare_bytes);
    const size_t bytes = (size_t)fmax(1, wanted / 0x1p20) << 20;
    uint64_t address;
    RF_TRY(rf_buffers_add(&lab->buffers, bytes, &address, lab->err));
    RF_TRY(rf_memory_set(lab->gpu, address, 0x9E3779B9, bytes, lab->err));
    RF_TRY(rf_gpu_finish(lab->gpu, lab->err));
    lab_print(json_pack("{s:f, s:f, s:f}", "allocated_bytes", (double)bytes, "allocated_share",
                        (double)bytes / card->device.memory_bytes, "free_bytes_before",
                        card->free_bytes - (double)bytes));
    return RF_OK;
}

static enum rf_status count_and_print(struct lab *lab, struct lab_way way)
{
    struct lab_count count;
    double increments;
    struct rusage usage;
    RF_TRY(lab_count(lab, way, lab->graph ? lab_launch_graph : lab_increment, NULL, &count));
    RF_TRY(lab_take_increments(lab, &increments));
    getrusage(RUSAGE_SELF, &usage);
    lab_print(json_pack("{s:f, s:f, s:i, s:i, s:i, s:o*, s:f, s:o*}", "count_s", count.seconds,
                        "increments", increments, "kernels", (int)way.kernels, "ranges",
                        (int)count.ranges, "passes", (int)lab->configs[way.set].passes,
                        "free_bytes", lab_number(count.free_bytes), "most_resident_bytes",
                        1024.0 * (double)usage.ru_maxrss, "failure",
                        lab_text(count.failure.message)));
    return RF_OK;
}

enum rf_status replay_cost(struct lab *lab, char **words)
{
    const bool is_graph = strcmp(words[0], "graph") == 0;
    const bool has_all_metrics = is_graph || strcmp(words[0], "all-passes") == 0;
    const struct lab_way way = {.set = has_all_metrics ? RF_REPLAY_SET : RF_SURVEY_SET,
                                .replays_kernels = strcmp(words[0], "user") != 0,
                                .is_from_callback = true,
                                .kernels = is_graph ? GRAPH_NODES : 1};
    RF_TRY(lab_open(lab));
    RF_TRY(lab_prove(lab, way));
    if (is_graph) {
        double increments;
        RF_TRY(lab_make_graph(lab, GRAPH_NODES));
        RF_TRY(lab_launch_graph(lab, NULL));
        RF_TRY(lab_take_increments(lab, &increments));
    }
    RF_TRY(fill_card(lab, strtod(words[1], NULL) / 100));
    const double start_s = rf_now_s();
    for (int i = 0; i < MOST_COUNTS && rf_now_s() - start_s < enough_s; i++)
        RF_TRY(count_and_print(lab, way));
    return RF_OK;
}
