/* Each class as a table, with its fields as columns. SQLite finds a table that is not in the schema
 * by its module's name, so each class has a module, and another with its id in the name. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sql/virtual.h"
#include "sql/vtab.h"

enum { ID, BYTES, RETAINED_BYTES, FIRST_FIELD, MAX_COLUMNS = 2000, MAX_CHOICES = 20 };
enum { MANY_CLASSES = 20000, BUCKETS = 32 };
/* A plan is the number of the column that it looks up, or this. */
enum { EVERY_INSTANCE = -1 };

struct cursor {
    sqlite3_vtab_cursor base;
    struct objects *objects;
    struct object_class *cls;
    struct span span; /* of instances, or of the references to what a field is to hold */
    int plan;
    uint32_t node;
};

/* NULL, with a message, if several classes have the name. */
static struct object_class *resolve(struct objects *objects, const char *name, char **message) {
    const char *at = strrchr(name, '@');
    struct object_class *found = at ? class_with_id(objects, strtoull(at + 1, NULL, 16)) : NULL;
    if (found)
        return found;
    sqlite3_str *choices = sqlite3_str_new(NULL);
    size_t count = 0;
    for (uint32_t i = 0; i < objects->class_count; i++) {
        struct object_class *cls = &objects->classes[i];
        if (!cls->is_listed || sqlite3_stricmp(cls->name, name) != 0)
            continue;
        found = cls;
        if (count++ < MAX_CHOICES)
            sqlite3_str_appendf(choices, "%s\"%w@0x%llx\"", count > 1 ? ", " : "", cls->name,
                                (unsigned long long)cls->id);
    }
    if (count != 1)
        *message = sqlite3_mprintf("%d classes are named %s; choose from %s%s", (int)count, name,
                                   sqlite3_str_value(choices),
                                   count > MAX_CHOICES ? " and more in the table class" : "");
    sqlite3_free(sqlite3_str_finish(choices));
    return count == 1 ? found : NULL;
}

/* SQLite ignores case in the names of columns too. */
static void append_field(sqlite3_str *sql, struct field_list fields, uint32_t index) {
    const struct object_field *field = &fields.items[index];
    bool is_hidden = field->name[0] == '@', is_twin = false;
    for (uint32_t i = 0; i < index; i++) {
        bool same = sqlite3_stricmp(fields.items[i].name, field->name) == 0;
        is_hidden |= same;
        is_twin |= same && fields.items[i].declared_by == field->declared_by;
    }
    sqlite3_str_appendf(sql,
                        is_twin     ? ", \"%w.%w#%u\""
                        : is_hidden ? ", \"%w.%w\""
                                    : ", \"%.0s%w\"",
                        field->declared_by->name, field->name, index);
}

/* Up to 3.37, SQLite says only that there is no such table, so there the table refuses later. */
static int refuse(struct objects *objects, sqlite3_vtab **vtab, char **message) {
    if (sqlite3_libversion_number() >= 3038000 ||
        vtab_connect(objects, NULL, "CREATE TABLE x (\"@id\")", vtab, message) != SQLITE_OK)
        return SQLITE_ERROR;
    ((struct heap_vtab *)*vtab)->refusal = *message;
    *message = NULL;
    return SQLITE_OK;
}

static int connect(sqlite3 *db UNUSED, void *objects, int count UNUSED, const char *const *words,
                   sqlite3_vtab **vtab, char **message) {
    struct object_class *cls = resolve(objects, words[0], message);
    if (!cls)
        return refuse(objects, vtab, message);
    struct field_list fields = class_fields_of(objects, cls);
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(
        sql,
        "CREATE TABLE x (\"@id\" INTEGER, \"@bytes\" INTEGER HIDDEN, \"@retained_bytes\" INTEGER HIDDEN");
    for (uint32_t i = 0; i < min_u64(fields.count, MAX_COLUMNS - FIRST_FIELD); i++)
        append_field(sql, fields, i);
    sqlite3_str_appendall(sql, ")");
    char *text = sqlite3_str_finish(sql);
    int status = text ? vtab_connect(objects, cls, text, vtab, message) : SQLITE_NOMEM;
    sqlite3_free(text);
    return status;
}

/* The first field that has to be a given object. */
static int plan_takes_reference(sqlite3_index_info *info, const struct object_class *cls) {
    for (int i = 0; i < info->nConstraint; i++) {
        int column = info->aConstraint[i].iColumn;
        if (column >= FIRST_FIELD && cls->fields.items[column - FIRST_FIELD].type == TYPE_OBJECT &&
            plan_takes_equal(info, column))
            return column;
    }
    return EVERY_INSTANCE;
}

static int plan(sqlite3_vtab *vtab, sqlite3_index_info *info) {
    const struct object_class *cls = ((struct heap_vtab *)vtab)->definition;
    if (!cls) {
        vtab->zErrMsg = sqlite3_mprintf("%s", ((struct heap_vtab *)vtab)->refusal);
        return SQLITE_ERROR;
    }
    int column = plan_takes_equal(info, ID) ? ID : plan_takes_reference(info, cls);
    if (column == EVERY_INSTANCE) {
        plan_costs(info, column, 4 + (double)cls->objects);
        info->idxStr = "its instances";
    } else {
        plan_costs(info, column, column == ID ? 0 : 3);
        info->idxStr = column == ID ? "by id" : "by field";
    }
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **base) {
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->objects = ((struct heap_vtab *)vtab)->objects;
    cursor->cls = (struct object_class *)((struct heap_vtab *)vtab)->definition;
    *base = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    free(base);
    return SQLITE_OK;
}

static bool next_holder(struct cursor *cursor) {
    struct objects *objects = cursor->objects;
    for (struct edge edge; next_referrer(objects, &cursor->span, &edge);) {
        cursor->node = edge.holder;
        if (edge.slot == (uint32_t)(cursor->plan - FIRST_FIELD) &&
            class_of(objects, edge.holder) == cursor->cls &&
            !class_described_by(objects, edge.holder))
            return true;
    }
    return false;
}

static int next(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    if (cursor->plan >= FIRST_FIELD
            ? !next_holder(cursor)
            : !next_node(cursor->objects, COLUMN_INSTANCE, &cursor->span, &cursor->node))
        cursor->node = NO_NODE;
    return vtab_status(base->pVtab);
}

static int find(sqlite3_vtab_cursor *base, int plan, const char *name UNUSED, int count UNUSED,
                sqlite3_value **args) {
    struct cursor *cursor = (struct cursor *)base;
    struct objects *objects = cursor->objects;
    uint32_t node = plan == EVERY_INSTANCE ? NO_NODE : node_argument(objects, args[0]);
    cursor->plan = plan;
    cursor->span = (struct span){0};
    if (plan == ID) {
        cursor->node = class_of(objects, node) == cursor->cls ? node : NO_NODE;
        return vtab_status(base->pVtab);
    }
    if (plan == EVERY_INSTANCE)
        cursor->span = list_of(objects, COLUMN_INSTANCE_START, cursor->cls->index);
    else
        cursor->span = referrers_of(objects, node);
    return next(base);
}

static int at_end(sqlite3_vtab_cursor *base) {
    return ((struct cursor *)base)->node == NO_NODE;
}

/* A dump does not have the instance fields of class objects. */
static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number) {
    const struct cursor *cursor = (struct cursor *)base;
    struct objects *objects = cursor->objects;
    uint32_t node = cursor->node;
    if (number < FIRST_FIELD)
        result_value(context, sql_int((number == ID      ? id_of
                                       : number == BYTES ? bytes_of
                                                         : retained_by)(objects, node)));
    else if (!class_described_by(objects, node))
        result_value(context,
                     value_for_sql(objects, value_of_field(
                                                objects, node,
                                                &cursor->cls->fields.items[number - FIRST_FIELD])));
    return function_status(context, objects);
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *number) {
    *number = ((struct cursor *)base)->node;
    return SQLITE_OK;
}

/* A class gives way to a table of ours or of SQLite's that has its name. */
static bool is_taken(const char *name) {
    char declaration[32];
    snprintf(declaration, sizeof declaration, "TABLE %s (", name);
    return sqlite3_strnicmp(name, "json_", 5) == 0 || sqlite3_strnicmp(name, "pragma_", 7) == 0 ||
           (!strchr(name, '.') && strcasestr(virtual_schema(), declaration));
}

/* Adds the class's table, unless `wanted` is another name, and tells whether it is there. A module
 * is never added twice, since a running statement may be using the first. */
static bool add_table(struct objects *objects, struct object_class *cls, bool with_id,
                      const char *wanted) {
    static const sqlite3_module module = {TABLE_METHODS(plan, find, next, column), .xRowid = rowid};
    AUTO_FREE char *exact =
        with_id ? allocate_text(&objects->error, "%s@0x%" PRIx64, cls->name, cls->id) : NULL;
    const char *name = with_id ? exact : cls->name;
    if (!name || !cls->is_listed || (wanted && sqlite3_stricmp(name, wanted) != 0) ||
        (!with_id && is_taken(name)))
        return false;
    if (!cls->has_table[with_id])
        cls->has_table[with_id] =
            sqlite3_create_module(objects->db, name, &module, objects) == SQLITE_OK ||
            error_no_memory(&objects->error);
    return cls->has_table[with_id];
}

bool register_class_table(struct objects *objects, const char *name) {
    for (uint32_t i = 0; objects_load(objects) && i < objects->class_count; i++) {
        struct object_class *cls = &objects->classes[i];
        if (sqlite3_strnicmp(cls->name, name, (int)strlen(cls->name)) == 0 &&
            (add_table(objects, cls, false, name) || add_table(objects, cls, true, name)))
            return true;
    }
    return false;
}

/* SQLite ignores the case of ASCII letters, which differ in this bit. */
static uint64_t hash_without_case(const char *name) {
    uint64_t hash = 0;
    for (; *name; name++)
        hash = hash_add(hash, (uint8_t)*name | 0x20);
    return hash;
}

/* The low five bits of SQLite's own hash. Adding the names of one bucket after another keeps that
 * bucket in the processor's cache, which is three times as fast. Any other order works too. */
static unsigned bucket_of(const char *name) {
    unsigned bucket = 0;
    for (; *name; name++)
        bucket = (bucket + (uint8_t)*name) * 17 % BUCKETS;
    return bucket;
}

/* SQLite keeps its modules in a hash table of at most 64 buckets, so adding them takes quadratic
 * time. Among very many classes, one that is empty and has a name of its own gets just that name.
 */
bool register_class_tables(struct objects *objects) {
    for (unsigned bucket = 0; bucket < BUCKETS && objects_load(objects); bucket++)
        for (uint32_t i = 0; i < objects->class_count; i++)
            if (bucket_of(objects->classes[i].name) == bucket)
                add_table(objects, &objects->classes[i], false, NULL);
    struct map first_named = {0};
    for (uint32_t i = 0; i < objects->class_count; i++) {
        struct object_class *cls = &objects->classes[i];
        uint64_t key = hash_without_case(cls->name);
        uint32_t namesake = map_get(&first_named, key);
        if (namesake == MAP_MISSING)
            map_put(&first_named, key, i, &objects->error);
        else
            add_table(objects, &objects->classes[namesake], true, NULL);
        if (!cls->has_table[0] || cls->objects || namesake != MAP_MISSING ||
            objects->class_count <= MANY_CLASSES)
            add_table(objects, cls, true, NULL);
    }
    map_free(&first_named);
    return objects_ok(objects);
}
