#include "run/operator_inputs.h"

/* clang-format off */
static const struct rf_element_type types[] = {
    {"fp32",       4,  6,  RF_REAL,    "fp32", "|float|",                   "Float"},
    {"bf16",       2,  15, RF_REAL,    "bf16", "|c10::BFloat16|",           "BFloat16"},
    {"fp16",       2,  5,  RF_REAL,    "fp16", "|c10::Half|",               "Half"},
    {"fp64",       8,  7,  RF_REAL,    "fp64", "|double|",                  "Double"},
    {"e4m3",       1,  24, RF_REAL,    "fp8",  "|c10::Float8_e4m3fn|",      "Float8_e4m3fn"},
    {"e5m2",       1,  23, RF_REAL,    "fp8",  "|c10::Float8_e5m2|",        "Float8_e5m2"},
    {"e4m3fnuz",   1,  26, RF_REAL,    "fp8",  "|c10::Float8_e4m3fnuz|",    "Float8_e4m3fnuz"},
    {"e5m2fnuz",   1,  25, RF_REAL,    "fp8",  "|c10::Float8_e5m2fnuz|",    "Float8_e5m2fnuz"},
    {"e8m0",       1,  44, RF_REAL,    NULL,   "|c10::Float8_e8m0fnu|",     "Float8_e8m0fnu"},
    {"fp4x2",      1,  45, RF_REAL,    "fp4",  "|c10::Float4_e2m1fn_x2|",   "Float4_e2m1fn_x2"},
    {"int64",      8,  4,  RF_INTEGER, NULL,   "|long int|long|long long|long long int|__int64|", "Long"},
    {"int32",      4,  3,  RF_INTEGER, NULL,   "|int|",                     "Int"},
    {"int16",      2,  2,  RF_INTEGER, NULL,   "|short int|short|",         "Short"},
    {"int8",       1,  1,  RF_INTEGER, "int8", "|signed char|",             "Char"},
    {"uint8",      1,  0,  RF_INTEGER, "int8", "|unsigned char|",           "Byte"},
    {"uint16",     2,  27, RF_INTEGER, NULL,   "|short unsigned int|unsigned short|", "UInt16"},
    {"uint32",     4,  28, RF_INTEGER, NULL,   "|unsigned int|",            "UInt32"},
    {"uint64",     8,  29, RF_INTEGER, NULL,   "|long unsigned int|unsigned long|unsigned long long|unsigned __int64|", "UInt64"},
    {"bool",       1,  11, RF_FLAG,    NULL,   "|bool|",                    "Bool"},
    {"complex32",  4,  8,  RF_COMPLEX, "fp16", "|c10::complex<c10::Half>|", "ComplexHalf"},
    {"complex64",  8,  9,  RF_COMPLEX, "fp32", "|c10::complex<float>|",     "ComplexFloat"},
    {"complex128", 16, 10, RF_COMPLEX, "fp64", "|c10::complex<double>|",    "ComplexDouble"},
};
/* clang-format on */

/* Letter case matters. */
static bool is_spelt(const struct rf_element_type *type, const char *name)
{
    const size_t length = strlen(name);
    for (const char *bar = type->cxx_names; bar[1]; bar = strchr(bar + 1, '|'))
        if (strncmp(bar + 1, name, length) == 0 && bar[1 + length] == '|')
            return true;
    return false;
}

const struct rf_element_type *rf_element_type_of_tensor(const char *cxx_name)
{
    if (strncmp(cxx_name, "struct ", strlen("struct ")) == 0) /* as on Windows */
        cxx_name += strlen("struct ");
    RF_EACH (type, types, RF_COUNT(types))
        if (is_spelt(type, cxx_name))
            return type;
    return NULL;
}

const struct rf_element_type *rf_element_type_of_collective(const char *torch_name)
{
    RF_EACH (type, types, RF_COUNT(types))
        if (strcmp(type->torch_name, torch_name) == 0)
            return type;
    return NULL;
}

const struct rf_element_type *rf_element_type_named(const char *name, size_t length)
{
    RF_EACH (type, types, RF_COUNT(types))
        if (strncmp(type->name, name, length) == 0 && !type->name[length])
            return type;
    return NULL;
}

const struct rf_element_type *rf_element_type_numbered(double torch_number)
{
    RF_EACH (type, types, RF_COUNT(types))
        if (type->torch_number == torch_number)
            return type;
    return NULL;
}
