#include "objects/tables.h"

#include "store/versions.h"

#include <inttypes.h>
#include <string.h>

#include "objects/values.h"

void tables_free(struct tables *tables) {
    for (size_t i = 0; i < tables->texts.count; i++)
        free(tables->texts.items[i]);
    VEC_FREE(tables->texts);
    VEC_FREE(tables->tree);
    VEC_FREE(tables->heaps);
    VEC_FREE(tables->threads);
    map_free(&tables->thread_by_node);
    interner_free(&tables->numbers);
    sqlite3_finalize(tables->find_root);
    sqlite3_finalize(tables->find_locals);
    sqlite3_finalize(tables->find_stack);
    sqlite3_finalize(tables->find_lines);
    VEC_FREE(tables->stack);
    VEC_FREE(tables->shared_locals);
    map_free(&tables->shared_local_by_node);
    VEC_FREE(tables->monitors);
}

/* Each distinct text is kept once, as valid UTF-8. NULL stays NULL. */
static const char *kept_text(struct tables *tables, const char *text) {
    struct error *err = &tables->objects->error;
    if (!text || !VEC_RESERVE(tables->texts, 1, err))
        return NULL;
    uint32_t number = interner_add(&tables->numbers, text, strlen(text), err);
    if (number == tables->texts.count)
        tables->texts.items[tables->texts.count++] =
            text_from_utf8((const uint8_t *)text, strlen(text), err);
    return number < tables->texts.count ? tables->texts.items[number] : NULL;
}

const char *tables_keep(struct tables *tables, char *text) {
    AUTO_FREE char *given = text;
    return kept_text(tables, given);
}

static const char *text_in(struct tables *tables, sqlite3_stmt *row, int column) {
    return kept_text(tables, sql_column_text(row, column));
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

void read_monitors(struct tables *tables) {
    struct objects *objects = tables->objects;
    FOR_EACH_ROW (row, objects,
                  "SELECT monitor, class_name, object_id, trace_serial, name, relation = 'owns',"
                  " state = 'TIMED_WAITING'"
                  " FROM main.thread_monitor JOIN main.thread ON serial = thread_serial"
                  " WHERE relation != 'awaits' ORDER BY monitor, serial",
                  SQL_NULL)
        (void)PUSH(objects, tables->monitors,
                   (struct monitor_tie){sql_column_u64(row, 0),
                                        text_in(tables, row, 1),
                                        {node_of(objects, sql_column_u64(row, 2)),
                                         (uint32_t)sql_column_u64(row, 3), text_in(tables, row, 4)},
                                        sql_column_u64(row, 5),
                                        sql_column_u64(row, 6)});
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

const char *name_of_thread(struct tables *tables, uint32_t node, const char *listed) {
    enum { MAX_NAME_CHARS = 1000 };
    struct objects *objects = tables->objects;
    const struct thread *thread = listed ? NULL : thread_at(tables, node);
    const char *name =
        listed   ? listed
        : thread ? thread->name
                 : tables_keep(tables,
                               string_of(objects, role_node(objects, node, ROLE_THREAD, FIELD_NAME),
                                         MAX_NAME_CHARS));
    if (!name || !name[strspn(name, "\uFFFD")])
        name = tables_keep(tables, allocate_text(&objects->error, "<unnamed 0x%" PRIx64 ">",
                                                 id_of(objects, node)));
    return name ? name : "";
}

/* These queries may run for every object, so they are prepared once. */
static bool find(struct tables *tables, sqlite3_stmt **stmt, const char *sql, uint64_t key) {
    if (!*stmt)
        *stmt = sql_prepare(tables->objects->db, sql, &tables->objects->error);
    return SQL_FIND(*stmt, &tables->objects->error, sql_int(key));
}

#define FRAME_COLUMNS "text, class_name, substr(method, length(class_name) + 2), depth"

/* One object may be a local of every thread, so a few of its roots stand for all. */
static bool find_locals(struct tables *tables, uint32_t node) {
    return find(tables, &tables->find_locals,
                "SELECT " FRAME_COLUMNS ", thread.object_id FROM"
                " (SELECT thread_serial, frame_depth FROM main.root WHERE object_id = ? LIMIT 200)"
                " CROSS JOIN main.thread ON serial = thread_serial CROSS JOIN main.stack"
                " ON stack.trace_serial = thread.trace_serial AND depth = frame_depth"
                " ORDER BY frame_depth",
                id_of(tables->objects, node));
}

static struct frame_name frame_in(struct tables *tables, sqlite3_stmt *row) {
    struct frame_name frame = {text_in(tables, row, 0), text_in(tables, row, 1),
                               text_in(tables, row, 2), .depth = (uint32_t)sql_column_u64(row, 3)};
    if (!frame.text || !frame.class_name || !frame.method)
        return (struct frame_name){.tier = TIER_PLUMBING};
    frame.tier = tier_of_name(tables->objects, frame.class_name);
    return frame;
}

const char *root_kind_of(struct tables *tables, uint32_t node) {
    const struct version *version = /* needed only to prepare the query */
        tables->find_root ? NULL : version_of(tables->objects->db, &tables->objects->error);
    return find(tables, &tables->find_root, version ? version->root_kind_sql : "",
                id_of(tables->objects, node))
               ? text_in(tables, tables->find_root, 0)
               : NULL;
}

/* The answer is kept for an object that many frames share, since each of them may ask. */
struct frame_name frame_holding(struct tables *tables, uint32_t node) {
    enum { MANY_FRAMES = 4 };
    uint32_t known = map_get(&tables->shared_local_by_node, node), frames = 0;
    if (known != MAP_MISSING)
        return tables->shared_locals.items[known];
    struct frame_name best = {.tier = TIER_PLUMBING};
    for (bool more = find_locals(tables, node); more;
         more = sql_next(tables->find_locals, &tables->objects->error)) {
        struct frame_name frame = frame_in(tables, tables->find_locals);
        frames++;
        if (frame.text &&
            (!best.text || (frame.tier <= best.tier && frame.tier != TIER_PLUMBING))) {
            best = frame;
            best.thread = node_of(tables->objects, sql_column_u64(tables->find_locals, 4));
        }
    }
    if (frames >= MANY_FRAMES && PUSH(tables->objects, tables->shared_locals, best))
        map_put(&tables->shared_local_by_node, node, tables->shared_locals.count - 1,
                &tables->objects->error);
    return best;
}

const frame_vec *stack_of(struct tables *tables, uint64_t trace) {
    tables->stack.count = 0;
    for (bool more =
             find(tables, &tables->find_stack,
                  "SELECT " FRAME_COLUMNS " FROM main.stack WHERE trace_serial = ? ORDER BY depth",
                  trace);
         more; more = sql_next(tables->find_stack, &tables->objects->error)) {
        struct frame_name frame = frame_in(tables, tables->find_stack);
        if (frame.text)
            (void)PUSH(tables->objects, tables->stack, frame);
    }
    return &tables->stack;
}

static unsigned blame_rank(struct frame_name frame) {
    return 2 * frame.tier + (strcmp(frame.method, "<init>") == 0);
}

struct frame_name frame_to_blame(struct tables *tables, uint64_t trace) {
    const frame_vec *stack = stack_of(tables, trace);
    struct frame_name best = {.tier = TIER_PLUMBING};
    for (size_t i = 0; i < stack->count; i++)
        if (!best.text || blame_rank(stack->items[i]) < blame_rank(best))
            best = stack->items[i];
    return best;
}

uint64_t hash_of_stack(struct tables *tables, uint64_t trace) {
    uint64_t hash = 0;
    for (bool more = find(tables, &tables->find_lines,
                          "SELECT (method_id << 32) + coalesce(line, 0) FROM main.trace_frame"
                          " JOIN main.frame ON id = frame_id WHERE trace_serial = ? ORDER BY depth",
                          trace);
         more; more = sql_next(tables->find_lines, &tables->objects->error))
        hash = hash_add(hash, sql_column_u64(tables->find_lines, 0));
    return hash;
}

const struct thread *thread_out_of_memory(struct tables *tables) {
    FOR_EACH_ROW (row, tables->objects, "SELECT object_id" OOM_THREADS, SQL_NULL)
        return thread_at(tables, node_of(tables->objects, sql_column_u64(row, 0)));
    return NULL;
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
