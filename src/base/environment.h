/* The environment of a program that is about to be started. */
#pragma once

/* This process's own, changed by `settings`, which end with NULL: "NAME=VALUE" replaces a variable,
 * and "NAME" removes it. The caller frees the array alone. NULL when memory is exhausted. */
char **rf_environment_with(const char *const *settings);
