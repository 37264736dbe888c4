/* The fleet as a whole: what it is made of, its problems by kind, every card, and every rate. */
#include <string.h>

#include "fleet/card.h"
#include "report/section.h"

#define CARD_LABELS "host,index,serial,uuid,gpu"

enum { MOST_CARDS_IN_A_TERMINAL = 32, MOST_HOSTS_NAMED = 12 };

static const struct rf_old_column problems_view[] = {
    {"problem", "Problem", RF_CELL_TEXT},
    {"cards", "Cards", RF_CELL_COUNT},
    {"causes", "Causes", RF_CELL_TEXT},
    {"remedy", "Remedy", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout problems_layout = {
    .key = "problems",
    .title = "Problems, and on how many cards",
    .csv_header = "problem,cards,causes,remedy",
    .old_view = problems_view,
    .place = RF_IN_SUMMARY,
    .sentence = "{problem} on {cards}[ ({causes})]. {remedy}",
};

static const struct rf_old_column cards_view[] = {
    {"host", "Host", RF_CELL_NAME},
    {"index", "GPU", RF_CELL_ID},
    {"serial", "Serial", RF_CELL_TEXT},
    {"verdict", "Verdict", RF_CELL_TEXT},
    {"problem", "Problem", RF_CELL_TEXT},
    {"cause", "Cause", RF_CELL_TEXT},
    {"lowest_pct_of_median", "Lowest, of median", RF_CELL_PERCENT},
    {"gemm_bf16_ops_per_s", "BF16 burst", RF_CELL_OPS_PER_S},
    {"sustained_bf16_ops_per_s", "BF16 sustained", RF_CELL_OPS_PER_S},
    {"sustained_fp8_ops_per_s", "FP8 sustained", RF_CELL_OPS_PER_S},
    {"dram_read_bytes_per_s", "DRAM read", RF_CELL_BYTES_PER_S},
    {0},
};

static const struct rf_old_gauge cards_gauges[] = {
    {"passes", "rafter_card_pass", "1 if the card passed.", CARD_LABELS ",driver"},
    {"measured_unix_s", "rafter_card_measured_timestamp_seconds", "When its run was made.",
     CARD_LABELS},
    {"lowest_pct_of_median", "rafter_card_lowest_of_median_percent",
     "Its lowest rate, over the median of like cards; copies left out.", CARD_LABELS},
    {"power_limit_w", "rafter_card_power_limit_watts", "Its power limit.", CARD_LABELS},
    {"gemm_bf16_ops_per_s", "rafter_card_gemm_bf16_ops_per_second", "BF16 GEMM in a burst.",
     CARD_LABELS},
    {"gemm_fp8_ops_per_s", "rafter_card_gemm_fp8_ops_per_second", "FP8 GEMM in a burst.",
     CARD_LABELS},
    {"sustained_bf16_ops_per_s", "rafter_card_sustained_bf16_ops_per_second",
     "BF16 GEMM under sustained load.", CARD_LABELS},
    {"sustained_fp8_ops_per_s", "rafter_card_sustained_fp8_ops_per_second",
     "FP8 GEMM under sustained load.", CARD_LABELS},
    {"dram_read_bytes_per_s", "rafter_card_dram_read_bytes_per_second", "DRAM read bandwidth.",
     CARD_LABELS},
    {0},
};

static const struct rf_table_layout cards_layout = {
    .key = "cards",
    .title = "Cards",
    .csv_header = CARD_LABELS ",verdict,problem,cause,explanation,detail,problems,judged_rates,"
                              "lowest_probe,lowest_pct_of_median,gemm_bf16_ops_per_s,"
                              "gemm_fp8_ops_per_s,sustained_bf16_ops_per_s,sustained_fp8_ops_per_s,"
                              "dram_read_bytes_per_s,power_limit_w,warning,driver,created,file",
    .old_view = cards_view,
    .is_charted = true,
    .state_key = "verdict",
    .gauges = cards_gauges,
};

static const struct rf_old_column rates_view[] = {
    {"probe", "Probe", RF_CELL_TEXT},
    {"kind", "Of", RF_CELL_TEXT},
    {"shape", "Shape", RF_CELL_TEXT},
    RF_GEMM_COLUMN,
    {"hold", "Hold", RF_CELL_TEXT},
    {"cards", "Cards", RF_CELL_COUNT},
    {"slow_cards", "Slow", RF_CELL_COUNT},
    {"lowest", "Lowest", RF_CELL_RATE},
    {"median", "Median", RF_CELL_RATE},
    {"highest", "Highest", RF_CELL_RATE},
    {"slow_below", "Slow below", RF_CELL_RATE},
    {"floor", "Floor", RF_CELL_RATE},
    {"floor_basis", "Basis", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout rates_layout = {
    .key = "rates",
    .title = "Rates of like cards",
    .csv_header =
        "gpu,probe,shape,operands,mode,hold,rate_of,cards,slow_cards,lowest,median,highest,"
        "slow_below,floor,floor_basis,published,notes," RF_GEMM_KEYS,
    .old_view = rates_view,
};

static void add_problem(const struct rf_fleet *fleet, struct rf_document *document,
                        enum rf_problem problem)
{
    size_t cards = 0;
    size_t by_cause[RF_CAUSE_COUNT + 1] = {0};
    for (size_t i = 0; i < fleet->card_count; i++) {
        const struct rf_finding *finding = &fleet->cards[i]->findings[problem];
        cards += finding->detail != NULL;
        by_cause[__builtin_ctz(finding->causes | RF_CAUSE_BIT(RF_CAUSE_COUNT))] +=
            finding->detail != NULL;
    }
    if (cards == 0)
        return;
    char causes[256] = "";
    for (int cause = 0; cause <= RF_CAUSE_COUNT && problem == RF_SLOW; cause++) {
        char item[64];
        rf_format(item, sizeof item, "%s: %zu",
                  cause < RF_CAUSE_COUNT ? rf_cause_key(RF_CAUSE_BIT(cause)) : "no cause shows",
                  by_cause[cause]);
        if (by_cause[cause] > 0)
            rf_append(causes, sizeof causes, ", ", item);
    }
    const struct rf_row row = rf_document_row(document, &problems_layout);
    rf_row_text(row, "problem", rf_problems[problem].name);
    rf_row_number(row, "cards", (double)cards);
    rf_row_text(row, "causes", causes);
    rf_row_text(row, "remedy", rf_problems[problem].remedy);
}

static void set_rates(struct rf_row row, const struct rf_fleet_card *card)
{
    double lowest = RF_UNKNOWN;
    const char *probe = NULL;
    for (const struct rf_fleet_rate *rate = card->rates; rate < card->rates + card->rate_count;
         rate++) {
        const double share = rate->per_s / rate->cohort->median;
        if (rate->cohort->headline)
            rf_row_number(row, rate->cohort->headline, rate->per_s);
        if (rate->cohort->level < RF_HOST_TO_DEVICE && share < rf_known_or(lowest, INFINITY)) {
            lowest = share;
            probe = rate->cohort->probe;
        }
    }
    rf_row_number(row, "judged_rates", (double)card->judged_count);
    rf_row_text(row, "lowest_probe", probe);
    rf_row_number(row, "lowest_pct_of_median", 100 * lowest);
}

static void add_card(struct rf_document *document, const struct rf_fleet_card *card, bool is_brief)
{
    const struct rf_row row = rf_document_row(document, &cards_layout);
    const enum rf_fleet_verdict verdict = rf_card_verdict(card);
    rf_row_card(row, card);
    rf_row_text(row, "verdict", rf_fleet_verdict_names[verdict]);
    rf_row_number(row, "passes", verdict == RF_PASSES);
    char problems[192] = "";
    for (int problem = 0; problem < RF_PROBLEM_COUNT; problem++)
        if (card->findings[problem].detail)
            rf_append(problems, sizeof problems, " ", rf_problems[problem].name);
    rf_row_text(row, "problems", problems);
    if (verdict != RF_PASSES)
        rf_row_finding(row, card, rf_card_problem(card));
    set_rates(row, card);
    rf_row_number(row, "power_limit_w", card->device.power_limit_w);
    rf_row_text(row, "warning", card->warning);
    rf_row_text(row, "driver", card->driver);
    rf_row_text(row, "created", card->created);
    rf_row_number(row, "measured_unix_s", rf_time_parse(card->created));
    rf_row_text(row, "file", card->file);
    if (is_brief)
        rf_row_defer(row);
}

static void add_cards(const struct rf_fleet *fleet, struct rf_document *document)
{
    size_t shown = 0;
    rf_document_table(document, &cards_layout);
    for (int verdict = RF_FAILS; verdict >= RF_PASSES; verdict--)
        for (size_t i = 0; i < fleet->card_count; i++)
            if ((int)rf_card_verdict(fleet->cards[i]) == verdict)
                add_card(document, fleet->cards[i], ++shown > MOST_CARDS_IN_A_TERMINAL);
}

static bool is_uniform(const struct rf_fleet *fleet)
{
    for (const struct rf_cohort *c = fleet->cohorts; c; c = c->hh.next)
        if (c->variant != fleet->cohorts->variant || c->mode != fleet->cohorts->mode)
            return false;
    return true;
}

static void add_rate(struct rf_document *document, const struct rf_cohort *c, bool names_kind)
{
    const struct rf_row row = rf_document_row(document, &rates_layout);
    char kind[400];
    rf_cohort_kind(c, kind, sizeof kind);
    rf_row_text(row, "gpu", c->variant->label);
    rf_row_cohort(row, c);
    rf_row_text(row, "operands", c->operands);
    rf_row_text(row, "mode", c->mode);
    rf_row_text(row, "hold", c->hold);
    rf_row_text(row, "kind", names_kind || c->has_zeros ? kind : NULL);
    rf_row_number(row, "cards", (double)c->count);
    rf_row_number(row, "slow_cards",
                  rf_is_known(rf_cohort_limit(c)) ? (double)c->slow_count : RF_UNKNOWN);
    rf_row_number(row, "lowest", c->rates[0]);
    rf_row_number(row, "median", c->median);
    rf_row_number(row, "highest", c->rates[c->count - 1]);
    rf_row_number(row, "slow_below", c->slow_below);
    rf_row_number(row, "floor", c->range.floor_per_s);
    if (rf_is_known(c->range.floor_per_s) || !rf_is_known(c->slow_below))
        rf_row_text(row, "floor_basis", c->range.basis);
    rf_row_number(row, "published", c->range.published_per_s);
    if (c->range.origin[0])
        rf_row_note(row, "%s", c->range.origin);
    if (!rf_is_known(c->range.floor_per_s) && !c->headline && !c->explains_a_card)
        rf_row_defer(row);
}

/* A card that fell off its bus leaves no file, and shows only as a host with one fewer. */
static void note_short_hosts(const struct rf_fleet *fleet, struct rf_document *document)
{
    const size_t usual = rf_usual_cards_per_host(fleet);
    char names[1024] = "";
    size_t short_count = 0;
    for (size_t i = 0, end; i < fleet->card_count; i = end) {
        end = rf_host_end(fleet, i);
        char name[300];
        rf_format(name, sizeof name, "%s has %zu", fleet->cards[i]->device.host, end - i);
        if (end - i < usual && short_count++ <= MOST_HOSTS_NAMED)
            rf_append(names, sizeof names, ", ",
                      short_count > MOST_HOSTS_NAMED ? "and more have too few" : name);
    }
    if (short_count > 0)
        rf_document_note(document, "Most hosts have %zu cards, but %s.%s", usual, names,
                         rf_is_known(fleet->options.cards) ? "" : " `--cards` makes that count.");
}

static void describe_runs(const struct rf_fleet *fleet, struct rf_document *document)
{
    const char *drivers[4];
    size_t driver_count = 0;
    char list[400] = "";
    const char *first = NULL;
    const char *last = NULL;
    for (size_t i = 0; i < fleet->card_count; i++) {
        const struct rf_fleet_card *card = fleet->cards[i];
        if (card->created) {
            first = !first || strcmp(card->created, first) < 0 ? card->created : first;
            last = !last || strcmp(card->created, last) > 0 ? card->created : last;
        }
        size_t known = 0;
        while (known < driver_count && drivers[known] != card->driver)
            known++;
        if (card->driver && known == driver_count && known < RF_COUNT(drivers)) {
            drivers[driver_count++] = card->driver;
            rf_append(list, sizeof list, ", ",
                      driver_count < RF_COUNT(drivers) ? card->driver : "and others");
        }
    }
    rf_document_fact(document, "Runs", "%zu file%s%s%s%s%s", fleet->file_count,
                     fleet->file_count == 1 ? "" : "s", first ? ", measured " : "",
                     first ? first : "", first != last ? " to " : "", first != last ? last : "");
    rf_document_fact(document, "Driver", "%s", list);
    if (fleet->repeated_count > 0)
        rf_document_note(document,
                         "Repeated runs of a card with the same UUID: %zu. Each card counts once, "
                         "by its newest run.",
                         fleet->repeated_count);
}

static void describe_cards(const struct rf_fleet *fleet, struct rf_document *document)
{
    size_t hosts = 0;
    for (size_t i = 0; i < fleet->card_count; i = rf_host_end(fleet, i))
        hosts++;
    char list[1024] = "";
    for (const struct rf_variant *v = fleet->variants; v; v = v->hh.next) {
        char item[300];
        rf_format(item, sizeof item, "%zu x %s", v->cards, v->name);
        if (v->cards > 0)
            rf_append(list, sizeof list, ", ", item);
        if (v->cards > 0 && !v->expected->profile && strcmp(v->name, "unknown") != 0)
            rf_document_note(document,
                             "%s has no profile, so its GEMMs have no floor: such cards would pass "
                             "if all were slow at them.",
                             v->name);
    }
    if (hosts > 0)
        rf_document_fact(document, "Cards", "%s, on %zu host%s", list, hosts,
                         hosts == 1 ? "" : "s");
    if (fleet->options.sold)
        rf_document_fact(document, "Sold", "%s (%s)", fleet->sold.spec.name, fleet->sold.spec.id);
    else
        rf_document_fact(document, "Sold", "not stated, so each card is held to its own model");
}

void rf_fleet_add_survey(const struct rf_fleet *fleet, struct rf_document *document)
{
    document->title = "Fleet report";
    document->csv_table = cards_layout.key;
    describe_cards(fleet, document);
    describe_runs(fleet, document);
    note_short_hosts(fleet, document);
    rf_document_table(document, &problems_layout);
    for (int problem = 0; problem < RF_PROBLEM_COUNT; problem++)
        add_problem(fleet, document, problem);
    add_cards(fleet, document);
    rf_document_table(document, &rates_layout);
    const bool names_kind = !is_uniform(fleet);
    for (const struct rf_cohort *c = fleet->cohorts; c; c = c->hh.next)
        if (c->count > 0)
            add_rate(document, c, names_kind);
    rf_add_distributions(fleet, document);
}
