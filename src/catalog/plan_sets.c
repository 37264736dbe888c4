#include "catalog/plan_sets.h"

#include <string.h>

#include "base/json.h"
#include "catalog/spec.h"

struct builder {
    struct rf_chip_sets *chip;
    bool is_overfull;
};

static uint64_t metric_bit(struct builder *b, const char *metric)
{
    struct rf_metric_list *list = &b->chip->metrics;
    const int position = rf_sets_position(b->chip, metric);
    if (position >= 0)
        return RF_METRIC_BIT(position);
    b->is_overfull |= list->count == RF_MAX_METRICS;
    if (b->is_overfull)
        return 0;
    rf_format(list->names[list->count], RF_METRIC_NAME_BYTES, "%s", metric);
    return RF_METRIC_BIT(list->count++);
}

static uint64_t counter_bit(struct builder *b, const char *counter)
{
    return metric_bit(b, rf_phrase("%s.sum", counter).text);
}

static uint64_t counter_bits(struct builder *b, const json_t *counters)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < json_array_size(counters); i++)
        bits |= counter_bit(b, json_string_value(json_array_get(counters, i)));
    return bits;
}

static uint64_t witness_bits(struct builder *b, const json_t *witnesses)
{
    uint64_t bits = counter_bits(b, witnesses);
    RF_EACH (w, rf_witnesses, RF_PIPE_COUNT)
        if (w->metric && rf_sets_position(b->chip, w->metric) >= 0)
            bits |= metric_bit(b, w->peak);
    return bits;
}

static struct rf_counter_set set_named(const char *name, uint64_t metrics)
{
    struct rf_counter_set set = {.metrics = metrics};
    RF_COPY(set.name, name);
    return set;
}

static void add_hardware_sets(struct builder *b, const json_t *file)
{
    struct rf_chip_sets *chip = b->chip;
    const uint64_t core = counter_bits(b, json_object_get(file, "core"));
    const char *name;
    json_t *counters;
    chip->set_count = RF_FIRST_TENSOR_SET;
    json_object_foreach (json_object_get(file, "sets"), name, counters) {
        const struct rf_counter_set set = set_named(name, core | counter_bits(b, counters));
        if (strcmp(name, "survey") == 0)
            chip->sets[RF_SURVEY_SET] = set;
        else if (chip->set_count < RF_MAX_SETS)
            chip->sets[chip->set_count++] = set;
        else
            b->is_overfull = true;
    }
    chip->sets[RF_SURVEY_SET].metrics |= witness_bits(b, json_object_get(file, "witnesses"));
}

/* Where counters cannot tell paths apart, the fastest explains least of the pipe's time. */
static double cycles_per_op(const struct rf_plan *plan, rf_path_set paths)
{
    double fastest = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (paths & RF_PATH_BIT(path))
            fastest = fmax(fastest, plan->ops_per_sm_clock[path]);
    return fastest > 0 ? 1 / fastest : 0;
}

/* Vector counters make up the SASS set; tensor counters are in the file's sets. */
static void add_part(struct builder *b, const struct rf_plan *plan, const struct rf_part *part)
{
    struct rf_chip_sets *chip = b->chip;
    RF_EACH (t, part->sum.terms, part->sum.count) {
        const uint64_t bit = counter_bit(b, t->counter);
        if (!rf_path_is_tensor(__builtin_ctz(part->paths)))
            chip->sets[RF_SASS_SET].metrics |= bit;
        else if (bit)
            chip->tensor_cycles_per_op[__builtin_ctzll(bit)] =
                t->weight * cycles_per_op(plan, part->paths);
        for (int set = 0; set < chip->set_count; set++)
            if (set == RF_REPLAY_SET || (chip->sets[set].metrics & bit))
                chip->sets[set].paths |= part->paths;
    }
}

static enum rf_status read_rates(struct rf_plan *plan, const json_t *file, struct rf_error *err)
{
    const char *key = json_object_get(file, "rates_like") ? "rates_like" : "compute_capability";
    struct rf_device device = rf_device_unknown();
    RF_COPY(device.compute_capability, rf_json_get_text(file, key));
    struct rf_spec spec;
    RF_TRY(rf_spec_from_architecture(&device, &spec, err));
    const json_t *own = json_object_get(file, "ops_per_sm_clock");
    for (int path = 0; path < RF_PATH_COUNT; path++)
        plan->ops_per_sm_clock[path] =
            rf_known_or(rf_json_get_number(own, rf_paths[path].name), spec.ops_per_sm_clock[path]);
    return RF_OK;
}

enum rf_status rf_plan_read_sets(struct rf_plan *plan, const json_t *file, struct rf_error *err)
{
    RF_TRY(read_rates(plan, file, err));
    struct rf_chip_sets *chip = &plan->sets;
    const json_t *chips = json_object_get(file, "chips");
    for (size_t i = 0; i < json_array_size(chips); i++)
        RF_APPEND(chip->chips, " ", json_string_value(json_array_get(chips, i)));
    chip->half_fma_uses_tensor_pipe =
        json_is_true(json_object_get(file, "half_fma_uses_tensor_pipe"));

    struct builder b = {chip, false};
    add_hardware_sets(&b, file);
    chip->sets[RF_SASS_SET] = set_named("sass", metric_bit(&b, RF_INSTRUMENTED_METRIC));
    chip->sets[RF_REPLAY_SET] = set_named("replay", UINT64_MAX);
    RF_EACH (f, plan->families, plan->family_count)
        for (size_t i = 0; i < f->part_count; i++)
            add_part(&b, plan, &f->parts[i]);
    metric_bit(&b, RF_BLOCKS_METRIC);
    metric_bit(&b, RF_WARPS_METRIC);
    if (b.is_overfull)
        return RF_FAIL(err, RF_ERR_SYSTEM, "built-in counter plan %s: too many sets or metrics",
                       plan->name);
    return RF_OK;
}
