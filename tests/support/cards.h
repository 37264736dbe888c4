/* Bench runs of invented H100s, which a test spoils and then saves. */
#ifndef TEST_CARDS_H
#define TEST_CARDS_H

#include "support/support.h"

/* The order of a made run's measurements. */
enum { PEAK_BF16, DRAM_READ, HOST_COPY, GEMM_BF16, SUSTAINED_BF16 };

/* A healthy card, number `number % 8` of host "node<number / 8>", with serial "S<number>". It
 * reaches 900, 760 and 660 TFLOP/s, 3,000 GB/s, and 50 GB/s to the host. The sustained load has
 * ten samples, at 1,600 MHz under the default power cap, and takes 2,800 J in 4 s. */
struct rf_run *make_card(int number);

/* One at 300 W, with half of its arithmetic rates; and one that was wrong under load. */
struct rf_run *make_capped_card(int number);
struct rf_run *make_wrong_card(int number);

/* Adds a large FP8 GEMM, in a burst or sustained like the BF16 one. */
void add_fp8(struct rf_run *run, enum rf_rung rung, bool accumulates_fast, double ops_per_s);

/* Moves the card into the node's run. */
void join_card(struct rf_run *node, struct rf_run *card);

/* Multiplies a rate, and the clock that it was measured at. */
void scale_rate(struct rf_run *run, int measurement, double rate, double clock);
void scale_rates(struct rf_run *run, double rate, double clock);

/* Of the sustained load, from this sample on. */
void set_throttle(struct rf_run *run, size_t first_sample, const char *reasons);
void set_operands(struct rf_run *run, const char *operands);
void fail_probe(struct rf_run *run, int measurement, enum rf_outcome outcome, const char *reason);

/* Both free the run. The second saves it as runs/<serial>.json. */
void save_run(struct rf_run *run, const char *path);
void save_card(struct rf_run *run);
void save_healthy_cards(int first, int count);

/* The JSON of `rafter fleet ARGUMENTS`, which must exit with `status`. */
json_t *fleet_of(int status, const char *arguments);

/* The row of `findings`, which must be there. */
json_t *finding_of(const json_t *fleet, const char *serial, const char *problem);
size_t row_count(const json_t *document, const char *table);

#endif
