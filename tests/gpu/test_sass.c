/* Reads the machine code that is shipped. Each instruction's work is taken from its opcode, so
 * the counts here owe nothing to the table that they check. */
#include "bench/peak/kernels.h"
#include "cuda/kernel_args.h"
#include "support/support.h"

SUITE(sass);

enum { MOST_INSTRUCTIONS = 4096, INSTRUCTION_BYTES = 16 };

struct code {
    char opcodes[MOST_INSTRUCTIONS][64];
    size_t count;
    size_t loop_begin, loop_end, loops;
};

static const char *listing_of(const char *image, int sm)
{
    const char *fatbin = text_of("%s/%s.fatbin", FATBIN_DIR, image);
    const struct ran ran =
        shell("PATH=%s:$PATH %s 'cuobjdump -sass -arch sm_%d%s %s' %s %s/cuobjdump", CUOBJDUMP_DIR,
              REMEMBER, sm, sm == 90 ? "a" : "", fatbin, fatbin, CUOBJDUMP_DIR);
    assert_exit(ran, 0);
    return ran.out;
}

static const struct code *code_of(const char *listing, const char *kernel)
{
    static struct code code;
    code = (struct code){0};
    const char *begin = strstr(listing, text_of("Function : %s\n", kernel));
    cr_assert(begin, "%s was not built", kernel);
    const char *end = strstr(begin + 1, "Function : ");
    char *lines =
        (char *)text_of("%.*s", (int)(end ? (size_t)(end - begin) : strlen(begin)), begin);
    for (char *line; (line = strsep(&lines, "\n"));) {
        char *words = strstr(line, "*/ ");
        if (!words || !strchr(line, ';'))
            continue;
        words += 2 + strspn(words + 2, " ");
        if (*words == '@')
            words = strchr(words, ' ') + 1;
        cr_assert_lt(code.count, MOST_INSTRUCTIONS);
        rf_format(code.opcodes[code.count], sizeof code.opcodes[0], "%.*s",
                  (int)strcspn(words, " ;"), words);
        const size_t target = strncmp(words, "BRA", 3) == 0
                                  ? strtoul(strstr(words, "0x"), NULL, 16) / INSTRUCTION_BYTES
                                  : code.count;
        if (target < code.count) {
            code.loop_begin = target;
            code.loop_end = code.count;
            code.loops++;
        }
        code.count++;
    }
    return &code;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Operations per thread: "HMMA.16816" is 16 x 8 x 16 per warp, "HGMMA.64x256x16" per warpgroup. */
static double ops_of(const char *opcode)
{
    if (starts_with(opcode + 1, "FMA"))
        return starts_with(opcode + 1, "FMA2") ? 4 : 2;
    if (!starts_with(opcode + 1, "MMA") && !starts_with(opcode + 1, "GMMA"))
        return 0;
    char *shape = strpbrk(opcode, "0123456789");
    const double threads = strstr(opcode, "GMMA") ? 128 : 32;
    if (!strchr(shape, 'x'))
        return 2 * (*shape == '1' ? 16 : 8) * 8 * strtod(shape + (*shape == '1' ? 3 : 2), NULL) /
               threads;
    double ops = 2 / threads;
    for (int i = 0; i < 3; i++, shape++)
        ops *= (double)strtol(shape, &shape, 10);
    return ops;
}

/* The opcode without its shape, its sparsity, and the pipe and version marks of half FMAs. */
static const char *types_of(const char *opcode)
{
    char types[64] = "";
    for (char *rest = (char *)text_of("%s", opcode), *part; (part = strsep(&rest, "."));)
        if (!strchr("0123456789", *part) && strcmp(part, "SP") != 0 && strcmp(part, "MMA") != 0)
            rf_append(types, sizeof types, ".", strcmp(part, "BF16_V2") == 0 ? "BF16" : part);
    return text_of("%s", types);
}

static const char *intended_types(const struct rf_peak_kernel *kernel)
{
    static const char *const by_path[RF_PATH_COUNT] = {
        [RF_FP64_VECTOR] = "DFMA",
        [RF_FP32_VECTOR] = "FFMA",
        [RF_FP16_VECTOR] = "HFMA2",
        [RF_BF16_VECTOR] = "HFMA2.BF16",
        [RF_FP64_TENSOR] = "DMMA",
        [RF_TF32_TENSOR] = "HMMA.F32.TF32",
        [RF_FP16_TENSOR] = "HMMA.F32",
        [RF_FP16_ACC16] = "HMMA.F16",
        [RF_BF16_TENSOR] = "HMMA.F32.BF16",
        [RF_FP8_TENSOR] = "QMMA.F32.E4M3.E4M3",
        [RF_FP8_ACC16] = "QMMA.F16.E4M3.E4M3",
        [RF_INT8_TENSOR] = "IMMA.S8.S8",
        [RF_INT4_TENSOR] = "IMMA.S4.S4",
    };
    const char *types = by_path[rf_paths[kernel->path].dense];
    return text_of("%c%s%s", types[0], kernel->family == &rf_wgmma ? "G" : "", types + 1);
}

static void check_peak_kernel(const struct rf_peak_kernel *kernel, const struct code *code, int sm)
{
    cr_assert_eq(code->loops, 1, "%s on sm_%d", kernel->name, sm);
    double ops = 0;
    size_t waits = 0;
    for (size_t i = code->loop_begin; i <= code->loop_end; i++) {
        const char *opcode = code->opcodes[i];
        waits += starts_with(opcode, "WARPGROUP.DEPBAR");
        cr_assert(!starts_with(opcode, "LDG") && !starts_with(opcode, "ST"),
                  "%s touches memory in its loop", kernel->name);
        if (ops_of(opcode) == 0)
            continue;
        cr_assert_str_eq(types_of(opcode), intended_types(kernel), "%s on sm_%d has %s",
                         kernel->name, sm, opcode);
        cr_assert_eq(strstr(opcode, ".SP") != NULL, rf_path_is_sparse(kernel->path));
        ops += ops_of(opcode);
    }
    cr_assert_eq(ops, rf_peak_ops_per_trip(kernel), "%s on sm_%d does %g operations a trip",
                 kernel->name, sm, ops);
    cr_assert_leq(waits, 1, "%s waits for each wgmma", kernel->name);
}

static const int architectures[] = {75, 80, 86, 89, 90, 100, 120};

Test(sass, each_peak_kernel_has_the_intended_instruction_in_the_assumed_number)
{
    const struct rf_peak_family *const families[] = {&rf_fma, &rf_mma, &rf_wgmma};
    size_t checked = 0;
    for (size_t f = 0; f < RF_COUNT(families); f++) {
        for (size_t a = 0; a < RF_COUNT(architectures); a++) {
            const char *listing = NULL;
            for (const struct rf_peak_kernel *kernel = rf_peak_kernels; kernel->name; kernel++) {
                if (kernel->family != families[f] || !rf_peak_runs_on(kernel, architectures[a]))
                    continue;
                listing = listing ? listing : listing_of(families[f]->image, architectures[a]);
                check_peak_kernel(kernel, code_of(listing, kernel->name), architectures[a]);
                checked++;
            }
        }
    }
    cr_assert_geq(checked, 120);
}

Test(sass, no_kernel_spills)
{
    const struct ran ran = shell("for f in fma mma wgmma stream cache; do %s/cuobjdump -res-usage "
                                 "%s/$f.fatbin; done | grep REG:",
                                 CUOBJDUMP_DIR, FATBIN_DIR);
    cr_assert_geq(line_count(ran.out), 180);
    for (char *rest = (char *)ran.out, *line; (line = strsep(&rest, "\n")) && *line;)
        cr_assert(strstr(line, "STACK:0 ") && strstr(line, "LOCAL:0 "), "%s", line);
}

static size_t count_wide(const struct code *code, const char *prefix, size_t begin, size_t end)
{
    size_t count = 0;
    for (size_t i = begin; i < end; i++)
        count += starts_with(code->opcodes[i], prefix) && strstr(code->opcodes[i], ".128");
    return count;
}

Test(sass, memory_kernels_keep_every_load_and_store)
{
    const struct {
        const char *name;
        size_t loads, stores;
    } streams[] = {{"dram_read", 1, 0},
                   {"dram_write", 0, 1},
                   {"dram_copy", 1, 1},
                   {"dram_triad", 2, 1},
                   {"intensity_sweep", 1, 0}};
    const char *const caches[][2] = {
        {"l2_read", "LDG"}, {"l1_read", "LDG"}, {"shared_read", "LDS"}};
    for (size_t a = 0; a < RF_COUNT(architectures); a++) {
        const char *listing = listing_of("stream", architectures[a]);
        for (size_t i = 0; i < RF_COUNT(streams); i++) {
            const struct code *code = code_of(listing, streams[i].name);
            cr_expect_eq(count_wide(code, "LDG", 0, code->count), streams[i].loads * RF_TILE_ROWS,
                         "%s", streams[i].name);
            cr_expect_eq(count_wide(code, "STG", 0, code->count), streams[i].stores * RF_TILE_ROWS,
                         "%s", streams[i].name);
        }
        listing = listing_of("cache", architectures[a]);
        for (size_t i = 0; i < RF_COUNT(caches); i++) {
            const struct code *code = code_of(listing, caches[i][0]);
            cr_expect_eq(count_wide(code, caches[i][1], code->loop_begin, code->loop_end),
                         RF_CACHE_LOADS_PER_TRIP, "%s", caches[i][0]);
        }
    }
}
