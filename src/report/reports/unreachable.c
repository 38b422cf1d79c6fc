/* What no root leads to: garbage, or what the JVM holds in ways that the dump does not show. */
#include "analysis/unreachable.h"
#include "base/pattern.h"
#include "report/listing.h"
#include "report/reports/reports.h"
#include "report/wording.h"

static void list_heads(struct listing *listing) {
    const char *filter = listing->request->filters[FILTER_CLASS];
    head_group_vec groups = {0};
    find_unreachable(listing->objects, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        const struct head_group *group = &groups.items[i];
        if (filter_passes(filter, group->cls->name) && listing_wants_next(listing))
            listing_add(listing, JSON_OBJECT({"bytes", json_count(group->bytes)},
                                             {"objects", json_count(group->objects)},
                                             {"id", json_id_of(listing->objects, group->largest)},
                                             {"class", json_string(group->cls->name)}));
    }
    VEC_FREE(groups);
}

const struct report unreachable_report = {
    .name = "unreachable",
    .title = "What no root leads to",
    .help = "the objects that no root leads to, by the classes that head them",
    .columns = (const struct column[]){{"bytes", COL_BYTES, "Leads to"},
                                       {"objects", COL_COUNT, "Heads"},
                                       {"id", COL_ID, "Largest"},
                                       {"class", COL_NAME, "Class"},
                                       {COL_END}},
    .list = list_heads,
    .filters = {[FILTER_CLASS] = true},
    .note_sql = "('--object ID shows what one refers to.')",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM reachability)",
    .absent = "This file holds no heap dump with its roots.",
    .reads_objects = true,
};
