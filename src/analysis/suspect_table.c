/* Says what holds each suspect and what is in it, as a row of the table `suspect`. */
#include <string.h>

#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "analysis/shapes.h"
#include "analysis/suspects.h"
#include "base/sort.h"
#include "base/units.h"

enum { SHOWN_CLASSES = 3 };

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
    find_suspects(&finder);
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
