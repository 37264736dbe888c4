/* A command is a row: its options, the struct that they fill, and the function that runs it. */
#pragma once

#include "api/options/option.h"

struct rf_command {
    struct rf_command_info about;
    size_t most_operands;
    size_t fewest_operands;
    const char *needs;                  /* what is missing with fewer */
    struct rf_option operand;           /* only what says how one is completed */
    const struct rf_option *options[3]; /* lists, which those of every command follow */
    bool has_gauges;
    const void *kind; /* tells apart the commands that share a `run` */

    size_t own_bytes; /* of the request's `own` */
    enum rf_status (*run)(struct rf_request *request, struct rf_error *err);
    void (*release)(void *own); /* at the end, even if `run` never began; may be NULL */
};

extern const struct rf_command rf_bench_command, rf_profile_command, rf_report_command,
    rf_diff_command, rf_claims_command, rf_model_command, rf_model_gemm, rf_model_attention,
    rf_model_conv, rf_model_stream, rf_model_llm, rf_model_train, rf_fleet_command,
    rf_devices_command, rf_doctor_command, rf_witness_command, rf_trial_command;

enum rf_status rf_command_find(const char *name, const struct rf_command **out,
                               struct rf_error *err);

/* NULL past the last. */
const struct rf_option *rf_command_option(const struct rf_command *command, size_t index);

enum rf_status rf_option_find(const struct rf_command *command, const char *name,
                              const struct rf_option **out, struct rf_error *err);
