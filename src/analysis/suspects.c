/* Goes down the grouped dominator tree for as long as the memory stays together. Where it spreads
 * out, it has piled up. Suspects are separate subtrees, so they never overlap. */
#include "analysis/suspects.h"

#include <string.h>

enum {
    LEAST_BYTES = 4 << 20, /* a JVM's own start-up leaves less than this in any one place */
    SUSPECT_PERCENT = 10,
    TOGETHER_PERCENT = 70,
};

/* What waits for a finalizer does not yield: a backlog of those is a leak. */
static bool yields(struct objects *objects, uint32_t node) {
    enum reachability strength = strength_of(objects, node);
    return strength == REACH_SOFT || strength == REACH_WEAK || strength == REACH_PHANTOM;
}

static void link_rows(struct finder *finder) {
    for (uint32_t rank = (uint32_t)finder->rows.count; objects_ok(finder->objects) && rank-- > 1;) {
        struct row *row = &finder->rows.items[rank], *parent = &finder->rows.items[row->parent];
        row->next_sibling = parent->first_child;
        parent->first_child = rank;
        row->yielding = yields(finder->objects, row->node) ? row->retained
                                                           : min_u64(row->yielding, row->retained);
        row->retained -= row->yielding;
        parent->yielding += row->yielding;
    }
}

static void read_rows(struct finder *finder) {
    struct objects *objects = finder->objects;
    struct error *err = &objects->error;
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(
        objects->db,
        "SELECT parent_rank, id, class_id, coalesce(field, ''), objects, folded_objects, bytes, retained_bytes FROM dominator ORDER BY rank",
        err);
    (void)VEC_PUSH(finder->rows, err, (struct row){.cls = &objects->nothing, .objects = 1});
    while (rows && sql_next(rows, err)) {
        struct object_class *cls = class_with_id(objects, sql_column_u64(rows, 2));
        struct row row = {(uint32_t)sql_column_u64(rows, 0),
                          .field = name_printf(&finder->namer, "%s", sql_column_text(rows, 3)),
                          .cls = cls ? cls : &objects->nothing,
                          .objects = sql_column_u64(rows, 4),
                          .folded = sql_column_u64(rows, 5),
                          .bytes = sql_column_u64(rows, 6),
                          .retained = sql_column_u64(rows, 7)};
        if (row.retained >= finder->live_bytes / 1000) /* the rest are never named */
            row.node = node_of(objects, sql_column_u64(rows, 1));
        (void)VEC_PUSH(finder->rows, err, row);
    }
    link_rows(finder);
}

static bool is_large(const struct finder *finder, uint64_t bytes, unsigned percent) {
    return bytes >= LEAST_BYTES && bytes * 100 >= finder->live_bytes * percent;
}

static bool is_container(struct finder *finder, uint32_t rank) {
    return (traits_of_row(finder, rank) & (IS_COLLECTION | IS_INTERNAL)) ||
           finder->rows.items[rank].cls->is_array;
}

static uint32_t add_suspect(struct finder *finder, uint32_t rank, uint64_t objects,
                            uint64_t retained) {
    (void)VEC_PUSH(finder->suspects, &finder->objects->error,
                   (struct suspect){rank, objects, retained});
    return finder->rows.items[rank].suspect = (uint32_t)finder->suspects.count;
}

/* An array or a node is better known as the collection that it is part of. */
static void add_pile(struct finder *finder, uint32_t rank) {
    const struct row *rows = finder->rows.items;
    for (uint32_t parent; (parent = rows[rank].parent) && is_container(finder, parent);
         rank = parent) {
        bool is_wrapped = collection_inside(finder->objects, rows[parent].node) == rows[rank].node;
        if (!is_wrapped && (traits_of_row(finder, rank) & IS_COLLECTION))
            break;
    }
    add_suspect(finder, rank, 1, rows[rank].retained);
}

static bool are_alike(const struct row *a, const struct row *b) {
    return a->field == b->field && strcmp(a->cls->name, b->cls->name) == 0;
}

/* Large objects have rows of their own, so a group may be spread over several. */
static void add_group(struct finder *finder, uint32_t first, unsigned percent) {
    struct row *rows = finder->rows.items;
    uint64_t objects = 0, retained = 0;
    for (uint32_t rank = first; rank; rank = rows[rank].next_sibling) {
        if (are_alike(&rows[rank], &rows[first])) {
            objects += rows[rank].objects;
            retained += rows[rank].retained;
        }
    }
    if (objects < 2 || !is_large(finder, retained, percent) ||
        (traits_of_row(finder, first) & IS_CLASS))
        return;
    uint32_t suspect = add_suspect(finder, first, objects, retained);
    for (uint32_t rank = first; rank; rank = rows[rank].next_sibling)
        if (are_alike(&rows[rank], &rows[first]))
            rows[rank].suspect = suspect;
}

static void examine(struct finder *finder, uint32_t rank);

/* Several large objects of a kind are one suspect, unless they are told apart by their fields. */
static bool has_large_twin(struct finder *finder, uint32_t rank) {
    const struct row *rows = finder->rows.items;
    for (uint32_t other = rows[rank].next_sibling;
         other && (traits_of_row(finder, rank) & (IS_LOADER | IS_THREAD));
         other = rows[other].next_sibling)
        if (are_alike(&rows[rank], &rows[other]) && rows[other].retained * 2 >= rows[rank].retained)
            return true;
    return false;
}

static void examine_children(struct finder *finder, uint32_t parent) {
    const struct row *rows = finder->rows.items;
    size_t before = finder->suspects.count;
    for (uint32_t rank = rows[parent].first_child; rank && rows[rank].node;
         rank = rows[rank].next_sibling) {
        unsigned percent =
            parent && finder->suspects.count > before ? BESIDE_SUSPECT_PERCENT : SUSPECT_PERCENT;
        if (rows[rank].suspect)
            continue;
        if (rows[rank].objects == 1 && is_large(finder, rows[rank].retained, percent) &&
            !has_large_twin(finder, rank))
            examine(finder, rank);
        else
            add_group(finder, rank, percent);
    }
}

/* For a row of one large object. The tree's depth bounds the recursion. */
static void examine(struct finder *finder, uint32_t rank) {
    const struct row *row = &finder->rows.items[rank],
                     *child = &finder->rows.items[row->first_child];
    size_t before = finder->suspects.count;
    if (is_container(finder, rank)) {
        if (row->first_child && child->objects == 1 &&
            child->retained * 100 >= row->retained * TOGETHER_PERCENT)
            examine(finder, row->first_child);
        else
            add_pile(finder, rank);
        return;
    }
    bool is_chain = row->folded > 1 || strcmp(row->cls->name, "java.lang.String") == 0;
    if (!is_chain)
        examine_children(finder, rank);
    if (finder->suspects.count == before && !(traits_of_row(finder, rank) & IS_LOADER))
        add_suspect(finder, rank, 1, row->retained);
}

void find_suspects(struct finder *finder) {
    struct objects *objects = finder->objects;
    int64_t live_bytes = 0;
    sql_read_int(objects->db, "SELECT sum(retained_bytes) FROM dominator WHERE parent_rank IS NULL",
                 &live_bytes, &objects->error);
    finder->live_bytes = (uint64_t)live_bytes;
    if (finder->live_bytes >= LEAST_BYTES)
        read_rows(finder);
    if (finder->rows.count && objects_ok(objects))
        examine_children(finder, 0);
    struct row *rows = finder->rows.items;
    for (size_t rank = 1; rank < finder->rows.count;
         rank++) /* a parent ranks before its children */
        if (!rows[rank].suspect && rows[rank].retained)
            rows[rank].suspect = rows[rows[rank].parent].suspect;
}
