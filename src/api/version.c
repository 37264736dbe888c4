#include "api/version.h"

#include "run/run.h"

const char rf_cuda_version[] = RAFTER_CUDA_VERSION;

bool rf_command_is_absent(const struct rf_command *command)
{
    return !rf_cuda_version[0] && (command == &rf_bench_command || command == &rf_profile_command);
}

enum rf_status rf_version_write(FILE *out, const void *subject, struct rf_error *err)
{
    (void)subject;
    (void)err;
    fprintf(out, "rafter %s\n", rf_version);
    if (rf_cuda_version[0])
        fprintf(out, "built with CUDA %s\n", rf_cuda_version);
    else
        fputs("built without CUDA: no bench or profile\n", out);
    return RF_OK;
}
