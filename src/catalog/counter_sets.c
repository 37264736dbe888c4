#include "catalog/counter_sets.h"

/* clang-format off */
#define WITNESS(counter) {counter ".sum", counter ".sum.peak_sustained_elapsed"}
/* clang-format on */

const struct rf_witness rf_witnesses[RF_PIPE_COUNT] = {
    [RF_PIPE_FP64] = WITNESS("sm__inst_executed_pipe_fp64"),
    [RF_PIPE_FP32] = WITNESS("sm__inst_executed_pipe_fma"),
    [RF_PIPE_TENSOR] = WITNESS("sm__pipe_tensor_cycles_active"),
};

/* Once the SASS set has told how many constant loads there were. */
static const double idle_share_after_sass = 0.005;

bool rf_sets_are_for(const struct rf_chip_sets *sets, const char *chip)
{
    const size_t length = strlen(chip);
    for (const char *word = sets->chips; word && length > 0; word = strchr(word, ' ')) {
        word += *word == ' ';
        if (strncasecmp(word, chip, length) == 0 && (word[length] == ' ' || !word[length]))
            return true;
    }
    return false;
}

const struct rf_chip_sets *rf_sets_for_chip(const struct rf_set_catalog *catalog, const char *chip)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (rf_sets_are_for(&catalog->plans[i], chip))
            return &catalog->plans[i];
    return NULL;
}

int rf_sets_position(const struct rf_chip_sets *chip, const char *metric)
{
    const size_t last = strnlen(metric, RF_METRIC_NAME_BYTES) - 1; /* names begin alike */
    for (size_t i = 0; last < RF_METRIC_NAME_BYTES && i < chip->metrics.count; i++)
        if (chip->metrics.names[i][last] == metric[last] && !strcmp(chip->metrics.names[i], metric))
            return (int)i;
    return -1;
}

double rf_sets_value(const struct rf_chip_sets *chip, const double values[RF_MAX_METRICS],
                     const char *metric)
{
    const int position = rf_sets_position(chip, metric);
    return position < 0 ? RF_UNKNOWN : values[position];
}

void rf_findings_add(const struct rf_chip_sets *chip, struct rf_findings *findings, int set,
                     const double values[RF_MAX_METRICS])
{
    for (size_t i = 0; i < RF_MAX_METRICS; i++) {
        const bool is_given =
            i < chip->metrics.count && (chip->sets[set].metrics & RF_METRIC_BIT(i));
        if (!findings->covered || !rf_is_known(findings->values[i]))
            findings->values[i] = is_given ? values[i] : RF_UNKNOWN;
    }
    findings->covered |= set == RF_REPLAY_SET ? RF_SET_BIT(chip->set_count) - 1 : RF_SET_BIT(set);
}

bool rf_findings_join(const struct rf_chip_sets *chip, struct rf_findings *findings, int set,
                      const double values[RF_MAX_METRICS])
{
    const bool fits =
        findings->covered
            ? set == RF_SASS_SET ||
                  rf_durations_agree(rf_sets_value(chip, findings->values, RF_DURATION_METRIC),
                                     rf_sets_value(chip, values, RF_DURATION_METRIC))
            : set == RF_SURVEY_SET || set == RF_REPLAY_SET;
    if (fits)
        rf_findings_add(chip, findings, set, values);
    return fits;
}

double rf_pipe_busy_share(const struct rf_chip_sets *chip, const double values[RF_MAX_METRICS],
                          enum rf_pipe pipe)
{
    const struct rf_witness *witness = &rf_witnesses[pipe];
    if (!witness->metric)
        return RF_UNKNOWN;
    return rf_ratio(rf_sets_value(chip, values, witness->metric),
                    rf_sets_value(chip, values, witness->peak));
}

double rf_half_fma_tensor_cycles(double half_fmas)
{
    const double threads_per_warp = 32;
    const double cycles_per_instruction = 2;
    const double pipes_per_sm = 4;
    return half_fmas / threads_per_warp * cycles_per_instruction / pipes_per_sm;
}

struct rf_tensor_rest rf_tensor_rest(const struct rf_chip_sets *chip,
                                     const double values[RF_MAX_METRICS])
{
    const double sm_cycles = rf_sets_value(chip, values, RF_SM_CYCLES_METRIC);
    const double half_fmas =
        rf_sets_value(chip, values, "smsp__sass_thread_inst_executed_op_hfma_pred_on.sum");
    const double half_cycles =
        chip->half_fma_uses_tensor_pipe ? rf_half_fma_tensor_cycles(rf_known_or(half_fmas, 0)) : 0;
    double explained_cycles = 0;
    for (size_t i = 0; i < chip->metrics.count; i++)
        explained_cycles += rf_known_or(values[i], 0) * chip->tensor_cycles_per_op[i];

    const double busy = rf_pipe_busy_share(chip, values, RF_PIPE_TENSOR);
    const double most = busy - rf_ratio(explained_cycles, sm_cycles);
    const double rest = most - rf_ratio(half_cycles, sm_cycles);
    const double least = rf_is_known(half_fmas) ? idle_share_after_sass : RF_IDLE_TENSOR_SHARE;
    return (struct rf_tensor_rest){.share = rest < 0 ? 0 : rest,
                                   .most_share = most < 0 ? 0 : most,
                                   .matters = rest > busy / 10 && rest > least};
}

static int next_tensor_set(const struct rf_chip_sets *chip, rf_set_mask left, int likely)
{
    if (likely >= RF_FIRST_TENSOR_SET && (left & RF_SET_BIT(likely)))
        return likely;
    for (int set = RF_FIRST_TENSOR_SET; set < chip->set_count; set++)
        if (left & RF_SET_BIT(set))
            return set;
    return RF_NO_SET;
}

/* A kernel can be called far below every roof only once each vector pipe has been seen. */
static bool verdict_needs_sass(const struct rf_chip_sets *chip, const double *values, double busy)
{
    const double surely_tensor_bound = 0.4;
    return busy < surely_tensor_bound &&
           !rf_is_known(rf_pipe_busy_share(chip, values, RF_PIPE_FP32) +
                        rf_pipe_busy_share(chip, values, RF_PIPE_FP64));
}

int rf_set_owed(const struct rf_chip_sets *chip, const struct rf_findings *findings,
                rf_set_mask excluded, int likely)
{
    const rf_set_mask left = ~(findings->covered | excluded);
    if (!(findings->covered & RF_SET_BIT(RF_SURVEY_SET)))
        return left & RF_SET_BIT(RF_SURVEY_SET) ? RF_SURVEY_SET : RF_NO_SET;

    const double busy = rf_pipe_busy_share(chip, findings->values, RF_PIPE_TENSOR);
    const bool has_rest = rf_tensor_rest(chip, findings->values).matters;
    const int tensor_set = next_tensor_set(chip, left, likely);
    if (has_rest && tensor_set != RF_NO_SET)
        return tensor_set;
    /* A rest that no tensor set explains may be vector FP16, where that runs on the tensor pipe. */
    const bool wants_sass = !(busy >= RF_IDLE_TENSOR_SHARE) ||
                            (has_rest && chip->half_fma_uses_tensor_pipe) ||
                            verdict_needs_sass(chip, findings->values, busy);
    if (wants_sass && (left & RF_SET_BIT(RF_SASS_SET)))
        return RF_SASS_SET;
    /* With no witness, only the sets themselves can rule tensor work out. */
    return rf_is_known(busy) ? RF_NO_SET : tensor_set;
}

bool rf_set_has_answered(const struct rf_chip_sets *chip, int set,
                         const double values[RF_MAX_METRICS])
{
    for (size_t i = 0; set >= RF_FIRST_TENSOR_SET && i < chip->metrics.count; i++)
        if ((chip->sets[set].metrics & RF_METRIC_BIT(i)) &&
            values[i] * chip->tensor_cycles_per_op[i] > 0)
            return true;
    return false;
}

rf_set_mask rf_sets_for_paths(const struct rf_chip_sets *chip, rf_path_set paths)
{
    rf_set_mask sets = RF_SET_BIT(RF_SURVEY_SET);
    for (int set = 0; set < chip->set_count; set++)
        if (set != RF_REPLAY_SET && (chip->sets[set].paths & paths))
            sets |= RF_SET_BIT(set);
    return sets;
}
