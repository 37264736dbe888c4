/* Products of `a` and `b`, each a vector, a matrix or a batch of matrices. An `addend` counts as
 * bytes unless `beta` may be 0, and so do a `bias` and each `scale`. */
#include "model/operators/formula.h"

static double other_bytes_read(const struct rf_operator_call *call)
{
    const struct rf_argument *beta = rf_argument_as(call, "beta");
    double bytes = beta->sizes[0] != 0 ? rf_stored_bytes(rf_argument_as(call, "addend")) : 0;
    for (int i = 0; i < call->count; i++)
        if (strcmp(call->roles[i], "scale") == 0 || strcmp(call->roles[i], "bias") == 0)
            bytes += rf_stored_bytes(&call->arguments[i]);
    return bytes;
}

enum rf_work_gap rf_count_gemm(const struct rf_operator_call *call, struct rf_operator_work *work)
{
    const struct rf_argument *a = rf_argument_as(call, "a");
    const struct rf_argument *b = rf_argument_as(call, "b");
    /* The kernels of narrow products also name their wider result's type. */
    const bool is_narrow = strstr(call->name, "::_scaled") || strstr(call->name, "::_int");
    work->path = a->type || !is_narrow ? rf_matrix_path(a->type, call->kernel) : RF_NO_PATH;
    if (rf_argument_as(call, "offsets")->form == RF_TENSOR)
        return RF_DEPENDS_ON_VALUES;
    if (a->form != RF_TENSOR || b->form != RF_TENSOR || b->rank < 1 || a->rank > 3 ||
        (a->rank != b->rank && !(a->rank == 2 && b->rank == 1)))
        return RF_SHAPES_DO_NOT_FIT;
    work->batch = a->rank == 3 ? a->sizes[0] : 1;
    work->m = a->rank > 1 ? a->sizes[a->rank - 2] : 1;
    work->k = a->sizes[a->rank - 1];
    work->n = b->rank > 1 ? b->sizes[b->rank - 1] : 1;
    if (b->sizes[b->rank == 3] != work->k || (b->rank == 3 && b->sizes[0] != work->batch))
        return RF_SHAPES_DO_NOT_FIT;
    work->k *= work->path == RF_FP4_TENSOR ? 2 : 1; /* two to an element */

    const bool is_complex = a->type && a->type->number_class == RF_COMPLEX;
    const bool sums_batch = strstr(call->name, "::addbmm") != NULL;
    const double results = (sums_batch ? 1 : work->batch) * work->m * work->n;
    work->ops = (is_complex ? 8 : 2) * work->batch * work->m * work->n * work->k;
    work->bytes = rf_stored_bytes(a) + rf_stored_bytes(b) + other_bytes_read(call) +
                  results * rf_element_bytes(rf_result_type(call, a->type));
    return RF_WORK_IS_KNOWN;
}
