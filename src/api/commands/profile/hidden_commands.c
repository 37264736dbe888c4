/* The processes for which profile starts the rafter program again. Help does not list them. */

#include "api/request.h"
#include "profile/signal_relay.h"

#define HELPER(option, function)                                                                   \
    {                                                                                              \
        .about = {option, .uses_a_card = true, .runs_a_command = true}, .most_operands = SIZE_MAX, \
        .fewest_operands = 1, .needs = "an operand", .run = (function)                             \
    }

static enum rf_status witness(struct rf_request *request, struct rf_error *err)
{
    (void)err;
    rf_signal_witness_serve((pid_t)strtol(request->operands.items[0], NULL, 10));
    return RF_OK;
}

const struct rf_command rf_witness_command = HELPER(RF_SIGNAL_WITNESS_OPTION, witness);

#if __has_include("gpu/counting_trial.h") /* a build with CUDA */
#include "gpu/counting_trial.h"

static enum rf_status try_counting(struct rf_request *request, struct rf_error *err)
{
    return rf_trial_run(request->operands.items[0], err);
}

const struct rf_command rf_trial_command = HELPER(RF_TRIAL_OPTION, try_counting);
#else
const struct rf_command rf_trial_command = {.about.name = ""};
#endif
