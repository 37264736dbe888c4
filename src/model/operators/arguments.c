#include "model/operators/arguments.h"

/* No memory holds more, and products of a few such numbers stay finite. */
#define MOST_ELEMENTS 0x1p60

static bool take(const char **text, const char *wanted)
{
    const bool is_there = strncmp(*text, wanted, strlen(wanted)) == 0;
    *text += is_there ? strlen(wanted) : 0;
    return is_there;
}

static bool take_digits(const char **text, double *out)
{
    const char *start = *text;
    for (*out = 0; isdigit((unsigned char)**text); ++*text)
        *out = *out * 10 + (**text - '0');
    return *text > start && *out <= 0x1p64;
}

static enum rf_argument_form take_scalar(const char **text, double *out)
{
    const bool is_true = take(text, "true");
    *out = is_true;
    if (is_true || take(text, "false"))
        return RF_TRUE_OR_FALSE;
    const bool is_negative = take(text, "-");
    if (!take_digits(text, out))
        return RF_NOT_GIVEN;
    *out = is_negative ? -*out : *out;
    return RF_WHOLE_NUMBER;
}

static bool take_numbers(const char **text, struct rf_argument *out)
{
    out->form = RF_NUMBER_LIST;
    for (size_t count = 0; !take(text, "}"); count++) {
        double number;
        if ((count > 0 && !take(text, ",")) || take_scalar(text, &number) == RF_NOT_GIVEN)
            return false;
        /* Longer lists are a scalar for each of many tensors, and never change the work. */
        if (count < RF_MAX_RANK)
            out->sizes[out->rank++] = number;
    }
    return true;
}

static bool take_tensor(const char **text, struct rf_argument *out)
{
    const size_t length = strspn(*text, "abcdefghijklmnopqrstuvwxyz0123456789");
    *out = (struct rf_argument){.form = RF_TENSOR,
                                .type = rf_element_type_named(*text, length),
                                .tensors = 1,
                                .elements = 1,
                                .stored_elements = 1};
    *text += length;
    if (!take(text, "["))
        return false;
    while (!take(text, "]")) {
        if (out->rank == RF_MAX_RANK || (out->rank > 0 && !take(text, ",")))
            return false;
        const bool is_repeated = take(text, "~");
        double *size = &out->sizes[out->rank++];
        if (!take_digits(text, size) || *size > MOST_ELEMENTS)
            return false;
        out->elements *= *size;
        out->stored_elements *= is_repeated ? fmin(*size, 1) : *size;
    }
    return out->elements <= MOST_ELEMENTS;
}

static bool take_tensors(const char **text, struct rf_argument *out)
{
    while (!take(text, ")")) {
        struct rf_argument tensor;
        if ((out->tensors > 0 && !take(text, ",")) || !take_tensor(text, &tensor))
            return false;
        if (out->tensors == 0) {
            *out = tensor;
            continue;
        }
        out->type = out->type == tensor.type ? out->type : NULL;
        out->tensors++;
        out->elements += tensor.elements;
        out->stored_elements += tensor.stored_elements;
    }
    out->form = RF_TENSOR_LIST;
    return true;
}

static bool take_argument(const char **text, struct rf_argument *out)
{
    if (take(text, "_"))
        return true;
    if (take(text, "("))
        return take_tensors(text, out);
    if (take(text, "{"))
        return take_numbers(text, out);
    if ((*text)[strcspn(*text, "[,")] == '[')
        return take_tensor(text, out);
    out->form = take_scalar(text, out->sizes);
    out->rank = 1;
    return out->form != RF_NOT_GIVEN;
}

bool rf_argument_next(const char **text, struct rf_argument *out)
{
    const char *rest = *text;
    *out = (struct rf_argument){0};
    if (!take_argument(&rest, out) || (*rest && !take(&rest, ", ")))
        return false;
    *text = rest;
    return true;
}

double rf_elements_from(const struct rf_argument *tensor, int first)
{
    double elements = 1;
    for (int axis = first; axis < tensor->rank; axis++)
        elements *= tensor->sizes[axis];
    return elements;
}
