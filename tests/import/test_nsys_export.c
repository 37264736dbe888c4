#include <sqlite3.h>

#include "import/nsys/nccl_ranges.h"
#include "import/nsys/range_names.h"
#include "import/nsys/sqlite_calls.h"
#include "support/support.h"

SUITE(nsys_export);

#define CHECK_CALL(result, name, parameters)                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(sqlite3_##name), result parameters), \
                   #name);
RF_SQLITE_CALLS(CHECK_CALL)
#define AGREES(name) ((RF_SQLITE_##name) == (SQLITE_##name))
_Static_assert(AGREES(OK) && AGREES(DENY) && AGREES(NOMEM) && AGREES(ROW) && AGREES(DONE) &&
                   AGREES(INTEGER) && AGREES(OPEN_READONLY) && AGREES(OPEN_URI) &&
                   AGREES(OPEN_NOMUTEX),
               "SQLite's constants");

#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL"
#define FIRST_PROCESS "281476654432256"
#define FIRST_PROCESS_ONLY "DELETE FROM " KERNELS " WHERE globalPid != " FIRST_PROCESS ";"

/* Writes `db` from the fixture and further statements. */
static void make(const char *changes)
{
    write_file("changes.sql", changes);
    assert_exit(shell("rm -f db; (echo 'PRAGMA synchronous=OFF;'; cat %s/nsys-export.sql "
                      "changes.sql) | sqlite3 -bail db",
                      FIXTURES),
                0);
}

/* It lasts until the next. */
static const struct rf_run *load(const char *path)
{
    static struct rf_run *run;
    struct rf_error err;
    rf_run_free(run);
    cr_assert_eq(rf_run_load(path, &run, &err), RF_OK, "%s", err.message);
    return run;
}

static const struct rf_run *changed(const char *changes)
{
    make(changes);
    return load("db");
}

static const struct rf_kernel *kernel_named(const struct rf_run *run, const char *name)
{
    RF_EACH (kernel, run->kernels, run->kernel_count)
        if (strcmp(kernel->name, name) == 0)
            return kernel;
    cr_assert_fail("no kernel %s", name);
    return NULL;
}

static double launches_in(const struct rf_run *run)
{
    double launches = 0;
    RF_EACH (kernel, run->kernels, run->kernel_count)
        launches += kernel->launches;
    return launches;
}

/* The scope of this name, whose own kernels must take this long. */
static const struct rf_scope *scope_holding(const struct rf_run *run, const char *name, double ns)
{
    RF_EACH (time, run->scope_times, run->scope_time_count)
        if (strcmp(run->scopes[time->scope].name, name) == 0 && time->launches > 0) {
            assert_near(time->seconds, ns / 1e9, 1e-9);
            return &run->scopes[time->scope];
        }
    cr_assert_fail("no kernel in %s", name);
    return NULL;
}

Test(nsys_export, kernels_have_their_times_shapes_cards_and_processes)
{
    const struct rf_run *run = changed("");
    const struct rf_kernel *gemm = kernel_named(run, "gemm(float *)");
    const struct rf_kernel *fill = kernel_named(run, "fill(float *)");
    assert_near(gemm->seconds.value, 2e-6, 1e-9);
    cr_assert(launches_in(run) == 4 && gemm->registers == 32 && gemm->shared_bytes == 1024);
    cr_assert_str_eq(gemm->grid, "8,4,1");
    cr_assert_str_eq(run->devices[gemm->device].name, "NVIDIA H100 80GB HBM3");
    cr_assert_str_eq(run->devices[fill->device].compute_capability, "8.9");
    const struct rf_process *process = &run->processes[fill->process];
    cr_assert(process->pid == 200 && process->node_cards == 2 && !rf_is_known(process->rank));
    cr_assert_null(run->processes[0].loss);
    double copies_s = 0;
    RF_EACH (slice, run->slices, run->slice_count)
        copies_s += slice->copies_s;
    assert_near(copies_s, 450e-9, 1e-9);
}

Test(nsys_export, ranges_hold_the_kernels_that_their_own_process_launched)
{
    const struct rf_run *run = changed("");
    const struct rf_scope *mm = scope_holding(run, "aten::mm", 2000);
    cr_assert(mm->kind == RF_SCOPE_OPERATOR && run->scopes[mm->parent].kind == RF_SCOPE_RANGE);
    cr_assert_str_eq(mm->shapes, "[8,4], [4,2]");
    cr_assert_str_eq(run->scopes[mm->parent].name, "forward");
    scope_holding(run, "load", 100);
    scope_holding(run, "never ended", 300);
    cr_assert_eq(run->collective_count, 1);
    cr_assert_str_eq(run->collectives[0].name, "ncclAllReduce");
}

Test(nsys_export, an_open_range_may_be_timed_by_the_hosts_clock)
{
    scope_holding(changed("CREATE TABLE ANALYSIS_DETAILS (duration, startTime);"
                          "INSERT INTO ANALYSIS_DETAILS VALUES (9000, 7000000);"
                          "UPDATE NVTX_EVENTS SET start = 7000500, end = 7000500"
                          "  WHERE text = 'never ended';"),
                  "never ended", 300);
}

Test(nsys_export, range_names_are_parsed)
{
    static const struct {
        const char *text;
        const char *name;
        bool is_operator;
        int64_t sequence;
        const char *shapes;
    } cases[] = {
        {"aten::add, seq = 12, op_id = 3, sizes = [[2, 3], [], [1]], input_op_ids = [(1,0)]",
         "aten::add", true, 12, "[2,3], _, [1]"},
        {"aten::empty", "aten::empty", true, -1, NULL},
        {"aten::mm, op_id = 1, sizes = [[2, 3], [3", "aten::mm", true, -1, NULL},
        {"MyFunction, seq = 4, op_id = 5", "MyFunction", true, 4, NULL},
        {"_C::rms_norm, op_id = 5, sizes = []", "_C::rms_norm", true, -1, NULL},
        {"FSDP::all_gather, op_id = 5", "FSDP::all_gather", false, -1, NULL},
        {"nccl:all_reduce, op_id = 5, sizes = [[4]]", "nccl:all_reduce", false, -1, NULL},
        {"solver::relax", "solver::relax", false, -1, NULL},
        {"epoch 1, batch = 2", "epoch 1, batch = 2", false, -1, NULL},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        struct rf_phrase text = rf_phrase("%s", c->text);
        struct rf_trace_span span;
        rf_range_name_parse(text.text, &span);
        cr_assert_str_eq(span.name, c->name);
        cr_assert((span.kind == RF_SCOPE_OPERATOR) == c->is_operator &&
                      span.sequence == c->sequence,
                  "%s", c->text);
        cr_assert_str_eq(span.shapes ? span.shapes : "none", c->shapes ? c->shapes : "none");
    }
}

Test(nsys_export, nccls_payloads_give_sizes_and_groups)
{
#define ON_GROUP "{\"NCCL communicator ID\":12379813738877118345,"
    const char *const size = ON_GROUP "\"Message size [bytes]\":100}";
    const struct {
        const char *name;
        const char *payload;
        const char *wanted; /* name, ranks and bytes */
    } ranges[] = {
        {"ncclAllGather", size, "ncclAllGather nan nan"},
        {"ncclCommInitRank", ON_GROUP "\"No. of ranks\":4,\"Rank\":1}", ""},
        {"ncclAllReduce", size, "ncclAllReduce 4 100"},
        {"ncclGroupStart", "", ""},
        {"ncclAllGather", size, ""},
        {"ncclAllGather", size, ""},
        {"ncclGroupEnd", "", "ncclAllGather 4 800"},
        {"ncclGroupStart", "", ""},
        {"ncclAllGather", size, ""},
        {"ncclAllReduce", size, ""},
        {"ncclGroupEnd", "", ""},
        {"ncclSend", size, ""},
    };
    struct rf_nccl_ranges nccl = {0};
    RF_EACH (range, ranges, RF_COUNT(ranges)) {
        const struct rf_trace_collective *c = rf_nccl_range(&nccl, 1, range->name, range->payload);
        cr_assert_str_eq(c ? text_of("%s %.0f %.0f", c->name, c->ranks, c->bytes) : "",
                         range->wanted);
        cr_assert(!c || strcmp(c->group, "12379813738877118345") == 0);
    }
    rf_nccl_ranges_free(&nccl);

    const struct rf_run *run =
        changed(text_of("ALTER TABLE NVTX_EVENTS ADD jsonText;"
                        "UPDATE NVTX_EVENTS SET jsonText = '%s' WHERE textId = 5;",
                        size));
    cr_assert_eq(run->collectives[0].bytes, 100);
}

Test(nsys_export, any_table_or_column_may_be_missing)
{
    const char *const changes[] = {
        "DROP TABLE NVTX_EVENTS; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY;",
        "DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE TARGET_INFO_GPU;",
        "CREATE TABLE k AS SELECT shortName, end, start FROM " KERNELS ";"
        "DROP TABLE " KERNELS "; ALTER TABLE k RENAME TO " KERNELS ";",
        "DROP TABLE StringIds;",
    };
    RF_EACH (change, changes, RF_COUNT(changes))
        cr_assert_eq(launches_in(changed(*change)), 4, "%s", *change);
    assert_contains(load("db")->processes[0].loss, "lacks the names of launches (4)");
}

Test(nsys_export, without_a_map_of_ordinals_another_makers_adapter_is_still_no_card)
{
    const struct rf_run *run = changed("DROP TABLE TARGET_INFO_CUDA_DEVICE;");
    cr_assert_eq(run->device_count, 1);
    cr_assert_str_eq(run->devices[0].name, "NVIDIA H100 80GB HBM3");
}

#define ENVIRONMENT                                            \
    "CREATE TABLE META_DATA_CAPTURE (name, value);"            \
    "INSERT INTO META_DATA_CAPTURE VALUES"                     \
    "  ('PROCESS_0:ENVIRONMENT_VARIABLE', 'RANK_FILE=\"1\"')," \
    "  ('PROCESS_0:ENVIRONMENT_VARIABLE', 'RANK=\"3\"'),"      \
    "  ('PROCESS_0:ENVIRONMENT_VARIABLE', 'WORLD_SIZE=\"8\"');"

Test(nsys_export, a_rank_comes_from_mpi_or_from_a_lone_processs_environment)
{
    const struct rf_process *process = changed(ENVIRONMENT FIRST_PROCESS_ONLY)->processes;
    cr_assert(process->rank == 3 && process->ranks == 8);
    const struct rf_run *run =
        changed(ENVIRONMENT "CREATE TABLE MPI_RANKS (globalTid, rank);"
                            "INSERT INTO MPI_RANKS VALUES (" FIRST_PROCESS " + 1, 5);");
    RF_EACH (p, run->processes, run->process_count)
        cr_assert(p->pid == 100 ? p->rank == 5 : !rf_is_known(p->rank));
}

Test(nsys_export, the_files_of_two_ranks_are_one_job)
{
    for (int rank = 0; rank < 2; rank++) {
        make(text_of(ENVIRONMENT FIRST_PROCESS_ONLY
                     "UPDATE META_DATA_CAPTURE SET value = 'RANK=%d' WHERE value LIKE 'RANK=%%';",
                     rank));
        assert_exit(shell("mkdir -p ranks; mv db ranks/%d.sqlite", rank), 0);
    }
    const json_t *report = report_of("ranks");
    cr_assert_eq(json_array_size(json_object_get(report, "totals")), 1);
    cr_assert_eq(number_in(first_row(report, "collectives"), "ranks_seen"), 2);
    cr_assert(has_note(report, "Only 2 of 8 ranks were seen"));
}

Test(nsys_export, pytorchs_ranges_lose_their_folders_and_a_layers_name_stays)
{
    struct rf_trace_span span;
    rf_range_name_parse((char[]){"Lister(/home/ada/data), op_id = 4"}, &span);
    cr_assert_str_eq(span.name, "Lister(*)");
    rf_range_name_parse((char[]){"/encoder/layer0/MatMul"}, &span);
    cr_assert_str_eq(span.name, "/encoder/layer0/MatMul");
}

Test(nsys_export, what_was_lost_or_is_impossible_is_said)
{
    const struct rf_run *run = changed(
        FIRST_PROCESS_ONLY
        "UPDATE " KERNELS " SET end = 5 WHERE start = 4000;"
        "CREATE TABLE DIAGNOSTIC_EVENT (text, globalPid); INSERT INTO DIAGNOSTIC_EVENT VALUES"
        "  ('Number of incomplete CUPTI events dropped: 9. Incomplete', " FIRST_PROCESS ");");
    cr_assert_eq(launches_in(run), 1);
    assert_contains(run->processes[0].loss, "events dropped: 9\"; events with impossible times");
}

Test(nsys_export, whole_graphs_are_said_at_the_top_with_the_remedy)
{
    make("CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, globalPid);"
         "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (10000, 36100, 0, " FIRST_PROCESS
         ");");
    const struct ran ran = shell("%s report db | head -n 20 | tr -s ' \\n' ' '", RAFTER);
    assert_contains(ran.out, "90.0% of the kernel time ran in CUDA graphs");
    assert_contains(ran.out, "--cuda-graph-trace=node");
}

#define MANY_KERNELS                                                                 \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9996)" \
    "INSERT INTO " KERNELS " (start, end, globalPid, demangledName)"                 \
    "  SELECT 10000 + 10 * i, 10005 + 10 * i, " FIRST_PROCESS ", 7 FROM n;"

Test(nsys_export, a_cut_or_damaged_file_gives_what_it_holds)
{
    static const struct {
        const char *damage;
        double least;
        double most;
    } cases[] = {
        {"head -c 200000 db", 3000, 7000},
        {"head -c 81920 db; head -c 4096 /dev/zero; tail -c +86017 db", 9700, 9999},
        {"gzip <db | head -c 50000", 3000, 9000},
    };
    make(MANY_KERNELS);
    cr_assert_eq(launches_in(load("db")), 10000);
    RF_EACH (c, cases, RF_COUNT(cases)) {
        assert_exit(shell("(%s) >damaged", c->damage), 0);
        const struct rf_run *run = load("damaged");
        cr_assert(launches_in(run) >= c->least && launches_in(run) <= c->most, "%s: %g", c->damage,
                  launches_in(run));
        assert_contains(run->processes[0].loss, "rows were skipped in " KERNELS);
        cr_assert_null(strstr(run->processes[0].loss, "impossible"));
    }
}

Test(nsys_export, other_databases_are_named)
{
    const char *const cases[][2] = {
        {"DELETE FROM " KERNELS ";", "trace with no kernels"},
        {"DROP TABLE StringIds; CREATE TABLE StringTable (value);", "is nvprof's database"},
        {"DROP TABLE " KERNELS "; CREATE VIEW " KERNELS " AS WITH RECURSIVE n(start) AS"
         " (SELECT 1 UNION ALL SELECT start + 1 FROM n) SELECT * FROM n;",
         "trace with no kernels"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        make(cases[i][0]);
        assert_refused(shell("%s report db", RAFTER), 2, cases[i][1]);
    }
    assert_refused(shell("sqlite3 other 'CREATE TABLE t (a)'; %s report other", RAFTER), 2,
                   "but not one that `nsys export");
    assert_refused(shell("head -c 4096 db | %s report -", RAFTER), 2, "cut short or damaged");
}

Test(nsys_export, a_missing_library_is_named)
{
    make("");
    assert_refused(
        shell("mkdir lib; echo >lib/libsqlite3.so.0; LD_LIBRARY_PATH=$PWD/lib %s report db",
              RAFTER),
        2, "install libsqlite3-0");
}

/* A report here is the signature, and then what the fake nsys exports for it. */
static void install_nsys(const char *script)
{
    make("");
    write_file("nsys", text_of("#!/bin/sh\n%s\n", script));
    assert_exit(shell("chmod +x nsys; mkdir tmp;"
                      "(printf 'NVIDIA Tegra Profiler Report'; cat db) >'a; b.nsys-rep'"),
                0);
}

#define WITH_NSYS "export PATH=$PWD:$PATH TMPDIR=$PWD/tmp; "

Test(nsys_export, every_form_is_read_and_no_file_is_left_or_changed)
{
    install_nsys("test $# = 7 && tail -c +29 \"$7\" >\"$6\""); /* as old ones, it refuses options */
    shell("sqlite3 db 'PRAGMA journal_mode=WAL'; mkdir in; cp db 'in/a?b#c%%20'; zstd <db >in/z");
    const char *const listing = "ls -lR --full-time in; ls -A tmp";
    const char *before = shell("%s", listing).out;
    const char *const commands[] = {"$R in/a*", "$R in/z", "cat db | $R -", "$R a*rep",
                                    "gzip <'a; b.nsys-rep' | $R -"};
    RF_EACH (command, commands, RF_COUNT(commands)) {
        const struct ran ran = shell(WITH_NSYS "R='%s report'; %s --format json", RAFTER, *command);
        assert_exit(ran, 0);
        row_of(parse_json(ran.out), "kernels", "kernel", "gemm(float *)");
        cr_assert_str_eq(shell("%s", listing).out, before, "%s", *command);
    }
}

Test(nsys_export, a_report_without_nsys_gives_the_command_to_run)
{
    install_nsys("");
    assert_refused(shell("PATH=$PWD/none %s report a*rep", RAFTER), 2,
                   "`nsys export --type sqlite REPORT`");
    assert_refused(shell(WITH_NSYS "%s report a*rep", RAFTER), 2, "nsys exported nothing");
}

Test(nsys_export, a_failure_of_nsys_is_quoted_and_its_file_removed)
{
    install_nsys("cp db \"$6\"; echo 'Exportation error: Too new.'; echo Bye; exit 1");
    assert_refused(shell(WITH_NSYS "%s report a*rep", RAFTER), 2, "could not read it: Too new.");
    cr_assert_str_empty(shell("ls -A tmp").out);
}

Test(nsys_export, an_interrupt_leaves_no_export_behind)
{
    install_nsys("cp db \"$6\"; kill -INT $PPID $$");
    cr_assert_str_eq(
        shell(WITH_NSYS "env --default-signal=INT %s report a*rep; echo $?", RAFTER).out, "130\n");
    cr_assert_str_empty(shell("ls -A tmp").out);
}
