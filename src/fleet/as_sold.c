/* Whether a card is the one that was sold, or with nothing said, the one that it claims to be. */

#include "fleet/judging_steps.h"

static struct rf_check at_least(const char *what, double found, double expected, double share,
                                const char *unit)
{
    struct rf_check check = {.what = what,
                             .verdict = found < share * expected ? RF_FAILS : RF_PASSES,
                             .is_made = rf_is_known(found) && rf_is_known(expected)};
    if (rf_is_known(expected))
        RF_FORMAT(check.expected, "%.4g%s", expected, unit);
    if (rf_is_known(found))
        RF_FORMAT(check.found, "%.4g%s", found, unit);
    return check;
}

/* A name that the catalogue lacks may be a reseller's for the right card, and proves nothing. */
static struct rf_check check_variant(const struct rf_fleet_card *card)
{
    const struct rf_device *device = &card->device;
    const struct rf_expectation *sold = card->variant->expected;
    const struct rf_expectation *own = &card->variant->own;
    struct rf_check check = {.what = "variant",
                             .is_made = card->variant->was_sold && device->name[0]};
    RF_COPY(check.expected, sold->spec.name);
    RF_COPY(check.found, device->name);
    const int sm_version = rf_sm_version(device->compute_capability);
    const bool has_names = json_object_get(sold->profile, "driver_names") != NULL;
    if (rf_expectation_names(sold, device->name) || strcmp(own->spec.id, sold->spec.id) == 0)
        check.verdict = RF_PASSES;
    else if ((own->profile && has_names) || rf_device_is_slice(device) ||
             (sm_version > 0 && sold->spec.sm_version > 0 && sm_version != sold->spec.sm_version))
        check.verdict = RF_FAILS;
    else
        check.verdict = RF_INCONCLUSIVE;
    return check;
}

struct rf_check rf_card_check(const struct rf_fleet_card *card, enum rf_property property)
{
    const struct rf_device *device = &card->device;
    const struct rf_expectation *expected = card->variant->expected;
    if (property == RF_VARIANT)
        return check_variant(card);
    if (property == RF_SMS)
        return at_least("SMs", device->sms, expected->spec.sms, 1, "");
    /* ECC and the driver keep up to a tenth. A missing stack of HBM costs a sixth or more. */
    if (property == RF_MEMORY)
        return at_least("memory", device->memory_bytes / 0x1p30,
                        expected->spec.memory_bytes / 0x1p30, 0.87, " GiB");
    /* Makers set their own defaults, so the datasheet's limit binds only where it was sold. */
    const double sold_w = card->variant->was_sold ? rf_expected_power_w(expected) : RF_UNKNOWN;
    return at_least("power limit", device->power_limit_w,
                    rf_known_or(sold_w, device->default_power_limit_w), 0.99, " W");
}

void rf_find_mismatches(struct rf_fleet_card *card)
{
    const bool was_sold = card->variant->was_sold;
    char differences[480] = "";
    const bool is_set_low = card->device.power_limit_w < card->device.default_power_limit_w;
    for (int property = 0; property < RF_PROPERTY_COUNT; property++) {
        const struct rf_check check = rf_card_check(card, property);
        char text[480];
        RF_FORMAT(text, "%s: %s, where %s %s", check.what, check.found, check.expected,
                  was_sold ? "was sold" : "is standard");
        if (!check.is_made) {
            if (was_sold && check.expected[0] && card->rate_count > 0)
                rf_card_find(card, RF_INCOMPLETE, 0, "the run does not give its %s", check.what);
        } else if (check.verdict == RF_INCONCLUSIVE) {
            rf_card_find(card, RF_NOT_JUDGED, 0,
                         "the driver calls it %s, which is not among the driver_names of %s",
                         check.found, check.expected);
        } else if (check.verdict == RF_FAILS && property == RF_POWER_LIMIT && is_set_low) {
            rf_card_find(card, RF_CAPPED, RF_CAUSE_BIT(RF_CAUSE_LOW_POWER_LIMIT),
                         "it cannot draw the %s that %s", check.expected,
                         was_sold ? "was sold" : "it is built for");
        } else if (check.verdict == RF_FAILS) {
            RF_APPEND(differences, "; ", text);
        }
    }
    if (differences[0])
        rf_card_find(card, RF_MISMATCH, 0, "%s", differences);
}
