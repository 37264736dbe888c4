/* CUPTI's callback API, for one subscriber. The real library names the callbacks. */
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>
#include <string.h>

#include "cupti.h"

#define REAL(function) SIM_REAL(REAL_CUPTI, function)

enum { MOST_IDS = 2048 };

static struct CUpti_Subscriber_st {
    CUpti_CallbackFunc callback;
    void *user;
    bool is_enabled[CUPTI_CB_DOMAIN_SIZE][MOST_IDS];
} subscriber;

CUptiResult cuptiGetVersion(uint32_t *version)
{
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    *version = (uint32_t)sim_number("CUPTI_VERSION", CUPTI_API_VERSION);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    return REAL(cuptiGetResultString)(result, str);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    return REAL(cuptiGetCallbackName)(domain, cbid, name);
}

static void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    CUpti_CallbackFunc callback;
    void *user;
    {
        SIM_LOCKED();
        callback = subscriber.is_enabled[domain][id] ? subscriber.callback : NULL;
        user = subscriber.user;
    }
    if (callback)
        callback(user, domain, id, data);
}

static void on_call(const struct sim_call *call, bool is_exit)
{
    CUresult result = (CUresult)call->result;
    uint64_t correlation_data = 0;
    const CUpti_CallbackData data = {
        .callbackSite = is_exit ? CUPTI_API_EXIT : CUPTI_API_ENTER,
        .functionParams = call->arguments,
        .functionReturnValue = is_exit ? &result : NULL,
        .symbolName = call->symbol,
        .context = call->context,
        .contextUid = call->context_id,
        .correlationData = &correlation_data,
        .correlationId = call->correlation,
    };
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, call->id, &data);
    if (!is_exit && call->symbol && sim_is("FATAL_AT", call->symbol)) {
        const CUpti_StateData state = {.notification = {CUPTI_ERROR_OUT_OF_MEMORY, "a test's"}};
        call_back(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &state);
        cuptiFinalize();
    }
}

static void on_context(void *context, bool is_ending)
{
    const CUpti_ResourceData data = {.context = context};
    call_back(CUPTI_CB_DOMAIN_RESOURCE,
              is_ending ? CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING
                        : CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
              &data);
}

__attribute__((constructor)) static void watch_driver(void)
{
    sim_tracer.on_call = on_call;
    sim_tracer.on_context = on_context;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *user)
{
    SIM_LOCKED();
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    if (subscriber.callback)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber.callback = callback;
    subscriber.user = user;
    *handle = &subscriber;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    SIM_LOCKED();
    SIM_REQUIRE(handle == &subscriber && subscriber.callback, "a stale subscriber");
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    sim_log("unsubscribed");
    memset(&subscriber, 0, sizeof subscriber);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    SIM_LOCKED();
    SIM_REQUIRE(handle == &subscriber && subscriber.callback && cbid < MOST_IDS,
                "no such callback");
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    subscriber.is_enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void)
{
    SIM_LOCKED();
    memset(&subscriber, 0, sizeof subscriber);
    sim_stop_tracing();
    sim_observer = NULL;
    return CUPTI_SUCCESS;
}
