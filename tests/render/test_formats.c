#include "support/support.h"

SUITE(formats);

Test(formats, csv_has_the_fixed_columns_in_base_units)
{
    const char *out =
        shell("%s report %s/raw.csv --format csv | cut -d, -f-21", RAFTER, FIXTURES).out;
    assert_contains(out,
                    "id,kernel,launches,seconds,dram_bytes,precision,unit,ops,intensity,ops_per_s,"
                    "bytes_per_s,bound,"
                    "pct_of_peak,pct_of_roof,headroom_s,origin,sparsity,accumulate,roof_source,");
    assert_contains(
        out, "\n7,\"void gemm<128, 256>(const half *, "
             "int)\",2,0.004,800000000,bf16,tensor,1978800000000,2473.5,"
             "494700000000000,200000000000,compute,50,50,0.002,counted,dense,fp32,datasheet\n");
    assert_contains(shell("%s devices h100-sxm --format csv", RAFTER).out,
                    "gpu,precision,unit,dense_ops_per_s,sparse_ops_per_s,dram_bytes_per_s,ridge,");
}

Test(formats, the_table_matches_its_snapshot)
{
    cr_assert_str_eq(shell("%s report %s/run-v1.json", RAFTER, FIXTURES).out,
                     read_file(FIXTURES "/run-v1.txt"));
}

Test(formats, kernel_names_stay_text)
{
    write_file("odd.csv", "ID,Kernel Name,Metric Name,Metric Unit,Metric "
                          "Value\n0,\"=f(\"\"a\"\")|<b>\033[2J\xE9\",Duration,us,1\n");
    assert_contains(shell("%s report odd.csv --format csv", RAFTER).out,
                    "0,\"'=f(\"\"a\"\")|<b> [2J\u00E9\",");
    assert_contains(shell("%s report odd.csv", RAFTER).out, "=f(\"a\")|<b>?[2J\u00E9 ");
    assert_contains(shell("%s report odd.csv --format md", RAFTER).out,
                    "| =f(\"a\")\\|\\<b\\> \\[2J\u00E9 |");
    cr_assert_str_eq(text_in(first_row(report_of("odd.csv"), "kernels"), "kernel"),
                     "=f(\"a\")|<b>\033[2J\u00E9");
}

Test(formats, the_extension_picks_the_format)
{
    cr_assert_str_empty(
        shell("%s report %s/run-v1.json -o out.CSV --table ladder", RAFTER, FIXTURES).out);
    assert_contains(read_file("out.CSV"), "\nint4:tensor,int4,tensor,dense,int32,absent,,");
}

Test(formats, people_see_a_named_table_alone_with_the_rows_that_are_otherwise_left_out)
{
    FILE *file = fopen("many.csv", "w");
    cr_assert(file);
    fputs("ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n", file);
    for (int i = 0; i < 100; i++)
        fprintf(file, "%d,kernel_%d_,Duration,us,%d\n", i, i, 1000 - i);
    fclose(file);
    const char *const formats[] = {"table", "md", "html"};
    RF_EACH (format, formats, RF_COUNT(formats)) {
        const char *command = text_of("%s report --format %s", RAFTER, *format);
        assert_contains(shell("%s many.csv --table kernels | tr -d '\\\\'", command).out,
                        "kernel_99_");
        const char *out = shell("%s %s/run-v1.json --table ladder", command, FIXTURES).out;
        assert_contains(out, "int4:tensor");
        assert_contains(out, "H100 80GB");
        cr_assert(!strstr(out, "Kernels, by") && !strstr(out, "<figure"), "%s", *format);
        assert_contains(shell("%s many.csv --table advice", command).out, "no rows");
        assert_contains(shell("%s many.csv --table nope 2>&1 || true", command).out,
                        "unknown table 'nope'; use one of");
    }
}

Test(formats, the_library_writes_the_same_report)
{
    struct rf_run *run;
    struct rf_error err;
    FILE *out = fopen("report.txt", "w");
    cr_assert(out && rf_run_load(FIXTURES "/run-v1.json", &run, &err) == RF_OK &&
              rf_run_report(run, "table", out, &err) == RF_OK);
    fclose(out);
    rf_run_free(run);
    cr_assert_str_eq(read_file("report.txt"), read_file(FIXTURES "/run-v1.txt"));
}
