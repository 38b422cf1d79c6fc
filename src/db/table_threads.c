/* The threads of a heap snapshot. A JVM's own dumper writes no thread records, so their names come
 * from the Thread objects. */
#include "base/sort.h"
#include "db/objects.h"
#include "db/tables.h"

enum { MAX_NAME_CHARS = 1000 };

/* From JDK 19, a platform thread keeps some of its fields in a holder. */
static struct field_value thread_field(struct objects *objects, uint64_t id, const char *held_path,
                                       struct error *err) {
    struct field_value value = objects_field(objects, id, held_path, err);
    return value.type ? value : objects_field(objects, id, held_path + strlen("holder."), err);
}

static char *thread_text(struct objects *objects, uint64_t id, const char *held_path,
                         struct error *err) {
    return objects_string(objects, thread_field(objects, id, held_path, err), MAX_NAME_CHARS, err);
}

static bool write_thread(sqlite3_stmt *upsert, struct objects *objects,
                         const struct root_record *root, struct sql_value retained,
                         struct error *err) {
    AUTO_FREE char *name =
        objects_string(objects, objects_field(objects, root->id, "name", err), MAX_NAME_CHARS, err);
    AUTO_FREE char *group = thread_text(objects, root->id, "holder.group.name", err);
    AUTO_FREE char *parent = thread_text(objects, root->id, "holder.group.parent.name", err);
    struct field_value daemon = thread_field(objects, root->id, "holder.daemon", err);
    return SQL_RUN(upsert, err, sql_int(root->thread), sql_text(name), sql_text(group),
                   sql_text(parent), sql_int(root->id), sql_int(root->trace),
                   sql_int_if(daemon.type == TYPE_BOOLEAN, daemon.bits != 0), retained);
}

static int compare_roots(const void *left, const void *right) {
    const struct root_record *a = left, *b = right;
    return a->id != b->id ? compare_u64(a->id, b->id) : compare_u64(a->thread, b->thread);
}

static const char upsert_sql[] =
    "INSERT INTO thread (serial, name, group_name, parent_group_name, object_id, trace_serial,"
    "                    daemon, retained_bytes) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
    " ON CONFLICT DO UPDATE SET name = coalesce(?2, name), group_name = coalesce(?3, group_name),"
    "  parent_group_name = coalesce(?4, parent_group_name), object_id = ?5, trace_serial = ?6,"
    "  daemon = ?7, retained_bytes = ?8";

bool write_heap_threads(sqlite3 *db, struct store *store, const struct heap *heap,
                        struct error *err) {
    AUTO_STMT sqlite3_stmt *upsert = sql_prepare(db, upsert_sql, err);
    struct objects *objects = objects_open(db, store, err);
    VEC(struct root_record) threads = {0};
    bool ok = objects != NULL;
    for (size_t i = 0; ok && i < heap->roots.count; i++)
        if (heap->roots.items[i].tag == SUB_ROOT_THREAD && heap->roots.items[i].id)
            ok = VEC_PUSH(threads, err, heap->roots.items[i]);
    VEC_SORT(threads, compare_roots); /* there may be a million, and neighbours share chunks */
    for (size_t i = 0; ok && i < threads.count; i++) {
        if (i && threads.items[i].id == threads.items[i - 1].id)
            continue;
        uint32_t node = store_find_node(store, threads.items[i].id, err);
        ok = write_thread(upsert, objects, &threads.items[i],
                          sql_int_if(node != NO_NODE, heap->retained[node]), err);
    }
    VEC_FREE(threads);
    objects_close(objects);
    return ok && !error_is_set(err);
}
