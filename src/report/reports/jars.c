#include "analysis/jars.h"

#include "report/listing.h"
#include "report/reports/reports.h"

static void list_jars(struct listing *listing) {
    AUTO_TALLY struct tally tally = {0};
    find_jars(listing->analysis, &tally);
    for (size_t i = 0; i < tally.shares.count; i++) {
        const struct share *share = &tally.shares.items[i];
        if (listing_wants_next(listing))
            listing_add(listing,
                        JSON_OBJECT({"retained_bytes",
                                     listing->objects->has_roots ? json_count(share->bytes) : NULL},
                                    {"bytes", json_count(share->more[MORE_SHALLOW_BYTES])},
                                    {"objects", json_count(share->objects)},
                                    {"classes", json_count(share->more[MORE_CLASSES])},
                                    {"application", json_boolean(share->example)},
                                    {"jar", json_string(jar_name(*share))}));
    }
}

const struct report jars_report = {
    .name = "jars",
    .title = "Memory by jar",
    .help = "classes, objects and bytes for each jar or folder, and which are the application's",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained"},
                                       {"bytes", COL_BYTES, "Bytes"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"classes", COL_COUNT, "Classes"},
                                       {"application", COL_BOOL, "Yours"},
                                       {"jar", COL_NAME, "Jar"},
                                       {COL_END}},
    .list = list_jars,
    .note_sql =
        "('One jar''s objects may retain another''s, so the retained sizes overlap. --app says which code is yours.')," NO_ROOTS_NOTE,
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};
