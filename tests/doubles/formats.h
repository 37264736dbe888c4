/* Number formats, written apart from the product's own conversions. */
#ifndef SIM_FORMATS_H
#define SIM_FORMATS_H

#include <stdint.h>

uint64_t sim_encode(const char *type, double value);
unsigned sim_type_bits(const char *type);

#endif
