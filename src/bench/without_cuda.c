/* Takes the place of this folder in a build without CUDA. */
#include "bench/bench.h"

static enum rf_status unavailable(struct rf_error *err)
{
    return RF_FAIL(err, RF_ERR_GPU,
                   "this rafter was built without CUDA, so it cannot use a card; "
                   "run tools/quickstart on the machine with the GPU");
}

enum rf_status rf_bench_run(const struct rf_bench_options *options, struct rf_run *run,
                            struct rf_error *err)
{
    (void)options;
    (void)run;
    return unavailable(err);
}

enum rf_status rf_bench_count_cards(const struct rf_bench_options *options, size_t *count,
                                    struct rf_error *err)
{
    (void)options;
    *count = 0;
    return unavailable(err);
}

enum rf_status rf_bench_identify(int device, double timeout_s, struct rf_device *card,
                                 struct rf_versions *versions, struct rf_error *err)
{
    (void)device;
    (void)timeout_s;
    (void)card;
    (void)versions;
    return unavailable(err);
}

enum rf_status rf_doctor_run(int device, double timeout_s, struct rf_diagnosis *out,
                             struct rf_error *err)
{
    (void)device;
    (void)timeout_s;
    out->count = 0;
    return unavailable(err);
}
