#include "run/precision.h"

const struct rf_precision rf_precisions[] = {
    {"fp64", 64, "|fp64|f64|float64|doubleprecision|", "|double|dp|"},
    {"fp32", 32, "|fp32|f32|float32|singleprecision|", "|float|single|sp|"},
    {"tf32", 32, "|tf32|tfloat32|tensorfloat32|", "|"},
    {"fp16", 16, "|fp16|f16|float16|halfprecision|", "|half|"},
    {"bf16", 16, "|bf16|bfloat16|", "|"},
    {"fp8", 8, "|fp8|f8|float8|e4m3|e4m3fn|e5m2|mxfp8|", "|"},
    {"int8", 8, "|int8|w8a8|", "|i8|s8|"},
    {"int4", 4, "|int4|", "|i4|s4|"},
    {"fp4", 4, "|fp4|nvfp4|mxfp4|e2m1|", "|f4|"},
    {0},
};

const struct rf_precision *rf_precision_at(const struct rf_words *words, size_t at,
                                           bool takes_nicknames, size_t *length)
{
    for (const struct rf_precision *p = rf_precisions; p->name; p++)
        if ((*length = rf_words_listed_at(words, at, p->spellings)) > 0)
            return p;
    /* These come second, since "float 16" is not "float". */
    *length = 1;
    for (const struct rf_precision *p = rf_precisions; p->name && takes_nicknames; p++)
        if (rf_is_listed(p->nicknames, rf_word(words, at)))
            return p;
    return NULL;
}
