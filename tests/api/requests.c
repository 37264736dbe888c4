#include "api/requests.h"

const struct asked every_request[] = {
    {"report", FIXTURES "/raw.csv --gpu=h100-sxm --precision=BF16,INT8"},
    {"report", FIXTURES "/runs-v1/profile.json --work=.=fp32,2.5e6,1.5e6"},
    {"report", FIXTURES "/own.csv " FIXTURES "/runs-v1/bench-burst.json --redact"},
    {"diff", FIXTURES "/raw.csv " FIXTURES "/long.csv --fail-over=2.5"},
    {"claims", SOURCE_DIR "/examples/claims.md"},
    {"claims", "--gpu=h100-sxm --precision=bf16 --tflops=5000.5"},
    {"model gemm", "4096 4096 4096 --peak-tflops=49.5 --peak-gb-per-s=900.5"},
    {"model attention", "--heads=32 --seq=8192 --head-dim=128 --causal --gpu=h100-sxm"},
    {"model conv", "--channels=64 --filters=64 --height=14 --kernel=3 --gpu=h100-sxm"},
    {"model stream", "1.5B --gpu=h100-sxm --sweep=ops"},
    {"model llm", "--model=llama-3-8b --gpu=h100-sxm --weight-bits=8,4.5"},
    {"model train", "--model=llama-3-8b --gpu=h100-sxm --seq=8192 --mfu=40.5%"},
    {"fleet", FIXTURES "/runs-v1 --tolerance=7.5"},
    {"devices", "h100-sxm"},
    {0},
};

struct rf_request *run_request(struct asked asked, enum rf_status *status, struct rf_error *err)
{
    struct rf_request *request;
    char *words = strdup(asked.words);
    char *rest = *words ? words : NULL;
    *status = rf_request_new(asked.command, &request, err);
    for (char *value; *status == RF_OK && (value = strsep(&rest, " "));) {
        const char *option = *value == '-' ? strsep(&value, "=") : NULL;
        *status = rf_request_set(request, option, value, err);
    }
    free(words);
    if (*status == RF_OK)
        *status = rf_request_run(request, NULL, err);
    return request;
}

char *written(const struct rf_request *request, const char *format)
{
    char *text;
    size_t bytes;
    struct rf_error err;
    FILE *out = open_memstream(&text, &bytes);
    if (rf_request_write(request, format, NULL, out, &err) != RF_OK)
        fputs(err.message, out);
    fclose(out);
    return text;
}
