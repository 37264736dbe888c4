#include "analysis/trace/diagnoses/subject.h"

#include "analysis/trace/breakdown.h"
#include "analysis/trace/gaps.h"
#include "base/hash_table.h"
#include "run/data_loading.h"
#include "run/scopes.h"

#define PYTORCHS "at::native|2at6native|softmax_warp_|cudnn::bn_|batchnorm_"

bool rf_name_has(const char *name, const char *marks)
{
    const size_t size = name ? strlen(name) : 0;
    while (name && *marks) {
        const size_t length = strcspn(marks, "|");
        if (memmem(name, size, marks, length))
            return true;
        marks += length + (marks[length] == '|');
    }
    return false;
}

static unsigned own_settings(const struct rf_subject *s, const struct rf_scope *scope)
{
    static const struct {
        enum rf_setting setting;
        const char *marks;
    } rows[] = {
        {RF_IN_TRANSFER, "aten::_to_copy|aten::copy_"},
        {RF_IN_OPTIMIZER, "Optimizer.step"},
        {RF_IN_COMPILED, "Torch-Compiled Region|CompiledFunction|CompiledFxGraph"},
        {RF_IN_MATH_ATTENTION, "_scaled_dot_product_attention_math"},
    };
    unsigned settings = rf_synchronises(scope) ? RF_IN_SYNCHRONISING : 0;
    settings |= scope->name && rf_is_named_for_loading(scope->name) ? RF_IN_LOADER : 0;
    if (s->start_up_s > 0 && rf_name_has(scope->name, RF_BEFORE_KERNELS))
        settings |= RF_IS_LEFT_OUT;
    RF_EACH (row, rows, RF_COUNT(rows))
        settings |= rf_name_has(scope->name, row->marks) ? row->setting : 0;
    return settings;
}

unsigned rf_settings_of(const struct rf_subject *s, int scope)
{
    return scope >= 0 ? s->settings[scope] : s->is_narrowed ? RF_IS_LEFT_OUT : 0;
}

static void find_settings(struct rf_subject *s)
{
    struct known {
        UT_hash_handle hh;
        bool is_found;
        unsigned settings;
    } *by_name = NULL; /* every step repeats the same few */
    for (size_t i = 0; i < s->run->scope_count; i++) {
        const struct rf_scope *scope = &s->run->scopes[i];
        const intptr_t key[] = {(intptr_t)scope->name, scope->kind};
        struct known *own = RF_ITEM_FOR(s->arena, by_name, key, sizeof key);
        if (!own)
            break;
        own->settings = own->is_found ? own->settings : own_settings(s, scope);
        own->is_found = true;
        const struct rf_step *step = s->found.steps->of_scope[i];
        s->settings[i] = own->settings | rf_settings_of(s, scope->parent);
        if (step && step->flaw == RF_STEP_IS_WHOLE)
            s->settings[i] &= ~(unsigned)RF_IS_LEFT_OUT;
    }
    HASH_CLEAR(hh, by_name);
}

static void add_slice(struct rf_card_time *time, const struct rf_slice *slice)
{
    time->wall_s += slice->seconds;
    time->running_s += slice->kernels_s;
    time->exposed_s += slice->exposed_communication_s;
    time->copies_s += slice->copies_s;
    time->idle_s = fmax(time->wall_s - time->running_s - time->exposed_s - time->copies_s, 0);
}

static void add_up_card_time(struct rf_subject *s)
{
    RF_EACH (slice, s->run->slices, s->run->slice_count) {
        const int lane = rf_lane_of(s->found.lanes, slice->process, slice->device);
        if (lane < 0 || (s->start_up_s > 0 && rf_is_start_up(slice)) ||
            (rf_settings_of(s, slice->step) & RF_IS_LEFT_OUT))
            continue;
        add_slice(&s->by_lane[lane], slice);
        add_slice(&s->all, slice);
    }
    RF_EACH (gap, s->run->gaps, s->run->gap_count) {
        const int lane = rf_lane_of(s->found.lanes, gap->process, gap->device);
        if (lane >= 0 && gap->cause == RF_HOST_LATE &&
            !(rf_settings_of(s, gap->scope) & RF_IS_LEFT_OUT))
            s->by_lane[lane].late_s += gap->seconds;
    }
    double longest_s = 0;
    RF_EACH (time, s->by_lane, s->found.lanes->count) {
        time->late_s = fmin(time->late_s, time->idle_s);
        s->all.late_s += time->late_s;
        longest_s = fmax(longest_s, time->wall_s);
    }
    /* A card that a process only touched would halve every figure. */
    RF_EACH (time, s->by_lane, s->found.lanes->count)
        s->cards += time->wall_s > 0.1 * longest_s;
}

static void list_suspects(struct rf_subject *s)
{
    const struct rf_run_work *work = s->found.work;
    for (size_t i = 0; i < s->run->kernel_count; i++) {
        const struct rf_kernel_work *own = &work->kernels[i];
        const double held_s = own->sum.seconds - own->sum.ceded_s;
        s->suspects[i] = (struct rf_suspect){
            s->run->kernels[i].name,
            &s->run->credits[i],
            &work->operators[own->operator_row],
            &s->found.roofs[s->run->kernels[i].device],
            own->kind,
            rf_name_has(s->run->kernels[i].name, PYTORCHS),
            .seconds = s->is_narrowed ? 0 : held_s,
            .peak_share = rf_known_or(rf_ratio(own->sum.peak_s, held_s), 0),
        };
    }
    RF_EACH (time, s->run->scope_times, s->run->scope_time_count) {
        struct rf_suspect *suspect = &s->suspects[time->kernel];
        suspect->settings |= s->settings[time->scope];
        if (s->is_narrowed && !(s->settings[time->scope] & RF_IS_LEFT_OUT))
            suspect->seconds += time->seconds - rf_work_of_scope_time(work, time).ceded_s;
    }
    for (size_t i = 0; i < s->run->kernel_count; i++)
        if (s->run->kernels[i].role == RF_COMPUTES && s->suspects[i].seconds > 0)
            s->suspects[s->suspect_count++] = s->suspects[i];
}

/* A process counts a graph's replay as one launch, however many kernels it ran. */
static void find_modes(struct rf_subject *s)
{
    double fusable_s = 0;
    double inductors_s = 0;
    double graphs_s = 0;
    RF_EACH (k, s->suspects, s->suspect_count) {
        s->kernels_s += k->seconds;
        fusable_s += rf_is_matrix_work(k->kind) ? 0 : k->seconds;
        inductors_s += rf_is_inductors(k->name) ? k->seconds : 0;
        graphs_s += rf_is_whole_graph(k->name) ? k->seconds : 0;
    }
    double kernels = 0;
    double calls = 0;
    RF_EACH (k, s->run->kernels, s->run->kernel_count)
        kernels += k->launches;
    RF_EACH (process, s->run->processes, s->run->process_count)
        calls += process->launches;
    s->is_compiled = inductors_s > 0.1 * fusable_s;
    s->is_in_graphs = graphs_s > 0.2 * s->kernels_s || calls < 0.8 * kernels;
}

/* However short it is, it lacks a part of a step, and would skew the shares of the others. */
static bool has_cut_step(const struct rf_steps *steps)
{
    RF_EACH (step, steps->items, steps->count)
        if (step->flaw == RF_STEP_IS_CUT)
            return true;
    return false;
}

bool rf_subject_fill(struct rf_subject *s)
{
    const struct rf_steps *steps = s->found.steps;
    s->run = s->found.work->run;
    s->is_narrowed =
        steps->whole_count > 0 && (steps->whole_s < 0.9 * steps->wall_s || has_cut_step(steps));
    s->start_up_s = rf_start_up_s(s->run);
    s->settings = rf_arena_alloc(s->arena, s->run->scope_count * sizeof *s->settings);
    s->suspects = rf_arena_alloc(s->arena, s->run->kernel_count * sizeof *s->suspects);
    s->by_lane = rf_arena_alloc(s->arena, s->found.lanes->count * sizeof *s->by_lane);
    if (s->arena->exhausted)
        return false;
    find_settings(s);
    add_up_card_time(s);
    list_suspects(s);
    find_modes(s);
    return true;
}
