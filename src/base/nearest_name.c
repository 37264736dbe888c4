#include "base/nearest_name.h"

#include <sys/param.h>

enum { MAX_COMPARED = 63 };

/* Edits that turn `wanted` into `candidate` or any beginning of it, so "a100" finds all A100s. */
static size_t prefix_distance(const char *wanted, const char *candidate)
{
    const size_t length = strnlen(candidate, MAX_COMPARED);
    size_t row[MAX_COMPARED + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; wanted[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const bool differs = tolower((unsigned char)wanted[i]) != candidate[j - 1];
            const size_t cost = MIN(diagonal + differs, MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = cost;
        }
    }
    size_t best = row[0];
    for (size_t j = 1; j <= length; j++)
        best = MIN(best, row[j]);
    return best;
}

void rf_nearest_offer(struct rf_nearest *nearest, const char *candidate)
{
    const size_t distance = prefix_distance(nearest->wanted, candidate);
    if (2 * distance >= strlen(nearest->wanted))
        return;
    if (!nearest->names[0] || distance < nearest->distance) {
        nearest->names[0] = '\0';
        nearest->distance = distance;
    }
    if (distance == nearest->distance)
        RF_APPEND(nearest->names, ", ", candidate);
}
