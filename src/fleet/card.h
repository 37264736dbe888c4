/* What the files of this folder share. */
#ifndef RF_FLEET_CARD_H
#define RF_FLEET_CARD_H

#include "analysis/causes.h"
#include "base/hash_table.h"
#include "catalog/expected.h"
#include "fleet/standing.h"

/* The cards that the driver gives one name. */
struct rf_variant {
    UT_hash_handle hh;
    const char *name;
    const char *label; /* the catalogue's id, or else the name */
    struct rf_expectation own;
    const struct rf_expectation *expected; /* what was sold, or else its own */
    size_t cards;
};

/* One variant's rates that may be compared: the same probe, shape, operands, mode and hold. */
struct rf_cohort {
    UT_hash_handle hh;
    const struct rf_variant *variant;
    const char *probe;
    const char *shape;
    const char *operands;
    const char *mode;
    const char *hold; /* of a sustained load: "short" or "long"; else empty */
    bool is_standard; /* the kind of measurement that floors are for */
    bool has_zeros;
    enum rf_rung rung;
    enum rf_path path;
    enum rf_level level;
    struct rf_gemm_form gemm;
    const char *headline; /* the column of the cards' table that shows it, or NULL */
    struct rf_expected_rate range;

    /* From here on, filled by judging. */
    size_t count;
    double *rates; /* ascending */
    size_t clock_count;
    double *clocks_hz;
    size_t like_count; /* of the cards behind the next three, which are unknown for too few */
    double median;
    double median_clock_hz;
    double slow_below;
    size_t slow_count;
    bool explains_a_card; /* it is the slowest rate of one */
};

struct rf_fleet_rate {
    struct rf_cohort *cohort;
    double per_s;
    double clock_hz;              /* unknown unless it can be relied on */
    struct rf_shortfall of_sheet; /* likewise */
    rf_cause_set causes;
};

/* What holds back the clock of a card that throttles. */
#define RF_CLOCK_FAULTS                                                       \
    (RF_CAUSE_BIT(RF_CAUSE_HEAT) | RF_CAUSE_BIT(RF_CAUSE_HARDWARE_SLOWDOWN) | \
     RF_CAUSE_BIT(RF_CAUSE_CLOCK_SETTING))

/* The gravest first. */
enum rf_problem {
    RF_WRONG_ANSWER,
    RF_HUNG,
    RF_DEAD,
    RF_PROBE_FAILED,
    RF_MISMATCH,
    RF_ECC_ERRORS,
    RF_CAPPED,
    RF_THROTTLING,
    RF_NARROW_LINK,
    RF_SLOW,
    RF_INCOMPLETE,
    RF_NOT_JUDGED,
    RF_PROBLEM_COUNT,
};

struct rf_problem_info {
    const char *name;
    enum rf_fleet_verdict verdict;
    enum rf_worth worth; /* of the rates of a card that has it */
    const char *remedy;
};

extern const struct rf_problem_info rf_problems[RF_PROBLEM_COUNT];
extern const char *const rf_fleet_verdict_names[RF_FLEET_VERDICT_COUNT];

struct rf_finding {
    const char *detail; /* NULL where the card does not have the problem */
    rf_cause_set causes;
};

struct rf_fleet_card {
    struct rf_device device;
    struct rf_variant *variant;
    const char *file;
    const char *created;
    const char *driver;
    size_t position; /* in the order of adding */
    bool is_empty;   /* the run has neither a measurement of it nor a failure */
    bool is_history; /* from a backup: it can tell against its card, and never stands for it */
    bool has_only_zeros;
    bool reaches_gemm_floor; /* with a GEMM of any shape */
    double longest_load_s;   /* 0 with no sustained load */
    struct rf_fleet_rate *rates;
    size_t rate_count;
    struct rf_finding findings[RF_PROBLEM_COUNT];
    const char *warning; /* what is worth knowing, and fails nothing */

    /* From here on, filled by judging. */
    struct rf_fleet_card *later; /* the run of the same card that counts in place of this one */
    const struct rf_fleet_rate *slowest; /* the one that best explains RF_SLOW */
    struct rf_shortfall split;           /* of that one */
    size_t judged_count;
};

/* A file, a host or cards that could not be accounted for. */
struct rf_gap {
    const char *kind;
    const char *subject;
    const char *reason;
};

struct rf_fleet {
    struct rf_arena arena;
    struct rf_fleet_options options;
    struct rf_expectation sold;
    json_t *hosts; /* those expected, as keys */
    struct rf_variant *variants;
    struct rf_cohort *cohorts;
    struct rf_fleet_card **cards; /* after judging: each card once, by host and index */
    size_t card_count;
    struct rf_gap *gaps;
    size_t gap_count;
    size_t file_count;
    size_t common_folder_bytes; /* of the absolute paths given, which reports leave out */
    size_t repeated_count;      /* runs that a later one of the same card replaced */
    size_t verdicts[RF_FLEET_VERDICT_COUNT];
};

/* What a report calls a file, kept in the arena. NULL for NULL. */
const char *rf_fleet_file_label(struct rf_fleet *fleet, const char *path);

void rf_fleet_gap(struct rf_fleet *fleet, const char *kind, const char *subject, const char *format,
                  ...) RF_PRINTF(4, 5);

/* The first finding of a kind stands. */
void rf_card_find(struct rf_fleet *fleet, struct rf_fleet_card *card, enum rf_problem problem,
                  rf_cause_set causes, const char *format, ...) RF_PRINTF(5, 6);
void rf_card_warn(struct rf_fleet *fleet, struct rf_fleet_card *card, const char *format, ...)
    RF_PRINTF(3, 4);

/* RF_PROBLEM_COUNT if it has none. */
enum rf_problem rf_card_problem(const struct rf_fleet_card *card);
enum rf_fleet_verdict rf_card_verdict(const struct rf_fleet_card *card);
bool rf_card_has_gemm_floor(const struct rf_fleet_card *card);

/* Whether the run that replaced this one loaded the card as long. bench holds a load for up to
 * twice the time that was asked for. */
static inline bool rf_load_was_repeated(const struct rf_fleet_card *earlier)
{
    return earlier->later->longest_load_s >= earlier->longest_load_s / 2;
}

/* The greater of its floor and what like cards allow; unknown if the rate is not judged. */
static inline double rf_cohort_limit(const struct rf_cohort *cohort)
{
    return fmax(cohort->range.floor_per_s, cohort->slow_below);
}

/* gather.c: every card of a run, whatever its source. */
enum rf_status rf_add_cards(struct rf_fleet *fleet, const struct rf_run *run, const char *file,
                            struct rf_error *err);

/* faults.c: what a card's own run shows, whatever its rates. */
void rf_find_faults(struct rf_fleet *fleet, struct rf_fleet_card *card, const struct rf_run *run,
                    int device);

/* identity.c: whether the card is what it should be. */
enum rf_property { RF_VARIANT, RF_SMS, RF_MEMORY, RF_POWER_LIMIT, RF_PROPERTY_COUNT };

struct rf_check {
    const char *what;
    char expected[256];
    char found[256];
    enum rf_fleet_verdict verdict;
    bool is_made;
};

struct rf_check rf_check_property(const struct rf_fleet *fleet, const struct rf_fleet_card *card,
                                  enum rf_property property);
void rf_check_identity(struct rf_fleet *fleet, struct rf_fleet_card *card);

/* census.c: which cards are there, and which are not. */
enum rf_status rf_read_hosts(struct rf_fleet *fleet, struct rf_error *err);
void rf_mark_repeats(struct rf_fleet *fleet);
void rf_drop_repeats(struct rf_fleet *fleet);
void rf_find_absentees(struct rf_fleet *fleet);

/* What most hosts have; 0 if they do not agree. */
size_t rf_usual_cards_per_host(const struct rf_fleet *fleet);

/* A sentence on the hosts with fewer cards than most, or a number that no such node has; or empty.
 */
void rf_remark_on_counts(const struct rf_fleet *fleet, char *out, size_t size);

/* Where a host's cards end in the judged list. */
size_t rf_host_end(const struct rf_fleet *fleet, size_t first);

/* rows.c: cells that several tables have. */
void rf_row_card(struct rf_row row, const struct rf_fleet_card *card);
void rf_row_cohort(struct rf_row row, const struct rf_cohort *cohort);
void rf_row_finding(struct rf_row row, const struct rf_fleet_card *card, enum rf_problem problem);

/* "h100-sxm, quick, zeros". */
void rf_cohort_kind(const struct rf_cohort *cohort, char *out, size_t size);

/* "node7 gpu3 (serial 1650123)". */
void rf_card_name(const struct rf_fleet_card *card, char *out, size_t size);

/* "capped: a power limit of 300 W, below the default of 700 W". */
void rf_card_finding(const struct rf_fleet_card *card, enum rf_problem problem, char *out,
                     size_t size);

void rf_add_distributions(const struct rf_fleet *fleet, struct rf_document *document);

#endif
