/* Scans the tables of an SQLite file that anybody may have made, and that may be cut or damaged.
 * Nothing is written to it or beside it. */
#pragma once

#include "base/arena.h"

struct rf_database;

/* Opens the system's SQLite library too. The stream may be closed and its file deleted after this.
 * The caller releases *out, after a failure too. */
enum rf_status rf_database_open(FILE *stream, struct rf_database **out, struct rf_error *err);
void rf_database_release(struct rf_database **database);

/* Starts on a table's rows, and leaves any earlier scan. `columns` is like "start end", and numbers
 * them from 0. One that the table lacks is null. False if there is no such table, which then has no
 * rows. */
bool rf_database_scan(struct rf_database *database, const char *table, const char *columns);

/* False after the last row. It steps over what is damaged. */
bool rf_database_next(struct rf_database *database);

/* Of the current row. `fallback` for a cell that is no whole number; unknown if negative too. */
int64_t rf_database_integer(struct rf_database *database, int column, int64_t fallback);
double rf_database_number(struct rf_database *database, int column);

/* UTF-8, and "" for null. The caller may change it, and it lasts until the next call of this. */
char *rf_database_text(struct rf_database *database, int column);

/* The tables in which something was stepped over so far, as a list; or "". */
const char *rf_database_damage(const struct rf_database *database);

bool rf_database_lacked_memory(const struct rf_database *database);
