/* The tables `object` and `reference`. */
#include <string.h>

#include "sql/vtab.h"

enum object_column {
    ID,
    CLASS_ID,
    BYTES,
    RETAINED_BYTES,
    DOMINATOR_ID,
    REACHABILITY,
    TRACE_SERIAL
};
enum reference_column { FROM_ID, TO_ID, FIELD };
enum plan { SCAN, BY_ID, BY_CLASS, BY_DOMINATOR, AT_TOP, CLASS_BY_CLASS, BY_HOLDER, BY_TARGET };

/* For EXPLAIN QUERY PLAN. */
static char *const plan_names[] = {"every row",       "by id",           "by class_id",
                                   "by dominator_id", "top of the tree", "class by class",
                                   "by from_id",      "by to_id"};
static char descending_name[] = "class by class, descending";

struct cursor {
    sqlite3_vtab_cursor base;
    struct objects *objects;
    enum plan plan;
    struct span span;
    uint32_t node; /* the object, or the reference's holder */
    uint64_t position, holder_end;
    struct object_class **classes; /* by id, for CLASS_BY_CLASS */
    size_t next_class;
    bool at_end;
};

static int connect(sqlite3 *db UNUSED, void *objects, int count UNUSED, const char *const *words,
                   sqlite3_vtab **vtab, char **message) {
    return vtab_connect(objects, NULL, words[0], vtab, message);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **base) {
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->objects = ((struct heap_vtab *)vtab)->objects;
    *base = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    free((void *)((struct cursor *)base)->classes);
    free(base);
    return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) {
    return ((struct cursor *)base)->at_end;
}

static bool asks_for_top(const sqlite3_index_info *plan) {
    for (int i = 0; i < plan->nConstraint; i++)
        if (plan->aConstraint[i].iColumn == DOMINATOR_ID &&
            plan->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_ISNULL)
            return true;
    return false;
}

/* Classes differ a millionfold, so the average is only for one that the query does not spell out.
 */
static double rows_of_class(struct objects *objects, sqlite3_index_info *plan UNUSED) {
#if SQLITE_VERSION_NUMBER >= 3038000
    for (int i = 0; i < plan->nConstraint && sqlite3_libversion_number() >= 3038000; i++) {
        sqlite3_value *value;
        uint64_t id;
        if (plan->aConstraintUsage[i].argvIndex &&
            sqlite3_vtab_rhs_value(plan, i, &value) == SQLITE_OK && id_argument(value, &id) &&
            class_with_id(objects, id))
            return (double)class_with_id(objects, id)->objects;
    }
#endif
    return 10 + (double)objects->nodes / (objects->class_count + 1);
}

/* Going class by class spares GROUP BY class_id a sort of every object. */
static int plan_objects(sqlite3_vtab *vtab, sqlite3_index_info *plan) {
    struct objects *objects = ((struct heap_vtab *)vtab)->objects;
    double nodes = (double)objects->nodes;
    bool by_class = plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == CLASS_ID;
    if (plan_takes_equal(plan, ID))
        plan_costs(plan, BY_ID, 0);
    else if (plan_takes_equal(plan, DOMINATOR_ID))
        plan_costs(plan, BY_DOMINATOR, 3);
    else if (plan_takes_equal(plan, CLASS_ID))
        plan_costs(plan, BY_CLASS, rows_of_class(objects, plan));
    else if (asks_for_top(plan))
        plan_costs(plan, AT_TOP, 20 + nodes / 100);
    else
        plan_costs(plan, by_class ? CLASS_BY_CLASS : SCAN, 100 + nodes);
    plan->orderByConsumed = plan->idxNum == CLASS_BY_CLASS;
    plan->idxStr = plan->orderByConsumed && plan->aOrderBy[0].desc ? descending_name
                                                                   : plan_names[plan->idxNum];
    return SQLITE_OK;
}

static bool step_object(struct cursor *cursor) {
    struct objects *objects = cursor->objects;
    if (cursor->plan == SCAN || cursor->plan == BY_ID) {
        cursor->node = (uint32_t)cursor->span.next;
        return cursor->span.next++ < cursor->span.end;
    }
    bool is_tree = cursor->plan == BY_DOMINATOR || cursor->plan == AT_TOP;
    while (!next_node(objects, is_tree ? COLUMN_DOMINATED : COLUMN_INSTANCE, &cursor->span,
                      &cursor->node)) {
        if (cursor->plan != CLASS_BY_CLASS || cursor->next_class == objects->class_count)
            return false;
        const struct object_class *cls = cursor->classes[cursor->next_class++];
        cursor->span =
            cls->objects ? list_of(objects, COLUMN_INSTANCE_START, cls->index) : (struct span){0};
    }
    return true;
}

static int next_object(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    bool may_be_repeat = cursor->plan == SCAN || cursor->plan == AT_TOP;
    do
        cursor->at_end = !step_object(cursor) || !objects_ok(cursor->objects);
    while (!cursor->at_end && may_be_repeat && cursor->objects->has_repeats &&
           !class_of(cursor->objects, cursor->node)->is_listed);
    return vtab_status(base->pVtab);
}

static int compare_class_ids(const void *left, const void *right) {
    int64_t a = (int64_t)(*(struct object_class *const *)left)->id,
            b = (int64_t)(*(struct object_class *const *)right)->id;
    return (a > b) - (a < b);
}

static int compare_class_ids_descending(const void *left, const void *right) {
    return compare_class_ids(right, left);
}

static void sort_classes(struct cursor *cursor, bool descending) {
    struct objects *objects = cursor->objects;
    cursor->next_class = 0;
    if (!cursor->classes)
        cursor->classes = (struct object_class **)allocate(objects->class_count * sizeof(void *),
                                                           &objects->error);
    if (!cursor->classes)
        return;
    for (uint32_t i = 0; i < objects->class_count; i++)
        cursor->classes[i] = &objects->classes[i];
    qsort((void *)cursor->classes, objects->class_count, sizeof(void *),
          descending ? compare_class_ids_descending : compare_class_ids);
}

static int find_objects(sqlite3_vtab_cursor *base, int plan, const char *name, int count UNUSED,
                        sqlite3_value **args) {
    struct cursor *cursor = (struct cursor *)base;
    struct objects *objects = cursor->objects;
    uint64_t id;
    uint32_t node =
        plan == BY_ID || plan == BY_DOMINATOR ? node_argument(objects, args[0]) : NO_NODE;
    const struct object_class *cls =
        plan == BY_CLASS && id_argument(args[0], &id) ? class_with_id(objects, id) : NULL;
    cursor->plan = (enum plan)plan;
    cursor->span = plan == SCAN ? (struct span){1, objects->nodes} : (struct span){0};
    if (plan == BY_ID && node)
        cursor->span = (struct span){node, (uint64_t)node + 1};
    else if (node || plan == AT_TOP)
        cursor->span = list_of(objects, COLUMN_DOMINATED_START, node);
    else if (cls)
        cursor->span = list_of(objects, COLUMN_INSTANCE_START, cls->index);
    else if (plan == CLASS_BY_CLASS)
        sort_classes(cursor, strcmp(name, descending_name) == 0);
    return objects_ok(objects) ? next_object(base) : vtab_status(base->pVtab);
}

static struct sql_value object_value(const struct cursor *cursor, enum object_column column) {
    struct objects *objects = cursor->objects;
    uint32_t node = cursor->node;
    switch (column) {
    case ID:
        return sql_int(id_of(objects, node));
    case CLASS_ID:
        return sql_int(cursor->plan == CLASS_BY_CLASS ? cursor->classes[cursor->next_class - 1]->id
                                                      : class_of(objects, node)->id);
    case BYTES:
        return sql_int(bytes_of(objects, node));
    case RETAINED_BYTES:
        return sql_int_if(objects->has_roots, retained_by(objects, node));
    case DOMINATOR_ID:
        return value_for_sql(objects, (struct value){.node = dominator_above(objects, node)});
    case REACHABILITY:
        return sql_text(objects->has_roots ? reachability_name(strength_of(objects, node)) : NULL);
    default:
        return sql_id(stored(objects, COLUMN_TRACE, node));
    }
}

static int object_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    result_value(context, object_value((struct cursor *)base, (enum object_column)column));
    return function_status(context, ((struct cursor *)base)->objects);
}

static int object_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = ((struct cursor *)base)->node;
    return SQLITE_OK;
}

static int plan_references(sqlite3_vtab *vtab, sqlite3_index_info *plan) {
    if (plan_takes_equal(plan, FROM_ID))
        plan_costs(plan, BY_HOLDER, 2);
    else if (plan_takes_equal(plan, TO_ID))
        plan_costs(plan, BY_TARGET, 3);
    else
        plan_costs(plan, SCAN, 100 + (double)((struct heap_vtab *)vtab)->objects->reference_count);
    plan->idxStr = plan_names[plan->idxNum];
    return SQLITE_OK;
}

static bool step_reference(struct cursor *cursor) {
    struct objects *objects = cursor->objects;
    if (cursor->span.next >= cursor->span.end)
        return false;
    cursor->position = cursor->span.next++;
    if (cursor->plan == BY_TARGET) {
        cursor->position = stored(objects, COLUMN_REFERRER, cursor->position);
        cursor->node = reference_holder(objects, cursor->position);
    }
    while (cursor->plan == SCAN && cursor->position >= cursor->holder_end && objects_ok(objects))
        cursor->holder_end = stored(objects, COLUMN_REFERENCE_START, (uint64_t)++cursor->node + 1);
    return objects_ok(objects);
}

static int next_reference(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    struct objects *objects = cursor->objects;
    do
        cursor->at_end = !step_reference(cursor);
    while (!cursor->at_end &&
           ((cursor->plan != BY_TARGET && !reference_target(objects, cursor->position)) ||
            (objects->has_repeats && !class_of(objects, cursor->node)->is_listed)));
    return vtab_status(base->pVtab);
}

static int find_references(sqlite3_vtab_cursor *base, int plan, const char *name UNUSED,
                           int count UNUSED, sqlite3_value **args) {
    struct cursor *cursor = (struct cursor *)base;
    struct objects *objects = cursor->objects;
    cursor->plan = (enum plan)plan;
    cursor->node = plan == SCAN ? NO_NODE : node_argument(objects, args[0]);
    cursor->holder_end = 0;
    cursor->span = (struct span){0, plan == SCAN ? objects->reference_count : 0};
    if (cursor->node)
        cursor->span =
            list_of(objects, plan == BY_HOLDER ? COLUMN_REFERENCE_START : COLUMN_REFERRER_START,
                    cursor->node);
    return next_reference(base);
}

static int reference_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const struct cursor *cursor = (struct cursor *)base;
    struct objects *objects = cursor->objects;
    char buffer[16];
    if (column == FIELD)
        result_value(context,
                     sql_text(edge_name(objects,
                                        (struct edge){cursor->node, .slot = reference_slot(
                                                                        objects, cursor->position)},
                                        buffer)));
    else
        result_value(context,
                     sql_int(id_of(objects, column == FROM_ID
                                                ? cursor->node
                                                : reference_target(objects, cursor->position))));
    return function_status(context, objects);
}

static int reference_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((struct cursor *)base)->position;
    return SQLITE_OK;
}

bool register_object_tables(struct objects *objects, struct error *err) {
    static const sqlite3_module object = {
        TABLE_METHODS(plan_objects, find_objects, next_object, object_column),
        .xRowid = object_rowid};
    static const sqlite3_module reference = {
        TABLE_METHODS(plan_references, find_references, next_reference, reference_column),
        .xRowid = reference_rowid};
    return (sqlite3_create_module(objects->db, "object", &object, objects) == SQLITE_OK &&
            sqlite3_create_module(objects->db, "reference", &reference, objects) == SQLITE_OK) ||
           sql_failed(objects->db, err);
}
