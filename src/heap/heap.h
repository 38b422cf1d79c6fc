/* One snapshot as arrays indexed by node. It is filled in stages, in the order of the functions
 * below. Memory is the scarce thing, so each array says how long it is needed: a stage frees what
 * only it reads, and the caller frees the rest once it has stored them. */
#pragma once

#include "base/int_stream.h"
#include "base/packed.h"
#include "base/pool.h"
#include "base/progress.h"
#include "heap/id_index.h"
#include "heap/joins.h"
#include "heap/nodes.h"
#include "heap/sizes.h"
#include "heap/tour.h"
#include "parse/scan.h"

/* How one object holds another, in 16 bits: a slot below VIA_FAR_SLOT, or one of these. */
enum via {
    VIA_FAR_SLOT = 0xFFF0, /* that slot or a later one */
    VIA_ROOT,
    VIA_LOCAL,   /* a thread holds what its frames refer to */
    VIA_DEFINED, /* a loader holds its classes */
    VIA_CLASS,   /* an object holds its class */
    VIA_ELEMENT, /* any element of an array */
    VIA_STATIC,  /* any member of any class object */
    VIA_SEVERAL, /* a dominator that has no reference of its own to the object */
    VIA_NESTED,  /* in the outline: held by a folded object of another class than its row */
    VIA_LINK,    /* in the outline: a part of the chain that its parent row folds */
    VIA_VALUES,  /* a class holds its ClassValue entries */
};

/* An edge that is no reference in the file. The roots are the edges from NO_NODE. */
struct implied_edge {
    uint32_t from, to;
    uint16_t via;
};

/* An object whose holder the JVM does not write: see restore.h. */
struct restored {
    uint32_t holder, node; /* NO_NODE holds a root */
    uint64_t bytes;        /* that it makes reachable */
    const char *kind;
};

static inline struct implied_edge edge_of_restored(struct restored restored) {
    return (struct implied_edge){restored.holder, restored.node,
                                 restored.holder ? VIA_VALUES : VIA_ROOT};
}

struct android_heap {
    uint64_t offset, name_id; /* records from this offset on belong to it */
};

/* The last step of a shortest path of the best strength. */
struct __attribute__((packed)) join_path {
    uint32_t holder;
    uint16_t via;
};

struct join_depth {
    uint32_t vertex; /* see spanning_tree.h */
    uint32_t depth;  /* in the tour, of its semidominator; after heap_retain, of its dominator */
};

/* Values that only the database needs, passed on while the file is read. */
struct heap_streams {
    struct int_stream *offsets, *traces; /* for each node, node 0 too */
    struct int_stream *slots;            /* for each reference */
};

/* Starts zeroed but for the first group. */
struct heap {
    const struct scan *scan; /* the scan that will visit it */
    struct size_options options;
    struct heap_streams streams;
    struct pool *pool;
    struct progress *progress; /* for the thread that runs the stages */

    struct classes classes;
    struct size_evidence evidence;
    struct sizing sizing;
    VEC(struct root_record) roots;
    VEC(struct android_heap) android_heaps;
    VEC(struct implied_edge) implied; /* sorted */
    VEC(struct restored) restored;
    byte_vec waiting;        /* instances that came before their class */
    u32_vec described_class; /* for each class object, from `first_class_node` on */
    size_t nodes;            /* node 0 included */
    uint32_t first_class_node;
    uint64_t reference_count, dangling_count;
    uint64_t first_dangling_id;
    struct map missing_blocks; /* of addresses, during heap_resolve */
    u64_vec missing_ids;       /* one that dangles in each of those */
    uint64_t missing_bytes;    /* what a damaged file lacks at least */

    struct packed ids;
    uint64_t id_bits; /* those that any id has */
    struct id_index index;
    /* A size is in SIZE_UNITs; until heap_size, it is the length for the class's size rule. */
    struct node_table table;
    uint64_t all_units;

    /* The references of node n are those from edges_start(n) up to edges_start(n + 1). */
    struct packed target_ids; /* until heap_resolve */
    uint32_t *targets;        /* NO_NODE where a reference dangles */
    byte_vec slots;           /* until heap_span: see edge_via */
    u64_vec wide_slots;       /* a position << 16 | its slot */
    bool is_in_array;         /* the newest node is one */

    struct joins joins;
    VEC(struct join_path) join_paths; /* these two by their numbers */
    struct join_depth *join_depths;

    uint8_t *reachability;
    struct tour tour;
    uint32_t *dominator;     /* NO_NODE at the top of the tree, and for the unreachable */
    uint32_t *retained_low;  /* in SIZE_UNITs; 0 for the unreachable */
    uint32_t *retained_high; /* NULL unless the heap is that large */
    struct class_totals by_reachability[REACH_LIMIT]; /* objects and bytes only */
    struct class_totals filler; /* the same, of the int[] that nothing refers to */
};

extern const struct heap_visitor heap_visitor;

/* After a scan that found a snapshot: adds the last nodes. The streams are complete then. */
bool heap_finish_reading(struct heap *heap, struct error *err);
bool heap_index(struct heap *heap, struct error *err);
bool heap_size(struct heap *heap, struct error *err);
/* Turns the ids in references into nodes. Another thread may do so during heap_size. */
bool heap_resolve(struct heap *heap, struct error *err);
/* Works out the roots and the implied edges. The last user of `index`. */
bool heap_link(struct heap *heap, struct error *err);
bool heap_reach(struct heap *heap, struct error *err);

/* Parts of heap_resolve, heap_link and heap_reach, in that order. */
bool heap_note_dangling(struct heap *heap, uint64_t id, struct error *err);
bool heap_estimate_missing(struct heap *heap, struct error *err);
bool heap_link_restored(struct heap *heap, struct error *err);

/* Dominators take three steps: heap_span, heap_dominate and heap_retain. The caller can free the
 * edges after the first. */
struct spanning_tree;
struct spanning_tree *heap_span(struct heap *heap, struct error *err);
/* Frees `tree`, whatever the result. */
bool heap_dominate(struct heap *heap, struct spanning_tree *tree, struct error *err);
void spanning_tree_free(struct spanning_tree *tree); /* accepts NULL */

bool heap_retain(struct heap *heap, struct error *err);
/* After heap_reach: counts the objects by class and by reachability. It may run beside the later
 * stages. */
bool heap_count(struct heap *heap, struct error *err);
void heap_free(struct heap *heap); /* accepts any stage */

static inline uint64_t edges_start(const struct heap *heap, size_t node) {
    return nodes_start(&heap->table, node);
}

/* A slot takes a byte, and the few that need more are looked up. An array's are all 0, since no
 * stage needs the index. */
enum { WIDE_SLOT = UINT8_MAX };
__attribute__((pure)) uint16_t heap_wide_slot(const struct heap *heap, uint64_t position);

static inline uint16_t edge_via(const struct heap *heap, uint64_t position) {
    uint8_t slot = heap->slots.items[position];
    return UNLIKELY(slot == WIDE_SLOT) ? heap_wide_slot(heap, position) : slot;
}

static inline uint32_t node_class_index(const struct heap *heap, size_t node) {
    return heap->table.all.items[node].cls;
}

static inline struct heap_class *node_class(const struct heap *heap, size_t node) {
    return &heap->classes.all.items[node_class_index(heap, node)];
}

static inline uint64_t node_bytes(const struct heap *heap, size_t node) {
    return (uint64_t)nodes_size(&heap->table, node) * SIZE_UNIT;
}

/* Node 0 retains all that is reachable. */
static inline uint64_t node_retained_bytes(const struct heap *heap, size_t node) {
    uint64_t high = UNLIKELY(heap->retained_high) ? heap->retained_high[node] : 0;
    return (high << 32 | heap->retained_low[node]) * SIZE_UNIT;
}

/* The holder on a shortest path of the best strength. */
static inline uint32_t node_path_parent(const struct heap *heap, size_t node) {
    uint32_t join = joins_number(&heap->joins, node);
    return join == NO_JOIN ? heap->dominator[node] : heap->join_paths.items[join].holder;
}

/* For a pass along the tour, which jumps about the joins but says early where to. */
static ALWAYS_INLINE void prefetch_join(const struct heap *heap, const struct tour_step *step) {
    if (step[TOUR_AHEAD].is_join) {
        PREFETCH(joins_word(&heap->joins, step[TOUR_AHEAD].node));
        PREFETCH(&heap->joins.ranks[step[TOUR_AHEAD].node / 64]);
    }
    if (step[TOUR_AHEAD / 2].is_join) {
        uint32_t join = joins_number(&heap->joins, step[TOUR_AHEAD / 2].node);
        PREFETCH(&heap->join_depths[join]);
        PREFETCH(&heap->join_paths.items[join]);
    }
}

/* The class that a class object stands for; NULL for any other object. */
static inline struct heap_class *node_described_class(const struct heap *heap, size_t node) {
    if (node < heap->first_class_node)
        return NULL;
    return &heap->classes.all.items[heap->described_class.items[node - heap->first_class_node]];
}
