/* E5: without permission to count, which of the profiler's calls is refused, and does tracing
 * outlive the refusal? */
#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lab.h"

/* The driver goes by CAP_SYS_ADMIN and CAP_PERFMON, and not by the user, who keeps the files. No
 * other thread exists yet. */
static enum rf_status give_up_capabilities(struct lab *lab)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    if (syscall(SYS_capset, &header, none) != 0)
        return RF_FAIL(lab->err, RF_ERR_SYSTEM, "cannot give up privileges: %s", strerror(errno));
    return RF_OK;
}

static enum rf_status do_nothing(struct lab *lab)
{
    (void)lab;
    return RF_OK;
}

static enum rf_status configure(struct lab *lab)
{
    return lab_configure(lab, RF_SURVEY_SET);
}

/* Tracing is paused around it, as in `profile`. A failure to resume shows as a missing record. */
static enum rf_status count(struct lab *lab)
{
    RF_TRY(lab_trace(lab, false));
    const enum rf_status status = lab_count_either_way(lab, (struct lab_way){.set = RF_SURVEY_SET});
    lab->calls.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    return status;
}

static enum rf_status trace_a_kernel(struct lab *lab, const char *stage,
                                     const struct rf_error *refusal)
{
    struct lab_records earlier = {0};
    struct lab_records records = {0};
    double increments;
    RF_TRY(lab_take_increments(lab, &increments));
    RF_TRY(lab_take_records(lab, true, &earlier));
    RF_TRY(lab_increment(lab, NULL));
    RF_TRY(lab_take_records(lab, true, &records));
    RF_TRY(lab_take_increments(lab, &increments));
    lab_print(json_pack("{s:s, s:o*, s:i, s:f, s:f}", "stage", stage, "refusal",
                        lab_text(refusal->message), "code", refusal->vendor_code, "records",
                        records.kernels, "increments", increments));
    return RF_OK;
}

enum rf_status denial(struct lab *lab, char **words)
{
    static const struct {
        const char *name;
        enum rf_status (*run)(struct lab *lab);
    } stages[] = {{"nothing", do_nothing},
                  {"initialize", lab_start_profiler},
                  {"inspect", lab_inspect_card},
                  {"configure", configure},
                  {"count", count}};
    (void)words;
    RF_TRY(give_up_capabilities(lab));
    RF_TRY(lab_open(lab));
    RF_TRY(lab_trace(lab, true));
    for (size_t i = 0; i < RF_COUNT(stages); i++) {
        const bool is_refused = stages[i].run(lab) != RF_OK;
        const struct rf_error refusal = is_refused ? *lab->err : (struct rf_error){0};
        RF_TRY(trace_a_kernel(lab, stages[i].name, &refusal));
        if (!is_refused)
            continue;
        if (stages[i].run != lab_inspect_card || !lab->sets)
            break;
        /* The later calls can do without the card's list of counters. */
        free(lab->availability.image);
        lab->availability = (struct rf_availability){0};
    }
    return RF_OK;
}
