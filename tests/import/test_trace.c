#include "import/trace/trace.h"
#include "run/merge.h"
#include "run/rank_order.h"
#include "run/scopes.h"
#include "support/support.h"

SUITE(trace);

enum { MAIN = 1, AUTOGRAD = 2, US = 1000 };

static struct rf_trace *trace;
static int64_t process;
static int64_t last_correlation;

static struct rf_host_interval at(int thread, int start_us, int end_us)
{
    trace = trace ? trace : rf_trace_new();
    return (struct rf_host_interval){process, thread, (int64_t)start_us * US, (int64_t)end_us * US};
}

static void span(struct rf_host_interval where, enum rf_scope_kind kind, const char *name,
                 int sequence)
{
    cr_assert(
        rf_trace_add_span(trace, &(struct rf_trace_span){where, kind, name, .sequence = sequence}));
}

#define RANGE(name, ...) span(at(__VA_ARGS__), RF_SCOPE_RANGE, name, -1)
#define MODULE(name, ...) span(at(__VA_ARGS__), RF_SCOPE_MODULE, name, -1)
#define OPERATOR(name, ...) span(at(__VA_ARGS__), RF_SCOPE_OPERATOR, name, -1)

/* With no name it is a copy, and with no thread it has no call. */
static void launch(const char *name, struct rf_host_interval call, int start_us, int end_us)
{
    const struct rf_trace_activity activity = {
        .what = name ? RF_RUNS_KERNEL : RF_COPIES_OR_FILLS,
        .process = process,
        .correlation = ++last_correlation,
        .device = (int)process,
        .start_ns = (int64_t)start_us * US,
        .end_ns = (int64_t)end_us * US,
        .name = name,
    };
    cr_assert(rf_trace_add_activity(trace, &activity));
    cr_assert(!call.thread || rf_trace_add_call(trace, call, last_correlation));
}

static struct rf_run *finish(void)
{
    struct rf_run *run = rf_run_new();
    struct rf_error err;
    cr_assert_eq(rf_trace_finish(trace, RF_TORCH_PROFILER, 0, run, &err), RF_OK, "%s", err.message);
    rf_trace_release(&trace);
    trace = NULL;
    return run;
}

static const char *path_of(const struct rf_run *run, int scope)
{
    char path[RF_SCOPE_PATH_BYTES];
    return text_of("%s", scope < 0 ? "" : rf_scope_path(run, scope, path));
}

static const char *scope_of(const struct rf_run *run, const char *kernel)
{
    RF_EACH (time, run->scope_times, run->scope_time_count)
        if (time->launches > 0 && strcmp(run->kernels[time->kernel].name, kernel) == 0)
            return path_of(run, time->scope);
    return "";
}

/* "KERNEL xCALLS" for each main kernel of the scope. */
static const char *calls_of(const struct rf_run *run, const char *path)
{
    const char *calls = "";
    RF_EACH (time, run->scope_times, run->scope_time_count)
        if (time->calls > 0 && strcmp(path_of(run, time->scope), path) == 0)
            calls = text_of("%s%s x%g;", calls, run->kernels[time->kernel].name, time->calls);
    return calls;
}

static const char *gaps_of(const struct rf_run *run)
{
    const char *gaps = "";
    RF_EACH (gap, run->gaps, run->gap_count)
        gaps = text_of("%s%d %s %.0f in '%s';", gaps, gap->process, rf_gap_cause_names[gap->cause],
                       gap->seconds * 1e6, path_of(run, gap->scope));
    return gaps;
}

Test(trace, a_kernel_belongs_to_where_it_was_launched_whenever_it_ran)
{
    OPERATOR("aten::addmm", MAIN, 12, 18);
    OPERATOR("aten::linear", MAIN, 10, 20);
    RANGE("ProfilerStep#2", MAIN, 50, 100);
    RANGE("ProfilerStep#1", MAIN, 0, 50);
    RANGE("on another thread", 9, 0, 100);
    launch("late", at(MAIN, 13, 14), 70, 80);
    launch("beside", at(MAIN, 19, 20), 80, 81);
    launch("bare", at(MAIN, 60, 61), 81, 82);
    launch("early", at(0, 0, 0), 1, 2);
    RF_AUTO(rf_run_release) struct rf_run *run = finish();
    cr_assert_str_eq(scope_of(run, "late"), "ProfilerStep#1 > aten::linear > aten::addmm");
    cr_assert_str_eq(scope_of(run, "beside"), "ProfilerStep#1 > aten::linear");
    cr_assert_str_eq(scope_of(run, "bare"), "ProfilerStep#2");
    cr_assert_str_eq(scope_of(run, "early"), "");
    cr_assert_eq(run->kernel_count, 4);
}

Test(trace, a_call_counts_once_with_its_matrix_kernel_and_not_at_all_without_a_kernel)
{
    for (int call = 0; call < 3; call++)
        OPERATOR("aten::mm", MAIN, 10 * call, 10 * call + 9);
    for (int call = 0; call < 2; call++) {
        launch("long_transpose", at(MAIN, 10 * call + 1, 10 * call + 2), 100 * call,
               100 * call + 50);
        launch("ampere_sgemm_32x32_nn", at(MAIN, 10 * call + 3, 10 * call + 4), 100 * call + 50,
               100 * call + 51);
    }
    launch(NULL, at(MAIN, 21, 22), 300, 301);
    RF_AUTO(rf_run_release) struct rf_run *run = finish();
    cr_assert_str_eq(calls_of(run, "aten::mm"), "ampere_sgemm_32x32_nn x2;");
}

Test(trace, whole_microseconds_may_put_an_end_just_past_its_parents)
{
    OPERATOR("outer", MAIN, 0, 10);
    OPERATOR("inner", MAIN, 5, 11);
    OPERATOR("next", MAIN, 11, 20);
    launch("a", at(MAIN, 6, 11), 20, 21);
    launch("b", at(MAIN, 11, 12), 21, 22);
    RF_AUTO(rf_run_release) struct rf_run *run = finish();
    cr_assert_str_eq(scope_of(run, "a"), "outer > inner");
    cr_assert_str_eq(scope_of(run, "b"), "next");
}

Test(trace, backward_goes_under_the_main_threads_range_and_its_forwards_module)
{
    RANGE("ProfilerStep#1", MAIN, 0, 100);
    MODULE("Net", MAIN, 1, 30);
    MODULE("View", MAIN, 2, 9);
    span(at(MAIN, 3, 8), RF_SCOPE_OPERATOR, "makes no node", 7);
    MODULE("Linear", MAIN, 10, 20);
    span(at(MAIN, 11, 19), RF_SCOPE_OPERATOR, "aten::mm", 7);
    RANGE("backward", MAIN, 40, 90);
    span(at(AUTOGRAD, 50, 60), RF_SCOPE_OPERATOR, "autograd::engine::evaluate_function: Mm", 7);
    span(at(AUTOGRAD, 61, 70), RF_SCOPE_OPERATOR, "autograd::engine::evaluate_function: Acc", -1);
    launch("gradient", at(AUTOGRAD, 51, 52), 52, 53);
    launch("sum", at(AUTOGRAD, 62, 63), 63, 64);
    RF_AUTO(rf_run_release) struct rf_run *run = finish();
    const char *top = "ProfilerStep#1 > backward > autograd (backward)";
    cr_assert_str_eq(scope_of(run, "gradient"),
                     text_of("%s > Net > Linear > autograd::engine::evaluate_function: Mm", top));
    cr_assert_str_eq(scope_of(run, "sum"),
                     text_of("%s > autograd::engine::evaluate_function: Acc", top));
}

Test(trace, a_users_numbered_ranges_are_steps_only_where_the_profiler_marks_none)
{
    for (int has_marks = 0; has_marks < 2; has_marks++) {
        RANGE(has_marks ? "ProfilerStep#0" : "epoch 0", MAIN, 0, 20);
        RANGE("Iteration 12", MAIN, 1, 10);
        launch("k", at(MAIN, 2, 3), 3, 4);
        RF_AUTO(rf_run_release) struct rf_run *run = finish();
        cr_assert_str_eq(scope_of(run, "k"),
                         has_marks ? "ProfilerStep#0 > Iteration 12" : "Iteration 12 > epoch 0");
    }
}

Test(trace, processes_may_share_correlations)
{
    for (process = 0; process < 2; process++) {
        last_correlation = 0;
        OPERATOR(process ? "second" : "first", MAIN, 0, 10);
        launch(process ? "b" : "a", at(MAIN, 1, 2), 3, 4);
    }
    RF_AUTO(rf_run_release) struct rf_run *run = finish();
    cr_assert_str_eq(scope_of(run, "a"), "first");
    cr_assert_str_eq(scope_of(run, "b"), "second");
}

static struct rf_run *starved_rank(int rank, const char *loader)
{
    RANGE("ProfilerStep#1", MAIN, 0, 20);
    RANGE("ProfilerStep#2", MAIN, 20, 200);
    RANGE(loader, MAIN, 21, 100);
    OPERATOR("aten::to", MAIN, 101, 110);
    RANGE("nccl:all_reduce", MAIN, 5, 8);
    launch("k", at(MAIN, 1, 2), 10, 20);
    launch("k", at(MAIN, 3, 4), 22, 30);
    launch("ncclKernel", at(MAIN, 6, 7), 25, 40);
    launch(NULL, at(MAIN, 102, 104), 105, 109);
    struct rf_run *run = finish();
    run->processes[0].rank = rank;
    run->processes[0].ranks = 2;
    return run;
}

Test(trace, a_gap_is_charged_to_where_the_host_spent_it_and_to_the_step_that_ended_it)
{
    RF_AUTO(rf_run_release) struct rf_run *run = starved_rank(0, "loader");
    cr_assert_str_eq(gaps_of(run),
                     "0 queued 2 in 'ProfilerStep#1';0 host-late 65 in 'ProfilerStep#2 > loader';");
    const struct rf_slice *s = run->slices;
    cr_assert_eq(run->slice_count, 2);
    cr_assert_str_eq(path_of(run, s[1].step), "ProfilerStep#2");
    const double found_s[] = {s[0].seconds,         s[0].kernels_s, s[0].exposed_communication_s,
                              s[0].communication_s, s[1].seconds,   s[1].copies_s};
    const double wanted_us[] = {30, 18, 10, 15, 69, 4};
    for (size_t i = 0; i < RF_COUNT(found_s); i++)
        assert_near(found_s[i] * 1e6, wanted_us[i], 1e-12);
}

Test(trace, ranks_merged_out_of_order_and_saved_keep_their_gaps_and_collectives)
{
    RF_AUTO(rf_run_release) struct rf_run *job = starved_rank(1, "slow disk");
    RF_AUTO(rf_run_release) struct rf_run *other = starved_rank(0, "loader");
    RF_AUTO(rf_run_release) struct rf_run *loaded = NULL;
    struct rf_error err;
    cr_assert_eq(rf_run_append(job, other, RF_EVERY_PROCESS, &err), RF_OK);
    cr_assert_eq(rf_run_save(job, "job.json", &err), RF_OK);
    assert_exit(shell(SOURCE_DIR "/tests/support/validate-run job.json"), 0);
    cr_assert_eq(rf_run_load("job.json", &loaded, &err), RF_OK, "%s", err.message);
    cr_assert_str_eq(
        gaps_of(loaded),
        "0 queued 2 in 'ProfilerStep#1';0 host-late 65 in 'ProfilerStep#2 > loader';"
        "1 queued 2 in 'ProfilerStep#1';1 host-late 65 in 'ProfilerStep#2 > slow disk';");
    cr_assert_eq(loaded->collective_count, 2);
    for (int rank = 0; rank < 2; rank++) {
        const struct rf_collective *c = &loaded->collectives[rank];
        cr_assert_eq(loaded->kernels[c->kernel].process, rank);
        cr_assert_str_eq(loaded->kernels[c->kernel].name, "ncclKernel");
        cr_assert_str_eq(c->name, "nccl:all_reduce");
        cr_assert_str_eq(path_of(loaded, c->scope), "ProfilerStep#1 > nccl:all_reduce");
        cr_assert_str_eq(path_of(loaded, loaded->slices[2 * rank + 1].step), "ProfilerStep#2");
    }
}

Test(trace, ranges_that_never_close_lose_no_kernel)
{
    enum { DEPTH = 5000 };
    for (int i = 0; i < DEPTH; i++) {
        RANGE(text_of("%0400d", i), MAIN, 2 * i, 4 * DEPTH);
        launch("k", at(MAIN, 2 * i, 2 * i + 1), 2 * i + 1, 2 * i + 2);
    }
    RF_AUTO(rf_run_release) struct rf_run *run = finish();
    double launches = 0;
    RF_EACH (time, run->scope_times, run->scope_time_count)
        launches += time->launches;
    cr_assert_eq(launches, DEPTH);
}

Test(trace, slices_and_gaps_agree_with_a_count_of_each_microsecond)
{
    enum { LENGTH_US = 400 };
    static const char *const names[] = {"k", "ncclKernel", NULL};
    for (unsigned round = 0, seed = 1; round < 200; round++) {
        char holders[LENGTH_US] = {0};
        int first_us = LENGTH_US;
        int last_us = 0;
        RANGE("ProfilerStep#1", MAIN, 50, 150);
        RANGE("ProfilerStep#2", MAIN, 150, 250);
        for (int i = 0; i < 20; i++) {
            const int holder = rand_r(&seed) % 3;
            const int call_us = rand_r(&seed) % 300;
            const int start_us = call_us + rand_r(&seed) % 50;
            const int end_us = start_us + rand_r(&seed) % 30;
            launch(names[holder], at(i % 5 ? MAIN : 0, call_us, call_us + 1), start_us, end_us);
            for (int us = start_us; us < end_us; us++)
                holders[us] = (char)(holders[us] | 1 << holder);
            first_us = start_us < first_us ? start_us : first_us;
            last_us = end_us > last_us ? end_us : last_us;
        }
        double left_us[4] = {0}; /* idle, kernels, exposed communication and copies */
        for (int us = first_us; us < last_us; us++)
            left_us[__builtin_ffs(holders[us])]++;
        RF_AUTO(rf_run_release) struct rf_run *run = finish();
        double wall_us = 0;
        RF_EACH (gap, run->gaps, run->gap_count)
            left_us[0] -= 1e6 * gap->seconds;
        RF_EACH (slice, run->slices, run->slice_count) {
            wall_us += 1e6 * slice->seconds;
            left_us[1] -= 1e6 * slice->kernels_s;
            left_us[2] -= 1e6 * slice->exposed_communication_s;
            left_us[3] -= 1e6 * slice->copies_s;
        }
        assert_near(wall_us, last_us - first_us, 1e-9);
        RF_EACH (left, left_us, RF_COUNT(left_us))
            cr_assert_lt(fabs(*left), 1e-6, "round %u, part %td: %g", round, left - left_us, *left);
    }
}
