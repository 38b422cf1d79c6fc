/* Finding things by name, by id or by their text. */
#include <string.h>

#include "base/pattern.h"
#include "report/fold.h"
#include "report/object_rows.h"
#include "report/reports/reports.h"
#include "report/value_text.h"
#include "sql/vtab.h"

/* `?1` is the text folded, and `?2` whether it is a pattern. The whole name ranks first, and then
 * its last part, so that "cart" finds com.shop.Cart before com.shop.CartItem. */
static const char names_sql[] =
    "SELECT kind, name, id, iif(kind = 'class', name, class) AS class, objects, retained_bytes,"
    "  iif(kind = 'method', name, NULL) AS method, iif(kind = 'thread', name, NULL) AS thread, loader_id FROM ("
    "  SELECT 0 AS place, 'class' AS kind, name, iif(id < 0, NULL, id) AS id, NULL AS class, objects,"
    "    retained_bytes, loader_id FROM main.class"
    "  UNION ALL SELECT 1, 'thread', name, object_id, NULL, NULL, retained_bytes, NULL FROM main.thread"
    "  UNION ALL SELECT DISTINCT 2, 'method', full_name, NULL, class_name, NULL, NULL, NULL FROM main.method)"
    " WHERE iif(?2, matches(?1, folded(name)), instr(folded(name), ?1))"
    " ORDER BY folded(name) != ?1,"
    "  substr(folded(name), -length(?1) - 1) NOT IN ('.' || ?1, '$' || ?1),"
    "  place, retained_bytes DESC, name, id";

static bool is_pattern(const char *text) {
    return strpbrk(text, "*?") != NULL;
}

static void list_names(struct listing *listing, const char *text) {
    struct objects *objects = listing->objects;
    FOR_EACH_ROW (row, objects, names_sql, sql_text(text), sql_int(is_pattern(text)))
        if (listing_wants_next(listing))
            listing_add(listing, row_of_query(row, listing->report->columns, &objects->error));
}

static json_t *row_of_object(const struct listing *listing, const char *kind, uint32_t node) {
    struct objects *objects = listing->objects;
    AUTO_FREE char *name = object_label(objects, node);
    return with_object(JSON_OBJECT({"kind", json_string(kind)}, {"name", json_string(name)},
                                   {"objects", json_count(1)},
                                   {"retained_bytes", json_retained(objects, node)}),
                       listing, node);
}

/* The part of a long text that has the match, which starts at `at`. */
static json_t *excerpt(const char *text, size_t at) {
    enum { BEFORE = 40 };
    size_t start = at > SHOWN_CHARS / 2 ? at - BEFORE : 0;
    while (start && (text[start] & 0xC0) == 0x80)
        start--;
    size_t end = start + strnlen(text + start, SHOWN_CHARS);
    while ((text[end] & 0xC0) == 0x80)
        end++;
    return json_sprintf("%s%.*s%s", start ? "…" : "", (int)(end - start), text + start,
                        text[end] ? "…" : "");
}

/* Where `text` has the character at `match` of its folded copy, whose bytes may be more or fewer.
 */
static size_t place_in(const char *text, const char *folded, const char *match) {
    size_t at = 0;
    for (; folded < match; folded++)
        if ((*folded & 0xC0) != 0x80)
            while (text[at] && (text[++at] & 0xC0) == 0x80)
                continue;
    return at;
}

static void list_strings(struct listing *listing, const char *wanted) {
    struct objects *objects = listing->objects;
    byte_vec buffer = {0};
    FOR_EACH_INSTANCE (node, objects, ROLE_STRING) {
        AUTO_FREE char *text = string_of(objects, node, UINT32_MAX);
        const char *folded = text ? fold_case(&buffer, text, &objects->error) : NULL;
        const char *match = !folded                           ? NULL
                            : !is_pattern(wanted)             ? strstr(folded, wanted)
                            : pattern_matches(wanted, folded) ? folded
                                                              : NULL;
        if (match && listing_wants_next(listing))
            listing_add(
                listing,
                json_with(row_of_object(listing, "string", node),
                          JSON_MEMBERS({"value", excerpt(text, place_in(text, folded, match))})));
    }
    VEC_FREE(buffer);
}

static void list_found(struct listing *listing) {
    struct objects *objects = listing->objects;
    byte_vec buffer = {0};
    const char *text = fold_case(&buffer, listing->argument, &objects->error);
    uint32_t node = node_in_text(objects, listing->argument);
    if (!text)
        return;
    if (node && listing_wants_next(listing))
        listing_add(listing, row_of_object(listing, "object", node));
    list_names(listing, text);
    if (listing->request->shows_values)
        list_strings(listing, text);
    else if (objects->nodes && !node && listing->is_text)
        snprintf(listing->note, sizeof listing->note, "--values searches the text of strings too.");
    VEC_FREE(buffer);
}

const struct report search_report = {
    .name = "search",
    .title = "Search",
    .help = "classes, threads and methods by name, an object by id; with --values, strings too",
    .argument = "TEXT",
    .columns = (const struct column[]){{"kind", COL_TEXT, "Kind"},
                                       {"retained_bytes", COL_BYTES, "Retained", NEEDS_GRAPH},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"id", COL_ID, "Id"},
                                       {"name", COL_NAME, "Name"},
                                       {"value", COL_TEXT, "Value", IS_VALUE},
                                       {"class", COL_TEXT},
                                       {"method", COL_TEXT},
                                       {"thread", COL_TEXT},
                                       {"loader_id", COL_ID},
                                       {COL_END}},
    .list = list_found,
    .no_match = "Nothing was found.",
    .reads_objects = true,
    .takes_values = true,
};
