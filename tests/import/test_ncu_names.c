#include "import/load.h"
#include "support/ncu_encoder.h"

SUITE(ncu_names);

enum { MOST_NAMES = 4 };

struct naming {
    const char *in_report;
    const char *shown;
    const char *given;
};

static void expect_names(const struct naming namings[MOST_NAMES])
{
    struct bytes file = ncu_file_header(7);
    size_t count = 0;
    for (; count < MOST_NAMES && namings[count].in_report; count++) {
        const struct naming *naming = &namings[count];
        const struct bytes launch = JOIN(launch_fields(naming->in_report, 1, 1),
                                         text_field(31, naming->given ? naming->given : ""));
        file = JOIN(file, ncu_block(whole_field(2, 1), counted_bytes(launch)));
    }
    write_bytes("r.ncu-rep", file);
    struct rf_error error;
    RF_AUTO(rf_run_release) struct rf_run *run = NULL;
    cr_assert_eq(rf_run_load("r.ncu-rep", &run, &error), RF_OK, "%s", error.message);
    cr_assert_eq(run->kernel_count, count);
    for (size_t i = 0; i < count; i++)
        cr_expect_str_eq(run->kernels[i].name, namings[i].shown);
}

/* Each row is one report, and its names are what ncu 2026.1 exported. */
Test(ncu_names, are_shortened_as_ncu_does)
{
    static const struct naming reports[][MOST_NAMES] = {
        {{"void a::k<a::T>(int)", .shown = "void k<T>(int)"},
         {"void a::k<a::T>(int)", .shown = "void k<T>(int)"}},
        {{"void a::<unnamed>::b::k<a::T<int>::P, a::T::Q>(T1::Params)",
          .shown = "void unnamed>::k<T<int>::P, Q>(Params)"}},
        {{"a::k(int)", .shown = "a::k(int)"}, {"k(int)", .shown = "k(int)"}},
        {{"void a::k<(b::E)1>()", .shown = "void k<1>()"},
         {"void a::b::k2()", .shown = "void k2()"}},
        {{"void k<(int)1, (bool)0, (unsigned long)5, (int)-3, (x<(int)3>::E)4>(void (*)(int))",
          .shown = "void k<1, 0, 5, (int)-3, (x<3>::E)4>(void (*)(int))"}},
        {{"a::b::k<(int)1>()", "x::y::z<(int)1>", .given = "x::y::z<(int)1>"},
         {"a::b::j()", .shown = "a::j()"},
         {"b::c::j()", .shown = "c::j()"}},
    };
    RF_EACH (report, reports, RF_COUNT(reports))
        expect_names(*report);
}

Test(ncu_names, two_kernels_never_get_one_name)
{
    expect_names((struct naming[MOST_NAMES]){
        {"k<(int)1>()", .shown = "k<(int)1>()"},
        {"k<(long)1>()", .shown = "k<(long)1>()"},
        {"k<(long)2>()", .shown = "k<2>()"},
    });
}
