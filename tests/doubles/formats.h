/* Number formats, written apart from the product's own conversions. */
#ifndef SIM_FORMATS_H
#define SIM_FORMATS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

struct sim_format {
    const char *name, *ptx_name;
    unsigned bits;
    int fraction_bits; /* -1 for integers */
    int bias;
};

static inline double sim_double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t sim_bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* By either name; NULL if there is none. */
const struct sim_format *sim_format(const char *name);

/* Both take no notice of infinities, and of the bits above the element. Rounding is to nearest. */
static inline double sim_value_of(const struct sim_format *f, uint64_t bits)
{
    const uint64_t sign_bit = 1ULL << (f->bits - 1);
    const uint64_t magnitude = bits & (sign_bit - 1);
    if (f->fraction_bits < 0)
        return (double)magnitude - (double)(bits & sign_bit);
    /* As a double, the same exponent and fraction are too small by the difference in bias. */
    const double value = sim_double_of(magnitude << (52 - f->fraction_bits)) *
                         sim_double_of((uint64_t)(2 * 1023 - f->bias) << 52);
    return sim_double_of(sim_bits_of_double(value) | bits >> (f->bits - 1) << 63);
}

static inline uint64_t sim_bits_of(const struct sim_format *f, double value)
{
    if (f->fraction_bits < 0)
        return (uint32_t)llrint(value);
    const double scaled = fabs(value) * sim_double_of((uint64_t)f->bias << 52);
    const unsigned dropped = 52 - (unsigned)f->fraction_bits;
    uint64_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    if (dropped > 0)
        bits = (bits + (1ULL << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    return bits | (uint64_t)(value < 0) << (f->bits - 1);
}

uint64_t sim_encode(const char *type, double value);
unsigned sim_type_bits(const char *type);

#endif
