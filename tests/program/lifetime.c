/* Programs that run long, end badly, or do nothing. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "program.h"

static void end_badly(const char *how)
{
    run_steps(5);
    if (strcmp(how, "_exit") == 0)
        _exit(7);
    if (strcmp(how, "unfinished") == 0) {
        launch((struct call){.name = "gemm", .work = gemm_work(1, 2)});
        exit(0);
    }
    if (strcmp(how, "wait") == 0 && fclose(fopen("ready", "w")) == 0)
        sim_hang();
    signal(count_in(how, 0), SIG_DFL);
    raise(count_in(how, 0));
}

/* Warms up, and then serves until the file `report` appears. */
static void server(const char *report)
{
    launch((struct call){.name = "warm_up", .work = gemm_work(1, 2)});
    for (int i = 0; i < 6000 && access(report, F_OK) != 0; i++) {
        launch((struct call){.name = "request", .work = gemm_work(0.05, 0.1)});
        wait_for_card();
        usleep(10000);
    }
    const bool is_traced = ((bool (*)(void))sim_real("libcupti.so.13", "sim_traces_kernels"))();
    printf("%s\n", is_traced ? "still traced" : "no longer traced");
    launch((struct call){.name = "after_window", .work = gemm_work(1, 2)});
}

/* As a daemon does. The file then has the lowest descriptor. */
static void close_descriptors(const char *file)
{
    run_steps(2);
    for (int descriptor = 3; descriptor < 64; descriptor++)
        close(descriptor);
    FILE *own = fopen(file, "w");
    SIM_REQUIRE(own && chdir("/") == 0, "cannot open %s", file);
    run_steps(3);
    fclose(own);
}

/* As the compile server of torch.compile, which only reads the card's properties. */
static void idle(const char *unused)
{
    (void)unused;
}

const struct scenario lifetime_scenarios[] = {
    {"end", end_badly, NULL},
    {"server", server, NULL},
    {"idle", idle, NULL},
    {"daemon", close_descriptors, NULL},
    {0},
};
