/* The bytes of operators that go to the places in a `table` that an `index` names. Places may
 * repeat, and then the table's part moves less. */
#include "model/operators/formula.h"

/* The table's elements that each index stands for: a slice across its `axis`, a whole row if the
 * call has `rows`, and otherwise one. */
static double elements_per_index(const struct rf_operator_call *call,
                                 const struct rf_argument *table)
{
    const struct rf_argument *axis = rf_argument_as(call, "axis");
    if (rf_has_role(call, "rows"))
        return rf_elements_from(table, 1);
    if (!rf_has_role(call, "axis"))
        return 1;
    const double at = axis->sizes[0] + (axis->sizes[0] < 0 ? table->rank : 0);
    return axis->form == RF_WHOLE_NUMBER && at >= 0 && at < table->rank
               ? rf_ratio(table->elements, table->sizes[(int)at])
               : RF_UNKNOWN;
}

static const struct rf_argument *index_of(const struct rf_operator_call *call)
{
    return rf_argument_as(call, rf_has_role(call, "rows") ? "rows" : "index");
}

/* It writes all that it fetches, or a sum for each of its `bags`, or one sum if it has a `total`.
 */
enum rf_work_gap rf_count_gather(const struct rf_operator_call *call, struct rf_operator_work *work)
{
    const struct rf_argument *table = rf_argument_as(call, "table");
    const struct rf_argument *index = index_of(call);
    if (table->form != RF_TENSOR || index->form != RF_TENSOR)
        return RF_ARGUMENTS_MISSING;
    const double width = elements_per_index(call, table);
    const double fetched = index->elements * width;
    const double results = rf_has_role(call, "bags")    ? rf_argument_as(call, "bags")->elements
                           : rf_has_role(call, "total") ? 1
                                                        : index->elements;
    work->bytes =
        rf_stored_bytes(index) +
        (fmin(fetched, table->stored_elements) + results * width) * rf_element_bytes(table->type);
    work->may_move_less = true;
    return RF_WORK_IS_KNOWN;
}

/* It puts its `values` there, or adds its `terms`. Unless it works in place, it copies the table.
 */
enum rf_work_gap rf_count_scatter(const struct rf_operator_call *call,
                                  struct rf_operator_work *work)
{
    const struct rf_argument *table = rf_argument_as(call, "table");
    const struct rf_argument *index = index_of(call);
    const bool adds = rf_has_role(call, "terms");
    if (table->form != RF_TENSOR || index->form != RF_TENSOR)
        return RF_ARGUMENTS_MISSING;
    const double placed = index->elements * elements_per_index(call, table);
    const double read =
        fmin(placed, rf_argument_as(call, adds ? "terms" : "values")->stored_elements);
    const double in_table = call->is_in_place ? fmin(placed, table->elements) * (1 + adds)
                                              : table->stored_elements + table->elements;
    work->bytes = rf_stored_bytes(index) + (read + in_table) * rf_element_bytes(table->type);
    work->may_move_less = call->is_in_place;
    return rf_is_known(placed) ? RF_WORK_IS_KNOWN : RF_ARGUMENTS_MISSING;
}

/* It reads a `gradient` for each `index`, and writes a whole table of `height` rows. */
enum rf_work_gap rf_count_table_gradient(const struct rf_operator_call *call,
                                         struct rf_operator_work *work)
{
    const struct rf_argument *gradient = rf_argument_as(call, "gradient");
    const struct rf_argument *height = rf_argument_as(call, "height");
    if (gradient->form != RF_TENSOR || gradient->rank == 0 || height->form != RF_WHOLE_NUMBER ||
        height->sizes[0] < 0)
        return RF_ARGUMENTS_MISSING;
    work->bytes =
        rf_stored_bytes(gradient) + rf_stored_bytes(index_of(call)) +
        height->sizes[0] * gradient->sizes[gradient->rank - 1] * rf_element_bytes(gradient->type);
    return RF_WORK_IS_KNOWN;
}
