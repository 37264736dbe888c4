/* The names under which programs fetch their data. */
#pragma once

#include "base/base.h"

static inline bool rf_is_named_for_loading(const char *name)
{
    static const char *const marks[] = {"DataLoader", "dataloader", "data_load",
                                        "data load",  "Data load",  "load_data",
                                        "get_batch",  "next_batch", "load_batch"};
    RF_EACH (mark, marks, RF_COUNT(marks))
        if (strstr(name, *mark))
            return true;
    return false;
}
