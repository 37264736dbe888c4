#include "gpu/counting_trial.h"

#include <cupti_result.h>
#include <unistd.h>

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

static enum rf_status count_fill(struct rf_buffers *buffers, rf_path_set paths,
                                 struct rf_error *err)
{
    struct fill fill = {
        .gpu = buffers->gpu,
        .args = {.word_count = RF_BLOCK_THREADS, .layout = rf_layout_of(RF_FORMAT_F32)}};
    RF_TRY(rf_buffers_add(buffers, RF_BLOCK_THREADS * sizeof(uint32_t), &fill.args.dst, err));
    RF_TRY(rf_function_load(fill.gpu, "fill", "fill_random", &fill.function, err));
    struct rf_workload workload = rf_workload_of("trial", launch, &fill);
    workload.launch_error = &fill.failure;
    workload.counted_paths = paths;
    struct rf_result *result;
    RF_TRY(rf_measure(fill.gpu, &workload, RF_STAGE_COUNT, &result, err));
    const bool has_counted = !rf_result_uncounted(result);
    *err = result->reading.uncounted;
    rf_result_free(result);
    return has_counted ? RF_OK : RF_ERR_UNAVAILABLE;
}

static enum rf_status answer(const struct rf_trial *trial, struct rf_error *err)
{
    if (write(STDOUT_FILENO, trial, sizeof *trial) != sizeof *trial)
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot write the trial's result");
    return RF_OK;
}

static void close_card(struct rf_buffers *buffers)
{
    rf_buffers_free(buffers);
    rf_gpu_close(buffers->gpu);
}

enum rf_status rf_trial_run(const char *device, struct rf_error *err)
{
    static struct rf_trial trial;
    struct rf_gpu *gpu;
    if (rf_gpu_open((int)strtol(device, NULL, 10), &gpu, &trial.failure) != RF_OK) {
        rf_error_prefix(&trial.failure, "the card could not be opened to try the counters");
        return answer(&trial, err);
    }
    RF_AUTO(close_card) struct rf_buffers buffers = {.gpu = gpu};
    trial.has_counted = count_fill(&buffers, 0, &trial.failure) == RF_OK;
    trial.was_refused = trial.failure.vendor_code == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    RF_TRY(answer(&trial, err));
    if (!trial.has_counted)
        return RF_OK;
    trial.has_survived_sass = count_fill(&buffers, RF_PATH_BIT(RF_FP32_VECTOR), err) == RF_OK;
    return answer(&trial, err);
}
