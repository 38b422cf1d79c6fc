/* The leak suspects, and the thread that ran out of memory. */
#include "base/units.h"
#include "report/reports/reports.h"
#include "report/wording.h"

// clang-format off
static const char oom_sql[] =
    "SELECT name AS thread, serial, object_id AS id, retained_bytes, trace_serial AS frames,"
    "  (SELECT text FROM stack WHERE stack.trace_serial = thread.trace_serial"
    "   ORDER BY tier(class_name), depth) AS thrown_at,"
    "  '--threads --locals --thread ' || shell_word(name) AS next" OOM_THREADS " ORDER BY serial";

static const char suspects_sql[] =
    "SELECT id, class, objects, retained_bytes, holder, held_by, contents, content_classes, steps, allocated_at,"
    "  trace_serial AS frames, _next AS next, estimated_bytes, coalesce(holder, '" NO_HOLDER "') AS shown_holder,"
    "  iif(items OR 'values-erased' NOT IN (SELECT code FROM finding), items, NULL) AS items,"
    "  round(100.0 * retained_bytes / (SELECT sum(bytes) FROM reachability WHERE name != 'unreachable'), 3) AS percent "
    "FROM suspect WHERE matches(?, class) ORDER BY retained_bytes DESC, id";
// clang-format on

static void list_oom_threads(struct listing *listing) {
    FOR_EACH_ROW (stmt, listing->objects, oom_sql, SQL_NULL) {
        if (!listing_wants_next(listing))
            continue;
        json_t *row = row_of_query(stmt, listing->report->columns, &listing->objects->error);
        json_object_set_new(row, "next", next_command(listing->request, text_at(row, "next")));
        listing_add(listing, row);
    }
}

const struct report oom_report = {
    .name = "oom",
    .title = "Out of memory",
    .help = "the thread that threw OutOfMemoryError, where the dump shows it",
    .columns = (const struct column[]){{"thread", COL_TEXT, "Thread", BRIEF},
                                       {"thrown_at", COL_TEXT, "Thrown at", BRIEF},
                                       {"retained_bytes", COL_BYTES, "Retained", BRIEF},
                                       {"next", COL_TEXT, "Next", BRIEF},
                                       {"id", COL_ID},
                                       {"frames", COL_FRAMES},
                                       {COL_END}},
    .list = list_oom_threads,
    .present_sql = "SELECT count(*)" OOM_THREADS,
    .absent = "This file shows no OutOfMemoryError.",
    .is_list = true,
    .in_overview = true,
};

static json_t *suspect_in_words(const json_t *row) {
    const char *name = text_at(row, "class");
    if (integer_at(row, "objects") > 1)
        return json_sprintf("%s objects of %s", units_count(integer_at(row, "objects")).text, name);
    return json_is_integer(json_object_get(row, "items"))
               ? json_sprintf("%s with %s items", name, units_count(integer_at(row, "items")).text)
               : json_string(name);
}

static json_t *story_of_suspect(const struct listing *listing, const json_t *row) {
    int64_t estimated = integer_at(row, "estimated_bytes");
    json_t *lines = json_array();
    json_array_append_new(lines, suspect_in_words(row));
    json_array_append_new(
        lines, json_sprintf("holds %s%s", estimated ? "about " : "", text_at(row, "contents")));
    if (estimated)
        json_array_append_new(lines,
                              json_sprintf("other paths lead to %s of it too, which is an estimate",
                                           units_bytes(estimated).text));
    if (text_at(row, "allocated_at"))
        json_array_append_new(lines, json_sprintf("allocated at %s", text_at(row, "allocated_at")));
    if (!listing->brief) {
        json_array_append_new(lines, json_string("path"));
        add_path_lines(lines, json_object_get(row, "steps"), "  ");
    }
    json_array_append_new(lines, json_sprintf("next: %s", text_at(row, "next")));
    return lines;
}

static void list_suspects(struct listing *listing) {
    FOR_EACH_ROW (stmt, listing->objects, suspects_sql,
                  sql_text(listing->request->filters[FILTER_CLASS])) {
        if (!listing_wants_next(listing))
            continue;
        json_t *row = row_of_query(stmt, listing->report->columns, &listing->objects->error);
        json_object_set_new(row, "next", next_command(listing->request, text_at(row, "next")));
        listing_add(
            listing,
            json_with(row, JSON_MEMBERS({"path", add_path_lines(json_array(),
                                                                json_object_get(row, "steps"), "")},
                                        {"story", story_of_suspect(listing, row)})));
    }
}

const struct report leaks_report = {
    .name = "leaks",
    .title = "Leak suspects",
    .help = "where memory piles up, the field that holds it, and the line that allocated it",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained"},
                                       {"percent", COL_PERCENT, "Live"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"story", COL_LINES, "Details", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"class", COL_TEXT},
                                       {"objects", COL_COUNT},
                                       {"items", COL_COUNT},
                                       {"contents", COL_TEXT},
                                       {"path", COL_LINES},
                                       {"allocated_at", COL_TEXT},
                                       {"frames", COL_FRAMES},
                                       {"next", COL_TEXT},
                                       {"steps", COL_JSON},
                                       {"held_by", COL_JSON},
                                       {"content_classes", COL_JSON},
                                       {"estimated_bytes", COL_BYTES},
                                       {COL_END}},
    .list = list_suspects,
    .filters = {[FILTER_CLASS] = true},
    .note_sql = NO_ROOTS_NOTE
    ",((SELECT 'A leak may be in what was lost.' FROM source"
    " WHERE partial AND EXISTS (SELECT 1 FROM reachability) AND NOT EXISTS (SELECT 1 FROM suspect)))",
    .no_match = "No suspects: nothing holds a tenth of the heap and 4 MiB.",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM reachability) OR EXISTS (SELECT 1 FROM suspect)",
    .absent = "Leaks cannot be looked for: this file holds no heap dump with its roots.",
    .reads_results = true,
    .rests_on_paths = true,
    .yields_to_problems = true,
    .in_overview = true,
};
