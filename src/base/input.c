#include "base/input.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/plain_text.h"

static enum rf_status copy_converted(iconv_t converter, FILE *from, FILE *to, struct rf_error *err)
{
    char wide[4096];
    char narrow[2 * sizeof wide];
    size_t pending = 0;
    for (size_t got; (got = fread(wide + pending, 1, sizeof wide - pending, from)) > 0;) {
        char *source = wide;
        char *target = narrow;
        size_t room = sizeof narrow;
        pending += got;
        if (iconv(converter, &source, &pending, &target, &room) == (size_t)-1 && errno != EINVAL)
            return RF_FAIL(err, RF_ERR_INPUT, "starts as UTF-16 but is not; save it as UTF-8");
        memmove(wide, source, pending);
        fwrite(narrow, 1, sizeof narrow - room, to);
    }
    if (fflush(to) != 0 || ferror(to) || ferror(from))
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot convert from UTF-16: %s", strerror(errno));
    rewind(to);
    return RF_OK;
}

enum rf_status rf_temporary_file(FILE **out, struct rf_error *err)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    char path[PATH_MAX];
    rf_format(path, sizeof path, "%s/rafter-XXXXXX", folder);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return RF_FAIL(err, RF_ERR_SYSTEM, "no temporary file in %s: %s; set TMPDIR", folder,
                       strerror(errno));
    unlink(path);
    *out = fdopen(file, "w+");
    if (*out)
        return RF_OK;
    close(file);
    return RF_FAIL_NO_MEMORY(err);
}

/* Replaces *stream by a temporary file, so that large exports need no memory. */
static enum rf_status convert_utf16(const char *encoding, FILE **stream, struct rf_error *err)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return RF_FAIL(err, RF_ERR_SYSTEM, "this system cannot read UTF-16; save it as UTF-8");
    FILE *converted = NULL;
    enum rf_status status = rf_temporary_file(&converted, err);
    if (status == RF_OK) {
        status = copy_converted(converter, *stream, converted, err);
        fclose(*stream);
        *stream = converted;
    }
    iconv_close(converter);
    return status;
}

static enum rf_status keep_piped(FILE **stream, struct rf_error *err)
{
    FILE *kept;
    RF_TRY(rf_temporary_file(&kept, err));
    char bytes[1 << 16];
    double total_bytes = 0;
    enum rf_status status = RF_OK;
    for (size_t got;
         status == RF_OK && !ferror(kept) && (got = fread(bytes, 1, sizeof bytes, *stream)) > 0;) {
        total_bytes += (double)fwrite(bytes, 1, got, kept);
        status = rf_limit_check(RF_PIPED_BYTES, total_bytes, err);
    }
    if (fflush(kept) != 0 || ferror(kept) || ferror(*stream))
        status =
            RF_FAIL(err, RF_ERR_SYSTEM, "cannot copy it to a temporary file: %s", strerror(errno));
    fclose(*stream);
    rewind(kept);
    *stream = kept;
    return status;
}

static enum rf_status consume_mark(FILE **stream, struct rf_error *err)
{
    const long start = ftell(*stream);
    char head[4] = "";
    const size_t got = fread(head, 1, 3, *stream);
    if (strcmp(head, "\uFEFF") == 0)
        return RF_OK;
    const bool is_little = got >= 2 && memcmp(head, "\xFF\xFE", 2) == 0;
    const bool is_big = got >= 2 && memcmp(head, "\xFE\xFF", 2) == 0;
    if (fseek(*stream, is_little || is_big ? start + 2 : start, SEEK_SET) != 0)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot read: %s", strerror(errno));
    if (is_little || is_big)
        return convert_utf16(is_little ? "UTF-16LE" : "UTF-16BE", stream, err);
    return RF_OK;
}

static enum rf_status prepare(FILE **stream, struct rf_error *err)
{
    struct stat info;
    if (fstat(fileno(*stream), &info) != 0)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot read: %s", strerror(errno));
    if (S_ISDIR(info.st_mode))
        return RF_FAIL(err, RF_ERR_INPUT, "is a folder; name a file in it");
    /* Such as /dev/zero, which never ends. */
    if ((S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode)) && !isatty(fileno(*stream)))
        return RF_FAIL(err, RF_ERR_INPUT,
                       getc(*stream) == EOF ? "is empty" : "is a device, and no file");
    RF_TRY(rf_limit_check(RF_FILE_BYTES, (double)info.st_size, err));
    if (ftell(*stream) < 0)
        RF_TRY(keep_piped(stream, err));
    return consume_mark(stream, err);
}

enum rf_status rf_input_open(const char *path, FILE **out, struct rf_error *err)
{
    FILE *stream = strcmp(path, "-") == 0 ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
    if (!stream)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot open: %s", strerror(errno));
    const enum rf_status status = prepare(&stream, err);
    if (status == RF_OK)
        *out = stream;
    else
        fclose(stream);
    return status;
}

int rf_input_peek(FILE *stream)
{
    const long start = ftell(stream);
    int next = getc(stream);
    while (isspace(next))
        next = getc(stream);
    return fseek(stream, start, SEEK_SET) == 0 ? next : EOF;
}

enum rf_status rf_input_json(FILE *stream, json_t **out, struct rf_error *err)
{
    struct stat info;
    json_error_t problem;
    *out = NULL;
    if (fstat(fileno(stream), &info) == 0)
        RF_TRY(rf_limit_check(RF_JSON_BYTES, (double)info.st_size, err));
    errno = 0;
    *out = json_loadf(stream, JSON_REJECT_DUPLICATES, &problem);
    if (*out)
        return RF_OK;
    if (errno == ENOMEM) /* Jansson calls that damage too */
        return RF_FAIL_NO_MEMORY(err);
    return RF_FAIL(err, RF_ERR_INPUT, "damaged JSON at line %d, column %d: %s; copy the file again",
                   problem.line, problem.column, problem.text);
}

void rf_utf8_repair(const char *text, char *out)
{
    for (const unsigned char *s = (const unsigned char *)text; *s;) {
        const size_t bytes = rf_character_bytes((const char *)s);
        if (bytes == 0) {
            *out++ = (char)(0xC0 | *s >> 6);
            *out++ = (char)(0x80 | (*s++ & 0x3F));
        }
        for (size_t i = 0; i < bytes; i++)
            *out++ = (char)*s++;
    }
    *out = '\0';
}
