#include "gpu/counter_blockers.h"

#include <cupti_result.h>
#include <glob.h>
#include <linux/capability.h>

/* Each blocker is its cause and its remedy. */
static const char permission[] =
    "no permission to read the counters: run as root, or start the container with "
    "`--cap-add SYS_ADMIN`, or put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in "
    "/etc/modprobe.d/nvidia-profiling.conf on the host and reboot";
static const char busy[] =
    "another process holds the counters: if DCGM runs on the host, `dcgmi profile "
    "--pause` frees them; otherwise wait for the other profiler to end";
static const char dcgm[] =
    "DCGM holds the counters: run `dcgmi profile --pause`, and `dcgmi profile --resume` "
    "afterwards";
static const char profiler[] =
    "another profiler is attached to this process: run it outside nsys, ncu and cuda-gdb";
static const char mig[] =
    "this MIG slice cannot be profiled: use a compute instance that has its GPU instance "
    "to itself, or turn MIG off with `nvidia-smi -mig 0`";
static const char vgpu[] =
    "profiling is off for this vGPU: ask the host's administrator to set its plugin "
    "parameter `enable_profiling=1`";
static const char wsl[] =
    "WSL does not pass the counters through: use WSL 2 on Windows 11, and allow access to "
    "all users under Developer > Manage GPU Performance Counters in the NVIDIA Control Panel";
static const char sandbox[] =
    "the gVisor sandbox blocks the counters: add `profiling` to runsc's "
    "`--nvproxy-allowed-driver-capabilities`, or use another container runtime";
static const char old_driver[] =
    "the driver is too old for this CUPTI: CUPTI 13 needs driver 580 or newer and "
    "CUPTI 12 needs 525; update the driver, or name an older CUPTI's folder in RAFTER_CUDA_LIBS";
static const char confidential[] =
    "confidential computing forbids counting: ask the host's administrator to "
    "turn it off. Its devtools mode allows timing only";
static const char sli[] = "SLI forbids profiling: turn it off";
static const char mining[] = "mining cards (CMP) have no counter access: use another card";
static const char other[] =
    "CUPTI cannot count here: check that it is no newer than the driver, that MPS is off, "
    "and whether `ncu` can count";

static const struct {
    int code;
    const char *blocker;
} by_code[] = {
    {CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, permission},
    {CUPTI_ERROR_HARDWARE_BUSY, busy},
    {CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, profiler},
    {RF_CUPTI_REFUSES_MIG, mig},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED, vgpu},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, vgpu},
    {RF_CUPTI_REFUSES_WSL, wsl},
    {CUPTI_ERROR_NOT_INITIALIZED, old_driver},
    {CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED, confidential},
    {RF_CUPTI_REFUSES_SLI, sli},
    {CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED, mining},
};

enum { FILE_BYTES = 4096 };

/* An unreadable file reads as empty. */
static void read_file(const char *folder, const char *name, char text[FILE_BYTES])
{
    char path[PATH_MAX];
    RF_FORMAT(path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    text[file ? fread(text, 1, FILE_BYTES - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

static bool may_profile_as_admin(const char *proc)
{
    static const char label[] = "CapEff:";
    const int cap_perfmon = 38; /* older kernel headers lack the name */
    char text[FILE_BYTES];
    read_file(proc, "self/status", text);
    const char *line = strstr(text, label);
    const unsigned long long held = line ? strtoull(line + strlen(label), NULL, 16) : 0;
    return held & (1ULL << CAP_SYS_ADMIN | 1ULL << cap_perfmon);
}

static bool runs_dcgm(const char *proc)
{
    char text[FILE_BYTES];
    RF_FORMAT(text, "%s/[0-9]*", proc);
    glob_t processes = {0};
    bool found = false;
    glob(text, GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc && !found; i++) {
        read_file(processes.gl_pathv[i], "comm", text);
        found = strstr(text, "nv-hostengine") || strstr(text, "dcgm-exporter");
    }
    globfree(&processes);
    return found;
}

struct rf_host_facts rf_host_facts_read(const char *proc)
{
    struct rf_host_facts facts = {.runs_dcgm = runs_dcgm(proc)};
    char text[FILE_BYTES];
    read_file(proc, "driver/nvidia/params", text);
    facts.counters_need_admin =
        strstr(text, "RmProfilingAdminOnly: 1") && !may_profile_as_admin(proc);
    read_file(proc, "version", text);
    facts.is_wsl = strcasestr(text, "microsoft") != NULL;
    /* gVisor's kernel claims this build date. */
    facts.is_gvisor = strstr(text, "Sun Jan 10 15:06:54 PST 2016") || strcasestr(text, "gvisor");
    return facts;
}

static const char *diagnose(const struct rf_host_facts *facts, int code)
{
    const char *blocker = other;
    for (size_t i = 0; i < RF_COUNT(by_code); i++)
        if (by_code[i].code == code)
            blocker = by_code[i].blocker;

    /* In these two the usual remedies do nothing, whichever of these codes comes back. */
    const bool is_vague = blocker == other || blocker == permission || blocker == old_driver;
    if (is_vague && facts->is_gvisor)
        return sandbox;
    if (is_vague && facts->is_wsl)
        return wsl;
    if (blocker == other && facts->counters_need_admin)
        return permission;
    if ((blocker == other || blocker == busy) && facts->runs_dcgm)
        return dcgm;
    if (blocker == other && facts->is_vgpu)
        return vgpu;
    return blocker == other && facts->is_mig ? mig : blocker;
}

void rf_blocker_explain(const struct rf_host_facts *facts, struct rf_error *failure)
{
    const int code = failure->vendor_code;
    rf_error_set(failure, "%s (%s)", diagnose(facts, code), failure->message);
    failure->vendor_code = code;
}
