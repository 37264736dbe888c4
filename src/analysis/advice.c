#include "analysis/advice.h"

const char *const rf_advice_names[RF_ADVICE_KIND_COUNT] = {
    NULL,   "launch-bound", "too-few-blocks", "raise-batch", "reuse",   "tensor-path",
    "fuse", "tune",         "none",           "idle",        "overlap", "copies"};

/* What well-tuned kernels reach, in percent of the datasheet's peak. Earlier rows win, since an
 * attention or convolution kernel may have "gemm" in its name. */
static const struct family {
    const char *name;
    const char *marks[7];
    double least_pct;
    double most_pct;
    bool gains_from_batching;
} families[] = {
    {"Attention kernels", {"attention", "attn", "flash", "fmha", "sdpa"}, 30, 70, false},
    {"Convolutions", {"conv2d", "conv3d", "convol", "fprop", "dgrad", "wgrad"}, 50, 80, false},
    {"GEMMs", {"gemm", "matmul", "nvjet", "xmma"}, 70, 95, true},
};

static const double near_roof_pct = 85;

struct subject {
    const struct rf_group *group;
    const struct rf_group *previous; /* or NULL */
    const struct rf_roofs *roofs;
    struct rf_verdict verdict;
    const struct family *family; /* by its name; may be NULL */
    enum rf_path path;
    double seconds;
    double launch_s;
    double ops;
    double compute_s; /* at the roofs, like the next */
    double dram_s;
    double pct_of_roof;
    double pct_of_peak;
};

static const struct family *family_of(const char *name)
{
    /* strcasestr is far slower than strstr, so it is left the names that do not fit. */
    char lower[1024] = "";
    const bool fits = strlen(name) < sizeof lower;
    for (size_t i = 0; fits && name[i]; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    for (size_t i = 0; i < RF_COUNT(families); i++)
        for (const char *const *mark = families[i].marks; *mark; mark++)
            if (fits ? strstr(lower, *mark) : strcasestr(name, *mark))
                return &families[i];
    return NULL;
}

static struct subject subject_of(const struct rf_group *group, const struct rf_group *previous,
                                 const struct rf_roofs *roofs)
{
    struct subject s = {group, previous, roofs, .verdict = group->verdict};
    s.family = family_of(group->kernel->name);
    s.path = s.verdict.main_path;
    s.seconds = group->seconds;
    s.launch_s = group->seconds / group->launches;
    s.dram_s = rf_group_bytes(group, RF_DRAM, NULL) / roofs->bytes[RF_DRAM].per_s;
    s.pct_of_roof = 100 * s.verdict.floor_s / s.seconds;
    if (s.path != RF_NO_PATH) {
        const enum rf_path judged = rf_judged_path(group, roofs, s.path);
        s.ops = rf_group_ops(group, s.path, NULL);
        s.compute_s = s.ops / roofs->ops[judged].per_s;
        s.pct_of_peak = 100 * s.ops / s.seconds / roofs->spec.peak_ops_per_s[judged];
    }
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        s.compute_s = fmax(s.compute_s, group->counted.busy_s[pipe]);
    return s;
}

static bool uses_tensor_cores(const struct rf_group *group)
{
    const enum rf_path path = group->verdict.main_path;
    return (path != RF_NO_PATH && rf_path_is_tensor(path)) ||
           group->counted.tensor == RF_TENSOR_UNCOUNTED;
}

/* If its floor fell to this, and it stayed as far from its floor as it is. */
static double saving_at_floor(const struct subject *s, double floor_s)
{
    return s->seconds * (1 - floor_s / s->verdict.floor_s);
}

/* The bands are for kernels with enough reuse to be limited by arithmetic. */
static bool has_band(const struct subject *s)
{
    return s->family && s->group->counted.tensor != RF_TENSOR_UNCOUNTED &&
           s->compute_s >= s->dram_s && s->pct_of_peak > 0;
}

#define SAY(out, ...) rf_format(out, sizeof((struct rf_advice *)0)->text, __VA_ARGS__)

/* Each rule returns what it could save, or 0 where it does not apply. */

static double launch_bound(const struct subject *s, char *out)
{
    if (s->launch_s > 10e-6 || s->verdict.bound != RF_BOUND_NONE)
        return 0;
    SAY(out,
        "It is launch-bound: a launch takes %.1f us, and has %.2g us of work. Give each launch "
        "more work, or merge it into another kernel.",
        1e6 * s->launch_s, 1e6 * s->verdict.floor_s / s->group->launches);
    return s->verdict.headroom_s;
}

static double blocks_of(const char *grid)
{
    double blocks = grid ? 1 : RF_UNKNOWN;
    for (char *end; grid && *grid; grid = end + (*end != '\0'))
        blocks *= (double)strtoul(grid, &end, 10);
    return blocks;
}

static double too_few_blocks(const struct subject *s, char *out)
{
    const double blocks = blocks_of(s->group->kernel->grid);
    const double share = blocks / s->roofs->spec.sms;
    if (!(share > 0 && share < 0.8) || s->pct_of_roof >= near_roof_pct)
        return 0;
    SAY(out,
        "It has too few blocks: %.0f, for %.0f SMs. Use smaller tiles, or split its longest "
        "dimension.",
        blocks, s->roofs->spec.sms);
    return fmin(s->verdict.headroom_s, s->seconds * (1 - share));
}

static double raise_batch(const struct subject *s, char *out)
{
    const bool is_product =
        s->family ? s->family->gains_from_batching : uses_tensor_cores(s->group);
    if (!is_product || s->verdict.bound != RF_BOUND_DRAM ||
        !(s->dram_s > 1.5 * s->compute_s && s->ops > 0))
        return 0;
    SAY(out,
        "It waits for DRAM, and needs %.3g times its intensity to reach the ridge. Raise the "
        "batch: while it mostly reads weights, more rows take little longer.",
        s->dram_s / s->compute_s);
    return saving_at_floor(s, s->compute_s);
}

static double reuse(const struct subject *s, char *out)
{
    const enum rf_level level = s->verdict.bound == RF_BOUND_L1 ? RF_L1 : RF_L2;
    const double rereads =
        s->group->counted.work.bytes[level] / rf_group_bytes(s->group, RF_DRAM, NULL);
    if (!(s->verdict.bound == RF_BOUND_L1 || s->verdict.bound == RF_BOUND_L2) ||
        !(rereads >= 2 && isfinite(rereads)))
        return 0;
    SAY(out,
        "It is bound by %s, where it moves %.3g bytes for each one from DRAM. Reuse them through "
        "shared memory or registers.",
        level == RF_L1 ? "L1" : "L2", rereads);
    return saving_at_floor(s, fmax(s->compute_s, s->dram_s));
}

static double tensor_path(const struct subject *s, char *out)
{
    const enum rf_path tensor = s->path == RF_FP64_VECTOR ? RF_FP64_TENSOR : RF_TF32_TENSOR;
    const double tensor_s = s->ops / s->roofs->ops[tensor].per_s;
    if ((s->path != RF_FP64_VECTOR && s->path != RF_FP32_VECTOR) ||
        s->verdict.bound != RF_BOUND_COMPUTE || uses_tensor_cores(s->group) ||
        !(tensor_s < 0.9 * s->compute_s))
        return 0;
    SAY(out,
        "It is bound by %s. If it multiplies matrices, move it to %s, whose roof is %.1f times as "
        "high%s.",
        rf_paths[s->path].name, rf_paths[tensor].name, s->compute_s / tensor_s,
        tensor == RF_TF32_TENSOR ? "; TF32 keeps 10 bits of each input's mantissa" : "");
    return saving_at_floor(s, fmax(tensor_s, s->dram_s));
}

static bool is_small_and_memory_bound(const struct rf_group *group)
{
    return (group->verdict.bound == RF_BOUND_DRAM || group->verdict.bound == RF_BOUND_L2) &&
           !uses_tensor_cores(group) && group->seconds / group->launches < 1e-3 &&
           !family_of(group->kernel->name);
}

/* A fused kernel takes at least as long as the longer of the two. */
static double fuse(const struct subject *s, char *out)
{
    const struct rf_group *previous = s->previous;
    if (!previous || !is_small_and_memory_bound(s->group) || !is_small_and_memory_bound(previous) ||
        strcmp(s->group->kernel->name, previous->kernel->name) == 0)
        return 0;
    SAY(out,
        "It and kernel %.0f, launched before it, are both short and memory-bound. If one feeds the "
        "other, fuse them, so that the data between them stays on the chip.",
        previous->kernel->id);
    return fmin(s->launch_s, previous->seconds / previous->launches) *
           fmin(s->group->launches, previous->launches);
}

/* Where no rule knows better, what is left is the distance to the roof, or to the usual best. */
static double tune(const struct subject *s, char *out)
{
    if (has_band(s)) {
        const bool is_low = s->pct_of_peak < s->family->least_pct;
        SAY(out, "%s",
            is_low ? "Try other tile sizes, aligned dimensions, or a library's kernel."
                   : "It is as fast as is usual, so gains will be hard to find.");
        return fmin(s->verdict.headroom_s, s->seconds * (1 - s->pct_of_peak / s->family->most_pct));
    }
    const char *step = "Check that its accesses are coalesced and wide, with many in flight.";
    if (s->verdict.bound == RF_BOUND_NONE)
        step = "Look at occupancy, dependent loads and synchronisation.";
    else if (s->verdict.bound == RF_BOUND_COMPUTE)
        step = "Look for stalls, and for instructions that do no arithmetic.";
    const bool is_near_roof = s->pct_of_roof >= near_roof_pct;
    SAY(out, "It reaches %.0f%% of its roof. %s", s->pct_of_roof,
        is_near_roof ? "Only less work would make it much faster." : step);
    return is_near_roof ? 0 : s->verdict.headroom_s;
}

static double (*const rules[])(const struct subject *s, char *out) = {
    [RF_ADVICE_LAUNCH_BOUND] = launch_bound, [RF_ADVICE_TOO_FEW_BLOCKS] = too_few_blocks,
    [RF_ADVICE_RAISE_BATCH] = raise_batch,   [RF_ADVICE_REUSE] = reuse,
    [RF_ADVICE_TENSOR_PATH] = tensor_path,   [RF_ADVICE_FUSE] = fuse,
};

struct rf_advice rf_advise(const struct rf_group *group, const struct rf_group *previous,
                           const struct rf_roofs *roofs)
{
    const double least_share = 0.05;
    const struct subject s = subject_of(group, previous, roofs);
    struct rf_advice best = {.saving_s = least_share * s.seconds};
    if (!s.verdict.bound || s.pct_of_roof > 110)
        return best;
    for (enum rf_advice_kind kind = RF_ADVICE_LAUNCH_BOUND; kind < RF_COUNT(rules); kind++) {
        struct rf_advice candidate = {.kind = kind};
        candidate.saving_s = rules[kind](&s, candidate.text);
        if (candidate.saving_s > best.saving_s)
            best = candidate;
    }
    if (!best.kind) {
        const double saving_s = tune(&s, best.text);
        best.kind = saving_s > best.saving_s ? RF_ADVICE_TUNE : RF_ADVICE_REMARK;
        best.saving_s = saving_s > best.saving_s ? saving_s : RF_UNKNOWN;
    }
    if (has_band(&s))
        RF_APPEND(best.text, " ",
                  rf_phrase("%s usually reach %.0f to %.0f%% of peak; this has %.0f%%.",
                            s.family->name, s.family->least_pct, s.family->most_pct, s.pct_of_peak)
                      .text);
    return best;
}
