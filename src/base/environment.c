#include "base/environment.h"

#include <unistd.h>

#include "base/base.h"

static bool is_named(const char *variable, const char *const *settings)
{
    for (; *settings; settings++) {
        const size_t length = strcspn(*settings, "=");
        if (strncmp(variable, *settings, length) == 0 && variable[length] == '=')
            return true;
    }
    return false;
}

char **rf_environment_with(const char *const *settings)
{
    size_t room = 1;
    for (size_t i = 0; environ && environ[i]; i++)
        room++;
    for (size_t i = 0; settings[i]; i++)
        room++;
    char **merged = calloc(room, sizeof *merged);
    size_t count = 0;
    for (size_t i = 0; merged && environ && environ[i]; i++)
        if (!is_named(environ[i], settings))
            merged[count++] = environ[i];
    for (; merged && *settings; settings++)
        if (strchr(*settings, '='))
            merged[count++] = (char *)*settings;
    return merged;
}
