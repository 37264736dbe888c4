/* rafter's kernels, executed from their PTX by the driver's double. What was executed is counted
 * from the instructions, and owes nothing to the tables that rafter's claims come from. */
#include "bench/benched.h"
#include "bench/peak/kernels.h"

SUITE(kernels);

/* The log's last line about the kernel, which is that of its timed launches. */
static const char *executed(const char *log, const char *kernel)
{
    const char *start = text_of("executed %s ops ", kernel);
    const char *last = NULL;
    for (const char *at = strstr(log, start); at; at = strstr(at + 1, start))
        last = at;
    cr_assert(last, "%s was not executed", kernel);
    return text_of("%.*s", (int)strcspn(last, "\n"), last);
}

static double figure_in(const char *line, const char *name)
{
    const char *label = text_of(" %s ", name);
    return strtod(strstr(line, label) + strlen(label), NULL);
}

static const char *kernel_of(const char *probe)
{
    char *kernel = (char *)text_of("%s", strstr(probe, "sweep.") ? "intensity.sweep" : probe);
    for (char *dot = strchr(kernel, '.'); dot; dot = strchr(dot, '.'))
        *dot = '_';
    return kernel;
}

/* The double says "wgmma:fp8:acc16" where rafter says "fp8:tensor:acc16". */
static const char *path_in(const char *line)
{
    const char *instruction = strstr(line, " as ") + strlen(" as ");
    const char *type = strchr(instruction, ':') + 1;
    const char *rest = type + strcspn(type, ": ");
    return text_of("%.*s:%s%.*s", (int)(rest - type), type,
                   *instruction == 'f' ? "vector" : "tensor", (int)strcspn(rest, " "), rest);
}

static void assert_claims_hold(const json_t *kernel, const char *line)
{
    const json_t *ops = json_object_get(json_object_get(kernel, "known"), "ops");
    const json_t *bytes = json_object_get(json_object_get(kernel, "known"), "bytes");
    const char *name = text_in(kernel, "name");
    const bool does_arithmetic = figure_in(line, "ops") > 0;
    cr_assert_eq(json_object_size(ops), 1);
    cr_assert_eq(number_in(ops, does_arithmetic ? path_in(line) : "fp32:vector"),
                 figure_in(line, "ops"), "%s", line);

    const double loaded = figure_in(line, "loaded");
    const double stored = figure_in(line, "stored");
    const struct {
        const char *prefix, *level;
        double bytes;
    } claims[] = {{"dram.read", "dram", loaded},
                  {"sweep.", "dram", loaded},
                  {"dram.", "dram", loaded + stored},
                  {"l2.", "l2", loaded},
                  {"l1.", "l1", loaded},
                  {"", "dram", stored}};
    size_t i = 0;
    while (strstr(name, claims[i].prefix) != name)
        i++;
    cr_assert_eq(json_object_size(bytes), 1);
    cr_assert_eq(number_in(bytes, claims[i].level), claims[i].bytes, "%s", line);
}

static size_t check_probes(const char *gpu, const char *probes)
{
    const struct ran ran = on_card(gpu, "DOUBLE_LOG=log",
                                   text_of("bench --time-only --only '%s' -o run.json", probes));
    assert_exit(ran, 0);
    const json_t *run = parse_json(read_file("run.json"));
    const char *log = read_file("log");
    for (size_t i = 0; i < length_of(run, "kernels"); i++) {
        const json_t *kernel = item_of(run, "kernels", i);
        const char *name = text_in(kernel, "name");
        cr_assert_str_eq(text_in(measurement_on(run, 0, name), "outcome"), "measured");
        assert_claims_hold(kernel, executed(log, kernel_of(name)));
    }
    return length_of(run, "kernels");
}

/* It has no place on the roofline, so its claim shows only in its rate. The double takes a cycle
 * for each 128 bytes that an SM was seen to load, and a launch adds a little. */
static void check_shared_read(void)
{
    const json_t *run = parse_json(read_file("run.json"));
    const json_t *probe = measurement_on(run, 0, "shared.read");
    const double sm_cycles_per_s = number_in(item_of(run, "devices", 0), "sms") *
                                   number_in(conditions_of(probe), "sm_clock_hz");
    cr_assert_gt(figure_in(executed(read_file("log"), "shared_read"), "shared"), 0);
    cr_assert_float_eq(rate_of(probe) / sm_cycles_per_s, 127.5, 0.5);
}

/* Each of the card's peak kernels, but those whose path it lacks; and the memory probes. */
static void check_card(const char *gpu, int sm_version, size_t lacking)
{
    size_t peak_kernels = 0;
    for (const struct rf_peak_kernel *kernel = rf_peak_kernels; kernel->name; kernel++)
        peak_kernels += rf_peak_runs_on(kernel, sm_version);
    cr_assert_eq(check_probes(gpu, "fma.*,mma.*,wgmma.*"), peak_kernels - lacking);
    cr_assert_eq(check_probes(gpu, "dram.*,*.read"), 6);
    check_shared_read();
    for (unsigned fmas = 1; fmas <= 512; fmas *= 2)
        cr_assert_eq(check_probes(gpu, text_of("sweep.%u", fmas)), 1);
}

Test(kernels, execute_the_work_that_is_claimed_on_sm_75)
{
    check_card("t4", 75, 0);
}

Test(kernels, execute_the_work_that_is_claimed_on_sm_80)
{
    check_card("a100-sxm-80", 80, 0);
}

Test(kernels, execute_the_work_that_is_claimed_on_sm_89)
{
    check_card("l40s", 89, 1); /* FP64 on tensor cores */
}

Test(kernels, execute_the_work_that_is_claimed_on_sm_90a)
{
    check_card("h100-sxm", 90, 0);
}

Test(kernels, execute_the_work_that_is_claimed_on_sm_100)
{
    check_card("b200", 100, 0);
}

Test(kernels, execute_the_work_that_is_claimed_on_sm_120)
{
    check_card("rtx-5090", 120, 1);
}

/* So few SMs that the double executes every block, and infers nothing. */
#define SMALL_CARD "DOUBLE_SMS=2 DOUBLE_NAME=Small"

Test(kernels, pass_their_checks_with_every_block_executed)
{
    assert_exit(run_bench(SMALL_CARD, "--time-only --only 'fma.*,mma.*,wgmma.*,l?.read,shared.*'"),
                0);
    const json_t *run = parse_json(read_file("run.json"));
    cr_assert_eq(length_of(run, "kernels"), 31);
    cr_assert_gt(rate_of(measurement_on(run, 0, "shared.read")), 0);
}

Test(kernels, dram_read_is_long_and_writes_next_to_nothing)
{
    benched("", "--time-only --only dram.read", 0);
    const char *line = executed(read_file("log"), "dram_read");
    cr_assert_eq(figure_in(line, "loaded"), 0x1p34);
    cr_assert_leq(figure_in(line, "over"), 16384);

    benched("DOUBLE_FREE_MIB=9216", "--time-only --only dram.read", 0);
    cr_assert_eq(figure_in(executed(read_file("log"), "dram_read"), "loaded"), 0x1p32);
}

struct fault {
    const char *source, *file, *right, *wrong;
    const char *probes;
};

/* The double's refusals go to `out`, since a test fails on any that it finds in `err`. */
static struct ran run_planted(const char *probes)
{
    return run_bench(SMALL_CARD " DOUBLE_PTX=planted.ptx",
                     text_of("--time-only --only '%s' 2>&1", probes));
}

/* Runs the probes with the fault planted in a copy of the kernels' source. */
static struct ran run_with(struct fault fault)
{
    shell("rm -rf cuda; cp -r %s/cuda .", SOURCE_DIR);
    const char *path = text_of("cuda/%s", fault.file);
    const char *text = read_file(path);
    const char *at = strstr(text, fault.right);
    cr_assert(at, "%s has no '%s'", fault.file, fault.right);
    write_file(path,
               text_of("%.*s%s%s", (int)(at - text), text, fault.wrong, at + strlen(fault.right)));
    const struct ran built = shell("%s '%s -std=c++17 -ptx -arch=compute_90a cuda/%s.cu -o "
                                   "made.ptx && cat made.ptx' %s cuda/* >planted.ptx",
                                   REMEMBER, NVCC, fault.source, NVCC);
    assert_exit(built, 0);
    return run_planted(fault.probes);
}

/* By rafter's own check, as it would be on a card, and in every one of the probes. */
static void assert_all_wrong(struct ran ran, const char *fault)
{
    cr_assert_eq(ran.status, 1, "'%s' gave exit %d: %s", fault, ran.status, ran.out);
    const json_t *run = parse_json(read_file("run.json"));
    cr_assert_gt(length_of(run, "measurements"), 0);
    for (size_t i = 0; i < length_of(run, "measurements"); i++) {
        const json_t *probe = item_of(run, "measurements", i);
        cr_assert_str_eq(text_in(probe, "outcome"), "invalid", "%s passes with '%s'",
                         text_in(probe, "name"), fault);
        assert_contains(reason_of(probe), "wrong result");
    }
}

static void assert_caught(const struct fault *faults, size_t count)
{
    for (const struct fault *fault = faults; fault < faults + count; fault++)
        assert_all_wrong(run_with(*fault), fault->wrong);
}

Test(kernels, a_harmless_change_to_the_source_passes)
{
    assert_exit(run_with((struct fault){"wgmma", "wgmma_ptx.cuh", "leading_bytes = 16",
                                        "leading_bytes = 32", "wgmma.bf16"}),
                0);
}

/* clang-format off */
Test(kernels, a_wrong_stride_is_caught)
{
    const struct fault faults[] = {
        {"wgmma", "wgmma_ptx.cuh", "8 * RF_WGMMA_ROW_BYTES", "4 * RF_WGMMA_ROW_BYTES", "wgmma.*"},
        {"mma", "peak.cuh", "[slot * RF_BLOCK_THREADS +", "[slot * RF_WARP_THREADS +", "mma.*"},
        {"fma", "peak.cuh", "slot * gridDim.x * RF_BLOCK_THREADS", "slot * RF_BLOCK_THREADS", "fma.*"},
        {"stream", "stream.cu", "row * RF_BLOCK_THREADS", "row / 2 * RF_BLOCK_THREADS", "dram.*,sweep.2"},
        {"fill", "fill.cu", "args.seed, word)", "args.seed, word / 2)", "dram.read,l2.read"},
        {"cache", "cache.cu", "+= args.hop_vectors", "+= 2 * args.hop_vectors", "l?.read,shared.*"},
    };
    assert_caught(faults, RF_COUNT(faults));
}

Test(kernels, a_wrong_fill_reaches_the_gemms_that_read_it)
{
    const struct fault fault = {"fill", "fill.cu", "args.seed, word)", "args.seed, word + 1)", "gemm.int8"};
    cr_assert_neq(run_with(fault).status, 0);
    cr_assert_null(strstr(read_file("run.json"), "\"measured\""));
}

Test(kernels, a_wrong_swizzle_is_caught)
{
    const struct fault faults[] = {
        {"wgmma", "wgmma_ptx.cuh", "swizzle_128_bytes = 1", "swizzle_128_bytes = 2", "wgmma.*"},
        {"wgmma", "wgmma_ptx.cuh", "swizzle_128_bytes = 1", "swizzle_128_bytes = 0", "wgmma.fp8*"},
    };
    assert_caught(faults, RF_COUNT(faults));
}

Test(kernels, a_wrong_fragment_order_is_caught)
{
    const struct fault faults[] = {
        {"wgmma", "wgmma_ptx.cuh", "\"r\"(a.word[1]), \"r\"(a.word[2])", "\"r\"(a.word[2]), \"r\"(a.word[1])", "wgmma.*"},
        {"mma", "mma_ptx.cuh", "{%4,%5,%6,%7}, {%8,%9},", "{%4,%5,%6,%7}, {%9,%8},", "mma.bf16,mma.tf32,mma.int8"},
        {"mma", "mma.cu", "c[i / words].word[i % words]", "c[i / words].word[i % words ^ 1]", "mma.*"},
    };
    assert_caught(faults, RF_COUNT(faults));
}

/* Planted in the PTX: 8-bit elements have only one selector, so the source would not compile. */
Test(kernels, a_wrong_sparse_selector_is_caught)
{
    shell("sed 's/, 0, accumulate/, 1, accumulate/' %s/ptx/wgmma.ptx >planted.ptx", FATBIN_DIR);
    assert_all_wrong(run_planted("wgmma.??16.sparse,wgmma.tf32.sparse"), "selector 1");
    shell("sed '/mma.sp/s/, 0;/, 1;/' %s/ptx/mma.compute_90a.ptx >planted.ptx", FATBIN_DIR);
    assert_all_wrong(run_planted("mma.??16.sparse,mma.tf32.sparse"), "selector 1");
}

Test(kernels, a_wrong_sparsity_pattern_is_caught)
{
    const struct fault faults[] = {
        {"wgmma", "wgmma.cu", "operands.metadata[threadIdx.x]", "0x44444444", "wgmma.*.sparse"},
        {"mma", "mma.cu", "operands.metadata[threadIdx.x]", "0x44444444", "mma.*.sparse"},
    };
    assert_caught(faults, RF_COUNT(faults));
}

Test(kernels, a_wrong_loop_count_is_caught)
{
    const struct fault faults[] = {
        {"fma", "fma.cu", "trip < args.trips", "trip <= args.trips", "fma.*"},
        {"fma", "fma.cu", "i = 0; i < RF_FMA_STEPS", "i = 1; i < RF_FMA_STEPS", "fma.*"},
        {"mma", "mma.cu", "trip = 0", "trip = 1", "mma.*"},
        {"mma", "mma.cu", "step < RF_MMA_STEPS", "step < RF_MMA_STEPS / 2", "mma.*"},
        {"wgmma", "wgmma.cu", "++trip < args.trips", "trip++ < args.trips", "wgmma.*"},
        {"stream", "stream.cu", "step = 0", "step = 1", "sweep.1,sweep.64"},
        {"cache", "cache.cu", "trip = 0", "trip = 1", "l?.read,shared.*"},
    };
    assert_caught(faults, RF_COUNT(faults));
}

/* On a card these would go wrong only now and then, so the double refuses them. */
Test(kernels, undefined_behaviour_is_refused)
{
    const struct {
        struct fault fault;
        const char *refusal;
    } cases[] = {
        {{"wgmma", "wgmma.cu", "wgmma_wait<0>();", "", "wgmma.bf16"}, "before its wgmma was awaited"},
        {{"wgmma", "wgmma.cu", "wgmma_fence();", "", "wgmma.bf16"}, "no wgmma.fence"},
        {{"wgmma", "wgmma.cu", "fence_async_proxy();", "", "wgmma.bf16"}, "no proxy fence"},
        {{"wgmma", "wgmma.cu", "operands.metadata[threadIdx.x]", "0", "wgmma.fp8.sparse"}, "undefined sparsity metadata"},
        {{"cache", "cache.cu", "__syncthreads();", "", "shared.read"}, "no barrier"},
        {{"cache", "cache.cu", "i < RF_SHARED_VECTORS;", "i < RF_SHARED_VECTORS / 2;", "shared.read"}, "unwritten shared memory"},
        {{"cache", "cache.cu", "args.vector_mask)", "2 * args.vector_mask + 1)", "l1.read"}, "outside its buffers"},
        {{"cache", "cache.cu", "v.x + v.y", "__popc(v.x) + v.y", "l1.read"}, "an unknown instruction at 'popc.b32'"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct ran ran = run_with(cases[i].fault);
        assert_exit(ran, 3);
        assert_contains(ran.out, cases[i].refusal);
    }
}
/* clang-format on */
