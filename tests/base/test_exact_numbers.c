#include "base/json_writer.h"
#include "support/support.h"

SUITE(exact_numbers);

static void assert_written_as_by_printf(double value)
{
    char found[64] = "";
    char wanted[64];
    FILE *out = fmemopen(found, sizeof found, "w");
    rf_write_exact(out, value);
    fclose(out);
    snprintf(wanted, sizeof wanted, "%.15g", value);
    if (!strchr(wanted, '.'))
        rf_append(wanted, sizeof wanted, "", ".0");
    if (strcmp(found, wanted) != 0)
        cr_assert_fail("%a gave %s, not %s", value, found, wanted);
}

Test(exact_numbers, fractions_have_the_digits_that_printf_gives)
{
    const double edges[] = {
        1e-4, 0.1, 0.5, 99999999999999.97, 12345678901234.25, 12345678901234.75};
    for (size_t i = 0; i < RF_COUNT(edges); i++)
        assert_written_as_by_printf(edges[i]);
    for (int power = -3; power <= 13; power++) {
        assert_written_as_by_printf(nextafter(pow(10, power), 0));
        assert_written_as_by_printf(nextafter(pow(10, power), INFINITY));
    }
    srand48(1);
    for (int i = 0; i < 100000; i++) {
        const double value = pow(10, 18 * drand48() - 4);
        if (value != floor(value))
            assert_written_as_by_printf(value);
    }
}
