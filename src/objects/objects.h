/* A stored heap as classes, objects and references. Objects are nodes, as in heap/model.h. For one
 * thread.
 *
 * Every function accepts NO_NODE, and gives nothing for what is absent, so calls can be chained.
 * Failures stick in `error`: check it once, afterwards. */
#pragma once

#include "base/map.h"
#include "format/names.h"
#include "heap/model.h"
#include "store/store.h"

struct value {
    uint8_t type;  /* 0 if there is no such object or field */
    uint64_t bits; /* of a primitive */
    uint32_t node; /* of a reference */
};

struct object_class;

struct object_field {
    char *name;
    const struct object_class *owner;
    uint32_t offset; /* among an instance's values */
    uint8_t type;
    uint64_t bits; /* of a static that is no reference */
};

struct field_list {
    struct object_field *items;
    uint32_t count;
};

struct object_class {
    uint64_t id, super_id, loader_id, objects, reachable_objects;
    char *name;
    struct object_class *super;
    uint32_t index;
    bool is_array, is_listed, has_fields;
    struct field_list fields, statics; /* use class_fields_of and class_statics_of */
    const void *decoder;               /* for collections.c */
};

struct objects {
    sqlite3 *db;
    struct store *store;
    struct error error;
    struct object_class *classes; /* by index; those that are not listed have no objects */
    uint32_t class_count;
    struct map class_by_id;
    struct object_class nothing; /* the class of NO_NODE */
    uint64_t nodes, reference_count;
    unsigned id_size; /* 0 for a text file, which has no values */
    bool is_version_1_0;
    bool has_repeats; /* records that repeat an id are nodes of a class that is not listed */
    bool has_roots;   /* or else reachability and retained sizes mean little */
    enum char_encoding utf16; /* inside a byte[], in the order of the machine that dumped */
    struct {
        uint64_t id;
        uint32_t node;
    } recent[4]; /* ids that were given out, which SQL tends to hand straight back */
    unsigned next_recent;
};

struct objects *objects_open(sqlite3 *db, struct error *err);
void objects_close(struct objects *objects); /* accepts NULL */

static inline void objects_cleanup(struct objects **objects) {
    objects_close(*objects);
}
#define AUTO_OBJECTS CLEANUP(objects_cleanup)

static inline bool objects_ok(const struct objects *objects) {
    return !error_is_set(&objects->error);
}

static inline uint64_t stored(struct objects *objects, enum column_id column, uint64_t index) {
    return store_value(objects->store, column, index, &objects->error);
}

/* Classes. */

static inline struct object_class *class_of(struct objects *objects, uint32_t node) {
    uint64_t index = node ? stored(objects, COLUMN_CLASS, node) : UINT64_MAX;
    return index < objects->class_count ? &objects->classes[index] : &objects->nothing;
}

/* These give NULL if there is none. */
struct object_class *class_with_id(struct objects *objects, uint64_t id);
struct object_class *class_described_by(struct objects *objects, uint32_t node);
/* The class itself or the ancestor that has that name. */
const struct object_class *class_ancestor(const struct object_class *cls, const char *name);

/* By slot: inherited ones come last. */
struct field_list class_fields_of(struct objects *objects, struct object_class *cls);
struct field_list class_statics_of(struct objects *objects, struct object_class *cls);
/* Where a name is declared twice the subclass's is meant. */
const struct object_field *field_named(struct field_list fields, const char *name, size_t length);

/* Objects. */

uint32_t node_of(struct objects *objects, uint64_t id);
uint64_t id_of(struct objects *objects, uint32_t node);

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

static inline uint32_t dominator_above(struct objects *objects, uint32_t node) {
    return node ? (uint32_t)stored(objects, COLUMN_DOMINATOR, node) : NO_NODE;
}

/* Its holder on a shortest path from a root, of the best strength. */
static inline uint32_t path_parent_of(struct objects *objects, uint32_t node) {
    return node ? (uint32_t)stored(objects, COLUMN_PATH_PARENT, node) : NO_NODE;
}

static inline bool is_instance_of(struct objects *objects, uint32_t node, const char *class_name) {
    return class_ancestor(class_of(objects, node), class_name) != NULL;
}

/* Lists: positions in the column that follows `starts`. */

struct span {
    uint64_t next, end;
};

struct span list_of(struct objects *objects, enum column_id starts, uint64_t key);

/* Loops over the nodes in a list of instances or of dominated objects. */
#define FOR_EACH_NODE(node, objects, starts, key)                                                  \
    for (struct span node##_span = list_of(objects, starts, key); node##_span.end;                 \
         node##_span.end = 0)                                                                      \
        for (uint32_t node; next_node(objects, (starts) + 1, &node##_span, &(node));)

static inline bool next_node(struct objects *objects, enum column_id column, struct span *span,
                             uint32_t *node) {
    while (span->next < span->end && objects_ok(objects))
        if ((*node = (uint32_t)stored(objects, column, span->next++)))
            return true;
    return false;
}

/* References, each known by its position. */

static inline struct span references_from(struct objects *objects, uint32_t node) {
    return node ? list_of(objects, COLUMN_REFERENCE_START, node) : (struct span){0};
}

static inline uint32_t reference_target(struct objects *objects, uint64_t position) {
    return (uint32_t)stored(objects, COLUMN_REFERENCE_TARGET, position);
}

static inline uint32_t reference_slot(struct objects *objects, uint64_t position) {
    return (uint32_t)stored(objects, COLUMN_REFERENCE_SLOT, position);
}

uint32_t reference_holder(struct objects *objects, uint64_t position);
/* What the node holds in that slot. */
uint32_t target_in_slot(struct objects *objects, uint32_t node, uint32_t slot);
#define NO_SLOT UINT32_MAX
/* The first slot in which `holder` refers to `target`, or NO_SLOT. */
uint32_t slot_holding(struct objects *objects, uint32_t holder, uint32_t target);

/* NULL for an array's element and a class's own links. */
const struct object_field *field_in_slot(struct objects *objects, uint32_t node, uint32_t slot);
/* "next", "[3]" or "<loader>". Valid as long as `buffer`. */
const char *slot_name(struct objects *objects, uint32_t node, uint32_t slot,
                      char buffer[static 16]);
/* The same for the step of a path, which may be no reference: "<local>", "<class>" or "<defined>".
 */
const char *step_name(struct objects *objects, uint32_t holder, uint32_t target,
                      char buffer[static 16]);
