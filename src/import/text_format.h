/* A format of lines in a text. Lines go to the current format; one that it does not take may be any
 * format's header, or else is the profiler's or the program's own output. */
#pragma once

#include "import/launches.h"
#include "run/import_modes.h"
#include "text/words.h"

/* What the lines around a profiler's tables say about the profiled process. */
struct rf_profiled {
    char pid[24];
    char command[1024];
    char host[256];
};

struct rf_import {
    struct rf_line line;
    struct rf_launches launches;
    struct rf_profiled process;
    char *previous_line; /* the last that no format took and that was not blank; or NULL */
    long header_line;    /* of the current format's last header */
    size_t header_width;
    struct rf_phrase warning; /* said once, however often the file is read */
    struct rf_arena scratch;  /* this and `tallies` are for the formats' own use */
    struct rf_kernel_map tallies;
};

struct rf_text_format {
    bool is_plain_text;   /* its lines are not split into cells */
    bool has_weak_header; /* program output may look like it, so it cannot follow another format */
    bool has_printout;    /* a profiler's, which also comes in columns that spaces align */
    enum rf_mark presumed_mark; /* see rf_decimal; it holds where commas part the cells */
    size_t state_bytes;         /* zeroed, and kept from one header to the next */
    const char *(*mode_of_header)(const struct rf_line *line); /* the run's; NULL if it is none */
    enum rf_status (*read_header)(struct rf_import *import, void *state);
    enum rf_status (*read_line)(struct rf_import *import, void *state, bool *is_taken);
    enum rf_status (*finish)(struct rf_import *import, void *state); /* at the end; may be NULL */
    void (*release)(void *state); /* what is not in `scratch`; may be NULL */
};

extern const struct rf_text_format rf_ncu_csv_format;
extern const struct rf_text_format rf_ncu_gui_format;
extern const struct rf_text_format rf_ncu_text_format;
extern const struct rf_text_format rf_ncu_rows_format;
extern const struct rf_text_format rf_nvprof_metrics_format;
extern const struct rf_text_format rf_time_table_format;
extern const struct rf_text_format rf_torch_table_format;
extern const struct rf_text_format rf_own_table_format;
