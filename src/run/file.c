#include "run/file.h"

#include <fnmatch.h>

#include "base/c_locale.h"
#include "base/input.h"
#include "base/output.h"
#include "base/say.h"
#include "run/fields.h"
#include "run/old_files.h"
#include "run/rank_order.h"
#include "run/scopes.h"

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
NAME_OF(scope_kind_name, ((const char *[]){"step", "range", "module", "operator"})[i])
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
    {0},
};

static const struct rf_field scope_fields[] = {
    {FIELD(rf_scope, parent, INDEX)},
    {FIELD(rf_scope, kind, ENUM), .size = RF_SCOPE_KIND_COUNT, .name_of = scope_kind_name,
     .is_required = true},
    {FIELD(rf_scope, name, TEXT)},
    {FIELD(rf_scope, shapes, TEXT)},
    {FIELD(rf_scope, start_unix_s, NUMBER)},
    {FIELD(rf_scope, seconds, NUMBER)},
    {0},
};

static const struct rf_field scope_time_fields[] = {
    {FIELD(rf_scope_time, kernel, INDEX), .is_required = true},
    {FIELD(rf_scope_time, scope, INDEX), .is_required = true},
    {FIELD(rf_scope_time, launches, NUMBER)},
    {FIELD(rf_scope_time, seconds, NUMBER), .is_required = true},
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

/* Each of these tells what is wrong with a record, or gives NULL. Analysis relies on them. */

static const char *measurement_fault(const struct rf_run *run, size_t i)
{
    const struct rf_measurement *m = &run->measurements[i];
    if (m->device >= (int)run->device_count || m->peer >= (int)run->device_count ||
        m->kernel >= (int)run->kernel_count)
        return "refers to a device or kernel that is not in the file";
    if (m->path == RF_NO_PATH && m->level == RF_NO_LEVEL)
        return "has neither a path nor a level";
    if (m->outcome == RF_MEASURED)
        return m->rate.value > 0 ? NULL : "is measured but has no rate";
    return m->rate.reason && !rf_is_known(m->rate.value) ? NULL : "needs a reason and no rate";
}

static const char *owner_fault(const struct rf_run *run, int device, int process)
{
    return device >= (int)run->device_count || process >= (int)run->process_count
               ? "refers to a device or process that is not in the file"
               : NULL;
}

static const char *kernel_fault(const struct rf_run *run, size_t i)
{
    return owner_fault(run, run->kernels[i].device, run->kernels[i].process);
}

static const char *slice_fault(const struct rf_run *run, size_t i)
{
    const double rounding = 1 + 1e-9;
    const struct rf_slice *s = &run->slices[i];
    const double parts_s =
        s->kernels_s + s->filtered_s + s->exposed_communication_s + s->copies_s + s->counting_s;
    return parts_s > rounding * s->seconds ? "has parts that add up to more than its seconds"
                                           : owner_fault(run, s->device, s->process);
}

static const char *sample_fault(const struct rf_run *run, size_t i)
{
    return run->samples[i].measurement >= (int)run->measurement_count
               ? "refers to a measurement that is not in the file"
               : NULL;
}

static const char *scope_time_fault(const struct rf_run *run, size_t i)
{
    const struct rf_scope_time *time = &run->scope_times[i];
    return time->kernel >= (int)run->kernel_count || time->scope >= (int)run->scope_count
               ? "refers to a kernel or scope that is not in the file"
               : NULL;
}

#define ADDER(item)                             \
    static void *add_##item(struct rf_run *run) \
    {                                           \
        return rf_run_add_##item(run);          \
    }
ADDER(device)
ADDER(process)
ADDER(measurement)
ADDER(scope)
ADDER(kernel)
ADDER(scope_time)
ADDER(slice)
ADDER(sample)

#define LIST(list, item)                                             \
#list, item##_fields, add_##item, offsetof(struct rf_run, list), \
        offsetof(struct rf_run, item##_count), sizeof *((struct rf_run *)0)->list

static const struct list {
    const char *key;
    const struct rf_field *fields;
    void *(*add)(struct rf_run *run);
    size_t items_offset;
    size_t count_offset;
    size_t item_bytes;
    const char *(*fault)(const struct rf_run *run, size_t i);
    bool is_required;
} lists[] = {
    {LIST(devices, device), NULL, true},
    {LIST(processes, process), NULL, true},
    {LIST(measurements, measurement), measurement_fault, true},
    {LIST(scopes, scope), NULL, false}, /* before the kernels, whose older keys it replaces */
    {LIST(kernels, kernel), kernel_fault, true},
    {LIST(scope_times, scope_time), scope_time_fault, false},
    {LIST(slices, slice), slice_fault, false},
    {LIST(samples, sample), sample_fault, false},
};

#define MEMBER(type, run, offset) (*(type const *)((const char *)(run) + (offset)))

/* One record a line: small, easy to diff, and never all in memory as JSON. */
enum rf_status rf_run_write(FILE *out, const void *subject, struct rf_error *err)
{
    struct rf_json_writer root = {.out = out, .brackets = "{}"};
    rf_json_add_text(&root, "format", format_name);
    rf_json_add_number(&root, "version", FORMAT_VERSION);
    rf_record_write(&root, run_fields, subject);
    for (const struct list *list = lists; list < lists + RF_COUNT(lists); list++) {
        const char *items = MEMBER(char *, subject, list->items_offset);
        const size_t count = MEMBER(size_t, subject, list->count_offset);
        if (!list->is_required && count == 0)
            continue;
        fprintf(out, ",\n \"%s\": [", list->key);
        for (size_t i = 0, next_time = 0; i < count; i++) {
            struct rf_json_writer object = {.out = out, .brackets = "{}"};
            fputs(i > 0 ? ",\n " : "\n ", out);
            rf_record_write(&object, list->fields, items + i * list->item_bytes);
            if (list->fields == kernel_fields)
                RF_TRY(rf_old_ranges_write(&object, subject, (int)i, &next_time, err));
            rf_json_close(&object);
        }
        fputs("]", out);
    }
    fputs("}\n", out);
    return RF_OK;
}

void rf_warn_if_named_packed(const char *path)
{
    if (path && fnmatch("*@" RF_PACKED_ENDINGS, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        rf_say("warning: %s will not be compressed, despite its name", path);
}

enum rf_status rf_run_save(const struct rf_run *run, const char *path, struct rf_error *err)
{
    RF_IN_C_LOCALE;
    rf_warn_if_named_packed(path);
    return rf_output_write(path, rf_run_write, run, err);
}

struct file_reader {
    struct rf_json_scanner json;
    struct rf_run *run;
    struct rf_error *err;
    struct rf_old_ranges old;
    bool has_format;
    double version;
    unsigned seen_lists;
    bool is_past_limit;
};

static enum rf_status read_item(struct file_reader *f, const struct list *list)
{
    struct rf_record_reader reader = {&f->json, &f->run->arena, f->err, list->fields,
                                      .record = list->add(f->run)};
    if (!reader.record)
        return RF_FAIL_NO_MEMORY(f->err);
    return list->fields == kernel_fields && f->run->scope_count == 0
               ? rf_old_ranges_read(&f->old, &reader, (int)f->run->kernel_count - 1)
               : rf_record_read(&reader);
}

static enum rf_status read_list(struct file_reader *f, const struct list *list)
{
    const unsigned bit = 1U << (list - lists);
    if (f->json.type != RF_JSON_LIST || (f->seen_lists & bit))
        return RF_FAIL(f->err, RF_ERR_INPUT, "%s: %s", list->key,
                       f->seen_lists & bit ? "given twice" : "must be a list");
    f->seen_lists |= bit;
    for (size_t i = 0; rf_json_next(&f->json); i++) {
        const size_t checked = f->run->kernel_count;
        const enum rf_status status = read_item(f, list);
        if (status != RF_OK)
            return RF_FAIL(f->err, status, "%s[%zu]: %s", list->key, i, f->err->message);
        if ((f->is_past_limit = rf_run_check_limits(f->run, checked, f->err) != RF_OK))
            return RF_ERR_INPUT;
    }
    return RF_OK;
}

static enum rf_status read_member(struct file_reader *f, struct rf_record_reader *description)
{
    for (const struct list *list = lists; list < lists + RF_COUNT(lists); list++)
        if (strcmp(f->json.key.bytes, list->key) == 0)
            return read_list(f, list);
    return rf_record_read_member(description);
}

/* After a fault it goes on until it knows the format, which may be the real trouble. */
// NOLINTNEXTLINE(misc-no-recursion): once, for a run within a report
static enum rf_status read_members(struct file_reader *f)
{
    struct rf_json_scanner *json = &f->json;
    struct rf_record_reader description = {json, &f->run->arena, f->err, run_fields,
                                           .record = f->run};
    enum rf_status status = RF_OK;
    f->has_format = false;
    f->version = RF_UNKNOWN;
    if (json->type != RF_JSON_OBJECT)
        return RF_OK;
    for (const int depth = json->depth; rf_json_next(json); rf_json_leave(json, depth)) {
        if (strcmp(json->key.bytes, "format") == 0) {
            f->has_format = json->type == RF_JSON_TEXT && !strcmp(json->text.bytes, format_name);
        } else if (strcmp(json->key.bytes, "version") == 0) {
            f->version = json->type == RF_JSON_NUMBER ? json->number : RF_UNKNOWN;
        } else if (depth == 1 && strcmp(json->key.bytes, RF_PREDICTED_RUN_KEY) == 0) {
            rf_run_clear(f->run); /* what came before was a report */
            rf_run_free(f->old.run);
            f->old = (struct rf_old_ranges){0};
            f->seen_lists = 0;
            return read_members(f);
        } else if (status == RF_OK) {
            status = read_member(f, &description);
        }
        if (status != RF_OK && f->has_format && rf_is_known(f->version))
            break;
    }
    return status == RF_OK ? rf_record_check_given(&description) : status;
}

static enum rf_status check_format(const struct file_reader *f, struct rf_error *err)
{
    if (!f->has_format)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is JSON but not a run file; give the file that `rafter bench` or "
                       "`rafter report --save` wrote");
    if (f->version > FORMAT_VERSION)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "has format version %g, and this rafter reads up to %d; use a newer rafter",
                       f->version, FORMAT_VERSION);
    if (f->version != FORMAT_VERSION)
        return RF_FAIL(err, RF_ERR_INPUT, "damaged run file: no valid format version");
    return RF_OK;
}

static enum rf_status complete(struct file_reader *f, struct rf_run *run, struct rf_error *err)
{
    for (const struct list *list = lists; list < lists + RF_COUNT(lists); list++)
        if (list->is_required && !(f->seen_lists >> (list - lists) & 1))
            return RF_FAIL(err, RF_ERR_INPUT, "%s: must be a list", list->key);
    for (const struct list *list = lists; list < lists + RF_COUNT(lists); list++)
        for (size_t i = 0; list->fault && i < MEMBER(size_t, run, list->count_offset); i++)
            if (list->fault(run, i))
                return RF_FAIL(err, RF_ERR_INPUT, "%s[%zu] %s", list->key, i, list->fault(run, i));
    RF_TRY(rf_run_rebuild_scopes(run, err));
    RF_TRY(rf_run_fill_new_keys(run, &f->old, err));
    return rf_run_put_in_order(run, err);
}

enum rf_status rf_run_read(FILE *in, struct rf_run *run, struct rf_error *err)
{
    struct file_reader f = {.json.in = in, .run = run, .err = err};
    const bool has_value = rf_json_next(&f.json);
    /* Other JSON is not worth a long search for its format. */
    if (f.json.depth > 0 && !memmem(f.json.buffer, f.json.end, format_name, strlen(format_name)))
        RF_TRY(rf_input_check_json_size(in, err));
    enum rf_status status = has_value ? read_members(&f) : RF_OK;
    if (status == RF_OK)
        rf_json_leave(&f.json, 0);
    enum rf_status refusal = rf_json_finish(&f.json, err);
    if (refusal == RF_OK)
        refusal = check_format(&f, err);
    if (refusal == RF_OK && status == RF_OK)
        status = complete(&f, run, err);
    rf_run_free(f.old.run);
    if (!f.has_format)
        rf_run_clear(run);
    if (refusal == RF_OK && status == RF_ERR_INPUT && !f.is_past_limit)
        rf_error_set(err, "damaged run file: %s; mend that, or measure again", err->message);
    return refusal == RF_OK ? status : refusal;
}
