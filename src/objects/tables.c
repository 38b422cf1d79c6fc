#include "objects/tables.h"

#include <string.h>

void tables_free(struct tables *tables) {
    for (size_t i = 0; i < tables->texts.count; i++)
        free(tables->texts.items[i]);
    VEC_FREE(tables->texts);
    VEC_FREE(tables->tree);
    VEC_FREE(tables->heaps);
    VEC_FREE(tables->threads);
    map_free(&tables->thread_by_node);
    interner_free(&tables->numbers);
    sqlite3_finalize(tables->find_roots);
    sqlite3_finalize(tables->find_stack);
}

/* Each distinct text is kept once. NULL stays NULL. */
static const char *text_in(struct tables *tables, sqlite3_stmt *row, int column) {
    struct error *err = &tables->objects->error;
    const char *text = sql_column_text(row, column);
    if (!text || !VEC_RESERVE(tables->texts, 1, err))
        return NULL;
    uint32_t number = interner_add(&tables->numbers, text, strlen(text), err);
    if (number == tables->texts.count)
        tables->texts.items[tables->texts.count++] = sql_valid_text(row, column, err);
    return number < tables->texts.count ? tables->texts.items[number] : NULL;
}

void read_tree(struct tables *tables) {
    struct objects *objects = tables->objects;
    if (tables->tree.count ||
        !PUSH(objects, tables->tree, (struct tree_row){0, 0, &objects->nothing, "", 1}))
        return;
    FOR_EACH_ROW (row, objects,
                  "SELECT parent_rank, id, class_id, coalesce(field, ''), objects, folded_objects,"
                  " bytes, retained_bytes FROM main.dominator ORDER BY rank",
                  SQL_NULL) {
        struct object_class *cls = class_with_id(objects, sql_column_u64(row, 2));
        const char *field = text_in(tables, row, 3);
        uint32_t parent = (uint32_t)min_u64(sql_column_u64(row, 0), tables->tree.count - 1);
        (void)PUSH(objects, tables->tree,
                   (struct tree_row){parent, sql_column_u64(row, 1), cls ? cls : &objects->nothing,
                                     field ? field : "", sql_column_u64(row, 4),
                                     sql_column_u64(row, 5), sql_column_u64(row, 6),
                                     sql_column_u64(row, 7)});
        tables->tree.items[0].retained += parent ? 0 : sql_column_u64(row, 7);
    }
}

void read_android_heaps(struct tables *tables) {
    FOR_EACH_ROW (row, tables->objects, "SELECT * FROM main._android_heap ORDER BY 1", SQL_NULL)
        (void)PUSH(tables->objects, tables->heaps,
                   (struct heap_change){sql_column_u64(row, 0), text_in(tables, row, 1)});
}

static void read_threads(struct tables *tables) {
    struct objects *objects = tables->objects;
    tables->has_threads = true;
    FOR_EACH_ROW (row, objects,
                  "SELECT object_id, trace_serial, min(name) FROM main.thread"
                  " WHERE object_id NOT NULL GROUP BY 1",
                  SQL_NULL) {
        struct thread thread = {node_of(objects, sql_column_u64(row, 0)),
                                (uint32_t)sql_column_u64(row, 1), text_in(tables, row, 2)};
        if (thread.node && PUSH(objects, tables->threads, thread))
            map_put(&tables->thread_by_node, thread.node, tables->threads.count - 1,
                    &objects->error);
    }
}

const struct thread *thread_at(struct tables *tables, uint32_t node) {
    if (!tables->has_threads)
        read_threads(tables);
    uint32_t index = map_get(&tables->thread_by_node, node);
    return index == MAP_MISSING ? NULL : &tables->threads.items[index];
}

/* These queries may run for every object, so they are prepared once. */
static bool find(struct tables *tables, sqlite3_stmt **stmt, const char *sql, uint64_t key) {
    if (!*stmt)
        *stmt = sql_prepare(tables->objects->db, sql, &tables->objects->error);
    return SQL_FIND(*stmt, &tables->objects->error, sql_int(key));
}

static bool find_roots(struct tables *tables, uint32_t node) {
    return find(
        tables, &tables->find_roots,
        "SELECT text, class_name, kind FROM main.root"
        " LEFT JOIN main.thread ON serial = thread_serial"
        " LEFT JOIN main.stack ON stack.trace_serial = thread.trace_serial AND depth = frame_depth"
        " WHERE root.object_id = ? ORDER BY frame_depth LIMIT 1000",
        id_of(tables->objects, node));
}

static bool find_stack(struct tables *tables, uint64_t trace) {
    return find(tables, &tables->find_stack,
                "SELECT text, class_name FROM main.stack WHERE trace_serial = ? ORDER BY depth",
                trace);
}

/* Takes the frame in `row` if it is the first, or the application's. */
static void consider(struct tables *tables, sqlite3_stmt *row, struct frame_name *best) {
    const char *class_name = sql_column_text(row, 1);
    bool is_own = class_name && knowledge_is_application(tables->objects->knowledge, class_name);
    if (is_own || !best->text)
        *best = (struct frame_name){text_in(tables, row, 0), is_own};
}

const char *root_kind_of(struct tables *tables, uint32_t node) {
    return find_roots(tables, node) ? text_in(tables, tables->find_roots, 2) : NULL;
}

struct frame_name frame_holding(struct tables *tables, uint32_t node) {
    struct frame_name best = {0};
    for (bool more = find_roots(tables, node); more;
         more = sql_next(tables->find_roots, &tables->objects->error))
        consider(tables, tables->find_roots, &best);
    return best;
}

struct frame_name frame_to_blame(struct tables *tables, uint64_t trace) {
    struct frame_name best = {0};
    for (bool more = find_stack(tables, trace); more && !best.is_application;
         more = sql_next(tables->find_stack, &tables->objects->error))
        consider(tables, tables->find_stack, &best);
    return best;
}

uint64_t hash_of_stack(struct tables *tables, uint64_t trace) {
    uint64_t hash = 0;
    for (bool more = find_stack(tables, trace); more;
         more = sql_next(tables->find_stack, &tables->objects->error))
        hash = hash_add(hash, (uintptr_t)text_in(tables, tables->find_stack, 0));
    return hash;
}

static bool is_so(struct objects *objects, const char *sql) {
    int64_t answer = 0;
    return sql_read_int(objects->db, sql, &answer, &objects->error) && answer;
}

/* A JVM's own dumper writes no stacks but those of its threads. */
bool has_allocation_traces(struct objects *objects) {
    return is_so(
        objects,
        "SELECT 1 FROM main.trace JOIN main.trace_frame ON trace_serial = serial AND depth = 0"
        " WHERE serial NOT IN (SELECT trace_serial FROM main.thread WHERE trace_serial NOT NULL)");
}

bool has_sampled_sites(struct objects *objects) {
    return is_so(objects, "SELECT 1 FROM main.property WHERE name = 'sites' AND value = 'sampled'");
}
