/* What scripts read (CSV, JSON and exit statuses) is as it was recorded in tests/recorded. */
#include "support/support.h"

SUITE(recorded);

Test(recorded, every_command_answers_as_it_did)
{
    const struct ran ran = shell("%s/tests/recorded/compare --rafter %s", SOURCE_DIR, RAFTER);
    cr_assert_eq(ran.status, 0,
                 "%.4000s%.2000s\n`tests/recorded/compare --against EARLIER_RAFTER` shows what a "
                 "digest hides. If the change is meant, run `tests/recorded/compare --record`.",
                 ran.out, ran.err);
}
