/* A user's own table of kernels, with measured times and known work, in any kind of columns. */

#include "import/own_table/titles.h"
#include "import/text_format.h"
#include "run/assumed_path.h"
#include "run/gemm_shape.h"

struct reader {
    struct rf_import *import;
    const struct rf_line *line;
    int columns[RF_ROLE_COUNT];
    struct rf_own_title titles[RF_ROLE_COUNT];
    int rivals[RF_ROLE_COUNT]; /* a second column with as good a claim, or -1 */
    long words_line;           /* the first with several cells and no figures, or 0 */
    bool is_closed;
};

static const char *const unit_examples[RF_AMOUNT_ROLES] = {
    "s, ms, us or ns", "FLOP, GFLOP or TFLOP (a count, not a rate)", "B, MB, GB or GiB"};

static void find_columns(const struct rf_line *line, struct reader *r)
{
    *r = (struct reader){.line = line};
    for (int role = 0; role < RF_ROLE_COUNT; role++)
        r->columns[role] = r->rivals[role] = -1;
    for (size_t i = 0; i < line->cell_count; i++) {
        const struct rf_own_title title = rf_own_title_parse(line->cells[i]);
        const enum rf_title_role role = title.role;
        if (role == RF_NO_ROLE)
            continue;
        if (r->columns[role] < 0 || (r->titles[role].is_vague && !title.is_vague)) {
            r->columns[role] = (int)i;
            r->titles[role] = title;
            r->rivals[role] = -1;
        } else if (r->titles[role].is_vague == title.is_vague) {
            r->rivals[role] = (int)i;
        }
    }
}

static const char *mode_of_header(const struct rf_line *line)
{
    /* A profiler's other tables have names and times too, but count copies or repeat kernels. */
    static const char profiler_titles[] =
        "|CorrId|Corr Id|Corr_Id|Correlation_ID|SrcMemKd|SrcMemType|Kern Inst|";
    for (size_t i = 0; i < line->cell_count; i++)
        if (isdigit((unsigned char)*line->cells[i]) ||
            rf_is_listed(profiler_titles, line->cells[i]))
            return NULL;
    struct reader r;
    find_columns(line, &r);
    const bool has_times = r.columns[RF_ROLE_KERNEL] >= 0 && r.columns[RF_ROLE_SECONDS] >= 0;
    const bool has_work = r.columns[RF_ROLE_OPS] >= 0 || r.columns[RF_ROLE_BYTES] >= 0;
    return has_times && (has_work || !r.titles[RF_ROLE_KERNEL].is_vague) ? RF_MODE_OWN_TABLE : NULL;
}

/* Beside a count of launches, figures are totals, unless the titles all say how they are meant. */
static enum rf_status check_bases(const struct reader *r)
{
    const char *per_launch = NULL;
    const char *unstated = NULL;
    for (int role = 0; role < RF_AMOUNT_ROLES; role++) {
        if (r->titles[role].basis == RF_BASIS_PER_LAUNCH)
            per_launch = r->titles[role].text;
        if (r->columns[role] >= 0 && r->titles[role].basis == RF_BASIS_UNSTATED)
            unstated = r->titles[role].text;
    }
    const bool has_launches = r->columns[RF_ROLE_LAUNCHES] >= 0;
    for (int role = 0; role < RF_AMOUNT_ROLES && per_launch && !has_launches; role++)
        if (r->titles[role].basis == RF_BASIS_TOTAL)
            return RF_FAIL_AT(r->line,
                              ": '%s' is for one launch and '%s' is a total; add a column "
                              "of launches",
                              per_launch, r->titles[role].text);
    if (per_launch && unstated && has_launches)
        return RF_FAIL_AT(r->line,
                          ": '%s' is for one launch, and '%s' does not say; add 'total' or "
                          "'per launch' to its title",
                          per_launch, unstated);
    return RF_OK;
}

static enum rf_status read_header(struct rf_import *import, void *state)
{
    struct reader *r = state;
    const struct rf_line *line = &import->line;
    RF_TRY(rf_line_close_quote(&import->line));
    import->header_width = line->cell_count; /* a title may hold a line break */
    /* A report repeats a kernel's time on each of its rows. */
    if (rf_line_column(line, "id") >= 0 && rf_line_column(line, "launches") >= 0 &&
        (rf_line_column(line, "origin") >= 0 || rf_line_column(line, "headroom_s") >= 0))
        return RF_FAIL(line->err, RF_ERR_INPUT,
                       "is one of rafter's reports; give the file that it was made from");
    find_columns(line, r);
    r->import = import;
    for (int role = 0; role < RF_ROLE_COUNT; role++)
        if (r->rivals[role] >= 0 && role != RF_ROLE_KERNEL && role < RF_ROLE_CARD)
            return RF_FAIL_AT(r->line, ": '%s' and '%s' name the same thing; rename or delete one",
                              r->titles[role].text, line->cells[r->rivals[role]]);
    return check_bases(r);
}

static const char *cell(const struct reader *r, enum rf_title_role role)
{
    return rf_line_cell(r->line, r->columns[role]);
}

/* Of "2.5e3 ms", up to its last digit. */
static size_t number_bytes(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && !isdigit((unsigned char)text[length - 1]))
        length--;
    return length > 0 ? length : strlen(text);
}

static bool is_unit_of(enum rf_title_role role, struct rf_unit_word unit)
{
    return unit.base == RF_UNIT_ONE ? role != RF_ROLE_SECONDS
                                    : rf_role_of_unit(unit) == role && !unit.may_be_rate;
}

static enum rf_status read_amount(const struct reader *r, enum rf_title_role role, double *out)
{
    const struct rf_own_title *title = &r->titles[role];
    const char *text = cell(r, role);
    const size_t length = number_bytes(text);
    const struct rf_phrase number = rf_phrase("%.*s", (int)length, text);
    const char *own_unit = text + length + strspn(text + length, " ");
    const struct rf_unit_word unit =
        *own_unit ? rf_unit_word(own_unit, strlen(own_unit)) : title->unit;
    /* "3 M" under "GB" could be either. */
    const bool is_scaled_twice = *own_unit && unit.base == RF_UNIT_ONE &&
                                 is_unit_of(role, title->unit) &&
                                 (title->unit.exponent != 0 || title->unit.factor != 1);

    const struct rf_cell amount = {number.text, title->text, r->line->number};
    if (!rf_decimal_read(&r->import->launches.decimal, amount, unit.exponent, out) || *out > 1e30)
        return RF_FAIL_AT(r->line, ": %s is '%s', which is no amount", title->text, text);
    *out *= unit.factor;
    if ((is_unit_of(role, unit) && !is_scaled_twice) || !rf_is_known(*out))
        return RF_OK;
    return RF_FAIL_AT(r->line,
                      ": the unit of '%s' (%s) is not clear; write %s in the title or the cell",
                      text, title->text, unit_examples[role]);
}

/* A stencil's grid is written like a GEMM's shape, so the operations must fit it. */
static bool has_gemm_shape(const struct reader *r, double ops_per_launch)
{
    double ops = 2;
    for (int role = RF_ROLE_M; role <= RF_ROLE_K; role++) {
        const char *text = cell(r, role);
        const double size = rf_whole_number(text);
        ops *= size;
        const bool has_all =
            r->columns[RF_ROLE_M] >= 0 && r->columns[RF_ROLE_N] >= 0 && r->columns[RF_ROLE_K] >= 0;
        if (has_all && !rf_is_known(size) && !rf_text_is_gap(text) && !r->import->warning.text[0])
            r->import->warning = rf_phrase("line %ld: %s is '%.40s', which is no whole number, so "
                                           "rows like it have no GEMM shape",
                                           r->line->number, r->titles[role].text, text);
    }
    const char *name = cell(r, RF_ROLE_KERNEL);
    const char *const texts[] = {cell(r, RF_ROLE_SHAPE), name + strcspn(name, "123456789")};
    struct rf_gemm_shape shape;
    for (size_t i = 0; i < RF_COUNT(texts) && !rf_is_known(ops); i++)
        if (rf_gemm_shape_parse(texts[i], &shape, &(struct rf_error){0}) == RF_OK)
            ops = rf_gemm_ops(shape);
    const double rounding = 0.1;
    return fabs(ops_per_launch / ops - 1) < rounding;
}

static enum rf_status read_kernel(const struct reader *r)
{
    struct rf_run *run = r->import->launches.run;
    const char *count = cell(r, RF_ROLE_LAUNCHES);
    const double launches = *count ? rf_whole_number(count) : 1;
    if (!(launches >= 1))
        return RF_FAIL_AT(r->line, ": '%s' is no number of launches", count);
    double amounts[RF_AMOUNT_ROLES];
    for (int role = 0; role < RF_AMOUNT_ROLES; role++) {
        RF_TRY(read_amount(r, role, &amounts[role]));
        amounts[role] *= r->titles[role].basis == RF_BASIS_PER_LAUNCH ? launches : 1;
    }
    struct rf_launch launch = {0};
    rf_launch_set_device(&run->arena, &launch, cell(r, RF_ROLE_CARD));
    const int device = rf_launch_device(run, &launch);
    struct rf_kernel *kernel = rf_run_add_kernel(run);
    RF_NEED_MEMORY(kernel && device >= 0, r->line->err);
    kernel->name = rf_arena_shared_text(&run->arena, cell(r, RF_ROLE_KERNEL));
    kernel->device = device;
    kernel->launches = launches;
    if (amounts[RF_ROLE_SECONDS] > 0) {
        kernel->seconds.value = amounts[RF_ROLE_SECONDS];
        kernel->seconds.origin = RF_TIMED;
    } else {
        kernel->seconds.reason = "the table gives no time for it";
    }
    kernel->known.bytes[RF_DRAM] = amounts[RF_ROLE_BYTES];
    kernel->known_origin = RF_ANALYTIC;
    r->import->launches.count++;

    const double ops = amounts[RF_ROLE_OPS];
    const char *precision = cell(r, RF_ROLE_PRECISION);
    const char *unit = cell(r, RF_ROLE_UNIT);
    const rf_path_set paths =
        rf_paths_named(rf_phrase("%s %s %s", precision, unit, cell(r, RF_ROLE_SPARSITY)).text);
    if (!paths && ops > 0)
        return RF_FAIL_AT(r->line,
                          ": the precision is '%s%s%s'; give one such as fp32, bf16, fp8 or "
                          "fp64:vector in a column titled precision",
                          precision, *unit ? " " : "", unit);
    rf_kernel_set_known_ops(kernel, paths ? paths : RF_PATH_BIT(RF_FP32_VECTOR), ops,
                            has_gemm_shape(r, ops / launches));
    return RF_OK;
}

/* Blank rows, headings and prose have none. */
static bool has_figures(const struct reader *r, bool is_whole)
{
    for (int role = 0; role < RF_AMOUNT_ROLES; role++) {
        const char *text = cell(r, role);
        if (is_whole ? strpbrk(text, "0123456789") != NULL
                     : isdigit((unsigned char)text[*text == '.']))
            return true;
    }
    return false;
}

/* A kernel for which every figure is empty or "n/a". */
static bool has_only_gaps(const struct reader *r)
{
    for (int role = 0; role < RF_AMOUNT_ROLES; role++)
        if (!rf_text_is_gap(cell(r, role)))
            return false;
    return *cell(r, RF_ROLE_KERNEL);
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    struct reader *r = state;
    struct rf_line *line = &import->line;
    if (r->is_closed || strncmp(line->text, "# ", 2) == 0)
        return RF_OK;
    if (line->cell_count > 1 || *line->text == '"')
        RF_TRY(rf_line_close_quote(line));
    if (strchr(line->text, '-') && !line->text[strspn(line->text, "|+:- \t")]) {
        r->is_closed = r->words_line > 0; /* a rule, under another table's titles */
        return RF_OK;
    }
    const bool is_whole = line->cell_count >= import->header_width;
    const bool is_row = has_figures(r, is_whole);
    if (!is_row && rf_line_filled(line) < 2)
        return RF_OK;
    *is_taken = is_row || (is_whole && has_only_gaps(r));
    if (!*is_taken) {
        r->words_line = r->words_line ? r->words_line : line->number;
        return RF_OK;
    }
    if (r->words_line)
        return RF_FAIL(line->err, RF_ERR_INPUT,
                       "line %ld has words where figures belong, so the rows below it may be "
                       "another table's; mend it or delete it",
                       r->words_line);
    const char *name = cell(r, RF_ROLE_KERNEL);
    const bool is_sum = rf_is_listed("|total|totals|grand total|total:|", name);
    if (line->delimiter == RF_ALIGNED && line->cell_count != import->header_width && !is_sum)
        return RF_FAIL_AT(r->line,
                          " has %zu cells under %zu titles; part cells by two spaces, and "
                          "write - for an empty one",
                          line->cell_count, import->header_width);
    RF_TRY(rf_line_check_width(line, import->header_width));
    if (!*name)
        return RF_FAIL_AT(r->line, " names no kernel; name it or delete it");
    return is_sum ? RF_OK : read_kernel(r);
}

const struct rf_text_format rf_own_table_format = {
    .presumed_mark = RF_MARK_POINT,
    .state_bytes = sizeof(struct reader),
    .mode_of_header = mode_of_header,
    .read_header = read_header,
    .read_line = read_line,
};
