#include "report/clocks.h"

static void widen(struct rf_clock_range *range, double hz)
{
    if (!(hz > 0))
        return;
    range->least_hz = range->least_hz > 0 ? fmin(range->least_hz, hz) : hz;
    range->most_hz = fmax(range->most_hz, hz);
}

void rf_clocks_add(struct rf_lowered_clocks *clocks, const struct rf_kernel_finding *finding)
{
    widen(&clocks->sm, finding->lowered_clock_hz);
    widen(&clocks->memory, finding->lowered_memory_clock_hz);
}

static struct rf_phrase range_phrase(const char *unit, struct rf_clock_range range, double full_hz)
{
    struct rf_phrase out =
        range.most_hz > 1.01 * range.least_hz
            ? rf_phrase("%s at %.0f to %.0f MHz", unit, range.least_hz / 1e6, range.most_hz / 1e6)
            : rf_phrase("%s at %.0f MHz", unit, range.most_hz / 1e6);
    if (rf_is_known(full_hz))
        RF_APPEND(out.text, ", ", rf_phrase("lowered from %.0f", full_hz / 1e6).text);
    return out;
}

void rf_describe_clocks(const struct rf_section *section, const struct rf_lowered_clocks *clocks)
{
    const struct rf_device *device = &section->run->devices[section->device];
    const double full_hz = rf_full_clock_hz(device, &section->roofs.spec);
    char text[512] = "";
    if (clocks->sm.most_hz > 0)
        RF_APPEND(text, "; ", range_phrase("SMs", clocks->sm, full_hz).text);
    if (clocks->memory.most_hz > 0)
        RF_APPEND(text, "; ", range_phrase("memory", clocks->memory, device->memory_clock_hz).text);
    if (text[0])
        rf_document_fact(section->document, "Clock", "%s%s", text,
                         rf_is_known(full_hz) ? "; headroom, savings and Of roof are at the clock "
                                                "that ran, and peaks and the chart at the full one"
                                              : "");
}
