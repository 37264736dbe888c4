#include "gpu/counter_blockers.h"
#include "support/support.h"

SUITE(blockers);

/* `setup` fills a stand-in for /proc. */
static const char *explain(const char *setup, int code)
{
    shell("rm -rf proc; mkdir -p proc/self proc/77 proc/driver/nvidia; cd proc; %s", setup);
    const struct rf_host_facts facts = rf_host_facts_read("proc");
    struct rf_error failure = {.message = "it failed", .vendor_code = code};
    rf_blocker_explain(&facts, &failure);
    assert_contains(failure.message, "(it failed)");
    return text_of("%s", failure.message);
}

#define RESTRICTED "echo 'RmProfilingAdminOnly: 1' >driver/nvidia/params;"

Test(blockers, the_machine_explains_an_unknown_error)
{
    assert_contains(explain(RESTRICTED, 999), "NVreg_RestrictProfilingToAdminUsers=0");
    assert_contains(explain(RESTRICTED "echo 'CapEff: 000001ffffffffff' >self/status", 999),
                    "CUPTI cannot count here");
    assert_contains(explain("echo nv-hostengine >77/comm", 999), "DCGM holds");
    assert_contains(explain("echo 5.15.0-microsoft-standard-WSL2 >version", 999),
                    "NVIDIA Control Panel");
    assert_contains(explain("echo '4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016' >version", 999),
                    "gVisor");
}

Test(blockers, a_clear_code_outranks_the_machine)
{
    assert_contains(explain("echo nv-hostengine >77/comm", 35), "no permission");
    assert_contains(explain(RESTRICTED, 26), "another process holds");
}
