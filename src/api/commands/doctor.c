#include "api/options/shared.h"
#include "api/outputs/file_names.h"
#include "api/outputs/overwriting.h"
#include "api/outputs/result.h"
#include "bench/bench.h"

struct doctor {
    int device;
    double timeout_s;
};

static enum rf_status run(struct rf_request *request, struct rf_error *err)
{
    const struct doctor *own = request->own;
    /* It may be run on every node of a job, as bench is. */
    char path[PATH_MAX];
    RF_TRY(rf_output_path(request, request->output ? request->output : "-",
                          rf_name_fields_own(own->device), path, err));
    RF_TRY(rf_outputs_check(request, path, NULL, err));

    struct rf_diagnosis diagnosis;
    const enum rf_status found = rf_doctor_run(own->device, own->timeout_s, &diagnosis, err);
    rf_describe_checks(&request->document, &diagnosis);
    if (diagnosis.count > 0)
        RF_TRY(rf_result_deliver(request, path, err));
    return found;
}

static const struct rf_interval devices = {0, 4095, .is_whole = true};

#define RF_OPTIONS struct doctor
static const struct rf_option options[] = {
    {{"--device", "N", "the CUDA device to use (default 0)"}, RF_NUMBER(device, devices)},
    RF_TIMEOUT_OPTION(timeout_s),
    RF_END_OF_OPTIONS,
};

const struct rf_command rf_doctor_command = {
    .about = {"doctor", "",
              "Check the driver, the libraries, the card and counter access, and give remedies",
              "rafter doctor --device 1", .uses_a_card = true},
    .options = {options},
    .own_bytes = sizeof(struct doctor),
    .run = run,
};
