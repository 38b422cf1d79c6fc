#include "report/reports/under.h"

#include <string.h>

#include "analysis/ownership.h"
#include "analysis/subtree.h"
#include "base/pattern.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/object_rows.h"
#include "report/wording.h"

/* To count the rows beyond a page, objects of so many more bytes are looked at. */
enum { COUNTED_BYTES = 4 << 20 };

static uint64_t total_of(struct objects *objects, const char *sql) {
    int64_t total = 0;
    sql_read_int(objects->db, sql, &total, &objects->error);
    return (uint64_t)total;
}

struct class_row {
    const struct object_class *cls;
    struct class_total total;
};

static int by_bytes(const void *left, const void *right) {
    const struct class_row *a = left, *b = right;
    int order = compare_u64(b->total.bytes, a->total.bytes);
    order = order ? order : strcmp(a->cls->name, b->cls->name);
    return order ? order : compare_u64(a->cls->id, b->cls->id);
}

void list_classes_under(struct listing *listing) {
    struct objects *objects = listing->objects;
    uint64_t heap_bytes = total_of(objects, "SELECT bytes FROM heap");
    AUTO_BIG struct class_total *totals = class_totals_under(objects, listing->under);
    VEC(struct class_row) rows = {0};
    FOR_EACH_CLASS (cls, objects)
        if (totals && totals[cls->index].objects &&
            filter_passes(listing->request->filters[FILTER_CLASS], cls->name))
            (void)PUSH(objects, rows, (struct class_row){cls, totals[cls->index]});
    VEC_SORT(rows, by_bytes);
    for (size_t i = 0; i < rows.count; i++) {
        const struct object_class *cls = rows.items[i].cls;
        struct class_total total = rows.items[i].total;
        if (listing_wants_next(listing))
            listing_add(listing,
                        JSON_OBJECT({"bytes", json_count(total.bytes)},
                                    {"percent", json_percent(total.bytes, heap_bytes)},
                                    {"objects", json_count(total.objects)},
                                    {"reachable_objects", json_count(total.objects)},
                                    {"reachable_bytes", json_count(total.bytes)},
                                    {"retained_bytes", json_count(total.retained_bytes)},
                                    {"class", json_string(cls->name)},
                                    {"class_id", (int64_t)cls->id < 0 ? NULL : json_id(cls->id)},
                                    {"loader_id", json_id(cls->loader_id)}));
    }
    VEC_FREE(rows);
}

struct tree_listing {
    struct listing *listing;
    struct subtree *tree;
    uint64_t live_bytes;
};

/* The name of the class that a row's one object stands for, or NULL. */
static const char *class_object_of(struct objects *objects, const struct outline_row *row) {
    const struct object_class *described =
        row->objects == 1 ? class_described_by(objects, row->node) : NULL;
    return described ? described->name : NULL;
}

/* As in the stored rows, only a large object to which its parent has no field gets one. */
static const struct link *holder_of(const struct tree_listing *all, const struct outline_row *row) {
    struct objects *objects = all->tree->objects;
    uint32_t under = all->listing->under;
    uint64_t whole = under ? retained_by(objects, under) : all->live_bytes;
    return row->objects == 1 && (!row->parent || row->via == VIA_SEVERAL) &&
                   row->retained_bytes >= whole / SINGLE_SHARE &&
                   !is_top_by_nature(objects, class_of(objects, row->node))
               ? best_owner_of(all->listing->analysis, row->node, NULL)
               : NULL;
}

static json_t *label_of(const json_t *row) {
    const char *field = text_at(row, "field"), *own = text_at(row, "class_object"),
               *holder = text_at(row, "holder"), *thread = text_at(row, "thread");
    int64_t folded = integer_at(row, "folded_objects");
    return json_sprintf("%s%s%s%s%s%s%s%s%s%s%s%s%s", field ? field : "", field ? " " : "",
                        own ? "class " : "", own ? own : text_at(row, "class"), thread ? " \"" : "",
                        thread ? thread : "", thread ? "\"" : "", folded ? " (+" : "",
                        folded ? units_count(folded).text : "", folded ? " chained)" : "",
                        holder ? " (held by " : "", holder ? holder : "", holder ? ")" : "");
}

static void add_row(const struct tree_listing *all, uint32_t index) {
    struct objects *objects = all->tree->objects;
    const struct outline_row *row = &all->tree->outline.rows.items[index];
    const struct thread *thread =
        row->objects == 1 ? thread_at(&all->listing->analysis->tables, row->node) : NULL;
    json_t *json =
        JSON_OBJECT({"retained_bytes", json_count(row->retained_bytes)},
                    {"thread", json_string(thread ? thread->name : NULL)},
                    {"percent", json_percent(row->retained_bytes, all->live_bytes)},
                    {"bytes", json_count(row->bytes)}, {"objects", json_count(row->objects)},
                    {"id", json_id_of(objects, row->node)}, {"depth", json_count(row->depth - 1u)},
                    {"field", json_string(subtree_field(all->tree, index))},
                    {"class", json_string(class_of(objects, row->node)->name)},
                    {"class_object", json_string(class_object_of(objects, row))},
                    {"folded_objects", json_count(row->folded)});
    with_holder(json, holder_of(all, row), NULL);
    if (listing_wants_words(all->listing))
        json_object_set_new(json, "label", label_of(json));
    listing_add(all->listing, json);
}

/* Keeps the rows that match, and those that lead to them. */
static void keep_matches(struct subtree *tree, u32_vec *rows, const char *pattern) {
    struct objects *objects = tree->objects;
    AUTO_BIG bool *is_kept = big_new(tree->branches.count, sizeof *is_kept, &objects->error);
    for (size_t i = rows->count; is_kept && i-- > 0;) {
        const struct outline_row *row = &tree->outline.rows.items[rows->items[i]];
        if (is_kept[rows->items[i]] || filter_passes(pattern, class_of(objects, row->node)->name) ||
            filter_passes(pattern, class_object_of(objects, row)))
            is_kept[rows->items[i]] = is_kept[row->parent] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; is_kept && i < rows->count; i++)
        if (is_kept[rows->items[i]])
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
}

/* Adds the page's rows, each right below its parent. */
static void add_as_tree(const struct tree_listing *all, const u32_vec *rows) {
    struct subtree *tree = all->tree;
    struct error *err = &tree->objects->error;
    size_t end = min_u64(rows->count, (uint64_t)all->listing->end);
    AUTO_BIG uint32_t *lines = big_new(tree->branches.count, sizeof *lines, err);
    AUTO_BIG uint32_t *next_line = big_new(tree->branches.count, sizeof *next_line, err);
    AUTO_BIG uint32_t *row_by_line = big_new(end, sizeof *row_by_line, err);
    if (!lines || !next_line || !row_by_line)
        return;
    for (size_t i = end; i-- > 0;)
        lines[tree->outline.rows.items[rows->items[i]].parent] += ++lines[rows->items[i]];
    for (size_t i = 0; i < end; i++) {
        uint32_t row = rows->items[i], parent = tree->outline.rows.items[row].parent;
        row_by_line[next_line[parent]] = (int64_t)i >= all->listing->first ? row : 0;
        next_line[row] = next_line[parent] + 1;
        next_line[parent] += lines[row];
    }
    for (size_t line = 0; line < end && objects_ok(tree->objects); line++)
        if (row_by_line[line])
            add_row(all, row_by_line[line]);
}

/* False if there is too much left to open. */
static bool open_the_rest(struct subtree *tree) {
    uint64_t bytes = 0;
    for (uint32_t row = 1; row < tree->branches.count; row++)
        for (size_t i = 0; i < tree->branches.items[row].waiting.count; i++)
            if ((bytes += retained_by(tree->objects, tree->branches.items[row].waiting.items[i])) >
                COUNTED_BYTES)
                return false;
    tree->eager_bytes = UINT64_MAX;
    for (uint32_t row = 1; row < tree->branches.count; row++)
        subtree_open(tree, row, NULL);
    return true;
}

void list_dominators_under(struct listing *listing) {
    struct objects *objects = listing->objects;
    const char *pattern = listing->request->filters[FILTER_CLASS];
    AUTO_SUBTREE(tree, objects);
    struct tree_listing all = {listing, &tree, live_bytes_of(objects)};
    if (!subtree_start(&tree, listing->under, all.live_bytes))
        return;
    tree.eager_bytes = pattern || listing->end == INT64_MAX ? UINT64_MAX : 0;
    CLEANUP(descent_free) struct descent descent = {&tree};
    while ((pattern || (int64_t)descent.rows.count < listing->end) && descend(&descent))
        continue;
    if (pattern)
        keep_matches(&tree, &descent.rows, pattern);
    for (size_t i = 0; listing->sort && i < descent.rows.count && objects_ok(objects); i++)
        add_row(&all, descent.rows.items[i]);
    if (!listing->sort)
        add_as_tree(&all, &descent.rows);
    listing->has_uncounted_rows = !open_the_rest(&tree);
    listing->total = (int64_t)(pattern ? descent.rows.count : tree.branches.count - 1);
}
