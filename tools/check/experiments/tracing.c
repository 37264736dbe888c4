/* E3: among many counts, does every other launch still get its record? Tracing is paused for each
 * count or not, and the profiler object is made afresh for each or kept. */
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lab.h"

enum {
    MOST_COUNTS = 1000,
    COUNTS_PER_LINE = 100,
    KERNELS_PER_ROUND = 3,
    GRAPH_NODES = 4,
    SECOND_PROCESS_LIMIT_S = 6,
};

static const double enough_s = 8;

struct trial {
    bool pauses, keeps_object;
    struct lab_count count;
    struct lab_records records;
    struct rf_error first_failure;
    int rounds, failed_counts;
    double counting_s;
};

static enum rf_status launch_marked(struct lab *lab, void *unused)
{
    (void)unused;
    return lab_increment_in(lab, LAB_MARKED_BLOCKS);
}

/* In the order that `profile` keeps: settle, flush, pause, count, resume. */
static enum rf_status count_one(struct lab *lab, struct trial *t)
{
    RF_TRY(rf_gpu_finish(lab->gpu, lab->err));
    const double start_s = rf_now_s();
    RF_TRY(lab_take_records(lab, false, &t->records));
    if (t->pauses)
        RF_TRY(lab_trace(lab, false));
    RF_TRY(t->keeps_object ? lab_count_keeping(lab, launch_marked, NULL, &t->count)
                           : lab_count(lab, (struct lab_way){.set = RF_SURVEY_SET}, launch_marked,
                                       NULL, &t->count));
    if (t->pauses)
        RF_TRY(lab_trace(lab, true));
    t->counting_s += rf_now_s() - start_s;
    if (t->count.ranges > 1)
        rf_error_set(&t->count.failure, "one launch gave %zu ranges", t->count.ranges);
    if (t->count.failure.message[0] && t->failed_counts++ == 0)
        t->first_failure = t->count.failure;
    return RF_OK;
}

static enum rf_status run_round(struct lab *lab, struct trial *t)
{
    RF_TRY(count_one(lab, t));
    for (int i = 0; i < KERNELS_PER_ROUND; i++)
        RF_TRY(lab_increment(lab, NULL));
    t->rounds++;
    return lab_launch_graph(lab, NULL);
}

static enum rf_status print_totals(struct lab *lab, struct trial *t, double *increments)
{
    double more;
    RF_TRY(lab_take_records(lab, true, &t->records));
    RF_TRY(lab_take_increments(lab, &more));
    *increments += more;
    lab_print(json_pack("{s:i, s:i, s:f, s:i, s:f, s:i, s:f, s:f, s:f, s:o*}", "counts", t->rounds,
                        "failed_counts", t->failed_counts, "counting_s", t->counting_s, "kernels",
                        t->rounds * KERNELS_PER_ROUND, "kernel_records", t->records.kernels,
                        "graph_nodes", t->rounds * GRAPH_NODES, "graph_node_records",
                        t->records.graph_nodes, "counted_launch_records", t->records.marked,
                        "increments", *increments, "failure", lab_text(t->first_failure.message)));
    return RF_OK;
}

enum rf_status count_once(struct lab *lab, char **words)
{
    (void)words;
    alarm(SECOND_PROCESS_LIMIT_S);
    RF_TRY(lab_open(lab));
    return lab_prove(lab, (struct lab_way){.set = RF_SURVEY_SET});
}

/* Between two counts, when a kept object is enabled and idle. */
static enum rf_status let_another_count(struct lab *lab)
{
    char *const arguments[] = {"experiments", "count-once", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t pid;
    const int error = posix_spawn(&pid, "/proc/self/exe", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    int wait_status;
    if (error != 0 || waitpid(pid, &wait_status, 0) != pid)
        return RF_FAIL(lab->err, RF_ERR_SYSTEM, "cannot run the second process");
    lab_print(json_pack("{s:b}", "second_process_counted", wait_status == 0));
    return RF_OK;
}

static enum rf_status run_rounds(struct lab *lab, struct trial *t)
{
    double increments = 0;
    RF_TRY(run_round(lab, t));
    RF_TRY(print_totals(lab, t, &increments));
    RF_TRY(let_another_count(lab));
    const double start_s = rf_now_s();
    while (t->rounds < MOST_COUNTS && rf_now_s() - start_s < enough_s) {
        if (t->rounds % COUNTS_PER_LINE == 0)
            RF_TRY(print_totals(lab, t, &increments));
        RF_TRY(run_round(lab, t));
    }
    return print_totals(lab, t, &increments);
}

enum rf_status tracing_beside_counts(struct lab *lab, char **words)
{
    struct trial trial = {.pauses = strcmp(words[0], "paused") == 0,
                          .keeps_object = strcmp(words[1], "kept") == 0};
    RF_TRY(lab_open(lab));
    RF_TRY(lab_prove(lab, (struct lab_way){.set = RF_SURVEY_SET}));
    RF_TRY(lab_trace(lab, true));
    RF_TRY(lab_make_graph(lab, GRAPH_NODES));
    const enum rf_status status = run_rounds(lab, &trial);
    rf_range_close(&trial.count.session);
    return status;
}
