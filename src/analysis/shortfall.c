#include "analysis/shortfall.h"

bool rf_clock_is_reliable(const struct rf_measurement *m)
{
    return m->conditions.sm_clock_hz > 0 &&
           (m->rung == RF_RUNG_SUSTAINED || strcmp(m->conditions.clock_source, "nvml") != 0);
}

struct rf_shortfall rf_shortfall_of(const struct rf_spec *spec, const struct rf_measurement *m)
{
    if (!rf_clock_is_reliable(m))
        return (struct rf_shortfall){RF_UNKNOWN, RF_UNKNOWN};
    const double clock =
        rf_ratio(m->conditions.sm_clock_hz, rf_spec_datasheet_clock_hz(spec, m->path));
    const double overall = rf_ratio(m->rate.value, spec->peak_ops_per_s[m->path]);
    return (struct rf_shortfall){clock, rf_ratio(overall, clock)};
}

double rf_theory_for(const struct rf_spec *spec, const struct rf_measurement *m)
{
    return rf_clock_is_reliable(m) ? rf_spec_theory(spec, m->path, m->conditions.sm_clock_hz)
                                   : RF_UNKNOWN;
}
