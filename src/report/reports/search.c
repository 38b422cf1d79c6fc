/* Finding things by name, by id or by their text. */
#include <string.h>

#include "base/pattern.h"
#include "report/object_rows.h"
#include "report/reports/reports.h"
#include "report/value_text.h"

/* `?1` is the text in lower case, and `?2` a GLOB for it. The whole name ranks first, and then its
 * last part, so that "cart" finds com.shop.Cart before com.shop.CartItem. */
static const char names_sql[] =
    "SELECT kind, name, id, iif(kind = 'class', name, class) AS class, objects, retained_bytes,"
    "  iif(kind = 'method', name, NULL) AS method, iif(kind = 'thread', name, NULL) AS thread, loader_id FROM ("
    "  SELECT 0 AS place, 'class' AS kind, name, iif(id < 0, NULL, id) AS id, NULL AS class, objects,"
    "    retained_bytes, loader_id FROM main.class"
    "  UNION ALL SELECT 1, 'thread', name, object_id, NULL, NULL, retained_bytes, NULL FROM main.thread"
    "  UNION ALL SELECT DISTINCT 2, 'method', full_name, NULL, class_name, NULL, NULL, NULL FROM main.method)"
    " WHERE lower(name) GLOB ?2 ORDER BY lower(name) != ?1,"
    "  substr(lower(name), -length(?1) - 1) NOT IN ('.' || ?1, '$' || ?1),"
    "  place, retained_bytes DESC, name, id";

static void lower(char *text) {
    for (; text && *text; text++)
        if (*text >= 'A' && *text <= 'Z')
            *text = (char)(*text - 'A' + 'a');
}

/* As in every pattern, only * and ? are special, and without them it may match anywhere. */
static char *glob_for(const char *text, struct error *err) {
    char *glob = allocate(3 * strlen(text) + 3, err), *end = glob;
    const char *around = strpbrk(text, "*?") ? "" : "*";
    if (!glob)
        return NULL;
    for (end = stpcpy(end, around); *text; text++)
        end = *text == '[' ? stpcpy(end, "[[]") : (*end = *text, end + 1);
    stpcpy(end, around);
    return glob;
}

static void list_names(struct listing *listing, const char *text) {
    struct objects *objects = listing->objects;
    AUTO_FREE char *glob = glob_for(text, &objects->error);
    FOR_EACH_ROW (row, objects, names_sql, sql_text(text), sql_text(glob))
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

static void list_strings(struct listing *listing, const char *wanted) {
    struct objects *objects = listing->objects;
    bool is_pattern = strpbrk(wanted, "*?");
    FOR_EACH_INSTANCE (node, objects, ROLE_STRING) {
        AUTO_FREE char *lowered = string_of(objects, node, UINT32_MAX);
        lower(lowered);
        if (!lowered || !pattern_matches(wanted, lowered) || !listing_wants_next(listing))
            continue;
        AUTO_FREE char *text = string_of(objects, node, UINT32_MAX);
        const char *match = is_pattern ? NULL : strstr(lowered, wanted);
        listing_add(
            listing,
            json_with(
                row_of_object(listing, "string", node),
                JSON_MEMBERS({"value", text ? excerpt(text, match ? (size_t)(match - lowered) : 0)
                                            : NULL})));
    }
}

static void list_found(struct listing *listing) {
    struct objects *objects = listing->objects;
    AUTO_FREE char *text = allocate_text(&objects->error, "%s", listing->argument);
    uint32_t node = node_in_text(objects, text);
    if (!text)
        return;
    lower(text);
    if (node && listing_wants_next(listing))
        listing_add(listing, row_of_object(listing, "object", node));
    list_names(listing, text);
    if (listing->request->shows_values)
        list_strings(listing, text);
    else if (objects->nodes && !node && listing->is_text)
        snprintf(listing->note, sizeof listing->note, "--values searches the text of strings too.");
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
