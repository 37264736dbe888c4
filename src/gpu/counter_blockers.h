/* Why the hardware counters cannot be read, and what to do about it. */
#pragma once

#include "base/base.h"

/* Results of newer CUPTIs, which CUDA 12.6's header lacks. */
enum { RF_CUPTI_REFUSES_MIG = 43, RF_CUPTI_REFUSES_SLI = 44, RF_CUPTI_REFUSES_WSL = 45 };

/* CUPTI often reports only "unknown error", so the machine is asked as well. */
struct rf_host_facts {
    bool counters_need_admin; /* the driver restricts them, and we lack the capability */
    bool runs_dcgm;
    bool is_wsl;
    bool is_gvisor;
    bool is_mig;
    bool is_vgpu;
};

/* Fills the first four from a /proc tree. */
struct rf_host_facts rf_host_facts_read(const char *proc);

/* Rewrites a CUPTI failure as "CAUSE: REMEDY (the failure)". */
void rf_blocker_explain(const struct rf_host_facts *facts, struct rf_error *failure);
