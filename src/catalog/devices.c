#include "catalog/devices.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/input.h"
#include "base/nearest.h"
#include "catalog/profiles.h"

enum { NAME_BYTES = 256 };

size_t rf_catalog_size(void)
{
    size_t count = 0;
    while (rf_device_files[count].name)
        count++;
    return count;
}

enum rf_status rf_catalog_entry(size_t index, struct rf_spec *out, struct rf_error *err)
{
    json_t *profile;
    RF_TRY(rf_profile_parse(&rf_device_files[index], &profile, err));
    const enum rf_status status = rf_spec_from_profile(profile, out, err);
    json_decref(profile);
    return status;
}

/* Lower-case letters and digits, without the maker: "NVIDIA H100 PCIe" is "h100pcie". */
static void simplify(const char *name, char out[NAME_BYTES])
{
    static const char maker[] = "nvidia";
    size_t length = 0;
    if (strncasecmp(name, maker, strlen(maker)) == 0)
        name += strlen(maker);
    for (; *name && length + 1 < NAME_BYTES; name++)
        if (isalnum((unsigned char)*name))
            out[length++] = (char)tolower((unsigned char)*name);
    out[length] = '\0';
}

/* Whole names only: "H20" begins "H200", and "A10" begins "A100". */
static bool is_same_name(const char *a, const char *b)
{
    char simple_a[NAME_BYTES];
    char simple_b[NAME_BYTES];
    simplify(a, simple_a);
    simplify(b, simple_b);
    return simple_a[0] && strcmp(simple_a, simple_b) == 0;
}

static bool lists(const json_t *profile, const char *key, const char *name)
{
    const json_t *names = json_object_get(profile, key);
    for (size_t i = 0; i < json_array_size(names); i++)
        if (is_same_name(json_string_value(json_array_get(names, i)), name))
            return true;
    return false;
}

static bool driver_calls_it(const json_t *profile, const char *name)
{
    if (!json_object_get(profile, "driver_names"))
        return strcmp(rf_json_get_text(profile, "name"), name) == 0;
    return lists(profile, "driver_names", name);
}

static bool user_may_call_it(const json_t *profile, const char *name)
{
    return driver_calls_it(profile, name) || lists(profile, "aliases", name) ||
           is_same_name(rf_json_get_text(profile, "id"), name) ||
           is_same_name(rf_json_get_text(profile, "name"), name);
}

/* Leaves *out unknown when nothing matches. */
static enum rf_status search(bool (*matches)(const json_t *, const char *), const char *name,
                             struct rf_spec *out, struct rf_error *err)
{
    *out = rf_spec_unknown();
    for (size_t i = 0; rf_device_files[i].name; i++) {
        json_t *profile;
        RF_TRY(rf_profile_parse(&rf_device_files[i], &profile, err));
        const bool is_match = matches(profile, name);
        json_decref(profile);
        if (is_match)
            return rf_catalog_entry(i, out, err);
    }
    return RF_OK;
}

static enum rf_status read_profile(const char *path, struct rf_spec *out, struct rf_error *err)
{
    FILE *stream;
    RF_TRY(rf_input_open(path, &stream, err));
    json_t *profile;
    enum rf_status status = rf_input_json(stream, &profile, err);
    fclose(stream);
    if (status == RF_OK)
        status = rf_spec_from_profile(profile, out, err);
    json_decref(profile);
    return status;
}

bool rf_is_profile_path(const char *name)
{
    const char *extension = strrchr(name, '.');
    return strchr(name, '/') || (extension && strcasecmp(extension, ".json") == 0);
}

enum rf_status rf_catalog_find(const char *name, struct rf_spec *out, struct rf_error *err)
{
    if (rf_is_profile_path(name)) {
        const enum rf_status status = read_profile(name, out, err);
        if (status != RF_OK)
            rf_error_prefix(err, "%s", name);
        return status;
    }
    RF_TRY(search(user_may_call_it, name, out, err));
    if (out->basis != RF_SPEC_NONE)
        return RF_OK;

    struct rf_nearest nearest = {.wanted = name};
    for (size_t i = 0; rf_device_files[i].name; i++)
        rf_nearest_offer(&nearest, rf_device_files[i].name);
    return RF_FAIL(err, RF_ERR_INPUT, "unknown card '%s'%s%s; `rafter devices` lists them all",
                   name, nearest.names[0] ? "; nearest: " : "", nearest.names);
}

enum rf_status rf_catalog_identify(const struct rf_device *device, struct rf_spec *out,
                                   struct rf_error *err)
{
    /* A slice is named like "NVIDIA A100-SXM4-40GB MIG 1g.5gb". */
    char card[NAME_BYTES];
    rf_format(card, sizeof card, "%s", device->name);
    char *slice = strstr(card, " MIG ");
    if (slice)
        *slice = '\0';

    RF_TRY(search(driver_calls_it, card, out, err));
    /* The two RTX 3080s share a name. */
    if (out->basis == RF_SPEC_NONE || device->sms > out->sms)
        return rf_spec_from_architecture(device, out, err);
    if (slice || (rf_is_known(device->sms) && device->sms != out->sms))
        rf_spec_slice(out, device);
    return RF_OK;
}
