/* What the diagnoses share: the part of a trace that they judge, and the savings so far. */
#pragma once

#include "analysis/attribute/credit.h"
#include "analysis/trace/diagnoses/diagnose.h"
#include "analysis/trace/operators.h"
#include "text/units.h"

/* Of the wall time. Profiling alone makes a host late for about so much. */
#define RF_LEAST_HOST_SHARE 0.05

#define RF_TIME(seconds) rf_seconds_phrase(seconds).text

/* What a scope is, or lies within. */
enum rf_setting {
    RF_IS_LEFT_OUT = 1 << 0,
    RF_IN_LOADER = 1 << 1,
    RF_IN_SYNCHRONISING = 1 << 2,
    RF_IN_TRANSFER = 1 << 3, /* an operator that copies, perhaps to or from the host */
    RF_IN_OPTIMIZER = 1 << 4,
    RF_IN_COMPILED = 1 << 5,
    RF_IN_MATH_ATTENTION = 1 << 6,
};

/* A kernel record that computes. */
struct rf_suspect {
    const char *name;
    const struct rf_credit *credit;
    const struct rf_operator *row; /* in the table of operators */
    const struct rf_roofs *roofs;
    enum rf_work_kind kind;
    bool is_pytorchs;  /* one of its own kernels for eager operators, or cuDNN's batch norm */
    unsigned settings; /* of any of its launches */
    double seconds;    /* for which it held the card, in the time that is judged */
    double peak_share; /* of those, what its matrix work would take at the peak */
    bool is_claimed;   /* by a saving */
};

/* One lane, or all, in the time that is judged. */
struct rf_card_time {
    double wall_s;
    double running_s;
    double exposed_s;
    double copies_s;
    double idle_s;
    double late_s; /* of idle_s, for a late host */
};

struct rf_subject {
    struct rf_trace_findings found;
    const struct rf_run *run;
    struct rf_arena *arena;
    bool is_narrowed;   /* to the whole steps, since one is cut or much lies outside them */
    double start_up_s;  /* left out, from before the first kernels of a trace with no steps */
    unsigned *settings; /* for each scope */
    struct rf_suspect *suspects;
    size_t suspect_count;
    struct rf_card_time *by_lane;
    struct rf_card_time all;
    double cards;
    double kernels_s; /* the suspects' */
    bool is_compiled;
    bool is_in_graphs;

    bool blames_host;
    double bounding_s;       /* of the job's time, like the next */
    double waits_claimed_s;  /* of the exposed communication */
    double least_bounding_s; /* the smallest saving in bounding_s */
    struct rf_savings savings;
};

/* What turns its operator's rates, which are over whole launches, into those while it held the
 * card. */
static inline double rf_overlap_factor(const struct rf_suspect *k)
{
    const struct rf_work_sum *sum = &k->row->sum;
    return rf_known_or(rf_ratio(sum->seconds, sum->seconds - sum->ceded_s), 1);
}

/* False without memory. */
bool rf_subject_fill(struct rf_subject *s);

/* Of a scope, or of -1. */
unsigned rf_settings_of(const struct rf_subject *s, int scope);

/* The part of the time that is judged, as "in whole steps"; NULL if all is. */
const char *rf_judged_part(const struct rf_subject *s);

/* A time that was summed over lanes, as "15.2 ms" or "15.2 ms per card". */
struct rf_phrase rf_time_per_card(const struct rf_subject *s, double sum_s);

/* A name in a sentence: cut short, and in backquotes. */
struct rf_phrase rf_quoted(const char *name);

/* `marks` has "|" between them. `name` may be NULL. */
bool rf_name_has(const char *name, const char *marks);

struct rf_diagnosis {
    const char *kind;
    const char *title;
    const char *remedy;
    double saving_s;    /* of the job's time */
    const char *caveat; /* follows the remedy; or NULL */
    bool is_of_host;
    bool outweighs_host; /* it holds the card for longer than the host does, so it pays at once */
    bool bounds; /* the host works beside the card, so faster kernels would only wait longer */
    char evidence[768];
};

/* Adds a sentence. */
void rf_add_evidence(struct rf_diagnosis *d, const char *format, ...) RF_PRINTF(2, 3);

/* Keeps it if it is worth a reader's time, and tells whether it was. The host's come first. */
bool rf_offer(struct rf_subject *s, const struct rf_diagnosis *d);

void rf_diagnose_host(struct rf_subject *s);
void rf_diagnose_waits(struct rf_subject *s);
void rf_diagnose_kernels(struct rf_subject *s);
void rf_make_remarks(const struct rf_subject *s, const char *remarks[RF_REMARK_COUNT]);
