#include "import/kineto/events.h"

#include "base/hash_table.h"
#include "import/kineto/shapes.h"
#include "run/operator_inputs.h"
#include "run/redact.h"
#include "text/words.h"

enum role { OPERATOR, OPERATOR_OR_RANGE, RANGE, PYTHON_FRAME, CALL, KERNEL, COPY, OTHER_MAKERS };

/* The commonest first. Those with capitals are from before 2022. */
static const struct category {
    const char *name;
    enum role role;
    const char *maker;
} categories[] = {
    {"cpu_op", OPERATOR, NULL},
    {"python_function", PYTHON_FRAME, NULL},
    {"cuda_runtime", CALL, NULL},
    {"kernel", KERNEL, NULL},
    {"cuda_driver", CALL, NULL},
    {"user_annotation", RANGE, NULL},
    {"gpu_memcpy", COPY, NULL},
    {"gpu_memset", COPY, NULL},
    {"Operator", OPERATOR_OR_RANGE, NULL},
    {"Runtime", CALL, NULL},
    {"Kernel", KERNEL, NULL},
    {"Memcpy", COPY, NULL},
    {"Memset", COPY, NULL},
    {"xpu_runtime", OTHER_MAKERS, "Intel"},
    {"xpu_driver", OTHER_MAKERS, "Intel"},
    {"hpu_op", OTHER_MAKERS, "Intel"},
    {"mtia_runtime", OTHER_MAKERS, "Meta"},
    {"mtia_ccp_events", OTHER_MAKERS, "Meta"},
    {"privateuse1_runtime", OTHER_MAKERS, "another maker"},
    {"privateuse1_driver", OTHER_MAKERS, "another maker"},
};

static const char module_prefix[] = "nn.Module: ";

static const struct category *category_named(const char *name)
{
    RF_EACH (category, categories, RF_COUNT(categories))
        if (*category->name == *name && strcmp(category->name, name) == 0)
            return category;
    return NULL;
}

/* Of a process or thread, which is 5555 in one event and "5555" in the next. */
static int64_t identity(const struct rf_kineto_record *event, enum rf_kineto_key key)
{
    const double number = rf_kineto_count(event, key);
    const char *text = rf_kineto_text(event, key);
    return rf_is_known(number) ? (int64_t)number : -1 - (int64_t)rf_hash_bytes(text, strlen(text));
}

static int64_t count_or_none(const struct rf_kineto_record *event, enum rf_kineto_key key)
{
    return (int64_t)rf_known_or(rf_kineto_count(event, key), -1);
}

struct collective {
    struct rf_trace_collective facts;
    struct rf_phrase group;
};

/* Of a list in quotes, as "[8, 24]". One that was shortened with "..." may hide any. */
static bool are_unequal(const char *sizes)
{
    const char *digits = "0123456789";
    const char *first = sizes + strcspn(sizes, digits);
    const size_t length = strspn(first, digits);
    for (const char *at = first; *at; at += length, at += strcspn(at, digits))
        if (strspn(at, digits) != length || strncmp(at, first, length) != 0)
            return true;
    return strstr(sizes, "...") != NULL;
}

static const char *collective_name(const struct rf_kineto_record *event)
{
    const char *name = rf_kineto_text(event, RF_KEY_COLLECTIVE);
    const bool is_unequal = (strstr(name, "all_to_all") || strstr(name, "alltoall")) &&
                            (are_unequal(rf_kineto_text(event, RF_KEY_SPLITS_IN)) ||
                             are_unequal(rf_kineto_text(event, RF_KEY_SPLITS_OUT)) ||
                             islessgreater(rf_kineto_count(event, RF_KEY_ELEMENTS_IN),
                                           rf_kineto_count(event, RF_KEY_ELEMENTS_OUT)));
    return is_unequal ? "all_to_all, unequal" : name;
}

/* NULL if the event tells of none. */
static const struct rf_trace_collective *collective_of(const struct rf_kineto_record *event,
                                                       struct collective *out)
{
    const char *name = rf_kineto_text(event, RF_KEY_NAME);
    if (*rf_kineto_text(event, RF_KEY_COLLECTIVE)) {
        const struct rf_element_type *type =
            rf_element_type_of_collective(rf_kineto_text(event, RF_KEY_ELEMENT_TYPE));
        const double elements = fmax(rf_kineto_count(event, RF_KEY_ELEMENTS_IN),
                                     rf_kineto_count(event, RF_KEY_ELEMENTS_OUT));
        /* Groups that were split from one may share a name. */
        RF_COPY(out->group.text, rf_kineto_text(event, RF_KEY_GROUP_NAME));
        if (*rf_kineto_text(event, RF_KEY_GROUP_RANKS))
            RF_APPEND(out->group.text, " ", rf_kineto_text(event, RF_KEY_GROUP_RANKS));
        out->facts = (struct rf_trace_collective){
            collective_name(event), *out->group.text ? out->group.text : NULL,
            rf_kineto_count(event, RF_KEY_GROUP_SIZE), type ? elements * type->bytes : RF_UNKNOWN};
        return &out->facts;
    }
    if (!rf_starts_with(name, "nccl:"))
        return NULL;
    /* The annotation has only its first input, which is not a gather's larger buffer. */
    const bool tells_size = !strstr(name, "gather") && !strstr(name, "coalesced");
    out->facts = (struct rf_trace_collective){
        name, NULL, RF_UNKNOWN, tells_size ? rf_kineto_first_input_bytes(event) : RF_UNKNOWN};
    return &out->facts;
}

/* Until 2022, annotations were in the operators' category. */
static enum rf_scope_kind kind_of(enum role role, const char *name, bool has_sequence)
{
    if (role == PYTHON_FRAME)
        return RF_SCOPE_MODULE;
    if (role == RANGE || strchr(name, '#') || rf_starts_with(name, "nccl:"))
        return RF_SCOPE_RANGE;
    return role == OPERATOR || has_sequence || strstr(name, "::") || strstr(name, "Backward")
               ? RF_SCOPE_OPERATOR
               : RF_SCOPE_RANGE;
}

static bool add_span(struct rf_kineto_events *events, struct rf_kineto_record *event,
                     enum role role, struct rf_host_interval at)
{
    /* PyTorch itself puts folders in some names, such as a data pipe's. */
    if (strchr(rf_kineto_text(event, RF_KEY_NAME), '/'))
        rf_folders_drop(event->texts[RF_KEY_NAME].bytes);
    struct collective collective;
    struct rf_trace_span span = {
        .at = at,
        .name =
            rf_kineto_text(event, RF_KEY_NAME) + (role == PYTHON_FRAME ? strlen(module_prefix) : 0),
        .sequence = count_or_none(event, RF_KEY_SEQUENCE),
        .is_backward = count_or_none(event, RF_KEY_FORWARD_THREAD) > 0,
        .collective = collective_of(event, &collective),
    };
    span.kind = kind_of(role, span.name, span.sequence >= 0);
    if (span.kind == RF_SCOPE_OPERATOR) {
        event->lacks_memory |= !rf_kineto_shapes(event, &events->shapes);
        span.shapes =
            events->shapes.length > 0 && !event->lacks_memory ? events->shapes.bytes : NULL;
    }
    events->span_count++;
    return !*span.name || rf_trace_add_span(events->trace, &span);
}

static bool add_call(struct rf_kineto_events *events, const struct rf_kineto_record *event,
                     struct rf_host_interval at)
{
    const char *name = rf_kineto_text(event, RF_KEY_NAME);
    const int64_t caller = identity(event, RF_KEY_PID);
    if (events->call_count++ == 0)
        events->caller = caller;
    events->has_several_callers |= caller != events->caller;
    events->cuda_call_count += rf_starts_with(name, "cu");
    if (rf_starts_with(name, "hip"))
        events->other_maker = "AMD";
    const int64_t correlation = count_or_none(event, RF_KEY_CORRELATION);
    if (correlation < 0)
        return true;
    if (!rf_trace_add_call(events->trace, at, correlation))
        return false;
    rf_trace_note_blocking(events->trace, at, name);
    return true;
}

static void read_extent(const struct rf_kineto_record *event, enum rf_kineto_key key,
                        unsigned out[3])
{
    struct rf_kineto_items items = rf_kineto_items(event, key);
    for (int i = 0; i < 3; i++) {
        const unsigned long extent = strtoul(rf_kineto_next_item(&items), NULL, 10);
        if (extent == 0 || extent > UINT_MAX) {
            memset(out, 0, 3 * sizeof *out);
            return;
        }
        out[i] = (unsigned)extent;
    }
}

static bool add_activity(struct rf_kineto_events *events, const struct rf_kineto_record *event,
                         enum role role, struct rf_host_interval at)
{
    struct collective collective;
    /* A copy between cards has no `device`, and is on the row of the one that made it. */
    const double device = rf_known_or(rf_kineto_count(event, RF_KEY_DEVICE),
                                      rf_known_or(rf_kineto_count(event, RF_KEY_PID), 0));
    struct rf_trace_activity activity = {
        .what = role == KERNEL ? RF_RUNS_KERNEL : RF_COPIES_OR_FILLS,
        .correlation = count_or_none(event, RF_KEY_CORRELATION),
        .device = (int)fmin(device, INT_MAX),
        .start_ns = at.start_ns,
        .end_ns = at.end_ns,
        .name = rf_kineto_text(event, RF_KEY_NAME),
        .registers = rf_kineto_count(event, RF_KEY_REGISTERS),
        .shared_bytes = rf_kineto_count(event, RF_KEY_SHARED_BYTES),
        .collective = collective_of(event, &collective),
    };
    read_extent(event, RF_KEY_GRID, activity.grid);
    read_extent(event, RF_KEY_BLOCK, activity.block);
    return rf_trace_add_activity(events->trace, &activity);
}

bool rf_kineto_add_event(struct rf_kineto_events *events, struct rf_kineto_record *event)
{
    if (event->is_spliced || !rf_kineto_has(event, RF_KEY_PHASE))
        return false;
    if (strcmp(rf_kineto_text(event, RF_KEY_PHASE), "X") != 0)
        return true;
    const struct category *category = category_named(rf_kineto_text(event, RF_KEY_CATEGORY));
    /* Other frames hold the user's folders, and are not kept. */
    if (!category || (category->role == PYTHON_FRAME &&
                      !rf_starts_with(rf_kineto_text(event, RF_KEY_NAME), module_prefix)))
        return true;
    struct rf_host_interval at = {0};
    int64_t duration_ns;
    if (!rf_kineto_nanoseconds(rf_kineto_text(event, RF_KEY_START), &at.start_ns) ||
        !rf_kineto_nanoseconds(rf_kineto_text(event, RF_KEY_DURATION), &duration_ns))
        return false;
    at.end_ns = at.start_ns + duration_ns;
    if (category->role == KERNEL || category->role == COPY) {
        if (at.start_ns == 0 && duration_ns == 0) /* CUPTI's mark for a time that it missed */
            return false;
        events->has_nanoseconds |= duration_ns % 1000 != 0 || at.start_ns % 1000 != 0;
        return add_activity(events, event, category->role, at);
    }
    at.thread = identity(event, RF_KEY_TID);
    if (category->role == OTHER_MAKERS) {
        events->other_maker = category->maker;
        return true;
    }
    return category->role == CALL ? add_call(events, event, at)
                                  : add_span(events, event, category->role, at);
}
