/* L1: prints, as they happen, cuBLASLt's NVTX pushes and pops, its logger's messages, and the
 * kernel launches. call_order.py loads it into PyTorch, and names it as NVTX's tool. */
#define NVTX_NO_IMPL
#include <cublasLt.h>
#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <string.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "gpu/cupti.h"

int call_order_watch_launches(void);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table_of);

static const char *cublaslt_file;

static void print_event(const char *event, const char *text)
{
    struct rf_json_writer line = {.out = stdout, .brackets = "{}"};
    flockfile(stdout);
    rf_json_add_text(&line, "event", event);
    rf_json_add_text(&line, "text", text ? text : "");
    rf_json_add_number(&line, "thread", gettid());
    rf_json_close(&line);
    putchar('\n');
    fflush(stdout);
    funlockfile(stdout);
}

static void on_message(int level, const char *function, const char *message)
{
    (void)level;
    (void)function;
    print_event("message", message);
}

#define LOGGER_CALL(library, call) ((__typeof__(&(call)))dlsym(library, #call))

/* At the first push, because calling the logger while NVTX initialises hangs. */
static void attach_logger(void)
{
    const int trace_mask = 2;
    void *library = dlopen(cublaslt_file, RTLD_NOW | RTLD_NOLOAD);
    cublaslt_file = NULL;
    if (!library || !dlsym(library, "cublasLtLoggerSetCallback"))
        return;
    LOGGER_CALL(library, cublasLtLoggerSetFile)(NULL);
    LOGGER_CALL(library, cublasLtLoggerSetCallback)(on_message);
    LOGGER_CALL(library, cublasLtLoggerSetMask)(trace_mask);
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    (void)domain;
    if (cublaslt_file)
        attach_logger();
    const bool has_text = attributes && (attributes->messageType == NVTX_MESSAGE_TYPE_ASCII ||
                                         attributes->messageType == NVTX_MESSAGE_TYPE_REGISTERED);
    print_event("push", has_text ? attributes->message.ascii : NULL);
    return 0;
}

static int pop(nvtxDomainHandle_t domain)
{
    (void)domain;
    print_event("pop", NULL);
    return 0;
}

/* A handle is the text itself, and lasts as long as the process. */
static nvtxStringHandle_t register_text(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return (nvtxStringHandle_t)strdup(text);
}

static nvtxDomainHandle_t create_domain(const char *name)
{
    return (nvtxDomainHandle_t)strdup(name);
}

/* Each library has a copy of NVTX, and only cuBLASLt's is listened to. */
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table_of)
{
    Dl_info caller;
    NvtxFunctionTable table = NULL;
    unsigned slots = 0;
    const NvtxExportTableCallbacks *callbacks = export_table_of(NVTX_ETID_CALLBACKS);
    if (!dladdr((void *)export_table_of, &caller) || !strstr(caller.dli_fname, "libcublasLt") ||
        !callbacks || !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &slots))
        return 1;
    cublaslt_file = caller.dli_fname;
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    *table[NVTX_CBID_CORE2_DomainRegisterStringA] = (NvtxFunctionPointer)register_text;
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    return 1;
}

static void CUPTIAPI on_launch(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data)
{
    const CUpti_CallbackData *call = data;
    (void)user;
    (void)domain;
    (void)id;
    if (call->callbackSite == CUPTI_API_ENTER)
        print_event("launch", call->symbolName);
}

struct callback_calls {
    RF_DECLARE_CALL(cuptiSubscribe)
    RF_DECLARE_CALL(cuptiEnableCallback)
};

/* Returns 0, or CUPTI's error. */
int call_order_watch_launches(void)
{
    static const struct rf_symbol symbols[] = {{RF_SYMBOL(callback_calls, cuptiSubscribe)},
                                               {RF_SYMBOL(callback_calls, cuptiEnableCallback)},
                                               {0}};
    static const CUpti_CallbackId launches[] = {
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
    };
    struct callback_calls cupti;
    struct rf_error err;
    if (rf_cupti_bind(symbols, &cupti, CUDA_VERSION, &err) != RF_OK) {
        fprintf(stderr, "%s\n", err.message);
        return CUPTI_ERROR_NOT_INITIALIZED;
    }
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_launch, NULL);
    for (size_t i = 0; i < RF_COUNT(launches) && result == CUPTI_SUCCESS; i++)
        result = cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launches[i]);
    return (int)result;
}
