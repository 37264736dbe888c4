/* Threads, their registers and their memory. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"

void ptx_refuse(struct machine *m, const char *what)
{
    snprintf(m->error->message, sizeof m->error->message, "line %u: %s", m->in->line, what);
    longjmp(m->refusal, 1);
}

static struct cell *cell_of(struct machine *m, unsigned number)
{
    REQUIRE(m, m->in->opcode == WGMMA || m->cells[number].group <= m->finished_groups,
            "a register is touched before its wgmma was awaited");
    return &m->cells[number];
}

static struct source source_of(struct machine *m, unsigned number)
{
    struct cell *cell = cell_of(m, number);
    REQUIRE(m, cell->is_set, "an unknown or unset register is read");
    if (number == CYCLES || number == NANOSECONDS)
        cell->value += number == CYCLES ? m->run->cycles : m->run->nanoseconds;
    return cell->varies ? (struct source){m->lanes + (size_t)number * m->run->threads, 1}
                        : (struct source){&cell->value, 0};
}

struct source ptx_source(struct machine *m, unsigned operand, unsigned item)
{
    return source_of(m, register_of(m->kernel, m->in, operand, item));
}

void ptx_set(struct machine *m, unsigned item, const uint64_t *values, bool varies)
{
    const unsigned number = register_of(m->kernel, m->in, 0, item);
    const unsigned threads = m->run->threads;
    struct cell *cell = cell_of(m, number);
    uint64_t *lanes = m->lanes + (size_t)number * threads;
    REQUIRE(m, threads > 0, "no threads");
    if (m->active < threads) {
        for (unsigned lane = 0; lane < threads; lane++)
            if (m->is_active[lane] || !cell->varies)
                lanes[lane] = m->is_active[lane] ? values[varies ? lane : 0] : cell->value;
    } else if (varies) {
        memcpy(lanes, values, threads * sizeof *lanes);
    }
    cell->value = values[0];
    cell->varies = varies || m->active < threads;
    cell->is_set = true;
    if (m->in->opcode != WGMMA)
        cell->fences = m->fences;
}

static size_t shared_offset(struct machine *m, uint64_t address, size_t bytes)
{
    REQUIRE(m, address >= SHARED_BASE && address - SHARED_BASE + bytes <= m->kernel->shared_bytes,
            "an address outside shared memory");
    return address - SHARED_BASE;
}

const unsigned char *ptx_shared(struct machine *m, uint64_t address, size_t bytes)
{
    const size_t offset = shared_offset(m, address, bytes);
    REQUIRE(m, !memchr(m->is_written + offset, false, bytes), "unwritten shared memory is read");
    REQUIRE(m, !m->needs_barrier, "no barrier since shared memory was written");
    return m->shared + offset;
}

static uint64_t load_one(struct machine *m, uint64_t address, size_t bytes)
{
    uint64_t value = 0;
    if (m->in->space == PARAMETER) {
        REQUIRE(m, address + bytes <= m->kernel->traits.parameter_bytes, "no such parameter");
        memcpy(&value, (const char *)m->run->parameters + address, bytes);
    } else if (m->in->space == SHARED) {
        memcpy(&value, ptx_shared(m, address, bytes), bytes);
    } else {
        for (size_t at = 0; at < bytes; at += 4)
            value |= (uint64_t)m->run->load(m->run->user, address + at) << 8 * at;
    }
    return value;
}

static void store_one(struct machine *m, uint64_t address, size_t bytes, uint64_t value)
{
    for (size_t at = 0; m->in->space == GLOBAL && at < bytes && at < sizeof value; at += 4)
        m->run->store(m->run->user, address + at, (uint32_t)(value >> 8 * at));
    if (m->in->space == GLOBAL)
        return;
    const size_t offset = shared_offset(m, address, bytes);
    memcpy(m->shared + offset, &value, bytes);
    memset(m->is_written + offset, true, bytes);
    m->needs_barrier = m->needs_proxy_fence = true;
}

static size_t access_bytes(const struct instruction *in)
{
    return (size_t)in->types[0].bits / 8 * in->operands[in->opcode == ST].count;
}

static uint64_t address_in(struct machine *m, struct source base, unsigned lane)
{
    const uint64_t address = AT(base, lane) + (uint64_t)m->in->offset;
    REQUIRE(m, m->in->types[0].bits >= 32, "an access of less than a word");
    REQUIRE(m, address % access_bytes(m->in) == 0, "a misaligned address");
    return address;
}

static void load(struct machine *m)
{
    const size_t bytes = m->in->types[0].bits / 8;
    const unsigned items = m->in->operands[0].count;
    const struct source base = ptx_source(m, 1, 0);
    const unsigned lanes = base.stride ? m->run->threads : 1;
    uint64_t values[4][PTX_MOST_THREADS];
    REQUIRE(m, items <= 4, "too long a vector");
    for (unsigned lane = 0; lane < lanes; lane++) {
        const bool is_wanted = m->is_active[lane] || !base.stride;
        const uint64_t address = is_wanted ? address_in(m, base, lane) : 0;
        for (unsigned item = 0; item < items; item++)
            values[item][lane] = is_wanted ? load_one(m, address + item * bytes, bytes) : 0;
    }
    for (unsigned item = 0; item < items; item++)
        ptx_set(m, item, values[item], base.stride);
}

static void store(struct machine *m)
{
    const size_t bytes = m->in->types[0].bits / 8;
    const struct source base = ptx_source(m, 0, 0);
    const struct source zero = {&(uint64_t){0}, 0};
    for (unsigned item = 0; item < m->in->operands[1].count; item++) {
        const struct source value =
            m->run->is_outline && m->in->space == GLOBAL ? zero : ptx_source(m, 1, item);
        for (unsigned lane = 0; lane < m->run->threads; lane++)
            if (m->is_active[lane])
                store_one(m, address_in(m, base, lane) + item * bytes, bytes, AT(value, lane));
    }
}

/* The old value is left unset, so any use of it is refused. */
static void add_atomically(struct machine *m)
{
    const struct source base = ptx_source(m, 1, 0);
    const struct source addend = ptx_source(m, 2, 0);
    REQUIRE(m, m->in->types[0].bits == 64 && !m->in->types[0].format, "an unknown atomic");
    for (unsigned lane = 0; lane < m->run->threads; lane++)
        if (m->is_active[lane])
            m->run->add(m->run->user, address_in(m, base, lane), AT(addend, lane));
}

static void shuffle(struct machine *m)
{
    const struct source value = ptx_source(m, 1, 0);
    const struct source distance = ptx_source(m, 2, 0);
    uint64_t values[PTX_MOST_THREADS];
    REQUIRE(m, AT(ptx_source(m, 3, 0), 0) == 31 && (uint32_t)AT(ptx_source(m, 4, 0), 0) == ~0U,
            "a shuffle within part of a warp");
    for (unsigned lane = 0; lane < m->run->threads; lane++)
        values[lane] = AT(value, lane ^ AT(distance, lane) % PTX_WARP);
    ptx_set(m, 0, values, true);
}

/* Makes active the threads that are furthest behind, and returns where they are. */
static unsigned regroup(struct machine *m)
{
    unsigned first = UINT_MAX;
    for (unsigned lane = 0; lane < m->run->threads; lane++)
        first = m->resumes_at[lane] < first ? m->resumes_at[lane] : first;
    m->active = 0;
    m->first_waiting = UINT_MAX;
    for (unsigned lane = 0; lane < m->run->threads; lane++) {
        m->active += m->is_active[lane] = m->resumes_at[lane] == first;
        if (!m->is_active[lane] && m->resumes_at[lane] < m->first_waiting)
            m->first_waiting = m->resumes_at[lane];
    }
    return first;
}

/* Active threads go to the first place where `choice` is 0, and to the second where it is 1. */
static unsigned go(struct machine *m, struct source choice, const unsigned places[2])
{
    if (choice.stride == 0 && places[AT(choice, 0)] < m->first_waiting)
        return places[AT(choice, 0)];
    for (unsigned lane = 0; lane < m->run->threads; lane++)
        if (m->is_active[lane])
            m->resumes_at[lane] = places[AT(choice, lane)];
    return regroup(m);
}

static void cooperate(struct machine *m)
{
    const enum opcode opcode = m->in->opcode;
    REQUIRE(m, m->active == m->run->threads, "some threads miss an instruction that needs all");
    m->needs_barrier &= opcode != BAR;
    m->needs_proxy_fence &= opcode != PROXY_FENCE;
    m->fences += opcode == WGMMA_FENCE;
    m->committed_groups += opcode == WGMMA_COMMIT;
    if (opcode == WGMMA_WAIT) {
        const uint64_t pending = AT(ptx_source(m, 0, 0), 0);
        if (m->finished_groups + pending < m->committed_groups)
            m->finished_groups = m->committed_groups - (unsigned)pending;
    }
    if (opcode == SHFL)
        shuffle(m);
    if (opcode == MMA || opcode == WGMMA)
        ptx_multiply(m);
}

/* Returns where the threads go next. `entries` gains those that enter a stretch of code, and
 * loses those that leave it. */
static unsigned step(struct machine *m, unsigned at, double *entries)
{
    const struct instruction *in = m->in = &m->kernel->code[at];
    struct source choice = {&(uint64_t){0}, 0};
    unsigned places[2] = {at + 1, at + 1};
    unsigned end = at + 1;
    if (m->run->is_outline && in->next_in_outline > at) {
        end = in->next_in_outline < m->first_waiting ? in->next_in_outline : m->first_waiting;
        places[0] = end;
    } else if (in->opcode == BRA || in->opcode == RET) {
        places[in->guard >= 0 && !in->is_guard_negated] =
            in->opcode == RET ? m->kernel->count : in->target;
        if (in->guard >= 0)
            choice = source_of(m, (unsigned)in->guard);
    } else if (in->opcode < LD) {
        ptx_compute(m);
    } else {
        (in->opcode == LD     ? load
         : in->opcode == ST   ? store
         : in->opcode == ATOM ? add_atomically
                              : cooperate)(m);
    }
    entries[at] += m->active;
    entries[end] -= m->active;
    return go(m, choice, places);
}

static void tally_arithmetic(struct machine *m, double threads, struct ptx_tally *tally)
{
    const struct instruction *in = m->in;
    const struct sim_format *format = in->types[in->m ? 1 : 0].format;
    const char *instruction = !in->m ? "fma" : in->opcode == MMA ? "mma" : "wgmma";
    REQUIRE(m, format, "unknown types");
    const bool is_acc16 = in->m && in->types[0].bits == 16;
    REQUIRE(m,
            !tally->type ||
                (tally->type == format->name && tally->is_sparse == in->is_sparse &&
                 tally->is_acc16 == is_acc16 && strcmp(tally->instruction, instruction) == 0),
            "a second kind of arithmetic");
    tally->type = format->name;
    tally->instruction = instruction;
    tally->is_sparse = in->is_sparse;
    tally->is_acc16 = is_acc16;
    if (in->m)
        tally->ops += threads / (in->opcode == MMA ? 32 : 128) * 2 * in->m * in->n * in->k;
    else
        tally->ops += threads * (in->opcode == FMA ? 2 : 1) * in->types[0].bits / format->bits;
}

static void tally_all(struct machine *m, const double *entries, struct ptx_tally *tally)
{
    double threads = 0;
    for (unsigned at = 0; at < m->kernel->count; at++) {
        const struct instruction *in = m->in = &m->kernel->code[at];
        const struct sim_format *format = in->types[0].format;
        threads += entries[at];
        if (threads == 0)
            continue;
        const bool is_float = format && format->fraction_bits >= 0;
        if (in->m || (is_float && ((in->opcode >= ADD && in->opcode <= MAD) || in->opcode == FMA)))
            tally_arithmetic(m, threads, tally);
        const double bytes = threads * (double)access_bytes(in);
        tally->loaded_bytes += in->opcode == LD && in->space == GLOBAL ? bytes : 0;
        tally->past_l1_bytes += in->is_past_l1 ? bytes : 0;
        tally->shared_loaded_bytes += in->opcode == LD && in->space == SHARED ? bytes : 0;
        tally->stored_bytes += in->opcode == ST && in->space == GLOBAL ? bytes : 0;
    }
}

static bool run_threads(struct machine *m, double *entries, struct ptx_tally *tally)
{
    const struct ptx_kernel *kernel = m->kernel;
    if (setjmp(m->refusal))
        return false;
    /* The clocks have been running for a while. */
    const uint64_t specials[] = {0, m->run->block, m->run->blocks, 1ULL << 40, 1ULL << 60};
    for (unsigned i = 0; i < kernel->register_count; i++)
        m->cells[i] =
            (struct cell){.value = i < SPECIAL_REGISTERS ? specials[i] : kernel->constants[i],
                          .is_set = i < SPECIAL_REGISTERS || kernel->is_constant[i],
                          .varies = i == THREAD_ID};
    for (unsigned lane = 0; lane < m->run->threads; lane++)
        m->lanes[lane] = m->run->first_thread + lane;
    for (unsigned at = regroup(m); at < kernel->count;)
        at = step(m, at, entries);
    if (tally)
        tally_all(m, entries, tally);
    return true;
}

/* A run's memory is kept for the next, since fresh pages cost more than a short run. Runs nest when
 * one loads what another kernel has yet to store. */
struct workspace {
    void *memory;
    size_t bytes;
    struct workspace *inner;
};

static struct workspace outermost, *unused_workspace = &outermost;

/* False if there is no memory. */
static bool make_room(struct workspace *space, size_t bytes)
{
    if (space->bytes < bytes) {
        free(space->memory);
        space->memory = malloc(bytes);
        space->bytes = space->memory ? bytes : 0;
    }
    if (!space->inner)
        space->inner = calloc(1, sizeof *space->inner);
    return space->memory && space->inner;
}

bool ptx_execute(const struct ptx_kernel *kernel, const struct ptx_run *run,
                 struct ptx_tally *tally, struct ptx_error *error)
{
    const size_t lane_count = (size_t)kernel->register_count * run->threads;
    struct workspace *space = unused_workspace;
    if (!make_room(space, kernel->register_count * sizeof(struct cell) +
                              lane_count * sizeof(uint64_t) + (kernel->count + 1) * sizeof(double) +
                              kernel->shared_bytes * (1 + sizeof(bool)))) {
        snprintf(error->message, sizeof error->message, "no memory");
        return false;
    }
    struct machine m = {
        .kernel = kernel, .run = run, .in = kernel->code, .cells = space->memory, .error = error};
    m.lanes = (uint64_t *)(m.cells + kernel->register_count);
    double *entries = memset(m.lanes + lane_count, 0, (kernel->count + 1) * sizeof(double));
    m.is_written = memset(entries + kernel->count + 1, false, kernel->shared_bytes * sizeof(bool));
    m.shared = (unsigned char *)(m.is_written + kernel->shared_bytes);
    unused_workspace = space->inner;
    const bool is_defined = run_threads(&m, entries, tally);
    unused_workspace = space;
    return is_defined;
}
