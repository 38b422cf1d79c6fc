#include "agent/native/image.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/host/host.h"

enum { MOST_COPY_BYTES = 32 << 20, MOST_NOTE_BYTES = 4096, FROM_MEMORY = -1 };

static void *room_for(uint64_t size) {
    return size <= MOST_COPY_BYTES ? big_new(size + 1, 1, &(struct error){0}) : NULL;
}

void *copy_of_memory(uint64_t address, uint64_t size) {
    void *copy = room_for(size);
    if (copy && !host_read_memory(address, copy, size))
        BIG_FREE(copy);
    return copy;
}

void *copy_of_file(int fd, uint64_t offset, uint64_t size) {
    void *copy = room_for(size);
    if (copy && pread(fd, copy, size, (off_t)offset) != (ssize_t)size)
        BIG_FREE(copy);
    return copy;
}

static void find_build_id(struct image *image, const uint8_t *notes, uint64_t size) {
    Elf64_Nhdr note;
    for (uint64_t at = 0; at + sizeof note <= size; at += round_up(note.n_descsz, 4)) {
        memcpy(&note, notes + at, sizeof note);
        at += sizeof note + round_up(note.n_namesz, 4);
        if (note.n_type != NT_GNU_BUILD_ID || at + note.n_descsz > size ||
            note.n_descsz > sizeof image->build_id / 2)
            continue;
        for (size_t i = 0; i < note.n_descsz; i++)
            snprintf(image->build_id + 2 * i, 3, "%02x", notes[at + i]);
    }
}

static void read_notes(struct image *image, int fd) {
    for (size_t i = 0; i < image->segment_count; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type != PT_NOTE)
            continue;
        uint64_t size = min_u64(segment->p_filesz, MOST_NOTE_BYTES);
        AUTO_BIG uint8_t *notes = fd == FROM_MEMORY
                                      ? copy_of_memory(image->bias + segment->p_vaddr, size)
                                      : copy_of_file(fd, segment->p_offset, size);
        if (notes)
            find_build_id(image, notes, size);
    }
}

bool image_read(struct image *image, uint64_t bias, uint64_t segments, size_t count) {
    image->bias = bias;
    image->segment_count = min_u64(count, MAX_SEGMENTS);
    if (!host_read_memory(segments, image->segments, image->segment_count * sizeof(Elf64_Phdr)))
        return false;
    read_notes(image, FROM_MEMORY);
    return true;
}

bool image_equals(const struct image *a, const struct image *b) {
    return a->segment_count == b->segment_count && strcmp(a->build_id, b->build_id) == 0 &&
           memcmp(a->segments, b->segments, a->segment_count * sizeof(Elf64_Phdr)) == 0;
}

const Elf64_Phdr *image_segment(const struct image *image, uint32_t type) {
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    return NULL;
}

static bool is_file_of(int fd, const struct image *image) {
    Elf64_Ehdr header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header)
        return false;
    struct image found = {.segment_count = min_u64(header.e_phnum, MAX_SEGMENTS)};
    size_t size = found.segment_count * sizeof(Elf64_Phdr);
    if (pread(fd, found.segments, size, (off_t)header.e_phoff) != (ssize_t)size)
        return false;
    read_notes(&found, fd);
    return image_equals(&found, image);
}

/* The name may be a pipe's by now. */
static int open_to_read(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int image_open(const struct image *image) {
    int fd = open_to_read(image->path);
    if (fd < 0 || is_file_of(fd, image))
        return fd;
    close(fd);
    return -1;
}

int image_open_debug_file(const struct image *image) {
    char path[128];
    snprintf(path, sizeof path, "/usr/lib/debug/.build-id/%.2s/%s.debug", image->build_id,
             image->build_id + 2);
    return image->build_id[0] ? open_to_read(path) : -1;
}
