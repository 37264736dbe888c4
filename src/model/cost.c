#include "model/cost.h"

double rf_ridge_size(struct rf_cost (*cost_at)(double size, const void *subject),
                     const void *subject, struct rf_machine card)
{
    double too_small = 0;
    double enough = 0x1p31;
    if (!rf_is_compute_bound(cost_at(enough, subject), card))
        return RF_UNKNOWN;
    while (enough - too_small > 1) {
        const double middle = floor((too_small + enough) / 2);
        *(rf_is_compute_bound(cost_at(middle, subject), card) ? &enough : &too_small) = middle;
    }
    return enough;
}
