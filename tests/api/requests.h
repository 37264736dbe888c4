/* Requests written as command lines, so that a test can give the same one to the program. */
#ifndef TEST_API_REQUESTS_H
#define TEST_API_REQUESTS_H

#include "rafter/request.h"
#include "support/support.h"

struct asked {
    const char *command;
    const char *words; /* operands, --switch and --option=VALUE, between single spaces */
};

/* One of every command that needs no card. A NULL command ends them. */
extern const struct asked every_request[];

/* These two assert nothing, so threads may call them. The caller frees what they return. */
struct rf_request *run_request(struct asked asked, enum rf_status *status, struct rf_error *err);
char *written(const struct rf_request *request, const char *format);

#endif
