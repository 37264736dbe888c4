#include "report/fleet/columns.h"

const char *const rf_fleet_verdict_names[RF_FLEET_VERDICT_COUNT] = {"pass", "inconclusive", "fail"};

struct rf_fleet_row rf_fleet_row_of(const struct rf_fleet_card *card, enum rf_problem problem)
{
    const struct rf_slow_rate *slow = problem == RF_SLOW ? &card->slowest : NULL;
    return (struct rf_fleet_row){card, card->variant,
                                 problem < RF_PROBLEM_COUNT ? &card->findings[problem] : NULL, slow,
                                 slow ? slow->cohort : NULL};
}

const char *rf_problem_name(int problem)
{
    return rf_problems[problem].name;
}
