/* The bandwidth of DRAM, and of a card's links. */
#include "claims/judge_measured.h"

/* Published reads reach 83 to 97% of the pins' rate. */
static const double high_share_of_pins = 0.97;

static bool is_bandwidth_of(const struct rf_figure *figure, const struct rf_spec *spec)
{
    return rf_figure_matches(figure, spec->dram_bytes_per_s) ||
           rf_figure_matches(figure, spec->pin_bytes_per_s);
}

static struct rf_phrase arithmetic(const struct rf_spec *spec)
{
    if (!rf_is_known(spec->pin_bytes_per_s))
        return rf_phrase("%.0f GB/s, as published", spec->dram_bytes_per_s / 1e9);
    return rf_phrase("%.0f GB/s as published, and %.0f GB/s by bus width and clock",
                     spec->dram_bytes_per_s / 1e9, spec->pin_bytes_per_s / 1e9);
}

/* One of its own family, if there is a choice. */
static const struct rf_spec *find_variant(const struct rf_case *c, const struct rf_figure *figure)
{
    const struct rf_spec *found = NULL;
    RF_EACH (spec, c->cards->specs, c->cards->count)
        if (rf_are_variants(c->spec, spec) && is_bandwidth_of(figure, spec) &&
            (!found || rf_are_one_family(c->spec, spec)))
            found = spec;
    return found;
}

static void judge_above_limit(struct rf_case *c, const struct rf_figure *figure)
{
    c->figure_of = find_variant(c, figure);
    if (c->figure_of)
        rf_decide(c, RF_MISLABELLED, "This is the DRAM bandwidth of the %s.", c->figure_of->name);
    else
        rf_decide(c, RF_IMPOSSIBLE, "%s", "");
    rf_explain(c, "It is above the DRAM limit of the %s: %s.", c->spec->name,
               arithmetic(c->spec).text);
    if (!c->figure_of)
        rf_explain(c, "A test whose data fits in L2 can show more.");
}

static void judge_dram(struct rf_case *c, const struct rf_figure *figure)
{
    const struct rf_spec *spec = c->spec;
    const double share = figure->value / spec->dram_bytes_per_s;
    c->figures.peak_bytes_per_s = spec->dram_bytes_per_s;
    c->figures.pct_of_peak = 100 * share;
    if (!rf_is_known(share)) {
        rf_decide(c, RF_NO_VERDICT, "The bandwidth of the %s is not known.", spec->name);
    } else if (is_bandwidth_of(figure, spec)) {
        rf_decide(c, RF_DATASHEET_PEAK,
                  "This is the DRAM peak: %s. Published reads on NVIDIA's cards reach 83 to 97%% "
                  "of theirs.",
                  arithmetic(spec).text);
        rf_judge_by_dram(c, figure->value, true);
    } else if (rf_figure_least(figure) > rf_spec_limit_bytes_per_s(spec)) {
        judge_above_limit(c, figure);
    } else {
        rf_decide(c, RF_PLAUSIBLE, "It is %.1f%% of the DRAM peak: %s.%s", 100 * share,
                  arithmetic(spec).text,
                  share > high_share_of_pins ? " That is unusually high." : "");
        const struct rf_spec *variant = find_variant(c, figure);
        if (variant && c->claim->context.card.is_assumed && rf_are_one_family(spec, variant))
            rf_explain(c, "It is also the peak of the %s.", variant->name);
        rf_judge_by_dram(c, figure->value, false);
    }
}

/* Vendors add up both directions. */
static void judge_link(struct rf_case *c, const struct rf_figure *figure, const char *name,
                       double each_way)
{
    const struct rf_phrase rates = rf_phrase("%.0f GB/s each way, and %.0f with both added",
                                             each_way / 1e9, 2 * each_way / 1e9);
    c->figures.peak_bytes_per_s = each_way;
    if (!rf_is_known(each_way))
        rf_decide(c, RF_NO_VERDICT, "The catalogue has no %s rate for the %s.", name,
                  c->spec->name);
    else if (rf_figure_matches(figure, each_way) || rf_figure_matches(figure, 2 * each_way))
        rf_decide(c, RF_DATASHEET_PEAK, "This is the %s's nominal rate: %s.", name, rates.text);
    else if (rf_figure_least(figure) > 2 * each_way)
        rf_decide(c, RF_IMPOSSIBLE, "It is above the %s's nominal rate: %s.", name, rates.text);
    else
        rf_decide(c, RF_PLAUSIBLE, "It is within the %s's nominal rate: %s.", name, rates.text);
    if (c->measured && c->verdict != RF_IMPOSSIBLE)
        rf_explain(c, "Links are not judged by a run.");
}

void rf_judge_byte_rate(struct rf_case *c)
{
    if (!rf_has_card(c) || !rf_has_card_count(c))
        return;
    const struct rf_context *context = &c->claim->context;
    const enum rf_tag channel = context->tags[RF_CHANNEL];
    const double gpus = rf_claim_gpus(c->claim);
    const double link =
        channel == RF_FABRIC ? c->spec->fabric_bytes_per_s : c->spec->pcie_bytes_per_s;
    struct rf_figure figure = c->claim->figure;
    const bool suits_one = rf_figure_least(&figure) <=
                           (channel == RF_UNSAID ? rf_spec_limit_bytes_per_s(c->spec) : 2 * link);
    if (gpus > 1 && (context->tags[RF_SCOPE] == RF_IN_TOTAL ||
                     (context->tags[RF_SCOPE] == RF_UNSAID && !suits_one))) {
        rf_figure_set_unit(&figure, (struct rf_unit){RF_BYTE_RATE, 1 / gpus});
        rf_notes_add(c->arena, &c->notes, "the rate is taken to be the total of all the cards");
    }
    c->figures.bytes_per_s_per_gpu = figure.value;
    if (channel == RF_UNSAID)
        judge_dram(c, &figure);
    else if (channel == RF_CACHE)
        rf_decide(c, RF_NO_VERDICT, "The catalogue has no rates for caches or networks.");
    else
        judge_link(c, &figure, channel == RF_FABRIC ? "card-to-card link" : "PCIe link", link);
}
