/* Goes down the grouped dominator tree for as long as the memory stays together. Where it spreads
 * out, it has piled up. Suspects are separate subtrees, so they never overlap. */
#include <string.h>

#include "base/sort.h"
#include "base/units.h"
#include "db/leaks/leaks.h"
#include "db/leaks/shapes.h"
#include "format/application.h"

enum {
    LEAST_BYTES = 4 << 20, /* a JVM's own start-up leaves less than this in any one place */
    SUSPECT_PERCENT = 10,
    BESIDE_SUSPECT_PERCENT = 5,
    TOGETHER_PERCENT = 70,
    SHOWN_CLASSES = 3,
    SAMPLE_BYTES = 64 << 10, /* about what a sampled object stands for */
};

/* A row of `dominator`, by its rank. Row 0 stands for the roots. */
struct row {
    uint32_t parent, first_child, next_sibling; /* largest first */
    uint32_t node, field;
    struct object_class *cls;
    uint64_t objects, folded, bytes, retained;
    uint64_t yielding; /* what the collector may take back; left out of `retained` */
    uint32_t suspect;  /* that it is part of, from 1 */
};

struct suspect {
    uint32_t row; /* the largest of those that it merges */
    uint64_t objects, retained;
    uint32_t allocated_at, trace;
};

struct finder {
    struct objects *objects;
    struct namer namer;
    VEC(struct row) rows;
    VEC(struct suspect) suspects;
    uint64_t live_bytes;
    bool is_sampled;
};

/* What waits for a finalizer does not yield: a backlog of those is a leak. */
static bool yields(struct objects *objects, uint32_t node) {
    enum reachability strength = strength_of(objects, node);
    return strength == REACH_SOFT || strength == REACH_WEAK || strength == REACH_PHANTOM;
}

static void link_rows(struct finder *finder) {
    for (uint32_t rank = (uint32_t)finder->rows.count; objects_ok(finder->objects) && rank-- > 1;) {
        struct row *row = &finder->rows.items[rank], *parent = &finder->rows.items[row->parent];
        row->next_sibling = parent->first_child;
        parent->first_child = rank;
        row->yielding = yields(finder->objects, row->node) ? row->retained
                                                           : min_u64(row->yielding, row->retained);
        row->retained -= row->yielding;
        parent->yielding += row->yielding;
    }
}

static void read_rows(struct finder *finder) {
    struct objects *objects = finder->objects;
    struct error *err = &objects->error;
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(
        objects->db,
        "SELECT parent_rank, id, class_id, coalesce(field, ''), objects, folded_objects, bytes, retained_bytes FROM dominator ORDER BY rank",
        err);
    (void)VEC_PUSH(finder->rows, err, (struct row){.cls = &objects->nothing, .objects = 1});
    while (rows && sql_next(rows, err)) {
        struct object_class *cls = class_with_id(objects, sql_column_u64(rows, 2));
        struct row row = {(uint32_t)sql_column_u64(rows, 0),
                          .field = name_printf(&finder->namer, "%s", sql_column_text(rows, 3)),
                          .cls = cls ? cls : &objects->nothing,
                          .objects = sql_column_u64(rows, 4),
                          .folded = sql_column_u64(rows, 5),
                          .bytes = sql_column_u64(rows, 6),
                          .retained = sql_column_u64(rows, 7)};
        if (row.retained >= finder->live_bytes / 1000) /* the rest are never named */
            row.node = node_of(objects, sql_column_u64(rows, 1));
        (void)VEC_PUSH(finder->rows, err, row);
    }
    link_rows(finder);
}

static bool is_large(const struct finder *finder, uint64_t bytes, unsigned percent) {
    return bytes >= LEAST_BYTES && bytes * 100 >= finder->live_bytes * percent;
}

static unsigned traits_of_row(struct finder *finder, uint32_t rank) {
    return facts_of_class(&finder->namer, finder->rows.items[rank].cls).traits;
}

static bool is_container(struct finder *finder, uint32_t rank) {
    return (traits_of_row(finder, rank) & (IS_COLLECTION | IS_INTERNAL)) ||
           finder->rows.items[rank].cls->is_array;
}

static uint32_t add_suspect(struct finder *finder, uint32_t rank, uint64_t objects,
                            uint64_t retained) {
    (void)VEC_PUSH(finder->suspects, &finder->objects->error,
                   (struct suspect){rank, objects, retained});
    return finder->rows.items[rank].suspect = (uint32_t)finder->suspects.count;
}

/* An array or a node is better known as the collection that it is part of. */
static void add_pile(struct finder *finder, uint32_t rank) {
    const struct row *rows = finder->rows.items;
    for (uint32_t parent; (parent = rows[rank].parent) && is_container(finder, parent);
         rank = parent) {
        bool is_wrapped = collection_inside(finder->objects, rows[parent].node) == rows[rank].node;
        if (!is_wrapped && (traits_of_row(finder, rank) & IS_COLLECTION))
            break;
    }
    add_suspect(finder, rank, 1, rows[rank].retained);
}

static bool are_alike(const struct row *a, const struct row *b) {
    return a->field == b->field && strcmp(a->cls->name, b->cls->name) == 0;
}

/* Large objects have rows of their own, so a group may be spread over several. */
static void add_group(struct finder *finder, uint32_t first, unsigned percent) {
    struct row *rows = finder->rows.items;
    uint64_t objects = 0, retained = 0;
    for (uint32_t rank = first; rank; rank = rows[rank].next_sibling) {
        if (are_alike(&rows[rank], &rows[first])) {
            objects += rows[rank].objects;
            retained += rows[rank].retained;
        }
    }
    if (objects < 2 || !is_large(finder, retained, percent) ||
        (traits_of_row(finder, first) & IS_CLASS))
        return;
    uint32_t suspect = add_suspect(finder, first, objects, retained);
    for (uint32_t rank = first; rank; rank = rows[rank].next_sibling)
        if (are_alike(&rows[rank], &rows[first]))
            rows[rank].suspect = suspect;
}

static void examine(struct finder *finder, uint32_t rank);

/* Several large objects of a kind are one suspect, unless they are told apart by their fields. */
static bool has_large_twin(struct finder *finder, uint32_t rank) {
    const struct row *rows = finder->rows.items;
    for (uint32_t other = rows[rank].next_sibling;
         other && (traits_of_row(finder, rank) & (IS_LOADER | IS_THREAD));
         other = rows[other].next_sibling)
        if (are_alike(&rows[rank], &rows[other]) && rows[other].retained * 2 >= rows[rank].retained)
            return true;
    return false;
}

static void examine_children(struct finder *finder, uint32_t parent) {
    const struct row *rows = finder->rows.items;
    size_t before = finder->suspects.count;
    for (uint32_t rank = rows[parent].first_child; rank && rows[rank].node;
         rank = rows[rank].next_sibling) {
        unsigned percent =
            parent && finder->suspects.count > before ? BESIDE_SUSPECT_PERCENT : SUSPECT_PERCENT;
        if (rows[rank].suspect)
            continue;
        if (rows[rank].objects == 1 && is_large(finder, rows[rank].retained, percent) &&
            !has_large_twin(finder, rank))
            examine(finder, rank);
        else
            add_group(finder, rank, percent);
    }
}

/* For a row of one large object. The tree's depth bounds the recursion. */
static void examine(struct finder *finder, uint32_t rank) {
    const struct row *row = &finder->rows.items[rank],
                     *child = &finder->rows.items[row->first_child];
    size_t before = finder->suspects.count;
    if (is_container(finder, rank)) {
        if (row->first_child && child->objects == 1 &&
            child->retained * 100 >= row->retained * TOGETHER_PERCENT)
            examine(finder, row->first_child);
        else
            add_pile(finder, rank);
        return;
    }
    bool is_chain = row->folded > 1 || strcmp(row->cls->name, "java.lang.String") == 0;
    if (!is_chain)
        examine_children(finder, rank);
    if (finder->suspects.count == before && !(traits_of_row(finder, rank) & IS_LOADER))
        add_suspect(finder, rank, 1, row->retained);
}

/* The suspect that each node is under, from the dominators. */
static uint32_t suspect_above(struct finder *finder, uint32_t node, uint8_t *known,
                              u32_vec *trail) {
    struct objects *objects = finder->objects;
    uint32_t found = 0;
    for (trail->count = 0;
         node && !found && !known[node] && VEC_PUSH(*trail, &objects->error, node);) {
        uint32_t above = dominator_above(objects, node);
        for (uint32_t i = 0; i < finder->suspects.count &&
                             (!found || finder->suspects.items[found - 1].objects > 1);
             i++) {
            const struct row *row = &finder->rows.items[finder->suspects.items[i].row];
            if (node == row->node || (finder->suspects.items[i].objects > 1 &&
                                      above == finder->rows.items[row->parent].node &&
                                      class_of(objects, node) == class_of(objects, row->node)))
                found = i + 1;
        }
        node = found ? node : above;
    }
    found = found || !node ? found : known[node] - 1u;
    for (size_t i = 0; i < trail->count; i++)
        known[trail->items[i]] = (uint8_t)(found + 1);
    return found;
}

/* The innermost frame in the application, or else the innermost; 0 for an empty trace. */
static uint32_t line_of_trace(struct finder *finder, sqlite3_stmt *frames, uint64_t trace) {
    struct error *err = &finder->objects->error;
    uint32_t line = 0;
    for (bool more = SQL_FIND(frames, err, sql_int(trace)); more; more = sql_next(frames, err)) {
        bool is_own = is_application_class(sql_column_text(frames, 1));
        line =
            is_own || !line ? name_printf(&finder->namer, "%s", sql_column_text(frames, 0)) : line;
        if (is_own)
            break;
    }
    return line;
}

static void find_allocating_lines(struct finder *finder) {
    struct objects *objects = finder->objects;
    struct error *err = &objects->error;
    AUTO_STMT sqlite3_stmt *frames = sql_prepare(
        objects->db, "SELECT text, class_name FROM stack WHERE trace_serial = ? ORDER BY depth",
        err);
    CLEANUP(map_free) struct map lines = {0}, places = {0};
    AUTO_BIG uint8_t *known = big_new(objects->nodes, 1, err);
    u64_vec weights = {0};
    u32_vec trail = {0};
    uint64_t heaviest[100 / BESIDE_SUSPECT_PERCENT + 1] = {0};
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++) {
        uint64_t trace = stored(objects, COLUMN_TRACE, node);
        if (map_get(&lines, trace) == MAP_MISSING)
            map_put(&lines, trace, line_of_trace(finder, frames, trace), err);
        uint32_t line = map_get(&lines, trace),
                 number =
                     line && objects_ok(objects) ? suspect_above(finder, node, known, &trail) : 0;
        uint64_t key = (uint64_t)number << 32 | line;
        if (!number || number >= COUNT_OF(heaviest) ||
            (map_get(&places, key) == MAP_MISSING &&
             !(map_put(&places, key, weights.count, err) && VEC_PUSH(weights, err, 0))))
            continue;
        uint64_t weight = weights.items[map_get(&places, key)] +=
            bytes_of(objects, node) + (finder->is_sampled ? SAMPLE_BYTES : 0);
        if (weight > heaviest[number]) {
            heaviest[number] = weight;
            finder->suspects.items[number - 1].allocated_at = line;
            finder->suspects.items[number - 1].trace = (uint32_t)trace;
        }
    }
    VEC_FREE(weights);
    VEC_FREE(trail);
}

struct share {
    const char *name;
    unsigned traits;
    uint64_t objects, bytes, retained; /* the last counts twice what is nested */
};

typedef VEC(struct share) share_vec;

static int by_bytes(const void *left, const void *right) {
    const struct share *a = left, *b = right;
    return a->bytes != b->bytes ? compare_u64(b->bytes, a->bytes) : strcmp(a->name, b->name);
}

/* By name, since each copy of a leaked application has classes of its own. */
static void sum_shares(struct finder *finder, uint32_t number, share_vec *shares) {
    struct error *err = &finder->objects->error;
    CLEANUP(map_free) struct map by_name = {0};
    for (uint32_t rank = 1; rank < finder->rows.count; rank++) {
        const struct row *row = &finder->rows.items[rank];
        if (row->suspect != number)
            continue;
        uint32_t name = name_printf(&finder->namer, "%s", row->cls->name);
        if (map_get(&by_name, name) == MAP_MISSING &&
            !(map_put(&by_name, name, shares->count, err) &&
              VEC_PUSH(*shares, err, (struct share){row->cls->name, traits_of_row(finder, rank)})))
            break;
        struct share *share = &shares->items[map_get(&by_name, name)];
        share->objects += row->objects + row->folded;
        share->bytes += row->bytes;
        share->retained += row->retained;
    }
    VEC_SORT(*shares, by_bytes);
}

/* Of those that have one of the traits, the one that retains most, if that is at least `least`. */
static const struct share *heaviest_share(const share_vec *shares, unsigned traits,
                                          unsigned without, uint64_t least) {
    const struct share *best = NULL;
    for (size_t i = 0; i < shares->count; i++) {
        const struct share *share = &shares->items[i];
        if ((share->traits & traits) && !(share->traits & without) && share->retained >= least &&
            (!best || share->retained > best->retained))
            best = share;
    }
    return best;
}

/* The largest classes, and two that say more than their size: the application's class that holds
 * most, and the loader where classes hold the memory. */
static void print_contents(struct finder *finder, uint32_t number, struct writer *text) {
    share_vec shares = {0};
    sum_shares(finder, number, &shares);
    uint64_t whole = finder->suspects.items[number - 1].retained;
    const struct share *own = heaviest_share(&shares, IS_APPLICATION, IS_LOADER, whole / 100),
                       *loader = heaviest_share(&shares, IS_CLASS | IS_LOADER, 0, whole / 2)
                                     ? heaviest_share(&shares, IS_LOADER, 0, 0)
                                     : NULL;
    for (size_t i = 0; i < shares.count; i++) {
        const struct share *share = &shares.items[i];
        if (!i || (i < SHOWN_CLASSES && share->bytes >= whole / 100) || share == own ||
            share == loader)
            writer_printf(text, "%s%s %s (%s)", i ? ", " : "",
                          units_count((int64_t)share->objects).text, share->name,
                          units_bytes((int64_t)share->bytes).text);
    }
    VEC_FREE(shares);
}

/* Threads and the like are held by nothing of note, but what fills them may be. */
static uint32_t find_holder(struct finder *finder, uint32_t rank, u32_vec *route) {
    const struct row *rows = finder->rows.items;
    uint32_t holder = holder_of(&finder->namer, rows[rank].node, route);
    bool is_thread = traits_of_row(finder, rank) & IS_THREAD,
         is_entry = strstr(rows[rank].cls->name, "$ThreadLocalMap");
    for (uint32_t at = rank, child;
         (!holder || is_thread || is_entry) && (child = rows[at].first_child) && rows[child].node &&
         rows[child].retained * 2 >= rows[at].retained;
         at = child) {
        uint32_t inner = holder_of(&finder->namer, rows[child].node, NULL);
        if (inner && inner != holder)
            return holder_of(&finder->namer, rows[child].node, route);
    }
    return holder;
}

static void write_suspect(struct finder *finder, uint32_t number, sqlite3_stmt *insert) {
    struct objects *objects = finder->objects;
    const struct suspect *suspect = &finder->suspects.items[number - 1];
    const struct row *row = &finder->rows.items[suspect->row];
    CLEANUP(shapes_free) struct shapes shapes = {&finder->namer};
    CLEANUP(writer_free) struct writer path = {0}, contents = {0};
    u32_vec route = {0};
    uint32_t holder = find_holder(finder, suspect->row, &route),
             label = name_of_object(&finder->namer, row->node);
    shape_print(&shapes, shape_of_route(&shapes, &route), &path);
    VEC_FREE(route);
    print_contents(finder, number, &contents);
    bool has_items = suspect->objects == 1 && (traits_of_row(finder, suspect->row) & IS_COLLECTION);
    int64_t items = has_items ? collection_count(objects, row->node) : -1;
    SQL_FIND(insert, &objects->error, sql_int(id_of(objects, row->node)),
             sql_text(name_text(&finder->namer, label)), sql_int(suspect->objects),
             sql_int_if(items >= 0, (uint64_t)items), sql_int(suspect->retained),
             sql_text(name_text(&finder->namer, holder)), sql_text(printed(&path)),
             sql_text(printed(&contents)),
             sql_text(name_text(&finder->namer, suspect->allocated_at)), sql_id(suspect->trace));
}

void write_suspects(struct objects *objects, bool has_traces) {
    struct finder finder = {objects, {objects}};
    int64_t live_bytes = 0;
    sql_read_int(objects->db, "SELECT sum(retained_bytes) FROM dominator WHERE parent_rank IS NULL",
                 &live_bytes, &objects->error);
    finder.live_bytes = (uint64_t)live_bytes;
    int64_t is_sampled = 0;
    sql_read_int(objects->db, "SELECT 1 FROM property WHERE name = 'sites' AND value = 'sampled'",
                 &is_sampled, &objects->error);
    finder.is_sampled = is_sampled;
    if (finder.live_bytes >= LEAST_BYTES)
        read_rows(&finder);
    if (finder.rows.count && objects_ok(objects))
        examine_children(&finder, 0);
    for (size_t rank = 1; rank < finder.rows.count; rank++) /* a parent ranks before its children */
        if (!finder.rows.items[rank].suspect && finder.rows.items[rank].retained)
            finder.rows.items[rank].suspect =
                finder.rows.items[finder.rows.items[rank].parent].suspect;
    if (has_traces && finder.suspects.count)
        find_allocating_lines(&finder);
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(
        objects->db,
        "INSERT INTO suspect VALUES (?,?,?,?,?,?, replace(?, char(31), char(10)), ?,?,?)",
        &objects->error);
    for (uint32_t number = 1; number <= finder.suspects.count && objects_ok(objects); number++)
        write_suspect(&finder, number, insert);
    namer_free(&finder.namer);
    VEC_FREE(finder.rows);
    VEC_FREE(finder.suspects);
}
