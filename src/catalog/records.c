#include "catalog/records.h"

struct rf_record rf_best_published_gemm(const struct rf_spec *spec, enum rf_path path)
{
    const json_t *profile = spec->basis == RF_SPEC_DATASHEET ? spec->shipped : NULL;
    const json_t *gemms =
        json_object_get(json_object_get(profile, "expected"), "gemm_tera_ops_per_s");
    const json_t *entry = json_object_get(gemms, rf_paths[path].name);
    struct rf_record record = {.ops_per_s = 1e12 * rf_json_get_number(entry, "published")};
    rf_format(record.source, sizeof record.source, "%s", rf_json_get_text(entry, "source"));
    return record;
}
