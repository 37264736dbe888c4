#include "import/nsys/database.h"

#include <dlfcn.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/safe_dlopen.h"
#include "base/temporary_file.h"
#include "import/nsys/sqlite_calls.h"

enum { MOST_COLUMNS = 24, PAGE_SIZE_OFFSET = 16, LONGEST_LEAP_BITS = 40 };

struct rf_database {
#define MEMBER(result, name, parameters) __typeof__(result parameters) *(name);
    RF_SQLITE_CALLS(MEMBER)
    struct sqlite3 *handle;
    struct sqlite3_stmt *rows; /* its first column is the row's id */
    const char *table;
    int64_t last_id;
    char *text;
    char no_text[1];
    char damage[256];
    bool lacked_memory;
};

static enum rf_status bind_library(struct rf_database *db, struct rf_error *err)
{
    void *library = rf_open_by_name("libsqlite3.so.0", RTLD_NOW); /* and it stays loaded */
    bool is_whole = library != NULL;
#define BIND(result, name, parameters) \
    is_whole = is_whole && (*(void **)&db->name = dlsym(library, "sqlite3_" #name));
    RF_SQLITE_CALLS(BIND)
    if (is_whole)
        return RF_OK;
    return RF_FAIL(err, RF_ERR_SYSTEM,
                   "needs SQLite's library, libsqlite3.so.0, which cannot be loaded; install "
                   "libsqlite3-0 (Debian, Ubuntu) or sqlite-libs (RHEL), or put its folder on "
                   "LD_LIBRARY_PATH");
}

/* A view may run for ever. */
static int deny_views(void *state, int action, const char *subject, const char *detail,
                      const char *schema, const char *view)
{
    (void)state, (void)action, (void)subject, (void)detail, (void)schema;
    return view ? RF_SQLITE_DENY : RF_SQLITE_OK;
}

static bool prepare(struct rf_database *db, const char *query)
{
    db->finalize(db->rows);
    db->lacked_memory |= db->prepare_v2(db->handle, query, -1, &db->rows, NULL) == RF_SQLITE_NOMEM;
    return db->rows != NULL;
}

/* `immutable` forbids locks and journals. */
static enum rf_status open_descriptor(struct rf_database *db, int file, struct rf_error *err)
{
    const int flags = RF_SQLITE_OPEN_READONLY | RF_SQLITE_OPEN_URI | RF_SQLITE_OPEN_NOMUTEX;
    if (db->open_v2(rf_phrase("file:/proc/self/fd/%d?immutable=1", file).text, &db->handle, flags,
                    NULL) != RF_SQLITE_OK)
        return RF_FAIL(err, RF_ERR_INPUT, "SQLite cannot open it: %s", db->errmsg(db->handle));
    return RF_OK;
}

static enum rf_status open_copy(struct rf_database *db, int file, off_t bytes, struct rf_error *err)
{
    char path[PATH_MAX];
    RF_AUTO(rf_input_close) FILE *copy = NULL;
    RF_TRY(rf_temporary_named_file(&copy, path, err));
    enum rf_status status = RF_OK;
    for (off_t at = 0; at < bytes && status == RF_OK;)
        if (sendfile(fileno(copy), file, &at, (size_t)(bytes - at)) <= 0)
            status = RF_FAIL(err, RF_ERR_SYSTEM, "cannot copy it to a temporary file: %s",
                             strerror(errno));
    if (status == RF_OK)
        status = open_descriptor(db, fileno(copy), err);
    unlink(path);
    return status;
}

/* SQLite opens only a file that has a name, and would take the rest of a cut page for zeros. */
static enum rf_status open_whole_pages(struct rf_database *db, int file, struct rf_error *err)
{
    struct stat info;
    unsigned char size[2] = {0};
    if (fstat(file, &info) != 0 || pread(file, size, sizeof size, PAGE_SIZE_OFFSET) < 0)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot read: %s", strerror(errno));
    const off_t page_bytes = size[0] ? size[0] << 8 : 1 << 16;
    if (info.st_size < page_bytes)
        return RF_FAIL(err, RF_ERR_INPUT, "is an SQLite database that is cut before its first row");
    const off_t spare_bytes = info.st_size % page_bytes;
    return info.st_nlink > 0 && spare_bytes == 0
               ? open_descriptor(db, file, err)
               : open_copy(db, file, info.st_size - spare_bytes, err);
}

enum rf_status rf_database_open(FILE *stream, struct rf_database **out, struct rf_error *err)
{
    struct rf_database *db = *out = calloc(1, sizeof *db);
    RF_NEED_MEMORY(db, err);
    RF_TRY(bind_library(db, err));
    RF_TRY(open_whole_pages(db, fileno(stream), err));
    db->set_authorizer(db->handle, deny_views, NULL);
    /* The first lets SQLite open a file that is shorter than its header says. */
    static const char *const settings[] = {"PRAGMA writable_schema=ON", "PRAGMA trusted_schema=OFF",
                                           "PRAGMA cell_size_check=ON"};
    RF_EACH (setting, settings, RF_COUNT(settings))
        if (prepare(db, *setting))
            db->step(db->rows);
    if (!rf_database_scan(db, "sqlite_master", "name"))
        return RF_FAIL(err, RF_ERR_INPUT, "is an SQLite database too damaged to read");
    while (rf_database_next(db)) /* to learn whether tables were lost */
        continue;
    return RF_OK;
}

void rf_database_release(struct rf_database **database)
{
    struct rf_database *db = *database;
    if (db && db->handle) {
        db->finalize(db->rows);
        db->close(db->handle);
    }
    if (db)
        free(db->text);
    free(db);
    *database = NULL;
}

bool rf_database_scan(struct rf_database *db, const char *table, const char *columns)
{
    char words[512];
    const char *names[MOST_COLUMNS];
    bool is_present[MOST_COLUMNS] = {false};
    size_t count = 0;
    RF_COPY(words, columns);
    for (char *rest = words; rest && count < MOST_COLUMNS;)
        names[count++] = strsep(&rest, " ");

    /* This leaves out generated columns, which may cost any amount of time. */
    prepare(db, rf_phrase("PRAGMA table_info(%s)", table).text);
    while (db->rows && db->step(db->rows) == RF_SQLITE_ROW) {
        const int column = rf_name_index(names, count, rf_database_text(db, 0));
        if (column >= 0)
            is_present[column] = true;
    }
    char query[2 * sizeof words] = "SELECT _rowid_";
    for (size_t i = 0; i < count; i++)
        RF_APPEND(query, ",", is_present[i] ? rf_phrase("[%s]", names[i]).text : "NULL");
    RF_APPEND(query, " ", rf_phrase("FROM %s WHERE _rowid_ > ?", table).text);
    db->table = table;
    db->last_id = INT64_MIN;
    return prepare(db, query) && db->bind_int64(db->rows, 1, db->last_id) == RF_SQLITE_OK;
}

/* After a fault it seeks ever further, so it loses at most as many rows again as the fault holds.
 * Ids must rise, so no row comes twice, however the pages are linked. */
bool rf_database_next(struct rf_database *db)
{
    for (int leap = 0; db->rows && leap < LONGEST_LEAP_BITS; leap++) {
        const int outcome = db->step(db->rows);
        if (outcome == RF_SQLITE_ROW && db->column_int64(db->rows, 0) > db->last_id) {
            db->last_id = db->column_int64(db->rows, 0);
            return true;
        }
        db->lacked_memory |= outcome == RF_SQLITE_NOMEM;
        if (outcome == RF_SQLITE_DONE || db->last_id > INT64_MAX / 2)
            break;
        if (!strstr(db->damage, db->table))
            RF_APPEND(db->damage, ", ", db->table);
        db->reset(db->rows);
        db->bind_int64(db->rows, 1, (db->last_id > 0 ? db->last_id : 0) + ((int64_t)1 << leap));
    }
    db->finalize(db->rows);
    db->rows = NULL;
    return false;
}

int64_t rf_database_integer(struct rf_database *db, int column, int64_t fallback)
{
    return db->column_type(db->rows, column + 1) == RF_SQLITE_INTEGER
               ? db->column_int64(db->rows, column + 1)
               : fallback;
}

double rf_database_number(struct rf_database *db, int column)
{
    const int64_t value = rf_database_integer(db, column, -1);
    return value >= 0 ? (double)value : RF_UNKNOWN;
}

char *rf_database_text(struct rf_database *db, int column)
{
    const char *raw = (const char *)db->column_text(db->rows, column + 1);
    free(db->text);
    db->text = raw ? rf_utf8_repair(raw) : NULL;
    db->lacked_memory |= raw && !db->text;
    return db->text ? db->text : db->no_text;
}

const char *rf_database_damage(const struct rf_database *db)
{
    return db->damage;
}

bool rf_database_lacked_memory(const struct rf_database *db)
{
    return db->lacked_memory;
}
