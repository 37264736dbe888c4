/* Finds the PTX of rafter's kernels, and turns what a launch executes into virtual time. */
#include "kernels.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct sim_code *codes;

/* NULL if the file has no such entry. */
static struct ptx_kernel *kernel_in(const char *path, const char *name)
{
    char entry[4096];
    static char *text; /* one buffer for all, since a sanitizer would hold on to each */
    static size_t capacity;
    FILE *file = fopen(path, "r");
    SIM_REQUIRE(file && getdelim(&text, &capacity, '\0', file) > 0, "cannot read %s", path);
    fclose(file);
    snprintf(entry, sizeof entry, ".entry %s(", name);
    struct ptx_kernel *kernel = NULL;
    if (strstr(text, entry)) {
        struct ptx_error error;
        kernel = ptx_parse(text, name, &error);
        SIM_REQUIRE(kernel, "%s, %s", path, error.message);
    }
    return kernel;
}

static struct sim_code *code_named(const char *name)
{
    struct sim_code *code = codes;
    while (code && strcmp(code->name, name) != 0)
        code = code->next;
    return code;
}

void sim_note_function(const char *name, int sm_version)
{
    if (code_named(name))
        return;
    /* nvcc names the target only where a source has several, and wgmma.cu has one. */
    char patterns[3][4096];
    snprintf(patterns[0], sizeof patterns[0], "%s", sim_setting("PTX") ? sim_setting("PTX") : "");
    snprintf(patterns[1], sizeof patterns[1], PTX_DIR "/*.compute_%d*.ptx", sm_version);
    snprintf(patterns[2], sizeof patterns[2], PTX_DIR "/wgmma.ptx");
    struct ptx_kernel *kernel = NULL;
    glob_t files;
    for (size_t i = 0; i < COUNT(patterns); i++)
        glob(patterns[i], i ? GLOB_APPEND : 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc && !kernel; i++)
        kernel = kernel_in(files.gl_pathv[i], name);
    globfree(&files);
    if (!kernel)
        return;
    const struct sim_code code = {
        .name = name, .kernel = kernel, .is_fill = strcmp(name, "fill_random") == 0, .next = codes};
    codes = memcpy(sim_allocate(sizeof code), &code, sizeof code);
}

static struct sim_work work_of(const struct sim_launch *launch)
{
    const struct ptx_tally *tally = &launch->outline->tally;
    struct sim_work work = {.type = tally->type,
                            .instruction = tally->instruction,
                            .is_sparse = tally->is_sparse,
                            .is_acc16 = tally->is_acc16,
                            .ops = tally->ops,
                            .efficiency = 0.99,
                            .blocks = launch->blocks,
                            .warps = (double)launch->blocks * launch->threads / PTX_WARP};
    double input_bytes = 0;
    for (size_t i = 0; i < COUNT(launch->buffers); i++) {
        const struct sim_allocation *buffer = &launch->buffers[i];
        const struct sim_span stored = launch->outline->footprints[i].stored;
        work.dram_written += (double)(stored.end - stored.begin);
        if (!sim_is_input(launch, i))
            continue;
        input_bytes += (double)buffer->bytes;
        work.has_zero_operands |=
            tally->type && buffer->newest &&
            sim_starts_with_zeros((struct sim_view){buffer->newest, launch->parameters[i]});
    }
    const double l2_read =
        tally->past_l1_bytes + fmin(tally->loaded_bytes - tally->past_l1_bytes, input_bytes);
    work.l1_bytes = tally->loaded_bytes + tally->stored_bytes;
    work.l2_bytes = l2_read + tally->stored_bytes;
    work.other_s = tally->shared_loaded_bytes / 128 / sim_card()->sms / sim_clock_hz();
    if (input_bytes > sim_number("L2_SHARE", 0.5) * sim_card()->l2_bytes) {
        work.dram_read = l2_read;
        work.efficiency = 0.95;
    }
    const int sm = sim_card()->sm_version;
    if (work.type && strcmp(work.instruction, "mma") == 0 && strcmp(work.type, "fp64") != 0 &&
        (sm == 90 || sm / 10 == 10))
        work.efficiency = 0.6;
    return work;
}

bool sim_launch(const char *name, unsigned blocks, unsigned threads, void **parameters)
{
    static uint64_t launches;
    struct sim_code *code = code_named(name);
    if (!code)
        return false;
    struct sim_launch launch = {
        .code = code, .serial = ++launches, .blocks = blocks, .threads = threads};
    const size_t bytes = ptx_traits(code->kernel).parameter_bytes;
    SIM_REQUIRE(threads == PTX_MOST_THREADS && parameters && bytes <= sizeof launch.parameters,
                "%s needs its arguments, and blocks of %d threads", name, PTX_MOST_THREADS);
    memcpy(launch.parameters, parameters[0], bytes);
    for (size_t i = 0; i < COUNT(launch.parameters); i++)
        launch.buffers[i] = sim_allocation_at(launch.parameters[i]);
    sim_find_outline(&launch);

    const struct ptx_tally *tally = &launch.outline->tally;
    const struct sim_work work = work_of(&launch);
    if (code->last_used != launch.outline)
        sim_log("executed %s ops %.0f as %s:%s%s%s loaded %.0f shared %.0f stored %.0f over %.0f",
                name, tally->ops, tally->instruction ? tally->instruction : "",
                tally->type ? tally->type : "", tally->is_acc16 ? ":acc16" : "",
                tally->is_sparse ? ":sparse" : "", tally->loaded_bytes, tally->shared_loaded_bytes,
                tally->stored_bytes, work.dram_written);
    code->last_used = launch.outline;
    const double seconds = sim_execute(work);
    launch.cycles = (uint64_t)llround(seconds * sim_clock_hz());
    launch.nanoseconds = (uint64_t)llround(seconds * 1e9);
    sim_write_effects(&launch);
    return true;
}
