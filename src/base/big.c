#include "base/big.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "base/units.h"

enum { HUGE_PAGE = 2 << 20 };

/* Before each array. It keeps the array on a cache line. */
struct block {
    size_t bytes;
    int fd; /* of the file behind it, or -1 */
    char padding[64 - sizeof(size_t) - sizeof(int)];
};

static struct {
    atomic_size_t limit;
    atomic_size_t used; /* by mapped blocks that have no file */
    atomic_bool has_spilled;
    pthread_mutex_t lock; /* for the rest */
    unsigned limiters;
    char folder[PATH_MAX];
} budget = {SIZE_MAX, .lock = PTHREAD_MUTEX_INITIALIZER};

void big_begin_limit(size_t bytes, const char *folder) {
    pthread_mutex_lock(&budget.lock);
    if (budget.limiters++ == 0)
        snprintf(budget.folder, sizeof budget.folder, "%s", folder);
    budget.limit = min_u64(budget.limit, bytes);
    pthread_mutex_unlock(&budget.lock);
}

void big_end_limit(void) {
    pthread_mutex_lock(&budget.lock);
    if (--budget.limiters == 0) {
        budget.limit = SIZE_MAX;
        budget.has_spilled = false;
    }
    pthread_mutex_unlock(&budget.lock);
}

size_t big_room(void) {
    size_t limit = budget.limit == SIZE_MAX ? os_available_memory() : budget.limit,
           used = budget.used;
    return limit > used ? limit - used : 0;
}

/* Small blocks come from malloc, where the sanitizers can watch them. */
static bool is_mapped(size_t block_bytes) {
    return block_bytes >= HUGE_PAGE;
}

static struct block *block_of(void *array) {
    return (struct block *)array - 1;
}

/* 0 if the size cannot be represented. */
static size_t block_size(size_t count, size_t item_size) {
    if (count > SIZE_MAX / 4 / item_size)
        return 0;
    size_t bytes = count * item_size + sizeof(struct block);
    return is_mapped(bytes) ? round_up(bytes, HUGE_PAGE) : bytes;
}

static void *array_in(struct block *block, size_t bytes, int fd, struct error *err) {
    if (!block) {
        error_record(err, ERROR_RESOURCES, "out of memory: cannot get %zu MiB more",
                     (bytes >> 20) + 1);
        return NULL;
    }
    block->bytes = bytes;
    block->fd = fd;
    return block + 1;
}

static bool take_budget(size_t bytes) {
    if (atomic_fetch_add(&budget.used, bytes) + bytes <= budget.limit)
        return true;
    budget.used -= bytes;
    budget.has_spilled = true;
    return false;
}

/* The disk is claimed now, since a write to a mapped page that finds none ends the process. */
static bool size_file(int fd, size_t old_bytes, size_t bytes, struct error *err) {
    if (fd >= 0 && os_reserve_file(fd, old_bytes, bytes - old_bytes))
        return true;
    pthread_mutex_lock(&budget.lock);
    error_record(err, ERROR_RESOURCES,
                 "cannot get %s more for temporary files in %s (%s); choose another "
                 "folder with --temp-dir, or raise --memory-limit",
                 units_bytes((int64_t)(bytes - old_bytes)).text, budget.folder, strerror(errno));
    pthread_mutex_unlock(&budget.lock);
    return false;
}

static void *new_in_file(size_t bytes, struct error *err) {
    pthread_mutex_lock(&budget.lock);
    int fd = os_nameless_file(budget.folder);
    pthread_mutex_unlock(&budget.lock);
    void *array =
        size_file(fd, 0, bytes, err) ? array_in(os_pages_of_file(fd, bytes), bytes, fd, err) : NULL;
    if (!array && fd >= 0)
        close(fd);
    return array;
}

static void *new_array(size_t bytes, bool prefers_file, struct error *err) {
    if (!is_mapped(bytes)) /* with a byte more, or an empty array looks leaked to LeakSanitizer */
        return array_in(bytes ? calloc(1, bytes + 1) : NULL, bytes, -1, err);
    if (prefers_file || !take_budget(bytes))
        return new_in_file(bytes, err);
    struct block *block = os_pages_map(bytes);
    budget.used -= block ? 0 : bytes;
    return array_in(block, bytes, -1, err);
}

void *big_new(size_t count, size_t item_size, struct error *err) {
    return new_array(block_size(count, item_size), false, err);
}

void big_free(void *array) {
    if (!array)
        return;
    struct block own = *block_of(array);
    if (!is_mapped(own.bytes)) {
        free(block_of(array));
        return;
    }
    os_pages_unmap(block_of(array), own.bytes);
    if (own.fd >= 0)
        close(own.fd);
    else
        budget.used -= own.bytes;
}

void big_drop(void *array, size_t begin, size_t end, size_t item_size) {
    if (!array || block_of(array)->fd >= 0)
        return;
    char *pages = (char *)block_of(array);
    size_t first = round_up(sizeof(struct block) + begin * item_size, HUGE_PAGE);
    size_t last = (sizeof(struct block) + end * item_size) / HUGE_PAGE * HUGE_PAGE;
    if (first < last)
        os_pages_drop(pages + first, last - first);
}

/* An array that grows is written in order, which a file serves well. So once memory is short, each
 * moves to one, and leaves the memory to the arrays that are used at random. */
static void *grow(void *array, size_t count, size_t item_size, struct error *err) {
    struct block old = array ? *block_of(array) : (struct block){.fd = -1};
    size_t bytes = block_size(count, item_size);
    if (bytes && bytes <= old.bytes)
        return array;
    if (bytes && old.fd >= 0)
        return size_file(old.fd, old.bytes, bytes, err)
                   ? array_in(os_pages_grow(block_of(array), old.bytes, bytes, old.fd), bytes,
                              old.fd, err)
                   : NULL;
    if (bytes && is_mapped(old.bytes) && !budget.has_spilled && take_budget(bytes - old.bytes)) {
        struct block *block = os_pages_grow(block_of(array), old.bytes, bytes, -1);
        budget.used -= block ? 0 : bytes - old.bytes;
        return array_in(block, bytes, -1, err);
    }
    void *grown = new_array(bytes, budget.has_spilled, err);
    if (grown && array) {
        memcpy(grown, array, old.bytes - sizeof old);
        big_free(array);
    }
    return grown;
}

bool big_grow(void *address, size_t *capacity, size_t needed, size_t item_size, struct error *err) {
    void *array;
    memcpy(&array, address, sizeof array);
    size_t count = max_u64(needed, *capacity + *capacity / (*capacity < HUGE_PAGE ? 2 : 4) + 16);
    array = grow(array, count, item_size, err);
    if (!array)
        return false;
    memcpy(address, &array, sizeof array);
    *capacity = count;
    return true;
}

bool bytes_append(byte_vec *vec, const void *bytes, size_t count, struct error *err) {
    if (count == 0)
        return true;
    if (!VEC_RESERVE(*vec, count, err))
        return false;
    memcpy(vec->items + vec->count, bytes, count);
    vec->count += count;
    return true;
}
