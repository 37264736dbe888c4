/* Asks each family of probes for its jobs, in the order in which they run. */
#include "bench/schedule.h"

enum rf_status rf_schedule_build(struct rf_schedule *schedule, const struct rf_card *card,
                                 struct rf_error *err)
{
    const int oldest_sm = 75;
    if (schedule->spec->sm_version < oldest_sm)
        return RF_FAIL_AS(
            err, RF_ERR_GPU, RF_FAILURE_UNSUPPORTED,
            "%s has compute capability %s, and bench needs 7.5 or newer; use another card",
            card->device.name, card->device.compute_capability);
    schedule->l2_bytes = card->device.l2_bytes;
    /* cuBLASLt and CUPTI load code and buffers of their own later. */
    schedule->usable_bytes = card->free_bytes - fmin(0x1p30, card->free_bytes / 3);

    rf_schedule_peaks(schedule);
    rf_schedule_streams(schedule);
    if (!schedule->options->is_quick) {
        rf_schedule_caches(schedule);
        rf_schedule_host_copies(schedule);
        rf_schedule_sweep(schedule);
    }
    rf_schedule_gemms(schedule);
    if (schedule->arena.exhausted)
        return RF_FAIL_NO_MEMORY(err);
    /* Copies between cards are planned later, and may be all that is wanted. */
    if (schedule->count == 0 && schedule->options->device != RF_ALL_DEVICES)
        return rf_schedule_refuse_empty(schedule->options, err);
    return RF_OK;
}
