#include "objects/decoders.h"

#include <string.h>

#include "objects/slots.h"

enum { MAX_TREE_DEPTH = 128 };

/* Some collections put a marker, which they keep in a static field, in place of null. Look for such
 * a field among the referrers. Classes sort last, so search from the end. */
static struct value unmasked(struct objects *objects, struct value item) {
    const struct rule *marker = rule_of(objects, item.node, ROLE_MARKER);
    for (struct span span = referrers_of(objects, marker ? item.node : NO_NODE);
         span.next < span.end;) {
        uint64_t position = stored(objects, COLUMN_REFERRER, --span.end);
        const struct object_class *holder =
            class_described_by(objects, reference_holder(objects, position));
        if (!holder || !objects_ok(objects))
            break;
        if (marker && has_word(marker->names, holder->name))
            return (struct value){TYPE_OBJECT};
    }
    return item;
}

/* A queue's count of all that was ever added, or taken. Some keep a flag in the lowest bit. */
static uint64_t own_index(const struct walk *walk, enum meaning meaning) {
    return own(walk, meaning).bits >> walk->rule->counts_by_two;
}

/* It goes round the array's end. A text file has no sizes, so there a null is an empty place. */
static void decode_array(struct walk *walk) {
    struct array array = array_of(walk->objects, own(walk, FIELD_ARRAY).node);
    struct value size = own(walk, FIELD_SIZE);
    int64_t known = size.type > TYPE_OBJECT ? value_as_integer(size)
                                            : decode_count(walk->objects, walk->collection);
    uint64_t start = own_index(walk, FIELD_START), count = min_u64((uint64_t)known, array.length);
    bool skips_nulls = walk->rule->skips_nulls || (walk->rule->fields[FIELD_SIZE] && !size.type);
    for (uint64_t i = 0; i < count && has_room(walk); i++) {
        struct value item =
            array_element(walk->objects, array, (uint32_t)((start + i) % array.length));
        if (is_something(item) || !skips_nulls)
            add_item(walk, item);
    }
}

/* A queue of rings. The last slot of each leads to the next ring, and a marker says when to go. */
static void decode_chunks(struct walk *walk) {
    struct objects *objects = walk->objects;
    struct array ring = array_of(objects, own(walk, FIELD_ARRAY).node);
    uint64_t index = own_index(walk, FIELD_START), end = own_index(walk, FIELD_ADDED);
    while (index < end && ring.length > 1 && goes_on(walk)) {
        struct value item = array_element(objects, ring, (uint32_t)(index % (ring.length - 1)));
        if (is_marker(item, walk->overflow)) {
            uint32_t next = array_element(objects, ring, ring.length - 1).node,
                     wrapped = in_part(walk, next, FIELD_SEGMENT_ARRAY).node;
            ring = array_of(objects, wrapped ? wrapped : next);
            continue;
        }
        if (item.node)
            add_item(walk, item);
        index++;
    }
}

static bool is_set(struct value value) {
    return is_something(value) || value.dangles;
}

/* With skips_nulls, a part whose item, key or value is null is a marker or was removed. */
static void add_part(struct walk *walk, uint32_t part) {
    bool is_map = walk->rule->is_map;
    struct value is_item = in_part(walk, part, FIELD_IS_ITEM),
                 key = in_part(walk, part, is_map ? FIELD_KEY : FIELD_ITEM),
                 value = in_part(walk, part, FIELD_VALUE);
    if ((!walk->rule->skips_nulls || (is_set(key) && (is_set(value) || !is_map))) &&
        (is_map || key.node != part) && (!is_item.type || is_item.bits))
        add(walk, is_map ? unmasked(walk->objects, key) : key, value);
}

/* An immutable list is its own first link, and ends in an object of another class. */
static void decode_own_chain(struct walk *walk) {
    const struct object_class *cls = class_of(walk->objects, walk->collection);
    for (uint32_t part = walk->collection; class_of(walk->objects, part) == cls && goes_on(walk);
         part = in_part(walk, part, FIELD_NEXT).node)
        add_part(walk, part);
}

/* The head of a concurrent deque may lag behind, so first go back from it as far as possible. */
static void decode_chain(struct walk *walk) {
    uint32_t part = own(walk, FIELD_FIRST).node, header = own(walk, FIELD_HEADER).node, other;
    while ((other = in_part(walk, part, FIELD_PREVIOUS).node) && other != part && goes_on(walk))
        part = other;
    for (; part && part != header && part != walk->collection && goes_on(walk);
         part = other == part ? NO_NODE : other) {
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

/* In a threaded tree, one of the top two bits says that a link leads to a neighbour, not a child.
 */
static uint32_t child_of(const struct walk *walk, uint32_t entry, enum meaning side) {
    bool is_thread =
        in_part(walk, entry, FIELD_THREAD_BITS).bits >> (side == FIELD_LEFT ? 30 : 31) & 1;
    return is_thread ? NO_NODE : in_part(walk, entry, side).node;
}

static void add_subtree(struct walk *walk, uint32_t entry, int depth) {
    for (; entry && depth < MAX_TREE_DEPTH && goes_on(walk);
         entry = child_of(walk, entry, FIELD_RIGHT), depth++) {
        add_subtree(walk, child_of(walk, entry, FIELD_LEFT), depth + 1);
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
        struct value key = array_element(objects, keys, (uint32_t)i),
                     value = array_element(objects, values, (uint32_t)(i + step - 1));
        if (!skips_nulls || is_something(are_apart ? value : key))
            add(walk, unmasked(objects, key), unmasked(objects, value));
    }
}

static void decode_fields(struct walk *walk) {
    struct value second = unmasked(walk->objects, own(walk, FIELD_SECOND_ITEM));
    add(walk, own(walk, walk->rule->is_map ? FIELD_KEY : FIELD_ITEM), own(walk, FIELD_VALUE));
    if (second.node)
        add_item(walk, second);
}

/* `value` is an item, or arrays of items so many `levels` deep. In place of an item there may be a
 * bucket, whose `branches` hold several. Only the last of those leads to a further bucket. */
static void add_nested(struct walk *walk, struct value value, size_t levels) {
    struct objects *objects = walk->objects;
    struct array array = array_of(objects, levels ? value.node : NO_NODE);
    for (uint32_t i = 0; i < array.length && has_room(walk); i++)
        add_nested(walk, array_element(objects, array, i), levels - 1);
    if (levels)
        return;
    const json_t *branches = walk->rule->fields[FIELD_BRANCHES];
    while (in_part(walk, value.node, FIELD_BRANCHES).type &&
           is_part(objects, class_of(objects, value.node)) && goes_on(walk)) {
        size_t i = 0;
        for (; word_at(branches, i + 1); i++)
            if (node_at(objects, value.node, word_at(branches, i)))
                add_item(walk, value_at(objects, value.node, word_at(branches, i)));
        value = value_at(objects, value.node, word_at(branches, i));
    }
    if (is_something(value) || (value.type && !walk->rule->skips_nulls))
        add_item(walk, value);
}

/* Each of the rule's fields counts, in turn. Each "[]" after a name opens an array. */
static void decode_listed(struct walk *walk) {
    struct objects *objects = walk->objects;
    const json_t *const *fields = walk->rule->fields;
    struct field_list own_fields = fields_in(objects, walk->collection);
    walk->room = (uint64_t)integer_or(own(walk, FIELD_SIZE), -1);
    const char *name;
    for (size_t i = 0; (name = word_at(fields[walk->rule->is_map ? FIELD_KEY : FIELD_ITEM], i));
         i++) {
        size_t length = strcspn(name, "[");
        struct value value =
            value_of_field(objects, walk->collection, field_named(own_fields, name, length));
        if (!walk->rule->is_map)
            add_nested(walk, value, min_u64(strlen(name + length) / 2, MAX_TREE_DEPTH));
        else if (value.type && word_at(fields[FIELD_VALUE], i))
            add(walk, value, value_at(objects, walk->collection, word_at(fields[FIELD_VALUE], i)));
    }
}

static bool add_colliding(void *context, struct entry entry) {
    struct walk *walk = context;
    if (walk->rule->is_map)
        add_part(walk, entry.key);
    else
        add_item(walk, entry_key(entry));
    return has_room(walk);
}

/* A node's array starts with an entry for each bit that is set, and ends with the nodes below it,
 * last first. Where hashes collide, a node has a list in place of the array. */
static void add_trie(struct walk *walk, uint32_t part, int depth) {
    struct objects *objects = walk->objects;
    uint32_t content = in_part(walk, part, FIELD_CONTENT).node, step = walk->rule->is_map ? 2 : 1,
             used = step * (uint32_t)__builtin_popcountll(in_part(walk, part, FIELD_BITS).bits);
    const struct rule *list = rule_of(objects, content, ROLE_COLLECTION);
    struct array array = array_of(objects, content);
    if (list && list->decoder != DECODER_TRIE)
        decode_collection(objects, content, add_colliding, walk);
    for (uint32_t i = 0; i < used && i < array.length; i += step)
        add(walk, array_element(objects, array, i),
            step == 2 ? array_element(objects, array, i + 1) : (struct value){0});
    for (uint32_t i = array.length; i > used && depth < MAX_TREE_DEPTH && goes_on(walk); i--)
        add_trie(walk, array_element(objects, array, i - 1).node, depth + 1);
}

static void decode_trie(struct walk *walk) {
    add_trie(walk, own(walk, FIELD_ROOT).node, 0);
}

/* A bit for each of the enum's constants, in one long or in an array of them. */
static void decode_enum_set(struct walk *walk) {
    struct objects *objects = walk->objects;
    struct array universe = array_of(objects, own(walk, FIELD_UNIVERSE).node);
    struct value bits = own(walk, FIELD_BITS);
    struct array words = array_of(objects, bits.node);
    for (uint32_t i = 0; i < universe.length && goes_on(walk); i++)
        if ((bits.node ? array_element(objects, words, i / 64) : bits).bits >> i % 64 & 1)
            add_item(walk, array_element(objects, universe, i));
}

/* The object in a static field of the collection's class, or of an ancestor. */
static uint32_t marker_of(const struct walk *walk, enum meaning meaning) {
    struct objects *objects = walk->objects;
    uint32_t marker = NO_NODE;
    for (const struct object_class *cls = class_of(objects, walk->collection);
         walk->rule->fields[meaning] && cls && !marker; cls = cls->super)
        marker = in_part(walk, node_of(objects, cls->id), meaning).node;
    return marker;
}

void decode_collection(struct objects *objects, uint32_t node, entry_fn *visit, void *context) {
    static void (*const decoders[DECODER_LIMIT])(struct walk *) = {
        [DECODER_ARRAY] = decode_array,       [DECODER_CHAIN] = decode_chain,
        [DECODER_TABLE] = decode_table,       [DECODER_TREE] = decode_tree,
        [DECODER_PAIRS] = decode_pairs,       [DECODER_FIELDS] = decode_fields,
        [DECODER_ENUM_SET] = decode_enum_set, [DECODER_SLOTS] = decode_slots,
        [DECODER_LISTED] = decode_listed,     [DECODER_TRIE] = decode_trie,
        [DECODER_CHUNKS] = decode_chunks,     [DECODER_OWN_CHAIN] = decode_own_chain};
    const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
    if (!rule || !decoders[rule->decoder])
        return;
    struct walk walk = {objects,   node,    rule,
                        visit,     context, .steps = 2 * objects->nodes + objects->reference_count,
                        UINT64_MAX};
    walk.gap = marker_of(&walk, FIELD_GAP);
    walk.null_item = marker_of(&walk, FIELD_NULL_ITEM);
    walk.overflow = marker_of(&walk, FIELD_OVERFLOW);
    decoders[rule->decoder](&walk);
}

/* A concurrent map spreads its count over cells or segments, so that threads do not contend. */
static int64_t count_in_cells(const struct walk *walk) {
    struct objects *objects = walk->objects;
    struct value base = own(walk, FIELD_BASE_COUNT);
    uint32_t cells = own(walk, FIELD_COUNT_CELLS).node;
    for (struct span span = references_from(objects, cells);
         span.next < span.end && objects_ok(objects); span.next++)
        base.bits += in_part(walk, reference_target(objects, span.next), FIELD_CELL_COUNT).bits;
    return base.type > TYPE_OBJECT || (cells && objects->id_size) ? value_as_integer(base) : -1;
}

/* An array that has no `size` is full, or is a ring between two places. */
static int64_t count_in_array(const struct walk *walk) {
    struct array array = array_of(walk->objects, own(walk, FIELD_ARRAY).node);
    uint64_t length = array.length;
    struct value end = own(walk, FIELD_END);
    if (end.type && length)
        return (int64_t)((end.bits + length - own(walk, FIELD_START).bits) % length);
    bool is_full = array.type && !walk->rule->skips_nulls && !walk->rule->fields[FIELD_SIZE];
    return is_full ? (int64_t)length : -1;
}

int64_t decode_count(struct objects *objects, uint32_t node) {
    const struct walk walk = {objects, node, rule_of(objects, node, ROLE_COLLECTION)};
    struct value size = own(&walk, FIELD_SIZE);
    if (!walk.rule || own(&walk, FIELD_HAS_GAPS).bits)
        return -1;
    if (size.type > TYPE_OBJECT)
        return (int64_t)(size.bits + own(&walk, FIELD_HAS_ZERO).bits +
                         own(&walk, FIELD_HAS_ONE).bits +
                         (unsigned)__builtin_popcountll(own(&walk, FIELD_BITS).bits));
    if (size.node && size.node == own(&walk, FIELD_ARRAY).node)
        return array_of(objects, size.node).length;
    if (own(&walk, FIELD_ADDED).type)
        return (int64_t)(own_index(&walk, FIELD_ADDED) - own_index(&walk, FIELD_START));
    return walk.rule->decoder == DECODER_ARRAY ? count_in_array(&walk) : count_in_cells(&walk);
}
