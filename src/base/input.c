#include "base/input.h"

#include <fnmatch.h>
#include <iconv.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compression.h"
#include "base/control_characters.h"
#include "base/signatures.h"

enum { CHUNK_BYTES = 16 << 10, MOST_TRAILING_BYTES = 3, MOST_GROWTH = 3 };

static enum rf_status copy_piped(void *state, struct rf_chunk *chunk, struct rf_error *err)
{
    (void)state, (void)err;
    memcpy(chunk->out, chunk->in, chunk->in_bytes);
    chunk->room -= chunk->in_bytes;
    chunk->in_bytes = 0;
    return RF_OK;
}

enum rf_status rf_input_open_packed(const char *path, FILE **out, struct rf_error *err)
{
    struct stat info;
    *out = strcmp(path, "-") == 0 ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
    if (!*out || fstat(fileno(*out), &info) != 0)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot open: %s", strerror(errno));
    if (S_ISDIR(info.st_mode))
        return RF_FAIL(err, RF_ERR_INPUT, "is a folder; name a file in it");
    /* Such as /dev/zero, which never ends. */
    if ((S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode)) && !isatty(fileno(*out)))
        return RF_FAIL(err, RF_ERR_INPUT,
                       getc(*out) == EOF ? "is empty" : "is a device, and no file");
    RF_TRY(rf_limit_check(RF_FILE_BYTES, (double)info.st_size, err));
    return ftell(*out) < 0 ? rf_temporary_copy(out, copy_piped, NULL, RF_PIPED_BYTES, err) : RF_OK;
}

enum rf_status rf_input_open_bytes(const char *path, FILE **out, struct rf_error *err)
{
    RF_TRY(rf_input_open_packed(path, out, err));
    return rf_decompress(out, err);
}

static enum rf_status convert_utf16(void *converter, struct rf_chunk *c, struct rf_error *err)
{
    if (iconv(converter, &c->in, &c->in_bytes, &c->out, &c->room) == (size_t)-1 && errno == EILSEQ)
        return RF_FAIL(err, RF_ERR_INPUT, "starts as UTF-16 but is not; save it as UTF-8");
    return RF_OK;
}

static enum rf_status obey_mark(FILE **stream, const struct rf_head *head, struct rf_error *err)
{
    if (rf_head_has(head, (struct rf_signature){RF_MAGIC(0, "\uFEFF")}))
        fseek(*stream, (long)strlen("\uFEFF"), SEEK_CUR);
    if (!rf_head_has(head, (struct rf_signature){RF_MAGIC(0, "\xFF\xFE")}) &&
        !rf_head_has(head, (struct rf_signature){RF_MAGIC(0, "\xFE\xFF")}))
        return RF_OK;
    iconv_t converter = iconv_open("UTF-8", "UTF-16"); /* which reads the mark itself */
    if ((intptr_t)converter == -1)
        return RF_FAIL(err, RF_ERR_SYSTEM, "this system cannot read UTF-16; save it as UTF-8");
    const enum rf_status status =
        rf_temporary_copy(stream, convert_utf16, converter, RF_FILE_BYTES, err);
    iconv_close(converter);
    return status;
}

/* Windows-1252 differs from Latin-1 only in 0x80 to 0x9F. iconv may lack the module for it. */
static const uint16_t windows_points[] = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";

unsigned rf_windows_point(unsigned char byte)
{
    return byte < 0xA0 ? windows_points[byte - 0x80] : byte;
}

/* Returns the end of the copy, which is not terminated. */
static char *repair(const char *text, char *out)
{
    for (const char *end = text + strlen(text); text < end;) {
        uint64_t ascii;
        for (; end - text > 8 && !(memcpy(&ascii, text, 8), ascii & 0x8080808080808080); text += 8)
            out = mempcpy(out, text, 8);
        const size_t bytes = rf_character_bytes(text);
        if (bytes == 0) {
            const unsigned point = rf_windows_point(*text++);
            if (point >= 0x800)
                *out++ = (char)(0xE0 | point >> 12);
            *out++ = (char)((point >= 0x800 ? 0x80 : 0xC0) | (point >> 6 & 0x3F));
            *out++ = (char)(0x80 | (point & 0x3F));
        }
        for (size_t i = 0; i < bytes; i++)
            *out++ = *text++;
    }
    return out;
}

char *rf_utf8_repair(const char *text)
{
    char *copy = malloc(MOST_GROWTH * strlen(text) + 1);
    if (copy)
        *repair(text, copy) = '\0';
    return copy;
}

/* Text is decoded as it is read, so that a large file needs no copy. */
struct text {
    FILE *bytes;
    long start;
    bool is_json;
    off64_t position; /* these three count decoded bytes */
    off64_t chunk_start;
    off64_t chunk_end;
    char chunk[MOST_GROWTH * (CHUNK_BYTES + MOST_TRAILING_BYTES)];
};

static bool decode_chunk(struct text *text)
{
    char raw[CHUNK_BYTES + MOST_TRAILING_BYTES + 1];
    size_t count = fread(raw, 1, CHUNK_BYTES, text->bytes);
    /* It ends between two characters. */
    while (count + 1 < sizeof raw && (ungetc(getc(text->bytes), text->bytes) & 0xC0) == 0x80)
        raw[count++] = (char)getc(text->bytes);
    raw[count] = '\0';
    /* Dropping NULs also reads UTF-16 that has no mark. But a crash leaves them for lost data, and
     * JSON might parse without them, so there they become a character that it refuses. */
    char *out = text->chunk;
    for (const char *part = raw; part < raw + count;) {
        if (!*part && text->is_json)
            *out++ = '\x1A';
        out = repair(part, out);
        part += *part ? strlen(part) : 1;
    }
    text->chunk_start = text->chunk_end;
    text->chunk_end += out - text->chunk;
    return count > 0;
}

static ssize_t read_text(void *cookie, char *out, size_t room)
{
    struct text *text = cookie;
    if (text->position < text->chunk_start) {
        text->chunk_start = text->chunk_end = 0;
        fseek(text->bytes, text->start, SEEK_SET);
    }
    while (text->position >= text->chunk_end)
        if (!decode_chunk(text))
            return ferror(text->bytes) ? -1 : 0;
    const size_t left = (size_t)(text->chunk_end - text->position);
    const size_t count = left < room ? left : room;
    memcpy(out, text->chunk + (text->position - text->chunk_start), count);
    text->position += (off64_t)count;
    return (ssize_t)count;
}

static int seek_text(void *cookie, off64_t *offset, int whence)
{
    struct text *text = cookie;
    struct stat info = {0};
    if (whence == SEEK_END && fstat(fileno(text->bytes), &info) != 0)
        return -1;
    text->position = *offset += whence == SEEK_CUR ? text->position : info.st_size;
    return 0;
}

static int close_text(void *cookie)
{
    const int outcome = fclose(((struct text *)cookie)->bytes);
    free(cookie);
    return outcome;
}

enum rf_status rf_input_decode(FILE **stream, struct rf_error *err)
{
    const struct rf_head head = rf_head_of(*stream);
    RF_TRY(rf_refuse_binary(&head, err));
    RF_TRY(obey_mark(stream, &head, err));
    const cookie_io_functions_t functions = {read_text, NULL, seek_text, close_text};
    struct text *text = malloc(sizeof *text);
    FILE *decoded = text ? fopencookie(text, "r", functions) : NULL;
    if (!decoded) {
        free(text);
        return RF_FAIL_NO_MEMORY(err);
    }
    *text = (struct text){*stream, ftell(*stream), .is_json = rf_input_peek(*stream) == '{'};
    __fsetlocking(decoded, FSETLOCKING_BYCALLER); /* parsers take it a byte at a time */
    *stream = decoded;
    return RF_OK;
}

void rf_input_close(FILE **stream)
{
    if (*stream)
        fclose(*stream);
    *stream = NULL;
}

enum rf_status rf_input_open(const char *path, FILE **out, struct rf_error *err)
{
    enum rf_status status = rf_input_open_bytes(path, out, err);
    if (status == RF_OK)
        status = rf_input_decode(out, err);
    if (status != RF_OK)
        rf_input_close(out);
    return status;
}

bool rf_is_json_name(const char *name)
{
    return fnmatch("*.json*" RF_PACKED_ENDINGS, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

int rf_input_peek(FILE *stream)
{
    const long start = ftell(stream);
    int next = getc(stream);
    while (isspace(next))
        next = getc(stream);
    return fseek(stream, start, SEEK_SET) == 0 ? next : EOF;
}

enum rf_status rf_input_check_json_size(FILE *stream, struct rf_error *err)
{
    const long start = ftell(stream);
    const long end = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : 0;
    fseek(stream, start, SEEK_SET);
    return rf_limit_check(RF_JSON_BYTES, (double)end, err);
}
