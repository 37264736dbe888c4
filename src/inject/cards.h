/* The cards that this process uses, by CUDA's ordinal. */
#pragma once

#include "inject/host_process.h"

/* Enters the card in the journal, once. Calls the driver and NVML. */
void rf_cards_describe(uint32_t device);

/* For where the driver may not be called: leaves that to the next update. */
void rf_cards_want(uint32_t device);

struct rf_card rf_cards_get(uint32_t device);

/* Records the chip's name and CUPTI's version. */
void rf_cards_learn(uint32_t device, const struct rf_card *card);

/* Where there will be no counts: follows tensor and DRAM activity through NVML. */
void rf_cards_watch_activity(void);

/* Only while the window is open, or as it closes. */
void rf_cards_update(bool is_last);
