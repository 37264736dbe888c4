#include "gpu/trial.h"

#include <cupti_result.h>
#include <stdlib.h>

#include "core/output.h"
#include "cuda/kernel_args.h"
#include "gpu/kernels.h"
#include "gpu/memory.h"
#include "gpu/workload.h"

struct fill {
    struct rf_gpu *gpu;
    struct rf_function function;
    struct rf_fill_args args;
    struct rf_error failure;
};

static int launch(void *stream, void *user)
{
    (void)stream;
    struct fill *fill = user;
    return rf_function_launch(fill->gpu, &fill->function, 1, &fill->args, &fill->failure);
}

static enum rf_status count_fill(struct rf_buffers *buffers, struct rf_error *err)
{
    struct fill fill = {.gpu = buffers->gpu, .args.word_count = RF_BLOCK_THREADS};
    RF_TRY(rf_buffers_add(buffers, RF_BLOCK_THREADS * sizeof(uint32_t), &fill.args.dst, err));
    RF_TRY(rf_function_load(fill.gpu, "fill", "fill_random", &fill.function, err));
    struct rf_workload workload = rf_workload_of("trial", launch, &fill);
    workload.launch_error = &fill.failure;
    struct rf_result *result;
    RF_TRY(rf_measure(fill.gpu, &workload, RF_STAGE_COUNT, &result, err));
    const bool has_counted = !rf_result_uncounted(result);
    *err = result->reading.uncounted;
    rf_result_free(result);
    return has_counted ? RF_OK : RF_ERR_UNAVAILABLE;
}

static enum rf_status write_trial(FILE *out, const void *trial, struct rf_error *err)
{
    (void)err; /* rf_output_write checks the stream */
    fwrite(trial, sizeof(struct rf_trial), 1, out);
    return RF_OK;
}

enum rf_status rf_trial_run(const char *device, struct rf_error *err)
{
    static struct rf_trial trial;
    struct rf_buffers buffers = {0};
    if (rf_gpu_open((int)strtol(device, NULL, 10), &buffers.gpu, &trial.failure) == RF_OK) {
        const enum rf_status status = count_fill(&buffers, &trial.failure);
        trial.has_counted = status == RF_OK;
        trial.was_refused = status == RF_ERR_UNAVAILABLE &&
                            trial.failure.vendor_code == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
        rf_buffers_free(&buffers);
        rf_gpu_close(buffers.gpu);
    }
    return rf_output_write(NULL, write_trial, &trial, err);
}
