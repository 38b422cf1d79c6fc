#include "heap/tour.h"

static ALWAYS_INLINE const uint8_t *read_step(const uint8_t *in, struct tour_step *step) {
    uint64_t word;
    memcpy(&word, in, sizeof word);
    word = AS_LITTLE_ENDIAN(64, word);
    unsigned more_bytes = word & 3;
    uint32_t code = (uint32_t)(word >> 16) & UINT32_MAX >> (24 - 8 * more_bytes);
    uint32_t back = (uint32_t)(word & 0xFF) >> TOUR_BACK_SHIFT;
    uint16_t via = word >> 8 & 0xFF;
    in += 3 + more_bytes;
    if (UNLIKELY(back == TOUR_FAR_BACK || via == TOUR_FAR_VIA)) {
        memcpy(&back, in, sizeof back);
        memcpy(&via, in + sizeof back, sizeof via);
        in += sizeof back + sizeof via;
    }
    *step = (struct tour_step){step->node + (code >> 1 ^ (0 - (code & 1))), step->depth + 1 - back,
                               via, (word & TOUR_JOIN) != 0};
    return in;
}

bool tour_read(struct tour_reader *reader) {
    const struct tour *tour = reader->tour;
    struct tour_step step = reader->steps[reader->read ? reader->read - 1 : 0];
    size_t kept = reader->read - reader->count;
    memmove(reader->steps, reader->steps + reader->count, kept * sizeof step);
    reader->done += reader->count;
    reader->read = min_u64(tour->count - reader->done, COUNT_OF(reader->steps));
    reader->count = min_u64(reader->read, TOUR_BATCH);
    if (kept < reader->read) {
        const uint8_t *in = tour->bytes.items + reader->at;
        for (size_t i = kept, end = reader->read; i < end; i++) {
            in = read_step(in, &step);
            reader->steps[i] = step;
        }
        reader->at = (size_t)(in - tour->bytes.items);
    }
    return reader->count > 0;
}
