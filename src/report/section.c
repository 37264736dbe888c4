#include "report/section.h"

struct rf_row rf_section_add(const struct rf_section *section, const struct rf_table_layout *layout,
                             const void *values)
{
    const struct rf_row row = rf_document_add(section->document, layout, values);
    rf_row_label(row, section->label);
    if (section->is_hidden)
        rf_row_hide(row);
    return row;
}

struct rf_row rf_section_row(const struct rf_section *section, const struct rf_table_layout *layout)
{
    const struct rf_row row = rf_document_row(section->document, layout);
    rf_row_text(row, "run", section->label);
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

void rf_row_path(struct rf_row row, enum rf_path path)
{
    if (path == RF_NO_PATH)
        return;
    rf_row_text(row, "path", rf_paths[path].name);
    rf_row_text(row, "precision", rf_paths[path].precision);
    rf_row_text(row, "unit", rf_path_unit(path));
    rf_row_text(row, "sparsity", rf_path_is_sparse(path) ? "sparse" : "dense");
    rf_row_text(row, "accumulate", rf_paths[path].accumulate);
}

void rf_row_gemm(struct rf_row row, const struct rf_gemm_form *form)
{
    rf_row_text(row, "a_type", form->a);
    rf_row_text(row, "b_type", form->b);
    rf_row_text(row, "accumulator", form->accumulator);
    rf_row_text(row, "output_type", form->output);
    rf_row_text(row, "layout", form->layout);
    if (!form->a[0])
        return;
    char types[64];
    rf_format(types, sizeof types, "%s x %s + %s -> %s", form->a, form->b, form->accumulator,
              form->output);
    rf_row_text(row, "types", types);
}
