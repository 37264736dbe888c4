/* Number formats, written apart from the product's own conversions. */
#ifndef SIM_FORMATS_H
#define SIM_FORMATS_H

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
double sim_value_of(const struct sim_format *format, uint64_t bits);
uint64_t sim_bits_of(const struct sim_format *format, double value);

uint64_t sim_encode(const char *type, double value);
unsigned sim_type_bits(const char *type);

#endif
