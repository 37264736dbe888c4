#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "cuda/operands.h"
#include "sim.h"

enum { MOST_ALLOCATIONS = 256, ALIGNMENT = 256 };

static struct sim_allocation allocations[MOST_ALLOCATIONS];
static size_t allocation_count;
static uint64_t next_address = 1ULL << 44; /* never reused, so a stale pointer is caught */
static struct sim_write *all_writes;
static bool is_blurred;

double sim_memory_free_bytes(void)
{
    double free_bytes = 0x1p20 * sim_number("FREE_MIB", sim_card()->memory_bytes / 0x1p20 - 512);
    for (size_t i = 0; i < allocation_count; i++)
        free_bytes -= (double)allocations[i].bytes;
    return free_bytes;
}

bool sim_memory_allocate(size_t bytes, uint64_t *address)
{
    SIM_REQUIRE(bytes > 0, "an allocation of no bytes");
    if ((double)bytes > sim_memory_free_bytes() || allocation_count == MOST_ALLOCATIONS)
        return false;
    *address = next_address;
    if (sim_is_injected) /* the driver reserves the card's addresses in the process too */
        *address = (uintptr_t)mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    allocations[allocation_count++] = (struct sim_allocation){*address, bytes, NULL, sim_device()};
    next_address += (bytes / ALIGNMENT + 2) * ALIGNMENT;
    return true;
}

static struct sim_allocation *find(uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < allocation_count; i++)
        if (address >= allocations[i].address &&
            address < allocations[i].address + allocations[i].bytes &&
            bytes <= allocations[i].address + allocations[i].bytes - address &&
            (allocations[i].device == sim_device() || sim_is_injected))
            return &allocations[i];
    return NULL;
}

static struct sim_allocation *containing(uint64_t address, uint64_t bytes)
{
    struct sim_allocation *allocation = find(address, bytes);
    SIM_REQUIRE(allocation, "%llu bytes at %llx lie outside the card's allocations",
                (unsigned long long)bytes, (unsigned long long)address);
    return allocation;
}

struct sim_allocation sim_allocation_at(uint64_t address)
{
    const struct sim_allocation *allocation = find(address, 1);
    return allocation ? *allocation : (struct sim_allocation){0};
}

void sim_memory_free(uint64_t address)
{
    struct sim_allocation *allocation = containing(address, 1);
    SIM_REQUIRE(allocation->address == address, "freeing the middle of an allocation");
    *allocation = allocations[--allocation_count];
}

void sim_memory_blur(void)
{
    is_blurred = true;
}

size_t sim_memory_release(void)
{
    while (all_writes) {
        struct sim_write *next = all_writes->next_to_free;
        free(all_writes->owned);
        free(all_writes);
        all_writes = next;
    }
    const size_t left = allocation_count;
    allocation_count = 0;
    return left;
}

struct sim_view sim_view(uint64_t address, uint64_t bytes)
{
    return (struct sim_view){containing(address, bytes)->newest, address};
}

static uint64_t hash_of(const struct sim_write *write)
{
    uint64_t hash = rf_random_bits((uintptr_t)write->word, write->is_corrupt);
    for (size_t i = 0; i < COUNT(write->values); i++)
        hash = rf_random_bits(hash, write->values[i]);
    for (size_t i = 0; i < COUNT(write->inputs); i++)
        hash = rf_random_bits(hash ^ (uintptr_t)write->inputs[i].newest, write->inputs[i].address);
    return hash;
}

void sim_write(uint64_t address, uint64_t bytes, const char *writer, struct sim_write write)
{
    struct sim_allocation *allocation = containing(address, bytes);
    SIM_REQUIRE(address % 4 == 0, "%s writes to a misaligned address", writer);
    if (sim_is("DROP_OUTPUT", writer)) {
        free(write.owned);
        return;
    }
    write.address = address;
    write.bytes = bytes;
    write.is_corrupt =
        sim_is("CORRUPT", writer) || (write.is_arithmetic && sim_is_past("WRONG_AFTER_S"));
    write.recipe_hash = hash_of(&write);
    write.older = bytes == allocation->bytes ? NULL : allocation->newest;
    while (write.older && write.older->address == address && write.older->bytes <= bytes)
        write.older = write.older->older; /* it is hidden, and would only lengthen each search */
    write.next_to_free = all_writes;
    all_writes = sim_allocate(sizeof write);
    *all_writes = write;
    allocation->newest = all_writes;
}

static uint32_t stored_word(const struct sim_write *write, uint64_t index)
{
    return write->owned ? ((const uint32_t *)write->owned)[index] : 0;
}

void sim_write_bytes(uint64_t address, const void *bytes, size_t count, const char *writer)
{
    /* The test program's batches are zeros, and need no copy. */
    const char *first = bytes;
    const bool is_zero = count == 0 || (*first == 0 && memcmp(first, first + 1, count - 1) == 0);
    void *copy = is_zero ? NULL : memcpy(sim_allocate(count + sizeof(uint32_t)), bytes, count);
    sim_write(address, count, writer, (struct sim_write){.word = stored_word, .owned = copy});
}

static const struct sim_write *covering(const struct sim_write *write, uint64_t address)
{
    while (write && (address < write->address || address >= write->address + write->bytes))
        write = write->older;
    return write;
}

static uint32_t word_at(const struct sim_write *write, uint64_t address)
{
    write = covering(write, address);
    if (!write && is_blurred)
        return 0;
    SIM_REQUIRE(write, "reading memory that was never written, at %llx",
                (unsigned long long)address);
    const uint32_t word = write->word(write, (address - write->address) / 4);
    /* One high bit of the output's last word. */
    const bool is_last = address + 4 >= write->address + write->bytes;
    return write->is_corrupt && is_last ? word ^ 0x40000000 : word;
}

uint32_t sim_word(struct sim_view view, uint64_t index)
{
    return word_at(view.newest, view.address + 4 * index);
}

bool sim_starts_with_zeros(struct sim_view view)
{
    return sim_word(view, 0) == 0 && sim_word(view, 1) == 0;
}

/* Returns how many bytes it read. It leaves the newest write's last word, which may be corrupt. */
static size_t read_at_once(struct sim_view view, void *out, size_t bytes)
{
    const struct sim_write *write = view.newest;
    if (!write || !write->words || view.address % 4 || covering(write, view.address) != write)
        return 0;
    const uint64_t first = (view.address - write->address) / 4;
    const uint64_t before_last = (write->bytes - 1) / 4 - first;
    const size_t count = bytes / 4 < before_last ? bytes / 4 : before_last;
    write->words(write, first, count, out);
    return 4 * count;
}

void sim_read(struct sim_view view, void *out, size_t bytes)
{
    size_t done = read_at_once(view, out, bytes);
    for (; view.address % 4 == 0 && done + 4 <= bytes; done += 4)
        memcpy((char *)out + done, &(uint32_t){word_at(view.newest, view.address + done)}, 4);
    while (done < bytes) {
        const size_t skipped = (view.address + done) % 4;
        const size_t taken = 4 - skipped < bytes - done ? 4 - skipped : bytes - done;
        const uint32_t word = word_at(view.newest, view.address + done - skipped);
        memcpy((char *)out + done, (const char *)&word + skipped, taken);
        done += taken;
    }
}

uint32_t sim_word_for_kernel(struct sim_view view)
{
    const struct sim_write *write = covering(view.newest, view.address);
    if (write && write->is_arithmetic)
        return (uint32_t)rf_random_bits(write->recipe_hash, view.address - write->address);
    return word_at(write, view.address);
}

double sim_element(struct sim_view view, const struct sim_format *format, uint64_t index)
{
    uint64_t bits = sim_word(view, index * format->bits / 32) >> (index * format->bits % 32);
    if (format->bits == 64)
        bits |= (uint64_t)sim_word(view, 2 * index + 1) << 32;
    return sim_value_of(format, bits);
}
