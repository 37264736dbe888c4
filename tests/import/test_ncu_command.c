#include "support/support.h"

SUITE(ncu_command);

/* The note that holds an ncu command, or "". */
static const char *command_note(const char *arguments)
{
    const json_t *notes = json_object_get(report_of("%s", arguments), "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (strstr(json_string_value(json_array_get(notes, i)), "`ncu "))
            return json_string_value(json_array_get(notes, i));
    return "";
}

Test(ncu_command, names_the_chips_counters_and_the_files_program)
{
    const char *note = command_note(FIXTURES "/text.txt");
    assert_contains(note, "--metrics gpu__time_duration.sum,dram__bytes_read.sum,");
    assert_contains(note, "sm__ops_path_tensor_src_fp8");
    assert_contains(note, ".sum /opt/app/train`");
    assert_contains(command_note(FIXTURES "/nvprof-metrics.csv"), ".sum ./train`");
}

Test(ncu_command, is_whole_for_every_chip_and_for_an_unknown_one)
{
    const char *const cards[] = {"a100-sxm-80", "a10", "l40s", "h100", "b200", "rtx-5090", "t4"};
    for (size_t i = 0; i < RF_COUNT(cards); i++)
        assert_contains(command_note(text_of("%s/nsys-summary.csv --gpu %s", FIXTURES, cards[i])),
                        ".sum ./your-program`");
    assert_contains(command_note(FIXTURES "/nsys-summary.csv"), "--set full");
}

Test(ncu_command, a_command_from_the_file_stays_plain_words)
{
    shell("sed 's/--size 4096/a;b $HOME/' %s/nvprof-metrics.csv >m.csv", FIXTURES);
    assert_contains(command_note("m.csv --arguments"), " ./train 'a;b' '$HOME'`");
    shell("sed 's/--size/`id`/' %s/nvprof-metrics.csv >m.csv", FIXTURES);
    assert_contains(command_note("m.csv --arguments"), " ./your-program`");
}

Test(ncu_command, a_file_with_the_listed_counters_needs_no_more)
{
    write_file("note", command_note(FIXTURES "/text.txt"));
    shell("(echo 'ID,Kernel Name,CC,Metric Name,Metric Unit,Metric Value'; "
          "sed 's/.*--metrics //; s/ .*/\\n/; s/,/\\n/g' note | "
          "sed 's/.*/0,k,9.0,&,,1/; /duration/s/,,/,ns,/; /bytes/s/,,/,byte,/') >all.csv");
    cr_assert_str_empty(command_note("all.csv"));
    cr_assert_str_empty(command_note(FIXTURES "/own.csv"));
}
