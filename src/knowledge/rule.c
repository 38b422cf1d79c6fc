#include "knowledge/rule.h"

#include <string.h>

#include "format/names.h"
#include "format/tags.h"
#include "format/writer.h"

/* What a rule can say that a class `is`. Lists are words with spaces between them. A meaning with
 * a star must be given. */
static const struct kind {
    const char *is;
    enum role role;
    const char *own;    /* meanings whose fields the class must have, if they are given */
    const char *others; /* those that it may lack, or that are fields of the objects inside it */
    const char *key;    /* more keys that the rule takes */
    const char *decoder_name;
    enum decoder decoder;
    bool is_of_jvm; /* the import stores what follows from it, so only we may say it */
} kinds[] = {
// clang-format off
#define WALKED(is, name, id, own, others) {is, ROLE_COLLECTION, own, others, "skips_nulls counts_by_two", name, DECODER_##id}
    WALKED("collection", "array", ARRAY, "array* size start end added", "gap has_gaps"),
    WALKED("collection", "chain", CHAIN, "first* size", "item* next* previous header is_item"),
    WALKED("collection", "fields", FIELDS, "item* second_item", ""),
    WALKED("collection", "enum-set", ENUM_SET, "universe* bits*", ""),
    WALKED("collection", "own-chain", OWN_CHAIN, "item* next*", ""),
    WALKED("collection", "table", TABLE, "array* size", "item* next"),
    WALKED("collection", "tree", TREE, "root* size", "item* left* right* thread_bits"),
    WALKED("collection", "slots", SLOTS, "array* size bits", "uses_last first links"),
    WALKED("collection", "listed", LISTED, "item* size", "branches null_item"),
    WALKED("collection", "trie", TRIE, "root* size", "content* bits*"),
    WALKED("collection", "chunks", CHUNKS, "array* start* added*", "overflow* segment_array"),
    WALKED("collection", "wrapper", WRAPPER, "inner* size", ""),
    WALKED("collection", "empty", EMPTY, "", ""),
    WALKED("map", "table", TABLE, "array* size", "key* value* next null_entry bucket_list moved_to "
                                                 "segment_array base_count count_cells cell_count"),
    WALKED("map", "chain", CHAIN, "first* size", "key* value* next* previous header array"),
    WALKED("map", "tree", TREE, "root* size", "key* value* left* right* thread_bits"),
    WALKED("map", "pairs", PAIRS, "array* keys size", ""),
    WALKED("map", "fields", FIELDS, "key* value*", ""),
    WALKED("map", "own-chain", OWN_CHAIN, "key* value* next*", ""),
    WALKED("map", "slots", SLOTS, "array* keys size", "uses_last first links marks end has_zero "
                                  "zero_value has_one one_value gap null_item overflow"),
    WALKED("map", "listed", LISTED, "key* value*", ""),
    WALKED("map", "trie", TRIE, "root* size", "content* bits* key* value*"),
    WALKED("map", "groups", GROUPS, "inner* size", ""),
    WALKED("map", "wrapper", WRAPPER, "inner* size", "key value"),
    WALKED("map", "empty", EMPTY, "", ""),
    // clang-format on
    {"part", ROLE_PART, "", "item key value"},
    {"container", ROLE_CONTAINER},
    {"fixed-size", ROLE_FIXED_SIZE},
// clang-format off
#define PRINTED(name, id) {"printable", ROLE_PRINTABLE, "pieces*", "", NULL, name, DECODER_##id}
    PRINTED("value", VALUE), PRINTED("flag", FLAG), PRINTED("sum", SUM), PRINTED("millis", MILLIS),
    PRINTED("instant", INSTANT), PRINTED("duration", DURATION), PRINTED("date", DATE),
    PRINTED("time", TIME), PRINTED("date-time", DATE_TIME), PRINTED("decimal", DECIMAL),
    PRINTED("uuid", UUID),
    // clang-format on
    {"marker", ROLE_MARKER, .key = "static_of"},
    {"plumbing", ROLE_PLUMBING, .key = "firm"},
    {"library", ROLE_PLUMBING, .key = "firm"},
    {"application", ROLE_PLUMBING, .key = "firm"},
    {"launcher", ROLE_LAUNCHER},
    {"main-keeper", ROLE_MAIN_KEEPER, "", "value*", .is_of_jvm = true},
    {"protection-domain", ROLE_DOMAIN, "location*"},
    {"context", ROLE_CONTEXT},
    {"baseline", ROLE_BASELINE},
    {"bounded-cache", ROLE_BOUNDED_CACHE, "capacity*", "size"},
    {"known-leak", ROLE_KNOWN_LEAK, "pile", "name size", "summary advice"},
    {"known-item", ROLE_KNOWN_ITEM, "", "", "summary advice"},
    {"known-wait", ROLE_KNOWN_WAIT, "", "", "summary advice methods"},
    {"idle", ROLE_IDLE, "", "", "methods"},
    {"class-definer", ROLE_DEFINER, "", "", "methods"},
    {"out-of-memory", ROLE_OUT_OF_MEMORY, "message*", "backtrace"},
    {"series", ROLE_SERIES, "name* array*", "key* value*"},
    {"lock", ROLE_LOCK, "owner* second"},
    {"queue", ROLE_QUEUE},
    {"blocking-queue", ROLE_BLOCKING_QUEUE, "", "full"},
    {"box", ROLE_BOX, "", "value*", "of"},
    {"string", ROLE_STRING, "array*", "coder start size", .is_of_jvm = true},
    {"string-builder", ROLE_STRING_BUILDER, "array*", "coder size"},
    {"thread", ROLE_THREAD, "", "name group parent_group daemon state blocker", .is_of_jvm = true},
    {"virtual-thread", ROLE_VIRTUAL_THREAD, "", "state task", .is_of_jvm = true},
    {"thread-local-map", ROLE_THREAD_LOCAL_MAP},
    {"thread-local-entry", ROLE_THREAD_LOCAL_ENTRY, "key*"},
    {"loader", ROLE_LOADER, .is_of_jvm = true},
    {"built-in-loader", ROLE_BUILT_IN_LOADER},
    {"stoppable-loader", ROLE_STOPPABLE_LOADER, "state*", "", "stopped_states"},
    {"executor", ROLE_EXECUTOR, "queue queues", "workers worker_thread"},
    {"scheduled-queue", ROLE_SCHEDULED_QUEUE},
    {"bounded-queue", ROLE_BOUNDED_QUEUE, "capacity*"},
    {"task-wrapper", ROLE_TASK_WRAPPER, "task*"},
    {"future", ROLE_FUTURE, "state*"},
    {"buffer", ROLE_BUFFER, "address* capacity*",
     "viewed cleaner cleaner_next cleaner_address file array arena"},
    {"buffer-owner", ROLE_BUFFER_OWNER, "memory*", "borrowed left_over"},
    {"module-image", ROLE_MODULE_IMAGE, "memory*"},
    {"arena", ROLE_ARENA, "first* state*", "next* second"},
    {"arena-block", ROLE_ARENA_BLOCK, "address* size* file"},
    {"pool-arena", ROLE_POOL_ARENA, "owner* heap*"},
    {"pool-counter", ROLE_POOL_COUNTER, "base_count* arena", "count_cells cell_count"},
    {"pool-chunk", ROLE_POOL_CHUNK, "arena* memory* size*", "free counted pages first previous"},
    {"pool-page", ROLE_POOL_PAGE, "size* slots* slot_size* free* used*"},
    {"pool-buffer", ROLE_POOL_BUFFER, "chunk* size*"},
    {"pool-cache-entry", ROLE_POOL_CACHE_ENTRY, "chunk*", "size handle"},
    {"pool-limit", ROLE_POOL_LIMIT, "", "capacity used"},
    {"direct-limit", ROLE_DIRECT_LIMIT, "", "capacity used"},
    {"activity", ROLE_ACTIVITY, "destroyed*"},
    {"fragment", ROLE_FRAGMENT, "manager*", "used"},
    {"native-cleaner", ROLE_NATIVE_CLEANER, "owner* size*"},
};

#define AS_TEXT(name) #name,
static const char *const meaning_names[] = {EACH_MEANING(AS_TEXT)};

#define DIGITS "0123456789"
#define REFUSE(...) error_set(err, ERROR_INPUT, __VA_ARGS__)

bool has_word(const json_t *words, const char *word) {
    for (size_t i = 0; word_at(words, i); i++)
        if (strcmp(word_at(words, i), word) == 0)
            return true;
    return false;
}

/* Accepts NULL for the list. */
static bool is_listed(const char *list, const char *word) {
    for (size_t length; list && *list; list += length + strspn(list + length, "* ")) {
        length = strcspn(list, "* ");
        if (strlen(word) == length && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

static enum meaning meaning_named(const char *name, size_t length) {
    enum meaning meaning = 0;
    while (meaning + 1 < MEANING_LIMIT && (strlen(meaning_names[meaning]) != length ||
                                           strncasecmp(meaning_names[meaning], name, length) != 0))
        meaning++;
    return meaning;
}

static bool check_words(const json_t *words, const char *key, struct error *err) {
    size_t count = 0;
    while (word_at(words, count) && word_at(words, count)[0])
        count++;
    return (count && (!json_is_array(words) || count == json_array_size(words))) ||
           REFUSE("\"%s\" takes a name or a list of names", key);
}

/* A name, and then any of .name, [3] and []. */
static bool is_path(const char *path) {
    size_t length = strcspn(path, ".[]");
    while (length && path[length]) {
        path += length;
        size_t inner = *path == '.' ? strcspn(path + 1, ".[]") : strspn(path + 1, DIGITS);
        length = *path == '.' && inner                    ? inner + 1
                 : *path == '[' && path[inner + 1] == ']' ? inner + 2
                                                          : 0;
    }
    return length != 0;
}

static bool check_paths(const json_t *paths, const char *key, struct error *err) {
    for (size_t i = 0; word_at(paths, i); i++)
        if (!is_path(word_at(paths, i)))
            return REFUSE("\"%s\" takes a field or a path, such as table[0].next, not \"%s\"", key,
                          word_at(paths, i));
    return true;
}

/* Only a hidden class has a slash, before its number: Shop$$Lambda/0x7f00. */
static bool check_class_names(const json_t *names, struct error *err) {
    const char *name;
    for (size_t i = 0; (name = word_at(names, i)); i++) {
        const char *slash = strchr(name, '/');
        if (slash && !strspn(slash + 1, strchr(name, '$') ? DIGITS "*?" : DIGITS))
            return REFUSE("a class's name has dots, as in java.util.List, not \"%s\"", name);
    }
    return true;
}

/* An error lists what could have been said. */
static const struct kind *find_kind(const json_t *json, bool is_built_in, struct error *err) {
    const char *is = json_string_value(json_object_get(json, "is")),
               *decoder = json_string_value(json_object_get(json, "decoder"));
    CLEANUP(writer_free) struct writer roles = {0}, decoders = {0};
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if ((is_built_in || !kind->is_of_jvm) &&
            (kind == kinds || strcmp(kind[-1].is, kind->is) != 0))
            writer_printf(&roles, ", %s", kind->is);
        if (!is || strcmp(kind->is, is) != 0)
            continue;
        if (!kind->decoder_name || (decoder && strcmp(kind->decoder_name, decoder) == 0))
            return kind;
        writer_printf(&decoders, ", %s", kind->decoder_name);
    }
    const byte_vec *choices = decoders.bytes.count ? &decoders.bytes : &roles.bytes;
    REFUSE("\"%s\" must be one of:%s", decoders.bytes.count ? "decoder" : "is",
           choices->count ? (const char *)choices->items + 1 : "");
    return NULL;
}

static bool check_required(const char *list, const struct rule *rule, struct error *err) {
    for (size_t length; list && *list; list += length + strspn(list + length, "* ")) {
        length = strcspn(list, "* ");
        if (list[length] == '*' && !rule->fields[meaning_named(list, length)])
            return REFUSE("\"fields\" lacks \"%.*s\"", (int)length, list);
    }
    return true;
}

static bool refuse_meaning(const char *name, const struct kind *kind, struct error *err) {
    CLEANUP(writer_free) struct writer taken = {0};
    for (int i = 0; i < 2; i++)
        for (const char *list = i ? kind->others : kind->own; list && *list;
             list += strspn(list, "* ")) {
            writer_printf(&taken, ", %.*s", (int)strcspn(list, "* "), list);
            list += strcspn(list, "* ");
        }
    return REFUSE("\"fields\" has no use for \"%s\" here; it takes%s", name,
                  taken.bytes.count ? (const char *)taken.bytes.items + 1 : " nothing");
}

static bool read_fields(json_t *fields, const struct kind *kind, struct rule *rule,
                        struct error *err) {
    if (fields && !json_is_object(fields))
        return REFUSE("\"fields\" takes an object, such as {\"size\": \"count\"}");
    const char *name;
    json_t *paths;
    json_object_foreach (fields, name, paths) {
        if (!is_listed(kind->own, name) && !is_listed(kind->others, name))
            return refuse_meaning(name, kind, err);
        if (!check_words(paths, name, err) || !check_paths(paths, name, err))
            return false;
        rule->fields[meaning_named(name, strlen(name))] = paths;
        rule->must_exist[meaning_named(name, strlen(name))] = is_listed(kind->own, name);
    }
    return check_required(kind->own, rule, err) && check_required(kind->others, rule, err);
}

static bool read_key(const char *key, const json_t *value, const struct kind *kind,
                     struct rule *rule, struct error *err) {
    if (is_listed(kind->decoder_name ? "is note fields decoder" : "is note fields", key))
        return true;
    if (strcmp(key, "class") == 0)
        return check_words(rule->classes = value, key, err);
    if (strcmp(key, "extends") == 0 && kind->role != ROLE_PLUMBING)
        return (rule->extends = json_string_value(value)) || REFUSE("\"extends\" takes one name");
    if (!is_listed(kind->key, key))
        return REFUSE("a rule with \"is\": \"%s\" has no key \"%s\"", kind->is, key);
    if (is_listed("summary advice", key))
        return (*(key[0] == 's' ? &rule->summary : &rule->advice) = json_string_value(value)) ||
               REFUSE("\"%s\" takes a text", key);
    if (!is_listed("skips_nulls counts_by_two firm", key))
        return check_words(rule->names = value, key, err);
    *(key[0] == 's'   ? &rule->skips_nulls
      : key[0] == 'f' ? &rule->is_firm
                      : &rule->counts_by_two) = json_is_true(value);
    return json_is_boolean(value) || REFUSE("\"%s\" takes true or false", key);
}

/* What the table of kinds cannot say. */
static bool check_whole(const json_t *json, const struct rule *rule, struct error *err) {
    if (rule->role == ROLE_EXECUTOR && !rule->fields[FIELD_QUEUE] && !rule->fields[FIELD_QUEUES])
        return REFUSE("\"fields\" lacks \"queue\" or \"queues\"");
    if (rule->role == ROLE_MARKER && !rule->names)
        return REFUSE("a marker needs \"static_of\"");
    if (rule->role == ROLE_BOX && rule->names &&
        (word_at(rule->names, 1) || type_named(word_at(rule->names, 0)) <= TYPE_OBJECT))
        return REFUSE(
            "\"of\" must be one of: boolean, char, float, double, byte, short, int, long");
    return check_class_names(rule->classes, err) &&
           check_class_names(json_object_get(json, "extends"), err) &&
           check_class_names(json_object_get(json, "static_of"), err);
}

bool rule_read(json_t *json, bool is_built_in, struct rule *rule, struct error *err) {
    if (!json_is_object(json))
        return REFUSE(
            "a rule is an object, such as {\"class\": \"org.lib.*\", \"is\": \"plumbing\"}");
    const struct kind *kind = find_kind(json, is_built_in, err);
    if (!kind)
        return false;
    if (kind->is_of_jvm && !is_built_in)
        return REFUSE("only a built-in rule can have \"is\": \"%s\"", kind->is);
    *rule = (struct rule){kind->role, kind->decoder, strcmp(kind->is, "map") == 0,
                          .is_firm = !is_built_in};
    if (kind->role == ROLE_PLUMBING)
        rule->tier = kind->is[0] == 'a'   ? TIER_APPLICATION
                     : kind->is[0] == 'l' ? TIER_LIBRARY
                                          : TIER_PLUMBING;
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value)
        if (!read_key(key, value, kind, rule, err))
            return false;
    rule->has_series = rule->summary && strstr(rule->summary, "{tag}");
    return (rule->classes || rule->extends || REFUSE("it needs a \"class\"")) &&
           read_fields(json_object_get(json, "fields"), kind, rule, err) &&
           check_whole(json, rule, err);
}
