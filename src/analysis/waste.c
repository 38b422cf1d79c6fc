#include <string.h>

#include "analysis/owners.h"
#include "analysis/surveys.h"
#include "base/sort.h"

enum { BLOCK_BYTES = 32 << 10, ARRAY_BASE = 16, MAX_EMPTY_PARTS = 512, MAX_WRAPPERS = 8 };

struct survey {
    struct objects *objects;
    struct analysis *analysis;
    struct tally *tally;
    uint64_t *hashes, hash_mask; /* of the arrays so far; 64 bits make a false match unlikely */
};

typedef void looker(struct survey *survey, uint32_t node);

static void add(struct survey *survey, enum waste_kind kind, uint32_t node, uint64_t bytes) {
    if (!bytes)
        return;
    struct share key = {kind, owner_of(survey->analysis, node)};
    share_consider(tally_add(survey->objects, survey->tally, key, bytes), node, bytes);
}

static uint64_t hash_array(struct objects *objects, struct array array, bool is_string) {
    uint8_t block[BLOCK_BYTES];
    uint64_t size = (uint64_t)array.length * type_width(array.type, 0),
             hash = hash_add(array.type * 2u + is_string, size);
    for (uint64_t done = 0, part = 1; done < size && part; done += part) {
        part = store_read_input(objects->store, array.data_offset + done, block,
                                min_u64(size - done, sizeof block), &objects->error);
        hash = hash_add(hash, hash_bytes(block, part));
    }
    return hash | 1;
}

static void look_at_array(struct survey *survey, uint32_t node) {
    struct objects *objects = survey->objects;
    struct array array = array_of(objects, node);
    if (!array.data_offset)
        return;
    uint32_t holder = path_parent_of(objects, node);
    bool is_string = rule_of(objects, holder, ROLE_STRING);
    uint64_t hash = hash_array(objects, array, is_string), at = hash >> 24 & survey->hash_mask;
    for (uint64_t steps = 0;
         survey->hashes[at] && survey->hashes[at] != hash && steps <= survey->hash_mask; steps++)
        at = (at + 1) & survey->hash_mask;
    if (survey->hashes[at] == hash)
        add(survey, is_string ? DUPLICATE_STRINGS : DUPLICATE_ARRAYS, is_string ? holder : node,
            bytes_of(objects, node) + (is_string ? bytes_of(objects, holder) : 0));
    survey->hashes[at] = hash;
}

/* new String(text) and a collector's deduplication leave a String that shares another's array. With
 * an offset it is a substring instead, which a text file does not show. */
static void look_at_string(struct survey *survey, uint32_t node) {
    struct objects *objects = survey->objects;
    struct span span = references_from(objects, node);
    uint32_t array = span.next < span.end ? reference_target(objects, span.next) : NO_NODE,
             first = path_parent_of(objects, array);
    if (first != node && rule_of(objects, first, ROLE_STRING) &&
        class_of(objects, array)->is_array && objects->id_size &&
        !role_value(objects, node, ROLE_STRING, FIELD_START).type)
        add(survey, DUPLICATE_STRINGS, node, bytes_of(objects, node));
}

/* NO_NODE for a view of a collection that is held, and so looked at, elsewhere. */
static uint32_t innermost(struct objects *objects, uint32_t node) {
    uint32_t inner;
    for (int depth = 0; depth < MAX_WRAPPERS && (inner = collection_inside(objects, node)); depth++)
        node = path_parent_of(objects, inner) == node ? inner : NO_NODE;
    return node;
}

/* One that retains much besides its array has other uses, so only the array is waste. */
static uint64_t bytes_of_empty(struct objects *objects, uint32_t node, uint32_t array) {
    uint64_t all = retained_by(objects, node),
             own = array && dominates(objects, node, array) ? bytes_of(objects, array) : 0;
    return all <= own + MAX_EMPTY_PARTS ? all : own;
}

/* A hash table needs a quarter to spare. 0 for a collection whose capacity is its meaning. */
static uint64_t slots_needed(struct objects *objects, uint32_t node, uint64_t size) {
    const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
    if (!rule || rule_of(objects, node, ROLE_FIXED_SIZE))
        return 0;
    bool is_pairs = rule->decoder == DECODER_PAIRS,
         is_hashed = rule->is_map && (!is_pairs || rule->skips_nulls);
    uint64_t slots = is_hashed ? (uint64_t)1 << bit_width((size * 4 - 1) / 3) : size;
    return is_pairs && !rule->fields[FIELD_KEYS] ? 2 * slots : slots;
}

/* One that is inside another is looked at with that. One that shows neither a count nor an array
 * may be a class that we cannot decode, and must not pass for empty. */
static void look_at_collection(struct survey *survey, uint32_t node) {
    struct objects *objects = survey->objects;
    uint32_t holder = path_parent_of(objects, node);
    if (collection_inside(objects, holder) == node)
        return;
    uint32_t inner = innermost(objects, node), array = collection_array(objects, inner);
    int64_t count = collection_count(objects, inner);
    if (count < 0 && !array)
        return;
    uint64_t size = count < 0 ? collection_size(objects, inner) : (uint64_t)count,
             array_bytes = bytes_of(objects, array);
    if (size == 0) {
        add(survey, EMPTY_COLLECTIONS, node, bytes_of_empty(objects, node, array));
        return;
    }
    if (array_bytes <= ARRAY_BASE + 2 * size * objects->reference_bytes)
        return;
    uint64_t needed = slots_needed(objects, inner, size) * objects->reference_bytes;
    if (needed && array_bytes > ARRAY_BASE + 2 * needed)
        add(survey, UNDERFILLED_COLLECTIONS, node,
            array_bytes - round_up(ARRAY_BASE + needed, SIZE_UNIT));
}

/* The JDK keeps small numbers in an array of their class, which is static or, if it came from the
 * class archive, held by the JVM. */
static bool is_cached(struct objects *objects, uint32_t box, struct value value) {
    uint32_t holder = path_parent_of(objects, box);
    const struct object_class *cls = class_of(objects, holder);
    const char *name = class_of(objects, box)->name;
    if (!cls->is_array || strncmp(cls->name, name, strlen(name)) != 0)
        return false;
    const struct object_class *above = class_described_by(objects, path_parent_of(objects, holder));
    if (above && strncmp(above->name, name, strlen(name)) == 0)
        return true;
    return value.type != TYPE_FLOAT && value.type != TYPE_DOUBLE &&
           value_as_integer(value) >= INT8_MIN && value_as_integer(value) <= INT8_MAX;
}

/* The number itself would take the place of the reference. Every box of one byte is cached. */
static void look_at_box(struct survey *survey, uint32_t node) {
    struct objects *objects = survey->objects;
    struct value value = role_value(objects, node, ROLE_BOX, FIELD_VALUE);
    const char *type =
        word_at(rule_of(objects, node, ROLE_BOX)->names, 0); /* a text file has no values */
    unsigned width = type_width(type ? type_named(type) : value.type, 0);
    if (width > 1 && !is_cached(objects, node, value))
        add(survey, BOXED_NUMBERS, node,
            bytes_of(objects, node) + objects->reference_bytes - width);
}

static looker *looker_for(struct objects *objects, struct object_class *cls) {
    if (cls->is_array)
        return primitive_elements_of(cls) && !objects->has_erased_values ? look_at_array : NULL;
    return class_is(objects, cls, ROLE_BOX)          ? look_at_box
           : class_is(objects, cls, ROLE_STRING)     ? look_at_string
           : class_is(objects, cls, ROLE_COLLECTION) ? look_at_collection
                                                     : NULL;
}

void find_waste(struct analysis *analysis, struct tally *tally) {
    struct objects *objects = analysis->objects;
    struct survey survey = {objects, analysis, tally};
    AUTO_BIG looker **lookers = big_new(objects->class_count, sizeof *lookers, &objects->error);
    uint64_t arrays = 0;
    FOR_EACH_CLASS (cls, objects)
        if ((lookers[cls->index] = looker_for(objects, cls)) == look_at_array)
            arrays += cls->objects;
    survey.hash_mask = ((uint64_t)1 << bit_width(min_u64(arrays, objects->nodes) * 4 / 3 + 1)) - 1;
    (void)BIG_NEW(survey.hashes, survey.hash_mask + 1, &objects->error);
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++) {
        const struct object_class *cls = class_of(objects, node);
        if (cls->is_listed && lookers[cls->index] && strength_of(objects, node) == REACH_STRONG)
            lookers[cls->index](&survey, node);
    }
    tally_sort_by_bytes(tally);
    big_free(survey.hashes);
}
