/* The counter plans against NVIDIA's real CUPTI, whose host side needs no GPU. */
#include <cuda.h>

#include "catalog/counter_plan.h"
#include "gpu/cupti.h"
#include "support/support.h"

SUITE(plans);

static struct rf_cupti cupti;

static void load(void)
{
    struct rf_error err;
    cr_assert(rf_cupti_load(&cupti, CUDA_VERSION, &err) == RF_OK && rf_plans_load(&err) == RF_OK,
              "%s", err.message);
}

static size_t passes_of(const char *chip, const struct rf_metric_list *list, uint64_t chosen,
                        size_t refused)
{
    size_t wanted = 0;
    for (size_t i = 0; i < list->count; i++)
        wanted += (chosen & RF_METRIC_BIT(i)) != 0;
    struct rf_cupti_config config;
    struct rf_error err;
    cr_assert_eq(rf_cupti_config_make(&cupti, chip, NULL, list, chosen, &config, &err), RF_OK,
                 "%s: %s", chip, err.message);
    cr_assert_eq(config.metric_count, wanted - refused, "%s refuses a metric", chip);
    const size_t passes = config.passes;
    rf_cupti_config_free(&cupti, &config);
    return passes;
}

Test(plans, every_set_takes_one_pass_on_each_of_its_chips)
{
    load();
    for (const struct rf_plan *plan = rf_plans(); plan->name; plan++) {
        const struct rf_chip_sets *sets = &plan->sets;
        for (char *chips = (char *)text_of("%s", sets->chips); chips;) {
            const char *chip = strsep(&chips, " ");
            for (int set = 0; set < sets->set_count; set++) {
                const size_t passes = passes_of(chip, &sets->metrics, sets->sets[set].metrics, 0);
                cr_expect(set == RF_REPLAY_SET ? passes > 1 : passes == 1, "%s, %s: %zu passes",
                          chip, sets->sets[set].name, passes);
            }
        }
    }
}

Test(plans, every_discrete_chip_since_turing_has_a_plan)
{
    load();
    char *chips = (char *)text_of(
        "TU102 TU104 TU106 TU116 TU117 GA100 GA102 GA103 GA104 GA106 GA107 GH100 AD102 AD103 AD104 "
        "AD106 AD107 GB100 GB102 GB110 GB202 GB203 GB205 GB206 gb207");
    while (chips) {
        const char *chip = strsep(&chips, " ");
        cr_expect(rf_plan_for_chip(chip), "%s", chip);
    }
    cr_assert_null(rf_plan_for_chip("GV100"));
    cr_assert_null(rf_plan_for_chip("A100"));
    cr_assert_null(rf_plan_for_chip(""));
}

Test(plans, the_totals_that_files_may_hold_are_counters_of_the_chip)
{
    load();
    for (const struct rf_plan *plan = rf_plans(); plan->name; plan++) {
        struct rf_metric_list totals = {{RF_DURATION_METRIC}, 1};
        for (size_t f = 0; f < plan->family_count; f++)
            for (size_t t = 0; t < plan->families[f].total.count; t++)
                if (strstr(plan->families[f].total.terms[t].counter, "__")) /* not nvprof's */
                    rf_format(totals.names[totals.count++], RF_METRIC_NAME_BYTES, "%s.sum",
                              plan->families[f].total.terms[t].counter);
        cr_assert_gt(passes_of(text_of("%.5s", plan->sets.chips), &totals, UINT64_MAX, 0), 0);
    }
}

Test(plans, a_metric_that_the_chip_lacks_is_left_out_at_no_cost_in_passes)
{
    load();
    const struct rf_metric_list metrics = {
        {"dram__bytes_read.sum", "sm__ops_path_tensor_src_fp8.sum", "lts__t_bytes.sum"}, 3};
    cr_assert_eq(passes_of("GA100", &metrics, UINT64_MAX, 1), 1);
}
