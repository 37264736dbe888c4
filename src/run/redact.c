#include "run/redact.h"

#include <fnmatch.h>
#include <pthread.h>
#include <sys/auxv.h>

#include "base/hash_table.h"
#include "run/command_line.h"
#include "run/hidden_names.h"
#include "run/scopes.h"

/* Of an alias. Two of 10,000 cards then share one in one fleet of 20,000. */
enum { DIGITS = 10 };

static char key[37];

/* The same for every task on a host, so that their files agree on its alias. */
static void read_key(void)
{
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file || !fgets(key, sizeof key, file))
        memcpy(key, (const void *)getauxval(AT_RANDOM), 16); // NOLINT(performance-no-int-to-ptr)
    if (file)
        fclose(file);
}

static uint64_t absorb(uint64_t hash, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = rf_hash_mix(hash, (unsigned char)bytes[i]);
    return hash;
}

static struct rf_phrase digest(const char *text, size_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_key);
    const uint64_t hash = absorb(absorb(absorb(0, key, sizeof key), text, bytes), key, sizeof key);
    return rf_phrase("%0*llx", DIGITS, (unsigned long long)(hash >> (64 - 4 * DIGITS)));
}

static bool is_alias(const char *name)
{
    return fnmatch("@(host|card|MIG)-+([0-9a-f])?(.+([0-9a-f]))", name, FNM_EXTMATCH) == 0 &&
           strcspn(strchr(name, '-') + 1, ".") == DIGITS;
}

struct rf_phrase rf_host_alias(const char *host)
{
    if (is_alias(host))
        return rf_phrase("%s", host);
    const size_t length = strcspn(host, ".");
    const char *domain = host + length;
    return rf_phrase("host-%s%s%.4s", digest(host, length).text, *domain ? "." : "",
                     *domain ? digest(domain, strlen(domain)).text : "");
}

struct rf_phrase rf_file_alias(const char *path)
{
    const char *extension = strrchr(path, '.');
    const bool is_known =
        extension && fnmatch(".@(json|csv|tsv|txt|md|log|ncu-rep)", extension, FNM_EXTMATCH) == 0;
    return rf_phrase("file-%s%s", digest(path, strlen(path)).text, is_known ? extension : "");
}

static bool has(const char *text, const char *name)
{
    return name && *name && *name != '.' &&
           strcasestr(text, rf_phrase("%.*s", (int)strcspn(name, "."), name).text);
}

bool rf_text_identifies(const char *text, const struct rf_run *run)
{
    RF_EACH (d, run->devices, run->device_count)
        if (has(text, d->host) || has(text, d->serial) || has(text, d->uuid))
            return true;
    for (size_t i = 0; i < run->process_count; i++)
        if (has(text, run->processes[i].host))
            return true;
    return false;
}

/* The length of the path that starts here, or 0. The system's own files stay, for the remedies. */
static size_t path_bytes(const char *at)
{
    static const char *const system_folders[] = {"/etc/", "/proc/", "/dev/nvidia"};
    const size_t lead = strspn(at, ".~");
    if (at[lead] != '/')
        return 0;
    for (size_t i = 0; i < RF_COUNT(system_folders); i++)
        if (strncmp(at, system_folders[i], strlen(system_folders[i])) == 0)
            return 0;
    const size_t bytes = strcspn(at, " \t\n'\"`,;:()[]<>");
    return memchr(at + lead + 1, '/', bytes - lead - 1) ? bytes : 0;
}

/* A path's last part stays if it is a file's, by its dot; a folder may bear a user's name. */
void rf_folders_drop(char *text)
{
    char *out = text;
    for (char before = ' '; *text;) {
        const size_t bytes = strchr(" \t\n'\"`([<=,@", before) ? path_bytes(text) : 0;
        if (bytes == 0) {
            before = *out++ = *text++;
            continue;
        }
        char *name = (char *)memrchr(text, '/', bytes) + 1;
        const char *end = text + bytes;
        const bool is_file = end - name > 2 && memchr(name + 1, '.', (size_t)(end - name - 2));
        if (!is_file)
            *out++ = '*';
        text = is_file ? name : text + bytes;
        before = '/';
    }
    *out = '\0';
}

static void drop_folders_in(struct rf_arena *arena, const char **text)
{
    if (!*text || !strchr(*text, '/'))
        return;
    char *copy = (char *)rf_arena_text(arena, *text);
    if (copy)
        rf_folders_drop(copy);
    *text = copy ? copy : "";
}

static void redact_uuid(char *uuid, size_t size)
{
    /* A slice is known by its prefix. */
    if (*uuid && !is_alias(uuid))
        rf_format(uuid, size, "%s-%s", strncmp(uuid, "MIG-", 4) == 0 ? "MIG" : "card",
                  digest(uuid, strlen(uuid)).text);
}

void rf_device_redact(struct rf_device *device)
{
    if (device->host[0])
        RF_COPY(device->host, rf_host_alias(device->host).text);
    redact_uuid(device->uuid, sizeof device->uuid);
    redact_uuid(device->roofs_uuid, sizeof device->roofs_uuid);
    device->serial[0] = '\0';
    rf_folders_drop(device->failure);
}

static void redact_process(struct rf_arena *arena, struct rf_process *process)
{
    char brief[RF_COMMAND_BYTES];
    char names[RF_COMMAND_BYTES] = "";
    rf_command_brief(process->command ? process->command : "", brief);
    char *rest = brief;
    for (const char *word; (word = strsep(&rest, " "));)
        RF_APPEND(names, " ", basename(word));
    process->command = rf_arena_shared_text(arena, names);
    if (process->host)
        process->host = rf_arena_shared_text(arena, rf_host_alias(process->host).text);
    if (process->cupti)
        process->cupti = rf_arena_shared_text(arena, basename(process->cupti));
    drop_folders_in(arena, &process->loss);
    drop_folders_in(arena, &process->uncounted);
}

static void hide_host(struct rf_hidden_names *names, const char *host)
{
    if (!host || !*host || is_alias(host))
        return;
    rf_hidden_names_add(names, host, rf_host_alias(host).text);
    const struct rf_phrase first = rf_phrase("%.*s", (int)strcspn(host, "."), host);
    if (first.text[strspn(first.text, "0123456789")]) /* and is no part of an address */
        rf_hidden_names_add(names, first.text, rf_host_alias(first.text).text);
}

/* Programs put their host or card into the names of ranges. */
static void redact_names(struct rf_run *run)
{
    RF_AUTO(rf_hidden_names_free) struct rf_hidden_names names = {.arena = &run->arena};
    RF_EACH (process, run->processes, run->process_count)
        hide_host(&names, process->host);
    RF_EACH (device, run->devices, run->device_count) {
        struct rf_device redacted = *device;
        rf_device_redact(&redacted);
        hide_host(&names, device->host);
        rf_hidden_names_add(&names, device->uuid, redacted.uuid);
        rf_hidden_names_add(&names, strlen(device->serial) > 8 ? device->serial : "", "*");
    }
    RF_EACH (scope, run->scopes, run->scope_count)
        rf_hidden_names_replace(&names, &scope->name, scope->kind == RF_SCOPE_OPERATOR);
    RF_EACH (kernel, run->kernels, run->kernel_count)
        rf_hidden_names_replace(&names, &kernel->name, true);
    RF_EACH (collective, run->collectives, run->collective_count)
        rf_hidden_names_replace(&names, &collective->group, false);
}

void rf_run_redact(struct rf_run *run)
{
    redact_names(run);
    drop_folders_in(&run->arena, &run->incomplete);
    RF_EACH (device, run->devices, run->device_count)
        rf_device_redact(device);
    RF_EACH (process, run->processes, run->process_count)
        redact_process(&run->arena, process);
    RF_EACH (m, run->measurements, run->measurement_count) {
        drop_folders_in(&run->arena, &m->rate.reason);
        drop_folders_in(&run->arena, &m->caveat);
    }
    RF_EACH (kernel, run->kernels, run->kernel_count) {
        drop_folders_in(&run->arena, &kernel->name);
        drop_folders_in(&run->arena, &kernel->uncounted);
        drop_folders_in(&run->arena, &kernel->seconds.reason);
    }
    RF_EACH (scope, run->scopes, run->scope_count) {
        drop_folders_in(&run->arena, &scope->name);
        drop_folders_in(&run->arena, &scope->shapes);
    }
    RF_EACH (collective, run->collectives, run->collective_count) {
        drop_folders_in(&run->arena, &collective->name);
        drop_folders_in(&run->arena, &collective->group);
    }
    struct rf_error no_room;
    run->arena.exhausted |= rf_run_rebuild_scopes(run, &no_room) != RF_OK;
}
