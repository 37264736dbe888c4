/* The tables that nsys, nvprof and torch.profiler print for people. */
#include "support/support.h"

SUITE(printouts);

/* The edit reads the fixture, which is also in $F. */
static void write_edited(const char *fixture, const char *edit)
{
    assert_exit(shell("F=%s/%s; (%s) <$F >edited", FIXTURES, fixture, edit), 0);
}

static struct rf_run *edited(const char *fixture, const char *edit)
{
    write_edited(fixture, edit);
    struct rf_run *run;
    struct rf_error err;
    cr_assert_eq(rf_run_load("edited", &run, &err), RF_OK, "%s, %s: %s", fixture, edit,
                 err.message);
    return run;
}

static void assert_totals(const char *fixture, const char *edit, double launches, double seconds,
                          const char *incomplete)
{
    struct rf_run *run = edited(fixture, edit);
    double found_launches = 0;
    double found_s = 0;
    RF_EACH (kernel, run->kernels, run->kernel_count) {
        found_launches += kernel->launches;
        found_s += kernel->seconds.value;
    }
    cr_assert(found_launches == launches && fabs(found_s - seconds) < 1e-12,
              "%s, %s: %g launches in %g s", fixture, edit, found_launches, found_s);
    cr_assert_str_eq(run->kernels[0].name, "scale(float *, int)");
    cr_assert_eq(!run->incomplete, !incomplete, "%s, %s: %s", fixture, edit, run->incomplete);
    if (incomplete)
        assert_contains(run->incomplete, incomplete);
    rf_run_free(run);
}

static void assert_whole(const char *fixture, const char *edit)
{
    assert_totals(fixture, edit, 3, 1012.5e-6, NULL);
}

Test(printouts, each_gives_its_kernels_once_however_it_was_saved)
{
    const char *const fixtures[] = {"nsys-summary.txt", "nsys-trace.txt", "nvprof-summary.txt",
                                    "nvprof-trace.txt", "torch-table.txt"};
    const char *const edits[] = {
        "cat",
        "sed 's/$/\\r/'",
        "sed 's/ *$//'",
        "sed 's/$/\\n/'",
        "sed 's/^/    /'",
        "head -c -1",
        "echo 'step  1  2  3  4'; cat; echo 'Done.'; echo '1  2  3  4  5  6  7  8  9'",
    };
    RF_EACH (fixture, fixtures, RF_COUNT(fixtures))
        RF_EACH (edit, edits, RF_COUNT(edits))
            assert_whole(*fixture, *edit);
}

Test(printouts, a_trace_gives_its_launch_shapes_and_its_card)
{
    const char *const cases[][2] = {{"nsys-trace.txt", "NVIDIA H100 80GB HBM3"},
                                    {"nvprof-trace.txt", "Tesla V100-SXM2"}};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        struct rf_run *run = edited(cases[i][0], "cat");
        cr_assert_str_eq(run->kernels[0].grid, "4096,1,1");
        cr_assert_str_eq(run->kernels[0].block, "256,1,1");
        cr_assert_eq(run->kernels[0].registers, 16);
        cr_assert_str_eq(run->devices[0].name, cases[i][1]);
        rf_run_free(run);
    }
}

Test(printouts, nsys_is_read_in_other_locales_versions_and_reports)
{
    const char *const edits[] = {
        "sed -E 's/([0-9]),([0-9])/\\1\\2/g'",
        "sed -E 's/([0-9]),([0-9])/\\1_\\2/g; s/([0-9])\\./\\1,/g; s/([0-9])_/\\1./g'",
        "sed -E 's/([0-9]),([0-9])/\\1\\xe2\\x80\\xaf\\2/g; s/([0-9])\\./\\1,/g'",
        "sed 's/^ *//'",
        "sed 's/Time (%)/Time(%)/; s/Total Time/Time/; s/Num Calls/Calls/'",
        "sed 's/ (ns)//g; s/^.6.8.*/CUDA Kernel Statistics (nanoseconds)/'",
    };
    assert_whole("nsys-summary.txt",
                 "sed -E '9s/Name/Category  Operation/; s/  (scale|fill)/  CUDA_KERNEL&/;"
                 "12a 1.0  5  1  5.0  5.0  5  5  0.0  CUDA_API  cudaFree'");
    RF_EACH (edit, edits, RF_COUNT(edits))
        assert_whole("nsys-summary.txt", *edit);
}

Test(printouts, old_nvprof_lists_calls_in_a_table_of_their_own)
{
    assert_whole("nvprof-summary.txt",
                 "head -n 8 | sed -E '3,$s/^.{17}//' >a; sed '7,$d' a; echo '==79== API calls:';"
                 "sed -n '3p; 7,$p' a");
}

Test(printouts, mpi_calls_are_no_kernels)
{
    write_file("mpi.csv", "Time (%),Total Time (ns),Instances,Avg (ns),Source,Name\n"
                          "99.0,9000000,4,2250000.0,collectives,shmem_barrier_all\n");
    const char *const edits[] = {"cat - mpi.csv", "cat mpi.csv -", "cat; sed 's/,/   /g' mpi.csv",
                                 "sed '$a 1.0,5,1,5.0,5.0,5,5,0.0,MPI_Allreduce'"};
    RF_EACH (edit, edits, RF_COUNT(edits))
        assert_whole("nsys-summary.csv", *edit);
    assert_refused(shell("%s report mpi.csv", RAFTER), 2, "no launches");
}

#define WITH_GRAPHS "sed '5a 0.0  10  7  1.0  1.0  1  1  0.0  cudaGraphLaunch_v10000'"

Test(printouts, nsys_tables_say_that_they_may_lack_graphs_or_that_they_do)
{
    cr_assert(has_note(report_of(FIXTURES "/nsys-summary.csv"), "--cuda-graph-trace=node"));
    assert_totals("nsys-summary.txt", WITH_GRAPHS, 3, 1012.5e-6, "(graph launches: 7)");
    /* More kernels than calls: the graphs' were traced. */
    assert_whole("nsys-summary.txt", WITH_GRAPHS " | sed '5s/ 3 / 1 /'");
}

Test(printouts, torch_tables_of_every_layout_give_the_same_kernels)
{
    const char *const edits[] = {
        "sed 's/CUDA/GPU/g'",
        "sed -E 's/ +/ /g'",
        "sed -E 's/^ *//; s/  +/ | /g; s/.*/| & |/'",
        "sed 's/^/[rank0]: /'",
        "sed -E 's/# of Calls/&  Input Shapes/; s/  [12]$/&  [[8, 4], []]/'",
        "sed -E 's/# of Calls/CPU Mem  Self CPU Mem  &/; s/  [12]$/  0 b  -1.50 GB&/'",
        "sed 's/20.00%      100.000us         80/-9.00%  -45.000us  80/'",
        "sed 's/ProfilerStep./Optimizer.step#SGD.step/; s/1.300ms/0.010ms/'",
        "sed 6d",                          /* only the footer tells that `forward` is no kernel */
        "sed '$s/1.137/3.538/'",           /* a footer that counts annotations */
        "sed '8,11d'; cat $F; sed 11d $F", /* one profile, sorted in three ways */
    };
    RF_EACH (edit, edits, RF_COUNT(edits))
        assert_whole("torch-table.txt", *edit);
    assert_totals("torch-table.txt", "cat; sed 's/total: 500/total: 600/' $F", 6, 2025e-6, NULL);
}

Test(printouts, a_torch_table_that_is_cut_says_how_much_it_lists)
{
    assert_totals("torch-table.txt", "sed 9,11d", 2, 1e-3, "88.0% of the footer's total");
}

Test(printouts, a_torch_table_that_the_program_printed_yields_to_the_profilers)
{
    assert_whole("nsys-summary.csv",
                 "cat " FIXTURES "/torch-table.txt - " FIXTURES "/torch-table.txt");
}

Test(printouts, cut_names_are_noted)
{
    write_edited("torch-table.txt", "sed 's/, int)/.../'");
    cr_assert(has_note(report_of("edited"), "cuts long names short"));
}

Test(printouts, what_cannot_be_read_is_named)
{
    const char *const cases[][3] = {
        {"nsys-summary.txt", "head -n 12 | head -c -50", "line 12 is cut short"},
        {"nsys-summary.txt", "sed '11s/  scale/\\n&/'", "line 11 is cut short"},
        {"nsys-summary.txt", "head -n 6 | " WITH_GRAPHS, "--cuda-graph-trace=node"},
        {"nvprof-summary.txt", "sed s/1.0000ms/1.0000/", "line 4: the time has no known unit"},
        {"torch-table.txt", "head -n 8 | head -c -40", "line 8 is cut short"},
        {"torch-table.txt", "sed 8,11d", "no kernel, only operators"},
        {"torch-table.txt", "sed s/CUDA/XPU/g", "no times of an NVIDIA GPU"},
        {"torch-table.txt", "sed '6d; s/forward/my_kernels/'", "some must be annotations"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        write_edited(cases[i][0], cases[i][1]);
        assert_refused(shell("%s report edited", RAFTER), 2, cases[i][2]);
    }
}

Test(printouts, the_reference_printouts_give_their_totals)
{
    static const struct {
        const char *file;
        double launches;
        double seconds;
    } cases[] = {
        {"traces/nsys-a100-forward-stats.txt", 7328, 3.389068613},
        {"cases/report/nsys-stats.txt", 150, 0.0186},
        {"cases/report/nvprof.txt", 150, 0.0325},
        {"cases/report/torch-profiler.txt", 40, 0.01},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        const char *path = text_of("%s/../shared/%s", SOURCE_DIR, c->file);
        require_file(path);
        double launches = 0;
        double seconds = 0;
        const json_t *rows = json_object_get(report_of("%s", path), "kernels");
        for (size_t i = 0; i < json_array_size(rows); i++) {
            launches += number_in(json_array_get(rows, i), "launches");
            seconds += number_in(json_array_get(rows, i), "seconds");
        }
        cr_assert_eq(launches, c->launches, "%s", c->file);
        assert_near(seconds, c->seconds, 1e-12);
    }
}
