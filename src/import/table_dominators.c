/* The `dominator` table: the largest rows of the outline. */
#include "base/sort.h"
#include "import/tables.h"

enum { MAX_STORED_ROWS = 20000 };

struct ranked {
    uint64_t retained_bytes;
    uint32_t row, node;
    uint32_t rank, parent_rank; /* from 1 */
    uint32_t position, rows_below, next_position;
};

typedef VEC(struct ranked) ranking;

/* A parent retains at least as much as its child and has the lower index, so it sorts first. */
static int by_size(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    int order = compare_u64(b->retained_bytes, a->retained_bytes);
    return order ? order : compare_u64(a->row, b->row);
}

static int by_node(const void *left, const void *right) {
    return compare_u64(((const struct ranked *)left)->node, ((const struct ranked *)right)->node);
}

/* Entry 0 is the outline's row 0. Sorting in batches keeps millions of rows out of memory. */
static bool pick_largest(const struct outline *outline, ranking *largest, struct error *err) {
    uint64_t floor = 0;
    for (uint32_t i = 0; i < outline->rows.count; i++) {
        const struct outline_row *row = &outline->rows.items[i];
        struct ranked entry = {i ? row->retained_bytes : UINT64_MAX, .row = i, .node = row->node};
        if (entry.retained_bytes >= floor && !VEC_PUSH(*largest, err, entry))
            return false;
        if (largest->count > (size_t)4 * MAX_STORED_ROWS || i + 1 == outline->rows.count) {
            VEC_SORT(*largest, by_size);
            largest->count = min_u64(largest->count, MAX_STORED_ROWS + 1);
            floor = largest->count ? largest->items[largest->count - 1].retained_bytes + 1 : 0;
        }
    }
    return true;
}

/* Lists each row's children right below it, largest first. */
static bool arrange(const struct outline *outline, ranking *largest, struct error *err) {
    AUTO_BIG uint32_t *rank_of = NULL;
    if (!BIG_NEW(rank_of, outline->rows.count, err))
        return false;
    struct ranked *rows = largest->items;
    for (uint32_t rank = 1; rank < largest->count; rank++) {
        rank_of[rows[rank].row] = rows[rank].rank = rank;
        rows[rank].parent_rank = rank_of[outline->rows.items[rows[rank].row].parent];
    }
    for (size_t rank = largest->count; rank-- > 1;)
        rows[rows[rank].parent_rank].rows_below += rows[rank].rows_below + 1;
    for (size_t rank = 1; rank < largest->count; rank++) {
        struct ranked *parent = &rows[rows[rank].parent_rank];
        rows[rank].position = parent->next_position;
        rows[rank].next_position = rows[rank].position + 1;
        parent->next_position += rows[rank].rows_below + 1;
    }
    return true;
}

bool write_dominators(sqlite3 *db, struct store *store, const struct heap *heap,
                      const struct outline *outline, struct error *err) {
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(db, "INSERT INTO dominator VALUES (?,?,?,?,?,?,?,?,?,?,?, NULL, NULL)", err);
    ranking largest = {0};
    bool ok = pick_largest(outline, &largest, err) && arrange(outline, &largest, err);
    VEC_SORT(largest, by_node); /* each chunk of ids is then unpacked once; entry 0 stays first */
    for (size_t i = 1; ok && i < largest.count; i++) {
        const struct ranked *entry = &largest.items[i];
        const struct outline_row *row = &outline->rows.items[entry->row];
        AUTO_FREE char *field = outline_field_name(outline, heap, row, err);
        uint64_t id = store_value(store, COLUMN_ID, row->node, err);
        ok = SQL_RUN(insert, err, sql_int(entry->rank), sql_id(entry->parent_rank),
                     sql_int(entry->position), sql_int(row->depth - 1u), sql_int(id),
                     sql_int(class_row_id(&heap->classes, row->cls)), sql_text(field),
                     sql_int(row->objects), sql_int(row->folded), sql_int(row->bytes),
                     sql_int(row->retained_bytes));
    }
    VEC_FREE(largest);
    return ok && !error_is_set(err);
}
