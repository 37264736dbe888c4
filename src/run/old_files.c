#include "run/old_files.h"

#include <stdlib.h>
#include <string.h>

/* The words of the versions that wrote no code. They do not follow today's messages. */
static const struct {
    const char *words;
    enum rf_failure code;
} old_wordings[] = {
    {"only TF32's precision", RF_FAILURE_TF32_ONLY},
    {"wrong result", RF_FAILURE_WRONG_RESULT},
    {"gave no answer", RF_FAILURE_HANG},
    {"card hung", RF_FAILURE_HANG},
    {"interrupted", RF_FAILURE_INTERRUPTED},
    {"in exclusive mode", RF_FAILURE_BUSY},
    {"not enough memory is free", RF_FAILURE_BUSY},
    {"or update the driver", RF_FAILURE_UNSUPPORTED},
    {"out of host memory", RF_FAILURE_HOST_MEMORY},
    {"bench needs", RF_FAILURE_UNSUPPORTED},
};

static void fill_code(enum rf_failure *code, const char *reason)
{
    if (*code != RF_NO_FAILURE || !reason || !*reason)
        return;
    *code = RF_FAILURE_OTHER;
    for (size_t i = 0; i < RF_COUNT(old_wordings) && *code == RF_FAILURE_OTHER; i++)
        if (strstr(reason, old_wordings[i].words))
            *code = old_wordings[i].code;
}

static enum rf_subtype old_subtype(const struct rf_measurement *m)
{
    if (m->path != RF_NO_PATH)
        return strstr(m->gemm.a[0] ? m->gemm.a : m->name, "e5m2") ? RF_ON_E5M2 : RF_NO_SUBTYPE;
    for (int subtype = RF_DRAM_READ; subtype <= RF_DRAM_TRIAD; subtype++)
        if (strcmp(m->name, rf_phrase("dram.%s", rf_subtype_names[subtype]).text) == 0)
            return subtype;
    return RF_NO_SUBTYPE;
}

/* A card's own file has no other device, and only the probe's name told: "copy.peer.3". */
static double old_peer_index(const struct rf_run *run, const struct rf_measurement *m)
{
    if (m->peer >= 0)
        return rf_known_or(run->devices[m->peer].index, m->peer);
    const char *dot = strrchr(m->name, '.');
    char *end = NULL;
    const long index = dot ? strtol(dot + 1, &end, 10) : -1;
    return index >= 0 && end > dot + 1 ? (double)index : RF_UNKNOWN;
}

void rf_run_fill_new_keys(struct rf_run *run)
{
    if (strcmp(run->source, "bench") == 0)
        fill_code(&run->failure_code, run->incomplete);
    for (size_t i = 0; i < run->device_count; i++)
        fill_code(&run->devices[i].failure_code, run->devices[i].failure);
    for (size_t i = 0; i < run->measurement_count; i++) {
        struct rf_measurement *m = &run->measurements[i];
        if (m->outcome == RF_INVALID || m->outcome == RF_FAILED)
            fill_code(&m->failure_code, m->rate.reason);
        if (m->subtype == RF_NO_SUBTYPE)
            m->subtype = old_subtype(m);
        if (m->level == RF_PEER && !rf_is_known(m->peer_index))
            m->peer_index = old_peer_index(run, m);
    }
}
