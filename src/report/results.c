#include "report/results.h"

#include <string.h>

#include "analysis/ownership.h"
#include "analysis/unreachable.h"
#include "base/units.h"
#include "report/problem_words.h"
#include "store/database.h"
#include "store/versions.h"

/* Text and numbers as they are, and anything else as JSON. */
static void bind_json(sqlite3_stmt *stmt, int index, const json_t *value) {
    if (json_is_integer(value))
        sqlite3_bind_int64(stmt, index, json_integer_value(value));
    else if (json_is_string(value))
        sqlite3_bind_text(stmt, index, strdup(json_string_value(value)), -1, free);
    else if (value && !json_is_null(value))
        sqlite3_bind_text(stmt, index, json_dumps(value, JSON_COMPACT), -1, free);
}

/* Each parameter gets the row's value of its name. Takes the row. */
static void write_row(struct objects *objects, const char *sql, json_t *given) {
    json_auto_t *row = given;
    AUTO_STMT sqlite3_stmt *stmt = sql_prepare(objects->db, sql, &objects->error);
    for (int i = 1; i <= sqlite3_bind_parameter_count(stmt); i++)
        bind_json(stmt, i, json_object_get(row, sqlite3_bind_parameter_name(stmt, i) + 1));
    if (objects_ok(objects))
        sql_next(stmt, &objects->error);
}

static void write_suspect(struct analysis *analysis, const struct suspect *suspect) {
    struct objects *objects = analysis->objects;
    json_t *steps = steps_as_json(analysis, &suspect->path),
           *contents = contents_as_json(suspect->contents, MAX_CONTENTS, true);
    AUTO_FREE char *label = object_label(objects, suspect->node);
    json_t *row = JSON_OBJECT(
        {"id", json_count(id_of(objects, suspect->node))}, {"class", json_string(label)},
        {"objects", json_count(suspect->objects)},
        {"items", suspect->items < 0 ? NULL : json_integer(suspect->items)},
        {"bytes", json_count(suspect->bytes)}, {"estimated", json_count(suspect->estimated_bytes)},
        {"path", joined(add_path_lines(json_array(), steps, ""), "\n")},
        {"contents", contents_in_words(contents)},
        {"allocated_at", json_string(suspect->allocated_at)},
        {"trace", suspect->trace ? json_count(suspect->trace) : NULL}, {"steps", steps},
        {"classes", contents}, {"next", flags_after_suspect(objects, suspect)});
    write_row(
        objects,
        "INSERT INTO suspect VALUES (:id, :class, :objects, :items, :bytes, :holder, :path, :contents,"
        " :allocated_at, :trace, :held_by, :steps, :classes, :estimated, :next)",
        with_holder(row, suspect->path.owner, NULL));
}

/* Every import pays for this, so only the largest rows get one. */
static void write_holders(struct analysis *analysis) {
    struct objects *objects = analysis->objects;
    FOR_EACH_ROW (row, objects,
                  "SELECT rank FROM main.dominator WHERE objects = 1"
                  " AND retained_bytes >= (SELECT bytes / 100 FROM main.heap)"
                  " AND (parent_rank IS NULL OR field = '<shared>') ORDER BY rank LIMIT 20",
                  SQL_NULL) {
        uint64_t rank = sql_column_u64(row, 0);
        uint32_t node =
            rank < analysis->tables.tree.count ? lifted_node(analysis, (uint32_t)rank) : NO_NODE;
        if (node)
            write_row(
                objects,
                "UPDATE dominator SET holder = :holder, held_by = :held_by WHERE rank = :rank",
                with_holder(JSON_OBJECT({"rank", json_count(rank)}),
                            best_owner_of(analysis, node, NULL), NULL));
    }
}

/* It ranks first if it is larger than every other problem, and otherwise last. */
static void write_unexplained(struct objects *objects, const struct caveats *caveats) {
    head_group_vec heads = {0};
    find_unreachable(objects, &heads);
    const struct head_group *head = heads.items;
    if (heads.count)
        write_row(
            objects,
            "INSERT INTO problem (rank, kind, summary, bytes, id, class, items, estimated_bytes, evidence, advice, steps, content_classes, _next)"
            " VALUES (iif(EXISTS (SELECT 1 FROM problem WHERE bytes >= :bytes OR kind = 'deadlock'), NULL, 0), 'unexplained', :summary, :bytes, :id, :class, :items, 0, :evidence,"
            " 'Dump only the live objects, on the latest JDK. If these are still there, see what code makes the objects that head them.', '[]', '[]', '--unreachable')",
            JSON_OBJECT({"summary",
                         json_sprintf("No root leads to %s, of which %s is under %s %s",
                                      units_bytes((int64_t)caveats->unexplained_bytes).text,
                                      units_bytes((int64_t)head->bytes).text,
                                      units_count((int64_t)head->objects).text, head->cls->name)},
                        {"bytes", json_count(caveats->unexplained_bytes)},
                        {"id", json_count(id_of(objects, head->largest))},
                        {"class", json_string(head->cls->name)},
                        {"items", json_count(head->objects)},
                        {"evidence", json_string(caveat_message(caveats, "unexplained-objects"))}));
    VEC_FREE(heads);
    sql_exec(objects->db, /* in two steps, since ranks are unique */
             "UPDATE problem SET rank = -1 - rank WHERE (SELECT min(rank) FROM problem) = 0;"
             "UPDATE problem SET rank = -rank WHERE rank < 0",
             &objects->error);
}

static bool write_results(struct objects *objects, struct error *err) {
    int64_t has_tree = 0;
    if (!sql_read_int(objects->db, "SELECT 1 FROM main.dominator", &has_tree, err) || !has_tree)
        return !error_is_set(err);
    AUTO_ANALYSIS(analysis, objects);
    CLEANUP(diagnosis_free) struct diagnosis diagnosis = {0};
    if (objects_load(objects))
        diagnose(&analysis, &diagnosis);
    for (size_t i = 0; i < diagnosis.suspects.count && objects_ok(objects); i++)
        write_suspect(&analysis, &diagnosis.suspects.items[i]);
    for (size_t i = 0; i < diagnosis.problems.count && objects_ok(objects); i++)
        write_row(
            objects,
            "INSERT INTO problem VALUES (NULL, :kind, :summary, :holder, :bytes, :id, :evidence, :advice, :class, :items,"
            " :estimated_bytes, :ran_out, :thread, :trace_serial, :held_by, :steps, :content_classes, :_next)",
            problem_as_json(&analysis, &diagnosis, &diagnosis.problems.items[i]));
    CLEANUP(caveats_free) struct caveats caveats = {0};
    if (objects_ok(objects) && caveats_read(objects, &caveats, &objects->error) &&
        caveats.unexplained_bytes)
        write_unexplained(objects, &caveats);
    write_holders(&analysis);
    return error_forward(err, &objects->error);
}

bool results_store(sqlite3 *db, const struct import_options *options, struct error *err) {
    AUTO_OBJECTS struct objects *objects = objects_new(db, options->knowledge, err);
    if (objects) {
        enum { BYTES_FOR_EACH_OBJECT = 12 }; /* far less than the import has just had */
        objects->cancelled = options->cancelled;
        store_widen(objects->store, objects->store->id_count * BYTES_FOR_EACH_OBJECT);
    }
    AUTO_STMT sqlite3_stmt *mark = sql_prepare(db, "UPDATE heap SET _rules = ?", err);
    return objects && write_results(objects, err) &&
           SQL_RUN(mark, err, sql_int(knowledge_digest(objects->knowledge)));
}

bool results_refresh(struct workspace *workspace, struct error *err) {
    sqlite3 *db = workspace->db;
    const struct version *version = workspace->has_results ? NULL : version_of(db, err);
    int64_t digest = 0;
    if (version && sql_read_int(db, version->rules_sql, &digest, err))
        workspace->has_results =
            (uint64_t)digest == knowledge_digest(workspace->objects->knowledge) ||
            (database_hide_table(db, "problem", err) && database_hide_table(db, "suspect", err) &&
             database_hide_table(db, "dominator", err) &&
             sql_exec(
                 db,
                 "INSERT INTO temp.dominator SELECT rank, parent_rank, position, depth, id, class_id, field,"
                 " objects, folded_objects, bytes, retained_bytes, NULL, NULL FROM main.dominator",
                 err) &&
             write_results(workspace->objects, err));
    return workspace->has_results;
}
