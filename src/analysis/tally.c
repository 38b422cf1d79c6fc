#include "analysis/tally.h"

#include <string.h>

#include "base/sort.h"

/* By the class's name, since each copy of a leaked application has classes of its own. */
struct share *tally_add(struct objects *objects, struct tally *tally, struct share key,
                        uint64_t bytes) {
    uint64_t hash =
        hash_add((uint64_t)key.kind << 32 | number_of_link(key.owner),
                 key.class_name ? hash_bytes(key.class_name, strlen(key.class_name)) : 0);
    uint32_t index = map_get(&tally->by_key, hash);
    if (index == MAP_MISSING && PUSH(objects, tally->shares, key))
        map_put(&tally->by_key, hash, index = (uint32_t)tally->shares.count - 1, &objects->error);
    struct share *share = index == MAP_MISSING ? &tally->spare : &tally->shares.items[index];
    share->objects++;
    share->bytes += bytes;
    return share;
}

bool share_consider(struct share *share, uint32_t node, uint64_t weight) {
    if (share->objects > 1 && weight <= share->example_weight)
        return false;
    share->example = node;
    share->example_weight = weight;
    return true;
}

static int compare_names(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "");
}

static int by_bytes(const void *left, const void *right) {
    const struct share *a = left, *b = right;
    const struct link none = {0}, *first = a->owner ? a->owner : &none,
                      *second = b->owner ? b->owner : &none;
    int order = compare_u64(b->bytes, a->bytes);
    order = order ? order : compare_names(first->declared_by, second->declared_by);
    order = order ? order : compare_names(first->name, second->name);
    order = order ? order : compare_u64(first->kind, second->kind);
    order = order ? order : compare_u64(a->kind, b->kind);
    order = order ? order : compare_names(a->class_name, b->class_name);
    return order ? order : compare_u64(a->example, b->example);
}

void tally_sort_by_bytes(struct tally *tally) {
    VEC_SORT(tally->shares, by_bytes);
    map_free(&tally->by_key);
}

void tally_free(struct tally *tally) {
    VEC_FREE(tally->shares);
    map_free(&tally->by_key);
}
