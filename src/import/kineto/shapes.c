#include "import/kineto/shapes.h"

#include "run/operator_inputs.h"

/* The writers have room enough. Those of values return NULL if theirs is none that they know. */

static const char *past_digits(const char *text)
{
    while (*text >= '0' && *text <= '9')
        text++;
    return text;
}

/* Writes "[3,4]", and moves both texts past it. `*strides` may be anything. */
static char *write_sizes(char *out, const char **sizes, const char **strides)
{
    const char *size = *sizes;
    const char *stride = **strides == '[' ? *strides : "";
    for (char mark = '['; *size == mark; mark = ',') {
        *out++ = *size++;
        stride += *stride == mark;
        const char *end = past_digits(size);
        if (end == size && (mark == ',' || *end != ']'))
            return NULL;
        if (*stride == '0')
            *out++ = '~';
        while (size < end)
            *out++ = *size++;
        stride = past_digits(stride + (*stride == '-'));
    }
    if (*size != ']' || size == *sizes)
        return NULL;
    *sizes = size + 1;
    *strides = stride + (*stride == ']');
    *out++ = ']';
    return out;
}

/* The trace does not give the types of a list's tensors. */
static char *write_tensor_list(char *out, const char *sizes, const char *strides)
{
    *out++ = '(';
    for (char mark = '['; *sizes == mark && sizes[1] == '['; mark = ',') {
        sizes++;
        strides += *strides == mark;
        if (mark == ',')
            *out++ = ',';
        if (!(out = write_sizes(out, &sizes, &strides)))
            return NULL;
    }
    *out++ = ')';
    return out;
}

/* Moves *value past it. */
static char *write_scalar(char *out, const char **value)
{
    const char *start = *value;
    if (*start == 'T' || *start == 'F') {
        const char *flag = *start == 'T' ? "true" : "false";
        if (strncasecmp(start, flag, strlen(flag)) != 0)
            return NULL;
        *value += strlen(flag);
        return stpcpy(out, flag);
    }
    const char *digits = start + (*start == '-');
    *value = past_digits(digits);
    return *value > digits ? mempcpy(out, start, (size_t)(*value - start)) : NULL;
}

static char *write_value(char *out, const char *value)
{
    if (*value != '[')
        return (out = write_scalar(out, &value)) && !*value ? out : NULL;
    *out++ = '{';
    for (value++; *value != ']'; value += *value == ' ') {
        if (!(out = write_scalar(out, &value)) || (*value != ',' && *value != ']'))
            return NULL;
        if (*value == ',')
            *out++ = *value++;
    }
    *out++ = '}';
    return value[1] ? NULL : out;
}

static char *write_argument(char *out, const char *sizes, const char *type_name,
                            const char *strides, const char *value)
{
    if (strcmp(type_name, "TensorList") == 0 || strncmp(sizes, "[[", 2) == 0)
        return write_tensor_list(out, sizes, strides);
    const bool may_be_tensor = *type_name && !isupper((unsigned char)*type_name);
    const struct rf_element_type *type =
        may_be_tensor ? rf_element_type_of_tensor(type_name) : NULL;
    if (type || (*sizes && strcmp(sizes, "[]") != 0))
        return write_sizes(stpcpy(out, type ? type->name : ""), &sizes, &strides);
    return write_value(out, value);
}

bool rf_kineto_shapes(const struct rf_kineto_record *event, struct rf_json_text *out)
{
    enum { MOST_BYTES_BESIDES = 32 }; /* a type's name, and marks */
    struct rf_kineto_items all_sizes = rf_kineto_items(event, RF_KEY_SIZES);
    struct rf_kineto_items types = rf_kineto_items(event, RF_KEY_TYPES);
    struct rf_kineto_items strides = rf_kineto_items(event, RF_KEY_STRIDES);
    struct rf_kineto_items values = rf_kineto_items(event, RF_KEY_VALUES);
    out->length = 0;
    while (all_sizes.next < all_sizes.end) {
        const char *sizes = rf_kineto_next_item(&all_sizes);
        const char *value = rf_kineto_next_item(&values);
        if (!rf_json_text_reserve(out, 2 * strlen(sizes) + strlen(value) + MOST_BYTES_BESIDES))
            return false;
        char *start = stpcpy(out->bytes + out->length, out->length > 0 ? ", " : "");
        char *end = write_argument(start, sizes, rf_kineto_next_item(&types),
                                   rf_kineto_next_item(&strides), value);
        out->length = (size_t)((end ? end : stpcpy(start, "_")) - out->bytes);
    }
    return rf_json_text_append(out, "", 0);
}

double rf_kineto_first_input_bytes(const struct rf_kineto_record *event)
{
    const struct rf_element_type *type =
        rf_element_type_of_tensor(rf_kineto_text(event, RF_KEY_TYPES));
    const char *size = rf_kineto_text(event, RF_KEY_SIZES);
    double bytes = type && *size == '[' ? type->bytes : RF_UNKNOWN;
    for (; *size && size[1] >= '0' && size[1] <= '9'; size = past_digits(size + 1))
        bytes *= (double)strtoull(size + 1, NULL, 10);
    return (strcmp(size, "]") == 0 || strcmp(size, "[]") == 0) && bytes < 0x1p53 ? bytes
                                                                                 : RF_UNKNOWN;
}
