#include "report/workspace.h"

#include <unistd.h>

#include "import/place.h"
#include "report/export/profile.h"
#include "report/functions.h"
#include "report/listing.h"
#include "report/query.h"
#include "report/results.h"
#include "report/rule_warnings.h"
#include "report/run.h"
#include "report/stacks.h"
#include "sql/virtual.h"
#include "store/database.h"
#include "store/labels.h"

struct workspace *workspace_of(sqlite3 *db, const struct knowledge *knowledge, struct error *err) {
    struct objects *objects = db ? virtual_register(db, knowledge, err) : NULL;
    struct workspace *workspace =
        objects && register_report_functions(objects, err) && database_add_later_tables(db, err)
            ? allocate(sizeof *workspace, err)
            : NULL;
    if (!workspace) {
        sqlite3_close(db);
        return NULL;
    }
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0,
                      NULL); /* or a misspelled "name" is a string */
    *workspace = (struct workspace){db, objects};
    return workspace;
}

/* What a request may take of the limit, less what the process needs for small things. Half is for
 * unpacked values, and half for large arrays. */
static uint64_t half_of_memory(const struct workspace *workspace) {
    enum { SMALL_THINGS_BYTES = 28 << 20 };
    return (workspace->memory_limit - min_u64(workspace->memory_limit, SMALL_THINGS_BYTES)) / 2;
}

/* A database may be in a folder that we cannot write to. */
static bool take_limit(struct workspace *workspace, const struct import_options *options,
                       struct error *err) {
    const char *path = sqlite3_db_filename(workspace->db, "main");
    char *folder = import_temp_folder(options, path && path[0] ? path : NULL, err);
    if (folder && access(folder, W_OK) != 0) {
        free(folder);
        folder = import_temp_folder(options, NULL, err);
    }
    workspace->temp_folder = folder;
    workspace->memory_limit = import_memory_limit(options);
    objects_limit(workspace->objects, half_of_memory(workspace), 1);
    return folder != NULL;
}

struct workspace *workspace_open(const char *file, const struct import_options *options,
                                 struct error *err) {
    struct import_options plain = *options;
    plain.labels = NULL;
    plain.knowledge = NULL;
    plain.add_results = results_store;
    return workspace_with(open_or_import(file, &plain, err), options, err);
}

struct workspace *workspace_with(sqlite3 *db, const struct import_options *options,
                                 struct error *err) {
    struct workspace *workspace = workspace_of(db, options->knowledge, err);
    if (!workspace)
        return NULL;
    workspace->objects->listener = options->listener;
    if (take_limit(workspace, options, err) &&
        (!options->labels || labels_override(workspace->db, options->labels, err)))
        return workspace;
    workspace_close(workspace);
    return NULL;
}

void workspace_close(struct workspace *workspace) {
    if (!workspace)
        return;
    caveats_free(&workspace->caveats);
    stack_cache_free(workspace->stacks);
    sqlite3_close(workspace->db);
    free(workspace->temp_folder);
    free(workspace);
}

/* Before a request, and with NULL after it. Accepts NULL for the workspace. */
static void watch(struct workspace *workspace, const atomic_bool *cancelled) {
    if (!workspace)
        return;
    workspace->objects->cancelled = cancelled;
    workspace->objects->error.kind = ERROR_NONE;
    sql_watch(workspace->db, cancelled);
}

static bool attach_old(struct workspace *workspace, struct workspace *old, struct error *err) {
    const char *path = sqlite3_db_filename(old->db, "main");
    if (!path || !path[0])
        return error_set(err, ERROR_INPUT, "the old file must be a database on disk");
    AUTO_STMT sqlite3_stmt *attach = sql_prepare(workspace->db, "ATTACH ? AS old", err);
    return SQL_RUN(attach, err, sql_text(path));
}

static void begin_limit(struct workspace *workspace, struct workspace *old) {
    uint64_t half = half_of_memory(workspace);
    big_begin_limit(half, workspace->temp_folder);
    objects_limit(workspace->objects, half, old ? 2 : 1);
    if (old)
        objects_limit(old->objects, half, 2);
}

/* What must not change with the range comes first: a call tree's weight, and what the file has. */
static bool begin_scopes(struct workspace *workspace, struct request *request, struct error *err) {
    struct workspace *old = request->old;
    if (scope_has_range(request->scope) && !request->calls.weight)
        request->calls.weight = weight_names[weight_chosen(workspace->db, NULL, err)];
    for (size_t i = 0; request_has_range(request) && i < request->count; i++)
        request->chosen[i].is_in_file =
            old || report_is_present(workspace->db, request->chosen[i].report, err);
    return (!old || scope_begin(old->db, request->old_scope, "the old file", &old->scoped, err)) &&
           scope_begin(workspace->db, request->scope, old ? "the new file" : "this file",
                       &workspace->scoped, err) &&
           (!old ||
            scope_begin_comparison(workspace->db, request->old_scope, &workspace->scoped, err));
}

static bool begin(struct workspace *workspace, struct request *request, struct error *err) {
    if (workspace->memory_limit)
        begin_limit(workspace, request->old);
    watch(workspace, request->cancelled);
    watch(request->old, request->cancelled);
    return (objects_ok(workspace->objects) || error_cancelled(err)) &&
           caveats_read(workspace->objects, &workspace->caveats, err) &&
           (!request->old || (caveats_read(request->old->objects, &request->old->caveats, err) &&
                              attach_old(workspace, request->old, err))) &&
           begin_scopes(workspace, request, err);
}

/* Leaves the workspace as it was before the request. */
static bool end(struct workspace *workspace, const struct request *request, struct error *err) {
    if (workspace->memory_limit)
        big_end_limit();
    watch(workspace, NULL);
    watch(request->old, NULL);
    objects_rest(workspace->objects);
    scope_end(workspace->db, &workspace->scoped);
    if (request->old) {
        objects_rest(request->old->objects);
        scope_end(request->old->db, &request->old->scoped);
        sqlite3_exec(workspace->db, "DETACH old", NULL, NULL, NULL);
    }
    if (error_is_set(err) && request->cancelled &&
        *request->cancelled) /* SQLite may lose the kind */
        *err = (struct error){ERROR_CANCELLED, "cancelled"};
    return !error_is_set(err);
}

bool workspace_run(struct workspace *workspace, const struct request *given, struct output *out,
                   struct error *err) {
    struct request request = *given;
    bool is_ready = begin(workspace, &request, err);
    request.withholds_paths = trust_in(workspace, &request) == TRUST_NO_PATHS;
    if (is_ready && request.sql)
        query_run(workspace, &request, out, err);
    else if (!error_is_set(err) && request_complete(&request, workspace->db, out, err))
        reports_run(workspace, &request, out, err);
    return end(workspace, &request, err);
}

json_t *workspace_rows(struct workspace *workspace, const struct request *given,
                       struct error *err) {
    struct request request = *given;
    json_auto_t *rows =
        begin(workspace, &request, err) ? report_rows_of(workspace, &request, false, err) : NULL;
    return end(workspace, &request, err) ? json_incref(rows) : NULL;
}

bool workspace_has(struct workspace *workspace, const struct request *request,
                   const struct report *report, struct error *err) {
    struct request work = {.old = request->old, .cancelled = request->cancelled};
    bool is_present = begin(workspace, &work, err) && report_is_present(workspace->db, report, err);
    return end(workspace, &work, err) && is_present;
}

/* An export has no room for caveats, so the listener hears them. */
static bool narrow_export(struct workspace *workspace, exporter *write,
                          struct export_request *request, struct error *err) {
    if (((write == export_collapsed || write == export_pprof) &&
         !export_settle_profile(workspace->db, request, err)) ||
        !scope_begin(workspace->db, request->scope, "this file", &workspace->scoped, err))
        return false;
    for (size_t i = 0; i < json_array_size(workspace->scoped.caveats); i++)
        tell(request->listener, "%s",
             text_at(json_array_get(workspace->scoped.caveats, i), "message"));
    return true;
}

bool workspace_export(struct workspace *workspace, exporter *write,
                      const struct export_request *given, FILE *out, struct error *err) {
    bool may_read_results = write != export_hprof && write != export_text;
    struct export_request request = *given;
    struct request work = {.cancelled = request.cancelled};
    if (begin(workspace, &work, err) && (!may_read_results || results_refresh(workspace, err)) &&
        narrow_export(workspace, write, &request, err))
        write(workspace->db, &request, out, err);
    return end(workspace, &work, err);
}

bool workspace_tell(struct workspace *workspace, struct listener listener, struct error *err) {
    AUTO_STMT sqlite3_stmt *source = sql_prepare(
        workspace->db,
        "SELECT file, damage, iif(options LIKE '%--member=%', NULL, other_member), member,"
        " unknown_records, (SELECT group_concat(DISTINCT code) FROM finding WHERE severity != 'note'"
        "   AND code != 'unknown-record') FROM source",
        err);
    if (!source || !sql_next(source, err))
        return error_set(err, ERROR_INPUT, "the database is damaged: it names no source");
    const char *file = sql_column_text(source, 0), *damage = sql_column_text(source, 1);
    if (sql_column_text(source, 2))
        tell(listener, "%s: read %s, but it also holds %s; choose with --member", file,
             sql_column_text(source, 3), sql_column_text(source, 2));
    if (sql_column_u64(source, 4))
        tell(listener, "%s: records of unknown kind were skipped: %s", file,
             sql_column_text(source, 4));
    if (damage)
        tell(listener, "%s: %s; the results are partial", file, damage);
    else if (sql_column_text(source, 5))
        tell(listener, "%s: found %s; hprof-report --findings explains", file,
             sql_column_text(source, 5));
    static const char *const grave[] = {"references-erased", "unexplained-objects"};
    for (size_t i = 0; i < COUNT_OF(grave); i++)
        if (caveat_message(&workspace->caveats, grave[i]))
            tell(listener, "%s: %s, so what is live is in doubt; hprof-report --summary explains",
                 file, grave[i]);
    warn_of_rules(workspace->objects, listener, err);
    return damage != NULL;
}
