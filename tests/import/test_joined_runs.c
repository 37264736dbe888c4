/* Runs under Nsight Compute that have the same launches and different metrics. */
#include "support/ncu_encoder.h"

SUITE(joined_runs);

#define FFMA "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
#define HEADING "  scale(float *, int) (4096, 1, 1)x(256, 1, 1), "

/* Two launches: 500 and 300 us, 1.34 and 0.66 GB, 250 and 150 million operations. */
static void split_fixture(void)
{
    assert_exit(shell("cp %s/two-runs.csv both.csv; head -5 both.csv >memory.csv; "
                      "tail -3 both.csv >flops.csv",
                      FIXTURES),
                0);
}

static const json_t *kernels_of(const char *arguments)
{
    return json_object_get(report_of("%s --gpu h100-sxm", arguments), "kernels");
}

static void assert_joined(const char *files)
{
    const json_t *rows = kernels_of(files);
    const json_t *row = json_array_get(rows, 0);
    cr_assert_eq(json_array_size(rows), 1, "%s", files);
    cr_assert(number_in(row, "launches") == 2 && number_in(row, "ops") == 4e8 &&
                  number_in(row, "dram_bytes") == 2e9,
              "%s: %s", files, json_dumps(row, 0));
    assert_near(number_in(row, "seconds"), 800e-6, 1e-12);
    assert_near(number_in(row, "pct_of_roof"), 100 * 2e9 / 800e-6 / 3350e9, 1e-9);
}

static struct bytes fma_launch(double fmas)
{
    return counted_bytes(JOIN(launch_fields("scale(float *, int)", 4096, 256),
                              ncu_metric(0, double_field(3, fmas))));
}

Test(joined_runs, every_form_joins_in_either_order)
{
    split_fixture();
    write_file("text",
               "==PROF== Connected to process 77 (/opt/app/train)\n" HEADING
               "Context 1, Stream 7, Device 0, CC 9.0\n    " FFMA "  inst  125,000,000\n" HEADING
               "Context 1, Stream 7, Device 0, CC 9.0\n    " FFMA "  inst  75,000,000\n");
    write_file("summary", HEADING "Device 0, CC 9.0, Invocations 2\n    " FFMA
                                  "  inst  75,000,000  125,000,000  100,000,000\n");
    write_file("gui", "ID,0,1\nDemangled Name,\"scale(float*, int)\",\"scale(float*, int)\"\n" FFMA
                      " [inst],125000000,75000000\n");
    write_bytes("rep", JOIN(ncu_file_header(7),
                            ncu_block(JOIN(whole_field(2, 2), nested_field(4, text_field(1, FFMA))),
                                      JOIN(fma_launch(125e6), fma_launch(75e6)))));
    const char *const forms[] = {"flops.csv", "text", "summary", "gui", "rep"};
    RF_EACH (form, forms, RF_COUNT(forms)) {
        assert_joined(text_of("memory.csv %s", *form));
        assert_joined(text_of("%s memory.csv", *form));
    }
    assert_joined("both.csv");
    cr_assert(has_note(report_of("memory.csv flops.csv"), "2 files, from memory.csv on"));
}

Test(joined_runs, three_files_join_launch_by_launch_and_are_saved_as_one)
{
    split_fixture();
    shell("grep -v dram memory.csv >time.csv; grep -v duration memory.csv >bytes.csv");
    assert_joined("flops.csv bytes.csv time.csv --save run.json");
    const json_t *second = json_array_get(kernels_of("run.json --per-launch"), 1);
    cr_assert(number_in(second, "ops") == 1.5e8 && number_in(second, "dram_bytes") == 6.6e8);
    cr_assert_eq(json_array_size(kernels_of("memory.csv flops.csv memory.csv flops.csv")), 2);
}

Test(joined_runs, a_rate_is_taken_over_its_own_runs_time)
{
    split_fixture();
    shell("sed 's/\"500000\"/\"536000\"/; s/\"300000\"/\"330000\"/; s/1340000000/2500/; "
          "s/660000000/2000/; s|bytes.sum\",\"byte|bytes.sum.per_second\",\"Gbyte/s|' memory.csv "
          ">rates.csv; grep duration memory.csv | sed s/4242/4300/ >>flops.csv");
    assert_joined("rates.csv flops.csv");
    assert_joined("flops.csv rates.csv");
}

Test(joined_runs, other_runs_stay_apart)
{
    split_fixture();
    const char *const edits[] = {
        "cat memory.csv",
        "grep -v dram memory.csv",
        "sed 's/bytes.sum\",\"byte/bytes.sum.per_second\",\"byte\\/s/' memory.csv",
        "sed s/train/serve/ flops.csv",
        "sed s/9.0/8.0/ flops.csv",
        "sed 's/\"0\",\"9.0/\"1\",\"9.0/' flops.csv",
        "sed s/4096/2048/ flops.csv",
        "sed s/scale/shift/ flops.csv",
        "head -2 flops.csv",
        "cat flops.csv; grep duration memory.csv | sed 's/4242/4300/; s/00000/000000/'",
    };
    RF_EACH (edit, edits, RF_COUNT(edits)) {
        shell("(%s) >other.csv", *edit);
        cr_expect_eq(json_array_size(kernels_of("memory.csv other.csv")), 2, "%s", *edit);
    }
}
