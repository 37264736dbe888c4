#include "report/section.h"

const char *rf_card_label(const struct rf_section *section, double rank, char out[RF_LABEL_BYTES])
{
    rf_format(out, RF_LABEL_BYTES, "%sgpu%.0f",
              rf_is_known(rank) ? rf_phrase("rank%.0f ", rank).text : "",
              rf_known_or(section->run->devices[section->device].index, section->device));
    if (section->label)
        rf_append(out, RF_LABEL_BYTES, " ", section->label);
    return out;
}

struct rf_row rf_section_add(const struct rf_section *section, const struct rf_table_layout *layout,
                             const void *values)
{
    const struct rf_row row = rf_document_add(section->document, layout, values);
    rf_row_label(row, section->label);
    if (section->is_hidden)
        rf_row_hide(row);
    return row;
}

bool rf_section_has_path(const struct rf_section *section, const struct rf_measurement *m)
{
    return m->device == section->device && m->path != RF_NO_PATH &&
           (section->options->paths & RF_PATH_BIT(m->path));
}

void rf_note_outcome(struct rf_row row, const struct rf_measurement *m)
{
    if (m->outcome != RF_MEASURED)
        rf_row_note(row, "%s: %s", rf_outcome_names[m->outcome], m->rate.reason);
}

void rf_note_caveat(struct rf_row row, const char *prefix, const struct rf_measurement *m)
{
    if (m && m->caveat)
        rf_row_note(row, "%s%s", prefix, m->caveat);
}
