/* The profiled command. It shares our standard streams, terminal and process group. */
#pragma once

#include "profile/signal_relay.h"

enum { RF_MOST_INHERITED_CHILDREN = 64 };

/* Processes that the command started and did not wait for. */
struct rf_orphans {
    /* A shell that turned into rafter leaves it its own children, such as a `tee`. */
    struct rf_named_pid {
        pid_t pid;
        char name[32];
    } inherited[RF_MOST_INHERITED_CHILDREN];
    size_t inherited_count;
};

/* From now on they become our children, and so must be reaped. */
void rf_orphans_adopt(struct rf_orphans *orphans);

/* Once the command has been reaped: the names of those that still run, or "". */
struct rf_phrase rf_orphans_running(const struct rf_orphans *orphans);

struct rf_child {
    pid_t pid;       /* 0 unless it is running */
    int exit_status; /* as a shell gives it: 128 plus a fatal signal, 127 if it was not found */
    int fatal_signal;
    struct rf_relay relay;
    struct rf_orphans orphans;
};

/* `settings` are NAME=VALUE, and replace what the environment has. From now on, signals that are
 * sent to this process alone go to the child. One child at a time. */
enum rf_status rf_child_start(struct rf_child *child, const char *const *command,
                              const char *const *settings, struct rf_error *err);

/* Waits no longer than `patience_s`, which may be infinite. */
bool rf_child_has_ended(struct rf_child *child, double patience_s);
