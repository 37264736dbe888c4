/* What happens around one of the program's launches. */
#pragma once

#include "inject/host_process.h"

/* Each entering is followed by its leaving, on the same thread. */
void rf_launch_enter(CUpti_CallbackId id, const CUpti_CallbackData *data);
void rf_launch_leave(const CUpti_CallbackData *data, bool has_succeeded);

/* After any other call that has put on the stream something which may wait for the host. */
void rf_launch_follow_wait(CUcontext context, CUstream stream);
