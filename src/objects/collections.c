#include "objects/collections.h"

#include <string.h>

enum { MAX_WRAPPERS = 8, MAX_TREE_DEPTH = 128 };

struct walk {
    struct objects *objects;
    entry_vec *entries;
    size_t limit;
    uint64_t steps; /* that are left: a dump taken mid-change can have a cycle */
};

struct decoder;
typedef void decode_fn(struct walk *walk, uint32_t node, const struct decoder *decoder);

/* A name may be several, parted by |, of which the first that exists is meant. */
struct decoder {
    const char *class_name;
    enum collection_kind kind;
    decode_fn *decode;
    const char *content, *size, *link;
    bool has_gaps; /* a null in it is an empty place and no item */
};

static const struct decoder *decoder_of(struct object_class *cls);

/* As value_at, but a subclass's own `size` or `table` must not pass for the collection's. A text
 * file does not tell which class declares a field. */
static struct value inherited_value(struct objects *objects, uint32_t node, const char *path) {
    struct object_class *cls = class_of(objects, node);
    const struct decoder *decoder = decoder_of(cls);
    if (!decoder->kind || !objects->id_size)
        return value_at(objects, node, path);
    struct field_list fields = class_fields_of(objects, cls);
    for (; fields.count && class_ancestor(fields.items->owner->super, decoder->class_name);
         fields.count--)
        fields.items++;
    size_t length = strcspn(path, ".");
    struct value value = value_of_field(objects, node, field_named(fields, path, length));
    return path[length] ? value_at(objects, value.node, path + length + 1) : value;
}

static struct value first_value(struct objects *objects, uint32_t node, const char *paths) {
    for (char path[32]; paths && *paths; paths += *paths == '|') {
        size_t length = min_u64(strcspn(paths, "|"), sizeof path - 1);
        memcpy(path, paths, length);
        path[length] = '\0';
        paths += length;
        struct value value = inherited_value(objects, node, path);
        if (value.type)
            return value;
    }
    return (struct value){0};
}

static uint32_t follow(const struct walk *walk, uint32_t node, const char *paths) {
    return first_value(walk->objects, node, paths).node;
}

static bool goes_on(struct walk *walk) {
    return walk->entries->count < walk->limit && walk->steps && walk->steps-- &&
           objects_ok(walk->objects);
}

static void add(struct walk *walk, uint32_t key, uint32_t value) {
    if (walk->entries->count < walk->limit)
        (void)VEC_PUSH(*walk->entries, &walk->objects->error, (struct entry){key, value});
}

/* NO_NODE for the blank object that some collections keep in a static and put in place of null.
 * Class objects are the last nodes, so they end the list of its holders. */
static uint32_t unmasked(struct objects *objects, uint32_t item) {
    static const char *const maskers[] = {"java.util.ImmutableCollections", "java.util.EnumMap",
                                          "java.util.IdentityHashMap", "java.util.WeakHashMap"};
    const char *name = class_of(objects, item)->name;
    if (strcmp(name, "java.lang.Object") != 0 && strcmp(name, "java.util.EnumMap$1") != 0)
        return item;
    for (struct span span = list_of(objects, COLUMN_REFERRER_START, item); span.next < span.end;) {
        uint64_t position = stored(objects, COLUMN_REFERRER, --span.end);
        const struct object_class *holder =
            class_described_by(objects, reference_holder(objects, position));
        if (!holder || !objects_ok(objects))
            break;
        for (size_t i = 0; i < COUNT_OF(maskers); i++)
            if (strcmp(holder->name, maskers[i]) == 0)
                return NO_NODE;
    }
    return item;
}

/* From `first`, going round the end. */
static void add_run(struct walk *walk, struct array array, uint64_t first, uint64_t count,
                    bool has_gaps) {
    for (uint64_t i = 0; i < min_u64(count, array.length) && walk->entries->count < walk->limit &&
                         objects_ok(walk->objects);
         i++) {
        uint32_t item =
            array_element(walk->objects, array, (uint32_t)((first + i) % array.length)).node;
        if (item || !has_gaps)
            add(walk, item, NO_NODE);
    }
}

/* `link` is where a ring starts. */
static void decode_array(struct walk *walk, uint32_t node, const struct decoder *decoder) {
    struct array array = array_of(walk->objects, follow(walk, node, decoder->content));
    struct value size = first_value(walk->objects, node, decoder->size);
    add_run(walk, array, (uint32_t)first_value(walk->objects, node, decoder->link).bits,
            size.type ? (uint32_t)size.bits : array.length,
            decoder->has_gaps || (decoder->size && !size.type));
}

/* `link` leads back from a head that may lag behind the first item. */
static uint32_t first_link(struct walk *walk, uint32_t node, const struct decoder *decoder) {
    uint32_t link = follow(walk, node, decoder->content);
    for (uint32_t before;
         (before = follow(walk, link, decoder->link)) && before != link && goes_on(walk);)
        link = before;
    return link;
}

/* Up to JDK 6 a LinkedList is a ring with a header. */
static void decode_chain(struct walk *walk, uint32_t node, const struct decoder *decoder) {
    uint32_t header = follow(walk, node, "header|voidLink");
    for (uint32_t link = first_link(walk, node, decoder), next;
         link && link != header && goes_on(walk); link = next) {
        uint32_t item = follow(walk, link, "item|element|data");
        if ((item || !decoder->has_gaps) && item != link &&
            number_at(walk->objects, link, "isData", 1))
            add(walk, item, NO_NODE);
        next = follow(walk, link, "next");
        next = next == link ? NO_NODE : next;
    }
}

static void add_entry(struct walk *walk, uint32_t entry) {
    uint32_t key = follow(walk, entry, "key|referent");
    add(walk, unmasked(walk->objects, key), follow(walk, entry, "value|val"));
}

static void add_buckets(struct walk *walk, uint32_t table, int depth) {
    struct objects *objects = walk->objects;
    uint32_t larger = NO_NODE;
    for (struct span span = references_from(objects, table); span.next < span.end && goes_on(walk);
         span.next++) {
        uint32_t entry = reference_target(objects, span.next);
        struct value tree = value_at(objects, entry, "first"),
                     moved = value_at(objects, entry, "nextTable");
        struct value segment = value_at(objects, entry, "table");
        larger = moved.node ? moved.node : larger;
        if (segment.node && depth == 0)
            add_buckets(walk, segment.node, depth + 1);
        if (moved.type || segment.type)
            continue;
        /* A Reference has a `next` of its own, which a subclass's hides unless it has none. */
        for (entry = tree.type ? tree.node : entry; entry && goes_on(walk);) {
            add_entry(walk, entry);
            const struct object_field *next =
                field_named(class_fields_of(objects, class_of(objects, entry)), "next", 4);
            bool is_own = next && strcmp(next->owner->name, "java.lang.ref.Reference") != 0;
            entry = is_own ? value_of_field(objects, entry, next).node : NO_NODE;
        }
    }
    if (larger && depth == 0) /* a ConcurrentHashMap in the middle of growing */
        add_buckets(walk, larger, depth + 1);
}

/* Dalvik keeps the null key outside the table. */
static void decode_table(struct walk *walk, uint32_t node, const struct decoder *decoder) {
    uint32_t outside = follow(walk, node, "entryForNullKey");
    if (outside)
        add_entry(walk, outside);
    add_buckets(walk, follow(walk, node, decoder->content), 0);
}

static void decode_linked_map(struct walk *walk, uint32_t node,
                              const struct decoder *decoder UNUSED) {
    uint32_t header = follow(walk, node, "header");
    for (uint32_t entry = follow(walk, node, "head|header.after|header.nxt");
         entry && entry != header && goes_on(walk); entry = follow(walk, entry, "after|nxt"))
        add_entry(walk, entry);
}

static void add_subtree(struct walk *walk, uint32_t entry, int depth) {
    for (; entry && depth < MAX_TREE_DEPTH && goes_on(walk);
         entry = follow(walk, entry, "right"), depth++) {
        add_subtree(walk, follow(walk, entry, "left"), depth + 1);
        add_entry(walk, entry);
    }
}

static void decode_tree(struct walk *walk, uint32_t node, const struct decoder *decoder UNUSED) {
    add_subtree(walk, follow(walk, node, "root"), 0);
}

/* Markers and removed entries have no key or no value. */
static void decode_skip_list(struct walk *walk, uint32_t node,
                             const struct decoder *decoder UNUSED) {
    for (uint32_t entry = follow(walk, node, "head.node.next"); entry && goes_on(walk);
         entry = follow(walk, entry, "next"))
        if (follow(walk, entry, "key") && follow(walk, entry, "value|val"))
            add_entry(walk, entry);
}

/* Keys and values take turns in one array, or are side by side in `link` and `content`. */
static void decode_pairs(struct walk *walk, uint32_t node, const struct decoder *decoder) {
    struct objects *objects = walk->objects;
    struct array values = array_of(objects, follow(walk, node, decoder->content));
    struct array keys =
        decoder->link ? array_of(objects, follow(walk, node, decoder->link)) : values;
    uint32_t step = decoder->link ? 1 : 2;
    uint64_t end =
        decoder->has_gaps
            ? values.length
            : min_u64(values.length, step * first_value(objects, node, decoder->size).bits);
    for (uint64_t i = 0;
         i + step <= end && walk->entries->count < walk->limit && objects_ok(objects); i += step) {
        struct entry entry = {array_element(objects, keys, (uint32_t)i).node,
                              array_element(objects, values, (uint32_t)(i + step - 1)).node};
        if (!decoder->has_gaps || (decoder->link ? entry.value : entry.key))
            add(walk, unmasked(objects, entry.key), unmasked(objects, entry.value));
    }
}

static void decode_fields(struct walk *walk, uint32_t node, const struct decoder *decoder) {
    uint32_t second = follow(walk, node, decoder->link);
    bool is_map = decoder->kind == COLLECTION_OF_ENTRIES;
    add(walk, follow(walk, node, decoder->content), is_map ? second : NO_NODE);
    if (!is_map && unmasked(walk->objects, second))
        add(walk, second, NO_NODE);
}

/* A bit for each of the enum's constants, in one long or in an array of them. */
static void decode_enum_set(struct walk *walk, uint32_t node,
                            const struct decoder *decoder UNUSED) {
    struct objects *objects = walk->objects;
    struct array universe = array_of(objects, follow(walk, node, "universe"));
    struct value bits = first_value(objects, node, "elements");
    struct array words = array_of(objects, bits.node);
    for (uint32_t i = 0; i < universe.length && goes_on(walk); i++)
        if ((bits.node ? array_element(objects, words, i / 64) : bits).bits >> i % 64 & 1)
            add(walk, array_element(objects, universe, i).node, NO_NODE);
}

static void decode_nothing(struct walk *walk UNUSED, uint32_t node UNUSED,
                           const struct decoder *decoder UNUSED) {}

#define ITEMS(name, ...)                                                                           \
    { "java.util." name, COLLECTION_OF_ITEMS, __VA_ARGS__ }
#define ENTRIES(name, ...)                                                                         \
    { "java.util." name, COLLECTION_OF_ENTRIES, __VA_ARGS__ }

/* One without a function wraps the collection in `content`. */
// clang-format off
static const struct decoder decoders[] = {
    ITEMS("ArrayList", decode_array, "elementData|array", "size"),
    ITEMS("Vector", decode_array, "elementData", "elementCount"),
    ITEMS("Arrays$ArrayList", decode_array, "a"),
    ITEMS("ArrayDeque", decode_array, "elements", NULL, "head", true),
    ITEMS("PriorityQueue", decode_array, "queue|elements", "size"),
    ITEMS("LinkedList", decode_chain, "first|header.next|voidLink.next", "size"),
    ITEMS("ImmutableCollections$ListN", decode_array, "elements"),
    ITEMS("ImmutableCollections$SetN", decode_array, "elements", NULL, NULL, true),
    ITEMS("ImmutableCollections$List12", decode_fields, "e0", NULL, "e1"),
    ITEMS("ImmutableCollections$Set12", decode_fields, "e0", NULL, "e1"),
    ITEMS("Collections$SingletonList", decode_fields, "element"),
    ITEMS("Collections$SingletonSet", decode_fields, "element"),
    ITEMS("Collections$EmptyList", decode_nothing),
    ITEMS("Collections$EmptySet", decode_nothing),
    ITEMS("RegularEnumSet", decode_enum_set),
    ITEMS("JumboEnumSet", decode_enum_set),
    ITEMS("HashSet", NULL, "map|backingMap"),
    ITEMS("TreeSet", NULL, "m|backingMap"),
    ITEMS("Collections$SetFromMap", NULL, "m"),
    ITEMS("Collections$UnmodifiableCollection", NULL, "c"),
    ITEMS("Collections$SynchronizedCollection", NULL, "c"),
    ITEMS("Collections$CheckedCollection", NULL, "c"),
    ITEMS("concurrent.CopyOnWriteArrayList", decode_array, "array|elements"),
    ITEMS("concurrent.CopyOnWriteArraySet", NULL, "al"),
    ITEMS("concurrent.ArrayBlockingQueue", decode_array, "items", "count", "takeIndex"),
    ITEMS("concurrent.PriorityBlockingQueue", decode_array, "queue", "size"),
    ITEMS("concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", decode_array, "queue", "size"),
    ITEMS("concurrent.ForkJoinPool$WorkQueue", decode_array, "array", NULL, "base", true),
    ITEMS("concurrent.DelayQueue", NULL, "q"),
    ITEMS("concurrent.LinkedBlockingQueue", decode_chain, "head", "count.value", NULL, true),
    ITEMS("concurrent.LinkedBlockingDeque", decode_chain, "first", "count", NULL, true),
    ITEMS("concurrent.ConcurrentLinkedQueue", decode_chain, "head", NULL, NULL, true),
    ITEMS("concurrent.ConcurrentLinkedDeque", decode_chain, "head", NULL, "prev", true),
    ITEMS("concurrent.LinkedTransferQueue", decode_chain, "head", NULL, NULL, true),
    ITEMS("concurrent.ConcurrentHashMap$KeySetView", NULL, "map"),
    ITEMS("concurrent.ConcurrentSkipListSet", NULL, "m"),
    ENTRIES("LinkedHashMap", decode_linked_map, "table", "size"),
    ENTRIES("HashMap", decode_table, "table", "size"),
    ENTRIES("Properties", decode_table, "map.table|table"),
    ENTRIES("Hashtable", decode_table, "table", "count|size"),
    ENTRIES("WeakHashMap", decode_table, "table|elementData", "size"),
    ENTRIES("TreeMap", decode_tree, NULL, "size"),
    ENTRIES("IdentityHashMap", decode_pairs, "table|elementData", "size", NULL, true),
    ENTRIES("EnumMap", decode_pairs, "vals|values", "size", "keyUniverse|keys", true),
    ENTRIES("ImmutableCollections$MapN", decode_pairs, "table", "size", NULL, true),
    ENTRIES("ImmutableCollections$Map1", decode_fields, "k0", NULL, "v0"),
    ENTRIES("Collections$SingletonMap", decode_fields, "k", NULL, "v"),
    ENTRIES("Collections$EmptyMap", decode_nothing),
    ENTRIES("Collections$UnmodifiableMap", NULL, "m"),
    ENTRIES("Collections$SynchronizedMap", NULL, "m"),
    ENTRIES("Collections$CheckedMap", NULL, "m"),
    ENTRIES("concurrent.ConcurrentHashMap", decode_table, "table|segments"),
    ENTRIES("concurrent.ConcurrentSkipListMap", decode_skip_list),
    {"java.lang.ThreadLocal$ThreadLocalMap", COLLECTION_OF_ENTRIES, decode_table, "table", "size"},
    {"android.util.ArrayMap", COLLECTION_OF_ENTRIES, decode_pairs, "mArray", "mSize"},
    {"android.util.ArraySet", COLLECTION_OF_ITEMS, decode_array, "mArray", "mSize"},
    {"android.util.SparseArray", COLLECTION_OF_ITEMS, decode_array, "mValues", "mSize"},
    {"", NOT_A_COLLECTION},
};
// clang-format on

static const struct decoder *decoder_of(struct object_class *cls) {
    for (const struct object_class *ancestor = cls; !cls->decoder; ancestor = ancestor->super) {
        const struct decoder *decoder = decoders;
        while (decoder->kind && !(ancestor && strcmp(decoder->class_name, ancestor->name) == 0))
            decoder++;
        if (decoder->kind || !ancestor)
            return cls->decoder = decoder;
    }
    return cls->decoder;
}

enum collection_kind collection_kind_of(struct object_class *cls) {
    return decoder_of(cls)->kind;
}

uint32_t collection_inside(struct objects *objects, uint32_t node) {
    const struct decoder *decoder = decoder_of(class_of(objects, node));
    return decoder->decode ? NO_NODE : first_value(objects, node, decoder->content).node;
}

static uint32_t unwrap(struct objects *objects, uint32_t node) {
    for (int depth = 0;
         depth < MAX_WRAPPERS && node && !decoder_of(class_of(objects, node))->decode; depth++)
        node = collection_inside(objects, node);
    return node;
}

bool collection_is_readable(struct objects *objects, uint32_t node) {
    return decoder_of(class_of(objects, unwrap(objects, node)))->decode != NULL;
}

void collection_entries(struct objects *objects, uint32_t node, size_t limit, entry_vec *entries) {
    struct walk walk = {objects, entries,
                        limit > SIZE_MAX - entries->count ? SIZE_MAX : entries->count + limit,
                        2 * objects->nodes};
    node = unwrap(objects, node);
    const struct decoder *decoder = decoder_of(class_of(objects, node));
    if (decoder->decode)
        decoder->decode(&walk, node, decoder);
}

/* A ConcurrentHashMap spreads its count over cells when threads contend. */
int64_t collection_count(struct objects *objects, uint32_t node) {
    node = unwrap(objects, node);
    struct value size = first_value(objects, node, decoder_of(class_of(objects, node))->size);
    if (size.type > TYPE_OBJECT)
        return (uint32_t)size.bits;
    struct value base = value_at(objects, node, "baseCount");
    for (struct span cells = references_from(objects, node_at(objects, node, "counterCells"));
         cells.next < cells.end && objects_ok(objects); cells.next++)
        base.bits +=
            (uint64_t)number_at(objects, reference_target(objects, cells.next), "value", 0);
    return base.type == TYPE_LONG ? (int64_t)base.bits : -1;
}

uint64_t collection_size(struct objects *objects, uint32_t node) {
    int64_t own = collection_count(objects, node);
    if (own >= 0)
        return (uint64_t)own;
    entry_vec entries = {0};
    collection_entries(objects, node, SIZE_MAX, &entries);
    uint64_t count = entries.count;
    VEC_FREE(entries);
    return count;
}

uint32_t collection_array(struct objects *objects, uint32_t node) {
    node = unwrap(objects, node);
    const struct decoder *decoder = decoder_of(class_of(objects, node));
    uint32_t content = decoder->decode == decode_fields
                           ? NO_NODE
                           : first_value(objects, node, decoder->content).node;
    return class_of(objects, content)->is_array ? content : NO_NODE;
}
