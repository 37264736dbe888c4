/* The cells that several of a fleet's tables have. */
#include "fleet/card.h"
#include "report/section.h"

void rf_card_name(const struct rf_fleet_card *card, char *out, size_t size)
{
    const struct rf_device *device = &card->device;
    char index[32] = "";
    if (rf_is_known(device->index))
        rf_format(index, sizeof index, " gpu%.0f", device->index);
    const char *mark = device->serial[0] ? device->serial : device->uuid;
    rf_format(out, size, "%s%s%s%s%s%s", device->host[0] ? device->host : "unnamed host", index,
              *mark ? " (" : "", device->serial[0] ? "serial " : "", mark, *mark ? ")" : "");
}

void rf_card_finding(const struct rf_fleet_card *card, enum rf_problem problem, char *out,
                     size_t size)
{
    const struct rf_finding *finding = &card->findings[problem];
    char cause[RF_CAUSE_TEXT_BYTES];
    rf_causes_describe(finding->causes, &card->device, cause);
    rf_format(out, size, "%s: %s", rf_problems[problem].name,
              finding->causes ? cause : finding->detail);
}

void rf_cohort_kind(const struct rf_cohort *cohort, char *out, size_t size)
{
    rf_format(out, size, "%s", cohort->variant->label);
    if (cohort->mode)
        rf_append(out, size, ", ", cohort->mode);
    if (cohort->has_zeros)
        rf_append(out, size, ", ", "zeros");
}

void rf_row_card(struct rf_row row, const struct rf_fleet_card *card)
{
    rf_row_text(row, "host", card->device.host);
    rf_row_number(row, "index", card->device.index);
    rf_row_text(row, "serial", card->device.serial);
    rf_row_text(row, "uuid", card->device.uuid);
    rf_row_text(row, "gpu", card->variant->label);
}

void rf_row_cohort(struct rf_row row, const struct rf_cohort *cohort)
{
    const bool is_arithmetic = cohort->path != RF_NO_PATH;
    rf_row_text(row, "probe", cohort->probe);
    rf_row_text(row, "shape", cohort->shape);
    rf_row_gemm(row, &cohort->gemm);
    rf_row_text(row, "precision", is_arithmetic ? rf_paths[cohort->path].precision : NULL);
    rf_row_text(row, "rate_of", is_arithmetic ? "ops" : "bytes");
}

static void set_slowest(struct rf_row row, const struct rf_fleet_card *card)
{
    const struct rf_fleet_rate *rate = card->slowest;
    const struct rf_cohort *cohort = rate->cohort;
    const bool lags = rate->per_s < cohort->slow_below;
    rf_row_cohort(row, cohort);
    rf_row_number(row, "rate", rate->per_s);
    if (lags) {
        rf_row_number(row, "pct_of_median", rf_percent(rate->per_s, cohort->median));
        rf_row_number(row, "like_cards", (double)cohort->like_count);
    }
    if (rate->per_s < cohort->range.floor_per_s) {
        rf_row_number(row, "floor", cohort->range.floor_per_s);
        rf_row_text(row, "floor_basis", cohort->range.basis);
    }
    if (!rf_is_known(card->split.clock))
        return;
    rf_row_number(row, "clock_pct", 100 * card->split.clock);
    rf_row_number(row, "work_per_clock_pct", 100 * card->split.work_per_clock);
    rf_row_text(row, "split_against", lags ? "the median" : "the datasheet");
}

void rf_row_finding(struct rf_row row, const struct rf_fleet_card *card, enum rf_problem problem)
{
    const struct rf_finding *finding = &card->findings[problem];
    rf_row_text(row, "problem", rf_problems[problem].name);
    rf_row_text(row, "detail", finding->detail);
    if (finding->causes || problem == RF_SLOW) {
        char explanation[RF_CAUSE_TEXT_BYTES];
        rf_causes_describe(finding->causes, &card->device, explanation);
        rf_row_text(row, "cause", rf_cause_key(finding->causes));
        rf_row_text(row, "explanation", explanation);
    }
    if (problem == RF_SLOW)
        set_slowest(row, card);
}
