/* One rule: it gives some classes a role, and says which of their fields mean what. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* What a class can be. At most one rule holds for each role of a class. */
enum role {
    /* Subclasses inherit these. */
    ROLE_COLLECTION,
    ROLE_FIXED_SIZE,
    ROLE_CONTAINER,
    ROLE_PRINTABLE,
    ROLE_THREAD,
    ROLE_VIRTUAL_THREAD,
    ROLE_LOADER,
    ROLE_STOPPABLE_LOADER,
    ROLE_THREAD_LOCAL_MAP,
    ROLE_EXECUTOR,
    ROLE_SCHEDULED_QUEUE,
    ROLE_BOUNDED_QUEUE,
    ROLE_FUTURE,
    ROLE_BUFFER,
    ROLE_BUFFER_OWNER,
    ROLE_MODULE_IMAGE,
    ROLE_ARENA,
    ROLE_ARENA_BLOCK,
    ROLE_POOL_ARENA,
    ROLE_POOL_COUNTER,
    ROLE_POOL_CHUNK,
    ROLE_POOL_PAGE,
    ROLE_POOL_BUFFER,
    ROLE_POOL_CACHE_ENTRY,
    ROLE_POOL_LIMIT,
    ROLE_DIRECT_LIMIT,
    ROLE_ACTIVITY,
    ROLE_FRAGMENT,
    ROLE_NATIVE_CLEANER,
    ROLE_DOMAIN,
    ROLE_LOCK,
    ROLE_QUEUE,
    ROLE_BLOCKING_QUEUE,
    ROLE_KNOWN_ITEM,
    ROLE_OUT_OF_MEMORY,
    ROLE_CONTEXT,
    ROLE_BASELINE,
    ROLE_BOUNDED_CACHE,
    ROLE_SERIES,
    ROLE_KNOWN_LEAK, /* every rule that fits counts, not only the first */

    /* These hold only for the classes that a rule names. */
    ROLE_FIRST_EXACT,
    ROLE_PART = ROLE_FIRST_EXACT,
    ROLE_PLUMBING,
    ROLE_MARKER,
    ROLE_STRING,
    ROLE_STRING_BUILDER,
    ROLE_BOX,
    ROLE_BUILT_IN_LOADER,
    ROLE_THREAD_LOCAL_ENTRY,
    ROLE_TASK_WRAPPER,
    ROLE_MAIN_KEEPER,
    ROLE_LAUNCHER,
    ROLE_KNOWN_WAIT, /* these three are looked up by the name in a frame */
    ROLE_IDLE,
    ROLE_DEFINER,
    ROLE_LIMIT,
};

/* Whose code a class is. The earlier it is in this list, the sooner it is blamed. */
enum tier { TIER_UNKNOWN, TIER_APPLICATION, TIER_LIBRARY, TIER_PLUMBING };

/* The ways to walk a collection. objects/decoders.c has the code of each. */
enum decoder {
    DECODER_EMPTY,
    DECODER_WRAPPER,
    DECODER_ARRAY,
    DECODER_CHAIN,
    DECODER_TABLE,
    DECODER_TREE,
    DECODER_PAIRS,
    DECODER_FIELDS,
    DECODER_ENUM_SET,
    DECODER_OWN_CHAIN,
    DECODER_SLOTS,
    DECODER_LISTED,
    DECODER_TRIE,
    DECODER_CHUNKS,
    DECODER_GROUPS,

    /* The ways to print an object. report/value_text.c has these. */
    DECODER_VALUE,
    DECODER_FLAG,
    DECODER_SUM,
    DECODER_MILLIS,
    DECODER_INSTANT,
    DECODER_DURATION,
    DECODER_DATE,
    DECODER_TIME,
    DECODER_DATE_TIME,
    DECODER_DECIMAL,
    DECODER_UUID,
    DECODER_LIMIT,
};

/* What a field can mean. A rule spells these in lower case. */
// clang-format off
#define EACH_MEANING(X) \
    X(LOCATION) X(BLOCKER) X(PILE) X(MESSAGE) X(BACKTRACE) X(FULL) \
    X(ARRAY) X(SIZE) X(START) X(INNER) X(ITEM) X(SECOND_ITEM) X(KEY) X(VALUE) X(KEYS) X(FIRST) \
    X(END) X(ADDED) X(GAP) X(HAS_GAPS) X(NULL_ITEM) X(OVERFLOW) X(USES_LAST) X(LINKS) X(MARKS) \
    X(HAS_ZERO) X(ZERO_VALUE) X(HAS_ONE) X(ONE_VALUE) X(BRANCHES) X(CONTENT) X(THREAD_BITS) X(PIECES) \
    X(NEXT) X(PREVIOUS) X(HEADER) X(IS_ITEM) X(NULL_ENTRY) X(BUCKET_LIST) X(MOVED_TO) \
    X(SEGMENT_ARRAY) X(BASE_COUNT) X(COUNT_CELLS) X(CELL_COUNT) X(ROOT) X(LEFT) X(RIGHT) \
    X(UNIVERSE) X(BITS) X(CODER) X(NAME) X(GROUP) X(PARENT_GROUP) X(DAEMON) X(STATE) X(QUEUE) \
    X(ARENA) X(MEMORY) X(BORROWED) X(LEFT_OVER) X(HEAP) X(CHUNK) X(FREE) X(COUNTED) X(PAGES) \
    X(SLOTS) X(SLOT_SIZE) X(HANDLE) X(SECOND) \
    X(QUEUES) X(WORKERS) X(WORKER_THREAD) X(TASK) X(CAPACITY) X(ADDRESS) X(VIEWED) X(CLEANER) \
    X(CLEANER_NEXT) X(CLEANER_ADDRESS) X(FILE) X(DESTROYED) X(MANAGER) X(USED) X(OWNER)
// clang-format on
#define AS_ENUM(name) FIELD_##name,
enum meaning { EACH_MEANING(AS_ENUM) MEANING_LIMIT };
#undef AS_ENUM

/* It borrows from the JSON that it was read from. Where a member is JSON, that is one string or a
 * list of them: read it with word_at. */
struct rule {
    enum role role;
    enum decoder decoder;
    bool is_map, skips_nulls, counts_by_two;
    enum tier tier;
    bool is_firm;                 /* the tier holds wherever the class came from */
    bool has_series;              /* its summary names a {tag} */
    const char *summary, *advice; /* for a known leak or wait */
    const json_t *classes;        /* names or globs; NULL for every class */
    const char *extends;          /* a class that they must descend from, or NULL */
    const json_t
        *fields[MEANING_LIMIT];     /* paths of fields, of which the first that exists counts */
    bool must_exist[MEANING_LIMIT]; /* or else the rule does not fit the class */
    const json_t *names; /* a loader's stopped states; a marker's holders; a box's type */
    const char *file;    /* that a user gave; NULL for a built-in rule */
    int line;
};

/* NULL after the last. Accepts NULL. */
static inline const char *word_at(const json_t *words, size_t index) {
    return json_string_value(json_is_array(words) ? json_array_get(words, index)
                             : index              ? NULL
                                                  : words);
}

bool has_word(const json_t *words, const char *word);

/* `rule` starts zeroed. The error does not say where the rule is. */
bool rule_read(json_t *json, bool is_built_in, struct rule *rule, struct error *err);
