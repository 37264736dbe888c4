/* The names of this process's kernels. Callers hold the index's lock. */
#include "inject/kernel_index.h"

#include <regex.h>

#include "base/demangle.h"
#include "inject/launch_call.h"
#include "run/work_kind.h"

/* XLA's and NVBench's, which hold the stream until the host has queued what is to be timed. */
static const char *const host_waiters[] = {"DelayKernel", "block_stream"};

/* PyTorch's strided elementwise kernels take their size, and then a functor with room for 25
 * dimensions, of which the unused ones are left uninitialised. */
static const char *const loose_prefixes[] = {"_ZN2at6native18elementwise_kernel",
                                             "_ZN2at6native24index_elementwise_kernel"};

/* What is known under a function's handle, or under the address of a record's name. */
struct alias {
    UT_hash_handle hh;
    struct rf_kernel_name *name;
    struct rf_parameters parameters;
    uint32_t function;
    uint32_t unloads; /* when the parameters were learnt */
};

struct pattern {
    bool is_given;
    regex_t regex;
};

static struct rf_arena arena;
static struct alias *aliases;
static struct rf_kernel_name *names;
static struct pattern selection;
static struct pattern communication;
static _Atomic uint32_t unloads;

static void compile(struct pattern *pattern, const char *text)
{
    pattern->is_given = *text && regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB) == 0;
    if (pattern->is_given)
        free(rf_demangle("_Z1fv")); /* opens the demangler now, under no lock */
}

void rf_names_open(void)
{
    compile(&selection, rf_host.settings.kernel_pattern);
    compile(&communication, rf_host.settings.communication_pattern);
}

void rf_names_doubt_handles(void)
{
    unloads++;
}

static bool matches(const struct pattern *pattern, const char *symbol)
{
    char *name = pattern->is_given ? rf_demangle(symbol) : NULL;
    const bool is_match = name && regexec(&pattern->regex, name, 0, NULL, 0) == 0;
    free(name);
    return is_match;
}

/* As a whole name, plain or mangled. */
static bool has_identifier(const char *symbol, const char *identifier)
{
    return strcmp(symbol, identifier) == 0 ||
           strstr(symbol, rf_phrase("%zu%s", strlen(identifier), identifier).text);
}

static struct rf_kernel_name *name_of(const char *symbol)
{
    const size_t length = strlen(symbol);
    struct rf_kernel_name *name = RF_ITEM_FOR(&arena, names, symbol, length);
    if (!name || name->id)
        return name;
    name->id = HASH_COUNT(names);
    name->is_selected = !selection.is_given || matches(&selection, symbol);
    name->communicates = matches(&communication, symbol) || rf_names_communication(symbol);
    for (size_t i = 0; i < RF_COUNT(host_waiters); i++)
        name->awaits_host |= has_identifier(symbol, host_waiters[i]);
    for (size_t i = 0; i < RF_COUNT(loose_prefixes); i++)
        name->has_loose_arguments |=
            strncmp(symbol, loose_prefixes[i], strlen(loose_prefixes[i])) == 0;
    name->likely_set = RF_NO_SET;
    const struct rf_name_entry entry = {name->communicates, name->is_selected, name->awaits_host};
    rf_journal_add(RF_ENTRY_NAME, &entry, symbol);
    return name;
}

static struct alias *alias_at(const void *address)
{
    return RF_ITEM_FOR(&arena, aliases, &address, sizeof address);
}

static bool is_called(const struct alias *alias, const char *symbol)
{
    return alias->name && strcmp(alias->name->hh.key, symbol) == 0;
}

static const char *ask_for_symbol(CUfunction function)
{
    const struct rf_launch_calls *cuda = &rf_host.cuda;
    const char *symbol = NULL;
    if (cuda->cuFuncGetName && cuda->cuFuncGetName(&symbol, function) == CUDA_SUCCESS)
        return symbol;
    if (cuda->cuKernelGetName && cuda->cuKernelGetName(&symbol, (CUkernel)function) == CUDA_SUCCESS)
        return symbol;
    return NULL;
}

static bool are_same(const struct rf_parameters *a, const struct rf_parameters *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

static void learn(struct alias *alias, CUfunction function, const char *symbol)
{
    static uint32_t functions;
    const uint32_t unloads_before = unloads;
    pthread_mutex_unlock(&rf_index_lock);
    const struct rf_parameters parameters = rf_parameters_of(function);
    symbol = symbol ? symbol : ask_for_symbol(function);
    pthread_mutex_lock(&rf_index_lock);
    if (!symbol || !is_called(alias, symbol) || !are_same(&alias->parameters, &parameters))
        alias->function = ++functions;
    free(alias->parameters.items);
    alias->parameters = parameters;
    alias->name = symbol ? name_of(symbol) : NULL;
    alias->unloads = unloads_before;
}

struct rf_launch_identity rf_identify_launch(const struct rf_launch_call *launch,
                                             const char *symbol)
{
    struct alias *alias = launch->function ? alias_at(launch->function) : NULL;
    if (!alias)
        return (struct rf_launch_identity){0};
    if (!alias->function || alias->unloads != unloads || (symbol && !is_called(alias, symbol)))
        learn(alias, launch->function, symbol);
    struct rf_parameters hashed = alias->parameters;
    if (alias->name && alias->name->has_loose_arguments && hashed.count > 1)
        hashed.count = 1;
    return (struct rf_launch_identity){alias->name, alias->function,
                                       rf_fingerprint(&hashed, launch)};
}

struct rf_kernel_name *rf_name_of_record(const char *symbol)
{
    symbol = symbol ? symbol : "(unnamed)";
    struct alias *alias = alias_at(symbol);
    if (alias && !is_called(alias, symbol))
        alias->name = name_of(symbol);
    return alias ? alias->name : NULL;
}
