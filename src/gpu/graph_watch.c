/* Without replay CUPTI does not count a graph's kernels, and a count that lacked them would pass
 * for the whole launch. */
#include <cupti_driver_cbid.h>

#include "gpu/count_workload.h"
#include "gpu/driver.h"

/* Callbacks come on the thread that makes the call, and the program's others are not at issue. */
static _Thread_local bool has_launched_graph;

static void on_graph_launch(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *data)
{
    (void)user;
    (void)domain;
    (void)id;
    (void)data;
    has_launched_graph = true;
}

static enum rf_status enable(const struct rf_cupti *cupti, CUpti_SubscriberHandle subscriber,
                             struct rf_error *err)
{
    static const CUpti_CallbackId ids[] = {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz};
    for (size_t i = 0; i < RF_COUNT(ids); i++)
        RF_TRY(RF_CUPTI(cupti, err, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                        ids[i]));
    return RF_OK;
}

enum rf_status rf_watch_for_graphs(struct rf_gpu *gpu, const struct rf_cupti *cupti,
                                   const struct rf_workload *workload, struct rf_error *obstacle,
                                   struct rf_error *err)
{
    CUpti_SubscriberHandle subscriber;
    if (RF_CUPTI(cupti, obstacle, cuptiSubscribe, &subscriber, on_graph_launch, NULL) != RF_OK)
        return RF_OK;
    has_launched_graph = false;
    const enum rf_status status = enable(cupti, subscriber, obstacle) == RF_OK
                                      ? rf_workload_launch(gpu, workload, err)
                                      : RF_OK;
    cupti->cuptiUnsubscribe(subscriber);
    if (has_launched_graph)
        rf_error_set(obstacle, "it launches a graph, whose kernels CUPTI counts only by replaying "
                               "them; launch them one by one to have them counted");
    return status == RF_OK ? rf_driver_finish(&gpu->driver, err) : status;
}
