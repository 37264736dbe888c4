/* Another project's program, in C that is also C++. */
#include <rafter/run.h>

int main(int argc, char **argv)
{
    struct rf_error err = {.message = "usage: print_report FILE"};
    struct rf_run *run = NULL;
    const int failed = argc != 2 || rf_run_load(argv[1], &run, &err) != RF_OK ||
                       rf_run_report(run, "table", stdout, &err) != RF_OK;
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    rf_run_free(run);
    return failed;
}
