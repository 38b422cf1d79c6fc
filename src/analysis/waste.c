/* Memory that could be saved, by the field that owns it. One pass in the order of the file. */
#include <string.h>

#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "base/sort.h"

enum kind {
    DUPLICATE_STRINGS,
    DUPLICATE_ARRAYS,
    EMPTY_COLLECTIONS,
    UNDERFILLED_COLLECTIONS,
    BOXED_NUMBERS
};
enum role { NO_ROLE, ROLE_ARRAY, ROLE_COLLECTION, ROLE_STRING, ROLE_BOX /* plus its width */ };
enum { BLOCK_BYTES = 32 << 10, ARRAY_BASE = 16, MAX_EMPTY_PARTS = 512, MAX_WRAPPERS = 8 };

struct waste {
    uint32_t kind, owner, example;
    uint64_t objects, bytes, example_bytes;
};

struct survey {
    struct objects *objects;
    struct namer namer;
    uint8_t *roles;
    uint64_t *hashes, hash_mask; /* of the arrays so far; 64 bits make a false match unlikely */
    uint64_t reference_bytes;
    VEC(struct waste) found;
    struct map by_key;
};

static void add(struct survey *survey, enum kind kind, uint32_t node, uint64_t bytes) {
    struct error *err = &survey->objects->error;
    uint32_t owner = bytes ? owner_of(&survey->namer, node) : 0;
    uint64_t key = (uint64_t)kind << 32 | owner;
    if (!bytes || (map_get(&survey->by_key, key) == MAP_MISSING &&
                   !(map_put(&survey->by_key, key, survey->found.count, err) &&
                     VEC_PUSH(survey->found, err, (struct waste){kind, owner}))))
        return;
    struct waste *waste = &survey->found.items[map_get(&survey->by_key, key)];
    waste->objects++;
    waste->bytes += bytes;
    if (bytes > waste->example_bytes) {
        waste->example_bytes = bytes;
        waste->example = node;
    }
}

static unsigned role_of(const struct survey *survey, uint32_t node) {
    const struct object_class *cls = class_of(survey->objects, node);
    return cls->is_listed ? survey->roles[cls->index] : NO_ROLE;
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
    bool is_string = role_of(survey, holder) == ROLE_STRING;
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
    if (first != node && role_of(survey, first) == ROLE_STRING &&
        class_of(objects, array)->is_array && objects->id_size &&
        !value_at(objects, node, "offset").type)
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
    struct object_class *cls = class_of(objects, node);
    if (class_ancestor(cls, "java.util.concurrent.ArrayBlockingQueue") ||
        class_ancestor(cls, "java.util.EnumMap") || strstr(cls->name, ".ImmutableCollections$"))
        return 0;
    if (collection_kind_of(cls) != COLLECTION_OF_ENTRIES)
        return size;
    if (class_ancestor(cls, "android.util.ArrayMap"))
        return 2 * size;
    uint64_t slots = (uint64_t)1 << bit_width((size * 4 - 1) / 3);
    return class_ancestor(cls, "java.util.IdentityHashMap") ? 2 * slots : slots;
}

/* One that is inside another is looked at with that. One that shows neither a count nor an array
 * may be a class that we cannot decode, and must not pass for empty. */
static void look_at_collection(struct survey *survey, uint32_t node) {
    struct objects *objects = survey->objects;
    uint32_t holder = path_parent_of(objects, node);
    if (role_of(survey, holder) == ROLE_COLLECTION && collection_inside(objects, holder) == node)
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
    if (array_bytes <= ARRAY_BASE + 2 * size * survey->reference_bytes)
        return;
    uint64_t needed = slots_needed(objects, inner, size) * survey->reference_bytes;
    if (needed && array_bytes > ARRAY_BASE + 2 * needed)
        add(survey, UNDERFILLED_COLLECTIONS, node,
            array_bytes - round_up(ARRAY_BASE + needed, SIZE_UNIT));
}

/* The JDK keeps small numbers in an array of their class, which is static or, if it came from the
 * class archive, held by the JVM. */
static bool is_cached(struct objects *objects, uint32_t box) {
    uint32_t holder = path_parent_of(objects, box);
    const struct object_class *cls = class_of(objects, holder);
    const char *name = class_of(objects, box)->name;
    if (!cls->is_array || strncmp(cls->name, name, strlen(name)) != 0)
        return false;
    const struct object_class *above = class_described_by(objects, path_parent_of(objects, holder));
    if (above && strncmp(above->name, name, strlen(name)) == 0)
        return true;
    struct value value = value_at(objects, box, "value");
    return value.type != TYPE_FLOAT && value.type != TYPE_DOUBLE &&
           value_as_integer(value) >= INT8_MIN && value_as_integer(value) <= INT8_MAX;
}

/* The number itself would take the place of the reference. */
static void look_at_box(struct survey *survey, uint32_t node, unsigned width) {
    if (!is_cached(survey->objects, node))
        add(survey, BOXED_NUMBERS, node,
            bytes_of(survey->objects, node) + survey->reference_bytes - width);
}

static unsigned find_role(struct object_class *cls, bool has_values) {
    static const char *const boxes[] = {"java.lang.Short",   "java.lang.Character",
                                        "java.lang.Integer", "java.lang.Float",
                                        "java.lang.Long",    "java.lang.Double"};
    for (unsigned i = 0; i < COUNT_OF(boxes); i++)
        if (strcmp(cls->name, boxes[i]) == 0)
            return ROLE_BOX + (2u << i / 2);
    if (strcmp(cls->name, "java.lang.String") == 0)
        return ROLE_STRING;
    AUTO_FREE char *element = cls->is_array ? strndup(cls->name, strlen(cls->name) - 2) : NULL;
    if (element)
        return has_values && type_named(element) > TYPE_OBJECT ? ROLE_ARRAY : NO_ROLE;
    return collection_kind_of(cls) ? ROLE_COLLECTION : NO_ROLE;
}

static bool start_survey(struct survey *survey) {
    struct objects *objects = survey->objects;
    int64_t reference_bytes = 0, erased = 0;
    sql_read_int(objects->db, "SELECT reference_bytes FROM main.heap", &reference_bytes,
                 &objects->error);
    sql_read_int(objects->db, "SELECT 1 FROM main.finding WHERE code = 'values-erased'", &erased,
                 &objects->error);
    survey->reference_bytes = reference_bytes == 8 ? 8 : 4;
    if (!BIG_NEW(survey->roles, objects->class_count, &objects->error))
        return false;
    uint64_t arrays = 0;
    for (uint32_t i = 0; i < objects->class_count; i++) {
        survey->roles[i] =
            (uint8_t)(objects->classes[i].objects ? find_role(&objects->classes[i], !erased)
                                                  : NO_ROLE);
        arrays += survey->roles[i] == ROLE_ARRAY ? objects->classes[i].objects : 0;
    }
    survey->hash_mask = ((uint64_t)1 << bit_width(min_u64(arrays, objects->nodes) * 4 / 3 + 1)) - 1;
    return BIG_NEW(survey->hashes, survey->hash_mask + 1, &objects->error);
}

static void fill_waste(struct rows *rows) {
    static const char *const kinds[] = {"duplicate strings", "duplicate arrays",
                                        "empty collections", "underfilled collections",
                                        "boxed numbers"};
    struct objects *objects = rows->objects;
    struct survey survey = {objects, {objects}};
    for (uint32_t node = start_survey(&survey);
         node && node < objects->nodes && objects_ok(objects); node++) {
        unsigned role = role_of(&survey, node);
        if (role == NO_ROLE || strength_of(objects, node) != REACH_STRONG)
            continue;
        if (role == ROLE_ARRAY)
            look_at_array(&survey, node);
        else if (role == ROLE_STRING)
            look_at_string(&survey, node);
        else if (role == ROLE_COLLECTION)
            look_at_collection(&survey, node);
        else
            look_at_box(&survey, node, role - ROLE_BOX);
    }
    for (size_t i = 0; i < survey.found.count; i++) {
        const struct waste *waste = &survey.found.items[i];
        ROW(rows, sql_text(kinds[waste->kind]), sql_text(name_text(&survey.namer, waste->owner)),
            sql_int(waste->objects), sql_int(waste->bytes),
            sql_int(id_of(objects, waste->example)));
    }
    namer_free(&survey.namer);
    big_free(survey.roles);
    big_free(survey.hashes);
    VEC_FREE(survey.found);
    map_free(&survey.by_key);
}

const struct row_table waste_table = {
    "_waste", "CREATE TABLE x (kind, holder, objects, wasted_bytes, id)", 5, 0, fill_waste};
