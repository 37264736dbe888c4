#include "base/compression.h"

#include <zlib.h>
#include <zstd.h>

#include "base/signatures.h"

enum { MOST_LAYERS = 4, ONLY_GZIP = 16 };

struct inflater {
    z_stream gzip;
    ZSTD_DCtx *zstd;
    bool is_midway; /* through a member or a frame, of which a file may have several */
};

static enum rf_status inflate_gzip(void *state, struct rf_chunk *chunk, struct rf_error *err)
{
    struct inflater *inflater = state;
    z_stream *z = &inflater->gzip;
    for (; !inflater->is_midway && chunk->in_bytes > 0 && !*chunk->in; chunk->in++)
        chunk->in_bytes--; /* padding, which gzip itself passes over too */
    z->next_in = (Bytef *)chunk->in;
    z->avail_in = (uInt)chunk->in_bytes;
    z->next_out = (Bytef *)chunk->out;
    z->avail_out = (uInt)chunk->room;
    const int outcome = inflate(z, Z_NO_FLUSH);
    chunk->in_bytes = z->avail_in;
    chunk->room = z->avail_out;
    if (outcome == Z_DATA_ERROR)
        return RF_FAIL(err, RF_ERR_INPUT, "is damaged gzip (%s); copy the file again", z->msg);
    if (outcome == Z_STREAM_END)
        inflateReset(z);
    inflater->is_midway = z->total_in > 0;
    return outcome == Z_MEM_ERROR ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

static enum rf_status inflate_zstd(void *state, struct rf_chunk *chunk, struct rf_error *err)
{
    struct inflater *inflater = state;
    ZSTD_inBuffer in = {chunk->in, chunk->in_bytes, 0};
    ZSTD_outBuffer out = {chunk->out, chunk->room, 0};
    const size_t wanted = ZSTD_decompressStream(inflater->zstd, &out, &in);
    chunk->in_bytes -= in.pos;
    chunk->room -= out.pos;
    if (in.pos + out.pos > 0)
        inflater->is_midway = wanted > 0;
    if (!ZSTD_isError(wanted))
        return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT,
                   "cannot be read as zstd (%s); copy the file again, or decompress it with `zstd`",
                   ZSTD_getErrorName(wanted));
}

static const struct compression {
    struct rf_signature signature;
    const char *name;
    rf_converter *inflate;
} compressions[] = {
    {{RF_MAGIC(0, "\x1F\x8B")}, "gzip", inflate_gzip},
    {{RF_MAGIC(0, "\x28\xB5\x2F\xFD")}, "zstd", inflate_zstd},
    {{RF_MAGIC(1, "\x2A\x4D\x18")}, "zstd", inflate_zstd}, /* a skippable frame, as pzstd writes */
};

static const struct compression *compression_of(FILE *stream)
{
    const struct rf_head head = rf_head_of(stream);
    for (size_t i = 0; i < RF_COUNT(compressions); i++)
        if (rf_head_has(&head, compressions[i].signature))
            return &compressions[i];
    return NULL;
}

static enum rf_status undo(const struct compression *how, FILE **stream, struct rf_error *err)
{
    struct inflater inflater = {.zstd = ZSTD_createDCtx()};
    const enum rf_status status =
        inflater.zstd && inflateInit2(&inflater.gzip, ONLY_GZIP + MAX_WBITS) == Z_OK
            ? rf_temporary_copy(stream, how->inflate, &inflater, RF_INFLATED_BYTES, err)
            : RF_FAIL_NO_MEMORY(err);
    inflateEnd(&inflater.gzip);
    ZSTD_freeDCtx(inflater.zstd);
    if (status == RF_OK && inflater.is_midway)
        return RF_FAIL(err, RF_ERR_INPUT, "is %s that is cut short; copy the file again",
                       how->name);
    return status;
}

/* A download or a script may compress again what was compressed. */
enum rf_status rf_decompress(FILE **stream, struct rf_error *err)
{
    int layers = 0;
    for (const struct compression *how; (how = compression_of(*stream)); layers++) {
        if (layers == MOST_LAYERS)
            return RF_FAIL(err, RF_ERR_INPUT, "is compressed more than %d times over", layers);
        RF_TRY(undo(how, stream, err));
    }
    return RF_OK;
}
