#include "analysis/target_card.h"

#include "catalog/devices.h"

enum rf_status rf_target_roofs(const struct rf_spec *spec, const struct rf_run *measured,
                               enum rf_roof_choice choice, struct rf_roofs *out,
                               struct rf_error *err)
{
    static const struct rf_run no_measurements;
    *out = (struct rf_roofs){.spec = *spec, .run = measured ? measured : &no_measurements};
    RF_TRY(rf_plans_load(err));
    rf_roofs_choose(out, choice);
    return RF_OK;
}

bool rf_device_is_of(const struct rf_device *device, const struct rf_spec *spec)
{
    struct rf_spec own;
    struct rf_error ignored;
    if (!device->name[0] || strcmp(device->name, spec->name) == 0)
        return true;
    if (rf_catalog_identify(device, &own, &ignored) != RF_OK || !own.id[0])
        return strcmp(device->name, spec->driver_name) == 0;
    return strcmp(own.id, spec->id) == 0 && own.basis == spec->basis;
}

static bool are_set_alike(const struct rf_device *a, const struct rf_device *b)
{
    return (!a->name[0] || !b->name[0] || strcmp(a->name, b->name) == 0) &&
           !(fabs(a->power_limit_w - b->power_limit_w) >= 1) && !(fabs(a->sms - b->sms) > 0);
}

int rf_card_with_roofs_for(const struct rf_run *roofs, const struct rf_device *device)
{
    int found = -1;
    for (int i = (int)roofs->device_count; i-- > 0;) {
        if (!are_set_alike(&roofs->devices[i], device))
            continue;
        if (device->uuid[0] && strcmp(device->uuid, roofs->devices[i].uuid) == 0)
            return i;
        found = i;
    }
    return found;
}

struct rf_machine rf_machine_of(const struct rf_roofs *roofs, enum rf_path path)
{
    return (struct rf_machine){roofs->ops[path].per_s, roofs->bytes[RF_DRAM].per_s,
                               roofs->spec.memory_bytes};
}

struct rf_machine rf_machine_on_paper(const struct rf_spec *spec, enum rf_path path)
{
    return (struct rf_machine){spec->peak_ops_per_s[path], spec->dram_bytes_per_s,
                               spec->memory_bytes};
}

enum rf_path rf_fastest_path(const struct rf_spec *spec, rf_path_set paths)
{
    return rf_path_with_most(spec->peak_ops_per_s, paths);
}

enum rf_path rf_usual_path(const struct rf_spec *spec, rf_path_set paths)
{
    const enum rf_path path = rf_fastest_path(spec, paths & rf_headline_paths());
    return path != RF_NO_PATH ? path : rf_fastest_path(spec, paths);
}
