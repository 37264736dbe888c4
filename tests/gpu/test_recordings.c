/* Counter images that bench kept, evaluated again by CUPTI's host library. */
#include <cuda.h>
#include <glob.h>
#include <sys/stat.h>

#include "catalog/counted_work.h"
#include "gpu/count_workload.h"
#include "support/support.h"

SUITE(recordings);

struct replay {
    struct rf_cupti cupti;
    const char *images; /* a folder */
    const struct rf_device *device;
    const struct rf_chip_sets *chip;
};

/* NULL if there is no such file. The caller frees it. */
static uint8_t *read_image(const char *path, size_t *bytes)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return NULL;
    *bytes = (size_t)about.st_size;
    uint8_t *image = malloc(*bytes);
    FILE *file = fopen(path, "rb");
    cr_assert(image && file && fread(image, 1, *bytes, file) == *bytes, "%s", path);
    fclose(file);
    return image;
}

/* The call that tells belongs to the range profiler, and may want a card. */
static size_t kernels_in(const struct rf_range_session *session)
{
    RF_CUPTI_PARAMS(info, CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges,
                    .pCounterDataImage = session->data,
                    .counterDataImageSize = session->data_bytes);
    if (session->cupti->cuptiRangeProfilerGetCounterDataInfo(&info) == CUPTI_SUCCESS)
        return info.numTotalRanges;
    double values[RF_MAX_METRICS];
    const size_t most = 8;
    size_t kernels = 0;
    while (kernels < most &&
           rf_range_read(session, kernels, values, &(struct rf_error){0}) == RF_OK)
        kernels++;
    return kernels;
}

static void add_set(const struct replay *r, const char *kernel, int set, struct rf_findings *out)
{
    struct rf_cupti_config config;
    struct rf_range_session session = {.cupti = &r->cupti, .config = &config};
    session.data = read_image(text_of("%s/%s.%s.counters", r->images,
                                      rf_counter_image_stem(kernel).text, r->chip->sets[set].name),
                              &session.data_bytes);
    if (!session.data)
        return;
    size_t bytes;
    uint8_t *availability =
        read_image(text_of("%s/%s.availability", r->images, r->device->chip), &bytes);
    struct rf_error err;
    cr_assert_eq(rf_cupti_config_make(&r->cupti, r->device->chip, availability, &r->chip->metrics,
                                      r->chip->sets[set].metrics, &config, &err),
                 RF_OK, "%s", err.message);
    cr_assert_eq(config.passes, 1, "%s, with the card's availability", r->chip->sets[set].name);
    double totals[RF_MAX_METRICS] = {0};
    for (size_t k = kernels_in(&session); k-- > 0;) {
        double values[RF_MAX_METRICS];
        cr_assert_eq(rf_range_read(&session, k, values, &err), RF_OK, "%s", err.message);
        for (size_t i = 0; i < config.metric_count; i++)
            totals[rf_sets_position(r->chip, config.metrics[i])] += values[i];
    }
    rf_findings_add(r->chip, out, set, totals);
    rf_cupti_config_free(&r->cupti, &config);
    free(availability);
    free(session.data);
}

/* The images must give the run's counters, and those the known work of rafter's own kernels. */
static void check_kernel(const struct replay *r, const struct rf_kernel *k)
{
    struct rf_findings findings = {0};
    for (int set = 0; set < r->chip->set_count; set++)
        add_set(r, k->name, set, &findings);
    cr_assert(findings.covered & RF_SET_BIT(RF_SURVEY_SET), "%s has no image", k->name);
    for (const struct rf_counter *c = k->counters.items; c < k->counters.items + k->counters.count;
         c++) {
        const double value = rf_sets_value(r->chip, findings.values, c->name);
        cr_expect(fabs(value - c->value) <= 1e-9 * c->value, "%s, %s: %.15g, not %.15g", k->name,
                  c->name, value, c->value);
    }
    const rf_path_set paths = rf_work_paths(&k->known);
    const struct rf_counts counts = rf_counts_evaluate(r->device, &k->counters, paths);
    const bool is_own = k->grid != NULL; /* a library's GEMM pads its tiles */
    for (int path = 0; path < RF_PATH_COUNT && is_own; path++)
        if ((paths & RF_PATH_BIT(path)) && rf_path_is_tensor(path))
            cr_expect(fabs(counts.work.ops[path] / k->known.ops[path] - 1) <= 0.01, "%s", k->name);
}

/* A later probe of the same name replaced its images. */
static bool has_own_images(const struct rf_run *run, const struct rf_kernel *k)
{
    for (const struct rf_kernel *later = k + 1; later < run->kernels + run->kernel_count; later++)
        if (later->device == 0 && later->counters.count > 0 && strcmp(later->name, k->name) == 0)
            return false;
    return k->device == 0 && k->counters.count > 0;
}

/* Returns how many kernels it checked. */
static size_t replay_folder(const char *folder)
{
    static struct replay r;
    struct rf_error err;
    struct rf_run *run = NULL;
    cr_assert(rf_cupti_load(&r.cupti, CUDA_VERSION, &err) == RF_OK &&
                  rf_plans_load(&err) == RF_OK &&
                  rf_run_load(text_of("%s/bench-counted.json", folder), &run, &err) == RF_OK,
              "%s", err.message);
    r.images = text_of("%s/counter-images", folder);
    r.device = &run->devices[0];
    const struct rf_plan *plan = rf_plan_for_chip(r.device->chip);
    cr_assert(plan, "no plan for %s", r.device->chip);
    r.chip = &plan->sets;
    size_t checked = 0;
    for (const struct rf_kernel *k = run->kernels; k < run->kernels + run->kernel_count; k++) {
        if (has_own_images(run, k)) {
            check_kernel(&r, k);
            checked++;
        }
    }
    rf_run_free(run);
    return checked;
}

Test(recordings, a_cards_images_give_its_counts_again_in_the_real_cupti)
{
    glob_t folders;
    if (glob(SOURCE_DIR "/tests/recordings/*/counter-images", 0, NULL, &folders) != 0)
        cr_skip_test(
            "no card's counter images are in tests/recordings; tools/gpu-record adds them");
    for (size_t i = 0; i < folders.gl_pathc; i++)
        cr_assert_gt(replay_folder(text_of("%s/..", folders.gl_pathv[i])), 0);
    globfree(&folders);
}

Test(recordings, the_doubles_images_give_their_counts_again_in_the_double)
{
    shell("mkdir counter-images");
    const struct ran ran = on_card("a100-sxm-80", "",
                                   "bench --unhurried --only mma.int8,fma.fp32,gemm.bf16 "
                                   "--counter-images counter-images -o bench-counted.json");
    assert_exit(ran, 0);
    setenv("DOUBLE_PROFILE", SOURCE_DIR "/profiles/devices/a100-sxm-80.json", 1);
    setenv("RAFTER_CUDA_LIBS", BUILD_DIR "/tests/doubles", 1);
    cr_assert_geq(replay_folder("."), 3);
}
