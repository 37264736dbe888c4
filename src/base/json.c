#include "base/json.h"

#include "base/input.h"

json_t *rf_json_number(double value)
{
    const bool is_whole = value == floor(value) && fabs(value) < 0x1p53;
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *rf_json_text(const char *text)
{
    json_t *string = json_string(text);
    char *repaired = string ? NULL : rf_utf8_repair(text);
    string = repaired ? json_string(repaired) : string;
    free(repaired);
    return string;
}

double rf_json_get_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : RF_UNKNOWN;
}

const char *rf_json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
