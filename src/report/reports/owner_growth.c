/* What grew, by the chain of fields that owns it. */
#include <string.h>

#include "analysis/ownership.h"
#include "base/pattern.h"
#include "base/sort.h"
#include "report/figures/figures.h"
#include "report/reports/reports.h"
#include "report/wording.h"
#include "report/workspace.h"

enum { NOTABLE_BYTES = 64 << 10 };

/* The chains of both files that read the same. */
struct growth {
    json_t *owner, *links; /* in words and as JSON */
    int64_t bytes[2];      /* old and new */
};

struct comparison {
    VEC(struct growth) all;
    json_t *place_by_owner;
};

/* Without the numbers that a generated class gets anew in each run. */
static json_t *stable(const char *name, struct error *err) {
    AUTO_FREE char *text = stable_name(name, err);
    return json_string(text);
}

static json_t *part_as_json(const struct owner_chain *chain, struct error *err) {
    static const char *const kinds[] = {
        [START_TOP] = "top", [START_SHARED] = "shared", [START_LOCAL] = "local"};
    json_t *part = link_as_json(chain->link);
    if (!part)
        return JSON_OBJECT({"field", NULL}, {"kind", json_string(kinds[chain->start])},
                           {"class", stable(chain->class_name, err)});
    if (chain->link->declared_by)
        json_object_set_new(part, "declared_by", stable(chain->link->declared_by, err));
    return part;
}

static json_t *part_in_words(const struct owner_chain *chain, const json_t *part) {
    if (chain->link || !text_at(part, "class"))
        return link_in_words(part);
    return chain->start == START_TOP
               ? json_string(text_at(part, "class"))
               : json_sprintf("%s %s", text_at(part, "kind"), text_at(part, "class"));
}

/* Returns its place in `all`. `before` is the growth of the chain that it continues, or empty. */
static uint32_t add_chain(struct comparison *comparison, const struct owner_chain *chain,
                          struct growth before, struct error *err) {
    json_auto_t *part = part_as_json(chain, err), *words = part_in_words(chain, part);
    json_auto_t *owner = before.owner ? json_sprintf("%s → %s", json_string_value(before.owner),
                                                     json_string_value(words))
                                      : json_incref(words);
    const json_t *known = json_object_get(comparison->place_by_owner, json_string_value(owner));
    if (known || !(owner || error_no_memory(err)) || !VEC_RESERVE(comparison->all, 1, err))
        return (uint32_t)json_integer_value(known);
    json_t *links = before.links ? json_copy(before.links) : json_array();
    json_array_append(links, part);
    json_object_set_new(comparison->place_by_owner, json_string_value(owner),
                        json_count(comparison->all.count));
    comparison->all.items[comparison->all.count] = (struct growth){json_incref(owner), links};
    return (uint32_t)comparison->all.count++;
}

static void add_side(struct comparison *comparison, struct objects *objects, bool is_new) {
    AUTO_ANALYSIS(analysis, objects);
    chain_vec chains = {0};
    if (objects_load(objects))
        find_owner_chains(&analysis, &chains);
    AUTO_BIG uint32_t *places = big_new(chains.count, sizeof *places, &objects->error);
    for (size_t i = 0; i < chains.count && objects_ok(objects); i++) {
        const struct owner_chain *chain = &chains.items[i];
        places[i] = add_chain(comparison, chain,
                              chain->before ? comparison->all.items[places[chain->before - 1]]
                                            : (struct growth){0},
                              &objects->error);
        if (objects_ok(objects))
            comparison->all.items[places[i]].bytes[is_new] += (int64_t)chain->retained_bytes;
    }
    VEC_FREE(chains);
}

/* What shrank by much says more than what grew by next to nothing. */
static int by_growth(const void *left, const void *right) {
    const struct growth *a = left, *b = right;
    int64_t first = a->bytes[1] - a->bytes[0], second = b->bytes[1] - b->bytes[0];
    int order = compare_u64(first < NOTABLE_BYTES, second < NOTABLE_BYTES);
    order = order ? order : compare_u64((uint64_t)llabs(second), (uint64_t)llabs(first));
    order = order ? order : compare_u64(first < 0, second < 0);
    return order ? order : strcmp(json_string_value(a->owner), json_string_value(b->owner));
}

static void list_owners(struct listing *listing) {
    struct objects *old = listing->request->old->objects;
    if (!old->has_roots || !listing->objects->has_roots)
        return;
    struct comparison comparison = {.place_by_owner = json_object()};
    add_side(&comparison, old, false);
    error_forward(&listing->objects->error, &old->error);
    add_side(&comparison, listing->objects, true);
    VEC_SORT(comparison.all, by_growth);
    for (size_t i = 0; i < comparison.all.count; i++) {
        const struct growth *growth = &comparison.all.items[i];
        json_auto_t *owner = growth->owner, *links = growth->links;
        if (growth->bytes[0] != growth->bytes[1] &&
            filter_passes(listing->request->filters[FILTER_CLASS], json_string_value(owner)) &&
            listing_wants_next(listing))
            listing_add(
                listing,
                JSON_OBJECT({"growth_bytes", json_integer(growth->bytes[1] - growth->bytes[0])},
                            {"old_bytes", json_integer(growth->bytes[0])},
                            {"new_bytes", json_integer(growth->bytes[1])},
                            {"owner", json_incref(owner)}, {"owner_links", json_incref(links)}));
    }
    VEC_FREE(comparison.all);
    json_decref(comparison.place_by_owner);
}

const struct report owner_growth_report = {
    .name = "owners",
    .title = "Growth by owner",
    .help = "growth of retained bytes, by the path of fields that owns them",
    .columns = (const struct column[]){{"growth_bytes", COL_BYTES, "Growth", IS_CHANGE},
                                       {"old_bytes", COL_BYTES, "Before"},
                                       {"new_bytes", COL_BYTES, "After"},
                                       {"owner", COL_NAME, "Owner"},
                                       {"owner_links", COL_JSON},
                                       {COL_END}},
    .list = list_owners,
    .filters = {[FILTER_CLASS] = true},
    .no_match = "Nothing changed.",
    .present_sql = BOTH_HAVE("reachability"),
    .absent = "The files do not both hold a heap dump with its roots.",
    .in_overview = true,
    .figures = dominator_figures,
};
