/* Operation rates, and operations per watt. */

#include "catalog/expected.h"
#include "claims/judge_measured.h"
#include "run/assumed_path.h"

static const double high_share_of_peak = 0.95;

struct rate {
    struct rf_case *c;
    struct rf_figure figure; /* of one card */
    rf_path_set dense;       /* the paths that it may mean */
    enum rf_path fastest;    /* of those; RF_NO_PATH if the card has none */
    double limit;
};

static rf_path_set sparse_twins(rf_path_set dense)
{
    rf_path_set sparse = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (rf_path_is_sparse(path) && (dense & RF_PATH_BIT(rf_paths[path].dense)))
            sparse |= RF_PATH_BIT(path);
    return sparse;
}

/* Datasheets print the arithmetic, its rounding, or half of a rounded sparse figure: 989.5. */
static bool is_peak_of(const struct rf_figure *figure, const struct rf_spec *spec,
                       enum rf_path path)
{
    const double peak = spec->peak_ops_per_s[path];
    const double forms[] = {rf_spec_theory(spec, path, rf_spec_datasheet_clock_hz(spec, path)),
                            round(2 * peak / 1e12) / 2 * 1e12};
    bool is_match = rf_figure_matches(figure, peak);
    for (size_t i = 0; i < RF_COUNT(forms); i++)
        is_match |= fabs(forms[i] / peak - 1) < 0.015 && rf_figure_matches(figure, forms[i]);
    return is_match;
}

/* The nearest, where the digits fit several. */
static enum rf_path find_peak(const struct rf_figure *figure, const struct rf_spec *spec,
                              rf_path_set paths)
{
    enum rf_path found = RF_NO_PATH;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if ((paths & RF_PATH_BIT(path)) && is_peak_of(figure, spec, path) &&
            (found == RF_NO_PATH || fabs(spec->peak_ops_per_s[path] - figure->value) <
                                        fabs(spec->peak_ops_per_s[found] - figure->value)))
            found = path;
    return found;
}

static double limit_of(const struct rf_spec *spec, rf_path_set paths)
{
    double limit = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (paths & RF_PATH_BIT(path))
            limit = fmax(limit, rf_spec_limit(spec, path));
    return limit;
}

static struct rf_phrase arithmetic(const struct rf_spec *spec, enum rf_path path, double clock_hz,
                                   double ops_per_s)
{
    const double theory = rf_spec_theory(spec, path, clock_hz);
    const struct rf_phrase rate = rf_rate_phrase(ops_per_s, path);
    const struct rf_phrase product = rf_rate_phrase(theory, path);
    if (!(fabs(theory / ops_per_s - 1) < 0.015))
        return rf_phrase("%s, as published", rate.text);
    return rf_phrase(
        "%.0f SMs x %.0f per clock x %.0f MHz = %s%s", spec->sms, spec->ops_per_sm_clock[path],
        clock_hz / 1e6, product.text,
        strcmp(product.text, rate.text) == 0 ? "" : rf_phrase(", published as %s", rate.text).text);
}

static struct rf_phrase peak_arithmetic(const struct rf_spec *spec, enum rf_path path)
{
    return arithmetic(spec, path, rf_spec_datasheet_clock_hz(spec, path),
                      spec->peak_ops_per_s[path]);
}

static void set_path(const struct rate *r, enum rf_path path)
{
    const double peak = r->c->spec->peak_ops_per_s[path];
    r->c->path = path;
    r->c->figures.dense_ops_per_s = r->c->spec->peak_ops_per_s[rf_paths[path].dense];
    r->c->figures.pct_of_peak = rf_percent(r->figure.value, peak);
    if (r->c->spec->discrepancy[path][0])
        rf_notes_add(r->c->arena, &r->c->notes, "datasheet: %s", r->c->spec->discrepancy[path]);
}

static void explain_real_gemm(const struct rate *r, enum rf_path path)
{
    struct rf_case *c = r->c;
    const double peak = c->spec->peak_ops_per_s[path];
    const struct rf_card_gemm gemm = c->worst
                                         ? rf_card_gemm(c->worst, &c->claim->context, path, false)
                                         : (struct rf_card_gemm){0};
    const struct rf_measurement *m = gemm.m;
    const struct rf_record record = rf_best_published_gemm(c->spec, path);
    if (m)
        rf_explain(c, "The run's best GEMM reaches %s, %.1f%% of it.%s",
                   rf_rate_phrase(m->rate.value, path).text, 100 * m->rate.value / peak,
                   rf_gemm_phrase(gemm).text);
    else if (rf_is_known(record.ops_per_s))
        rf_explain(
            c, "The best published GEMM that rafter knows reaches %s, %.1f%% of it. Source: %s.",
            rf_rate_phrase(record.ops_per_s, path).text, 100 * record.ops_per_s / peak,
            record.source);
    else
        rf_explain(c, "A tuned GEMM usually reaches 70 to 95%% of a peak.");
    c->figures.gemm_ops_per_s = m ? m->rate.value : record.ops_per_s;
}

static bool try_dense_peak(const struct rate *r)
{
    struct rf_case *c = r->c;
    const enum rf_path path = find_peak(&r->figure, c->spec, r->dense);
    if (path == RF_NO_PATH)
        return false;
    set_path(r, path);
    rf_decide(c, RF_DATASHEET_PEAK, "This is the dense %s peak: %s.", rf_paths[path].name,
              peak_arithmetic(c->spec, path).text);
    const enum rf_path other =
        rf_fastest_path(c->spec, rf_paths_matching(rf_paths[path].precision) & rf_headline_paths() &
                                     ~RF_PATH_BIT(path));
    if (other != RF_NO_PATH && c->claim->context.tags[RF_UNIT] == RF_UNSAID &&
        !is_peak_of(&r->figure, c->spec, other))
        rf_explain(c, "On %s it is %s.", rf_paths[other].name,
                   rf_rate_phrase(c->spec->peak_ops_per_s[other], other).text);
    rf_judge_by_instruction_peak(c, path);
    explain_real_gemm(r, path);
    return true;
}

static bool try_sparse(const struct rate *r)
{
    struct rf_case *c = r->c;
    const rf_path_set sparse = sparse_twins(r->dense);
    enum rf_path path = find_peak(&r->figure, c->spec, sparse);
    const bool is_peak = path != RF_NO_PATH;
    const double least = rf_figure_least(&r->figure);
    if (!is_peak && c->claim->context.tags[RF_SPARSITY] == RF_SPARSE && least > r->limit &&
        least <= limit_of(c->spec, sparse))
        path = rf_fastest_path(c->spec, sparse);
    if (path == RF_NO_PATH)
        return false;
    const enum rf_path dense = rf_paths[path].dense;
    set_path(r, dense);
    rf_decide(c, RF_SPARSE_ONLY,
              "This %s 2:4 sparsity, which %s the dense %s peak. Use the dense one: %s.",
              is_peak ? "is the peak with" : "can be reached only with",
              c->spec->peak_ops_per_s[path] < 2 * c->spec->peak_ops_per_s[dense] ? "raises"
                                                                                 : "doubles",
              rf_paths[dense].name, peak_arithmetic(c->spec, dense).text);
    return true;
}

static bool name_other_figure(const struct rate *r, const struct rf_spec *spec, rf_path_set paths)
{
    const enum rf_path path = find_peak(&r->figure, spec, paths);
    if (path == RF_NO_PATH)
        return false;
    r->c->figure_of = spec;
    r->c->figure_of_path = path;
    rf_decide(r->c, RF_MISLABELLED, "This is the %s peak of the %s (%s).", rf_paths[path].name,
              spec->name, rf_rate_phrase(spec->peak_ops_per_s[path], path).text);
    return true;
}

static bool name_variant(const struct rate *r, rf_path_set paths)
{
    const struct rf_spec *own = r->c->spec;
    for (int is_family = 1; is_family >= 0; is_family--)
        RF_EACH (spec, r->c->cards->specs, r->c->cards->count)
            if (rf_are_variants(own, spec) && rf_are_one_family(own, spec) == is_family &&
                name_other_figure(r, spec, paths))
                return true;
    return false;
}

/* The likeliest slip first: another unit, another variant, another precision; then their sparse
 * figures. */
static bool try_mislabelled(const struct rate *r)
{
    const struct rf_spec *spec = r->c->spec;
    const rf_path_set same_precision = rf_paths_matching(r->c->claim->context.precision);
    return name_other_figure(r, spec, same_precision & rf_dense_paths()) ||
           name_variant(r, r->dense) || name_other_figure(r, spec, rf_dense_paths()) ||
           name_variant(r, sparse_twins(r->dense)) || name_other_figure(r, spec, RF_ALL_PATHS);
}

static void judge_above_limit(const struct rate *r)
{
    struct rf_case *c = r->c;
    const struct rf_spec *spec = c->spec;
    const enum rf_path path = r->fastest;
    if (!try_mislabelled(r))
        rf_decide(c, RF_IMPOSSIBLE, "%s", "");
    if (path == RF_NO_PATH) {
        rf_explain(c, "The %s has no such %s path.", spec->name, c->claim->context.precision);
        return;
    }
    set_path(r, path);
    rf_explain(c, "It is above the %s limit of the %s at its highest clock: %s.",
               rf_paths[path].name, spec->name,
               arithmetic(spec, path, spec->max_clock_hz, r->limit).text);
    if (c->verdict == RF_IMPOSSIBLE && r->figure.value <= limit_of(spec, sparse_twins(r->dense)))
        rf_explain(c, "Only a 2:4 sparse kernel could reach it, and it is not the sparse peak.");
    if (c->verdict == RF_IMPOSSIBLE && path == RF_FP32_VECTOR &&
        r->figure.value <= rf_spec_limit(spec, RF_TF32_TENSOR))
        rf_explain(c, "TF32 could reach it.");
    if (r->limit > spec->peak_ops_per_s[path] * 1.001)
        rf_explain(c, "The dense figure to use is %s.",
                   rf_rate_phrase(spec->peak_ops_per_s[path], path).text);
}

/* The path that a precision alone means, unless the rate is beyond it. */
static enum rf_path likely_path(const struct rate *r)
{
    const struct rf_claim *claim = r->c->claim;
    const bool is_gemm =
        rf_names_a_gemm(claim->context.subject) || (claim->label && rf_names_a_gemm(claim->label));
    const enum rf_path path = rf_path_assumed(r->dense, is_gemm);
    return rf_figure_least(&r->figure) <= rf_spec_limit(r->c->spec, path) ? path : r->fastest;
}

static void judge_within_limit(const struct rate *r)
{
    struct rf_case *c = r->c;
    enum rf_path path = likely_path(r);
    const enum rf_path sparse = rf_fastest_path(c->spec, sparse_twins(RF_PATH_BIT(path)));
    path = c->claim->context.tags[RF_SPARSITY] == RF_SPARSE && sparse != RF_NO_PATH ? sparse : path;
    const double share = r->figure.value / c->spec->peak_ops_per_s[path];
    const struct rf_record record = rf_best_published_gemm(c->spec, path);
    set_path(r, path);
    rf_decide(c, RF_PLAUSIBLE, "%s is %.1f%% of the %s peak: %s.",
              rf_rate_phrase(r->figure.value, path).text, 100 * share, rf_paths[path].name,
              peak_arithmetic(c->spec, path).text);
    if (share > 1)
        rf_explain(c, "That is unusually high: it needs a clock above the datasheet's%s.",
                   c->spec->peak_ops_per_s[r->fastest] > c->spec->peak_ops_per_s[path]
                       ? ", or FP16 accumulation"
                       : "");
    else if (r->figure.value > (1 + RF_ORDINARY_SPREAD) * record.ops_per_s)
        rf_explain(c,
                   "That is unusually high: the best published GEMM that rafter knows reaches %s. "
                   "Source: %s.",
                   rf_rate_phrase(record.ops_per_s, path).text, record.source);
    else if (share > high_share_of_peak && !rf_is_known(record.ops_per_s))
        rf_explain(c, "That is unusually high for anything but a synthetic kernel.");
    RF_EACH (spec, c->cards->specs, c->cards->count)
        if (c->claim->context.card.is_assumed && rf_are_one_family(c->spec, spec) &&
            is_peak_of(&r->figure, spec, path))
            rf_explain(c, "It is also the peak of the %s.", spec->name);
    rf_judge_by_gemm(c, path, r->figure.value);
}

/* False, after deciding, if there is nothing to judge by. */
static bool begin(struct rf_case *c, struct rate *r)
{
    if (!rf_has_card(c) || !rf_has_precision(c))
        return false;
    *r = (struct rate){c, c->claim->figure, rf_context_paths(&c->claim->context), RF_NO_PATH, 0};
    r->fastest = rf_fastest_path(c->spec, r->dense);
    r->limit = limit_of(c->spec, r->dense);
    bool is_unpublished = false;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        is_unpublished |= (r->dense & RF_PATH_BIT(path)) && !rf_spec_lacks(c->spec, path);
    if (r->fastest == RF_NO_PATH && is_unpublished)
        rf_decide(c, RF_NO_VERDICT, "The catalogue has no such %s peak for the %s.",
                  c->claim->context.precision, c->spec->name);
    return r->fastest != RF_NO_PATH || !is_unpublished;
}

static void judge(const struct rate *r)
{
    r->c->figures.ops_per_s_per_gpu = r->figure.value;
    const bool says_sparse = r->c->claim->context.tags[RF_SPARSITY] == RF_SPARSE;
    if ((says_sparse && try_sparse(r)) || try_dense_peak(r) || try_sparse(r))
        return;
    if (r->fastest == RF_NO_PATH || rf_figure_least(&r->figure) > r->limit)
        judge_above_limit(r);
    else
        judge_within_limit(r);
}

/* Beside a count of cards, tables give a rate either way. One that a single card could have is
 * taken for one card's. */
static void take_one_cards_share(struct rate *r)
{
    const struct rf_claim *claim = r->c->claim;
    const double gpus = rf_claim_gpus(claim);
    const enum rf_tag scope = claim->context.tags[RF_SCOPE];
    const bool suits_one =
        r->figure.value <= r->limit ||
        (gpus > 2 && find_peak(&r->figure, r->c->spec, sparse_twins(r->dense)) != RF_NO_PATH);
    const bool is_total = scope == RF_UNSAID ? !suits_one : scope != RF_PER_CARD;
    if (is_total)
        rf_figure_set_unit(&r->figure, (struct rf_unit){RF_OPS_RATE, 1 / gpus});
    if (scope == RF_UNSAID && gpus > 1)
        rf_notes_add(r->c->arena, &r->c->notes, "the rate is taken to be %s",
                     is_total ? "the total of all the cards" : "one card's");
    r->c->throughput = r->figure.value * gpus;
}

/* An MFU beside a rate shows which peak was divided by. */
static void check_divisor(const struct rate *r)
{
    const struct rf_figure *mfu = &r->c->claim->mfu;
    if (r->fastest == RF_NO_PATH || mfu->measure == RF_NO_MEASURE)
        return;
    const enum rf_path path = rf_usual_path(r->c->spec, r->dense);
    const double own = r->figure.value / r->c->spec->peak_ops_per_s[path];
    r->c->figures.mfu = own;
    if (fabs(own - mfu->value) > mfu->step + 0.01 * own)
        rf_explain(r->c,
                   "Its MFU of %.4g%% divides by %s, which is not the dense peak; by that one it "
                   "is %.1f%%.",
                   100 * mfu->value, rf_rate_phrase(r->figure.value / mfu->value, r->fastest).text,
                   100 * own);
}

void rf_judge_ops_rate(struct rf_case *c)
{
    struct rate r;
    if (!begin(c, &r) || !rf_has_card_count(c))
        return;
    take_one_cards_share(&r);
    judge(&r);
    check_divisor(&r);
}

/* It is judged as the rate that it implies at the stated power, or else at the rated one. */
void rf_judge_ops_per_watt(struct rf_case *c)
{
    struct rate r;
    if (!begin(c, &r))
        return;
    const double stated_w = c->claim->context.settings[RF_WATTS];
    const double watts = rf_known_or(stated_w, c->spec->tdp_w);
    const struct rf_measured_cards *measured = c->measured;
    c->figures.ops_per_joule = r.figure.value;
    if (!rf_is_known(watts)) {
        rf_decide(c, RF_NO_VERDICT, "The card's power is not known; give --watts.");
        return;
    }
    rf_figure_set_unit(&r.figure, (struct rf_unit){RF_OPS_RATE, watts});
    c->measured = NULL;
    judge(&r);
    const struct rf_phrase implied =
        rf_phrase("At %s %.0f W, %s means %.4g T operations a second.",
                  rf_is_known(stated_w) ? "the stated" : "the card's rated", watts,
                  c->claim->figure.text, r.figure.value / 1e12);
    char rest[sizeof c->reason];
    RF_COPY(rest, c->reason);
    rf_decide(c, c->verdict, "%s %s", implied.text, rest);
    if (c->verdict == RF_IMPOSSIBLE && !rf_is_known(stated_w))
        rf_explain(c, "If it was measured at a lower power, give --watts.");
    c->measured = measured;
    if (c->verdict == RF_PLAUSIBLE)
        rf_judge_by_energy(c, r.dense, c->claim->figure.value);
    else if (c->verdict == RF_DATASHEET_PEAK)
        rf_judge_by_instruction_peak(c, find_peak(&r.figure, c->spec, r.dense));
}
