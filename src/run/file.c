#include "run/file.h"

#include <string.h>

#include "base/input.h"
#include "base/json.h"
#include "base/output.h"
#include "run/fields.h"
#include "run/old_files.h"

enum { FORMAT_VERSION = 1 };
static const char format_name[] = "rafter-run";

#define NAME_OF(function, expression)  \
    static const char *function(int i) \
    {                                  \
        return expression;             \
    }
NAME_OF(path_name, rf_paths[i].name)
NAME_OF(level_name, rf_level_names[i])
NAME_OF(rung_name, rf_rung_names[i])
NAME_OF(outcome_name, rf_outcome_names[i])
NAME_OF(subtype_name, rf_subtype_names[i])
NAME_OF(failure_name, rf_failure_names[i])
NAME_OF(path_basis_name, i == RF_PATH_ASSUMED ? "assumed" : NULL)
NAME_OF(role_name, i == RF_COMMUNICATES ? "communication" : NULL)

/* Keys are the members' names, so renaming a member changes the format. */
#define FIELD(owner, member, kind) \
    .key = #member, .type = RF_FIELD_##kind, .offset = offsetof(struct owner, member)
#define CHARS(owner, member) FIELD(owner, member, CHARS), .size = sizeof((struct owner *)0)->member
#define ORIGIN(owner, member) \
    FIELD(owner, member, ENUM), .size = RF_ORIGIN_COUNT, .name_of = rf_origin_name
#define FAILURE_CODE(owner)                                                              \
    FIELD(owner, failure_code, ENUM), .size = RF_FAILURE_COUNT, .name_of = failure_name, \
                                      .is_open = true

static const struct rf_field quantity_fields[] = {
    {FIELD(rf_quantity, value, NUMBER)},
    {FIELD(rf_quantity, spread, NUMBER)},
    {ORIGIN(rf_quantity, origin)},
    {FIELD(rf_quantity, reason, TEXT)},
    {0},
};

static const struct rf_field device_fields[] = {
    {CHARS(rf_device, name)},
    {CHARS(rf_device, uuid)},
    {CHARS(rf_device, serial)},
    {CHARS(rf_device, pci_bus_id)},
    {CHARS(rf_device, host)},
    {CHARS(rf_device, chip)},
    {CHARS(rf_device, compute_capability)},
    {FIELD(rf_device, index, NUMBER)},
    {FIELD(rf_device, sms, NUMBER)},
    {FIELD(rf_device, memory_bytes, NUMBER)},
    {FIELD(rf_device, l2_bytes, NUMBER)},
    {FIELD(rf_device, bus_bits, NUMBER)},
    {FIELD(rf_device, memory_clock_hz, NUMBER)},
    {FIELD(rf_device, boost_clock_hz, NUMBER)},
    {FIELD(rf_device, max_clock_hz, NUMBER)},
    {FIELD(rf_device, power_limit_w, NUMBER)},
    {FIELD(rf_device, default_power_limit_w, NUMBER)},
    {FIELD(rf_device, pcie_width, NUMBER)},
    {FIELD(rf_device, max_pcie_width, NUMBER)},
    {FIELD(rf_device, pcie_generation, NUMBER)},
    {FIELD(rf_device, max_pcie_generation, NUMBER)},
    {FIELD(rf_device, corrected_ecc_errors, NUMBER)},
    {FIELD(rf_device, uncorrected_ecc_errors, NUMBER)},
    {FIELD(rf_device, other_processes, NUMBER)},
    {FIELD(rf_device, energy_j, NUMBER)},
    {FIELD(rf_device, energy_s, NUMBER)},
    {FIELD(rf_device, energy_from_j, NUMBER)},
    {FIELD(rf_device, energy_from_unix_s, NUMBER)},
    {CHARS(rf_device, failure)},
    {FAILURE_CODE(rf_device)},
    {FIELD(rf_device, tensor_active, NUMBER)},
    {FIELD(rf_device, dram_active, NUMBER)},
    {CHARS(rf_device, roofs_created)},
    {CHARS(rf_device, roofs_uuid)},
    {0},
};

static const struct rf_field process_fields[] = {
    {FIELD(rf_process, host, TEXT)},
    {FIELD(rf_process, command, TEXT)},
    {FIELD(rf_process, pid, NUMBER)},
    {FIELD(rf_process, rank, NUMBER)},
    {FIELD(rf_process, ranks, NUMBER)},
    {FIELD(rf_process, launches, NUMBER)},
    {FIELD(rf_process, lost_launches, NUMBER)},
    {FIELD(rf_process, counted_launches, NUMBER)},
    {FIELD(rf_process, counting_s, NUMBER)},
    {FIELD(rf_process, tracing_cpu_s, NUMBER)},
    {FIELD(rf_process, cupti, TEXT)},
    {FIELD(rf_process, loss, TEXT)},
    {FIELD(rf_process, uncounted, TEXT)},
    {0},
};

static const struct rf_field slice_fields[] = {
    {FIELD(rf_slice, process, INDEX), .is_required = true},
    {FIELD(rf_slice, device, INDEX), .is_required = true},
    {FIELD(rf_slice, start_unix_s, NUMBER), .is_required = true},
    {FIELD(rf_slice, seconds, NUMBER), .is_required = true},
    {FIELD(rf_slice, kernels_s, NUMBER), .is_required = true},
    {FIELD(rf_slice, filtered_s, NUMBER), .is_required = true},
    {FIELD(rf_slice, exposed_communication_s, NUMBER), .is_required = true},
    {FIELD(rf_slice, copies_s, NUMBER), .is_required = true},
    {FIELD(rf_slice, counting_s, NUMBER), .is_required = true},
    {FIELD(rf_slice, communication_s, NUMBER), .is_required = true},
    {0},
};

static const struct rf_field conditions_fields[] = {
    {FIELD(rf_conditions, sm_clock_hz, NUMBER)},
    {CHARS(rf_conditions, clock_source)},
    {FIELD(rf_conditions, power_w, NUMBER)},
    {FIELD(rf_conditions, temperature_c, NUMBER)},
    {FIELD(rf_conditions, energy_j, NUMBER)},
    {FIELD(rf_conditions, energy_s, NUMBER)},
    {CHARS(rf_conditions, throttle)},
    {CHARS(rf_conditions, operands)},
    {0},
};

static const struct rf_field gemm_fields[] = {
    {CHARS(rf_gemm_form, a)},           {CHARS(rf_gemm_form, b)},
    {CHARS(rf_gemm_form, accumulator)}, {CHARS(rf_gemm_form, output)},
    {CHARS(rf_gemm_form, layout)},      {0},
};

static const struct rf_field measurement_fields[] = {
    {FIELD(rf_measurement, name, TEXT), .is_required = true},
    {FIELD(rf_measurement, shape, TEXT)},
    {FIELD(rf_measurement, gemm, RECORD), .fields = gemm_fields},
    {FIELD(rf_measurement, device, INDEX), .is_required = true},
    {FIELD(rf_measurement, rung, ENUM), .size = RF_RUNG_COUNT, .name_of = rung_name,
     .is_required = true},
    {FIELD(rf_measurement, path, ENUM), .size = RF_PATH_COUNT, .name_of = path_name},
    {FIELD(rf_measurement, level, ENUM), .size = RF_LEVEL_COUNT, .name_of = level_name},
    {FIELD(rf_measurement, subtype, ENUM), .size = RF_SUBTYPE_COUNT, .name_of = subtype_name,
     .is_open = true},
    {FIELD(rf_measurement, outcome, ENUM), .size = RF_OUTCOME_COUNT, .name_of = outcome_name,
     .is_required = true},
    {FAILURE_CODE(rf_measurement)},
    {FIELD(rf_measurement, rate, RECORD), .fields = quantity_fields, .is_required = true},
    {FIELD(rf_measurement, conditions, RECORD), .fields = conditions_fields},
    {FIELD(rf_measurement, caveat, TEXT)},
    {FIELD(rf_measurement, credit, TEXT)},
    {FIELD(rf_measurement, kernel, INDEX)},
    {FIELD(rf_measurement, peer, INDEX)},
    {FIELD(rf_measurement, peer_index, NUMBER)},
    {FIELD(rf_measurement, held_s, NUMBER)},
    {FIELD(rf_measurement, steady_after_s, NUMBER)},
    {0},
};

static const struct rf_field sample_fields[] = {
    {FIELD(rf_moment, measurement, INDEX), .is_required = true},
    {FIELD(rf_moment, at_s, NUMBER), .is_required = true},
    {FIELD(rf_moment, rate, NUMBER), .is_required = true},
    {FIELD(rf_moment, conditions, RECORD), .fields = conditions_fields},
    {0},
};

static const struct rf_field work_fields[] = {
    {FIELD(rf_work, ops, BY_NAME), .size = RF_PATH_COUNT, .name_of = path_name},
    {FIELD(rf_work, bytes, BY_NAME), .size = RF_LEVEL_COUNT, .name_of = level_name},
    {0},
};

static const struct rf_field kernel_fields[] = {
    {FIELD(rf_kernel, id, NUMBER)},
    {FIELD(rf_kernel, name, TEXT), .is_required = true},
    {FIELD(rf_kernel, device, INDEX), .is_required = true},
    {FIELD(rf_kernel, process, INDEX)},
    {FIELD(rf_kernel, launches, NUMBER), .is_required = true},
    {FIELD(rf_kernel, grid, TEXT)},
    {FIELD(rf_kernel, block, TEXT)},
    {FIELD(rf_kernel, registers, NUMBER)},
    {FIELD(rf_kernel, argument_sets, NUMBER)},
    {FIELD(rf_kernel, shared_bytes, NUMBER)},
    {FIELD(rf_kernel, seconds, RECORD), .fields = quantity_fields},
    {FIELD(rf_kernel, known, RECORD), .fields = work_fields},
    {ORIGIN(rf_kernel, known_origin)},
    {FIELD(rf_kernel, known_path, ENUM), .size = 1, .name_of = path_basis_name},
    {FIELD(rf_kernel, gemm, RECORD), .fields = gemm_fields},
    {FIELD(rf_kernel, counters, COUNTERS)},
    {ORIGIN(rf_kernel, counters_origin)},
    {FIELD(rf_kernel, uncounted, TEXT)},
    {FIELD(rf_kernel, fingerprint, TEXT)},
    {FIELD(rf_kernel, role, ENUM), .size = 1, .name_of = role_name},
    {FIELD(rf_kernel, range_seconds, COUNTERS)},
    {FIELD(rf_kernel, range_launches, COUNTERS)},
    {0},
};

static const struct rf_field versions_fields[] = {
    {CHARS(rf_versions, rafter)},   {CHARS(rf_versions, driver)}, {CHARS(rf_versions, cuda)},
    {CHARS(rf_versions, cublaslt)}, {CHARS(rf_versions, cupti)},  {0},
};

static const struct rf_field run_fields[] = {
    {FIELD(rf_run, source, TEXT), .is_required = true},
    {FIELD(rf_run, created, TEXT)},
    {FIELD(rf_run, mode, TEXT)},
    {FIELD(rf_run, operands, TEXT)},
    {FIELD(rf_run, seed, NUMBER)},
    {FIELD(rf_run, incomplete, TEXT)},
    {FAILURE_CODE(rf_run)},
    {FIELD(rf_run, filter, TEXT)},
    {FIELD(rf_run, wall_s, NUMBER)},
    {FIELD(rf_run, versions, RECORD), .fields = versions_fields},
    {0},
};

#define ADDER(function, typed_function)       \
    static void *function(struct rf_run *run) \
    {                                         \
        return typed_function(run);           \
    }
ADDER(add_device, rf_run_add_device)
ADDER(add_process, rf_run_add_process)
ADDER(add_measurement, rf_run_add_measurement)
ADDER(add_kernel, rf_run_add_kernel)
ADDER(add_slice, rf_run_add_slice)
ADDER(add_sample, rf_run_add_sample)

enum { REQUIRED_LISTS = 4, LIST_COUNT = 6 };

struct list {
    const char *key;
    const struct rf_field *fields;
    void *(*add)(struct rf_run *run);
    const void *items;
    size_t count;
    size_t item_bytes;
};

static struct list list_of(const struct rf_run *run, int which)
{
    const struct list lists[LIST_COUNT] = {
        {"devices", device_fields, add_device, run->devices, run->device_count,
         sizeof *run->devices},
        {"processes", process_fields, add_process, run->processes, run->process_count,
         sizeof *run->processes},
        {"measurements", measurement_fields, add_measurement, run->measurements,
         run->measurement_count, sizeof *run->measurements},
        {"kernels", kernel_fields, add_kernel, run->kernels, run->kernel_count,
         sizeof *run->kernels},
        {"slices", slice_fields, add_slice, run->slices, run->slice_count, sizeof *run->slices},
        {"samples", sample_fields, add_sample, run->samples, run->sample_count,
         sizeof *run->samples},
    };
    return lists[which];
}

static enum rf_status write_record(FILE *out, const struct rf_field *fields, const void *record,
                                   size_t flags, struct rf_error *err)
{
    json_t *object = rf_record_to_json(fields, record);
    const bool written = object && json_dumpf(object, out, RF_JSON_DIGITS | flags) == 0;
    json_decref(object);
    return written ? RF_OK : RF_FAIL_NO_MEMORY(err);
}

/* One record a line: small, easy to diff, and never all in memory as JSON. */
enum rf_status rf_run_write(FILE *out, const void *subject, struct rf_error *err)
{
    fprintf(out, "{\"format\": \"%s\", \"version\": %d,\n ", format_name, FORMAT_VERSION);
    RF_TRY(write_record(out, run_fields, subject, JSON_EMBED, err));
    for (int which = 0; which < LIST_COUNT; which++) {
        const struct list list = list_of(subject, which);
        if (which >= REQUIRED_LISTS && list.count == 0)
            continue;
        fprintf(out, ",\n \"%s\": [", list.key);
        for (size_t i = 0; i < list.count; i++) {
            fputs(i > 0 ? ",\n  " : "\n  ", out);
            RF_TRY(write_record(out, list.fields, (const char *)list.items + i * list.item_bytes, 0,
                                err));
        }
        fputs("]", out);
    }
    fputs("}\n", out);
    return RF_OK;
}

enum rf_status rf_run_save(const struct rf_run *run, const char *path, struct rf_error *err)
{
    return rf_output_write(path, rf_run_write, run, err);
}

static enum rf_status check_format(const json_t *root, struct rf_error *err)
{
    if (strcmp(rf_json_get_text(root, "format"), format_name) != 0)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is JSON but not a run file; give the file that `rafter bench` or "
                       "`rafter report --save` wrote");
    const double version = rf_json_get_number(root, "version");
    if (version > FORMAT_VERSION)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "has format version %g, and this rafter reads up to %d; use a newer rafter",
                       version, FORMAT_VERSION);
    if (version != FORMAT_VERSION)
        return RF_FAIL(err, RF_ERR_INPUT, "damaged run file: no valid format version");
    return RF_OK;
}

static enum rf_status read_list(json_t *root, struct list list, struct rf_run *run,
                                struct rf_error *err)
{
    json_t *array = json_object_get(root, list.key);
    if (!json_is_array(array))
        return RF_FAIL(err, RF_ERR_INPUT, "%s: must be a list", list.key);
    for (size_t i = 0; i < json_array_size(array); i++) {
        void *record = list.add(run);
        if (!record)
            return RF_FAIL_NO_MEMORY(err);
        const enum rf_status status =
            rf_record_from_json(list.fields, json_array_get(array, i), record, &run->arena, err);
        if (status != RF_OK) {
            rf_error_prefix(err, "%s[%zu]", list.key, i);
            return status;
        }
    }
    return RF_OK;
}

static const char *measurement_fault(const struct rf_run *run, const struct rf_measurement *m)
{
    if (m->device >= (int)run->device_count || m->peer >= (int)run->device_count ||
        m->kernel >= (int)run->kernel_count)
        return "refers to a device or kernel that is not in the file";
    if (m->path == RF_NO_PATH && m->level == RF_NO_LEVEL)
        return "has neither a path nor a level";
    if (m->outcome == RF_MEASURED)
        return m->rate.value > 0 ? NULL : "is measured but has no rate";
    return m->rate.reason && !rf_is_known(m->rate.value) ? NULL : "needs a reason and no rate";
}

static const char *slice_fault(const struct rf_run *run, const struct rf_slice *s)
{
    const double rounding = 1 + 1e-9;
    if (s->device >= (int)run->device_count || s->process >= (int)run->process_count)
        return "refers to a device or process that is not in the file";
    const double parts_s =
        s->kernels_s + s->filtered_s + s->exposed_communication_s + s->copies_s + s->counting_s;
    return parts_s > rounding * s->seconds ? "has parts that add up to more than its seconds"
                                           : NULL;
}

/* Analysis relies on what is checked here. */
static enum rf_status check_consistency(const struct rf_run *run, struct rf_error *err)
{
    for (size_t i = 0; i < run->measurement_count; i++) {
        const char *fault = measurement_fault(run, &run->measurements[i]);
        if (fault)
            return RF_FAIL(err, RF_ERR_INPUT, "measurements[%zu] %s", i, fault);
    }
    for (size_t i = 0; i < run->kernel_count; i++)
        if (run->kernels[i].device >= (int)run->device_count ||
            run->kernels[i].process >= (int)run->process_count)
            return RF_FAIL(err, RF_ERR_INPUT,
                           "kernels[%zu] refers to a device or process that is not in the file", i);
    for (size_t i = 0; i < run->slice_count; i++) {
        const char *fault = slice_fault(run, &run->slices[i]);
        if (fault)
            return RF_FAIL(err, RF_ERR_INPUT, "slices[%zu] %s", i, fault);
    }
    for (size_t i = 0; i < run->sample_count; i++)
        if (run->samples[i].measurement >= (int)run->measurement_count)
            return RF_FAIL(err, RF_ERR_INPUT,
                           "samples[%zu] refers to a measurement that is not in the file", i);
    return RF_OK;
}

static enum rf_status read_content(json_t *root, struct rf_run *run, struct rf_error *err)
{
    RF_TRY(rf_record_from_json(run_fields, root, run, &run->arena, err));
    for (int which = 0; which < LIST_COUNT; which++)
        if (which < REQUIRED_LISTS || json_object_get(root, list_of(run, which).key))
            RF_TRY(read_list(root, list_of(run, which), run, err));
    RF_TRY(check_consistency(run, err));
    rf_run_fill_new_keys(run);
    return RF_OK;
}

enum rf_status rf_run_read(FILE *in, struct rf_run *run, struct rf_error *err)
{
    json_t *root;
    RF_TRY(rf_input_json(in, &root, err));
    json_t *predicted = json_object_get(root, RF_PREDICTED_RUN_KEY);
    json_t *content = predicted ? predicted : root;
    enum rf_status status = check_format(content, err);
    if (status == RF_OK) {
        status = read_content(content, run, err);
        if (status == RF_ERR_INPUT)
            rf_error_set(err, "damaged run file: %s; mend that, or measure again", err->message);
    }
    if (status == RF_OK)
        status = rf_run_check_limits(run, 0, err);
    json_decref(root);
    return status;
}
