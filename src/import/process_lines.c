#include "import/process_lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A spreadsheet pads the line with empty cells, and may quote it. */
static int unpadded_length(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && strchr(",;\t\" ", text[length - 1]))
        length--;
    return (int)length;
}

static void set_process(struct rf_process_lines *process, const char *pid, const char *command,
                        int length)
{
    RF_COPY(process->pid, pid);
    /* Half a command would be a wrong one. */
    RF_FORMAT(process->command, "%.*s",
              length > 0 && length < (int)sizeof process->command ? length : 0, command);
}

static void read_process(struct rf_process_lines *process, const char *line)
{
    char pid[sizeof process->pid];
    int end = 0;
    if (sscanf(line, "==%20[0-9]== Profiling application: %n", pid, &end) == 1 && end > 0) {
        set_process(process, pid, line + end, unpadded_length(line + end));
    } else if (sscanf(line, "==PROF== Connected to process %20[0-9] (%n", pid, &end) == 1 &&
               end > 0) {
        set_process(process, pid, line + end, unpadded_length(line + end) - 1);
    } else if (sscanf(line, "[%20[0-9]] %n", pid, &end) == 1 && end > 0 && strchr(line, '@')) {
        const char *host = strrchr(line, '@') + 1;
        if (strcmp(pid, process->pid) != 0)
            set_process(process, pid, line + end, (int)(host - 1 - line) - end);
        RF_FORMAT(process->host, "%.*s", unpadded_length(host), host);
    }
}

enum rf_status rf_process_lines_read(struct rf_process_lines *process, const char *line,
                                     struct rf_error *err)
{
    line += strspn(line, " \t");
    if (!*line)
        return RF_OK;
    read_process(process, line + (*line == '"'));
    free(process->previous_line);
    process->previous_line = strdup(line);
    return process->previous_line ? RF_OK : RF_FAIL_NO_MEMORY(err);
}
