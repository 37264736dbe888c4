#include "lab.h"

#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "bench/probe.h"

#define LAB_SYMBOL(call) {RF_SYMBOL(lab_calls, call)},

enum rf_status lab_open(struct lab *lab)
{
    static const struct rf_symbol graph_symbols[] = {LAB_GRAPH_CALLS(LAB_SYMBOL){0}};
    static const struct rf_symbol tracing_symbols[] = {LAB_TRACING_CALLS(LAB_SYMBOL){0}};
    RF_TRY(rf_gpu_open(0, &lab->gpu, lab->err));
    lab->buffers.gpu = lab->gpu;
    RF_TRY(rf_driver_bind(graph_symbols, &lab->calls, lab->err));
    RF_TRY(rf_cupti_load(&lab->cupti, lab->gpu->driver_version, lab->err));
    return rf_cupti_bind(tracing_symbols, &lab->calls, lab->gpu->driver_version, lab->err);
}

void lab_close(struct lab *lab)
{
    if (lab->graph)
        lab->calls.cuGraphExecDestroy(lab->graph);
    for (size_t i = 0; i < RF_MAX_SETS; i++)
        rf_cupti_config_free(&lab->cupti, &lab->configs[i]);
    free(lab->availability.image);
    if (lab->gpu)
        rf_buffers_free(&lab->buffers);
    rf_gpu_close(lab->gpu);
}

void lab_print(json_t *line)
{
    json_dumpf(line, stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
    fflush(stdout);
    json_decref(line);
}

json_t *lab_number(double value)
{
    const bool is_whole = value == floor(value) && fabs(value) < 0x1p53;
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *lab_text(const char *text)
{
    char *mended = text[0] ? rf_utf8_repair(text) : NULL;
    json_t *string = json_string(mended);
    free(mended);
    return string;
}

enum rf_status lab_zeros(struct lab *lab, size_t bytes, uint64_t *address)
{
    RF_TRY(rf_buffers_add(&lab->buffers, bytes, address, lab->err));
    return rf_memory_set(lab->gpu, *address, 0, bytes, lab->err);
}

/* compare_words adds the number of words that differ to a counter, and here one does. */
static enum rf_status load_increment(struct lab *lab)
{
    if (lab->compare.handle)
        return RF_OK;
    uint64_t start;
    RF_TRY(lab_zeros(lab, (size_t)3 * RF_VECTOR_BYTES, &start));
    lab->increment = (struct rf_compare_args){.a = start,
                                              .b = start + RF_VECTOR_BYTES,
                                              .vector_count = 1,
                                              .differences = start + 2ULL * RF_VECTOR_BYTES};
    RF_TRY(rf_memory_set(lab->gpu, start, 1, sizeof(uint32_t), lab->err));
    return rf_function_load(lab->gpu, "compare", "compare_words", &lab->compare, lab->err);
}

enum rf_status lab_increment_in(struct lab *lab, unsigned blocks)
{
    RF_TRY(load_increment(lab));
    return rf_function_launch(lab->gpu, &lab->compare, blocks, &lab->increment, lab->err);
}

enum rf_status lab_increment(struct lab *lab, void *unused)
{
    (void)unused;
    return lab_increment_in(lab, 1);
}

enum rf_status lab_take_increments(struct lab *lab, double *increments)
{
    uint64_t counter = 0;
    RF_TRY(load_increment(lab));
    RF_TRY(
        rf_memory_read(lab->gpu, &counter, lab->increment.differences, sizeof counter, lab->err));
    *increments = (double)counter;
    RF_TRY(rf_memory_set(lab->gpu, lab->increment.differences, 0, sizeof counter, lab->err));
    return rf_gpu_finish(lab->gpu, lab->err);
}

enum rf_status lab_count_differences(struct lab *lab, uint64_t a, uint64_t b, size_t bytes,
                                     double *words)
{
    RF_TRY(lab_take_increments(lab, words));
    struct rf_compare_args args = {a, b, bytes / RF_VECTOR_BYTES, lab->increment.differences};
    RF_TRY(rf_function_launch(lab->gpu, &lab->compare, lab->compare.wave_blocks, &args, lab->err));
    return lab_take_increments(lab, words);
}

enum rf_status lab_random_floats(struct lab *lab, size_t bytes, uint64_t *address)
{
    const struct rf_job job = {.seed = lab->buffers.device_count};
    struct rf_probe probe = {.gpu = lab->gpu, .job = &job, .err = lab->err};
    RF_TRY(rf_buffers_add(&lab->buffers, bytes, address, lab->err));
    return rf_probe_fill(&probe, *address, bytes, RF_FORMAT_F32, 0);
}

enum rf_status lab_make_graph(struct lab *lab, int increments)
{
    CUgraph graph = NULL;
    RF_TRY(load_increment(lab));
    RF_TRY(LAB_CUDA(lab, cuStreamBeginCapture, lab->gpu->stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int i = 0; i < increments; i++)
        RF_TRY(lab_increment(lab, NULL));
    RF_TRY(LAB_CUDA(lab, cuStreamEndCapture, lab->gpu->stream, &graph));
    const enum rf_status status = LAB_CUDA(lab, cuGraphInstantiate, &lab->graph, graph, 0);
    lab->calls.cuGraphDestroy(graph);
    return status;
}

enum rf_status lab_launch_graph(struct lab *lab, void *unused)
{
    (void)unused;
    return LAB_CUDA(lab, cuGraphLaunch, lab->graph, lab->gpu->stream);
}
