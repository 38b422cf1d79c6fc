/* What is particular to Android: its heaps, screens that outlive their end, and native sizes. */
#include <string.h>

#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "analysis/shapes.h"

struct change {
    uint64_t offset;
    uint32_t name;
};

typedef VEC(struct change) change_vec;

static uint32_t heap_at(const change_vec *changes, uint64_t offset) {
    size_t low = 0, high = changes->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (changes->items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? changes->items[low - 1].name : 0;
}

/* The namer is new, so its names are those of the heaps alone. */
static void add_heaps(struct rows *rows) {
    struct objects *objects = rows->objects;
    AUTO_NAMER struct namer namer = {objects};
    AUTO_STMT sqlite3_stmt *list =
        sql_prepare(objects->db, "SELECT file_offset, name FROM main._android_heap ORDER BY 1",
                    &objects->error);
    change_vec changes = {0};
    while (list && sql_next(list, &objects->error))
        (void)VEC_PUSH(changes, &objects->error,
                       (struct change){sql_column_u64(list, 0),
                                       sql_column_text(list, 1)
                                           ? name_printf(&namer, "%s", sql_column_text(list, 1))
                                           : 0});
    AUTO_BIG uint64_t(*totals)[2] =
        big_new(namer.names.keys.count + 1, sizeof *totals, &objects->error);
    for (uint32_t node = 1; changes.count && node < objects->nodes && objects_ok(objects); node++) {
        uint64_t *total = totals[heap_at(&changes, stored(objects, COLUMN_OFFSET, node))];
        total[0]++;
        total[1] += bytes_of(objects, node);
    }
    for (uint32_t name = 0; objects_ok(objects) && name <= namer.names.keys.count; name++)
        if (totals[name][0])
            ROW(rows, sql_text("heap"), sql_text(name ? name_text(&namer, name) : "default"),
                sql_int(totals[name][0]), sql_int(totals[name][1]), SQL_NULL, SQL_NULL, SQL_NULL);
    VEC_FREE(changes);
}

static bool is_destroyed(struct objects *objects, uint32_t activity) {
    return number_at(objects, activity, "mDestroyed", 0);
}

/* One that was never attached has no manager either, but has had no call of its life cycle. */
static bool is_detached(struct objects *objects, uint32_t fragment) {
    struct value manager = value_at(objects, fragment, "mFragmentManager");
    return manager.type && !manager.node && number_at(objects, fragment, "mCalled", 1);
}

static void add_leak(struct rows *rows, struct namer *namer, const char *section, uint32_t node) {
    struct objects *objects = rows->objects;
    CLEANUP(shapes_free) struct shapes shapes = {namer};
    CLEANUP(writer_free) struct writer path = {0};
    u32_vec route = {0};
    uint32_t holder = holder_of(namer, node, &route);
    shape_print(&shapes, shape_of_route(&shapes, &route), &path);
    VEC_FREE(route);
    ROW(rows, sql_text(section), sql_text(class_of(objects, node)->name), sql_int(1),
        sql_int(retained_by(objects, node)), sql_int(id_of(objects, node)),
        sql_text(name_text(namer, holder)), sql_text(printed(&path)));
}

/* The lowest bit of a registry's size says how the memory was allocated. */
static void add_native_size(struct rows *rows, uint32_t cleaner) {
    struct objects *objects = rows->objects;
    uint32_t thunk = node_at(objects, cleaner, "thunk"),
             owner = node_at(objects, cleaner, "referent");
    if (owner && strcmp(class_of(objects, thunk)->name,
                        "libcore.util.NativeAllocationRegistry$CleanerThunk") == 0)
        ROW(rows, sql_text("native"), sql_text(class_of(objects, owner)->name), sql_int(1),
            sql_int((uint64_t)number_at(objects, thunk, "this$0.size", 0) & 0xFFFFFFFFFE), SQL_NULL,
            SQL_NULL, SQL_NULL);
}

static void fill_android(struct rows *rows) {
    struct objects *objects = rows->objects;
    AUTO_NAMER struct namer namer = {objects};
    add_heaps(rows);
    for (uint32_t i = 0; i < objects->class_count; i++) {
        const struct object_class *cls = &objects->classes[i];
        bool is_activity = class_ancestor(cls, "android.app.Activity"),
             is_cleaner = class_ancestor(cls, "sun.misc.Cleaner");
        bool is_fragment = class_ancestor(cls, "android.app.Fragment") ||
                           class_ancestor(cls, "androidx.fragment.app.Fragment") ||
                           class_ancestor(cls, "android.support.v4.app.Fragment");
        if (!cls->objects || !(is_activity || is_fragment || is_cleaner))
            continue;
        FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, i) {
            if (is_cleaner)
                add_native_size(rows, node);
            else if (strength_of(objects, node) == REACH_STRONG &&
                     (is_activity ? is_destroyed : is_detached)(objects, node))
                add_leak(rows, &namer, is_activity ? "activity" : "fragment", node);
        }
    }
}

const struct row_table android_table = {
    "_android", "CREATE TABLE x (section, name, objects, bytes, id, holder, path)", 7, 0,
    fill_android};
