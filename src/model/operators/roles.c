/* Finds a call's arguments by their roles. */
#include "model/operators/formula.h"

bool rf_has_role(const struct rf_operator_call *call, const char *role)
{
    for (int i = 0; i < RF_MAX_ARGUMENTS; i++)
        if (strcmp(call->roles[i], role) == 0)
            return true;
    return false;
}

const struct rf_argument *rf_argument_as(const struct rf_operator_call *call, const char *role)
{
    static const struct rf_argument not_given;
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].form != RF_NOT_GIVEN && strcmp(call->roles[i], role) == 0)
            return &call->arguments[i];
    return &not_given;
}

/* A last tensor with no role of a tensor's is `out`. Only its type is sure: it may be resized. */
const struct rf_element_type *rf_result_type(const struct rf_operator_call *call,
                                             const struct rf_element_type *usual)
{
    const struct rf_argument *last = &call->arguments[call->count - 1];
    const struct rf_argument *dtype = rf_argument_as(call, "dtype");
    const char *fixed = call->formula->result;
    if (call->is_in_place)
        return call->arguments[0].type;
    if (last->form == RF_TENSOR && last->type && (last == dtype || !*call->roles[call->count - 1]))
        return last->type;
    if (dtype->form == RF_WHOLE_NUMBER)
        return rf_element_type_numbered(dtype->sizes[0]);
    return fixed ? rf_element_type_named(fixed, strlen(fixed)) : usual;
}
