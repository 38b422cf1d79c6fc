#include "store/frames.h"

#include <lz4.h>
#include <zstd.h>

#include "base/bytes.h"
#include "base/map.h"

enum { LZ4_MARK = 'L', LZ4_SUM_AT = 1, LZ4_BLOCK_AT = 9, LZ4_ACCELERATION = 16 };
enum { ZSTD_DESCRIPTOR_AT = 4, ZSTD_HAS_CHECKSUM = 4 };

static size_t pack_quickly(const uint8_t *bytes, size_t size, uint8_t *frame) {
    size_t packed =
        (size_t)LZ4_compress_fast((const char *)bytes, (char *)frame + LZ4_BLOCK_AT, (int)size,
                                  LZ4_compressBound((int)size), LZ4_ACCELERATION);
    uint64_t sum = AS_BIG_ENDIAN(64, hash_bytes(frame + LZ4_BLOCK_AT, packed));
    frame[0] = LZ4_MARK;
    memcpy(frame + LZ4_SUM_AT, &sum, sizeof sum);
    return LZ4_BLOCK_AT + packed;
}

static ZSTD_CCtx *new_compressor(void) {
    /* A table that fits the first cache: a sixth faster on dumps, and no larger. */
    enum { LEVEL = 1, HASH_BITS = 12, SHORTEST_MATCH = 7 };
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (compressor) {
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, LEVEL);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, HASH_BITS);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, SHORTEST_MATCH);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    }
    return compressor;
}

size_t frame_pack(struct frame_codec *codec, enum frame_effort effort, const uint8_t *bytes,
                  size_t size, uint8_t *frame, struct error *err) {
    if (effort == FRAME_QUICK)
        return pack_quickly(bytes, size, frame);
    if (!codec->compressor && !(codec->compressor = new_compressor()))
        return error_no_memory(err);
    size = ZSTD_compress2(codec->compressor, frame, FRAME_BOUND(size), bytes, size);
    return ZSTD_isError(size) ? error_no_memory(err) : size;
}

static size_t unpack_quickly(const uint8_t *frame, size_t size, uint8_t *bytes, size_t room) {
    const uint8_t *block = frame + LZ4_BLOCK_AT;
    size -= LZ4_BLOCK_AT;
    if (size > FRAME_BOUND(room) || load_u64(frame + LZ4_SUM_AT) != hash_bytes(block, size))
        return 0;
    int count = LZ4_decompress_safe((const char *)block, (char *)bytes, (int)size, (int)room);
    return count < 0 ? 0 : (size_t)count;
}

/* One of zstd that does not promise a checksum is not ours. */
size_t frame_unpack(struct frame_codec *codec, const uint8_t *frame, size_t size, uint8_t *bytes,
                    size_t room, struct error *err) {
    if (size > LZ4_BLOCK_AT && frame[0] == LZ4_MARK)
        return unpack_quickly(frame, size, bytes, room);
    if (size <= ZSTD_DESCRIPTOR_AT || !(frame[ZSTD_DESCRIPTOR_AT] & ZSTD_HAS_CHECKSUM))
        return 0;
    if (!codec->decompressor && !(codec->decompressor = ZSTD_createDCtx()))
        return error_no_memory(err);
    size = ZSTD_decompressDCtx(codec->decompressor, bytes, room, frame, size);
    return ZSTD_isError(size) ? 0 : size;
}

void frame_codec_free(struct frame_codec *codec) {
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    *codec = (struct frame_codec){0};
}
