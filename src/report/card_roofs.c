/* Which spec and whose measurements a card is judged by, under --gpu and --roofs. */
#include <string.h>

#include "analysis/target.h"
#include "catalog/devices.h"
#include "report/section.h"

/* The card of --roofs that serves, or -1: another model's roofs, or those at another power limit,
 * would give percentages that mean nothing. A prediction can be made for any card. */
static int lending_card(const struct rf_section *section)
{
    const struct rf_report_options *options = section->options;
    const struct rf_device *own = &section->run->devices[section->device];
    if (!options->roofs)
        return -1;
    if (own->name[0] && !rf_run_is_prediction(section->run))
        return rf_card_with_roofs_for(options->roofs, own);
    for (int i = 0; i < (int)options->roofs->device_count; i++)
        if (!options->gpu || rf_device_is_of(&options->roofs->devices[i], options->gpu))
            return i;
    return -1;
}

static enum rf_status find_spec(const struct rf_section *section, struct rf_spec *out,
                                struct rf_error *err)
{
    const struct rf_device *own = &section->run->devices[section->device];
    if (section->options->gpu) {
        *out = *section->options->gpu;
        return RF_OK;
    }
    const int lender =
        own->name[0] && !rf_run_is_prediction(section->run) ? -1 : lending_card(section);
    return rf_catalog_identify(lender >= 0 ? &section->options->roofs->devices[lender] : own, out,
                               err);
}

static struct rf_phrase said_card(const struct rf_device *device)
{
    return rf_is_known(device->power_limit_w)
               ? rf_phrase("%.200s at %.0f W", device->name, device->power_limit_w)
               : rf_phrase("%.200s", device->name);
}

void rf_note_lenders_failure(struct rf_document *document, const struct rf_device *lender)
{
    if (lender->failure[0])
        rf_document_note(document, "The roofs are from a card that falls short (%s).",
                         lender->failure);
}

enum rf_status rf_choose_roofs(struct rf_section *section, struct rf_error *err)
{
    const struct rf_run *given = section->options->roofs;
    const struct rf_device *own = &section->run->devices[section->device];
    const int lender = lending_card(section);
    struct rf_roofs *roofs = &section->roofs;
    roofs->run = lender >= 0 ? given : section->run;
    roofs->device = lender >= 0 ? lender : section->device;
    RF_TRY(find_spec(section, &roofs->spec, err));
    if (given && lender < 0)
        rf_document_note(section->document,
                         "WRONG CARD: --roofs is from %s, and is not used for %s.",
                         said_card(&given->devices[0]).text,
                         own->name[0] ? said_card(own).text : roofs->spec.name);
    if (given && lender >= 0)
        rf_note_lenders_failure(section->document, &given->devices[lender]);
    if (given && lender >= 0 && own->name[0] && given->devices[lender].name[0] &&
        strcmp(own->name, given->devices[lender].name) != 0)
        rf_document_note(section->document, "The prediction for %s takes the roofs of %s.",
                         own->name, given->devices[lender].name);
    rf_roofs_choose(roofs, section->plans, section->options->roof);
    return RF_OK;
}
