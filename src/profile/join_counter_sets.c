/* Puts the counter sets that were taken on different launches of a group together. */
#include "profile/build_run.h"

/* Whether any launch of the group may be taken to be like its surveys. */
static bool is_steady(const struct rf_recorded_group *group)
{
    bool surveys_agree = group->surveys && group->key.kind == RF_GROUP_BY_ARGUMENTS;
    for (const struct rf_sample *a = group->surveys; a; a = a->next_survey)
        for (const struct rf_sample *b = a->next_survey; b; b = b->next_survey)
            surveys_agree &= rf_durations_agree(a->seconds, b->seconds);
    return surveys_agree && rf_group_has_usual_time(group);
}

static bool fits(const struct rf_recorded_group *group, const struct rf_sample *survey,
                 const struct rf_sample *further)
{
    if (further->sets == RF_SET_BIT(RF_SASS_SET))
        return is_steady(group);
    return rf_durations_agree(survey->seconds, further->seconds) &&
           (group->key.kind != RF_GROUP_POOL || rf_samples_agree(survey, further));
}

/* A counter that both have stays the survey's. Its list has room for all of its card's. */
static void join(struct rf_sample *survey, const struct rf_sample *further)
{
    struct rf_counters *counters = &survey->counters;
    for (size_t i = 0; i < further->counters.count && counters->count < RF_MAX_METRICS; i++)
        if (!rf_is_known(rf_counters_get(counters, further->counters.items[i].name)))
            counters->items[counters->count++] = further->counters.items[i];
    survey->sets |= further->sets;
}

void rf_recording_join_sets(struct rf_recording *r)
{
    RF_EACH (launch, r->counted, r->counted_count) {
        if (rf_set_is_survey(launch->of.set) || launch->sample_count == 0)
            continue;
        const struct rf_recorded_group *group = &r->groups[launch->of.group];
        for (struct rf_sample *survey = group->surveys; survey; survey = survey->next_survey)
            if (!(survey->sets & launch->samples->sets) &&
                rf_recording_has_same_model(r, survey->device, launch->of.device) &&
                fits(group, survey, launch->samples))
                join(survey, launch->samples);
    }
}

double rf_further_launch_s(const struct rf_recording *r, const struct rf_counted_launch *launch)
{
    const struct rf_recorded_group *group = &r->groups[launch->of.group];
    if (launch->sample_count > 0 && launch->of.set != RF_SASS_SET)
        return launch->samples->seconds;
    return group->surveys && is_steady(group) ? group->surveys->seconds : RF_UNKNOWN;
}
