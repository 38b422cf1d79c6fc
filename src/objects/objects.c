#include "objects/classes.h"

static const char settings_sql[] =
    "SELECT id_size, version = '1.0', reference_count, _nodes, reference_bytes,"
    "  (SELECT max(value != 0) FROM main.class JOIN main.field ON class_id = class.id"
    "   WHERE class.name IN ('jdk.internal.misc.UnsafeConstants', 'java.lang.StringUTF16')"
    "     AND field.name IN ('BIG_ENDIAN', 'HI_BYTE_SHIFT')),"
    "  EXISTS (SELECT 1 FROM main.reachability),"
    "  EXISTS (SELECT 1 FROM main.finding WHERE code = 'values-erased')"
    " FROM main.source LEFT JOIN main.heap";

static bool read_settings(struct objects *objects, struct error *err) {
    AUTO_STMT sqlite3_stmt *settings = sql_prepare(objects->db, settings_sql, err);
    if (!settings || !sql_next(settings, err))
        return error_set(err, ERROR_INPUT, "the database is damaged: it names no source");
    uint64_t id_size = sql_column_u64(settings, 0);
    objects->id_size = id_size == 4 || id_size == 8 ? (unsigned)id_size : 0;
    objects->is_version_1_0 = sql_column_u64(settings, 1);
    objects->reference_count = sql_column_u64(settings, 2);
    objects->nodes = min_u64(sql_column_u64(settings, 3),
                             objects->store->columns[COLUMN_CLASS].count * CHUNK_VALUES);
    objects->reference_bytes = sql_column_u64(settings, 4) == 8 ? 8 : 4;
    objects->utf16 = sql_column_u64(settings, 5) ? UTF16_BIG : UTF16_LITTLE;
    objects->has_repeats = objects->nodes != objects->store->id_count + 1;
    objects->has_roots = sql_column_u64(settings, 6);
    objects->has_erased_values = sql_column_u64(settings, 7);
    return true;
}

struct objects *objects_new(sqlite3 *db, const struct knowledge *knowledge, struct error *err) {
    static char no_name[1];
    struct objects *objects = allocate(sizeof *objects, err);
    if (!objects)
        return NULL;
    objects->db = db;
    objects->nothing = (struct object_class){.name = no_name,
                                             .index = UINT32_MAX,
                                             .referent_slot = NO_SLOT,
                                             .has_fields = true,
                                             .has_roles = true};
    objects->knowledge = knowledge ? knowledge : knowledge_built_in(err);
    objects->store = objects->knowledge ? store_open(db, err) : NULL;
    objects_limit(objects, objects->cache_bytes, objects->cache_sharers);
    if (objects->store && read_settings(objects, err))
        return objects;
    objects_close(objects);
    return NULL;
}

bool objects_load(struct objects *objects) {
    if (!objects->is_loaded && !(objects->is_loaded = read_classes(objects)))
        free_classes(objects);
    return objects->is_loaded;
}

struct objects *objects_open(sqlite3 *db, const struct knowledge *knowledge, struct error *err) {
    struct objects *objects = objects_new(db, knowledge, err);
    if (!objects || objects_load(objects))
        return objects;
    error_forward(err, &objects->error);
    objects_close(objects);
    return NULL;
}

void objects_close(struct objects *objects) {
    if (!objects)
        return;
    free_classes(objects);
    while (objects->kept.count)
        free(objects->kept.items[--objects->kept.count]);
    VEC_FREE(objects->kept);
    map_free(&objects->application_roots);
    map_free(&objects->is_below);
    memos_trim(&objects->memos, 0);
    store_close(objects->store);
    free(objects);
}

void objects_limit(struct objects *objects, uint64_t bytes, unsigned sharers) {
    objects->cache_bytes = bytes;
    objects->cache_sharers = sharers;
    if (objects->store && sharers)
        store_limit(objects->store, bytes, sharers);
}

void objects_rest(struct objects *objects) {
    enum { LEAST_MEMO_BYTES = 16 << 20, MEMO_BYTES_PER_NODE = 2 };
    uint64_t room = max_u64(LEAST_MEMO_BYTES, MEMO_BYTES_PER_NODE * objects->nodes);
    memos_trim(&objects->memos,
               objects->cache_sharers ? min_u64(room, objects->cache_bytes) : room);
    store_rest(objects->store);
    objects->has_rested = true;
}
