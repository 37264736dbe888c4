/* Cards as people write of them: "8x H100", "A100 80 GB", "Intel Gaudi 2". */
#pragma once

#include "catalog/spec.h"

struct rf_cards {
    const struct rf_spec *specs;
    size_t count;
};

/* Takes the name as it was written, and the variant's. */
#define RF_ASSUMED_VARIANT "'%s' is taken to mean the %s; name the variant if it is another"

struct rf_card_mention {
    char text[64];              /* as "h100 pcie"; empty if no card is named */
    const struct rf_spec *spec; /* NULL unless it is one card, and in the catalogue */
    bool is_assumed;            /* the text fits other variants too */
    bool is_several;
    bool is_all_of_it; /* the text says nothing else */
    double count;      /* from "8x"; else unknown */
};

struct rf_card_mention rf_cards_mentioned(const struct rf_cards *cards, const char *text);

/* Whether a board with this name, which the catalogue lacks, could carry that card. */
bool rf_board_may_be(const struct rf_cards *cards, const char *name, const struct rf_spec *spec);

/* Whether it is just "SXM", "PCIe 80GB" or the like. */
bool rf_text_is_variant(const char *text);

/* Two different cards of one family, or with one chip. */
bool rf_are_variants(const struct rf_spec *a, const struct rf_spec *b);

/* H100 SXM and H100 PCIe are; H100 and H200 are not. */
bool rf_are_one_family(const struct rf_spec *a, const struct rf_spec *b);
