/* The manual's commands run, over the doubles, and its output and links are true. */
#include <glob.h>
#include <unistd.h>

#include "support/support.h"

SUITE(manual);

/* The files and programs that the pages take for granted. */
static void furnish(void)
{
    shell("mkdir bin given; ln -s " RAFTER " bin/rafter; ln -s " SOURCE_DIR
          "/examples given/examples");
    write_file("bin/python", "#!/bin/sh\nexec " BUILD_DIR "/tests/program/gpu_program steps\n");
    write_file("bin/srun", "#!/bin/sh\nwhile [ \"$1\" != rafter ]; do shift; done\nexec \"$@\"\n");
    write_file("bin/ncu", "#!/bin/sh\ncat " FIXTURES "/raw.csv\n");
    shell("cp bin/python bin/torchrun; chmod +x bin/python bin/srun bin/ncu bin/torchrun");
    assert_exit(on_card("h100-sxm", "", "bench --quick -o given/run.json"), 0);
    assert_exit(on_card("h100-sxm", "", "profile -o given/profile.json -- bin/python"), 0);
    assert_exit(
        shell("cd given; cp profile.json before.json; cp profile.json after.json; mkdir runs; "
              "cp %s/nvprof-metrics.csv metrics.csv; cp %s/nvprof-summary.csv times.csv; "
              "gzip <%s/kineto/step.json >trace.json.gz; mkdir traces; cp trace.json.gz traces",
              FIXTURES, FIXTURES, FIXTURES),
        0);
    /* A file is known by its contents, so an export can stand in for a report. */
    assert_exit(shell("cd given; for name in before after report flops; do "
                      "cp %s/tests/fuzz/ncu/kernels.ncu-rep $name.ncu-rep; done; "
                      "cp %s/raw.csv memory.csv; cp memory.csv gemm.ncu-rep",
                      SOURCE_DIR, FIXTURES),
                0);
}

static struct ran run_as_shown(const char *command)
{
    write_file("shown.sh", text_of("cd page\n%s\n", command));
    return shell("PATH=$PWD/bin:$PATH COLUMNS=100 RAFTER_BUILD=%s %s/tests/doubles/run h100-sxm -- "
                 "sh shown.sh",
                 BUILD_DIR, SOURCE_DIR);
}

/* Building, installing and testing have tests of their own. */
static bool is_for_this_test(const char *line)
{
    static const char *const programs[] = {"rafter ", "srun ", "ncu "};
    for (size_t i = 0; i < RF_COUNT(programs); i++)
        if (strncmp(line, programs[i], strlen(programs[i])) == 0)
            return true;
    return false;
}

static size_t run_page(const char *path)
{
    size_t count = 0;
    bool is_shell = false;
    char *rest = (char *)read_file(path);
    shell("rm -rf page; cp -a given page");
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "```", 3) == 0)
            is_shell = strcmp(line, "```sh") == 0;
        if (!is_shell || !is_for_this_test(line))
            continue;
        const struct ran ran = run_as_shown(line);
        /* The claims are false on purpose, the doubles are no fleet of 1,024, and the fixture's
         * GEMM is at 57% of its roof. */
        const bool fails_a_check = strstr(line, "rafter claims") || strstr(line, "--cards") ||
                                   strstr(line, "--fail-under");
        cr_expect_eq(ran.status, fails_a_check, "%s: %s: exit %d: %s", path, line, ran.status,
                     ran.err);
        count++;
    }
    return count;
}

static glob_t pages(void)
{
    glob_t found;
    cr_assert_eq(glob(SOURCE_DIR "/{README,docs/*}.md", GLOB_BRACE, NULL, &found), 0);
    return found;
}

Test(manual, every_command_that_it_shows_runs)
{
    furnish();
    glob_t found = pages();
    size_t count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += run_page(found.gl_pathv[i]);
    globfree(&found);
    cr_assert_geq(count, 30);
}

Test(manual, the_readme_shows_what_rafter_prints)
{
    static const char opening[] = "```console\n$ rafter ";
    size_t count = 0;
    for (const char *at = read_file(SOURCE_DIR "/README.md"); (at = strstr(at, opening)); count++) {
        at += strlen(opening);
        const char *output = strchr(at, '\n') + 1;
        const struct ran ran =
            shell("cd %s; COLUMNS=100 %s %.*s", SOURCE_DIR, RAFTER, (int)(output - at - 1), at);
        assert_contains(ran.out, text_of("%.*s", (int)(strstr(output, "```") - output), output));
    }
    cr_assert_gt(count, 0);
}

static void check_link(const char *page, char *link)
{
    const char *anchor = link;
    const char *file = strsep((char **)&anchor, "#");
    const char *target =
        *file ? text_of("%.*s/%s", (int)(strrchr(page, '/') - page), page, file) : page;
    cr_assert_eq(access(target, R_OK), 0, "%s links to %s", page, file);
    if (anchor)
        cr_expect_eq(
            shell("sed -n 's/^#* //p' %s | tr 'A-Z ' a-z- | tr -cd 'a-z0-9\\n-' | grep -x -- %s",
                  target, anchor)
                .status,
            0, "%s links to %s#%s", page, file, anchor);
}

Test(manual, every_link_arrives)
{
    glob_t found = pages();
    for (size_t i = 0; i < found.gl_pathc; i++)
        for (const char *at = read_file(found.gl_pathv[i]); (at = strstr(at, "](")); at += 2)
            check_link(found.gl_pathv[i],
                       (char *)text_of("%.*s", (int)strcspn(at + 2, ")"), at + 2));
    globfree(&found);
}
