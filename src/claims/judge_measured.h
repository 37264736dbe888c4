/* Holds a claim against measured cards. Every card of its model is tried, and the worst decides. */
#pragma once

#include "analysis/causes.h"
#include "claims/card_gemm.h"
#include "claims/judge.h"

/* A claim held against one card. */
struct rf_trial {
    void (*run)(struct rf_trial *trial);
    struct rf_case *c;
    bool is_of_datasheet; /* then only a card that fleet passes confirms it */
    enum rf_path path;
    double needed;
    const void *more;                    /* whatever else `run` needs */
    const struct rf_measured_card *card; /* set by rf_try_cards */

    /* From here on, what `run` finds. */
    enum rf_claim_verdict verdict; /* confirmed, not reached, or none */
    double share;                  /* of what the claim needs; it ranks the cards */
    double *figure;                /* the case's, that is to hold `measured`; may be NULL */
    double measured;
    struct rf_shortfall split;
    struct rf_card_gemm gemm; /* the one that it rests on, if any */
    char text[1280];
};

/* Runs a copy of the trial for each card, and replaces the case's verdict if they tell. Does
 * nothing without --roofs. */
void rf_try_cards(const struct rf_trial *trial);

/* Sets the verdict by `share`, which must be `enough`. */
void rf_trial_weigh(struct rf_trial *trial, double share, double enough);
void rf_trial_say(struct rf_trial *trial, const char *format, ...) RF_PRINTF(2, 3);

/* The card's instruction peak, or with RF_NO_PATH its DRAM rate, on data that count; or NULL. */
const struct rf_measurement *rf_card_peak(const struct rf_measured_card *card, enum rf_path path);

void rf_judge_by_gemm(struct rf_case *c, enum rf_path path, double ops_per_s);
void rf_judge_by_instruction_peak(struct rf_case *c, enum rf_path path);
void rf_judge_by_energy(struct rf_case *c, rf_path_set paths, double ops_per_joule);
void rf_judge_by_dram(struct rf_case *c, double bytes_per_s, bool is_of_datasheet);
