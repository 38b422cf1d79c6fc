#include "objects/decoders.h"

enum { MAX_TREE_DEPTH = 128 };

struct walk {
    struct objects *objects;
    uint32_t collection;
    const struct rule *rule;
    entry_vec *entries;
    size_t limit;
    uint64_t steps; /* that are left: a dump that was taken during a change can have a cycle */
};

/* A field of the collection itself. */
static struct value own(const struct walk *walk, enum meaning meaning) {
    return role_value(walk->objects, walk->collection, ROLE_COLLECTION, meaning);
}

/* A field of one of its parts. */
static struct value in_part(const struct walk *walk, uint32_t part, enum meaning meaning) {
    return value_meaning(walk->objects, part, walk->rule, meaning);
}

static bool has_room(const struct walk *walk) {
    return walk->entries->count < walk->limit && objects_ok(walk->objects);
}

static bool goes_on(struct walk *walk) {
    return has_room(walk) && walk->steps && walk->steps--;
}

static void add(struct walk *walk, uint32_t key, uint32_t value) {
    if (has_room(walk))
        (void)PUSH(walk->objects, *walk->entries, (struct entry){key, value});
}

/* Some collections put a marker, which they keep in a static field, in place of null. Look for such
 * a field among the referrers. Classes sort last, so search from the end. */
static uint32_t unmasked(struct objects *objects, uint32_t item) {
    const struct rule *marker = rule_of(objects, item, ROLE_MARKER);
    for (struct span span = referrers_of(objects, marker ? item : NO_NODE); span.next < span.end;) {
        uint64_t position = stored(objects, COLUMN_REFERRER, --span.end);
        const struct object_class *holder =
            class_described_by(objects, reference_holder(objects, position));
        if (!holder || !objects_ok(objects))
            break;
        if (marker && has_word(marker->names, holder->name))
            return NO_NODE;
    }
    return item;
}

/* It goes round the array's end. A text file has no sizes, so there a null is an empty place. */
static void decode_array(struct walk *walk) {
    struct array array = array_of(walk->objects, own(walk, FIELD_ARRAY).node);
    struct value size = own(walk, FIELD_SIZE);
    uint64_t start = (uint32_t)own(walk, FIELD_START).bits,
             count = size.type ? min_u64((uint32_t)size.bits, array.length) : array.length;
    bool skips_nulls = walk->rule->skips_nulls || (walk->rule->fields[FIELD_SIZE] && !size.type);
    for (uint64_t i = 0; i < count && has_room(walk); i++) {
        uint32_t item =
            array_element(walk->objects, array, (uint32_t)((start + i) % array.length)).node;
        if (item || !skips_nulls)
            add(walk, item, NO_NODE);
    }
}

/* With skips_nulls, a part that lacks its item, key or value is a marker or was removed. */
static void add_part(struct walk *walk, uint32_t part) {
    bool is_map = walk->rule->is_map;
    struct value is_item = in_part(walk, part, FIELD_IS_ITEM);
    uint32_t key = in_part(walk, part, is_map ? FIELD_KEY : FIELD_ITEM).node,
             value = in_part(walk, part, FIELD_VALUE).node;
    if ((!walk->rule->skips_nulls || (key && (value || !is_map))) && (is_map || key != part) &&
        (!is_item.type || is_item.bits))
        add(walk, is_map ? unmasked(walk->objects, key) : key, value);
}

/* The head of a concurrent deque may lag behind, so first go back from it as far as possible. */
static void decode_chain(struct walk *walk) {
    uint32_t part = own(walk, FIELD_FIRST).node, header = own(walk, FIELD_HEADER).node, other;
    while ((other = in_part(walk, part, FIELD_PREVIOUS).node) && other != part && goes_on(walk))
        part = other;
    for (; part && part != header && goes_on(walk); part = other == part ? NO_NODE : other) {
        add_part(walk, part);
        other = in_part(walk, part, FIELD_NEXT).node;
    }
}

/* A bucket is a chain of entries, a tree that lists its entries too, a segment with an array of its
 * own, or a sign that the entries have moved to a larger array. */
static void add_buckets(struct walk *walk, uint32_t array, bool is_outermost) {
    uint32_t larger = NO_NODE;
    for (struct span span = references_from(walk->objects, array);
         span.next < span.end && goes_on(walk); span.next++) {
        uint32_t entry = reference_target(walk->objects, span.next);
        struct value list = in_part(walk, entry, FIELD_BUCKET_LIST),
                     moved = in_part(walk, entry, FIELD_MOVED_TO),
                     segment = in_part(walk, entry, FIELD_SEGMENT_ARRAY);
        larger = moved.node ? moved.node : larger;
        if (segment.node && is_outermost)
            add_buckets(walk, segment.node, false);
        if (moved.type || segment.type)
            continue;
        for (entry = list.type ? list.node : entry; entry && goes_on(walk);
             entry = in_part(walk, entry, FIELD_NEXT).node)
            add_part(walk, entry);
    }
    if (larger && is_outermost)
        add_buckets(walk, larger, false);
}

static void decode_table(struct walk *walk) {
    if (own(walk, FIELD_NULL_ENTRY).node)
        add_part(walk, own(walk, FIELD_NULL_ENTRY).node);
    add_buckets(walk, own(walk, FIELD_ARRAY).node, true);
}

static void add_subtree(struct walk *walk, uint32_t entry, int depth) {
    for (; entry && depth < MAX_TREE_DEPTH && goes_on(walk);
         entry = in_part(walk, entry, FIELD_RIGHT).node, depth++) {
        add_subtree(walk, in_part(walk, entry, FIELD_LEFT).node, depth + 1);
        add_part(walk, entry);
    }
}

static void decode_tree(struct walk *walk) {
    add_subtree(walk, own(walk, FIELD_ROOT).node, 0);
}

/* Keys and values take turns in one array, or the keys have an array of their own. */
static void decode_pairs(struct walk *walk) {
    struct objects *objects = walk->objects;
    bool are_apart = walk->rule->fields[FIELD_KEYS], skips_nulls = walk->rule->skips_nulls;
    struct array values = array_of(objects, own(walk, FIELD_ARRAY).node),
                 keys = are_apart ? array_of(objects, own(walk, FIELD_KEYS).node) : values;
    struct value size = own(walk, FIELD_SIZE);
    uint32_t step = are_apart ? 1 : 2;
    uint64_t end =
        skips_nulls || !size.type ? values.length : min_u64(values.length, step * size.bits);
    for (uint64_t i = 0; i + step <= end && has_room(walk); i += step) {
        struct entry entry = {array_element(objects, keys, (uint32_t)i).node,
                              array_element(objects, values, (uint32_t)(i + step - 1)).node};
        if (!skips_nulls || (are_apart ? entry.value : entry.key))
            add(walk, unmasked(objects, entry.key), unmasked(objects, entry.value));
    }
}

static void decode_fields(struct walk *walk) {
    uint32_t second = unmasked(walk->objects, own(walk, FIELD_SECOND_ITEM).node);
    add(walk, own(walk, walk->rule->is_map ? FIELD_KEY : FIELD_ITEM).node,
        own(walk, FIELD_VALUE).node);
    if (second)
        add(walk, second, NO_NODE);
}

/* A bit for each of the enum's constants, in one long or in an array of them. */
static void decode_enum_set(struct walk *walk) {
    struct objects *objects = walk->objects;
    struct array universe = array_of(objects, own(walk, FIELD_UNIVERSE).node);
    struct value bits = own(walk, FIELD_BITS);
    struct array words = array_of(objects, bits.node);
    for (uint32_t i = 0; i < universe.length && goes_on(walk); i++)
        if ((bits.node ? array_element(objects, words, i / 64) : bits).bits >> i % 64 & 1)
            add(walk, array_element(objects, universe, i).node, NO_NODE);
}

void decode_collection(struct objects *objects, uint32_t node, size_t limit, entry_vec *entries) {
    static void (*const decoders[])(struct walk *) = {
        [DECODER_ARRAY] = decode_array,      [DECODER_CHAIN] = decode_chain,
        [DECODER_TABLE] = decode_table,      [DECODER_TREE] = decode_tree,
        [DECODER_PAIRS] = decode_pairs,      [DECODER_FIELDS] = decode_fields,
        [DECODER_ENUM_SET] = decode_enum_set};
    const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
    if (rule && decoders[rule->decoder])
        decoders[rule->decoder](
            &(struct walk){objects, node, rule, entries, limit, 2 * objects->nodes});
}
