/* What holds one object or the instances of a class, and what pins a class loader. */
#include <string.h>

#include "analysis/holders.h"
#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "base/pattern.h"
#include "base/sort.h"

enum { MAX_ROWS = 100000 };

struct targets {
    struct objects *objects;
    uint32_t *group_by_class;
    struct map group_by_loader; /* by node */
};

static int by_importance(const void *left, const void *right) {
    const struct holding *a = left, *b = right;
    int order = compare_u64(a->strength != REACH_STRONG, b->strength != REACH_STRONG);
    order = order ? order : compare_u64(b->retained_bytes, a->retained_bytes);
    order = order ? order : compare_u64(b->references, a->references);
    return order ? order
                 : compare_u64((uint64_t)a->shape << 32 | a->group,
                               (uint64_t)b->shape << 32 | b->group);
}

/* A thread-local value is named for its ThreadLocal, which the shape does not know. */
static uint32_t holder_name(struct holders *holders, const struct holding *row) {
    struct namer *namer = holders->shapes.namer;
    uint32_t name = shape_holder(&holders->shapes, row->shape);
    return name || !row->strength ? name : owner_of(namer, row->node);
}

static void add_rows(struct rows *rows, struct holders *holders) {
    struct objects *objects = rows->objects;
    VEC_SORT(holders->rows, by_importance);
    for (size_t i = 0; i < min_u64(holders->rows.count, MAX_ROWS); i++) {
        const struct holding *row = &holders->rows.items[i];
        CLEANUP(writer_free) struct writer path = {0};
        shape_print(&holders->shapes, row->shape, &path);
        uint32_t holder = holder_name(holders, row);
        ROW(rows, sql_int(i), sql_int(id_of(objects, row->group)),
            sql_text(reachability_name(row->strength)), sql_int(row->references),
            sql_int(id_of(objects, row->node)), sql_id(id_of(objects, row->holder)),
            sql_int(row->retained_bytes), sql_int(holders->freed_bytes),
            sql_text(name_text(holders->shapes.namer, holder)), sql_text(printed(&path)));
    }
}

#define HOLDING_COLUMNS                                                                            \
    "number, loader_id, strength, \"references\", id, from_id, retained_bytes, freed_bytes, holder, path"

static uint32_t group_by_class(void *context, uint32_t node) {
    const struct targets *targets = context;
    const struct object_class *cls = class_of(targets->objects, node);
    return cls->is_listed ? targets->group_by_class[cls->index] : 0;
}

static bool descends_from_match(const struct object_class *cls, const char *globs) {
    while (cls && !(cls->is_listed && any_glob_matches(globs, cls->name)))
        cls = cls->super;
    return cls != NULL;
}

static void find_for_class(struct holders *holders, struct objects *objects, const char *globs) {
    AUTO_BIG uint32_t *chosen = big_new(objects->class_count, sizeof *chosen, &objects->error);
    bool any = false;
    for (uint32_t i = 0; chosen && i < objects->class_count; i++)
        any |= chosen[i] =
            objects->classes[i].objects && descends_from_match(&objects->classes[i], globs);
    if (!any)
        return;
    find_holders_of_set(holders, group_by_class, &(struct targets){objects, chosen});
    for (uint32_t i = 0; i < objects->class_count; i++)
        if (chosen[i])
            FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, i)
                if (strength_of(objects, node) != REACH_STRONG)
                    add_weaker_path(holders, node);
}

static void fill_paths(struct rows *rows) {
    AUTO_NAMER struct namer namer = {rows->objects};
    CLEANUP(holders_free) struct holders holders = {.shapes.namer = &namer};
    uint32_t node = node_argument(rows->objects, rows->args[0]);
    const char *globs = (const char *)sqlite3_value_text(rows->args[0]);
    if (node)
        find_holders_of_node(&holders, node);
    else if (globs)
        find_for_class(&holders, rows->objects, globs);
    add_rows(rows, &holders);
}

const struct row_table paths_table = {
    "_paths", "CREATE TABLE x (" HOLDING_COLUMNS ", _target HIDDEN)", 10, 1, fill_paths};

/* A loader stands with its classes and their instances: a reference to any keeps them all. */
static uint32_t group_by_loader(void *context, uint32_t node) {
    const struct targets *targets = context;
    const struct object_class *described = class_described_by(targets->objects, node);
    uint32_t group =
        described ? targets->group_by_class[described->index] : group_by_class(context, node);
    return map_get(&targets->group_by_loader, node) != MAP_MISSING ? node : group;
}

/* Those that repeat a class, and those that Tomcat has stopped. */
static const char duplicate_loaders_sql[] =
    "SELECT DISTINCT loader_id FROM main.class WHERE loader_id NOT NULL AND name IN"
    " (SELECT name FROM main.class WHERE _index NOT NULL GROUP BY name HAVING count(DISTINCT coalesce(loader_id, 0)) > 1)"
    " UNION SELECT loader_id FROM (SELECT DISTINCT loader_id FROM main.class WHERE loader_id NOT NULL)"
    " WHERE string(_field_if_any(loader_id, 'state.name')) IN ('STOPPED', 'DESTROYED')";

static void fill_loader_pins(struct rows *rows) {
    struct objects *objects = rows->objects;
    AUTO_NAMER struct namer namer = {objects};
    CLEANUP(holders_free) struct holders holders = {.shapes.namer = &namer};
    AUTO_BIG uint32_t *groups = big_new(objects->class_count, sizeof *groups, &objects->error);
    AUTO_STMT sqlite3_stmt *loaders =
        sql_prepare(objects->db, duplicate_loaders_sql, &objects->error);
    struct targets targets = {objects, groups};
    while (groups && loaders && sql_next(loaders, &objects->error)) {
        uint32_t node = node_of(objects, sql_column_u64(loaders, 0));
        if (node && !is_built_in_loader(objects, node))
            map_put(&targets.group_by_loader, node, 0, &objects->error);
    }
    for (uint32_t i = 0; targets.group_by_loader.count && i < objects->class_count; i++) {
        uint32_t loader = objects->classes[i].loader_id
                              ? node_of(objects, objects->classes[i].loader_id)
                              : NO_NODE;
        groups[i] = map_get(&targets.group_by_loader, loader) == MAP_MISSING ? 0 : loader;
    }
    if (targets.group_by_loader.count)
        find_holders_of_groups(&holders, group_by_loader, &targets);
    add_rows(rows, &holders);
    map_free(&targets.group_by_loader);
}

const struct row_table loader_pins_table = {"_loader_pins", "CREATE TABLE x (" HOLDING_COLUMNS ")",
                                            10, 0, fill_loader_pins};
