/* Takes out of runs what tells whose machine it was: hosts, serials, UUIDs, folders.
 *
 * A host or a card gets an alias, so that it is still told from the others. An alias is a hash
 * under a key that only this machine has, until it next starts, so a guess cannot be checked
 * against it. */
#pragma once

#include "run/run.h"

/* "node1.example.org" keeps one dot, so that its alias begins with that of "node1". */
struct rf_phrase rf_host_alias(const char *host);

/* It keeps the extension. */
struct rf_phrase rf_file_alias(const char *path);

/* Whether the text has one of the run's hosts, serials or UUIDs in it. */
bool rf_text_identifies(const char *text, const struct rf_run *run);

void rf_device_redact(struct rf_device *device);
void rf_run_redact(struct rf_run *run);

/* Drops the folders of the paths in a text. */
void rf_folders_drop(char *text);
