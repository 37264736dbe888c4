#include "journal/writer.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/lock.h"

enum { SEGMENT_BYTES = 4 << 20, MOST_UNREAD_SEGMENTS = 256 };

struct buffer {
    char *bytes;
    size_t used;
    size_t capacity;
};

static struct {
    pthread_mutex_t adding;
    struct buffer added;
    _Atomic bool has_failed;

    pthread_mutex_t writing; /* taken first */
    struct buffer taken;
    char folder[PATH_MAX];
    char name[RF_JOURNAL_NAME_BYTES];
    bool was_attended; /* at the start; if not, a missing lock means nothing */
    unsigned segment;
    size_t segment_bytes;
} journal = {.adding = PTHREAD_MUTEX_INITIALIZER, .writing = PTHREAD_MUTEX_INITIALIZER};

/* Also false where the file system does not share its locks with the reader's host. */
static bool is_attended(void)
{
    char path[PATH_MAX];
    RF_FORMAT(path, RF_SETTINGS_PATH, journal.folder);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK};
    const bool is_locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return is_locked;
}

void rf_journal_open(const char *folder)
{
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    RF_COPY(journal.folder, folder);
    journal.was_attended = is_attended();
    /* The time tells apart the programs that one process runs in turn with exec. */
    RF_FORMAT(journal.name, "%s-%ld-%.0f", host, (long)getpid(), rf_now_s() * 1e6);
}

/* Zeroed room at the end, or NULL. */
static char *extend(struct buffer *buffer, size_t bytes)
{
    if (buffer->used + bytes > buffer->capacity) {
        const size_t capacity = 2 * (buffer->used + bytes);
        char *larger = realloc(buffer->bytes, capacity);
        if (!larger)
            return NULL;
        buffer->bytes = larger;
        buffer->capacity = capacity;
    }
    buffer->used += bytes;
    return memset(buffer->bytes + buffer->used - bytes, 0, bytes);
}

static bool append(struct buffer *buffer, enum rf_entry_type type, const void *entry,
                   const char *text)
{
    const size_t text_at = sizeof(struct rf_entry_header) + rf_entry_padded(rf_entry_bytes[type]);
    const size_t text_bytes = text ? strlen(text) + 1 : 0;
    const struct rf_entry_header header = {type, (uint32_t)(text_at + rf_entry_padded(text_bytes))};
    char *room = extend(buffer, header.bytes);
    if (!room)
        return false;
    memcpy(room, &header, sizeof header);
    if (entry)
        memcpy(room + sizeof header, entry, rf_entry_bytes[type]);
    if (text)
        memcpy(room + text_at, text, text_bytes);
    return true;
}

void rf_journal_add(enum rf_entry_type type, const void *entry, const char *text)
{
    RF_LOCK_TO_END(&journal.adding);
    if (!journal.has_failed && !append(&journal.added, type, entry, text))
        journal.has_failed = true;
}

bool rf_fits_file_limit(size_t bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

static bool has_reader(void)
{
    if (journal.was_attended && !is_attended())
        return false;
    if (journal.segment < MOST_UNREAD_SEGMENTS)
        return true;
    char path[PATH_MAX];
    RF_FORMAT(path, RF_SEGMENT_PATH, journal.folder, journal.name,
              journal.segment - MOST_UNREAD_SEGMENTS);
    return access(path, F_OK) != 0;
}

/* The file is not kept open, since a program may close and reuse any descriptor. */
static bool write_out(struct buffer *buffer)
{
    char path[PATH_MAX];
    RF_FORMAT(path, RF_SEGMENT_PATH, journal.folder, journal.name, journal.segment);
    const bool ends_segment = journal.segment_bytes + buffer->used >= SEGMENT_BYTES;
    if (ends_segment && !(has_reader() && append(buffer, RF_ENTRY_NEXT_SEGMENT, NULL, NULL)))
        return false;
    if (!rf_fits_file_limit(journal.segment_bytes + buffer->used))
        return false;
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file < 0)
        return false;
    size_t written = 0;
    while (written < buffer->used) {
        const ssize_t count = write(file, buffer->bytes + written, buffer->used - written);
        if (count < 0 && errno != EINTR)
            break;
        written += count > 0 ? (size_t)count : 0;
    }
    journal.segment += ends_segment;
    journal.segment_bytes = ends_segment ? 0 : journal.segment_bytes + written;
    return close(file) == 0 && written == buffer->used;
}

bool rf_journal_flush(void)
{
    RF_LOCK_TO_END(&journal.writing);
    pthread_mutex_lock(&journal.adding);
    const struct buffer emptied = {journal.taken.bytes, 0, journal.taken.capacity};
    journal.taken = journal.added;
    journal.added = emptied;
    const bool is_whole = !journal.has_failed;
    pthread_mutex_unlock(&journal.adding);

    if (is_whole && journal.taken.used > 0 && !write_out(&journal.taken))
        journal.has_failed = true;
    return !journal.has_failed;
}
