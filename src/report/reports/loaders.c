/* The class loaders, and the classes that they repeat. */
#include "analysis/loaders.h"

#include "analysis/owners.h"
#include "base/pattern.h"
#include "report/reports/paths.h"
#include "report/reports/reports.h"
#include "report/wording.h"

static json_t *with_pins(json_t *row, struct loaders *loaders, const struct loader *loader,
                         bool for_people) {
    enum { LISTED_PINS = 20, TOLD_PINS = 2 };
    json_t *pins = json_array(), *story = json_array();
    for (size_t i = 0; i < min_u64(loader->pin_count, for_people ? TOLD_PINS : LISTED_PINS); i++) {
        json_t *pin = holding_as_json(&loaders->pins, &loader->pins[i]);
        json_array_append_new(story, json_sprintf("pinned by %s", text_at(pin, "holder")
                                                                      ? text_at(pin, "holder")
                                                                      : "a root"));
        add_path_lines(story, json_object_get(pin, "steps"), "  ");
        json_array_append_new(pins, pin);
    }
    return json_with(row, JSON_MEMBERS({"pins", json_count(loader->pin_references)},
                                       {"pinned_bytes", json_count(loader->pinned_bytes)},
                                       {"pinned_by", pins}, {"story", story}));
}

static const char *class_of_loader(struct objects *objects, const struct loader *loader) {
    return !loader->id    ? "<boot>"
           : loader->node ? class_of(objects, loader->node)->name
                          : "<unknown>";
}

static json_t *loader_as_json(struct listing *listing, struct loaders *loaders,
                              const struct loader *loader) {
    uint64_t count = loader->folded + 1;
    struct objects *objects = listing->objects;
    bool is_sized = loader->node && objects->has_roots,
         is_held = is_sized && strength_of(objects, loader->node) == REACH_STRONG &&
                   !rule_of(objects, loader->node, ROLE_BUILT_IN_LOADER);
    json_t *row = JSON_OBJECT(
        {"id", json_id(loader->id)}, {"class", json_string(class_of_loader(objects, loader))},
        {"loaders", count > 1 ? json_count(count) : NULL}, {"classes", json_count(loader->classes)},
        {"duplicate_classes", json_count(loader->duplicate_classes)},
        {"objects", json_count(loader->objects)}, {"bytes", json_count(loader->bytes)},
        {"retained_bytes", is_sized ? json_count(loader->retained_bytes) : NULL},
        {"reachability",
         is_sized ? json_string(reachability_name(strength_of(objects, loader->node))) : NULL},
        {"state", json_string(loader->state)});
    if (loader->pins)
        with_pins(row, loaders, loader, listing->for_people);
    if (!is_held)
        return row;
    uint32_t entrance = loader_entrance(objects, loader->node);
    with_holder(row,
                count > 1 ? best_owner_of(listing->analysis, entrance, NULL)
                          : owner_of(listing->analysis, entrance),
                NULL);
    if (count > 1 && !loader->pins && text_at(row, "holder"))
        json_object_set_new(row, "story",
                            json_pack("[o]", json_sprintf("held by %s", text_at(row, "holder"))));
    return row;
}

static void list_loaders(struct listing *listing) {
    struct objects *objects = listing->objects;
    CLEANUP(loaders_free) struct loaders loaders = {{{listing->analysis}}};
    find_loaders(&loaders);
    if (listing->for_people && objects->has_roots && !listing->match)
        fold_loaders(&loaders);
    for (size_t i = 0; i < loaders.all.count && objects_ok(objects); i++) {
        const struct loader *loader = &loaders.all.items[i];
        if (filter_passes(listing->request->filters[FILTER_CLASS],
                          class_of_loader(objects, loader)) &&
            listing_wants_next(listing))
            listing_add(listing, loader_as_json(listing, &loaders, loader));
    }
}

const struct report loaders_report = {
    .name = "loaders",
    .title = "Class loaders",
    .help = "classes and bytes for each loader, and what pins those that repeat classes",
    .columns = (const struct column[]){{"pinned_bytes", COL_BYTES, "Pinned"},
                                       {"retained_bytes", COL_BYTES, "Retained"},
                                       {"loaders", COL_COUNT, "Loaders", FOR_PEOPLE},
                                       {"classes", COL_COUNT, "Classes"},
                                       {"duplicate_classes", COL_COUNT, "Repeated"},
                                       {"objects", COL_COUNT, "Objects", OPTIONAL},
                                       {"bytes", COL_BYTES, "Their bytes", OPTIONAL},
                                       {"pins", COL_COUNT, "Pins"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"state", COL_TEXT, "State"},
                                       {"class", COL_NAME, "Loader"},
                                       {"reachability", COL_TEXT},
                                       {"pinned_by", COL_JSON},
                                       {"story", COL_LINES, "Pinned by", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {COL_END}},
    .list = list_loaders,
    .filters = {[FILTER_CLASS] = true},
    .note_sql = NO_ROOTS_NOTE,
    .companions = {&duplicate_classes_report},
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

#define REPEATED_CLASSES(filter)                                                                   \
    " FROM class WHERE _index NOT NULL" filter                                                     \
    " GROUP BY name HAVING count(DISTINCT coalesce(loader_id, 0)) > 1"

const struct report duplicate_classes_report = {
    .name = "duplicate-classes",
    .title = "Classes loaded more than once",
    .help = "the classes that several loaders define",
    .columns = (const struct column[]){{"loaders", COL_COUNT, "Loaders"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"bytes", COL_BYTES, "Bytes"},
                                       {"class", COL_NAME, "Class"},
                                       {COL_END}},
    .sql =
        "SELECT name AS class, count(*) AS loaders, sum(objects) AS objects, sum(bytes) AS bytes" REPEATED_CLASSES(
            " AND matches(:class, name)"),
    .order = "loaders DESC, bytes DESC, class",
    .present_sql = "SELECT 1" REPEATED_CLASSES(""),
    .absent = "No class is loaded more than once.",
};
