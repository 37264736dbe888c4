/* Programs that use CUPTI themselves. */
#include <cupti.h>
#include <dlfcn.h>
#include <stdio.h>

#include "kineto/kineto.h"
#include "program.h"

#define KINETO(function) SIM_REAL(KINETO_LIBRARY, function)

static void load_library(const char *path)
{
    SIM_REQUIRE(dlopen(path, RTLD_NOW), "%s", dlerror());
}

/* Its calls of CUPTI are bound before CUDA starts, at their first use if "lazy", or "late". */
static void import_torch(const char *manner)
{
    if (!strstr(manner, "late"))
        SIM_REQUIRE(dlopen(KINETO_LIBRARY, strstr(manner, "lazy") ? RTLD_LAZY : RTLD_NOW), "%s",
                    dlerror());
}

/* Profiles 10 kernels. Other versions are "unsubscribed" or "clockless", and any can be told to end
 * with a "teardown". It may start while the card is "busy". */
static void own_profiler(const char *manner)
{
    run_steps(5);
    if (strstr(manner, "busy"))
        launch((struct call){.name = "gemm", .work = gemm_work(1, 2)});
    if (!strstr(manner, "unsubscribed") && KINETO(kineto_subscribe)() != CUPTI_SUCCESS) {
        puts("CUDA profiler activities will be missing");
        return;
    }
    KINETO(kineto_start)(!strstr(manner, "clockless"));
    run_steps(1);
    for (unsigned blocks = 1; blocks <= 8; blocks++)
        launch((struct call){.name = "theirs", .work = gemm_work(1, 2), .blocks = blocks});
    wait_for_card();
    printf("%d records\n", KINETO(kineto_stop)(strstr(manner, "teardown")));
    run_steps(5);
}

static void subscribe(const char *unused)
{
    (void)unused;
    printf("subscribed: %d\n", KINETO(kineto_subscribe)());
}

static void five_steps(const char *unused)
{
    (void)unused;
    run_steps(5);
}

static void ignore_call(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    (void)user, (void)domain, (void)id, (void)data;
}

/* Through dlsym, as Triton's Proton and XLA reach CUPTI. */
static void subscribe_late(const char *unused)
{
    (void)unused;
    CUpti_SubscriberHandle subscriber;
    printf("subscribed: %d\n",
           SIM_REAL("libcupti.so.13", cuptiSubscribe)(&subscriber, ignore_call, NULL));
    run_steps(5);
}

const struct scenario profiler_scenarios[] = {
    {"own-profiler", own_profiler, import_torch},
    {"subscribes-first", five_steps, subscribe},
    {"subscribes-late", subscribe_late, NULL},
    {"brings-cupti", five_steps, load_library},
    {0},
};
