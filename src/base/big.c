#include "base/big.h"

#include <string.h>

#include "base/os.h"

enum {
    HUGE_PAGE = 2 << 20,
    HEADER_BYTES = 64, /* holds the block's size and keeps the array on a cache line */
};

/* Small blocks come from malloc, where the sanitizers can watch them. */
static bool is_mapped(size_t block_bytes) {
    return block_bytes >= HUGE_PAGE;
}

static size_t *block_of(void *array) {
    return (size_t *)((char *)array - HEADER_BYTES);
}

/* 0 if the size cannot be represented. */
static size_t block_size(size_t count, size_t item_size) {
    if (count > SIZE_MAX / 4 / item_size)
        return 0;
    size_t bytes = count * item_size + HEADER_BYTES;
    return is_mapped(bytes) ? round_up(bytes, HUGE_PAGE) : bytes;
}

static void *array_in(size_t *block, size_t bytes, struct error *err) {
    if (!block) {
        error_record(err, ERROR_RESOURCES, "out of memory: cannot get %zu MiB more",
                     (bytes >> 20) + 1);
        return NULL;
    }
    *block = bytes;
    return (char *)block + HEADER_BYTES;
}

void *big_new(size_t count, size_t item_size, struct error *err) {
    size_t bytes = block_size(count, item_size);
    if (!bytes)
        return array_in(NULL, bytes, err);
    return array_in(is_mapped(bytes) ? os_pages_map(bytes) : calloc(1, bytes), bytes, err);
}

void big_free(void *array) {
    if (!array)
        return;
    size_t *block = block_of(array);
    if (is_mapped(*block))
        os_pages_unmap(block, *block);
    else
        free(block);
}

static void *grow(void *array, size_t count, size_t item_size, struct error *err) {
    size_t old_bytes = array ? *block_of(array) : 0;
    size_t bytes = block_size(count, item_size);
    if (is_mapped(old_bytes) && bytes)
        return array_in(os_pages_grow(block_of(array), old_bytes, bytes), bytes, err);
    void *grown = big_new(count, item_size, err);
    if (grown && array) {
        memcpy(grown, array, old_bytes - HEADER_BYTES);
        big_free(array);
    }
    return grown;
}

bool big_grow(void *address, size_t *capacity, size_t needed, size_t item_size, struct error *err) {
    void *array;
    memcpy(&array, address, sizeof array);
    size_t count = max_u64(needed, *capacity + *capacity / 2 + 16);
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
