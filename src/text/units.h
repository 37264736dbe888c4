/* Units as profilers, spreadsheets and vendors write them. Prefixes are powers of 1000. */
#pragma once

#include "base/base.h"

enum rf_base_unit {
    RF_NO_UNIT,
    RF_UNIT_ONE, /* a prefix alone, as the "M" of "3 M"; or nothing */
    RF_UNIT_SECOND,
    RF_UNIT_OP,
    RF_UNIT_BYTE,
    RF_UNIT_TOKEN,
    RF_UNIT_SAMPLE,
    RF_UNIT_WATT,
    RF_UNIT_EVENT, /* whatever else a profiler counts */
};

struct rf_unit_word {
    enum rf_base_unit base;
    int exponent;     /* of ten, kept apart so that it costs no rounding */
    double factor;    /* for KiB, bits and minutes */
    bool is_rate;     /* as "Gbps" */
    bool may_be_rate; /* "GFLOPs" counts operations, while "GFLOPS" as often means a rate */
};

/* One word, as "Mbyte", "us" or "teraFLOP". Letter case matters only to `may_be_rate`. */
struct rf_unit_word rf_unit_word(const char *text, size_t length);

/* The power of ten from a profiler's unit ("Mbyte", "cycle/nsecond") to base units, if any. */
bool rf_unit_exponent(const char *unit, int *exponent);
bool rf_unit_is_time(const char *unit);

/* For a sentence: "48.3 ms", "15 us" or "1200 s". */
struct rf_phrase rf_seconds_phrase(double seconds);
