/* A journal, which the profiled program could have scribbled on. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "profile/build_run.h"

static char folder[] = "/tmp/rafter-fuzz-XXXXXX";
static char path[PATH_MAX];

static void remove_folder(void)
{
    unlink(path);
    rmdir(folder);
}

/* Random bytes would hardly ever be well framed. So each entry is a type, a length, and that many
 * bytes, which are spread over the type's first fields as small numbers or copied as they are. */
static void write_entries(FILE *out, const uint8_t *data, size_t size)
{
    for (size_t at = 0; at + 2 <= size;) {
        const uint32_t type = (data[at] & 0x7F) % RF_ENTRY_TYPE_COUNT;
        const size_t stride = data[at] & 0x80 ? 1 : sizeof(uint32_t);
        const size_t body_bytes = rf_entry_padded(rf_entry_bytes[type]);
        const size_t end = at + 2 + data[at + 1] < size ? at + 2 + data[at + 1] : size;
        char *body = calloc(body_bytes + 8, 1);
        for (size_t i = 0; at + 2 + i < end && i * stride < body_bytes + 7; i++)
            body[i * stride] = (char)data[at + 2 + i];
        const struct rf_entry_header header = {type, (uint32_t)(sizeof header + body_bytes + 8)};
        fwrite(&header, sizeof header, 1, out);
        fwrite(body, 1, body_bytes + 8, out);
        free(body);
        at = end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!path[0]) {
        if (!mkdtemp(folder) || atexit(remove_folder) != 0)
            abort();
        rf_format(path, sizeof path, RF_SEGMENT_PATH, folder, "fuzz", 0U);
    }
    FILE *out = fopen(path, "w");
    if (!out)
        abort();
    if (size % 8 == 0)
        fwrite(data, 1, size, out);
    else
        write_entries(out, data, size);
    fclose(out);

    struct rf_recording *recording = rf_recording_new(folder, "fuzz");
    struct rf_run *run = rf_run_new();
    rf_recording_catch_up(recording);
    rf_recording_to_run(recording, run, &(struct rf_error){0});
    rf_run_free(run);
    rf_recording_free(recording);
    return 0;
}
