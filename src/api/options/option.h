/* An option is one row: its help, the member that it fills, and what it accepts.
 *
 *     #define RF_OPTIONS struct bench
 *     {{"--seed", "N", "of the random operands"}, RF_NUMBER_OR(seed, seeds, "1")},
 *
 * The member's type is the option's. A double that is not given is unknown, and any other member 0.
 */
#pragma once

#include "base/arena.h"
#include "rafter/request.h"
#include "text/typed_number.h"

struct rf_texts {
    const char **items;
    size_t count;
};

enum rf_holding {
    RF_HOLDS_OTHER, /* for `take`; or nothing, and the command asks for the value by name */
    RF_HOLDS_SWITCH,
    RF_HOLDS_TEXT,
    RF_HOLDS_CHARS, /* it may be given only once */
    RF_HOLDS_TEXTS, /* every value that was given */
    RF_HOLDS_DOUBLE,
    RF_HOLDS_32_BITS,
};

enum rf_file_naming { RF_NAMES_NO_FILE, RF_NAMES_OUTPUT, RF_NAMES_INPUT };

/* Where an option's values go, for completion. */
struct rf_suggestions {
    const char *typed;
    rf_offer_fn offer;
    void *user;
    bool has_gauges; /* of the command */
    int kept;        /* the start of `typed` that is not being completed, as "bf16," */
};

struct rf_option {
    struct rf_option_info about;
    enum rf_holding holds;
    bool is_shared; /* the offset is into the request, and not into its `own` */
    bool repeats;   /* `take` gets every value, and not only the last */
    size_t offset;
    size_t bytes;
    const char *otherwise; /* the value if none is given */

    /* At most one of these reads the value. A choice is stored as its index, or as a text. */
    const struct rf_interval *range;
    enum rf_status (*take)(const char *text, void *to, struct rf_error *err);
    const char *const *choices; /* a NULL may end them early */
    size_t choice_count;

    enum rf_file_naming file;
    enum rf_status (*suggest)(struct rf_suggestions *to, struct rf_error *err);
};

// clang-format off
#define RF_MEMBER(type, member) .offset = offsetof(type, member), .bytes = sizeof(__typeof__(((type *)0)->member)), \
    .holds = _Generic(((type *)0)->member, bool: RF_HOLDS_SWITCH, const char *: RF_HOLDS_TEXT,  \
        char *: RF_HOLDS_CHARS, struct rf_texts: RF_HOLDS_TEXTS, double: RF_HOLDS_DOUBLE,       \
        int: RF_HOLDS_32_BITS, unsigned: RF_HOLDS_32_BITS, default: RF_HOLDS_OTHER)
#define RF_END_OF_OPTIONS {.about.name = NULL}
// clang-format on
#define RF_OWN(member) RF_MEMBER(RF_OPTIONS, member)
#define RF_SHARED(member) RF_MEMBER(struct rf_request, member), .is_shared = true
#define RF_BY_NAME .holds = RF_HOLDS_OTHER
#define RF_NUMBER(member, interval) RF_OWN(member), .range = &(interval)
#define RF_NUMBER_OR(member, interval, usual) RF_NUMBER(member, interval), .otherwise = (usual)
#define RF_CHOICE(member, array) RF_OWN(member), RF_CHOICES(array)
#define RF_CHOICES(array) .choices = (array), .choice_count = RF_COUNT(array)

/* The text is not copied. It fails if the arena has run out, now or before. */
enum rf_status rf_texts_add(struct rf_arena *arena, struct rf_texts *texts, const char *text,
                            struct rf_error *err);

/* `text` is NULL for an option that was not given. */
enum rf_status rf_option_store(const struct rf_option *option, const char *text, void *to,
                               struct rf_error *err);

/* suggestions.c: offers all that the row knows of. */
enum rf_status rf_suggest(const struct rf_option *option, struct rf_suggestions *to,
                          struct rf_error *err);

/* For a row's `suggest`. */
enum rf_status rf_suggest_cards(struct rf_suggestions *to, struct rf_error *err);
enum rf_status rf_suggest_models(struct rf_suggestions *to, struct rf_error *err);
enum rf_status rf_suggest_formats(struct rf_suggestions *to, struct rf_error *err);
enum rf_status rf_suggest_precisions(struct rf_suggestions *to, struct rf_error *err);
