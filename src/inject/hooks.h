/* CUPTI's callbacks on the driver's calls. */
#pragma once

#include "inject/host_process.h"

enum rf_status rf_hooks_attach(struct rf_error *err);
bool rf_hooks_are_attached(void);

/* False if the program had shut CUPTI down, which removed them unnoticed. */
bool rf_hooks_detach(void);
