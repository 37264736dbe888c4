#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include "render/render.h"
#include "run/file.h"

const char *file_of(const uint8_t *data, size_t size)
{
    static int file = -1;
    static char path[64];
    if (file < 0) {
        unsetenv("PATH"); /* or input that begins like a report would start ncu */
        file = memfd_create("input", 0);
        rf_format(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

void must_open_after_saving(const struct rf_run *run)
{
    struct rf_error err;
    FILE *file = tmpfile();
    struct rf_run *again = rf_run_new();
    if (rf_run_write(file, run, &err) != RF_OK || fseek(file, 0, SEEK_SET) != 0 ||
        rf_run_read(file, again, &err) != RF_OK) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
    rf_run_free(again);
    fclose(file);
}

void render_and_free(struct rf_document *document)
{
    static const char *const formats[] = {"table", "csv", "json", "md", "html", "svg"};
    FILE *nowhere = fopen("/dev/null", "w");
    for (size_t i = 0; i < RF_COUNT(formats); i++) {
        const struct rf_renderer *renderer;
        struct rf_error err;
        if (rf_renderer_choose(formats[i], NULL, false, &renderer, &err) != RF_OK ||
            rf_render(renderer, nowhere, document, &err) == RF_ERR_SYSTEM)
            abort();
    }
    fclose(nowhere);
    rf_document_free(document);
}
