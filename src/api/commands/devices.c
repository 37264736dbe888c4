#include "catalog/devices.h"
#include "api/options/subject.h"
#include "report/device_tables.h"

static enum rf_status describe(const char *name, struct rf_document *document, struct rf_error *err)
{
    if (!name)
        return rf_describe_catalog(document, err);
    struct rf_spec spec;
    RF_TRY(rf_catalog_find(name, &spec, err));
    rf_note_assumed_card(document, &spec);
    rf_describe_spec(document, &spec);
    return RF_OK;
}

static enum rf_status run(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct rf_destination destination;
    RF_TRY(rf_destination_choose(arguments, &destination, err));
    struct rf_document document = rf_document_new();
    enum rf_status status = describe(rf_argument_nth(arguments, NULL, 0), &document, err);
    if (status == RF_OK)
        status = rf_destination_write(destination, &document, err);
    rf_document_free(&document);
    return status;
}

static const struct rf_option options[] = {{0}};

const struct rf_command rf_devices_command = {
    .name = "devices",
    .operands = " [NAME]",
    .most_operands = 1,
    .summary = "List the catalogue, or one card's datasheet peaks and ridge points",
    .example = "rafter devices h100-sxm",
    .options = options,
    .run = run,
};
