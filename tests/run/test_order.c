#include "support/support.h"

SUITE(rank_order);

enum { RANKS = 12 };

/* Each has its own card and speed, roofs with a probe, and a range. */
static void write_ranks(void)
{
    for (int rank = 0; rank < RANKS; rank++)
        write_file(
            text_of("rank%d.json", rank),
            text_of(
                "{\"format\": \"rafter-run\", \"version\": 1, \"source\": \"profile\", "
                "\"devices\": [{\"name\": \"NVIDIA H100 80GB HBM3\", \"uuid\": \"GPU-%d\"}], "
                "\"processes\": [{\"rank\": %d, \"ranks\": 12}], "
                "\"measurements\": [{\"name\": \"l2\", \"device\": 0, \"rung\": \"bandwidth\", "
                "\"level\": \"l2\", \"outcome\": \"measured\", \"rate\": {\"value\": 5.%de12}, "
                "\"kernel\": 1}], "
                "\"kernels\": [{\"name\": \"k\", \"device\": 0, \"process\": 0, \"launches\": 1, "
                "\"seconds\": {\"value\": 1.%d}, \"range_seconds\": {\"step %d\": 1}}, "
                "{\"name\": \"l2\", \"device\": 0, \"launches\": 1}], "
                "\"slices\": [{\"process\": 0, \"device\": 0, \"start_unix_s\": 1, "
                "\"seconds\": 2, \"kernels_s\": 1.%d, \"filtered_s\": 0, \"copies_s\": 0, "
                "\"exposed_communication_s\": 0, \"counting_s\": 0, \"communication_s\": 0}]}",
                rank, rank, rank, rank, rank, rank));
}

Test(rank_order, a_report_is_the_same_whatever_the_order_of_the_files)
{
    write_ranks();
    const json_t *by_number = report_of("rank?.json rank1?.json");
    for (size_t i = 0; i < RANKS; i++) {
        cr_assert_eq(number_in(json_array_get(json_object_get(by_number, "processes"), i), "rank"),
                     (double)i);
        cr_assert_eq(number_in(json_array_get(json_object_get(by_number, "kernels"), i), "rank"),
                     (double)i);
    }
    cr_assert(json_equal(report_of("rank*.json"), by_number));
    cr_assert(json_equal(report_of("$(ls -r rank*.json) --save job.json"), by_number));
    cr_assert(json_equal(report_of("job.json"), by_number));
}

Test(rank_order, so_are_the_ranks_within_one_file)
{
    const json_t *report = report_of(FIXTURES "/scopes.json");
    cr_assert_eq(number_in(first_row(report, "processes"), "rank"), 0);
    cr_assert_eq(number_in(first_row(report, "processes"), "kernels_s"), 4);
    cr_assert_str_eq(text_in(first_row(report, "kernels"), "run"), "rank0 gpu0");
    cr_assert_eq(number_in(first_row(report, "kernels"), "seconds"), 4);
}
