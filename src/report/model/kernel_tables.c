/* One kernel in each precision, and the size at which it crosses the ridge. */
#include "report/model/prediction.h"
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"path", "Path", RF_CELL_TEXT},
    {"size", "Size", RF_CELL_TEXT},
    {"compute_bound_from", "Compute-bound from", RF_CELL_COUNT},
    {"ridge", "Ridge", RF_CELL_RATIO},
    {0},
};

static const struct rf_table_layout crossings = {
    .key = "crossings",
    .title = "Where it crosses the ridge, as one size varies",
    .csv_header = "path,precision,unit,size,compute_bound_from,ridge,notes",
    .old_view = view,
};

struct subject {
    struct rf_prediction *prediction;
    enum rf_path path;
    double bits;
    struct rf_machine card;
};

static struct rf_gemm_form assumed_types(const struct subject *s, double output_bits)
{
    const struct rf_path_info *path = &rf_paths[s->path];
    struct rf_gemm_form form = {0};
    rf_format(form.a, sizeof form.a, "%s", path->precision);
    rf_format(form.b, sizeof form.b, "%s", path->precision);
    rf_format(form.accumulator, sizeof form.accumulator, "%s", path->accumulate);
    if (output_bits > 0)
        rf_format(form.output, sizeof form.output, "%.2g-bit", output_bits);
    else
        rf_format(form.output, sizeof form.output, "%s",
                  path->dense == RF_TF32_TENSOR ? "fp32" : path->precision);
    return form;
}

static void add_kernel(const struct subject *s, const struct rf_kernel_sizes *problem)
{
    char shape[128];
    char name[192];
    problem->kind->describe(problem, shape, sizeof shape);
    rf_format(name, sizeof name, "%s.%s %s", problem->kind->name, rf_paths[s->path].precision,
              shape);
    struct rf_kernel *kernel = rf_prediction_add_kernel(s->prediction, name, s->path,
                                                        rf_problem_cost(problem, s->bits), 1);
    if (kernel && problem->kind == &rf_gemm_kind)
        kernel->gemm = assumed_types(s, problem->output_bits);
}

static double add_crossing(const struct subject *s, const struct rf_kernel_sizes *problem,
                           const char *size)
{
    const double crossing = rf_problem_ridge_size(problem, size, s->bits, s->card);
    const struct rf_row row = rf_document_row(&s->prediction->document, &crossings);
    rf_row_path(row, s->path);
    rf_row_text(row, "size", size);
    rf_row_number(row, "compute_bound_from", crossing);
    rf_row_number(row, "ridge", s->card.ops_per_s / s->card.bytes_per_s);
    if (!rf_is_known(crossing))
        rf_row_note(row, "it is bound by DRAM at every %s", size);
    return crossing;
}

/* Powers of two, to well past the crossing, and the crossing itself. */
static void add_sweep(const struct subject *s, const struct rf_kernel_sizes *problem,
                      const char *size, double crossing)
{
    const int last_power = (int)ceil(log2(rf_known_or(crossing, 1024))) + 2;
    for (int power = 0; power <= last_power; power++) {
        const double value = ldexp(1, power);
        const double points[] = {value, crossing > value && crossing < 2 * value ? crossing : 0};
        for (size_t i = 0; i < RF_COUNT(points) && points[i] > 0; i++) {
            const struct rf_kernel_sizes resized = rf_problem_resized(*problem, size, points[i]);
            if (!problem->kind->fault || !problem->kind->fault(&resized))
                add_kernel(s, &resized);
        }
    }
}

static void note_memory(const struct subject *s, const struct rf_kernel_sizes *problem)
{
    const struct rf_spec *spec = &s->prediction->roofs.spec;
    const double bytes = rf_problem_cost(problem, s->bits).bytes;
    if (bytes > spec->memory_bytes)
        rf_document_note(&s->prediction->document,
                         "In %s its operands do not fit the card's %.0f GiB.",
                         rf_paths[s->path].precision, spec->memory_bytes / 0x1p30);
    else if (bytes < spec->l2_bytes &&
             !rf_is_compute_bound(rf_problem_cost(problem, s->bits), s->card))
        rf_document_note(&s->prediction->document,
                         "Operands that fit in L2 may be there already, and the kernel can then "
                         "beat a floor that DRAM sets.");
}

void rf_predict_kernel(struct rf_prediction *p, const struct rf_kernel_sizes *problem,
                       const char *sweep)
{
    if (!(problem->output_bits > 0))
        rf_document_note(&p->document, "The output is assumed to be as wide as the operands; "
                                       "--output-bits gives another width.");
    for (size_t i = 0; i < p->path_count; i++) {
        const enum rf_path path = p->paths[i];
        const struct subject s = {p, path, rf_path_bits(path), rf_machine_of(&p->roofs, path)};
        struct rf_kernel_sizes own = *problem;
        own.has_sparse_weights = rf_path_is_sparse(path);
        const double crossing = add_crossing(&s, &own, sweep ? sweep : own.kind->sweeps[0]);
        if (sweep)
            add_sweep(&s, &own, sweep, crossing);
        else
            add_kernel(&s, &own);
        note_memory(&s, &own);
    }
}
