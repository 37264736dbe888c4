#include "profile/child.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The file begins "PID (NAME) STATE PARENT". */
static bool read_if_child(const char *entry, struct rf_named_pid *out)
{
    char line[128] = "";
    out->pid = (pid_t)strtol(entry, NULL, 10);
    FILE *file = out->pid > 0 ? fopen(rf_phrase("/proc/%s/stat", entry).text, "re") : NULL;
    if (!file)
        return false;
    const bool was_read = fread(line, 1, sizeof line - 1, file) > 0;
    fclose(file);
    const char *start = strchr(line, '(');
    const char *end = strrchr(line, ')');
    if (!was_read || !start || !end || strlen(end) < 4)
        return false;
    RF_FORMAT(out->name, "%.*s", (int)(end - start - 1), start + 1);
    return strtol(end + 3, NULL, 10) == getpid();
}

static size_t list_children(struct rf_named_pid *out, size_t room)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    DIR *listing = ended == 0 ? opendir("/proc") : NULL;
    size_t count = 0;
    for (const struct dirent *entry; listing && count < room && (entry = readdir(listing));)
        count += read_if_child(entry->d_name, &out[count]);
    if (listing)
        closedir(listing);
    return count;
}

void rf_orphans_adopt(struct rf_orphans *orphans)
{
    orphans->inherited_count = list_children(orphans->inherited, RF_COUNT(orphans->inherited));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_inherited(const struct rf_orphans *orphans, pid_t pid)
{
    RF_EACH (child, orphans->inherited, orphans->inherited_count)
        if (child->pid == pid)
            return true;
    return false;
}

struct rf_phrase rf_orphans_running(const struct rf_orphans *orphans)
{
    const size_t most_named = 4;
    struct rf_named_pid children[2 * RF_MOST_INHERITED_CHILDREN];
    struct rf_phrase names = {""};
    const size_t count = list_children(children, RF_COUNT(children));
    for (size_t i = 0, named = 0; i < count && named <= most_named; i++)
        if (!is_inherited(orphans, children[i].pid))
            RF_APPEND(names.text, ", ", named++ < most_named ? children[i].name : "and more");
    return names;
}
