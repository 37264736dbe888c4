#include "support/support.h"
#include "text/numbers.h"

SUITE(number);

Test(number, reads_every_locale)
{
    const struct {
        const char *text;
        double value;
        enum rf_mark doubt;
    } cases[] = {
        {"5,443,677,824.00", 5443677824, RF_MARK_NONE},
        {"84.929.216.512", 84929216512, RF_MARK_NONE},
        {"1.234,5", 1234.5, RF_MARK_NONE},
        {"123 340 090,25", 123340090.25, RF_MARK_NONE},
        {"1\u202F024", 1024, RF_MARK_NONE},
        {"1'024.5", 1024.5, RF_MARK_NONE},
        {"6,59,062", 659062, RF_MARK_NONE},
        {"146.930112", 146.930112, RF_MARK_NONE},
        {"0,125", 0.125, RF_MARK_NONE},
        {"1234.567", 1234.567, RF_MARK_NONE},
        {"6.711E+11", 6.711e11, RF_MARK_NONE},
        {"6,711e-2", 0.06711, RF_MARK_NONE},
        {"65.536", 65536, RF_MARK_POINT},
        {"6,144", 6144, RF_MARK_COMMA},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        struct rf_number number;
        cr_assert(rf_number_parse(cases[i].text, 0, &number, &(struct rf_notation){0}), "%s",
                  cases[i].text);
        cr_assert(number.value == cases[i].value && number.doubt == cases[i].doubt, "%s gave %g",
                  cases[i].text, number.value);
    }
}

Test(number, refuses_what_is_no_count)
{
    const char *const wrong[] = {"-5",    "1,2,3", "12 34", "1.2.3,4", "1e",
                                 "1e999", "0x10",  "12abc", ".",       "1,000.000,5"};
    struct rf_number number;
    for (size_t i = 0; i < RF_COUNT(wrong); i++)
        cr_assert(!rf_number_parse(wrong[i], 0, &number, &(struct rf_notation){0}), "%s", wrong[i]);
    cr_assert(rf_number_parse("n/a", 0, &number, &(struct rf_notation){0}) &&
              !rf_is_known(number.value));
}
