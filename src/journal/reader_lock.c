#include "journal/reader_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include "journal/format.h"

static int open_settings(const char *folder)
{
    char path[PATH_MAX];
    RF_FORMAT(path, "%s/%s", folder, RF_SETTINGS_FILE);
    return open(path, O_RDONLY | O_CLOEXEC);
}

int rf_journal_attend(const char *folder)
{
    const int file = open_settings(folder);
    if (file >= 0)
        fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    return file;
}

bool rf_journal_is_attended(const char *folder)
{
    const int file = open_settings(folder);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK};
    const bool is_locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return is_locked;
}
