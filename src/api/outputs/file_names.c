#include "api/outputs/file_names.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "api/outputs/overwriting.h"
#include "base/job_rank.h"
#include "base/output.h"

static const char all_fields[] = "rhdp";

struct rf_name_fields rf_name_fields_own(double device)
{
    struct rf_name_fields fields = {"", getpid(), rf_rank_from_environment().rank, device,
                                    RF_UNKNOWN};
    gethostname(fields.host, sizeof fields.host - 1);
    return fields;
}

bool rf_name_has_field(const char *name, const char *letters)
{
    for (const char *c = strchr(name, '%'); c && c[1]; c = strchr(c + 2, '%'))
        if (strchr(letters, c[1]))
            return true;
    return false;
}

struct rf_phrase rf_default_run_name(const struct rf_request *request)
{
    const time_t began = (time_t)request->began_unix_s;
    const char *command = request->command->about.name;
    struct tm utc;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&began, &utc));
    return rf_phrase("rafter-%.*s-%s-%ld.json", (int)strcspn(command, " "), command, stamp,
                     (long)getpid());
}

/* A name with no field, as "cap-80%.json", stays as it is. */
static enum rf_status expand(const char *name, const struct rf_name_fields *fields,
                             char out[PATH_MAX], struct rf_error *err)
{
    const bool has_device = rf_is_known(fields->device);
    const bool is_pattern = rf_name_has_field(name, all_fields);
    rf_format(out, PATH_MAX, "%s", is_pattern ? "" : name);
    for (const char *c = name; is_pattern && *c; c++) {
        char piece[sizeof fields->host] = {*c};
        const char field = (char)(*c == '%' ? *++c : '%');
        if (field == 'r' || field == 'p')
            RF_FORMAT(piece, "%.0f", rf_known_or(field == 'r' ? fields->rank : fields->pid, 0));
        else if (field == 'd' && has_device)
            RF_FORMAT(piece, "%.0f", fields->device);
        else if (field == 'h')
            RF_COPY(piece, fields->host);
        else if (field != '%')
            return RF_FAIL(
                err, RF_ERR_INPUT,
                "in '%s', %% must be followed by r (rank), h (host), %sp (process) or %%", name,
                has_device ? "d (device), " : "");
        rf_append(out, PATH_MAX, "", piece);
    }
    return RF_OK;
}

/* The rank that tells this file from other tasks' of the same name; unknown if none is needed. */
static double telling_rank(const char *name, bool is_default, const struct rf_name_fields *fields)
{
    const struct rf_rank own = rf_rank_from_environment();
    /* Where rafter started a launcher, the job's rank 0 may be under another rafter. */
    if (!rf_rank_has_peers(own))
        return fields->first_rank > 0 && !is_default && !rf_name_has_field(name, all_fields)
                   ? fields->first_rank
                   : RF_UNKNOWN;
    /* A command that takes a device runs once on each host. */
    const bool is_hosts_own = rf_is_known(fields->device) && own.local_rank == 0;
    return rf_name_has_field(name, is_hosts_own ? "rph" : "rp") ? RF_UNKNOWN
                                                                : rf_known_or(fields->rank, 0);
}

enum rf_status rf_output_name(const struct rf_request *request, const char *name,
                              struct rf_name_fields fields, char out[PATH_MAX],
                              struct rf_error *err)
{
    const struct rf_phrase stamped = rf_default_run_name(request);
    char plain[PATH_MAX];
    RF_TRY(expand(name ? name : stamped.text, &fields, plain, err));
    const double rank = telling_rank(name ? name : stamped.text, !name, &fields);
    const char *dot = strrchr(basename(plain), '.');
    const char *extension = dot && dot > basename(plain) ? dot : plain + strlen(plain);
    rf_format(out, PATH_MAX, "%.*s%s%s", (int)(extension - plain), plain,
              rf_is_known(rank) && !rf_output_is_stream(plain) ? rf_phrase("-rank%.0f", rank).text
                                                               : "",
              extension);
    return RF_OK;
}

enum rf_status rf_output_path(const struct rf_request *request, const char *name,
                              struct rf_name_fields fields, char out[PATH_MAX],
                              struct rf_error *err)
{
    RF_TRY(rf_output_name(request, name, fields, out, err));
    if (!name || !rf_name_has_field(name, all_fields))
        return RF_OK;
    for (char *slash = strchr(out + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(out, 0777); /* a failure shows when writing */
        *slash = '/';
    }
    return RF_OK;
}

enum rf_status rf_outputs_choose(struct rf_request *request, double device, struct rf_error *err)
{
    if (request->renderer->write == rf_render_json && (request->output || rf_is_known(device))) {
        if (request->save)
            return RF_FAIL(err, RF_ERR_INPUT, "%s's JSON is the run file already; drop --save",
                           request->command->about.name);
        request->save = request->output ? request->output : "-";
        request->output = NULL;
        request->renderer = rf_renderer_at(0, false);
    }
    const struct rf_name_fields fields = rf_name_fields_own(device);
    char run_path[PATH_MAX];
    char report_path[PATH_MAX];
    RF_TRY(rf_output_path(request, request->save, fields, run_path, err));
    if (request->output)
        RF_TRY(rf_output_path(request, request->output, fields, report_path, err));
    return rf_outputs_check(request, request->output ? report_path : NULL, run_path, err);
}

bool rf_name_reserve(const char *stem, const char *ending, mode_t mode, char out[PATH_MAX])
{
    for (int number = 1;; number++) {
        rf_format(out, PATH_MAX, "%s%d%s", stem, number, ending);
        const int file = open(out, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0)
            return close(file) == 0;
        if (errno != EEXIST)
            return false;
    }
}
