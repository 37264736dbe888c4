/* What the driver says about a card. None of it needs a context. */
#include <unistd.h>

#include "gpu/driver.h"

#define ASK(driver, err, call, ...) rf_driver_check(driver, (driver)->call(__VA_ARGS__), #call, err)

static enum rf_status read_attributes(const struct rf_driver *driver, CUdevice handle,
                                      struct rf_device *device, struct rf_error *err)
{
    double major;
    double minor;
    const struct {
        CUdevice_attribute attribute;
        double scale;
        double *out;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 1, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 1, &minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1, &device->sms},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1, &device->l2_bytes},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 1, &device->bus_bits},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1e3, &device->memory_clock_hz},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1e3, &device->boost_clock_hz},
    };
    for (size_t i = 0; i < RF_COUNT(attributes); i++) {
        int value = 0;
        RF_TRY(ASK(driver, err, cuDeviceGetAttribute, &value, attributes[i].attribute, handle));
        *attributes[i].out = value * attributes[i].scale;
    }
    RF_FORMAT(device->compute_capability, "%.0f.%.0f", major, minor);
    return RF_OK;
}

static enum rf_status read_identity(const struct rf_driver *driver, CUdevice handle,
                                    struct rf_card *card, struct rf_error *err)
{
    struct rf_device *device = &card->device;
    CUuuid uuid;
    RF_TRY(ASK(driver, err, cuDeviceGetName, device->name, sizeof device->name, handle));
    RF_TRY(ASK(driver, err, cuDeviceGetPCIBusId, device->pci_bus_id, sizeof device->pci_bus_id,
               handle));
    /* In CUDA 12's header, the plain name is the form that does not know MIG slices. */
    RF_TRY(ASK(driver, err, cuDeviceGetUuid_v2, &uuid, handle));
    card->is_mig = rf_device_is_slice(device);

    /* As nvidia-smi prints it. */
    RF_COPY(device->uuid, card->is_mig ? "MIG" : "GPU");
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        char hex[3];
        RF_FORMAT(hex, "%02x", (unsigned char)uuid.bytes[i]);
        const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        RF_APPEND(device->uuid, starts_group ? "-" : "", hex);
    }
    size_t memory_bytes = 0;
    RF_TRY(ASK(driver, err, cuDeviceTotalMem, &memory_bytes, handle));
    device->memory_bytes = (double)memory_bytes;
    gethostname(device->host, sizeof device->host - 1);
    return RF_OK;
}

enum rf_status rf_driver_describe(const struct rf_driver *driver, int index, struct rf_card *card,
                                  struct rf_error *err)
{
    card->device = rf_device_unknown();
    card->device.index = index;
    int version = 0;
    RF_TRY(ASK(driver, err, cuDriverGetVersion, &version));
    RF_FORMAT(card->versions.cuda, "%d.%d", version / 1000, version % 1000 / 10);
    CUdevice handle = 0;
    RF_TRY(ASK(driver, err, cuDeviceGet, &handle, index));
    RF_TRY(read_identity(driver, handle, card, err));
    return read_attributes(driver, handle, &card->device, err);
}
