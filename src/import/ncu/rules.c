#include "import/ncu/rules.h"

static const struct excess {
    const char *words; /* "... 360 excessive sectors (74% of the total 488 sectors)" */
    const char *total;
    const char *ideal;
} excesses[] = {
    {"uncoalesced global accesses resulting in a total of ", "memory_l2_theoretical_sectors_global",
     "memory_l2_theoretical_sectors_global_ideal"},
    {"uncoalesced shared accesses resulting in a total of ", "memory_l1_wavefronts_shared",
     "memory_l1_wavefronts_shared_ideal"},
};

/* By the first word of its name. */
static const struct pipe {
    const char *name;
    const char *counter;
} pipes[] = {
    {"Tensor", "sm__pipe_tensor_cycles_active"}, {"TC ", "sm__pipe_tensor_cycles_active"},
    {"FMA", "sm__pipe_fma_cycles_active"},       {"ALU", "sm__pipe_alu_cycles_active"},
    {"FP64", "sm__pipe_fp64_cycles_active"},     {"XU", "sm__inst_executed_pipe_xu"},
};

static const char *after(const char *text, const char *words)
{
    const char *found = text ? strstr(text, words) : NULL;
    return found ? found + strlen(words) : NULL;
}

/* Rules write their numbers in one way, whatever the locale. */
static double number_at(const char *text)
{
    if (!text || !isdigit((unsigned char)*text))
        return RF_UNKNOWN;
    char *end;
    const double value = strtod(text, &end);
    return isfinite(value) && (*end == ' ' || *end == '%') ? value : RF_UNKNOWN;
}

static enum rf_status record(struct rf_launches *launches, const char *name, double value)
{
    return rf_launches_record_value(launches, rf_metrics_find(&launches->metrics, name, ""), value);
}

static enum rf_status read_busiest_pipe(struct rf_launches *launches, const char *text)
{
    const char *share = after(text, " is the highest-utilized pipeline (");
    const double pct = number_at(share);
    if (!rf_is_known(pct))
        return RF_OK;
    const char *part = after(share, "dominated by its ");
    const char *name = part ? part : text;
    const char *cycles = strstr(share, ") based on elapsed cycles") ? "elapsed" : "active";
    RF_EACH (pipe, pipes, RF_COUNT(pipes)) {
        const char *found = strstr(name, pipe->name);
        if (found && (part ? found == part : found < share))
            return record(launches,
                          rf_phrase("%s.avg.pct_of_peak_sustained_%s", pipe->counter, cycles).text,
                          pct);
    }
    return RF_OK;
}

enum rf_status rf_ncu_rule_read(struct rf_launches *launches, const char *text)
{
    RF_EACH (e, excesses, RF_COUNT(excesses)) {
        const char *figures = after(text, e->words);
        const double total = number_at(after(figures, "of the total "));
        const double ideal = total - number_at(figures);
        if (ideal > 0) {
            RF_TRY(record(launches, e->total, total));
            RF_TRY(record(launches, e->ideal, ideal));
        }
    }
    return read_busiest_pipe(launches, text);
}
