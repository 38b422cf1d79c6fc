/* Memory that is wasted, and Android's. */
#include "analysis/surveys.h"

#include "base/pattern.h"
#include "report/reports/reports.h"
#include "report/wording.h"

static void list_waste(struct listing *listing) {
    enum { EXAMPLE_CHARS = 60 };
    static const char *const kinds[] = {"duplicate strings", "duplicate arrays",
                                        "empty collections", "underfilled collections",
                                        "boxed numbers"};
    AUTO_TALLY struct tally tally = {0};
    find_waste(listing->analysis, &tally);
    for (size_t i = 0; i < tally.shares.count; i++) {
        const struct share *share = &tally.shares.items[i];
        json_auto_t *row = with_holder(json_object(), share->owner, NO_HOLDER);
        if (!filter_passes(listing->request->filters[FILTER_CLASS], text_at(row, "holder")) ||
            !listing_wants_next(listing))
            continue;
        AUTO_FREE char *example = share->kind == DUPLICATE_STRINGS
                                      ? string_of(listing->objects, share->example, EXAMPLE_CHARS)
                                      : NULL;
        listing_add(
            listing,
            json_with(
                json_incref(row),
                JSON_MEMBERS(
                    {"wasted_bytes", json_count(share->bytes)},
                    {"objects", json_count(share->objects)},
                    {"kind", json_string(kinds[share->kind])},
                    {"id", json_id_of(listing->objects, share->example)},
                    {"example", json_string(example)},
                    {"story",
                     example ? json_pack("[o]", json_sprintf("such as \"%s\"", example)) : NULL})));
    }
}

const struct report waste_report = {
    .name = "waste",
    .title = "Wasted memory",
    .help =
        "duplicate strings and arrays, empty and underfilled collections, and boxed numbers, by owning field",
    .columns = (const struct column[]){{"wasted_bytes", COL_BYTES, "To save"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"kind", COL_TEXT, "Kind"},
                                       {"id", COL_ID, "Example", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"example", COL_TEXT, NULL, IS_VALUE},
                                       {"story", COL_LINES, "Text", FOR_PEOPLE | IS_VALUE},
                                       {"held_by", COL_JSON},
                                       {COL_END}},
    .list = list_waste,
    .filters = {[FILTER_CLASS] = true},
    .note_sql =
        "((SELECT 'The values were erased, so duplicates cannot be told.' FROM finding WHERE code = 'values-erased'))",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};

static void add_android_row(struct listing *listing, const struct share *share) {
    static const char *const sections[] = {"heap", "activity", "fragment", "native"};
    AUTO_PATH struct path path = {0};
    if (share->example)
        path_to(listing->analysis, share->example, &path);
    json_t *row = JSON_OBJECT(
        {"section", json_string(sections[share->kind])}, {"bytes", json_count(share->bytes)},
        {"objects", json_count(share->objects)}, {"name", json_string(share->class_name)},
        {"id", json_id_of(listing->objects, share->example)});
    listing_add(listing, with_path(with_holder(row, path.owner, NULL), listing->analysis, &path));
}

static void list_android(struct listing *listing) {
    AUTO_TALLY struct tally tally = {0};
    find_android(listing->analysis, &tally);
    for (enum android_kind kind = ANDROID_HEAP; kind <= NATIVE_SIZE; kind++)
        for (const struct share *share = tally.shares.items;
             share && share < tally.shares.items + tally.shares.count; share++)
            if (share->kind == kind &&
                (kind == ANDROID_HEAP ||
                 filter_passes(listing->request->filters[FILTER_CLASS], share->class_name)) &&
                listing_wants_next(listing))
                add_android_row(listing, share);
}

const struct report android_report = {
    .name = "android",
    .title = "Android",
    .help = "the app, zygote and image heaps, leaked Activities and Fragments, and native sizes",
    .columns = (const struct column[]){{"section", COL_TEXT, "Kind"},
                                       {"bytes", COL_BYTES, "Bytes"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"name", COL_NAME, "Name"},
                                       {"holder", COL_TEXT},
                                       {"path", COL_LINES, "Path"},
                                       {"steps", COL_JSON},
                                       {"held_by", COL_JSON},
                                       {COL_END}},
    .list = list_android,
    .filters = {[FILTER_CLASS] = true},
    .no_match = "No Activity or Fragment has leaked, and the dump names no heaps or native sizes.",
    .present_sql = HAS_HEAP
    " WHERE EXISTS (SELECT 1 FROM _android_heap)"
    " OR EXISTS (SELECT 1 FROM class WHERE name GLOB 'android*' OR name GLOB 'libcore.*')",
    .absent = "This file has none of Android's heaps or classes.",
    .reads_objects = true,
    .in_page = true,
};
