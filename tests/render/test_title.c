#include "support/support.h"

SUITE(title);

#define OWN FIXTURES "/own.csv"
#define TITLE " --gpu h100-sxm --redact --title \"$(printf 'A/b <i>*%%%%s*</i>\\033\\n& c')\""

Test(title, heads_every_format_and_stays_text)
{
    const char *const cases[][2] = {
        {"table", "A/b <i>*%s*</i>??& c\n"},
        {"md", "# A/b \\<i\\>\\*%s\\*\\</i\\>  \\& c\n"},
        {"html", "<h1>A/b &#60;i&#62;*%s*&#60;/i&#62;  &#38; c</h1>"},
        {"svg", ">A/b &#60;i&#62;*%s*&#60;/i&#62;  &#38; c</text>"},
        {"json", "\"title\": \"A/b <i>*%s*</i>\\u001"},
    };
    const char *const commands[] = {"report " OWN, "diff " OWN " " OWN};
    RF_EACH (command, commands, RF_COUNT(commands)) {
        RF_EACH (c, cases, RF_COUNT(cases)) {
            const struct ran ran = shell(RAFTER " %s --format %s" TITLE, *command, (*c)[0]);
            assert_exit(ran, 0);
            assert_contains(ran.out, (*c)[1]);
        }
    }
}

Test(title, leaves_csv_a_plain_table)
{
    const struct ran ran = shell(RAFTER " report " OWN " --format csv --title Nightly");
    cr_assert_str_eq(ran.out, shell(RAFTER " report " OWN " --format csv").out);
    assert_contains(ran.err, "title: Nightly");
}
