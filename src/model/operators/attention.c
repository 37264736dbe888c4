/* Fused attention of a `query`, `key` and `value`; with a `gradient`, its backward.
 *
 * They are [batch, heads, sequence, size] in PyTorch's scaled_dot_product operators, and have the
 * sequence before the heads in all others. Keys after a query's own are masked by the flag
 * `causal`, which aligns the first query with the first key, or `causal_end`, which aligns the last
 * with the last; `mask_type` is 0 for neither, or else 1 or 2. `left` and `right` bound a sliding
 * window. A `bias` is read, and masks nothing that shapes show. A tensor of `lengths` hides the
 * sizes, and there is no formula for attention in `chunk`s. */
#include "model/operators/formula.h"

/* Key j meets query i if low <= j - i <= high. */
struct band {
    double low, high;
};

static double window_reach(const struct rf_operator_call *call, const char *role, double unbounded)
{
    const struct rf_argument *reach = rf_argument_as(call, role);
    return reach->form == RF_WHOLE_NUMBER && reach->sizes[0] >= 0 ? fmin(reach->sizes[0], unbounded)
                                                                  : unbounded;
}

static enum rf_work_gap find_band(const struct rf_operator_call *call, double queries, double keys,
                                  struct band *band)
{
    const bool is_numbered = rf_has_role(call, "mask_type");
    const bool is_flag_from_end = rf_has_role(call, "causal_end");
    const struct rf_argument *mask = rf_argument_as(call, is_numbered        ? "mask_type"
                                                          : is_flag_from_end ? "causal_end"
                                                                             : "causal");
    if (mask->form != (is_numbered ? RF_WHOLE_NUMBER : RF_TRUE_OR_FALSE))
        return mask->form == RF_NOT_GIVEN ? RF_ARGUMENTS_MISSING : RF_SHAPES_DO_NOT_FIT;
    const double diagonal = is_flag_from_end || mask->sizes[0] == 2 ? keys - queries : 0;
    band->low = diagonal - window_reach(call, "left", queries + keys);
    band->high = diagonal + (mask->sizes[0] != 0 ? 0 : window_reach(call, "right", queries + keys));
    return RF_WORK_IS_KNOWN;
}

/* The integral of t, held between 0 and `keys`, up to x. */
static double ramp_area(double x, double keys)
{
    const double rising = fmin(fmax(x, 0), keys);
    return rising * rising / 2 + fmax(x - keys, 0) * keys;
}

/* Taken as an area, so that a causal square has half of its pairs, as FlashAttention counts. */
static double pairs_below(double diagonal, double queries, double keys)
{
    return ramp_area(queries + diagonal, keys) - ramp_area(diagonal, keys);
}

static bool has_four_axes(const struct rf_argument *tensor)
{
    return tensor->form == RF_TENSOR && tensor->rank == 4;
}

enum rf_work_gap rf_count_attention(const struct rf_operator_call *call,
                                    struct rf_operator_work *work)
{
    const struct rf_argument *query = rf_argument_as(call, "query");
    const struct rf_argument *key = rf_argument_as(call, "key");
    const struct rf_argument *value = rf_argument_as(call, "value");
    const int sequence_axis = strstr(call->name, "scaled_dot_product") ? 2 : 1;
    work->path = rf_matrix_path(query->type, call->kernel);
    if (rf_argument_as(call, "lengths")->elements > 0 || query->rank == 3)
        return RF_DEPENDS_ON_VALUES;
    if (rf_argument_as(call, "chunk")->sizes[0] != 0)
        return RF_NO_FORMULA;
    if (!has_four_axes(query) || !has_four_axes(key) || !has_four_axes(value) ||
        key->sizes[0] != query->sizes[0] || key->sizes[3] != query->sizes[3] ||
        key->sizes[sequence_axis] != value->sizes[sequence_axis])
        return RF_SHAPES_DO_NOT_FIT;
    const double queries = query->sizes[sequence_axis];
    const double keys = key->sizes[sequence_axis];
    struct band band;
    const enum rf_work_gap gap = find_band(call, queries, keys, &band);
    if (gap != RF_WORK_IS_KNOWN)
        return gap;

    const double heads = query->sizes[0] * query->sizes[3 - sequence_axis];
    const double pairs =
        heads * (pairs_below(band.high, queries, keys) - pairs_below(band.low, queries, keys));
    const double keys_met = fmax(fmin(keys, queries + band.high) - fmax(band.low, 0), 0);
    const double element_bytes = rf_element_bytes(query->type);
    const double result_bytes = heads * queries * value->sizes[3] * element_bytes;
    work->ops = 2 * pairs * (query->sizes[3] + value->sizes[3]);
    work->bytes = rf_stored_bytes(query) + rf_stored_bytes(rf_argument_as(call, "bias")) +
                  (rf_stored_bytes(key) + rf_stored_bytes(value)) * keys_met / fmax(keys, 1) +
                  result_bytes;
    if (rf_has_role(call, "gradient")) {
        /* It works out the scores again and four gradients, and writes three of those. */
        work->ops = 2 * pairs * (3 * query->sizes[3] + 2 * value->sizes[3]);
        work->bytes += rf_stored_bytes(rf_argument_as(call, "gradient")) +
                       (query->elements + key->elements + value->elements) * element_bytes;
    }
    return RF_WORK_IS_KNOWN;
}
