/* Which instructions a value can depend on. */
#include "code.h"

struct slice {
    const struct ptx_kernel *kernel;
    bool has_register[MOST_REGISTERS]; /* with every instruction that writes it */
    bool has_instruction[MOST_INSTRUCTIONS];
    bool has_shared_memory;
};

static unsigned results_of(const struct instruction *in)
{
    return in->opcode < ST ? in->operands[0].count : 0;
}

/* nvcc starts a loop's counter as a copy of an accumulator's zero, so where straight code leads
 * from a write to the read, only that write counts. */
static void add_register(struct slice *s, unsigned reader, unsigned number)
{
    const struct instruction *code = s->kernel->code;
    for (unsigned at = reader; at > 0 && !code[at].is_target; at--) {
        for (unsigned i = 0; i < results_of(&code[at - 1]); i++) {
            if (register_of(s->kernel, &code[at - 1], 0, i) == number) {
                s->has_instruction[at - 1] = true;
                return;
            }
        }
    }
    s->has_register[number] = true;
}

static void add_operand(struct slice *s, unsigned at, unsigned operand)
{
    const struct instruction *in = &s->kernel->code[at];
    for (unsigned i = 0; i < in->operands[operand].count; i++)
        add_register(s, at, register_of(s->kernel, in, operand, i));
}

static bool belongs(const struct slice *s, unsigned at)
{
    const struct instruction *in = &s->kernel->code[at];
    for (unsigned i = 0; i < results_of(in); i++)
        if (s->has_register[register_of(s->kernel, in, 0, i)])
            return true;
    return s->has_instruction[at] ||
           (s->has_shared_memory && in->opcode == ST && in->space == SHARED);
}

static void close_over_sources(struct slice *s)
{
    bool is_done[MOST_INSTRUCTIONS] = {0};
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned at = s->kernel->count; at-- > 0;) {
            const struct instruction *in = &s->kernel->code[at];
            if (is_done[at] || !belongs(s, at))
                continue;
            grew = is_done[at] = s->has_instruction[at] = true;
            s->has_shared_memory |= in->space == SHARED || in->opcode == WGMMA;
            for (unsigned operand = in->opcode < WGMMA; operand < in->operand_count; operand++)
                add_operand(s, at, operand);
            if (in->guard >= 0)
                add_register(s, at, (unsigned)in->guard);
        }
    }
}

static bool is_global_store(const struct instruction *in)
{
    return in->opcode == ST && in->space == GLOBAL;
}

void ptx_slice(struct ptx_kernel *kernel)
{
    struct slice stored = {.kernel = kernel};
    struct slice outline = {.kernel = kernel};
    for (unsigned at = 0; at < kernel->count; at++) {
        const struct instruction *in = &kernel->code[at];
        kernel->traits.needs_block |=
            in->opcode == BAR || in->opcode == WGMMA || in->space == SHARED;
        outline.has_instruction[at] |= in->opcode == BRA || in->opcode == RET || in->opcode == ATOM;
        if (is_global_store(in)) {
            add_operand(&outline, at, 0);
            add_operand(&stored, at, 1);
        }
    }
    close_over_sources(&stored);
    close_over_sources(&outline);
    kernel->traits.blocks_are_alike = !stored.has_register[BLOCK_ID];
    for (unsigned at = kernel->count, next = at; at-- > 0;) {
        if (outline.has_instruction[at] || is_global_store(&kernel->code[at]))
            next = at;
        kernel->code[at].next_in_outline = next;
    }
}
