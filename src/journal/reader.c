#include "journal/reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int rf_journal_attend(const char *folder)
{
    char path[PATH_MAX];
    RF_FORMAT(path, RF_SETTINGS_PATH, folder);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0)
        fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    return file;
}

bool rf_journal_name_of(const char *file, char name[RF_JOURNAL_NAME_BYTES])
{
    static const char ending[] = ".0.journal";
    const size_t length = strlen(file);
    if (length < sizeof ending || length >= RF_JOURNAL_NAME_BYTES)
        return false;
    const size_t stem = length - strlen(ending);
    rf_format(name, RF_JOURNAL_NAME_BYTES, "%.*s", (int)stem, file);
    return strcmp(file + stem, ending) == 0;
}

/* A segment that does not exist yet is empty. The caller frees *bytes. */
static enum rf_status read_from(const char *path, size_t offset, char **bytes, size_t *count,
                                struct rf_error *err)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno == ENOENT)
        return RF_OK;
    struct stat info;
    ssize_t got = file >= 0 && fstat(file, &info) == 0 ? 0 : -1;
    if (got == 0 && (size_t)info.st_size > offset) {
        *bytes = malloc((size_t)info.st_size - offset);
        got = *bytes ? pread(file, *bytes, (size_t)info.st_size - offset, (off_t)offset) : -1;
    }
    const int cause = errno;
    if (file >= 0)
        close(file);
    *count = got > 0 ? (size_t)got : 0;
    return got < 0 ? RF_FAIL(err, RF_ERR_SYSTEM, "cannot read %s: %s", path, strerror(cause))
                   : RF_OK;
}

static enum rf_status parse(const char *bytes, struct rf_entry_header header, struct rf_entry *out,
                            struct rf_error *err)
{
    if (header.type >= RF_ENTRY_TYPE_COUNT || header.bytes % 8 != 0)
        return RF_FAIL(err, RF_ERR_INPUT, "an entry is of no known type");
    const size_t text_at = sizeof header + rf_entry_padded(rf_entry_bytes[header.type]);
    if (header.bytes < text_at || (header.bytes > text_at && bytes[header.bytes - 1] != '\0'))
        return RF_FAIL(err, RF_ERR_INPUT, "an entry has the wrong size");
    *out = (struct rf_entry){header.type, bytes + sizeof header,
                             header.bytes > text_at ? bytes + text_at : ""};
    return RF_OK;
}

static enum rf_status hand_over(struct rf_journal_reader *reader, const char *bytes, size_t count,
                                rf_entry_handler handler, void *user, bool *has_ended,
                                struct rf_error *err)
{
    struct rf_entry_header header;
    for (size_t at = 0; at + sizeof header <= count && !*has_ended; at += header.bytes) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.bytes > count - at)
            break; /* still being written */
        struct rf_entry entry;
        RF_TRY(parse(bytes + at, header, &entry, err));
        reader->offset += header.bytes;
        *has_ended = entry.type == RF_ENTRY_NEXT_SEGMENT;
        if (!*has_ended && !handler(user, &entry))
            return RF_FAIL(err, RF_ERR_INPUT, "an entry makes no sense");
    }
    return RF_OK;
}

enum rf_status rf_journal_read(struct rf_journal_reader *reader, rf_entry_handler handler,
                               void *user, bool *has_more, struct rf_error *err)
{
    char path[PATH_MAX];
    RF_FORMAT(path, RF_SEGMENT_PATH, reader->folder, reader->name, reader->segment);
    char *bytes = NULL;
    size_t count = 0;
    *has_more = false;
    enum rf_status status = read_from(path, reader->offset, &bytes, &count, err);
    if (status == RF_OK)
        status = hand_over(reader, bytes, count, handler, user, has_more, err);
    free(bytes);
    if (*has_more) {
        unlink(path);
        reader->segment++;
        reader->offset = 0;
    }
    return status;
}
