/* Pages on the systems that cannot move a mapping. It is plain POSIX, so tests run it anywhere. */
#include <string.h>
#include <sys/mman.h>

#include "base/os.h"

enum { STEP_BYTES = 2 << 20 };

static void *map_at(void *address, size_t bytes, int flags) {
    void *pages =
        mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *os_pages_map(size_t bytes) {
    return map_at(NULL, bytes, 0);
}

/* The old pages go as they are copied, so that there are never two of each. */
void *os_pages_grow(void *pages, size_t old_bytes, size_t new_bytes, int fd) {
    char *moved = fd >= 0 ? os_pages_of_file(fd, new_bytes) : os_pages_map(new_bytes);
    for (size_t at = 0, step; moved && at < old_bytes; at += step) {
        step = min_u64(old_bytes - at, STEP_BYTES);
        if (fd < 0)
            memcpy(moved + at, (char *)pages + at, step);
        os_pages_unmap((char *)pages + at, step);
    }
    return moved;
}

/* Advice alone would leave them in the resident set. */
void os_pages_drop(void *pages, size_t bytes) {
    map_at(pages, bytes, MAP_FIXED);
}
