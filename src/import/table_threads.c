/* The threads of a heap snapshot. A JVM's own dumper writes no thread records, so their names come
 * from the Thread objects. */
#include <stdio.h>

#include "base/sort.h"
#include "import/tables.h"
#include "objects/threads.h"
#include "parse/write/catalog_redact.h"

enum { MAX_NAME_CHARS = 1000 };

/* The file says that it is a thread, even if damage has hidden its class's ancestors. */
static struct value thread_field(struct objects *objects, uint32_t node, enum meaning meaning) {
    if (rule_of(objects, node, ROLE_THREAD))
        return role_value(objects, node, ROLE_THREAD, meaning);
    return value_meaning(objects, node, knowledge_rule_with(objects->knowledge, ROLE_THREAD),
                         meaning);
}

/* `stand_in` is for a name that was zeroed, as in a redacted dump. */
static char *name_in(struct objects *objects, uint32_t thread, enum meaning meaning,
                     const char *stand_in) {
    char *name = string_of(objects, thread_field(objects, thread, meaning).node, MAX_NAME_CHARS);
    if (!name || !*name || name[strspn(name, "\uFFFD")])
        return name;
    free(name);
    return allocate_text(&objects->error, "%s", stand_in);
}

static bool write_thread(sqlite3_stmt *upsert, struct objects *objects,
                         const struct root_record *root, const struct heap *heap,
                         struct error *err) {
    uint32_t node = node_of(objects, root->id);
    char numbered[32];
    snprintf(numbered, sizeof numbered, REDACTED_THREAD, root->thread);
    AUTO_FREE char *name = name_in(objects, node, FIELD_NAME, numbered);
    AUTO_FREE char *group = name_in(objects, node, FIELD_GROUP, REDACTED_GROUP);
    AUTO_FREE char *parent = name_in(objects, node, FIELD_PARENT_GROUP, REDACTED_GROUP);
    struct value daemon = thread_field(objects, node, FIELD_DAEMON);
    bool is_virtual = rule_of(objects, node, ROLE_VIRTUAL_THREAD) != NULL;
    const char *state = thread_state_name(thread_state_of(objects, node));
    /* A failed read may have rolled everything back, and then a write would seem to find damage. */
    return error_forward(err, &objects->error) &&
           SQL_RUN(upsert, err, sql_int(root->thread), sql_text(name), sql_text(group),
                   sql_text(parent), sql_int(root->id), sql_int(root->trace),
                   sql_int_if(daemon.type == TYPE_BOOLEAN, daemon.bits != 0),
                   sql_int_if(node != NO_NODE, node_retained_bytes(heap, node)),
                   sql_int_if(node != NO_NODE, is_virtual), sql_text(state));
}

static int compare_roots(const void *left, const void *right) {
    const struct root_record *a = left, *b = right;
    return a->id != b->id ? compare_u64(a->id, b->id) : compare_u64(a->thread, b->thread);
}

static const char upsert_sql[] =
    "INSERT INTO thread (serial, name, group_name, parent_group_name, object_id, trace_serial,"
    "                    daemon, retained_bytes, is_virtual, state) VALUES (?,?,?,?,?,?,?,?,?,?)"
    " ON CONFLICT (serial) DO UPDATE SET name = coalesce(?2, name), group_name = coalesce(?3, group_name),"
    "  parent_group_name = coalesce(?4, parent_group_name), object_id = ?5, trace_serial = ?6,"
    "  daemon = ?7, retained_bytes = ?8, state = coalesce(state, ?10)";

bool write_heap_threads(sqlite3 *db, struct objects *objects, const struct heap *heap,
                        struct error *err) {
    AUTO_STMT sqlite3_stmt *upsert = sql_prepare(db, upsert_sql, err);
    VEC(struct root_record) threads = {0};
    bool ok = upsert != NULL;
    for (size_t i = 0; ok && i < heap->roots.count; i++)
        if (heap->roots.items[i].tag == SUB_ROOT_THREAD && heap->roots.items[i].id)
            ok = VEC_PUSH(threads, err, heap->roots.items[i]);
    VEC_SORT(threads, compare_roots); /* there may be a million, and neighbours share chunks */
    for (size_t i = 0; ok && i < threads.count; i++) {
        if (i && threads.items[i].id == threads.items[i - 1].id)
            continue;
        ok = write_thread(upsert, objects, &threads.items[i], heap, err);
    }
    VEC_FREE(threads);
    return ok && !error_is_set(err);
}
