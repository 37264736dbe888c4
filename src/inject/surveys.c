/* What the counts of a group have found so far, and which set it is still owed. */
#include "inject/count_policy.h"

enum { MOST_MISSES = 4 }; /* since a group's last survey */

struct rf_survey {
    const struct rf_chip_sets *chip;
    uint32_t device;
    struct rf_findings findings;
};

static struct rf_counters counters_of(const struct rf_survey *survey,
                                      struct rf_counter items[RF_MAX_METRICS])
{
    const struct rf_metric_list *metrics = &survey->chip->metrics;
    for (size_t i = 0; i < metrics->count; i++)
        items[i] = (struct rf_counter){metrics->names[i], survey->findings.values[i]};
    return (struct rf_counters){items, metrics->count};
}

static bool are_alike(const struct rf_survey *a, const struct rf_survey *b)
{
    struct rf_counter items[2][RF_MAX_METRICS];
    const struct rf_counters first = counters_of(a, items[0]);
    const struct rf_counters second = counters_of(b, items[1]);
    return rf_durations_agree(rf_counters_get(&first, RF_DURATION_METRIC),
                              rf_counters_get(&second, RF_DURATION_METRIC)) &&
           rf_work_agrees(&first, 1, &second, 1);
}

static void compare_with_shape(struct rf_launch_group *group, const struct rf_survey *survey)
{
    struct rf_shape *shape = group->shape;
    if (!shape->first_survey)
        shape->first_survey = survey;
    shape->has_unlike_surveys |= !are_alike(shape->first_survey, survey);
    shape->surveyed_groups += group->counts == 0;
}

/* One SASS count serves all of a group's surveys, or none. */
static void inherit_sass(struct rf_survey *survey, const struct rf_survey *earlier)
{
    if (earlier && earlier->chip == survey->chip &&
        (earlier->findings.covered & RF_SET_BIT(RF_SASS_SET)))
        rf_findings_add(survey->chip, &survey->findings, RF_SASS_SET, earlier->findings.values);
}

static void add_survey(struct rf_launch_group *group, const struct rf_count_result *count)
{
    struct rf_survey *survey = calloc(1, sizeof *survey);
    if (survey) {
        *survey = (struct rf_survey){.chip = count->chip, .device = count->device};
        rf_findings_join(count->chip, &survey->findings, count->set, count->values);
        compare_with_shape(group, survey);
        inherit_sass(survey, group->counts > 0 ? group->surveys[group->counts - 1] : NULL);
    }
    group->surveys[group->counts] = survey;
    group->counted_s[group->counts++] = count->seconds;
    group->misses = 0;
}

void rf_surveys_add(struct rf_launch_group *group, const struct rf_count_result *count)
{
    if (rf_set_is_survey(count->set)) {
        add_survey(group, count);
        return;
    }
    bool has_joined = false;
    for (unsigned i = 0; i < group->counts; i++) {
        struct rf_survey *survey = group->surveys[i];
        if (survey && survey->chip == count->chip &&
            !(survey->findings.covered & RF_SET_BIT(count->set)))
            has_joined |=
                rf_findings_join(count->chip, &survey->findings, count->set, count->values);
    }
    group->misses += !has_joined;
    if (rf_set_has_answered(count->chip, count->set, count->values))
        group->shape->name->likely_set = count->set;
}

/* The SASS set has no duration by which to tell which launches it stands for. */
static bool can_take_sass(const struct rf_launch_group *group)
{
    bool agree = group->key.kind == RF_GROUP_BY_ARGUMENTS;
    for (unsigned i = 1; i < group->counts; i++)
        for (unsigned k = 0; k < i; k++)
            agree &= rf_durations_agree(group->counted_s[i], group->counted_s[k]);
    return agree;
}

int rf_surveys_owed(const struct rf_launch_group *group, uint32_t device, rf_set_mask excluded)
{
    excluded |= group->failed_sets | (can_take_sass(group) ? 0 : RF_SET_BIT(RF_SASS_SET));
    int set = RF_NO_SET;
    /* The latest first: a group's first launch is cold, and may be like no other. */
    for (unsigned i = group->counts; i-- > 0 && set == RF_NO_SET && group->misses < MOST_MISSES;) {
        const struct rf_survey *survey = group->surveys[i];
        if (survey && survey->device == device)
            set = rf_set_owed(survey->chip, &survey->findings, excluded,
                              group->shape->name->likely_set);
    }
    return set;
}
