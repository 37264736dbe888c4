/* Nsight Compute's own report files. One is a header and then blocks; a block is a header and then
 * entries, of which some are launches. A launch may use a metric's name that only a later block
 * brings, so the blocks' headers are read first (report_blocks.c), and then their launches
 * (report_launches.c). The fields' numbers are those in Nsight Compute's extras/FileFormat. */
#pragma once

#include "import/launches.h"
#include "import/ncu/short_names.h"
#include "import/ncu/wire.h"

/* Results that are not one kernel's, and that only ncu reads. */
enum { RF_NCU_RANGES, RF_NCU_COMMAND_LISTS, RF_NCU_GRAPHS, RF_NCU_OTHER_KINDS };

struct rf_ncu_block {
    double modules; /* the counts of its entries, in their order */
    double launches;
    double others[RF_NCU_OTHER_KINDS];
    double results; /* the launches and the others */
    double pid;
    struct rf_wire header;
    struct rf_wire process;
    struct rf_wire entries; /* as many of their bytes as the file has */
};

/* Of a block that has results. */
struct rf_ncu_place {
    double pid;
    uint64_t start;
};

/* What the index of a metric's name stands for. */
struct rf_ncu_name {
    const struct rf_metric *metric; /* NULL unless it is kept */
    enum { RF_NCU_PLAIN, RF_NCU_CARD_INDEX, RF_NCU_CC_MAJOR, RF_NCU_CC_MINOR, RF_NCU_ROLES } role;
};

struct rf_ncu_report {
    struct rf_launches launches;
    struct rf_arena arena;
    struct rf_wire blocks;

    /* From the blocks' headers. */
    struct rf_ncu_name *names;
    size_t name_count;
    struct rf_ncu_place *places; /* by process, which is how ncu numbers the results */
    size_t place_count;
    double others[RF_NCU_OTHER_KINDS];
    double promised_launches;
    uint64_t broken_at; /* the first block that is not whole; 0 if all are */

    /* From the launches. */
    struct rf_short_names kernel_names;
    double unnamed_launches; /* that have metrics whose names never came */
};

/* Takes the next block. False at the end, and where its header cannot be read. After a block that
 * is not whole, `blocks` is damaged. */
bool rf_ncu_next_block(struct rf_wire *blocks, struct rf_ncu_block *block);

enum rf_status rf_ncu_read_headers(struct rf_ncu_report *report, struct rf_error *err);

/* A launch that is not whole is left out. */
enum rf_status rf_ncu_read_launches(struct rf_ncu_report *report, struct rf_error *err);
