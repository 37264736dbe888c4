/* Which of a GEMM's shapes get a row in the run. */
#include "bench/gemm/contest.h"
#include "support/support.h"

SUITE(contest);

Test(contest, a_failure_hides_only_later_ones_of_its_own_code)
{
    const struct {
        enum rf_status status;
        enum rf_failure code;
        bool is_kept;
    } shapes[] = {
        {RF_ERR_CHECK, RF_FAILURE_IMPOSSIBLE_RATE, true},
        {RF_ERR_CHECK, RF_FAILURE_TF32_ONLY, true},
        {RF_ERR_CHECK, RF_FAILURE_WRONG_RESULT, true},
        {RF_ERR_CHECK, RF_FAILURE_WRONG_RESULT, false},
        {RF_ERR_GPU, RF_FAILURE_BUSY, true},
        {RF_ERR_GPU, RF_FAILURE_HANG, true},
        {RF_ERR_GPU, RF_FAILURE_OTHER, true},
        {RF_ERR_GPU, RF_FAILURE_HANG, false},
        {RF_ERR_UNAVAILABLE, RF_FAILURE_OTHER, true},
        {RF_ERR_UNAVAILABLE, RF_FAILURE_BUSY, false}, /* a skipped row has no code */
    };
    static struct rf_attempt attempts[RF_COUNT(shapes)];
    for (size_t i = 0; i < RF_COUNT(shapes); i++)
        attempts[i] = (struct rf_attempt){
            .job = {.position = i, .role = i == 0 ? RF_ROLE_FIRST_SHAPE : RF_ROLE_OTHER_SHAPE},
            .was_made = true,
            .reply = {.status = shapes[i].status, .err = {.failure_code = shapes[i].code}}};
    const struct rf_schedule schedule = {.attempts = attempts, .count = RF_COUNT(attempts)};
    for (size_t i = 0; i < RF_COUNT(shapes); i++)
        cr_assert_eq(rf_attempt_is_kept(&schedule, i), shapes[i].is_kept, "shape %zu", i);
}
