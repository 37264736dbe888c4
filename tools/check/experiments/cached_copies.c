/* E7, for bytes: what does one pass say of a repeated copy that fits in L2, and of one that does
 * not? */
#include "lab.h"

enum { TILE_BYTES = RF_TILE_VECTORS * RF_VECTOR_BYTES, WARM_UPS = 3, QUARTERS_OF_LARGEST = 32 };

struct copy {
    struct rf_function function;
    struct rf_stream_args args;
    unsigned tiles;
};

static enum rf_status launch_copy(struct lab *lab, void *user)
{
    struct copy *copy = user;
    return rf_function_launch(lab->gpu, &copy->function, copy->tiles, &copy->args, lab->err);
}

/* Source and destination together take so many quarters of L2. */
static unsigned tiles_of(const struct lab *lab, int quarters)
{
    return (unsigned)ceil(lab->gpu->card.device.l2_bytes * quarters / 4 / 2 / TILE_BYTES);
}

enum rf_status cached_copies(struct lab *lab, char **words)
{
    const struct lab_way way = {.set = RF_SURVEY_SET};
    struct copy copy = {0};
    (void)words;
    RF_TRY(lab_open(lab));
    RF_TRY(lab_prove(lab, way));
    const size_t most_bytes = (size_t)tiles_of(lab, QUARTERS_OF_LARGEST) * TILE_BYTES;
    RF_TRY(lab_random_floats(lab, most_bytes, &copy.args.a));
    RF_TRY(rf_buffers_add(&lab->buffers, most_bytes, &copy.args.dst, lab->err));
    RF_TRY(lab_zeros(lab, sizeof(struct rf_clock_sums), &copy.args.clock));
    RF_TRY(rf_function_load(lab->gpu, "stream", "dram_copy", &copy.function, lab->err));
    for (int quarters = 1; quarters <= QUARTERS_OF_LARGEST; quarters *= 2) {
        struct lab_count count;
        copy.tiles = tiles_of(lab, quarters);
        for (int i = 0; i < WARM_UPS; i++)
            RF_TRY(launch_copy(lab, &copy));
        RF_TRY(lab_count(lab, way, launch_copy, &copy, &count));
        lab_print(json_pack("{s:f, s:f, s:o, s:o*}", "times_l2", quarters / 4.0, "known_bytes",
                            2.0 * copy.tiles * TILE_BYTES, "counters",
                            lab_counters(lab, count.values), "failure",
                            lab_text(count.failure.message)));
    }
    return RF_OK;
}
