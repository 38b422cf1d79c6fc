#include <inttypes.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "parse/input/codec.h"

struct zstd {
    ZSTD_DCtx *context;
    struct reader *compressed;
    bool between_frames;
};

/* pzstd starts with a frame that is to be skipped. */
static bool zstd_is_next(struct reader *reader) {
    if (!reader_need(reader, 4))
        return false;
    const uint8_t *at = reader->pos;
    uint32_t magic = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static void zstd_close(void *state) {
    struct zstd *zstd = state;
    if (zstd)
        ZSTD_freeDCtx(zstd->context);
    free(zstd);
}

static void *zstd_open(struct reader *compressed, struct error *err) {
    struct zstd *zstd = allocate(sizeof *zstd, err);
    if (!zstd)
        return NULL;
    *zstd = (struct zstd){ZSTD_createDCtx(), compressed};
    if (!zstd->context) {
        zstd_close(zstd);
        error_no_memory(err);
        return NULL;
    }
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return zstd;
}

static bool decompress_some(struct zstd *zstd, ZSTD_outBuffer *out, struct error *err) {
    struct reader *compressed = zstd->compressed;
    reader_need(compressed, 1); /* with no input left, zstd may still hold output */
    /* A call that fails gives nothing, so short steps lose less before damage. */
    ZSTD_inBuffer in = {compressed->pos, min_u64(reader_available(compressed), 16 << 10), 0};
    size_t before = out->pos, status = ZSTD_decompressStream(zstd->context, out, &in);
    compressed->pos += in.pos;
    zstd->between_frames = status == 0;
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return error_no_memory(err);
    if (ZSTD_isError(status))
        return error_set(err, ERROR_DAMAGED,
                         "the zstd data is corrupt at or before offset %" PRIu64 " (%s)",
                         reader_offset(compressed) + in.size - in.pos, ZSTD_getErrorName(status));
    return in.size || out->pos > before || zstd->between_frames ||
           error_set(err, ERROR_DAMAGED, "the zstd data is cut short at offset %" PRIu64,
                     reader_offset(compressed));
}

static size_t zstd_read(void *source, uint8_t *into, size_t room, struct error *err) {
    struct zstd *zstd = source;
    ZSTD_outBuffer out = {.size = room};
    out.dst = into;
    while (out.pos < room &&
           (!zstd->between_frames || codec_find_part(&zstd_codec, zstd->compressed)) &&
           decompress_some(zstd, &out, err)) {
    }
    return out.pos;
}

const struct codec zstd_codec = {zstd_is_next, zstd_open, zstd_read, zstd_close};
