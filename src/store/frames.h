/* A chunk's bytes as they lie in the database: compressed, and with a checksum. A frame is one of
 * zstd, or else the letter L, the XXH3 of the rest (big-endian), and a block of LZ4. */
#pragma once

#include "base/error.h"

/* For one thread. Starts zeroed. */
struct frame_codec {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
};

enum frame_effort {
    FRAME_QUICK, /* for bytes that mostly repeat earlier ones */
    FRAME_SMALL, /* for any others, such as text */
};

#define FRAME_BOUND(size) ((size) + (size) / 128 + 1024)

/* `frame` has room for FRAME_BOUND(size). Returns its size, or 0 on failure. */
size_t frame_pack(struct frame_codec *codec, enum frame_effort effort, const uint8_t *bytes,
                  size_t size, uint8_t *frame, struct error *err);
/* Returns the size of the bytes. 0 if the frame is damaged or too large, or else with `err` set. */
size_t frame_unpack(struct frame_codec *codec, const uint8_t *frame, size_t size, uint8_t *bytes,
                    size_t room, struct error *err);
void frame_codec_free(struct frame_codec *codec);
