/* The small tables that describe the object graph. */
#include "analysis/leaks.h"
#include "import/tables.h"

static bool write_counts(sqlite3 *db, const struct heap *heap, const struct outline *outline,
                         struct error *err) {
    AUTO_STMT sqlite3_stmt *update = sql_prepare(
        db,
        "UPDATE heap SET reference_count = ?, dangling_references = ?,"
        " _nodes = ?, _id_count = ?, _dominator_rows = ?, filler_objects = ?, filler_bytes = ?",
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
                   sql_int_if(is_known, heap->filler.bytes));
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

/* A JVM's own dumper gives no object a trace. */
static bool find_suspects(struct objects *objects, const struct scan *scan, struct error *err) {
    write_suspects(objects, scan->catalog.has_settings || scan_is_android(scan));
    write_dominator_holders(objects);
    return error_forward(err, &objects->error);
}

bool write_graph_tables(sqlite3 *db, const struct heap *heap, const struct outline *outline,
                        struct error *err) {
    if (!write_counts(db, heap, outline, err) || !write_roots(db, heap, err) ||
        !write_android_heaps(db, heap, err))
        return false;
    AUTO_OBJECTS struct objects *objects = objects_open(db, err);
    return objects && write_heap_threads(db, objects, heap, err) && merge_agent_threads(db, err) &&
           write_dominators(db, objects->store, heap, outline, err) &&
           find_suspects(objects, heap->scan, err);
}
