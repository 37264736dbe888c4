/* Commands, their options, and what they share. */
#ifndef RF_API_COMMAND_H
#define RF_API_COMMAND_H

#include "render/render.h"

struct rf_option {
    const char *name;  /* NULL ends a list */
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
};

/* How a command that rafter ran has ended, which rafter then does too. */
struct rf_ending {
    int exit_status;
    bool was_interrupted; /* a shell stops its script only if its child dies of SIGINT */
};

struct rf_arguments {
    struct rf_given {
        const char *option; /* NULL for an operand */
        const char *value;
    } * given;
    size_t count;
    const struct rf_command *command;
    double began_unix_s;
    struct rf_ending *ending;
};

struct rf_command {
    const char *name;
    const char *operands;
    size_t most_operands;
    const char *summary;
    const char *example;
    const struct rf_option *options;
    const struct rf_option *shared_options[2]; /* further lists; each may be NULL */
    const struct rf_renderer *own_format;      /* beyond those of every command; may be NULL */
    enum rf_status (*run)(const struct rf_arguments *arguments, struct rf_error *err);
    const struct rf_command *const
        *kinds;          /* subcommands, which a NULL ends; then it has no `run` */
    bool runs_a_command; /* so its first operand ends its options */
};

extern const struct rf_command rf_bench_command, rf_profile_command, rf_report_command,
    rf_diff_command, rf_claims_command, rf_model_command, rf_fleet_command, rf_devices_command,
    rf_doctor_command;

/* The caller frees out->given, after a failure too. */
enum rf_status rf_arguments_parse(const struct rf_command *command, int argc, char **argv,
                                  struct rf_arguments *out, struct rf_error *err);

/* Its own options, then the shared and the common ones; NULL past the last. */
const struct rf_option *rf_command_option(const struct rf_command *command, size_t index);

/* A kind's full name is its command's, a space, and this. */
const char *rf_kind_name(const struct rf_command *kind);

void rf_command_help(const struct rf_command *command, FILE *out);

/* Occurrence `n` of an option, or with NULL of an operand; NULL if there are fewer. */
const char *rf_argument_nth(const struct rf_arguments *arguments, const char *option, size_t n);

/* An option's last value, "" for a switch, or NULL. */
const char *rf_argument(const struct rf_arguments *arguments, const char *option);

/* Each leaves *out alone if the option was not given. */
enum rf_status rf_argument_integer(const struct rf_arguments *arguments, const char *option,
                                   long long least, long long most, long long *out,
                                   struct rf_error *err);
/* `text` may be NULL, and where the range is large may end in k, M, B or T. `what` names it in an
 * error. */
struct rf_interval {
    double least;
    double most;
    bool is_whole;
};
enum rf_status rf_text_number(const char *what, const char *text, struct rf_interval range,
                              double *out, struct rf_error *err);
enum rf_status rf_argument_number(const struct rf_arguments *arguments, const char *option,
                                  struct rf_interval range, double *out, struct rf_error *err);
enum rf_status rf_argument_seconds(const struct rf_arguments *arguments, const char *option,
                                   bool allows_zero, double *out, struct rf_error *err);
enum rf_status rf_argument_choice(const struct rf_arguments *arguments, const char *option,
                                  const char *const *names, size_t count, int *out,
                                  struct rf_error *err);

#endif
