#include "analysis/made_run.h"
#include "analysis/trace/folded_tree.h"
#include "analysis/trace/gaps.h"
#include "analysis/trace/steps.h"
#include "support/support.h"

SUITE(steps_and_gaps);

static int place(struct rf_run *run, int parent, enum rf_scope_kind kind, const char *name,
                 const char *shapes)
{
    struct rf_error err;
    struct rf_scope scope = rf_scope_of(parent, kind, name);
    scope.shapes = shapes;
    int position;
    cr_assert_eq(rf_run_place_scope(run, scope, &position, &err), RF_OK);
    return position;
}

static int add_step(struct rf_run *run, int number)
{
    const int step = place(run, -1, RF_SCOPE_STEP, text_of("ProfilerStep#%d", number), NULL);
    run->scopes[step].start_unix_s = 100 * number;
    run->scopes[step].seconds = 7;
    return step;
}

/* Half of its time is kernels, and a tenth is exposed communication. */
static void work_in(struct rf_run *run, int step, int process, double launches, double seconds)
{
    struct rf_kernel *k = timed_kernel(run, "gemm", seconds / 2);
    k->launches = launches;
    if (step >= 0)
        *rf_run_add_scope_time(run) =
            (struct rf_scope_time){(int)k->id, place(run, step, RF_SCOPE_RANGE, "forward", NULL),
                                   launches, seconds / 2, 1};
    *rf_run_add_slice(run) = (struct rf_slice){.process = process,
                                               .step = step,
                                               .seconds = seconds,
                                               .kernels_s = seconds / 2,
                                               .exposed_communication_s = seconds / 10};
}

static struct rf_steps steps_of(struct rf_run *run)
{
    struct rf_error err;
    struct rf_groups groups;
    struct rf_run_work work;
    struct rf_steps steps;
    const struct rf_roofs roofs = {.spec = rf_spec_unknown()};
    cr_assert_eq(rf_groups_build(run, true, &groups, &err), RF_OK);
    rf_groups_judge(&groups, 0, &roofs);
    cr_assert_eq(rf_run_work_find(&groups, &roofs, &run->arena, &work, &err), RF_OK);
    cr_assert_eq(rf_steps_find(&work, &run->arena, &steps, &err), RF_OK);
    rf_groups_free(&groups);
    return steps;
}

Test(steps_and_gaps, a_step_is_summed_over_cards_and_its_time_is_a_cards)
{
    RF_AUTO(rf_run_release) struct rf_run *run = made_run("profile");
    rf_run_add_process(run);
    const int empty = add_step(run, 2);
    const int step = add_step(run, 1);
    work_in(run, -1, 0, 5, 20);
    work_in(run, step, 0, 10, 10);
    work_in(run, step, 1, 10, 30);
    struct rf_steps steps = steps_of(run);
    const struct rf_step *s = steps.items;
    cr_assert(steps.count == 2 && steps.of_scope[step] == s && steps.of_scope[empty] == s + 1);
    cr_assert(s->cards == 2 && s->seconds == 40 && s->per_card_s == 20 && s->host_s == 7);
    cr_assert(s->sum.seconds == 20 && s->idle_s == 16 && s->exposed_communication_s == 4);
    cr_assert(!rf_is_known(s->ops) && !rf_is_known(s->mfu_pct));
    cr_assert(s[1].flaw == RF_STEP_IS_EMPTY && s[1].sum.seconds == 0);
    cr_assert(steps.whole_count == 1 && steps.typical_s == 20);
    cr_assert(steps.outside_s == 20 && steps.wall_s == 60);

    run->slices[2].start_unix_s += 3600; /* that host's clock is an hour ahead */
    steps = steps_of(run);
    cr_assert(!rf_is_known(steps.items->host_s) && steps.typical_s == 20);
}

Test(steps_and_gaps, cut_steps_and_warm_ups_are_marked_and_steps_that_differ_by_design_are_not)
{
    static const struct {
        const char *flaws;
        double launches[6];
        double seconds[6];
        double typical_s;
    } cases[] = {
        {"c..c", {40, 100, 100, 70}, {4, 10, 12, 7}, 11},
        {"ww....", {100, 100, 100, 100, 100, 100}, {90, 20, 10, 10, 10, 10}, 10},
        {"e..ce", {0, 100, 100, 10, 0}, {0, 10, 10, 1, 0}, 10},
        {"....", {60, 100, 60, 100}, {6, 10, 6, 10}, 8},
        {"....", {100, 60, 100, 60}, {30, 10, 30, 10}, 20},
        {"....", {100, 100, 100, 100}, {10, 10, 90, 10}, 10},
        {"w.", {100, 100}, {50, 10}, 10},
        {".c", {100, 20}, {10, 2}, 10},
        {".", {3}, {10}, 10},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        RF_AUTO(rf_run_release) struct rf_run *run = made_run("profile");
        for (int i = 0; c->flaws[i]; i++) {
            const int step = add_step(run, i);
            if (c->launches[i] > 0)
                work_in(run, step, 0, c->launches[i], c->seconds[i]);
        }
        const struct rf_steps steps = steps_of(run);
        char flaws[8] = "";
        for (size_t i = 0; i < steps.count; i++)
            flaws[i] = ".ecw"[steps.items[i].flaw + 1];
        cr_assert_str_eq(flaws, c->flaws);
        cr_assert_eq(steps.typical_s, c->typical_s, "%s", c->flaws);
    }
}

Test(steps_and_gaps, folding_makes_one_root_and_may_join_shapes)
{
    RF_AUTO(rf_run_release) struct rf_run *run = made_run("profile");
    const int small = place(run, add_step(run, 1), RF_SCOPE_OPERATOR, "aten::mm", "small");
    const int again = place(run, add_step(run, 2), RF_SCOPE_OPERATOR, "aten::mm", "small");
    const int large = place(run, add_step(run, 2), RF_SCOPE_OPERATOR, "aten::mm", "large");
    const int outside = place(run, -1, RF_SCOPE_OPERATOR, "aten::mm", "small");
    for (int shapes = RF_KEEP_SHAPES; shapes <= RF_FOLD_SHAPES; shapes++) {
        struct rf_error err;
        char path[RF_SCOPE_PATH_BYTES];
        RF_AUTO(rf_folded_tree_release) struct rf_folded_tree tree = {0};
        cr_assert_eq(rf_fold_steps(run, shapes, &tree, &err), RF_OK);
        const int *at = tree.positions;
        cr_assert(at[small] == at[again] && at[small] != at[outside]);
        cr_assert_eq(at[small] == at[large], shapes == RF_FOLD_SHAPES);
        cr_assert_str_eq(rf_scope_path(tree.run, at[large], path), "step > aten::mm");
    }
}

static void add_gap(struct rf_run *run, int process, enum rf_gap_cause cause, int scope,
                    double seconds)
{
    *rf_run_add_gap(run) = (struct rf_gap){process, 0, cause, scope, 1, seconds, .blocked_in = -1};
}

Test(steps_and_gaps, gaps_go_to_what_a_person_can_act_on_and_ranks_stay_apart)
{
    RF_AUTO(rf_run_release) struct rf_run *run = made_run("profile");
    rf_run_add_process(run);
    for (int i = 0; i < 2; i++) {
        const int step = add_step(run, i);
        const int range = place(run, step, RF_SCOPE_RANGE, "optimizer", NULL);
        const int add = place(run, range, RF_SCOPE_OPERATOR, "aten::add", i ? "a" : "b");
        const int item = place(run, add, RF_SCOPE_OPERATOR, "aten::item", NULL);
        const int linear = place(run, step, RF_SCOPE_OPERATOR, "aten::linear", i ? "a" : "b");
        add_gap(run, 1, RF_HOST_LATE, range, 20);
        add_gap(run, 1, RF_HOST_LATE, add, 12);
        add_gap(run, 1, RF_HOST_LATE,
                place(run, item, RF_SCOPE_OPERATOR, "aten::_local_scalar_dense", NULL), 16);
        add_gap(run, 0, RF_HOST_LATE, place(run, linear, RF_SCOPE_OPERATOR, "aten::mm", NULL), 8);
        add_gap(run, 0, RF_HOST_LATE,
                place(run, add, RF_SCOPE_MODULE, i ? "Norm_9" : "Norm_10", NULL), 4);
        add_gap(run, 1, RF_QUEUED, add, 2);
        add_gap(run, 0, RF_HOST_LATE, -1, 1);
    }
    struct rf_lane both[] = {{.process = 0, .wall_s = 100}, {.process = 1, .wall_s = 200}};
    struct rf_error err;
    struct rf_gaps gaps;
    cr_assert_eq(
        rf_gaps_find(run, &(struct rf_lanes){.items = both, .count = 2}, &run->arena, &gaps, &err),
        RF_OK);
    static const char *const rows[] = {
        "1 host-late step > optimizer 4 64 96",
        "1 host-late step > optimizer > aten::add > aten::item! 2 32 32",
        "0 host-late step > aten::linear 2 16 16",
        "0 host-late step > optimizer > aten::add > Norm 2 8 8",
        "1 queued step > optimizer 2 4 4",
        "0 host-late - 2 2 2",
    };
    cr_assert_eq(gaps.count, RF_COUNT(rows));
    RF_EACH (g, gaps.items, gaps.count)
        cr_assert_str_eq(text_of("%td %s %s%s %g %g %g", g->process - run->processes,
                                 rf_gap_cause_names[g->cause], g->path ? g->path : "-",
                                 g->synchronises ? "!" : "", g->count, g->seconds,
                                 g->with_nested_s),
                         rows[g - gaps.items]);
    cr_assert(gaps.most_starved == 1 && gaps.items->pct_of_wall == 32);
    cr_assert(gaps.by_process[0].largest_late == &gaps.items[2]);
    cr_assert(gaps.total.by_cause_s[RF_HOST_LATE] == 122 && gaps.total.by_cause_s[RF_QUEUED] == 4);
}
