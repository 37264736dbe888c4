/* Compression and encodings: whatever opens is UTF-8, and the same when it is read again. */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "base/control_characters.h"
#include "base/input.h"
#include "harness.h"
#include "import/load.h"

enum { MOST_FILE_BYTES = 1 << 20 };

static void check_text(FILE *stream)
{
    static char text[2 * MOST_FILE_BYTES + 1];
    static char again[sizeof text];
    const size_t bytes = fread(text, 1, sizeof text - 1, stream);
    text[bytes] = '\0';
    for (size_t i = 0; i < bytes; i += rf_character_bytes(text + i))
        if (!text[i] || rf_character_bytes(text + i) == 0)
            abort();
    const size_t from = bytes / 3;
    if (fseek(stream, (long)from, SEEK_SET) != 0 ||
        fread(again, 1, sizeof again, stream) != bytes - from ||
        memcmp(again, text + from, bytes - from) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A bomb meets a full disk here, since reaching rafter's own limit would count as a hang. */
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST_FILE_BYTES, usual.rlim_max});

    struct rf_error err;
    FILE *stream;
    struct rf_run *run;
    const char *path = file_of(data, size);
    if (rf_input_open(path, &stream, &err) == RF_OK) {
        check_text(stream);
        fclose(stream);
    }
    if (rf_load_file(path, (struct rf_load_options){0}, &run, &err) == RF_OK)
        rf_run_free(run);
    setrlimit(RLIMIT_FSIZE, &usual);
    return 0;
}
