#include <inttypes.h>
#include <isa-l/igzip_lib.h>

#include "parse/input/codec.h"

enum gzip_part { BETWEEN_MEMBERS, IN_HEADER, IN_DATA };

struct gzip {
    struct inflate_state stream;
    struct isal_gzip_header header;
    struct reader *compressed;
    uint64_t member_offset;
    enum gzip_part part;
};

static bool gzip_is_next(struct reader *reader) {
    return reader_need(reader, 2) && reader->pos[0] == 0x1F && reader->pos[1] == 0x8B;
}

static void *gzip_open(struct reader *compressed, struct error *err) {
    struct gzip *gzip = allocate(sizeof *gzip, err);
    if (gzip) {
        gzip->compressed = compressed;
        isal_inflate_init(&gzip->stream);
    }
    return gzip;
}

/* False at the end of the file. */
static bool start_member(struct gzip *gzip) {
    struct reader *compressed = gzip->compressed;
    if (!codec_find_part(&gzip_codec, compressed))
        return false;
    struct inflate_state *stream = &gzip->stream;
    gzip->part = IN_HEADER;
    gzip->member_offset = reader_offset(compressed);
    gzip->header = (struct isal_gzip_header){0};
    isal_inflate_reset(stream);
    stream->crc_flag = ISAL_GZIP_NO_HDR_VER; /* it checks the sum and the length at the end */
    return true;
}

/* The header is read apart, since isal_inflate forgets one that comes in pieces. */
static int advance(struct gzip *gzip) {
    if (gzip->part == IN_HEADER) {
        int status = isal_read_gzip_header(&gzip->stream, &gzip->header);
        gzip->part = status == ISAL_DECOMP_OK ? IN_DATA : IN_HEADER;
        return status == ISAL_END_INPUT ? ISAL_DECOMP_OK : status;
    }
    int status = isal_inflate(&gzip->stream);
    gzip->part = gzip->stream.block_state == ISAL_BLOCK_FINISH ? BETWEEN_MEMBERS : IN_DATA;
    return status;
}

static bool inflate_some(struct gzip *gzip, struct error *err) {
    struct reader *compressed = gzip->compressed;
    struct inflate_state *stream = &gzip->stream;
    bool has_input = reader_need(compressed, 1); /* with none, it may still hold output */
    uint32_t room = stream->avail_out;
    stream->next_in = (uint8_t *)compressed->pos;
    stream->avail_in = (uint32_t)reader_available(compressed);
    int status = advance(gzip);
    compressed->pos = stream->next_in;
    if (status != ISAL_DECOMP_OK)
        return error_set(
            err, ERROR_DAMAGED,
            "the gzip data is corrupt between offsets %" PRIu64 " and %" PRIu64 " (%s)",
            gzip->member_offset, reader_offset(compressed),
            status == ISAL_INCORRECT_CHECKSUM ? "a checksum is wrong" : "it cannot be decoded");
    return has_input || stream->avail_out < room || gzip->part == BETWEEN_MEMBERS ||
           error_set(err, ERROR_DAMAGED, "the gzip data is cut short at offset %" PRIu64,
                     reader_offset(compressed));
}

/* ISA-L decodes ahead into a buffer of its own, and at corrupt data drops what it has no room to
 * hand over. So a read ends early rather than go on with less room than that buffer. */
static bool has_room(const struct inflate_state *stream, size_t room) {
    return stream->avail_out >= min_u64(room, sizeof stream->tmp_out_buffer);
}

static size_t gzip_read(void *source, uint8_t *into, size_t room, struct error *err) {
    struct gzip *gzip = source;
    gzip->stream.next_out = into;
    gzip->stream.avail_out = (uint32_t)room;
    while (has_room(&gzip->stream, room) && (gzip->part != BETWEEN_MEMBERS || start_member(gzip)) &&
           inflate_some(gzip, err)) {
    }
    return room - gzip->stream.avail_out;
}

const struct codec gzip_codec = {gzip_is_next, gzip_open, gzip_read, free};
