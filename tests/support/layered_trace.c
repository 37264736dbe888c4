#include "support/layered_trace.h"

#include "support/support.h"

struct writer {
    FILE *out;
    int host_us;
    int card_us;
    int launches;
};

#define MATRICES "\"Input Dims\": [[4096, 4096], [4096, 4096]], "
#define TYPES "\"Input type\": [\"c10::BFloat16\", \"c10::BFloat16\"]"

/* It began at `start_us`, and ends now. */
static void span(struct writer *w, const char *category, const char *name, int start_us)
{
    fprintf(w->out,
            ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": 9, \"tid\": 9, \"ts\": "
            "%d.5, \"dur\": %d, \"args\": {\"correlation\": %d, " MATRICES TYPES "}}",
            category, name, start_us, (w->host_us += 2) - start_us, w->launches);
}

static int begin(struct writer *w)
{
    return w->host_us += 2;
}

static void run_kernel(struct writer *w, const char *name, int us)
{
    fprintf(w->out,
            "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"%s\", \"pid\": 0, \"tid\": 7, "
            "\"ts\": %d.5, \"dur\": %d, \"args\": {\"device\": 0, \"correlation\": %d}}",
            name, w->card_us, us, ++w->launches);
    w->card_us += us;
}

static void call(struct writer *w, const char *name, const char *kernel, int us)
{
    const int start_us = begin(w);
    fputs(",\n", w->out);
    run_kernel(w, kernel, us);
    span(w, "cuda_runtime", "cudaLaunchKernel", begin(w));
    span(w, "cpu_op", name, start_us);
}

void write_layered_trace(const char *path, int layers, const char *range_in_json)
{
    struct writer w = {fopen(path, "w"), .card_us = 1000};
    cr_assert_not_null(w.out);
    fputs("{\"deviceProperties\": [{\"id\": 0, \"name\": \"NVIDIA H100 80GB HBM3\"}], "
          "\"traceEvents\": [\n",
          w.out);
    run_kernel(&w, "early", 50);
    for (int step = 0; step < 2; step++) {
        const int step_us = begin(&w);
        const int forward_us = begin(&w);
        for (int layer = 0; layer < layers; layer++) {
            const int layer_us = begin(&w);
            const int linear_us = begin(&w);
            call(&w, "aten::mm", "gemm_bf16", 300);
            span(&w, "cpu_op", "aten::linear", linear_us);
            call(&w, "aten::add", "vectorized_elementwise_kernel", 100);
            span(&w, "python_function", rf_phrase("nn.Module: Block_%d", layer).text, layer_us);
        }
        span(&w, "user_annotation", "forward", forward_us);
        const int range_us = begin(&w);
        call(&w, "custom::update", "update", 200);
        call(&w, "aten::add", "vectorized_elementwise_kernel", 100);
        span(&w, "user_annotation", range_in_json, range_us);
        span(&w, "user_annotation", rf_phrase("ProfilerStep#%d", step).text, step_us);
    }
    fputs("]}\n", w.out);
    cr_assert_eq(fclose(w.out), 0);
}
