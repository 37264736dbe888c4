#include "support/support.h"

SUITE(own_table);

static json_t *kernel_of(const char *table, const char *options)
{
    write_file("table", table);
    const json_t *report = report_of("table --gpu h100-sxm %s", options);
    cr_assert_eq(json_array_size(json_object_get(report, "kernels")), 1, "%s", table);
    return first_row(report, "kernels");
}

Test(own_table, units_and_synonyms_give_the_same_figures)
{
    const char *const tables[] = {
        "kernel,seconds,ops,bytes,precision\nk,0.00125,2.5e9,1.5e6,bf16\n",
        "Name\tTime (ms)\tGFLOP\tDRAM bytes [MB]\tdtype\nk\t1.25\t2.5\t1.5\ttorch.bfloat16\n",
        "KERNEL;TIME_US;FLOPS;BYTES;PRECISION\nk;1.250;2.500.000.000;1.500.000;BF16\n",
        "kernel;duration;work;traffic;precision\nk;1,25 ms;2,5 G;1,5MB;bf16 tensor\n",
        "kernel,time_ms,GFLOPs,KiB,precision\nk,1.250,2.5,1464.84375,bf16:tensor\n",
        "op | ms | ops | TFLOPS | GB/s | bytes | prec\n-|-|-|-|-|-|-\nk|1.25|2.5e9|2|1.2|1.5M|bf16",
        "kernel,\"time\n(ms)\",ops,bytes,precision\nk,1.25,2.5e9,1.5e6,bf16\nTotal,1.25,,,\n",
        "kernel,calls,avg ms,total GFLOP,MB per launch,precision\nk,5,0.25,2.5,0.3,bf16\n",
    };
    for (size_t i = 0; i < RF_COUNT(tables); i++) {
        const json_t *row = kernel_of(tables[i], "");
        cr_assert(number_in(row, "seconds") == 0.00125 && number_in(row, "ops") == 2.5e9 &&
                      number_in(row, "dram_bytes") == 1.5e6,
                  "%s", tables[i]);
        cr_assert_str_eq(text_in(row, "path"), "bf16:tensor");
        cr_assert_str_eq(text_in(row, "origin"), "analytic");
    }
}

Test(own_table, a_copy_needs_no_precision)
{
    const json_t *row = kernel_of("kernel,ms,ops,GB,precision\ncopy,1,0,3.35,\n", "");
    cr_assert_str_eq(text_in(row, "bound"), "dram");
    assert_near(number_in(row, "pct_of_roof"), 100, 1e-9);
}

Test(own_table, markdown_escapes_leave_the_name)
{
    cr_assert_str_eq(text_in(kernel_of("|kernel|ms|\n|-|-|\n|a\\|b|1|\n", ""), "kernel"), "a|b");
}

Test(own_table, other_tables_and_columns_are_left_alone)
{
    const json_t *row = kernel_of("|kernel|B|S|ms|\n|-|-|-|-|\n|k|8|512|1|\n\n"
                                  "|card|SMs|GB|watts|\n|-|-|-|-|\n|h100|132|80|700|\n",
                                  "");
    cr_assert(number_in(row, "seconds") == 0.001 && !json_object_get(row, "dram_bytes"));
}

Test(own_table, the_flag_settles_a_number_that_reads_two_ways)
{
    const char *table = "kernel;seconds\nk;1.250\n";
    cr_assert_eq(number_in(kernel_of(table, "--decimal point"), "seconds"), 1.25);
    cr_assert_eq(number_in(kernel_of(table, "--decimal comma"), "seconds"), 1250);
}

Test(own_table, what_is_unclear_is_named)
{
    const char *const cases[][2] = {
        {"kernel;seconds\nk;1.250\n", "line 2: '1.250' (seconds) reads two ways"},
        {"kernel,seconds\nk,\"1,250\"\n", "--decimal"},
        {"kernel;ms\na;0.5\nb;0,5\nc;1.250\n", "other cells use both decimal marks"},
        {"kernel,time\nk,2\n", "the unit of '2' (time) is not clear"},
        {"kernel,ms,TFLOPS,precision\nk,1,2,bf16\n", "a count, not a rate"},
        {"kernel,ms,GB\nk,1,3 M\n", "the unit of '3 M' (GB)"},
        {"kernel,ms,bytes\nk,1,3 GB/s\n", "the unit of '3 GB/s'"},
        {"kernel,ms,ops\nk,1,2\n", "line 2: the precision is ''"},
        {"kernel,ms,ops,precision\nk,1,2,fp33\n", "the precision is 'fp33'"},
        {"kernel,ms,us\nk,1,2\n", "'ms' and 'us' name the same thing"},
        {"kernel,calls,avg ms,bytes\nk,2,1,8\n", "'bytes' does not say"},
        {"kernel,ms,bytes\nk,1,1,000\n", "line 2 has more cells"},
        {"kernel,ms\nk,1\n\ncard,watts\nh100,700\n", "line 4 has words where figures belong"},
        {"kernel,ms\nk,-1\n", "ms is '-1', which is no amount"},
        {"kernel,ms\n\"k,1\nm,2\n", "line 2 has a quote that is never closed"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        write_file("table", cases[i][0]);
        assert_refused(shell("%s report table", RAFTER), 2, cases[i][1]);
    }
}

Test(own_table, a_report_is_no_input)
{
    assert_refused(shell("%s report %s/raw.csv -o r.csv 2>/dev/null; %s report r.csv", RAFTER,
                         FIXTURES, RAFTER),
                   2, "one of rafter's reports");
}

/* An H100 does 33.5 TFLOP/s of FP64 on its vector unit, and 66.9 on its tensor unit. */
Test(own_table, a_bare_fp64_is_the_vector_unit_unless_its_rate_or_its_shape_says_otherwise)
{
    const char *const cases[][3] = {
        {"nbody,10 ms,300 GFLOP,1 MB,fp64,,,,", "", "fp64:vector"},
        {"nbody,10 ms,335 GFLOP,1 MB,double,,,,", "", "fp64:vector"},
        {"nbody,10 ms,500 GFLOP,1 MB,fp64,,,,", "", "fp64:tensor"},
        {"nbody,10 ms,300 GFLOP,1 MB,fp64,,,,", "--gpu a100-sxm-80", "fp64:tensor"},
        {"nbody,10 ms,500 GFLOP,1 MB,fp64:vector,,,,", "", "fp64:vector"},
        {"nbody,10 ms,300 GFLOP,1 MB,fp64 tensor,,,,", "", "fp64:tensor"},
        {"cublasDgemm,10 ms,137 GFLOP,1 MB,fp64,,,,", "", "fp64:tensor"},
        {"dgemm,1 s,137 GFLOP,1 MB,fp64,,,,", "--gpu rtx-4090", "fp64:vector"},
        {"update,10 ms,137 GFLOP,1 MB,fp64,4096,4096,4096,", "", "fp64:tensor"},
        {"update,10 ms,137 GFLOP,1 MB,fp64,,,,4096x4096x4096", "", "fp64:tensor"},
        {"update 4096x4096x4096,10 ms,137 GFLOP,1 MB,fp64,,,,", "", "fp64:tensor"},
        {"stencil,10 ms,13 GFLOP,1 MB,fp64,,,,1000x1000x1000", "", "fp64:vector"},
        {"k,10 ms,1500 GFLOP,1 MB,fp16,,,,", "--gpu rtx-4090", "fp16:tensor"},
        {"k,10 ms,3000 GFLOP,1 MB,fp16,,,,", "--gpu rtx-4090", "fp16:tensor:acc16"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const char *table =
            text_of("kernel,time,ops,bytes,precision,M,N,K,shape\n%s\n", cases[i][0]);
        const json_t *row = kernel_of(table, cases[i][1]);
        cr_expect_str_eq(text_in(row, "path"), cases[i][2], "%s: %s", cases[i][0],
                         text_in(row, "path"));
        if (i == 0)
            assert_near(number_in(row, "pct_of_roof"), 100 * 30 / 33.5, 1e-9);
    }
}

Test(own_table, a_bare_precision_stays_open_in_a_saved_run_and_in_stated_work)
{
    kernel_of("kernel,ms,GFLOP,MB,precision\nk,10,150,1,fp64\n", "--save run.json");
    assert_exit(shell(SOURCE_DIR "/tests/support/validate-run run.json"), 0);
    const char *const cases[][2] = {
        {"--gpu h100-sxm", "fp64:vector"},
        {"--gpu a100-sxm-80", "fp64:tensor"},
        {"--gpu h100-sxm --work k=fp64,3e11,1e6", "fp64:vector"},
        {"--gpu h100-sxm --work k=fp64,5e11,1e6", "fp64:tensor"},
        {"--gpu h100-sxm --work k=fp64:vector,5e11,1e6", "fp64:vector"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        cr_expect_str_eq(
            text_in(first_row(report_of("run.json %s", cases[i][0]), "kernels"), "path"),
            cases[i][1], "%s", cases[i][0]);
}

Test(own_table, a_size_that_cannot_be_read_is_named)
{
    const char *const cases[][2] = {
        {"M,N,K,dtype,ms\n64,4k,64,bf16,1\n", "line 2: N is '4k', which is no whole number"},
        {"m,n,k,dtype,ms\n64,64,,bf16,1\n", "line 2: k is ''"},
        {"m,n,k,dtype,ms\n0,64,64,bf16,1\n", "line 2: m is '0'"},
        {"kernel,ms,ops,dtype,M,N,K\na,1,1,bf16,64,n/a,64\nb,1,1,bf16,1.5,8,8\n", "line 3: M is"},
        {"mnk,dtype,ms\n64x64,bf16,1\n", "line 2: '64x64' is no GEMM shape"},
        {"M,N,K,dtype,ms\n64,64,64,bf17,1\n", "the precision is 'bf17'"},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        write_file("table", (*c)[0]);
        assert_refused(shell(RAFTER " report table"), 2, (*c)[1]);
    }
    write_file("table", "kernel,ms,K\nconv,1,3x3\n");
    cr_assert_str_empty(shell(RAFTER " report table").err);
}

Test(own_table, a_gemms_shape_gives_what_the_row_does_not_state)
{
    const struct {
        const char *table, *name;
        double ops, bytes;
    } cases[] = {
        {"M,N,K,dtype,ms\n100,200,50,bf16,1\nTotal,,,,1\n", "100x200x50", 2e6, 7e4},
        {"k,n,m,dtype,ms,TFLOP/s\n50,200,100,fp8,1,9\n", "100x200x50", 2e6, 3.5e4},
        {"MxNxK,dtype,calls,ms\n100x200x50,fp32,3,1\n", "100x200x50", 6e6, 4.2e5},
        {"kernel,shape,dtype,ms\nmatmul,100x200x50,bf16,1\n", "matmul", 2e6, 7e4},
        {"op,M,N,K,dtype,ms,MB\nqkv,100,200,50,bf16,1,2\n", "qkv", 2e6, 2e6},
        {"op,M,N,K,dtype,ms,ops\nqkv,100,200,50,bf16,1,2.1e6\n", "qkv", 2.1e6, 7e4},
        {"M,N,K,batch count,dtype,ms\n100,200,50,4,bf16,1\n", "100x200x50", 8e6, 2.8e5},
        {"M,N,K,batch,dtype,ms\n100,200,50,4,bf16,1\n", "100x200x50", 0, 0},
        {"M,N,K,ms\n100,200,50,1\n", "100x200x50", 0, 0},
        {"kernel,shape,dtype,ms\nstencil,100x200x50,fp32,1\n", "stencil", 0, 0},
        {"op,M,N,K,dtype,ms,ops\nstencil,100,200,50,fp32,1,7e6\n", "stencil", 7e6, 0},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        const json_t *row = kernel_of(c->table, "");
        cr_expect(rf_known_or(number_in(row, "ops"), 0) == c->ops &&
                      rf_known_or(number_in(row, "dram_bytes"), 0) == c->bytes &&
                      strcmp(text_in(row, "kernel"), c->name) == 0,
                  "%s", c->table);
    }
    write_file("table", cases[7].table);
    assert_contains(shell(RAFTER " report table").err, "line 2: 'batch' may be a part of M");
    write_file("table", cases[8].table);
    assert_contains(shell(RAFTER " report table").err, "without a column titled precision");
}

Test(own_table, a_name_of_several_shapes_gains_each_one)
{
    write_file("table", "op,M,N,K,dtype,ms\nmm,8,8,8,bf16,1\nmm,16,8,8,bf16,1\nup,8,8,8,bf16,1\n");
    const json_t *report = report_of("table");
    cr_assert_eq(number_in(row_of(report, "kernels", "kernel", "mm 8x8x8"), "ops"), 1024);
    cr_assert_eq(number_in(row_of(report, "kernels", "kernel", "mm 16x8x8"), "ops"), 2048);
    cr_assert_eq(number_in(row_of(report, "kernels", "kernel", "up"), "ops"), 1024);
}

Test(own_table, reads_and_writes_add_up_and_neither_passes_for_both)
{
    const char *const whole[] = {
        "DRAM read (MB),DRAM write (MB)\nk,1,0,2,1",
        "bytes_written,bytes_read\nk,1,0,1e6,2e6",
        "HBM loads,HBM stores\nk,1,0,2 MB,1000 kB",
        "Memory reads [GB],Memory writes [GB],L2 read (MB),read (GB/s)\nk,1,0,0.002,0.001,9,9",
        "DRAM read+write (MB),read time (ms)\nk,1,0,3,9",
        "read (MB),total bytes\nk,1,0,2,3e6",
    };
    RF_EACH (columns, whole, RF_COUNT(whole))
        cr_expect_eq(
            number_in(kernel_of(text_of("kernel,ms,ops,%s\n", *columns), ""), "dram_bytes"), 3e6,
            "%s", *columns);
    const char *const halves[][2] = {
        {"kernel,ms,DRAM read (MB)\nk,1,2\n", "the writes are missing"},
        {"M,N,K,dtype,ms,read MB,written MB\n8,8,8,bf16,1,,1\n", "the reads are missing"},
    };
    RF_EACH (c, halves, RF_COUNT(halves)) {
        const json_t *row = kernel_of((*c)[0], "");
        cr_assert(!rf_is_known(number_in(row, "dram_bytes")) && has_note(row, (*c)[1]));
    }
}

Test(own_table, stated_work_with_no_bytes_keeps_the_tables)
{
    const json_t *row = row_of(report_of(FIXTURES "/own-gemms.csv --work scores=fp32,7e6"),
                               "kernels", "kernel", "scores");
    assert_near(number_in(row, "intensity"), 10, 1e-12);
}
