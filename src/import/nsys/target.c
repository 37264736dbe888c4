#include "import/nsys/target.h"

#include "base/hash_table.h"
#include "base/job_rank.h"
#include "text/words.h"

enum { PID_MASK = 0xFFFFFF, ANY_PROCESS = -1, MOST_CARD_ID = 4095 };

struct rf_nsys_card {
    UT_hash_handle hh;
    struct rf_device device;
};

struct rf_nsys_ordinal {
    UT_hash_handle hh;
    bool is_set;
    int id;
};

/* The first word on an ordinal stands. */
static void add_ordinal(struct rf_nsys_cards *cards, int64_t pid, int64_t ordinal, int64_t id)
{
    const int64_t key[] = {pid, ordinal};
    if (ordinal < 0 || id < 0 || id > MOST_CARD_ID)
        return;
    struct rf_nsys_ordinal *entry = RF_ITEM_FOR(&cards->arena, cards->by_ordinal, key, sizeof key);
    if (entry && !entry->is_set) {
        entry->is_set = true;
        entry->id = (int)id;
    }
}

static void read_gpus(struct rf_database *db, struct rf_nsys_cards *cards)
{
    enum { ID, ORDINAL, NAME, SMS, MAJOR, MINOR, MEMORY, L2, UUID, BUS, CHIP };
    rf_database_scan(db, "TARGET_INFO_GPU",
                     "id cuDevice name smCount computeMajor computeMinor totalMemory l2CacheSize "
                     "uuid busLocation chipName");
    while (rf_database_next(db)) {
        const int64_t id = rf_database_integer(db, ID, -1);
        const double sms = rf_database_number(db, SMS);
        const double major = rf_database_number(db, MAJOR);
        /* Other makers' adapters are listed too. */
        if (id < 0 || id > MOST_CARD_ID ||
            !(sms > 0 || major > 0 || strstr(rf_database_text(db, NAME), "NVIDIA")))
            continue;
        add_ordinal(cards, ANY_PROCESS, rf_database_integer(db, ORDINAL, HASH_COUNT(cards->by_id)),
                    id);
        struct rf_nsys_card *card = RF_ITEM_FOR(&cards->arena, cards->by_id, &id, sizeof id);
        if (!card)
            return;
        struct rf_device *device = &card->device;
        *device = rf_device_unknown();
        device->index = (double)id;
        device->sms = sms > 0 ? sms : RF_UNKNOWN;
        device->memory_bytes = rf_database_number(db, MEMORY);
        device->l2_bytes = rf_database_number(db, L2);
        RF_COPY(device->name, rf_database_text(db, NAME));
        RF_COPY(device->pci_bus_id, rf_database_text(db, BUS));
        RF_COPY(device->chip, rf_database_text(db, CHIP));
        if (major > 0 && rf_is_known(rf_database_number(db, MINOR)))
            RF_FORMAT(device->compute_capability, "%.0f.%.0f", major,
                      rf_database_number(db, MINOR));
        const char *uuid = rf_database_text(db, UUID);
        if (uuid[strspn(uuid, "0-")])
            RF_FORMAT(device->uuid, "%s%s", rf_starts_with(uuid, "GPU-") ? "" : "GPU-", uuid);
    }
}

void rf_nsys_cards_read(struct rf_database *db, struct rf_nsys_cards *cards)
{
    read_gpus(db, cards);
    rf_database_scan(db, "TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId");
    while (rf_database_next(db))
        add_ordinal(cards, rf_database_integer(db, 0, 0), rf_database_integer(db, 1, -1),
                    rf_database_integer(db, 2, -1));
}

void rf_nsys_cards_free(struct rf_nsys_cards *cards)
{
    HASH_CLEAR(hh, cards->by_id);
    HASH_CLEAR(hh, cards->by_ordinal);
    rf_arena_free(&cards->arena);
}

int rf_nsys_card_id(const struct rf_nsys_cards *cards, int64_t process, int ordinal)
{
    const int64_t keys[][2] = {{process & PID_MASK, ordinal}, {ANY_PROCESS, ordinal}};
    struct rf_nsys_ordinal *entry = NULL;
    for (size_t i = 0; i < RF_COUNT(keys) && !entry; i++)
        HASH_FIND(hh, cards->by_ordinal, keys[i], sizeof keys[i], entry);
    return entry ? entry->id : ordinal;
}

struct known_process {
    UT_hash_handle hh;
    struct rf_process *process;
};

/* Of the current row, whose first column is a global id; or NULL. */
static struct rf_process *process_of_row(struct rf_database *db, struct known_process *processes)
{
    const int64_t number = rf_nsys_process(rf_database_integer(db, 0, 0));
    struct known_process *found;
    HASH_FIND(hh, processes, &number, sizeof number, found);
    return found ? found->process : NULL;
}

void rf_nsys_add_loss(struct rf_run *run, struct rf_process *process, const char *loss)
{
    char text[1024];
    RF_COPY(text, process->loss ? process->loss : "");
    if (!strstr(text, loss))
        RF_APPEND(text, "; ", loss);
    process->loss = rf_arena_shared_text(&run->arena, text);
}

static void describe_processes(struct rf_database *db, struct known_process *processes,
                               struct rf_run *run)
{
    struct rf_process *process;
    for (rf_database_scan(db, "PROCESSES", "globalPid name"); rf_database_next(db);)
        if ((process = process_of_row(db, processes)))
            process->command = rf_arena_shared_text(&run->arena, rf_database_text(db, 1));
    for (rf_database_scan(db, "MPI_RANKS", "globalTid rank"); rf_database_next(db);)
        if ((process = process_of_row(db, processes)))
            process->rank = rf_database_number(db, 1);
    for (rf_database_scan(db, "DIAGNOSTIC_EVENT", "globalPid text"); rf_database_next(db);) {
        const char *text = rf_database_text(db, 1);
        if ((process = process_of_row(db, processes)) &&
            (strstr(text, "Not all CUDA events") || strstr(text, "CUPTI events dropped")))
            rf_nsys_add_loss(
                run, process,
                rf_phrase("Nsight Systems warns \"%.*s\"", (int)strcspn(text, "."), text).text);
    }
}

/* Each variable is a row, as NAME="VALUE". The value lasts until the next text is read. */
static const char *recorded_value_of(const char *name, void *database)
{
    static char const kind[] = "PROCESS_0:ENVIRONMENT_VARIABLE";
    const size_t length = strlen(name);
    for (rf_database_scan(database, "META_DATA_CAPTURE", "name value");
         rf_database_next(database);) {
        if (strcmp(rf_database_text(database, 0), kind) != 0)
            continue;
        char *text = rf_database_text(database, 1);
        if (strncmp(text, name, length) == 0 && text[length] == '=') {
            text += length + 1 + (text[length + 1] == '"');
            return strsep(&text, "\"");
        }
    }
    return NULL;
}

/* The environment is that of nsys's own child, so it tells a rank only where there is one process.
 */
static void read_launchers_rank(struct rf_database *db, struct rf_process *process)
{
    const struct rf_rank rank = rf_rank_from(recorded_value_of, db);
    if (rf_rank_has_peers(rank) && rf_known_or(process->rank, rank.rank) == rank.rank) {
        process->rank = rank.rank;
        process->ranks = rank.ranks;
    }
}

void rf_nsys_describe(struct rf_database *db, const struct rf_nsys_cards *cards, struct rf_run *run)
{
    const char *host = NULL;
    for (rf_database_scan(db, "TARGET_INFO_SYSTEM_ENV", "name value"); rf_database_next(db);)
        if (!host && strcmp(rf_database_text(db, 0), "Hostname") == 0)
            host = rf_arena_text(&run->arena, rf_database_text(db, 1));

    RF_EACH (device, run->devices, run->device_count) {
        const int64_t id = (int64_t)device->index;
        struct rf_nsys_card *card;
        HASH_FIND(hh, cards->by_id, &id, sizeof id, card);
        if (card)
            *device = card->device;
        RF_COPY(device->host, host ? host : "");
    }

    struct rf_arena arena = {0};
    struct known_process *processes = NULL;
    RF_EACH (process, run->processes, run->process_count) {
        const int64_t number = (int64_t)process->pid;
        struct known_process *known = RF_ITEM_FOR(&arena, processes, &number, sizeof number);
        if (known)
            known->process = process;
        process->pid = (double)(number & PID_MASK);
        process->host = host;
        process->node_cards = cards->by_id ? HASH_COUNT(cards->by_id) : RF_UNKNOWN;
    }
    describe_processes(db, processes, run);
    if (run->process_count == 1)
        read_launchers_rank(db, run->processes);
    run->arena.exhausted |= arena.exhausted || cards->arena.exhausted;
    HASH_CLEAR(hh, processes);
    rf_arena_free(&arena);
}
