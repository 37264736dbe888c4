#include "api/outputs/overwriting.h"
#include "api/outputs/result_files.h"
#include "report/bench/doctor_table.h"

/* It may be run on every node of a job, as bench is. */
static enum rf_status choose_destination(const struct rf_arguments *arguments, int device,
                                         char path[PATH_MAX], struct rf_destination *out,
                                         struct rf_error *err)
{
    const char *name = rf_argument(arguments, "-o");
    const struct rf_result_files files = {.arguments = arguments, .is_per_host = true};
    struct rf_name_fields fields = rf_name_fields_own();
    fields.device = device;
    *out = (struct rf_destination){.path = path, .arguments = arguments};
    RF_TRY(rf_renderer_choose(rf_argument(arguments, "--format"), name, &out->renderer, err));
    RF_TRY(rf_result_path(&files, name ? name : "-", &fields, path, err));
    return rf_outputs_check(arguments, path, NULL, err);
}

static enum rf_status run(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct rf_destination destination;
    char path[PATH_MAX];
    int device;
    double timeout_s;
    RF_TRY(rf_argument_card(arguments, &device, &timeout_s, err));
    RF_TRY(choose_destination(arguments, device, path, &destination, err));

    struct rf_document document = rf_document_new();
    struct rf_diagnosis diagnosis;
    const enum rf_status found = rf_doctor_run(device, timeout_s, &diagnosis, err);
    rf_describe_checks(&document, &diagnosis);
    const enum rf_status written =
        diagnosis.count > 0 ? rf_destination_write(destination, &document, err) : RF_OK;
    rf_document_free(&document);
    return written != RF_OK ? written : found;
}

static const struct rf_option options[] = {RF_DEVICE_OPTION, RF_TIMEOUT_OPTION, {0}};

const struct rf_command rf_doctor_command = {
    .name = "doctor",
    .operands = "",
    .most_operands = 0,
    .summary = "Check the driver, the libraries, the card and counter access, and give remedies",
    .example = "rafter doctor --device 1",
    .options = options,
    .run = run,
};
