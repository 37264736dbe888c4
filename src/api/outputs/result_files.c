#include "api/outputs/result_files.h"

#include <string.h>
#include <sys/stat.h>

#include "api/outputs/overwriting.h"
#include "api/outputs/saving.h"
#include "base/job_rank.h"
#include "base/output.h"

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777); /* a failure shows when writing */
        *slash = '/';
    }
}

static bool is_shared(const struct rf_result_files *files, const char *name)
{
    const struct rf_rank own = rf_rank_from_environment();
    return rf_rank_has_peers(own) && !rf_name_has_field(name, 'r') &&
           !rf_name_has_field(name, 'p') &&
           !(files->is_per_host && rf_name_has_field(name, 'h') && own.local_rank == 0);
}

void rf_path_add_rank(double rank, char path[PATH_MAX])
{
    char plain[PATH_MAX];
    rf_format(plain, sizeof plain, "%s", path);
    const char *dot = strrchr(basename(plain), '.');
    const char *extension = dot && dot > basename(plain) ? dot : plain + strlen(plain);
    rf_format(path, PATH_MAX, "%.*s-rank%.0f%s", (int)(extension - plain), plain,
              rf_known_or(rank, 0), extension);
}

enum rf_status rf_result_name(const struct rf_result_files *files, const char *name,
                              const struct rf_name_fields *fields, char out[PATH_MAX],
                              struct rf_error *err)
{
    const struct rf_phrase stamped = rf_default_run_name(files->arguments);
    name = name ? name : stamped.text;
    RF_TRY(rf_name_expand(name, fields, out, err));
    if (is_shared(files, name) && !rf_output_is_stream(out))
        rf_path_add_rank(fields->rank, out);
    return RF_OK;
}

enum rf_status rf_result_path(const struct rf_result_files *files, const char *name,
                              const struct rf_name_fields *fields, char out[PATH_MAX],
                              struct rf_error *err)
{
    RF_TRY(rf_result_name(files, name, fields, out, err));
    if (name && rf_name_is_pattern(name))
        make_folders(out);
    return RF_OK;
}

enum rf_status rf_result_files_choose(const struct rf_arguments *arguments, double device,
                                      struct rf_result_files *out, struct rf_error *err)
{
    const bool is_bench = rf_is_known(device);
    *out = (struct rf_result_files){.arguments = arguments,
                                    .run_name = rf_argument(arguments, "--save"),
                                    .report_name = rf_argument(arguments, "-o"),
                                    .is_per_host = is_bench};
    RF_TRY(rf_renderer_choose(rf_argument(arguments, "--format"), out->report_name, &out->renderer,
                              err));
    if (out->renderer->write == rf_render_json && (out->report_name || is_bench)) {
        if (out->run_name)
            return RF_FAIL(err, RF_ERR_INPUT, "%s's JSON is the run file already; drop --save",
                           arguments->command->name);
        out->run_name = out->report_name ? out->report_name : "-";
        out->report_name = NULL;
        RF_TRY(rf_renderer_choose(NULL, NULL, &out->renderer, err));
    }

    struct rf_name_fields fields = rf_name_fields_own();
    fields.device = device;
    char run_path[PATH_MAX];
    char report_path[PATH_MAX];
    RF_TRY(rf_result_path(out, out->run_name, &fields, run_path, err));
    if (out->report_name)
        RF_TRY(rf_result_path(out, out->report_name, &fields, report_path, err));
    return rf_outputs_check(arguments, out->report_name ? report_path : NULL, run_path, err);
}
