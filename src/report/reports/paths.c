/* Every reference that keeps an object, or a class's instances, alive. */
#include "report/reports/paths.h"

#include "report/reports/reports.h"
#include "report/wording.h"
#include "sql/vtab.h"

json_t *holding_as_json(struct holders *holders, const struct holding *holding) {
    struct objects *objects = holders->shapes.analysis->objects;
    AUTO_PATH struct path path = {0};
    path_of_holding(holders, holding, &path);
    json_t *row = JSON_OBJECT({"references", json_count(holding->references)},
                              {"id", json_id_of(objects, holding->example.node)});
    json_object_del(with_holder(row, path.owner, NULL), "shown_holder");
    return with_path(row, holders->shapes.analysis, &path);
}

static void list_paths(struct listing *listing) {
    struct objects *objects = listing->objects;
    AUTO_HOLDERS(holders, listing->analysis);
    uint64_t id;
    uint32_t node = id_in_text(listing->argument, &id) ? node_of(objects, id) : NO_NODE;
    if (node)
        find_holders_of_node(&holders, node);
    else
        find_holders_of_class(&holders, listing->argument);
    note_hidden_holders(listing, &holders);
    for (const struct holding *row = holders.rows.items;
         row && row < holders.rows.items + holders.rows.count; row++)
        if (listing_wants_next(listing))
            listing_add(
                listing,
                json_with(holding_as_json(&holders, row),
                          JSON_MEMBERS({"strength", json_string(reachability_name(row->strength))},
                                       {"retained_bytes", json_count(row->retained_bytes)},
                                       {"freed_bytes", row->strength == REACH_STRONG
                                                           ? json_count(holders.freed_bytes)
                                                           : NULL},
                                       {"from_id", json_id_of(objects, row->example.holder)})));
}

static const struct report *paths_in_text(const char *argument) {
    uint64_t id;
    return id_in_text(argument, &id) ? &paths_report : &path_tree_report;
}

const struct report paths_report = {
    .name = "paths",
    .title = "Paths from the roots",
    .help = "every reference that keeps an object, or the instances of a class, alive",
    .argument = "ID|CLASS",
    .columns = (const struct column[]){{"strength", COL_TEXT, "Strength"},
                                       {"references", COL_COUNT, "References"},
                                       {"retained_bytes", COL_BYTES},
                                       {"freed_bytes", COL_BYTES, "Cut all to free"},
                                       {"from_id", COL_ID, "From", OPTIONAL},
                                       {"id", COL_ID, "To", OPTIONAL},
                                       {"holder", COL_NAME, "Held by"},
                                       {"path", COL_LINES, "Path"},
                                       {"steps", COL_JSON},
                                       {"held_by", COL_JSON},
                                       {COL_END}},
    .list = list_paths,
    .in_text = paths_in_text,
    .refusal_sql =
        "SELECT iif(:argument GLOB '[0-9]*', 'no object has the id ' || :argument,"
        "  'no class is named ' || :argument || coalesce("
        "   (SELECT '; try ' || name FROM class WHERE is_named('*.' || :argument || '|*$' || :argument, name)"
        "    ORDER BY bytes DESC, name), '; give its name in full, or use *'))"
        " WHERE NOT EXISTS (SELECT 1 FROM object WHERE id = :argument)"
        " AND NOT EXISTS (SELECT 1 FROM class WHERE is_named(:argument, name))",
    .note_sql = NO_ROOTS_NOTE,
    .no_match = NO_INSTANCES,
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};
