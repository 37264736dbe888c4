#include "api/options/chosen_kernels.h"

#include "render/user_text.h"

enum { NAME_CHARACTERS = 40, MOST_NAMED = 3 };

enum rf_status rf_kernel_choice_check(const struct rf_request *request, struct rf_error *err)
{
    const struct rf_kernel_choice *choice = request->report.choice;
    if (!choice || choice->chosen.launches > 0)
        return RF_OK;
    const struct rf_suggested_kernel *first = choice->suggested;
    if (!first->name)
        return RF_FAIL(err, RF_ERR_INPUT, "--kernel has no kernels to choose from");
    char names[sizeof err->message] = "";
    RF_EACH (kernel, first, RF_SUGGESTED_KERNELS)
        if (kernel->name && kernel->likeness == first->likeness)
            RF_APPEND(names, ", ", rf_name_shorten(kernel->name, NAME_CHARACTERS).text);
    return RF_FAIL(err, RF_ERR_INPUT, "--kernel '%.80s' matches no kernel%s; %s %s%s",
                   choice->pattern,
                   strstr(first->name, choice->pattern) ? " as a regular expression" : "",
                   first->likeness > 0 ? "did you mean" : "those with the most time are", names,
                   first->likeness > 0 ? "?" : "");
}

static struct rf_phrase miss_phrase(const struct rf_gate_miss *miss, double least_pct)
{
    char details[64] = "";
    if (miss->outcome == RF_GATE_UNDER) /* a near miss must be under as printed too */
        RF_FORMAT(details, "%.*f%%", least_pct - miss->pct_of_roof < 0.1 ? 3 : 1,
                  miss->pct_of_roof);
    if (miss->measure == RF_MEASURE_LESS_WASTE)
        RF_APPEND(details, " ", "without its waste");
    if (miss->is_brief)
        RF_APPEND(details, ", ", rf_phrase("only %.2g%% of the time", miss->pct_of_time).text);
    return rf_phrase("%s%s%s%s", rf_name_shorten(miss->kernel, NAME_CHARACTERS).text,
                     *details ? " (" : "", details, *details ? ")" : "");
}

/* The first of those with the first one's outcome. */
static struct rf_shown name_misses(const struct rf_gate *gate)
{
    const size_t count = gate->counts[gate->misses[0].outcome];
    struct rf_shown names = {""};
    for (size_t i = 0; i < count && i < MOST_NAMED; i++)
        RF_APPEND(names.text, ", ", miss_phrase(&gate->misses[i], gate->least_pct).text);
    if (count > MOST_NAMED)
        RF_APPEND(names.text, " ", rf_phrase("and %zu more", count - MOST_NAMED).text);
    return names;
}

enum rf_status rf_gate_check(const struct rf_gate *gate, struct rf_error *err)
{
    if (gate->kernel_count == 0)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "the report has no kernel of a program, so --fail-under has nothing to "
                       "check");
    if (gate->miss_count == 0 && gate->incomplete)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "the run is incomplete, so it cannot pass --fail-under: %s",
                       gate->incomplete);
    if (gate->miss_count == 0)
        return RF_OK;
    bool has_brief = false;
    RF_EACH (miss, gate->misses, gate->miss_count)
        has_brief |= miss->is_brief;
    const char *hint = has_brief ? "; to leave helpers out, choose the kernels with --kernel" : "";
    const size_t unjudged = gate->counts[RF_GATE_UNJUDGED];
    if (gate->counts[RF_GATE_UNDER] == 0)
        return RF_FAIL(err, RF_ERR_INPUT, "--fail-under cannot judge %s: %s%s%s",
                       name_misses(gate).text, unjudged > 1 ? "for the first, " : "",
                       gate->misses[0].reason, hint);
    return RF_FAIL(err, RF_ERR_CHECK, "under %g%% of the roof: %s%s%s", gate->least_pct,
                   name_misses(gate).text,
                   unjudged > 0 ? rf_phrase("; %zu could not be judged", unjudged).text : "", hint);
}
