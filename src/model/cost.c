#include "model/cost.h"

double rf_least_size(bool (*is_enough)(double size, const void *subject), const void *subject)
{
    double too_small = 0;
    double enough = 0x1p31;
    if (!is_enough(enough, subject))
        return RF_UNKNOWN;
    while (enough - too_small > 1) {
        const double middle = floor((too_small + enough) / 2);
        *(is_enough(middle, subject) ? &enough : &too_small) = middle;
    }
    return enough;
}
