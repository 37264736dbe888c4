/* Shared by the files of CUPTI's double. */
#ifndef SIM_CUPTI_H
#define SIM_CUPTI_H

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>

#include "sim.h"

enum { MOST_METRICS = 128, METRIC_BYTES = 128 };

/* Starts every call. The size must be the header's macro, which sizeof is not. */
#define ENTER(params, type)                                                         \
    do {                                                                            \
        SIM_REQUIRE((params)->structSize == type##_STRUCT_SIZE && !(params)->pPriv, \
                    "%s: structSize or pPriv", __func__);                           \
        const CUptiResult fault = sim_cupti_fault(__func__);                        \
        if (fault != CUPTI_SUCCESS)                                                 \
            return fault;                                                           \
    } while (0)

/* The double's counter data image. */
struct data_image {
    uint64_t magic;
    uint64_t metrics[MOST_METRICS]; /* hashes of the names that it has room for; 0 ends them */
    size_t range_count;
    struct range {
        char type[8], instruction[8];
        struct sim_work work; /* without its pointers */
        double seconds, clock_hz;
        unsigned number; /* among all that the process has counted */
    } ranges[];
};

#define DATA_MAGIC 0x434F554E54455253ULL
#define AVAILABILITY "available"

/* What DOUBLE_FAIL asks of this call. A denial may take tracing with it. */
CUptiResult sim_cupti_fault(const char *call);

/* By the real host library. */
size_t sim_passes(const uint8_t *config, size_t bytes);
uint64_t sim_metric_hash(const char *metric);

bool sim_traces_kernels(void);
void sim_stop_tracing(void);
extern bool sim_has_counted;
extern bool sim_profiler_is_enabled;

double sim_metric_value(const char *metric, const struct range *range);

#endif
