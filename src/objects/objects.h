/* A stored heap, read-only. This file has its nodes and the values stored for each; the others in
 * this folder build on it. For one thread.
 *
 * Every function accepts NO_NODE, and gives nothing for what is absent, so calls can be chained.
 * A failure stays in `error`: check it once, afterwards. Every name is valid UTF-8. */
#pragma once

#include "base/map.h"
#include "format/names.h"
#include "heap/model.h"
#include "knowledge/knowledge.h"
#include "objects/memos.h"
#include "store/store.h"

#define NO_SLOT UINT32_MAX

struct object_class;

struct object_field {
    char *name;
    struct object_class *declared_by;
    uint32_t offset; /* among an instance's values */
    uint8_t type;
    uint64_t bits; /* of a static that is no reference */
};

struct field_list {
    struct object_field *items;
    uint32_t count;
};

struct object_class {
    uint64_t id, super_id, loader_id, objects, bytes;
    char *name;
    struct object_class *super;
    uint32_t index;
    bool is_array, is_listed;
    bool was_warned_of;     /* the listener has heard that it cannot be decoded */
    uint32_t referent_slot; /* in which an instance holds less than strongly, or NO_SLOT */
    uint8_t referent_strength;

    /* These are found when they are first needed: see classes.h, roles.h and origins.h. */
    bool has_fields, has_roles;
    enum tier tier;
    struct field_list fields, statics;
    struct fit *fits;
    bool has_table[2]; /* for sql/class_tables.c: by its name alone, and with its id */
};

struct objects {
    sqlite3 *db;
    struct store *store;
    const struct knowledge *knowledge;
    struct error error;
    struct listener listener;     /* hears of questions that get no full answer */
    const atomic_bool *cancelled; /* once it is true, everything fails; may be NULL */
    uint64_t cache_bytes;         /* these two are for objects_limit */
    unsigned cache_sharers;

    struct object_class *classes; /* by index; those that are not listed have no objects */
    uint32_t class_count;
    struct map class_by_id;
    struct object_class nothing; /* the class of NO_NODE */
    uint64_t nodes, reference_count;
    unsigned id_size;         /* 0 for a text file, which has no values */
    unsigned reference_bytes; /* in the JVM */
    bool is_loaded, is_version_1_0, has_erased_values;
    bool has_repeats; /* records that repeat an id are nodes of a class that is not listed */
    bool has_roots;   /* or else reachability and retained sizes mean little */
    enum char_encoding utf16; /* inside a byte[], in the order of the machine that dumped */

    /* For classes.c and origins.c. */
    struct map class_by_name, application_roots;
    const struct origins *origins;
    VEC(void *) kept;

    /* For `dominates`: what it knows of the nodes below the one that it was last asked about. */
    uint32_t asked_above;
    struct map is_below;

    struct memos memos;
    bool has_rested; /* so it is being explored, and more questions are likely */

    struct {
        uint64_t id;
        uint32_t node;
    } recent[4]; /* ids that were given out, which SQL tends to hand straight back */
    unsigned next_recent;
};

/* Takes the same time for any database: objects_load does the reading, and must come before any
 * other use. It borrows `db` and `knowledge`, which is NULL for the built-in. NULL on failure. */
struct objects *objects_new(sqlite3 *db, const struct knowledge *knowledge, struct error *err);
/* Reads the classes, unless that has been done. After a failure the heap looks empty. */
bool objects_load(struct objects *objects);
/* Both of those. */
struct objects *objects_open(sqlite3 *db, const struct knowledge *knowledge, struct error *err);
void objects_close(struct objects *objects); /* accepts NULL */
/* So many heaps share `bytes` for the values that they keep unpacked. Works before loading too. */
void objects_limit(struct objects *objects, uint64_t bytes, unsigned sharers);
/* Between requests: gives back the memory that is not worth keeping for the next. */
void objects_rest(struct objects *objects);

static inline void objects_cleanup(struct objects **objects) {
    objects_close(*objects);
}
#define AUTO_OBJECTS CLEANUP(objects_cleanup)

/* Every long loop asks this, which is how work is cancelled. */
static inline bool objects_ok(struct objects *objects) {
    return not_cancelled(objects->cancelled, &objects->error) && !error_is_set(&objects->error);
}

/* These two leave their failure in the objects' error. */
#define PUSH(objects, vec, ...) VEC_PUSH(vec, &(objects)->error, __VA_ARGS__)
#define FOR_EACH_ROW(row, objects, sql, ...)                                                       \
    for (AUTO_STMT sqlite3_stmt *row = sql_prepare((objects)->db, sql, &(objects)->error);         \
         row && (sqlite3_stmt_busy(row) ? sql_next(row, &(objects)->error)                         \
                                        : SQL_FIND(row, &(objects)->error, __VA_ARGS__));)

/* Frees the memory when the objects are closed. Returns it; or NULL, for NULL and on failure. */
static inline void *objects_keep(struct objects *objects, void *memory) {
    if (!memory || PUSH(objects, objects->kept, memory))
        return memory;
    free(memory);
    return NULL;
}

static inline uint64_t stored(struct objects *objects, enum column_id column, uint64_t index) {
    return store_value(objects->store, column, index, &objects->error);
}

static inline uint32_t node_of(struct objects *objects, uint64_t id) {
    for (size_t i = 0; i < COUNT_OF(objects->recent); i++)
        if (objects->recent[i].id == id && objects->recent[i].node)
            return objects->recent[i].node;
    uint32_t node = store_find_node(objects->store, id, &objects->error);
    return node < objects->nodes ? node : NO_NODE;
}

static inline uint64_t id_of(struct objects *objects, uint32_t node) {
    uint64_t id = node ? stored(objects, COLUMN_ID, node) : 0;
    size_t at = objects->next_recent++ % COUNT_OF(objects->recent);
    objects->recent[at].id = id;
    objects->recent[at].node = objects_ok(objects) && !objects->has_repeats ? node : NO_NODE;
    return id;
}

static inline struct object_class *class_of(struct objects *objects, uint32_t node) {
    uint64_t index = node ? stored(objects, COLUMN_CLASS, node) : UINT64_MAX;
    return index < objects->class_count ? &objects->classes[index] : &objects->nothing;
}

static inline uint64_t bytes_of(struct objects *objects, uint32_t node) {
    return node ? stored(objects, COLUMN_SIZE, node) * SIZE_UNIT : 0;
}

static inline uint64_t retained_by(struct objects *objects, uint32_t node) {
    return node ? stored(objects, COLUMN_RETAINED, node) : 0;
}

static inline enum reachability strength_of(struct objects *objects, uint32_t node) {
    return node ? (enum reachability)min_u64(stored(objects, COLUMN_REACHABILITY, node),
                                             REACH_LIMIT - 1)
                : REACH_UNREACHABLE;
}

/* A damaged database may name a node that there is not. */
static inline uint32_t stored_node(struct objects *objects, enum column_id column, uint64_t index) {
    uint64_t node = stored(objects, column, index);
    return node < objects->nodes ? (uint32_t)node : NO_NODE;
}

static inline uint32_t dominator_above(struct objects *objects, uint32_t node) {
    return node ? stored_node(objects, COLUMN_DOMINATOR, node) : NO_NODE;
}

/* Its holder on a shortest path from a root, of the best strength. */
static inline uint32_t path_parent_of(struct objects *objects, uint32_t node) {
    return node ? stored_node(objects, COLUMN_PATH_PARENT, node) : NO_NODE;
}

/* A list is a span of positions in the column that follows `starts`. */
struct span {
    uint64_t next, end;
};

static inline struct span list_of(struct objects *objects, enum column_id starts, uint64_t key) {
    if (!objects->nodes)
        return (struct span){0};
    struct span span = {stored(objects, starts, key), stored(objects, starts, key + 1)};
    return span.next <= span.end && objects_ok(objects) ? span : (struct span){0};
}

/* Loops over the nodes in a list of instances or of dominated objects. */
#define FOR_EACH_NODE(node, objects, starts, key)                                                  \
    for (struct span node##_span = list_of(objects, starts, key); node##_span.end;                 \
         node##_span.end = 0)                                                                      \
        for (uint32_t node; next_node(objects, (starts) + 1, &node##_span, &(node));)

static inline bool next_node(struct objects *objects, enum column_id column, struct span *span,
                             uint32_t *node) {
    while (span->next < span->end && objects_ok(objects))
        if ((*node = stored_node(objects, column, span->next++)))
            return true;
    return false;
}
