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

#define MEMBER(type, run, offset) (*(type const *)((const char *)(run) + (offset)))

/* One record a line: small, easy to diff, and never all in memory as JSON. */
enum rf_status rf_run_write(FILE *out, const void *subject, struct rf_error *err)
{
    struct rf_json_writer root = {.out = out, .brackets = "{}"};
    rf_json_add_text(&root, "format", format_name);
    rf_json_add_number(&root, "version", FORMAT_VERSION);
    rf_record_write(&root, rf_run_fields, subject);
    RF_EACH (list, rf_run_lists, RF_LIST_COUNT) {
        const char *items = MEMBER(char *, subject, list->items_offset);
        const size_t count = MEMBER(size_t, subject, list->count_offset);
        if (!list->is_required && count == 0)
            continue;
        fprintf(out, ",\n \"%s\": [", list->key);
        for (size_t i = 0, next_time = 0; i < count; i++) {
            struct rf_json_writer object = {.out = out, .brackets = "{}"};
            fputs(i > 0 ? ",\n " : "\n ", out);
            rf_record_write(&object, list->fields, items + i * list->item_bytes);
            if (list == &rf_run_lists[RF_KERNELS] && !rf_run_is_trace(subject))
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

static enum rf_status read_item(struct file_reader *f, const struct rf_run_list *list)
{
    struct rf_record_reader reader = {&f->json, &f->run->arena, f->err, list->fields,
                                      .record = rf_run_add(f->run, list - rf_run_lists, NULL)};
    if (!reader.record)
        return RF_FAIL_NO_MEMORY(f->err);
    return list == &rf_run_lists[RF_KERNELS] && f->run->scope_count == 0
               ? rf_old_ranges_read(&f->old, &reader, (int)f->run->kernel_count - 1)
               : rf_record_read(&reader);
}

static enum rf_status read_list(struct file_reader *f, const struct rf_run_list *list)
{
    const unsigned bit = 1U << (list - rf_run_lists);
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
    RF_EACH (list, rf_run_lists, RF_LIST_COUNT)
        if (strcmp(f->json.key.bytes, list->key) == 0)
            return read_list(f, list);
    return rf_record_read_member(description);
}

/* After a fault it goes on until it knows the format, which may be the real trouble. */
// NOLINTNEXTLINE(misc-no-recursion): once, for a run within a report
static enum rf_status read_members(struct file_reader *f)
{
    struct rf_json_scanner *json = &f->json;
    struct rf_record_reader description = {json, &f->run->arena, f->err, rf_run_fields,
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
    RF_EACH (list, rf_run_lists, RF_LIST_COUNT)
        if (list->is_required && !(f->seen_lists >> (list - rf_run_lists) & 1))
            return RF_FAIL(err, RF_ERR_INPUT, "%s: must be a list", list->key);
    RF_EACH (list, rf_run_lists, RF_LIST_COUNT)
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
