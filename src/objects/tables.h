/* The plain tables that analyses need, as structs, so that no analysis has any SQL. It starts
 * zeroed but for `objects`, reads each part when that is first needed, and owns every string that
 * it gives out. */
#pragma once

#include "base/interner.h"
#include "objects/origins.h"

struct thread {
    uint32_t node, trace; /* the second is 0 if the file has no stack for it */
    const char *name;     /* may be NULL */
};

struct frame_name {
    const char *text; /* "com.shop.Cart.total(Cart.java:42)"; NULL for no frame */
    const char *class_name, *method;
    enum tier tier;
    uint32_t depth;  /* 0 for the innermost */
    uint32_t thread; /* for a frame that holds a local: the node of its thread */
};

typedef VEC(struct frame_name) frame_vec;

/* From a text file's or our agent's MONITOR DUMP. */
struct monitor_tie {
    uint64_t monitor;
    const char *class_name;
    struct thread thread;
    bool owns;     /* or else it waits to enter */
    bool is_timed; /* the thread will stop waiting */
};

/* A row of the table `dominator`, at the place of its rank. Row 0 stands for the roots. */
struct tree_row {
    uint32_t parent; /* always an earlier row */
    uint64_t id;
    struct object_class *cls;
    const char *field; /* equal names are the same pointer; "" for none */
    uint64_t objects, folded, bytes, retained;
};

/* The records from `offset` on are in this one of Android's heaps. */
struct heap_change {
    uint64_t offset;
    const char *name; /* equal names are the same pointer; NULL for the default heap */
};

struct tables {
    struct objects *objects;
    VEC(struct tree_row) tree;     /* after read_tree */
    VEC(struct heap_change) heaps; /* after read_android_heaps */

    VEC(struct monitor_tie) monitors; /* after read_monitors */

    VEC(struct thread) threads;
    struct map thread_by_node;
    bool has_threads;
    struct interner numbers; /* of the texts */
    VEC(char *) texts;
    sqlite3_stmt *find_root, *find_locals, *find_stack, *find_lines;
    frame_vec stack, shared_locals;
    struct map shared_local_by_node;
};

void tables_free(struct tables *tables);

void read_tree(struct tables *tables);
void read_monitors(struct tables *tables);
void read_android_heaps(struct tables *tables);

/* A copy that lasts as long as the tables. Takes `text`, which may be NULL. */
const char *tables_keep(struct tables *tables, char *text);

/* NULL if the node is no thread that the file lists. */
const struct thread *thread_at(struct tables *tables, uint32_t node);
/* `listed` if that is a name; or else the name in the object, or its id. */
const char *name_of_thread(struct tables *tables, uint32_t node, const char *listed);
/* The kind of a root, as in the table `root`; NULL if the file does not list it. */
const char *root_kind_of(struct tables *tables, uint32_t node);
/* Of the frames that have the node as a local, the outermost in the application, or else in a
 * library, or else the innermost. */
struct frame_name frame_holding(struct tables *tables, uint32_t node);
/* The innermost first. Valid until the next call. */
const frame_vec *stack_of(struct tables *tables, uint64_t trace);
/* The innermost frame of a trace in the application, or else in a library, or else the innermost. A
 * constructor gives way to its caller. */
struct frame_name frame_to_blame(struct tables *tables, uint64_t trace);
/* Equal for equal stacks. */
uint64_t hash_of_stack(struct tables *tables, uint64_t trace);

/* The thread that ran out of memory, or NULL. */
const struct thread *thread_out_of_memory(struct tables *tables);

/* Whether objects may know where they were allocated, and whether only a sample of them does. */
bool has_allocation_traces(struct objects *objects);
bool has_sampled_sites(struct objects *objects);

/* For queries. HotSpot puts this frame on top of the thread that ran out. Our agent names it. */
// clang-format off
#define OOM_THREADS \
    " FROM main.thread WHERE serial = (SELECT value FROM main.property WHERE name = 'out_of_memory_thread')" \
    " OR EXISTS (SELECT 1 FROM main.stack WHERE stack.trace_serial = thread.trace_serial" \
    "   AND depth = 0 AND method = 'java.lang.OutOfMemoryError.<init>')"
// clang-format on
