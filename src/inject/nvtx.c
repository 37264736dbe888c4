/* The entry points that NVTX calls, once for each library of the program that uses it. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <wchar.h>

#include "inject/nvtx_ranges.h"

/* To UTF-8, whatever the program's locale. */
static struct rf_phrase narrow(const wchar_t *wide)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    struct rf_phrase name;
    size_t length = 0;
    for (; wide && *wide && length + 5 <= sizeof name.text; wide++) {
        const uint32_t point = (uint32_t)*wide & 0x1FFFFF;
        int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        name.text[length++] = (char)(leads[following] | point >> 6 * following);
        while (following-- > 0)
            name.text[length++] = (char)(0x80 | (point >> 6 * following & 0x3F));
    }
    name.text[length] = '\0';
    return name;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *message_of(const nvtxEventAttributes_t *event, struct rf_phrase *room)
{
    if (event && event->messageType == NVTX_MESSAGE_TYPE_ASCII)
        return or_empty(event->message.ascii);
    if (event && event->messageType == NVTX_MESSAGE_TYPE_REGISTERED)
        return or_empty((const char *)event->message.registered);
    if (!event || event->messageType != NVTX_MESSAGE_TYPE_UNICODE)
        return "";
    *room = narrow(event->message.unicode);
    return room->text;
}

static bool is_closed(void)
{
    return rf_host.phase == RF_CLOSED;
}

static int push_text(const char *name)
{
    return is_closed() ? NVTX_NO_PUSH_POP_TRACKING : rf_range_push(NULL, or_empty(name));
}

static int push_wide(const wchar_t *name)
{
    return push_text(narrow(name).text);
}

static int push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    struct rf_phrase room;
    return is_closed() ? NVTX_NO_PUSH_POP_TRACKING
                       : rf_range_push(domain, message_of(event, &room));
}

static int push_event(const nvtxEventAttributes_t *event)
{
    return push_in_domain(NULL, event);
}

static int pop_in_domain(nvtxDomainHandle_t domain)
{
    return is_closed() ? NVTX_NO_PUSH_POP_TRACKING : rf_range_pop(domain);
}

static int pop(void)
{
    return pop_in_domain(NULL);
}

static nvtxRangeId_t start_text(const char *name)
{
    return is_closed() ? 0 : rf_range_start(or_empty(name));
}

static nvtxRangeId_t start_wide(const wchar_t *name)
{
    return start_text(narrow(name).text);
}

static nvtxRangeId_t start_event(const nvtxEventAttributes_t *event)
{
    struct rf_phrase room;
    return start_text(message_of(event, &room));
}

static nvtxRangeId_t start_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    (void)domain;
    return start_event(event);
}

static void end(nvtxRangeId_t id)
{
    if (!is_closed())
        rf_range_end(id);
}

static void end_in_domain(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

/* The handle of a string or a domain is its text. */
static nvtxStringHandle_t register_text(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return is_closed() ? NULL : (nvtxStringHandle_t)rf_range_intern(or_empty(text));
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *text)
{
    return register_text(domain, narrow(text).text);
}

static nvtxDomainHandle_t create_domain(const char *name)
{
    return (nvtxDomainHandle_t)register_text(NULL, name);
}

static nvtxDomainHandle_t create_wide_domain(const wchar_t *name)
{
    return (nvtxDomainHandle_t)register_wide(NULL, name);
}

/* _Generic makes the compiler hold each function to NVTX's own type for its slot. */
#define HOOK(module, call, function)                                          \
    {                                                                         \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##call,                 \
            (NvtxFunctionPointer) _Generic(function, nvtx##call##_impl_fntype \
                                           : (function))                      \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned slot;
    NvtxFunctionPointer function;
} hooks[] = {
    HOOK(CORE, RangePushA, push_text),
    HOOK(CORE, RangePushW, push_wide),
    HOOK(CORE, RangePushEx, push_event),
    HOOK(CORE, RangePop, pop),
    HOOK(CORE, RangeStartA, start_text),
    HOOK(CORE, RangeStartW, start_wide),
    HOOK(CORE, RangeStartEx, start_event),
    HOOK(CORE, RangeEnd, end),
    HOOK(CORE2, DomainRangePushEx, push_in_domain),
    HOOK(CORE2, DomainRangePop, pop_in_domain),
    HOOK(CORE2, DomainRangeStartEx, start_in_domain),
    HOOK(CORE2, DomainRangeEnd, end_in_domain),
    HOOK(CORE2, DomainRegisterStringA, register_text),
    HOOK(CORE2, DomainRegisterStringW, register_wide),
    HOOK(CORE2, DomainCreateA, create_domain),
    HOOK(CORE2, DomainCreateW, create_wide_domain),
};

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table_of)
{
    const NvtxExportTableCallbacks *callbacks = export_table_of(NVTX_ETID_CALLBACKS);
    if (!callbacks || !rf_host_is_wanted())
        return 0;
    rf_ranges_prepare();
    for (size_t i = 0; i < RF_COUNT(hooks); i++) {
        NvtxFunctionTable table = NULL;
        unsigned slots = 0;
        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &slots) &&
            hooks[i].slot < slots && table[hooks[i].slot])
            *table[hooks[i].slot] = hooks[i].function;
    }
    return 1;
}

/* NCCL pushes an ordinary range, and pops it through the payload extension. CUDA 12's headers lack
 * that, so its layout is restated here. A payload's name is not decoded. */
struct extension {
    uint16_t nvtx_version, bytes, id, compatibility;
    size_t segment_count;
    struct {
        size_t id, slot_count;
        intptr_t *slots;
    } * segments;
};

enum { PAYLOAD_EXTENSION = 2, PUSH_SLOT = 3, POP_SLOT = 4, END_SLOT = 6 };

static int push_payload(nvtxDomainHandle_t domain, const void *payloads, size_t count)
{
    (void)payloads;
    (void)count;
    return push_in_domain(domain, NULL);
}

static int pop_payload(nvtxDomainHandle_t domain, const void *payloads, size_t count)
{
    (void)payloads;
    (void)count;
    return pop_in_domain(domain);
}

static void end_payload(nvtxDomainHandle_t domain, nvtxRangeId_t id, const void *payloads,
                        size_t count)
{
    (void)payloads;
    (void)count;
    end_in_domain(domain, id);
}

int InitializeInjectionNvtxExtension(struct extension *extension)
{
    if (!rf_host_is_wanted())
        return 0;
    if (extension->id != PAYLOAD_EXTENSION || extension->segment_count == 0 ||
        extension->segments->slot_count <= END_SLOT)
        return 1;
    rf_ranges_prepare();
    intptr_t *slots = extension->segments->slots;
    slots[PUSH_SLOT] = (intptr_t)push_payload;
    slots[POP_SLOT] = (intptr_t)pop_payload;
    slots[END_SLOT] = (intptr_t)end_payload;
    return 1;
}
