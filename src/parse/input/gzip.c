#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>

#include "parse/input/codec.h"

enum { GZIP_WINDOW_BITS = 15 + 16 }; /* the 16 asks for the gzip wrapper and its checks */

struct gzip {
    z_stream stream;
    struct reader *compressed;
    uint64_t member_offset;
    bool between_members;
};

static bool gzip_is_next(struct reader *reader) {
    return reader_need(reader, 2) && reader->pos[0] == 0x1F && reader->pos[1] == 0x8B;
}

static void *gzip_open(struct reader *compressed, struct error *err) {
    struct gzip *gzip = allocate(sizeof *gzip, err);
    if (!gzip)
        return NULL;
    gzip->compressed = compressed;
    if (inflateInit2(&gzip->stream, GZIP_WINDOW_BITS) == Z_OK)
        return gzip;
    free(gzip);
    error_no_memory(err);
    return NULL;
}

/* False at the end of the file. */
static bool start_member(struct gzip *gzip) {
    struct reader *compressed = gzip->compressed;
    if (!codec_find_part(&gzip_codec, compressed))
        return false;
    gzip->between_members = false;
    gzip->member_offset = reader_offset(compressed);
    inflateReset(&gzip->stream);
    return true;
}

static bool inflate_some(struct gzip *gzip, struct error *err) {
    struct reader *compressed = gzip->compressed;
    z_stream *stream = &gzip->stream;
    reader_need(compressed, 1); /* with no input left, zlib may still hold output */
    stream->next_in = compressed->pos;
    stream->avail_in = (uInt)reader_available(compressed);
    int status = inflate(stream, Z_NO_FLUSH);
    compressed->pos = stream->next_in;
    gzip->between_members = status == Z_STREAM_END;
    if (status == Z_OK || status == Z_STREAM_END)
        return true;
    if (status == Z_MEM_ERROR)
        return error_no_memory(err);
    if (status == Z_BUF_ERROR)
        return error_set(err, ERROR_DAMAGED, "the gzip data is cut short at offset %" PRIu64,
                         reader_offset(compressed));
    return error_set(err, ERROR_DAMAGED,
                     "the gzip data is corrupt between offsets %" PRIu64 " and %" PRIu64 " (%s)",
                     gzip->member_offset, reader_offset(compressed),
                     stream->msg ? stream->msg : zError(status));
}

static size_t gzip_read(void *source, uint8_t *into, size_t room, struct error *err) {
    struct gzip *gzip = source;
    gzip->stream.next_out = into;
    gzip->stream.avail_out = (uInt)room;
    while (gzip->stream.avail_out && (!gzip->between_members || start_member(gzip)) &&
           inflate_some(gzip, err)) {
    }
    return room - gzip->stream.avail_out;
}

static void gzip_close(void *state) {
    struct gzip *gzip = state;
    if (gzip)
        inflateEnd(&gzip->stream);
    free(gzip);
}

const struct codec gzip_codec = {gzip_is_next, gzip_open, gzip_read, gzip_close};
