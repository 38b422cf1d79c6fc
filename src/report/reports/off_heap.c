/* Memory outside the heap, and pools of buffers. */
#include "analysis/off_heap.h"

#include "base/units.h"
#include "report/reports/reports.h"
#include "report/wording.h"

static struct short_text in_bytes(uint64_t bytes) {
    return units_bytes((int64_t)bytes);
}

static json_t *story_of_pool(const struct memory_group *group, const json_t *row) {
    const struct pool_use *pool = &group->pool;
    const char *holder = text_at(row, "live_holder");
    json_t *lines = json_array();
    if (group->kind == MEMORY_HEAP_POOL)
        json_array_append_new(lines, json_string("This pool lies inside the heap."));
    json_array_append_new(lines, json_sprintf("Live buffers: %s, with %s.",
                                              units_count((int64_t)pool->live_buffers).text,
                                              in_bytes(pool->live_bytes).text));
    if (holder)
        json_array_append_new(lines,
                              json_sprintf("%s holds %s of them.", holder,
                                           units_count((int64_t)pool->live_owner_buffers).text));
    if (unreleased_bytes(group))
        json_array_append_new(
            lines, json_sprintf("%s is taken by buffers that were dropped without release().",
                                in_bytes(unreleased_bytes(group)).text));
    if (pool->collected_bytes)
        json_array_append_new(
            lines,
            json_sprintf("The pool counts %s more, which was never released, but a GC freed.",
                         in_bytes(pool->collected_bytes).text));
    if (pool->may_use_more)
        json_array_append_new(
            lines,
            json_string(
                "More may be in use: here a dropped buffer shows only once its chunk is lost."));
    return lines;
}

static json_t *story_of(const struct memory_group *group, const json_t *row) {
    if (group->kind == MEMORY_MODULE_IMAGE)
        return json_pack("[s]", "Left aside: the JDK's own file of classes, which every JVM maps.");
    if (group->is_lost)
        return json_pack("[s]",
                         "These arenas were dropped without close(), so nothing frees them.");
    return is_pool(group) ? story_of_pool(group, row) : NULL;
}

static json_t *with_pool(json_t *row, const struct memory_group *group) {
    const struct pool_use *pool = &group->pool;
    json_auto_t *link = link_as_json(pool->live_owner);
    return json_with(row, JSON_MEMBERS({"live_buffers", json_count(pool->live_buffers)},
                                       {"live_bytes", json_count(pool->live_bytes)},
                                       {"live_holder", link ? link_in_words(link) : NULL},
                                       {"unreleased_bytes", json_count(unreleased_bytes(group))},
                                       {"collected_bytes", json_count(pool->collected_bytes)},
                                       {"may_use_more", json_boolean(pool->may_use_more)}));
}

/* The limit that direct memory counts against. */
static json_t *with_limit(json_t *row, const struct off_heap *found,
                          const struct memory_group *group) {
    struct memory_limit limit = group->has_cleaner ? found->jvm : found->library;
    if (!limit.limit_bytes || (group->kind != MEMORY_DIRECT && group->kind != MEMORY_POOL))
        return row;
    return json_with(row, JSON_MEMBERS({"limit_bytes", json_count(limit.limit_bytes)},
                                       {"limit_used_bytes", json_count(limit.reserved_bytes)}));
}

static json_t *row_of(struct objects *objects, const struct off_heap *found,
                      const struct memory_group *group) {
    static const char *const kinds[] = {[MEMORY_DIRECT] = "direct",
                                        [MEMORY_FOREIGN] = "foreign",
                                        [MEMORY_MAPPED] = "mapped",
                                        [MEMORY_ARENA] = "arena",
                                        [MEMORY_POOL] = "pool",
                                        [MEMORY_HEAP_POOL] = "heap-pool",
                                        [MEMORY_MODULE_IMAGE] = "module-image"};
    json_t *row = JSON_OBJECT(
        {"bytes", json_count(group->bytes)}, {"used_bytes", json_count(group->used_bytes)},
        {"buffers", json_count(group->count)}, {"views", json_count(group->views)},
        {"kind", json_string(kinds[group->kind])},
        {"collectable", json_boolean(group->is_collectable)},
        {"id", json_id_of(objects, group->example)},
        {"in_use", is_pool(group) ? json_count(group->used_bytes) : NULL});
    row = with_holder(row, group->owner,
                      group->is_collectable || group->is_lost ? "(nothing)" : NO_HOLDER);
    row = with_limit(is_pool(group) ? with_pool(row, group) : row, found, group);
    return json_with(row, JSON_MEMBERS({"story", story_of(group, row)}));
}

static void list_off_heap(struct listing *listing) {
    AUTO_OFF_HEAP struct off_heap found = {0};
    find_off_heap(listing->analysis, &found);
    for (size_t i = 0; i < found.groups.count; i++)
        if (listing_wants_next(listing))
            listing_add(listing, row_of(listing->objects, &found, &found.groups.items[i]));
}

const struct report off_heap_report = {
    .name = "off-heap",
    .title = "Memory outside the heap",
    .help = "direct and mapped buffers, arenas and Netty's pools, by the field that owns them",
    .columns = (const struct column[]){{"bytes", COL_BYTES, "Bytes"},
                                       {"in_use", COL_BYTES, "In use", FOR_PEOPLE},
                                       {"buffers", COL_COUNT, "Buffers"},
                                       {"views", COL_COUNT, "Views", OPTIONAL},
                                       {"kind", COL_TEXT, "Kind"},
                                       {"collectable", COL_BOOL, "A GC frees"},
                                       {"id", COL_ID, "Largest", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"held_by", COL_JSON},
                                       {"story", COL_LINES, "Notes", FOR_PEOPLE},
                                       {"used_bytes", COL_BYTES},
                                       {"live_buffers", COL_COUNT},
                                       {"live_bytes", COL_BYTES},
                                       {"live_holder", COL_TEXT},
                                       {"unreleased_bytes", COL_BYTES},
                                       {"collected_bytes", COL_BYTES},
                                       {"may_use_more", COL_BOOL},
                                       {"limit_bytes", COL_BYTES},
                                       {"limit_used_bytes", COL_BYTES},
                                       {COL_END}},
    .list = list_off_heap,
    .no_match = "There are no direct or mapped buffers.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};
