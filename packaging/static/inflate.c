/* Debian has no static library of ISA-L, so the static tools inflate with zlib, behind the four of
 * its calls that src/parse/input/gzip.c makes. zlib reads the header too. */
#include <isa-l/igzip_lib.h>
#include <stdalign.h>
#include <zlib.h>

#include "base/common.h"

enum { GZIP_WINDOW_BITS = 15 + 16 }; /* the 16 asks for the gzip wrapper and its checks */

/* It lies in ISA-L's window, with all that zlib allocates, since nothing is called to free it. */
struct inflater {
    z_stream stream;
    size_t used;
    alignas(max_align_t) uint8_t memory[56 << 10];
};

_Static_assert(sizeof(struct inflater) + alignof(struct inflater) <=
                   sizeof((struct inflate_state *)0)->tmp_out_buffer,
               "it fits");

static struct inflater *inflater_of(struct inflate_state *state) {
    uint8_t *room = state->tmp_out_buffer;
    return (struct inflater *)(room + (0 - (uintptr_t)room) % alignof(struct inflater));
}

static void *take_memory(void *arg, unsigned count, unsigned size) {
    struct inflater *inflater = arg;
    size_t start = inflater->used;
    inflater->used += round_up((size_t)count * size, alignof(max_align_t));
    return inflater->used <= sizeof inflater->memory ? inflater->memory + start : NULL;
}

static void keep_memory(void *arg UNUSED, void *memory UNUSED) {}

void isal_inflate_init(struct inflate_state *state) {
    struct inflater *inflater = inflater_of(state);
    inflater->stream = (z_stream){.zalloc = take_memory, .zfree = keep_memory, .opaque = inflater};
    inflater->used = 0;
    inflateInit2(&inflater->stream, GZIP_WINDOW_BITS); /* or else inflate fails */
}

void isal_inflate_reset(struct inflate_state *state) {
    inflateReset(&inflater_of(state)->stream);
}

int isal_read_gzip_header(struct inflate_state *state UNUSED,
                          struct isal_gzip_header *header UNUSED) {
    return ISAL_DECOMP_OK;
}

int isal_inflate(struct inflate_state *state) {
    z_stream *stream = &inflater_of(state)->stream;
    stream->next_in = state->next_in;
    stream->avail_in = state->avail_in;
    stream->next_out = state->next_out;
    stream->avail_out = state->avail_out;
    int status = inflate(stream, Z_NO_FLUSH);
    state->next_in = stream->next_in;
    state->next_out = stream->next_out;
    state->avail_out = stream->avail_out;
    state->block_state = status == Z_STREAM_END ? ISAL_BLOCK_FINISH : ISAL_BLOCK_CODED;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR ? ISAL_DECOMP_OK
                                                                             : ISAL_INVALID_SYMBOL;
}
