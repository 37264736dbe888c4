#include "formats.h"

#include <math.h>
#include <string.h>

static const struct sim_format formats[] = {
    {"fp32", "f32", 32, 23, 127},
    {"fp64", "f64", 64, 52, 1023},
    {"tf32", "tf32", 32, 23, 127},
    {"fp16", "f16", 16, 10, 15},
    {"bf16", "bf16", 16, 7, 127},
    {"fp8", "e4m3", 8, 3, 7},
    {"e5m2", "e5m2", 8, 2, 15},
    {"int32", "s32", 32, -1, 0},
    {"int8", "s8", 8, -1, 0},
    {"int4", "s4", 4, -1, 0},
    {0},
};

const struct sim_format *sim_format(const char *name)
{
    /* A GEMM asks for the same one for each of its elements. */
    static _Thread_local const struct sim_format *last = formats;
    if (strcmp(last->name, name) == 0)
        return last;
    for (const struct sim_format *f = formats; f->name; f++)
        if (strcmp(f->name, name) == 0 || strcmp(f->ptx_name, name) == 0)
            return last = f;
    return NULL;
}

unsigned sim_type_bits(const char *type)
{
    return sim_format(type)->bits;
}

double sim_value_of(const struct sim_format *f, uint64_t bits)
{
    const uint64_t sign_bit = 1ULL << (f->bits - 1);
    const uint64_t magnitude = bits & (sign_bit - 1);
    if (f->fraction_bits < 0)
        return (double)magnitude - (double)(bits & sign_bit);
    /* As a double, the same exponent and fraction are too small by the difference in bias. */
    const double value = sim_double_of(magnitude << (52 - f->fraction_bits)) *
                         sim_double_of((uint64_t)(2 * 1023 - f->bias) << 52);
    return bits & sign_bit ? -value : value;
}

uint64_t sim_bits_of(const struct sim_format *f, double value)
{
    if (f->fraction_bits < 0)
        return (uint32_t)llrint(value);
    const double scaled = fabs(value) * sim_double_of((uint64_t)f->bias << 52);
    const unsigned dropped = 52 - (unsigned)f->fraction_bits;
    uint64_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    if (dropped > 0)
        bits = (bits + (1ULL << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    return value < 0 ? bits | 1ULL << (f->bits - 1) : bits;
}

uint64_t sim_encode(const char *type, double value)
{
    return sim_bits_of(sim_format(type), value);
}
