#include "report/results.h"

#include <string.h>

#include "analysis/ownership.h"
#include "analysis/suspects.h"
#include "report/wording.h"
#include "store/database.h"
#include "store/versions.h"

/* The flags of the report that tells more about a suspect. */
static json_t *next_flags(struct objects *objects, const struct suspect *suspect,
                          const char *label) {
    static const char *const by_kind[] = {[SUSPECT_LOADERS] = "--loaders",
                                          [SUSPECT_THREAD_LOCAL] = "--thread-locals",
                                          [SUSPECT_QUEUE] = "--queues"};
    if (suspect->kind != SUSPECT_PLAIN)
        return json_string(by_kind[suspect->kind]);
    if (suspect->objects > 1 && suspect->path.owner && suspect->path.owner->kind == LINK_LOCAL)
        return json_string("--locals");
    json_auto_t *word =
        suspect->objects > 1 ? shell_word(label) : json_id_of(objects, suspect->node);
    const char *text = json_string_value(word);
    return suspect->objects > 1 ? json_sprintf("--paths %s", text)
                                : json_sprintf("--paths %s --object %s", text, text);
}

/* Text as it is, and anything else as JSON. `kept` keeps both until the row is written. */
static struct sql_value column_of(json_t *kept, json_t *value) {
    json_array_append_new(kept, value);
    if (!value || json_is_string(value))
        return sql_text(json_string_value(value));
    AUTO_FREE char *text = json_dumps(value, JSON_COMPACT);
    return column_of(kept, json_string(text));
}

static void write_suspect(struct objects *objects, const struct suspect *suspect,
                          sqlite3_stmt *insert) {
    json_auto_t *kept = json_array(), *owner = link_as_json(suspect->path.owner),
                *steps = steps_as_json(objects, &suspect->path),
                *contents = contents_as_json(suspect->contents, MAX_CONTENTS, true);
    AUTO_FREE char *label = object_label(objects, suspect->node);
    if (label)
        SQL_FIND(insert, &objects->error, sql_int(id_of(objects, suspect->node)), sql_text(label),
                 sql_int(suspect->objects),
                 sql_int_if(suspect->items >= 0, (uint64_t)suspect->items),
                 sql_int(suspect->retained_bytes), column_of(kept, link_in_words(owner)),
                 column_of(kept, joined(add_path_lines(json_array(), steps, ""), "\n")),
                 column_of(kept, contents_in_words(contents)), sql_text(suspect->allocated_at),
                 sql_id(suspect->trace), column_of(kept, json_incref(owner)),
                 column_of(kept, json_incref(steps)), column_of(kept, json_incref(contents)),
                 column_of(kept, next_flags(objects, suspect, label)));
}

/* Every import pays for this, so only the largest rows get one. */
static void write_holders(struct analysis *analysis) {
    struct objects *objects = analysis->objects;
    AUTO_STMT sqlite3_stmt *update =
        sql_prepare(objects->db, "UPDATE dominator SET holder = ?, held_by = ? WHERE rank = ?",
                    &objects->error);
    FOR_EACH_ROW (row, objects,
                  "SELECT rank FROM main.dominator WHERE objects = 1"
                  " AND retained_bytes >= (SELECT bytes / 100 FROM main.heap)"
                  " AND (parent_rank IS NULL OR field = '<shared>') ORDER BY rank LIMIT 20",
                  SQL_NULL) {
        uint64_t rank = sql_column_u64(row, 0);
        uint32_t node =
            rank < analysis->tables.tree.count ? lifted_node(analysis, (uint32_t)rank) : NO_NODE;
        json_auto_t *kept = json_array(),
                    *owner = node ? link_as_json(best_owner_of(analysis, node, NULL)) : NULL;
        SQL_FIND(update, &objects->error, column_of(kept, link_in_words(owner)),
                 column_of(kept, json_incref(owner)), sql_int(rank));
    }
}

static bool write_results(struct objects *objects, struct error *err) {
    int64_t has_tree = 0;
    if (!sql_read_int(objects->db, "SELECT 1 FROM main.dominator", &has_tree, err) || !has_tree)
        return !error_is_set(err);
    AUTO_ANALYSIS(analysis, objects);
    CLEANUP(suspects_free) suspect_vec suspects = {0};
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(
        objects->db, "INSERT INTO suspect VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)", &objects->error);
    if (objects_load(objects))
        find_suspects(&analysis, &suspects);
    for (size_t i = 0; i < suspects.count && objects_ok(objects); i++)
        write_suspect(objects, &suspects.items[i], insert);
    write_holders(&analysis);
    return error_forward(err, &objects->error);
}

bool results_store(sqlite3 *db, const struct knowledge *knowledge, struct error *err) {
    AUTO_OBJECTS struct objects *objects = objects_new(db, knowledge, err);
    AUTO_STMT sqlite3_stmt *mark = sql_prepare(db, "UPDATE heap SET _rules = ?", err);
    return objects && write_results(objects, err) &&
           SQL_RUN(mark, err, sql_int(knowledge_digest(objects->knowledge)));
}

/* An empty temporary table, as today's schema has it. */
static bool hide_table(sqlite3 *db, const char *name, struct error *err) {
    AUTO_FREE char *start = allocate_text(err, "TABLE %s (", name);
    const char *table = start ? strstr(database_schema(), start) : NULL;
    AUTO_FREE char *sql =
        table ? allocate_text(err, "DROP TABLE IF EXISTS temp.%s; CREATE TEMP %.*s)", name,
                              (int)(strstr(table, "\n)") + 1 - table), table)
              : NULL;
    return sql && sql_exec(db, sql, err);
}

bool results_refresh(struct workspace *workspace, struct error *err) {
    sqlite3 *db = workspace->db;
    const struct version *version = workspace->has_results ? NULL : version_of(db, err);
    int64_t digest = 0;
    if (version && sql_read_int(db, version->rules_sql, &digest, err))
        workspace->has_results =
            (uint64_t)digest == knowledge_digest(workspace->objects->knowledge) ||
            (hide_table(db, "suspect", err) && hide_table(db, "dominator", err) &&
             sql_exec(
                 db,
                 "INSERT INTO temp.dominator SELECT rank, parent_rank, position, depth, id, class_id, field,"
                 " objects, folded_objects, bytes, retained_bytes, NULL, NULL FROM main.dominator",
                 err) &&
             write_results(workspace->objects, err));
    return workspace->has_results;
}
