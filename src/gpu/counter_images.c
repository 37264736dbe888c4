/* CUPTI's raw counter images, with which its host library can evaluate a count again on a machine
 * that has no GPU. */
#include "base/job_rank.h"
#include "base/output.h"
#include "gpu/count_workload.h"

struct bytes {
    const void *data;
    size_t size;
};

static enum rf_status write_bytes(FILE *out, const void *subject, struct rf_error *err)
{
    (void)err; /* rf_output_write checks the stream */
    const struct bytes *bytes = subject;
    fwrite(bytes->data, 1, bytes->size, out);
    return RF_OK;
}

struct rf_phrase rf_counter_image_stem(const char *name)
{
    struct rf_phrase stem = rf_phrase("%s", name);
    for (char *c = stem.text; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '.')
            *c = '_';
    return stem;
}

enum rf_status rf_counter_images_keep(const struct rf_counting *counting,
                                      const struct rf_device *device,
                                      const struct rf_workload *workload, struct rf_error *err)
{
    const double rank = rf_rank_from_environment().rank;
    char owner[64] = "";
    if (device->index > 0)
        RF_APPEND(owner, "", rf_phrase("-gpu%.0f", device->index).text);
    if (rank > 0)
        RF_APPEND(owner, "", rf_phrase("-rank%.0f", rank).text);

    char path[PATH_MAX];
    RF_FORMAT(path, "%s/%s%s.%s.counters", workload->image_folder,
              rf_counter_image_stem(workload->name).text, owner,
              counting->sets->sets[counting->set].name);
    const struct bytes image = {counting->session.data, counting->session.data_bytes};
    RF_TRY(rf_output_write(path, write_bytes, &image, err));

    RF_FORMAT(path, "%s/%s%s.availability", workload->image_folder, device->chip, owner);
    const struct bytes availability = {counting->availability.image, counting->availability.bytes};
    return rf_output_write(path, write_bytes, &availability, err);
}
