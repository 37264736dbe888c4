#include "support/support.h"

SUITE(compression);

#define RAW FIXTURES "/raw.csv"
#define BENCH_RUN FIXTURES "/run-v1.json"

static const char *const packers[] = {"gzip", "zstd"};

Test(compression, every_input_gives_what_the_plain_file_gives)
{
    /* Each keeps its name, so only its content tells. */
    const char *const cases[][2] = {
        {RAW, "report in"},
        {RAW, "report - <in"},
        {FIXTURES "/own.md", "report in --gpu t4"},
        {BENCH_RUN, "report in"},
        {BENCH_RUN, "report " RAW " --roofs in"},
        {RAW, "report " FIXTURES "/nsys-summary.csv --counts in"},
        {RAW, "diff in " RAW},
        {BENCH_RUN, "fleet in"},
        {"hosts", "fleet " BENCH_RUN " --hosts in"},
        {FIXTURES "/claims/datasheet.md", "claims in"},
        {SOURCE_DIR "/profiles/devices/t4.json", "model gemm 64 64 64 --gpu ./in"},
        {"config", "model llm --gpu t4 --model ./in"},
    };
    write_file("hosts", "node-a\nnode-b\n");
    write_file("config", "{\"model_type\": \"llama\", \"hidden_size\": 256, \"vocab_size\": 999, "
                         "\"intermediate_size\": 512, \"num_hidden_layers\": 2, "
                         "\"num_attention_heads\": 4}");
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const char *command = text_of(RAFTER " %s --format json", cases[i][1]);
        const struct ran plain = shell("cat %s >in; %s", cases[i][0], command);
        cr_assert(plain.status <= 1 && *plain.out, "%s: %s", command, plain.err);
        for (size_t p = 0; p < RF_COUNT(packers); p++) {
            const struct ran packed = shell("%s <%s >in; %s", packers[p], cases[i][0], command);
            assert_exit(packed, plain.status);
            cr_assert_str_eq(packed.out, plain.out, "%s: %s", packers[p], command);
        }
    }
}

Test(compression, a_card_or_a_model_is_known_for_a_file_by_a_compressed_name)
{
    shell("gzip <" SOURCE_DIR
          "/profiles/devices/t4.json >card.json.gz; echo {} | zstd >m.json.zst");
    assert_exit(shell(RAFTER " model gemm 64 64 64 --gpu card.json.gz"), 0);
    assert_refused(shell(RAFTER " model llm --gpu t4 --model m.json.zst"), 2, "has no model_type");
}

Test(compression, a_folder_of_compressed_runs_and_backups_is_the_same_fleet)
{
    const char *const changes[] = {"gzip -r runs", "zstd -qr --rm runs", "gzip runs/a.json",
                                   "gzip runs/a.json.bak1",
                                   "gzip -r runs; mv runs/a.json.bak1.gz runs/a.json.gz.bak1"};
    const char *fill = "rm -rf runs; mkdir runs; cp " BENCH_RUN " runs/a.json; cp " FIXTURES
                       "/runs-v1/bench-node.json runs/a.json.bak1";
    const char *judge = RAFTER " fleet runs --format json | sed -E 's/[.](gz|zst)//g'";
    const char *plain = shell("%s; %s", fill, judge).out;
    cr_assert_str_neq(shell("%s; rm runs/*.bak1; %s", fill, judge).out, plain);
    for (size_t i = 0; i < RF_COUNT(changes); i++)
        cr_assert_str_eq(shell("%s; %s; %s", fill, changes[i], judge).out, plain, "%s", changes[i]);
}

Test(compression, members_frames_padding_and_layers_are_all_read)
{
    const char *const commands[] = {
        "head -c 99 $F | gzip; gzip </dev/null; tail -c +100 $F | gzip",
        "head -c 99 $F | zstd; zstd </dev/null; tail -c +100 $F | zstd",
        "printf 'P*M\\030\\2\\0\\0\\0ab'; zstd <$F", /* a skippable frame comes first */
        "gzip <$F; head -c 70000 /dev/zero",
        "gzip <$F | zstd | gzip",
        "iconv -t UTF-16 $F | gzip",
    };
    /* Longer than any buffer on the way. */
    shell("(echo kernel,ms; seq -f kernel-%%.0f,1 20000 | shuf --random-source=" RAFTER ") >long");
    const char *plain = shell(RAFTER " report long --format csv").out;
    cr_assert_eq(line_count(plain), 20001);
    for (size_t i = 0; i < RF_COUNT(commands); i++)
        cr_assert_str_eq(shell("F=long; (%s) | " RAFTER " report - --format csv", commands[i]).out,
                         plain, "%s", commands[i]);
}

static size_t read_bytes(const char *path, char *bytes, size_t room)
{
    FILE *file = fopen(path, "r");
    const size_t count = fread(bytes, 1, room, file);
    fclose(file);
    return count;
}

/* The number of kernels, or 0 with the reason in `err`. */
static size_t load_bytes(const char *bytes, size_t count, struct rf_error *err)
{
    FILE *file = fopen("in", "w");
    fwrite(bytes, 1, count, file);
    fclose(file);
    struct rf_run *run;
    const size_t kernels = rf_run_load("in", &run, err) == RF_OK ? run->kernel_count : 0;
    rf_run_free(run);
    return kernels;
}

Test(compression, no_cut_and_no_changed_byte_gives_a_shorter_table)
{
    for (size_t p = 0; p < RF_COUNT(packers); p++) {
        char bytes[1024];
        struct rf_error err;
        shell("printf 'kernel,ms\\na,1\\n' | %s >packed", packers[p]);
        const size_t first_part = read_bytes("packed", bytes, sizeof bytes);
        shell("printf 'b,2\\nc,3\\n' | %s >>packed", packers[p]);
        const size_t count = read_bytes("packed", bytes, sizeof bytes);
        cr_assert_eq(load_bytes(bytes, count, &err), 3);
        for (size_t i = 4; i < count; i++) {
            if (i != first_part) { /* which is a whole file */
                cr_assert_eq(load_bytes(bytes, i, &err), 0);
                assert_contains(err.message, text_of("is %s that is cut short", packers[p]));
            }
            bytes[i] ^= 0x10;
            const size_t kernels = load_bytes(bytes, count, &err);
            cr_assert(kernels == 3 || (kernels == 0 && strstr(err.message, packers[p])),
                      "byte %zu: %s", i, err.message);
            bytes[i] ^= 0x10;
        }
    }
    assert_refused(shell("(gzip <" RAW "; echo more rows) | " RAFTER " report -"), 2,
                   "is damaged gzip");
}

Test(compression, a_bomb_meets_the_limit)
{
    shell(
        "head -c 32M /dev/zero | zstd >part; for i in $(seq 2000); do echo part; done | xargs cat "
        ">bomb");
    assert_refused(shell(RAFTER " report bomb"), 2, "inflates to more than 2 GiB");
    assert_refused(shell("gzip <" RAW " | gzip | gzip | gzip | gzip | " RAFTER " report -"), 2,
                   "compressed more than 4 times");
}

Test(compression, a_compressed_run_is_not_overwritten_even_when_cut_or_with_no_room)
{
    const char *const commands[] = {"gzip <$F >run;", "zstd <$F >run;",
                                    "gzip <$F | head -c 900 >run;",
                                    "gzip <$F >run; TMPDIR=/absent"};
    for (size_t i = 0; i < RF_COUNT(commands); i++)
        assert_refused(shell("F=" BENCH_RUN "; %s " RAFTER " devices -o run", commands[i]), 2,
                       "holds a run");
    assert_exit(shell("gzip <" RAW " >other; " RAFTER " devices -o other"), 0);
}

Test(compression, archives_and_workbooks_are_named_by_every_command)
{
    const char *const cases[][2] = {
        {"tar -cf in raw.csv", "is a tar archive; unpack it"},
        {"tar --format=posix -czf in raw.csv", "is a tar archive; unpack it"},
        {"python3 -m zipfile -c in raw.csv", "is a zip archive; unpack it"},
        {"mkdir xl; cp raw.csv xl/workbook.xml; python3 -m zipfile -c in xl",
         "is an Excel workbook; save the table as CSV"},
        {"printf application/vnd.oasis.opendocument.spreadsheet >mimetype; tar -cf - mimetype | "
         "tail -c +513 | (printf 'PK\\3\\4'; cat) >in",
         "is an OpenDocument workbook"},
        {"printf '\\320\\317\\021\\340\\241\\261' >in", "is an Excel workbook or other"},
        {"printf '7z\\274\\257\\047\\034' >in", "is a 7z archive"},
        {"printf '\\3757zXZ\\0' >in", "is compressed with xz"},
        {"printf 'BZh91AY&SY' >in", "is compressed with bzip2"},
        {"printf 'SQLite format 3\\0' | zstd >in", "is an SQLite database"},
        {"echo %PDF-1.7 >in", "is a PDF"},
    };
    const char *const commands[] = {"report in", "claims in", "devices ./in"};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        assert_exit(shell("rm -f in; cp " RAW " .; %s", cases[i][0]), 0);
        for (size_t c = 0; c < RF_COUNT(commands); c++)
            assert_refused(shell(RAFTER " %s", commands[c]), 2, cases[i][1]);
    }
    assert_exit(shell("printf 'BZh\\n%%252smustard\\nkernel,ms\\nk,1\\n' | " RAFTER " report -"),
                0);
}

Test(compression, fleet_reads_or_lists_every_packed_run)
{
    const char *judge = RAFTER " fleet runs --format json";
    shell("mkdir runs; cp " BENCH_RUN " runs/a.json; for e in new1 tmp part partial.gz bak1.xz; do "
          "printf '\\3757zXZ' >runs/a.json.$e; done");
    cr_assert_eq(json_array_size(json_object_get(parse_json(shell("%s", judge).out), "missing")),
                 0);
    const char *const endings[] = {"xz", "XZ", "bz2", "lz4", "br", "zip", "7z", "tar.gz", "tgz"};
    for (size_t i = 0; i < RF_COUNT(endings); i++) {
        const struct ran ran =
            shell("rm -f runs/b.*; printf '\\3757zXZ' >runs/b.json.%s; %s", endings[i], judge);
        cr_assert_neq(ran.status, 0, "%s", endings[i]);
        assert_contains(ran.out, "is compressed with xz");
    }
    assert_contains(shell("zstd <" FIXTURES "/own.csv >runs/c.json.zstd; %s", judge).out,
                    "c.json.zstd");
}

Test(compression, an_output_with_a_packed_name_gets_one_warning)
{
    const char *const commands[] = {"report " RAW " --save s.json.gz",
                                    "report " RAW " --format csv -o s.csv.zst",
                                    "model gemm 64 64 64 --gpu t4 --save m.json.XZ"};
    for (size_t i = 0; i < RF_COUNT(commands); i++)
        cr_assert_str_eq(shell(RAFTER " %s 2>&1 | grep -c 'not be compressed'", commands[i]).out,
                         "1\n", "%s", commands[i]);
    cr_assert(!strstr(shell(RAFTER " report s.json.gz --save gz.json").err, "compressed"));
}
