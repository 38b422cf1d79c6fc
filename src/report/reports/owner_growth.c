/* What grew, by the chain of fields that owns it. */
#include "analysis/growth.h"
#include "base/pattern.h"
#include "base/pool.h"
#include "base/sort.h"
#include "report/figures/figures.h"
#include "report/reports/reports.h"
#include "report/wording.h"
#include "report/workspace.h"

enum { NOTABLE_BYTES = 64 << 10 };

/* Without the numbers that a generated class gets anew in each run. */
static json_t *stable(const char *name, struct error *err) {
    AUTO_FREE char *text = stable_name(name, err);
    return json_string(text);
}

static json_t *part_as_json(const struct owner_chain *chain, struct error *err) {
    json_t *part = link_as_json(chain->link);
    if (!part)
        return JSON_OBJECT({"field", NULL},
                           {"kind", json_string(chain->start == START_TOP ? "top" : "local")},
                           {"class", stable(chain->class_name, err)});
    if (chain->link->declared_by)
        json_object_set_new(part, "declared_by", stable(chain->link->declared_by, err));
    return part;
}

static json_t *part_in_words(const struct owner_chain *chain, const json_t *part) {
    if (chain->link || !text_at(part, "class"))
        return link_in_words(part);
    return json_sprintf("%s%s", chain->start == START_TOP ? "" : "local ", text_at(part, "class"));
}

/* An owner is named from its last static on. */
static json_t *row_as_json(const struct growth *row, struct error *err) {
    json_t *links = json_array(), *words = json_array();
    for (uint32_t at = row->chain; at;) {
        const struct owner_chain *chain = &row->claims->chains.items[at];
        json_t *part = part_as_json(chain, err);
        json_array_insert_new(words, 0, part_in_words(chain, part));
        json_array_insert_new(links, 0, part);
        at = is_static_chain(chain) ? 0 : chain->before;
    }
    return JSON_OBJECT({"growth_bytes", json_integer(growth_of(row))},
                       {"old_bytes", json_integer(row->bytes[OLD_DUMP])},
                       {"new_bytes", json_integer(row->bytes[NEW_DUMP])},
                       {"owner", joined(words, " → ")}, {"owner_links", links});
}

/* What shrank by much says more than what grew by next to nothing. */
static int by_growth(const void *left, const void *right) {
    const struct growth *a = left, *b = right;
    int64_t first = growth_of(a), second = growth_of(b);
    int order = compare_u64(first < NOTABLE_BYTES, second < NOTABLE_BYTES);
    order = order ? order : compare_u64((uint64_t)llabs(second), (uint64_t)llabs(first));
    order = order ? order : compare_u64(first < 0, second < 0);
    return order ? order
                 : compare_u64(a->claims->chains.items[a->chain].hash,
                               b->claims->chains.items[b->chain].hash);
}

struct side {
    struct analysis *analysis;
    struct claims *claims;
};

static bool walk_side(void *arg, struct error *err) {
    struct side *side = arg;
    if (objects_load(side->analysis->objects))
        find_claims(side->analysis, side->claims);
    return error_forward(err, &side->analysis->objects->error);
}

/* Each dump has a connection of its own, so they are walked at the same time. */
static bool walk_both(struct side sides[DUMPS], struct error *err) {
    bool are_one = sides[OLD_DUMP].analysis->objects == sides[NEW_DUMP].analysis->objects;
    struct pool *pool = pool_new(are_one ? 1 : DUMPS, NULL, err);
    struct task_group group = {0};
    for (int side = 0; pool && side < DUMPS; side++)
        pool_submit(pool, &group, walk_side, &sides[side]);
    bool ok = pool && pool_wait(pool, &group, err);
    pool_free(pool);
    return ok;
}

static void add_rows(struct listing *listing, const growth_vec *rows) {
    const char *pattern = listing->request->filters[FILTER_CLASS];
    struct error *err = &listing->objects->error;
    int64_t is_partial = 0;
    sql_read_int(listing->objects->db, NEW_IS_PARTIAL, &is_partial, err);
    for (size_t i = 0; i < rows->count && objects_ok(listing->objects); i++) {
        if (is_partial && growth_of(&rows->items[i]) < 0)
            continue;
        json_auto_t *named = pattern ? row_as_json(&rows->items[i], err) : NULL;
        if (filter_passes(pattern, text_at(named, "owner")) && listing_wants_next(listing))
            listing_add(listing, row_as_json(&rows->items[i], err));
    }
}

static void list_owners(struct listing *listing) {
    struct objects *old = listing->request->old->objects;
    if (listing->request->withholds_paths || !old->has_roots || !listing->objects->has_roots)
        return;
    AUTO_ANALYSIS(old_analysis, old);
    struct claims claims[DUMPS] = {0};
    struct side sides[DUMPS] = {{&old_analysis, &claims[OLD_DUMP]},
                                {listing->analysis, &claims[NEW_DUMP]}};
    growth_vec rows = {0};
    if (walk_both(sides, &listing->objects->error) &&
        compare_claims(claims, &rows, &listing->objects->error)) {
        VEC_SORT(rows, by_growth);
        add_rows(listing, &rows);
    }
    VEC_FREE(rows);
    for (int side = 0; side < DUMPS; side++)
        claims_free(&claims[side]);
}

const struct report owner_growth_report = {
    .name = "owners",
    .title = "Growth by owner",
    .help = "growth of reachable bytes, by the path of fields that owns them",
    .columns = (const struct column[]){{"growth_bytes", COL_BYTES, "Growth", IS_CHANGE},
                                       {"old_bytes", COL_BYTES, "Before"},
                                       {"new_bytes", COL_BYTES, "After"},
                                       {"owner", COL_NAME, "Owner", KEEPS_END},
                                       {"owner_links", COL_JSON},
                                       {COL_END}},
    .list = list_owners,
    .filters = {[FILTER_CLASS] = true},
    .no_match = "Nothing changed.",
    .present_sql = BOTH_HAVE("reachability"),
    .absent = "The files do not both hold a heap dump with its roots.",
    .in_overview = true,
    .rests_on_paths = true,
    .figures = dominator_figures,
};
