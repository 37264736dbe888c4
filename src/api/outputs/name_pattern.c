#include "api/outputs/name_pattern.h"

#include <string.h>
#include <unistd.h>

#include "base/job_rank.h"

struct rf_name_fields rf_name_fields_own(void)
{
    struct rf_name_fields fields = {
        .pid = getpid(), .rank = rf_rank_from_environment().rank, .device = RF_UNKNOWN};
    gethostname(fields.host, sizeof fields.host - 1);
    return fields;
}

enum rf_status rf_name_expand(const char *pattern, const struct rf_name_fields *fields,
                              char out[PATH_MAX], struct rf_error *err)
{
    const bool has_device = rf_is_known(fields->device);
    const bool is_pattern = rf_name_is_pattern(pattern);
    rf_format(out, PATH_MAX, "%s", is_pattern ? "" : pattern);
    for (const char *c = pattern; is_pattern && *c; c++) {
        char piece[sizeof fields->host] = {*c};
        const char field = (char)(*c == '%' ? *++c : '%');
        if (field == 'r' || field == 'p')
            rf_format(piece, sizeof piece, "%.0f",
                      rf_known_or(field == 'r' ? fields->rank : fields->pid, 0));
        else if (field == 'd' && has_device)
            rf_format(piece, sizeof piece, "%.0f", fields->device);
        else if (field == 'h')
            rf_format(piece, sizeof piece, "%s", fields->host);
        else if (field != '%')
            return RF_FAIL(
                err, RF_ERR_INPUT,
                "in '%s', %% must be followed by r (rank), h (host), %sp (process) or %%", pattern,
                has_device ? "d (device), " : "");
        rf_append(out, PATH_MAX, "", piece);
    }
    return RF_OK;
}

bool rf_name_is_pattern(const char *name)
{
    for (const char *field = "rhdp"; *field; field++)
        if (rf_name_has_field(name, *field))
            return true;
    return false;
}

bool rf_name_has_field(const char *pattern, char field)
{
    for (const char *c = strchr(pattern, '%'); c && c[1]; c = strchr(c + 2, '%'))
        if (c[1] == field)
            return true;
    return false;
}
