/* The words of a diagnosis, and whether it is worth offering as a saving. */
#include "analysis/trace/diagnoses/subject.h"
#include "text/words.h"

const char *rf_judged_part(const struct rf_subject *s)
{
    return s->is_narrowed ? "in whole steps" : s->start_up_s > 0 ? "after start-up" : NULL;
}

struct rf_phrase rf_time_per_card(const struct rf_subject *s, double sum_s)
{
    return rf_phrase("%s%s", RF_TIME(sum_s / s->cards), s->cards > 1 ? " per card" : "");
}

struct rf_phrase rf_quoted(const char *name)
{
    char start[49];
    name += rf_starts_with(name, "void ") ? strlen("void ") : 0;
    RF_COPY(start, name);
    return rf_phrase("`%s%s`", start, name[strlen(start)] ? "..." : "");
}

void rf_add_evidence(struct rf_diagnosis *d, const char *format, ...)
{
    char sentence[sizeof d->evidence];
    RF_FORMAT_ARGUMENTS(sentence, format);
    sentence[0] = (char)toupper((unsigned char)sentence[0]);
    RF_APPEND(d->evidence, " ", sentence);
}

static double mean_step_s(const struct rf_steps *steps)
{
    double sum_s = 0;
    RF_EACH (step, steps->items, steps->count)
        sum_s += step->flaw == RF_STEP_IS_WHOLE ? step->per_card_s : 0;
    return rf_ratio(sum_s, (double)steps->whole_count);
}

bool rf_offer(struct rf_subject *s, const struct rf_diagnosis *d)
{
    const double bounding_share = 0.1;
    const double wall_s = s->all.wall_s / s->cards;
    const bool is_behind_host = !d->is_of_host && !d->outweighs_host && s->bounding_s > 0;
    const double before_s = wall_s - (is_behind_host ? s->bounding_s : 0);
    const double least_share = d->is_of_host ? RF_LEAST_HOST_SHARE : is_behind_host ? 0.03 : 0.02;
    if (!(d->saving_s > least_share * before_s))
        return false;
    const bool bounds = d->bounds && d->saving_s > bounding_share * wall_s;
    s->blames_host |= d->is_of_host;
    /* What does not depend on the host's keeping up goes before it, if it is larger. */
    const bool leads = !is_behind_host && s->bounding_s > 0 && d->saving_s > s->least_bounding_s;
    if (bounds && !leads)
        s->least_bounding_s = d->saving_s;
    s->bounding_s += bounds ? d->saving_s : 0;

    const char *caveat =
        is_behind_host ? "It pays in full only once the host keeps up." : d->caveat;
    char advice[512];
    RF_FORMAT(advice, "%s%s%s", d->remedy, caveat ? " " : "", caveat ? caveat : "");
    const double per_step = mean_step_s(s->found.steps) / wall_s;
    const double per_wall = rf_is_known(per_step) ? RF_UNKNOWN : 1;
    const struct rf_saving saving = {
        .kernel_id = RF_UNKNOWN,
        .kernel = d->title,
        .advice = advice,
        .saving_s = d->saving_s,
        .pct_of_time = rf_percent(d->saving_s, wall_s),
        .kind = d->kind,
        .comes_first = bounds || leads,
        .of_trace =
            &(struct rf_trace_saving){
                .evidence = d->evidence,
                .step_s = per_step * before_s,
                .step_after_s = per_step * (before_s - d->saving_s),
                .wall_s = per_wall * before_s,
                .wall_after_s = per_wall * (before_s - d->saving_s),
                .basis = rf_judged_part(s),
            },
    };
    rf_savings_keep(s->arena, &s->savings, saving);
    return true;
}
