#include "api/options/work.h"

#include <stdlib.h>

#include "analysis/attribute/attribute.h"
#include "base/say.h"

enum rf_status rf_work_options_read(const struct rf_arguments *arguments,
                                    struct rf_work_options *out, struct rf_error *err)
{
    *out = (struct rf_work_options){.arguments = arguments,
                                    .statements =
                                        calloc(arguments->count + 1, sizeof *out->statements)};
    if (!out->statements)
        return RF_FAIL_NO_MEMORY(err);
    for (const char *text; (text = rf_argument_nth(arguments, "--work", out->statement_count));
         out->statement_count++)
        RF_TRY(rf_stated_work_parse(text, &out->statements[out->statement_count], err));

    const char *path = rf_argument(arguments, "--counts");
    if (!path)
        return RF_OK;
    RF_TRY(rf_run_load(path, &out->counts, err));
    for (size_t i = 0; i < out->counts->kernel_count; i++)
        if (out->counts->kernels[i].counters.count > 0)
            return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT, "%s holds no counts to borrow", path);
}

void rf_work_options_free(struct rf_work_options *options)
{
    for (size_t i = 0; i < options->statement_count; i++)
        regfree(&options->statements[i].kernels);
    free(options->statements);
    rf_run_free(options->counts);
}

enum rf_status rf_work_options_apply(const struct rf_work_options *options, struct rf_run *run,
                                     struct rf_error *err)
{
    struct rf_work_sources sources = {options->counts, 0, options->statements,
                                      options->statement_count};
    RF_TRY(rf_attribute_work(run, &sources, err));
    if (options->counts && sources.borrowed_count == 0)
        rf_say("warning: --counts gave nothing: no uncounted kernel has the name, launch shape and "
               "duration of a counted one there");
    for (size_t i = 0; i < options->statement_count; i++)
        if (options->statements[i].matched_count == 0)
            rf_say("warning: --work %s matches no kernel",
                   rf_argument_nth(options->arguments, "--work", i));
    return RF_OK;
}
