#include "base/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

enum { CHUNK_BYTES = 32 << 10 };

/* Writes a pattern for mkstemp, and returns its folder. */
static const char *pattern_into(char path[PATH_MAX])
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    rf_format(path, PATH_MAX, "%s/rafter-XXXXXX", folder);
    return folder;
}

static enum rf_status fail_in(const char *folder, struct rf_error *err)
{
    return RF_FAIL(err, RF_ERR_SYSTEM, "no temporary file in %s: %s; set TMPDIR", folder,
                   strerror(errno));
}

enum rf_status rf_temporary_folder(char path[PATH_MAX], struct rf_error *err)
{
    const char *folder = pattern_into(path);
    return mkdtemp(path) ? RF_OK : fail_in(folder, err);
}

enum rf_status rf_temporary_named_file(FILE **out, char path[PATH_MAX], struct rf_error *err)
{
    const char *folder = pattern_into(path);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return fail_in(folder, err);
    *out = fdopen(file, "w+");
    if (*out)
        return RF_OK;
    unlink(path);
    close(file);
    return RF_FAIL_NO_MEMORY(err);
}

enum rf_status rf_temporary_file(FILE **out, struct rf_error *err)
{
    char path[PATH_MAX];
    RF_TRY(rf_temporary_named_file(out, path, err));
    unlink(path);
    return RF_OK;
}

enum rf_status rf_temporary_copy(FILE **stream, rf_converter *convert, void *state,
                                 enum rf_limit limit, struct rf_error *err)
{
    FILE *copy;
    RF_TRY(rf_temporary_file(&copy, err));
    char in[CHUNK_BYTES];
    char out[2 * CHUNK_BYTES];
    struct rf_chunk chunk = {.in = in};
    double total_bytes = 0;
    enum rf_status status = RF_OK;
    for (bool has_moved = true; has_moved && status == RF_OK && !ferror(copy);) {
        memmove(in, chunk.in, chunk.in_bytes);
        const size_t offered =
            chunk.in_bytes + fread(in + chunk.in_bytes, 1, sizeof in - chunk.in_bytes, *stream);
        chunk = (struct rf_chunk){in, offered, out, sizeof out};
        status = convert(state, &chunk, err);
        chunk.in = in + offered - chunk.in_bytes;
        has_moved = chunk.in_bytes < offered || chunk.room < sizeof out;
        total_bytes += (double)fwrite(out, 1, sizeof out - chunk.room, copy);
        if (status == RF_OK)
            status = rf_limit_check(limit, total_bytes, err);
    }
    if (fflush(copy) != 0 || ferror(copy) || ferror(*stream))
        status =
            RF_FAIL(err, RF_ERR_SYSTEM, "cannot copy it to a temporary file: %s", strerror(errno));
    fclose(*stream);
    rewind(copy);
    *stream = copy;
    return status;
}
