#include "import/nsys/nccl_ranges.h"

#include "base/hash_table.h"
#include "text/words.h"

struct rf_nccl_thread {
    UT_hash_handle hh;
    int depth; /* of groups */
    bool is_mixed;
    struct rf_trace_collective pending;
};

/* Its key is its id, which all of its ranks share. */
struct rf_nccl_communicator {
    UT_hash_handle hh;
    double ranks; /* 0 if it was made before recording began */
};

static const struct call {
    const char *name;
    bool gives_one_ranks_part; /* as its message's size */
} calls[] = {
    {"ncclAllReduce", false}, {"ncclBroadcast", false}, {"ncclReduce", false},
    {"ncclAllGather", true},  {"ncclAlltoAll", true},   {"ncclReduceScatter", true},
    {"ncclGather", true},     {"ncclScatter", true},
};

/* The digits after a key, or "". An id has 64 bits, more than a JSON library's numbers. */
static struct rf_phrase digits_of(const char *payload, const char *quoted_key)
{
    const char *found = strstr(payload, quoted_key);
    const char *value = found ? found + strlen(quoted_key) : "";
    value += strspn(value, ": ");
    return rf_phrase("%.*s", (int)strspn(value, "0123456789"), value);
}

static double number_of(const char *payload, const char *quoted_key)
{
    const struct rf_phrase digits = digits_of(payload, quoted_key);
    return digits.text[0] && strlen(digits.text) < 16 ? strtod(digits.text, NULL) : RF_UNKNOWN;
}

static const struct rf_nccl_communicator *communicator_of(struct rf_nccl_ranges *r,
                                                          const char *payload)
{
    const struct rf_phrase id = digits_of(payload, "\"NCCL communicator ID\"");
    if (!id.text[strspn(id.text, "0")])
        return NULL;
    struct rf_nccl_communicator *found =
        RF_ITEM_FOR(&r->arena, r->communicators, id.text, strlen(id.text));
    if (found)
        found->ranks = rf_known_or(number_of(payload, "\"No. of ranks\""), found->ranks);
    return found;
}

static void add_call(struct rf_nccl_thread *thread, const struct call *call,
                     const struct rf_nccl_communicator *communicator, const char *payload)
{
    const double ranks = communicator && communicator->ranks > 0 ? communicator->ranks : RF_UNKNOWN;
    const char *group = communicator ? communicator->hh.key : NULL;
    struct rf_trace_collective *pending = &thread->pending;
    if (!pending->name)
        *pending = (struct rf_trace_collective){call->name, group, ranks, 0};
    thread->is_mixed |= pending->name != call->name || pending->group != group;
    pending->bytes +=
        number_of(payload, "\"Message size [bytes]\"") * (call->gives_one_ranks_part ? ranks : 1);
}

const struct rf_trace_collective *rf_nccl_range(struct rf_nccl_ranges *r, int64_t thread_id,
                                                const char *name, const char *payload)
{
    if (!rf_starts_with(name, "nccl"))
        return NULL;
    struct rf_nccl_thread *thread =
        RF_ITEM_FOR(&r->arena, r->threads, &thread_id, sizeof thread_id);
    const struct rf_nccl_communicator *communicator = communicator_of(r, payload);
    if (!thread)
        return NULL;
    if (thread->depth == 0) {
        thread->pending.name = NULL;
        thread->is_mixed = false;
    }
    thread->depth += strcmp(name, "ncclGroupStart") == 0;
    thread->depth -= strcmp(name, "ncclGroupEnd") == 0 && thread->depth > 0;
    /* These are the parts of some collective that only an outer range can name. */
    thread->is_mixed |= strcmp(name, "ncclSend") == 0 || strcmp(name, "ncclRecv") == 0;
    RF_EACH (call, calls, RF_COUNT(calls))
        if (strcmp(name, call->name) == 0)
            add_call(thread, call, communicator, payload);
    return thread->depth == 0 && thread->pending.name && !thread->is_mixed ? &thread->pending
                                                                           : NULL;
}

void rf_nccl_ranges_free(struct rf_nccl_ranges *r)
{
    HASH_CLEAR(hh, r->threads);
    HASH_CLEAR(hh, r->communicators);
    rf_arena_free(&r->arena);
}
