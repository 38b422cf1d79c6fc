/* The small tables that describe the object graph. */
#include "import/tables.h"

static bool write_counts(sqlite3 *db, const struct heap *heap, const struct outline *outline,
                         struct error *err) {
    AUTO_STMT sqlite3_stmt *update = sql_prepare(
        db,
        "UPDATE heap SET reference_count = ?, dangling_references = ?,"
        " _nodes = ?, _id_count = ?, _dominator_rows = ?, filler_objects = ?, filler_bytes = ?,"
        " _missing_bytes = ?",
        err);
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(db, "INSERT INTO reachability VALUES (?,?,?)", err);
    bool is_known = !scan_lost_roots(heap->scan);
    for (unsigned i = 0; is_known && i < REACH_LIMIT; i++)
        if (!SQL_RUN(insert, err, sql_text(reachability_name(i)),
                     sql_int(heap->by_reachability[i].objects),
                     sql_int(heap->by_reachability[i].bytes)))
            return false;
    return SQL_RUN(update, err, sql_int(heap->reference_count), sql_int(heap->dangling_count),
                   sql_int(heap->nodes), sql_int(heap->index.count),
                   sql_int(outline->rows.count - 1), sql_int_if(is_known, heap->filler.objects),
                   sql_int_if(is_known, heap->filler.bytes), sql_int(heap->missing_bytes));
}

static bool write_roots(sqlite3 *db, const struct heap *heap, struct error *err) {
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(db, "INSERT INTO root VALUES (?,?,?,?)", err);
    for (size_t i = 0; i < heap->roots.count; i++) {
        const struct root_record *root = &heap->roots.items[i];
        if (!SQL_RUN(insert, err, sql_id(root->id), sql_text(root_kind_name(root->tag)),
                     sql_int_if(root->has_thread, root->thread),
                     sql_int_if(root->frame >= 0, (uint64_t)root->frame)))
            return false;
    }
    return !error_is_set(err);
}

static bool write_android_heaps(sqlite3 *db, const struct heap *heap, struct error *err) {
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(db, "INSERT OR REPLACE INTO _android_heap VALUES (?, ?)", err);
    for (size_t i = 0; i < heap->android_heaps.count; i++) {
        const struct android_heap *change = &heap->android_heaps.items[i];
        AUTO_FREE char *name = catalog_text(heap->classes.catalog, change->name_id, err);
        if (!SQL_RUN(insert, err, sql_int(change->offset), sql_text(name)))
            return false;
    }
    return !error_is_set(err);
}

/* What the stored references do not tell of the graph: see objects/graph.h. */
static bool write_edges(sqlite3 *db, const struct heap *heap, struct error *err) {
    AUTO_STMT sqlite3_stmt *referent =
        sql_prepare(db, "INSERT OR IGNORE INTO _referent VALUES (?,?,?)", err);
    AUTO_STMT sqlite3_stmt *implied =
        sql_prepare(db, "INSERT OR IGNORE INTO _implied_edge VALUES (?,?)", err);
    for (uint32_t i = 0; i < heap->classes.all.count; i++) {
        const struct heap_class *cls = &heap->classes.all.items[i];
        if (cls->strength != REACH_STRONG)
            SQL_FIND(referent, err, sql_int(class_row_id(&heap->classes, i)),
                     sql_int(cls->referent_slot), sql_int(cls->strength));
    }
    for (size_t i = 0; i < heap->implied.count; i++)
        SQL_FIND(implied, err, sql_int(heap->implied.items[i].from),
                 sql_int(heap->implied.items[i].to));
    return !error_is_set(err);
}

static bool write_restored(struct objects *objects, const struct heap *heap, struct error *err) {
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(objects->db, "INSERT OR IGNORE INTO _restored VALUES (?,?,?)", err);
    for (size_t i = 0; i < heap->restored.count; i++) {
        const struct restored *restored = &heap->restored.items[i];
        SQL_FIND(insert, err, sql_int(id_of(objects, restored->node)), sql_text(restored->kind),
                 sql_int(restored->bytes));
    }
    return !error_is_set(err);
}

bool write_graph_tables(sqlite3 *db, const struct heap *heap, const struct outline *outline,
                        struct error *err) {
    if (!write_counts(db, heap, outline, err) || !write_roots(db, heap, err) ||
        !write_edges(db, heap, err) || !write_android_heaps(db, heap, err))
        return false;
    AUTO_OBJECTS struct objects *objects = objects_open(db, NULL, err);
    return objects && write_restored(objects, heap, err) &&
           write_heap_threads(db, objects, heap, err) && error_forward(err, &objects->error) &&
           merge_agent_threads(db, err) && write_dominators(db, objects->store, heap, outline, err);
}
