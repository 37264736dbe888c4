/* What reports give away: arguments, folders, hosts and cards. */
#include "support/support.h"

SUITE(privacy);

#define NODE_RUN FIXTURES "/runs-v1/bench-node.json"
#define PROFILE_RUN FIXTURES "/runs-v1/profile.json"

static const char *const formats[] = {"table", "csv", "json", "md", "html", "svg"};

/* Each of the words, which "|" parts. */
static void assert_lacks(struct ran ran, const char *words)
{
    cr_assert(ran.status <= 1 && ran.out[0], "exit %d: %s", ran.status, ran.err);
    char *rest = (char *)text_of("%s", words);
    for (const char *word; (word = strsep(&rest, "|"));) {
        const char *found = strstr(text_of("%s%s", ran.out, ran.err), word);
        cr_assert(!found, "%.200s", found);
    }
}

Test(privacy, the_arguments_in_an_older_run_or_an_import_are_shown_only_when_asked_for)
{
    shell("sed 's/gpu_program steps/python train.py --token SECRET/' " PROFILE_RUN " >old.json; "
          "sed 's/--size 4096/--token SECRET/' " FIXTURES "/nvprof-metrics.csv >nvprof.csv");
    const char *const files[] = {"old.json", "nvprof.csv"};
    for (size_t f = 0; f < RF_COUNT(files); f++) {
        for (size_t i = 0; i < RF_COUNT(formats); i++)
            assert_lacks(shell(RAFTER " report %s --format %s", files[f], formats[i]), "SECRET");
        assert_lacks(shell(RAFTER " report %s --save -", files[f]), "SECRET");
        assert_contains(shell(RAFTER " report %s --arguments", files[f]).out, "--token SECRET");
    }
    assert_lacks(shell(RAFTER " report old.json --format csv --table processes"), "SECRET");
    assert_lacks(shell(RAFTER " diff old.json old.json --format json"), "SECRET");
    assert_contains(shell(RAFTER " report old.json").out, "python train.py\n");

    struct rf_run *run;
    cr_assert_eq(rf_run_load("old.json", &run, &(struct rf_error){0}), RF_OK);
    FILE *out = fopen("library.md", "w");
    cr_assert_eq(rf_run_report(run, "md", out, &(struct rf_error){0}), RF_OK);
    fclose(out);
    assert_lacks(shell("grep train.py library.md"), "SECRET");
    assert_contains(run->processes[0].command, "SECRET");
    rf_run_free(run);
}

Test(privacy, files_go_by_the_shortest_names_that_differ)
{
    const char *const cases[][3] = {
        {"$PWD/private/a.csv b.csv", "a.csv", "b.csv"},
        {"$PWD/private/old/x/a.csv private/new/x/a.csv", "old/x/a.csv", "new/x/a.csv"},
        {"private/old/x/a.csv a.csv", "x/a.csv", "a.csv"},
        {"private/data.csv a.csv", "data.csv", "a.csv"},
        {"private/a.csv private/a.csv", "a.csv", "a.csv"},
    };
    shell("mkdir -p private/old/x private/new/x; tee a.csv b.csv private/a.csv private/data.csv "
          "private/old/x/a.csv private/new/x/a.csv <" FIXTURES "/raw.csv");
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const json_t *diff = parse_json(shell(RAFTER " diff %s --format json", cases[i][0]).out);
        const json_t *report = report_of("%s", cases[i][0]);
        for (int which = 0; which < 2; which++) {
            const char *fact =
                text_in(row_of(diff, "facts", "label", which ? "After" : "Before"), "text");
            cr_assert_str_eq(text_of("%.*s", (int)strcspn(fact, ","), fact), cases[i][1 + which]);
            row_of(report, "kernels", "run", cases[i][1 + which]);
        }
    }
    assert_lacks(shell("mkdir private/runs; cp " NODE_RUN
                       " private/runs; : >private/runs/bad.json; " RAFTER
                       " fleet $PWD/private/runs --format json"),
                 "private");
}

Test(privacy, a_model_goes_by_its_own_folder_and_none_above)
{
    const char *const cases[][2] = {{"$PWD/private/tiny/config.json", ".../tiny/config.json"},
                                    {"$PWD/private/tiny/", "tiny"},
                                    {"private/tiny", "tiny"},
                                    {"private/tiny/config.json --redact", "config.json"}};
    shell("mkdir -p private/tiny; cp " SOURCE_DIR
          "/profiles/models/llama-2-7b.json private/tiny/config.json");
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct ran ran =
            shell(RAFTER " model llm --gpu h100-sxm --format json --model %s", cases[i][0]);
        assert_lacks(ran, "private");
        cr_assert_str_eq(text_in(parse_json(ran.out), "model"), cases[i][1]);
    }
}

/* Runs whose every name, host, serial, UUID and folder has MINE in it. */
static void furnish(void)
{
    shell("mkdir -p MINE/runs; sed -E 's/(\"(host|serial|uuid|roofs_uuid)\": "
          "\")[^\"]*([^\"]\")/\\1MINE\\3/g; "
          "s|gpu_program steps|/home/MINE/python /MINE/train.py|; "
          "s|/usr/lib|/home/MINE/lib|' " NODE_RUN " " PROFILE_RUN
          " | csplit -szf part - '/rafter-run/' '{*}'; h=$(grep -om1 '\"host\": \"[^\"]*' part00 | "
          "cut -c10-); "
          "mv part00 MINE/runs/$h.json; mv part01 MINE/profile.json; : >MINE/runs/MINE9.json; "
          "printf '%%s\\n' $h MINE-absent >MINE/hosts.txt; cp " SOURCE_DIR
          "/profiles/devices/h100-sxm.json MINE/card.json");
}

Test(privacy, redact_leaves_no_host_card_or_folder_in_any_command_or_format)
{
#define NODE "$(ls -S $PWD/MINE/runs/* | head -1)"
    const char *const commands[] = {
        "report " NODE " MINE/profile.json --gpu $PWD/MINE/card.json",
        "diff " NODE " " NODE " --roof peak",
        "fleet MINE/runs --hosts $PWD/MINE/hosts.txt --expect MINE/card.json",
        "claims --roofs " NODE " --precision bf16 --tflops 989.4",
        "model gemm --roofs " NODE " 4096 4096 4096",
    };
    furnish();
    for (size_t c = 0; c < RF_COUNT(commands); c++)
        for (size_t i = 0; i < RF_COUNT(formats); i++)
            if (strcmp(formats[i], "svg") != 0 || c < 2)
                assert_lacks(shell(RAFTER " %s --redact --format %s", commands[c], formats[i]),
                             "MINE|rafter-test-");
    assert_lacks(shell(RAFTER " %s --redact --format prometheus", commands[2]), "MINE");
    assert_lacks(shell(RAFTER " report MINE/profile.json --redact --arguments --save -"), "MINE");
    assert_contains(shell(RAFTER " %s --format prometheus", commands[2]).out, "MINE");
}

Test(privacy, redact_changes_no_verdict)
{
    furnish();
    const char *const command = RAFTER " fleet MINE/runs --hosts MINE/hosts.txt --format json";
    const json_t *plain = parse_json(shell("%s", command).out);
    const json_t *redacted = parse_json(shell("%s --redact", command).out);
    cr_assert_eq(json_array_size(json_object_get(plain, "missing")), 2);
    const char *const tables[] = {"cards", "missing", "findings"};
    for (size_t i = 0; i < RF_COUNT(tables); i++)
        cr_assert_eq(json_array_size(json_object_get(redacted, tables[i])),
                     json_array_size(json_object_get(plain, tables[i])), "%s", tables[i]);
}

Test(privacy, no_name_drives_the_terminal_from_standard_error)
{
    const char *const controls[] = {"\xC2\x9B", "\x9B", "\033", "\x7F", "\xE2\x80\xA8"};
    for (size_t i = 0; i < RF_COUNT(controls); i++) {
        const struct ran absent = shell(RAFTER " report 'é%s2J.csv'", controls[i]);
        assert_refused(absent, 2, "é 2J.csv: cannot open");
        assert_contains(
            shell(RAFTER " report " FIXTURES "/raw.csv --work 'x%s=fp32,1,1'", controls[i]).err,
            "--work x =fp32");
    }
    shell("sed 's/\"host\": \"/&\\\\u009b2J/' " NODE_RUN " >node.json");
    const struct ran fleet = shell(RAFTER " fleet node.json --expect h200-sxm");
    assert_contains(fleet.out, "?2J");
    assert_lacks(fleet, "\xC2\x9B");
    const char *const others[] = {"csv", "md", "html", "prometheus"};
    for (size_t i = 0; i < RF_COUNT(others); i++)
        assert_lacks(shell(RAFTER " fleet node.json --format %s", others[i]), "\xC2\x9B");
}
