/* The tables of stacks, started threads and profiles. */
#include "format/extension.h"
#include "format/names.h"
#include "import/tables.h"

#define UNKNOWN_CLASS "<unknown class>"
#define FULL_NAME " iif(?2 = ?3 AND ?2 GLOB '<*>', ?2, ?2 || '.' || ?3) "

enum { RECENT_BITS = 14 };

struct recent_method {
    const struct frame *frame; /* one that is in it */
    uint64_t id;
};

struct catalog_writer {
    sqlite3 *db;
    const struct catalog *catalog;
    uint64_t *class_ids; /* the value of class.id for each loaded class, or 0 */
    sqlite3_stmt *find_method, *method, *frame;
    struct recent_method *recent;
};

static struct sql_value class_id(const struct catalog_writer *writer,
                                 const struct loaded_class *loaded) {
    return sql_id(loaded ? writer->class_ids[loaded - writer->catalog->classes.items] : 0);
}

/* Our agent's ids are not the heap's, so a class that the dump has too is found by name. Its names
 * in angle brackets are no classes. Some profilers give every class the id 0. */
static uint64_t write_loaded_class(const struct catalog *catalog, const struct loaded_class *loaded,
                                   bool is_unloaded, sqlite3_stmt *find, sqlite3_stmt *insert,
                                   struct error *err) {
    AUTO_FREE char *name = catalog_class_name(catalog, loaded, err);
    if (name && name[0] == '<' && (catalog->is_ours || !loaded->id))
        return 0;
    if ((is_agent_id(loaded->id) || !loaded->id) && !is_unloaded &&
        SQL_FIND(find, err, sql_text(name)))
        return sql_column_u64(find, 0);
    uint64_t id = loaded->id ? loaded->id : ~((uint64_t)1 << 32 | loaded->serial);
    SQL_FIND(insert, err, sql_int(id), sql_text(name ? name : UNKNOWN_CLASS), sql_int(is_unloaded));
    return id;
}

static bool write_loaded_classes(const struct catalog_writer *writer, struct error *err) {
    const struct catalog *catalog = writer->catalog;
    AUTO_STMT sqlite3_stmt *find =
        sql_prepare(writer->db, "SELECT id FROM class WHERE name = ? AND _index IS NOT NULL", err);
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(
        writer->db, "INSERT OR IGNORE INTO class (id, name, unloaded) VALUES (?,?,?)", err);
    CLEANUP(map_free) struct map unloaded = {0};
    for (size_t i = 0; i < catalog->unloaded_classes.count; i++)
        map_put(&unloaded, catalog->unloaded_classes.items[i], 0, err);
    for (size_t i = 0; i < catalog->classes.count && !error_is_set(err); i++) {
        const struct loaded_class *loaded = &catalog->classes.items[i];
        bool is_unloaded = map_get(&unloaded, loaded->serial) != MAP_MISSING;
        writer->class_ids[i] = write_loaded_class(catalog, loaded, is_unloaded, find, insert, err);
    }
    return !error_is_set(err);
}

/* Returns the method's id, or 0 on failure. */
static uint64_t write_method(const struct catalog_writer *writer, const struct frame *frame,
                             const struct loaded_class *loaded, struct error *err) {
    AUTO_FREE char *class_name = catalog_class_name(writer->catalog, loaded, err);
    AUTO_FREE char *name = catalog_text(writer->catalog, frame->name_id, err);
    AUTO_FREE char *signature = catalog_text(writer->catalog, frame->signature_id, err);
    AUTO_FREE char *source = catalog_text(writer->catalog, frame->source_id, err);
    if (name && (!method_name_is_valid(name) ||
                 (frame->signature_id && !(signature && descriptor_is_valid(signature))))) {
        AUTO_FREE char *given = name;
        name = allocate_text(err, "<invalid method %s>", given);
    }
    bool has_source = source && source[0] != '<'; /* the agent writes "<Unknown Source>" */
    sqlite3_stmt *steps[] = {writer->find_method, writer->method}; /* find it, or else add it */
    for (sqlite3_stmt **step = steps; step < steps + COUNT_OF(steps); step++) {
        if (SQL_FIND(*step, err, class_id(writer, loaded),
                     sql_text(class_name ? class_name : UNKNOWN_CLASS),
                     sql_text(name ? name : "<unknown method>"),
                     sql_text(signature ? signature : ""), sql_text(has_source ? source : ""))) {
            uint64_t method_id = sql_column_u64(*step, 0);
            sqlite3_reset(*step);
            return method_id;
        }
    }
    return error_is_set(err) ? 0 : (uint64_t)sqlite3_last_insert_rowid(writer->db);
}

/* HotSpot writes each frame of each thread anew, so millions of frames share a few methods. */
static uint64_t method_of(const struct catalog_writer *writer, const struct frame *frame,
                          struct error *err) {
    uint64_t hash = hash_add(hash_add(frame->name_id, frame->signature_id), frame->class_serial);
    struct recent_method *recent = &writer->recent[hash >> (64 - RECENT_BITS)];
    const struct frame *known = recent->frame;
    if (!known || known->name_id != frame->name_id || known->signature_id != frame->signature_id ||
        known->source_id != frame->source_id || known->class_serial != frame->class_serial) {
        recent->frame = frame;
        recent->id = write_method(
            writer, frame, catalog_class_by_serial(writer->catalog, frame->class_serial), err);
    }
    return recent->id;
}

static bool write_frame(const struct catalog_writer *writer, const struct frame *frame,
                        uint64_t method_id, struct error *err) {
    return SQL_RUN(writer->frame, err, sql_int(frame->id), sql_int(method_id),
                   sql_int_if(frame->line > 0 && line_is_legal(frame->line), (uint64_t)frame->line),
                   sql_int(frame->line == LINE_NATIVE));
}

static bool write_frames(struct catalog_writer *writer, struct error *err) {
    sqlite3 *db = writer->db;
    const struct catalog *catalog = writer->catalog;
    AUTO_STMT sqlite3_stmt *find =
        sql_prepare(db,
                    "SELECT id FROM method WHERE full_name =" FULL_NAME
                    "AND signature = ?4 AND source_file = ?5 AND class_id = ?1",
                    err);
    AUTO_STMT sqlite3_stmt *method =
        sql_prepare(db, "INSERT INTO method VALUES (NULL," FULL_NAME ", ?1, ?2, ?3, ?4, ?5)", err);
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(db, "INSERT INTO frame VALUES (?,?,?,?)", err);
    AUTO_FREE struct recent_method *recent = allocate(sizeof *recent << RECENT_BITS, err);
    if (!recent)
        return false;
    writer->find_method = find;
    writer->method = method;
    writer->frame = insert;
    writer->recent = recent;
    for (size_t i = 0; i < catalog->frames.count; i++) {
        const struct frame *frame = &catalog->frames.items[i];
        if (map_get(&catalog->frame_by_id, frame->id) == i &&
            !write_frame(writer, frame, method_of(writer, frame, err), err))
            return false;
    }
    /* A frame that is used but never defined keeps its place in the stack. */
    CLEANUP(map_free) struct map undefined = {0};
    for (size_t i = 0; i < catalog->trace_frames.count; i++) {
        uint64_t id = catalog->trace_frames.items[i];
        if (map_get(&catalog->frame_by_id, id) == MAP_MISSING &&
            map_get(&undefined, id) == MAP_MISSING &&
            !(map_put(&undefined, id, 0, err) &&
              write_frame(writer, &(struct frame){.id = id},
                          write_method(writer, &(struct frame){0}, NULL, err), err)))
            return false;
    }
    return !error_is_set(err);
}

/* A profile is mostly these rows, and starting a statement costs more than a row does, so one
 * statement takes many. It ignores the rows that are NULL. */
#define FOUR_TIMES(text) text "," text "," text "," text
#define MANY_FRAMES_SQL                                                                            \
    "INSERT OR IGNORE INTO trace_frame VALUES " FOUR_TIMES(FOUR_TIMES(FOUR_TIMES("(?,?,?)")))

struct frame_rows {
    sqlite3_stmt *insert;
    int bound; /* of its parameters */
};

static void flush_frame_rows(struct frame_rows *rows, struct error *err) {
    while (rows->bound < sqlite3_bind_parameter_count(rows->insert))
        sqlite3_bind_null(rows->insert, ++rows->bound);
    if (!error_is_set(err))
        sql_next(rows->insert, err);
    sqlite3_reset(rows->insert);
    rows->bound = 0;
}

static void add_frame_rows(struct frame_rows *rows, const struct trace *trace,
                           const uint64_t *all_ids, struct error *err) {
    int room = sqlite3_bind_parameter_count(rows->insert);
    for (uint32_t depth = 0; depth < trace->depth; depth++) {
        sqlite3_bind_int64(rows->insert, ++rows->bound, trace->serial);
        sqlite3_bind_int64(rows->insert, ++rows->bound, depth);
        sqlite3_bind_int64(rows->insert, ++rows->bound,
                           (int64_t)all_ids[trace->first_frame + depth]);
        if (rows->bound == room)
            flush_frame_rows(rows, err);
    }
}

static bool write_traces(sqlite3 *db, const struct catalog *catalog, struct error *err) {
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(db, "INSERT INTO trace VALUES (?, ?)", err);
    AUTO_STMT sqlite3_stmt *many = sql_prepare(db, MANY_FRAMES_SQL, err);
    struct frame_rows rows = {many};
    for (size_t i = 0; i < catalog->traces.count && !error_is_set(err); i++) {
        const struct trace *trace = &catalog->traces.items[i];
        if (map_get(&catalog->trace_by_serial, trace->serial) == i &&
            SQL_RUN(insert, err, sql_int(trace->serial), sql_id(trace->thread)))
            add_frame_rows(&rows, trace, catalog->trace_frames.items, err);
    }
    flush_frame_rows(&rows, err);
    return !error_is_set(err);
}

static bool write_threads(sqlite3 *db, const struct catalog *catalog, struct error *err) {
    AUTO_STMT sqlite3_stmt *start = sql_prepare(
        db,
        "INSERT OR REPLACE INTO thread (serial, name, group_name, parent_group_name, object_id,"
        " trace_serial) VALUES (?, ?, nullif(?, ''), nullif(?, ''), ?, ?)",
        err);
    AUTO_STMT sqlite3_stmt *end =
        sql_prepare(db, "UPDATE thread SET ended = 1 WHERE serial = ?", err);
    for (size_t i = 0; i < catalog->threads.count; i++) {
        const struct started_thread *thread = &catalog->threads.items[i];
        AUTO_FREE char *name = catalog_text(catalog, thread->name_id, err);
        AUTO_FREE char *group = catalog_text(catalog, thread->group_id, err);
        AUTO_FREE char *parent = catalog_text(catalog, thread->parent_group_id, err);
        if (!SQL_RUN(start, err, sql_int(thread->serial), sql_text(name), sql_text(group),
                     sql_text(parent), sql_id(thread->object_id), sql_int(thread->trace)))
            return false;
    }
    for (size_t i = 0; i < catalog->ended_threads.count; i++)
        if (!SQL_RUN(end, err, sql_int(catalog->ended_threads.items[i])))
            return false;
    return !error_is_set(err);
}

static bool write_samples(sqlite3 *db, const struct catalog *catalog, struct error *err) {
    AUTO_STMT sqlite3_stmt *add = sql_prepare(
        db,
        "INSERT INTO sample VALUES (?1, ?2) ON CONFLICT (trace_serial) DO UPDATE SET samples = samples + ?2",
        err);
    for (size_t i = 0; i < catalog->samples.count; i++) {
        struct sample sample = catalog->samples.items[i];
        if (sample.count && !SQL_RUN(add, err, sql_int(sample.trace), sql_int(sample.count)))
            return false;
    }
    return !error_is_set(err);
}

/* The agent leaves some array classes undefined, but a site says what kind of array it is. */
static char *site_class_name(const struct catalog *catalog, const struct loaded_class *loaded,
                             uint8_t element_type, struct error *err) {
    char *name = catalog_class_name(catalog, loaded, err);
    if (name)
        return name;
    return allocate_text(err, "%s%s",
                         type_width(element_type, 0) ? type_name(element_type) : UNKNOWN_CLASS,
                         element_type ? "[]" : "");
}

#define SITE_COUNTS(site)                                                                          \
    sql_int((site)->live_bytes), sql_int((site)->live_objects), sql_int((site)->allocated_bytes),  \
        sql_int((site)->allocated_objects)

static bool write_sites(const struct catalog_writer *writer, struct error *err) {
    sqlite3 *db = writer->db;
    const struct catalog *catalog = writer->catalog;
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(db, "INSERT INTO site VALUES (?,?,?,?,?,?,?)", err);
    AUTO_STMT sqlite3_stmt *total = sql_prepare(db, "INSERT INTO site_total VALUES (?,?,?,?)", err);
    for (size_t i = 0; i < catalog->sites.count; i++) {
        const struct site *site = &catalog->sites.items[i];
        const struct loaded_class *loaded = catalog_class_by_serial(catalog, site->class_serial);
        AUTO_FREE char *name = site_class_name(catalog, loaded, site->element_type, err);
        if (!SQL_RUN(insert, err, class_id(writer, loaded), sql_text(name), sql_int(site->trace),
                     SITE_COUNTS(site)))
            return false;
    }
    return catalog->has_sites ? SQL_RUN(total, err, SITE_COUNTS(&catalog->site_totals))
                              : !error_is_set(err);
}

bool write_catalog(sqlite3 *db, const struct catalog *catalog, struct error *err) {
    AUTO_BIG uint64_t *class_ids = NULL;
    if (!BIG_NEW(class_ids, catalog->classes.count, err))
        return false;
    struct catalog_writer writer = {db, catalog, class_ids};
    return write_loaded_classes(&writer, err) && write_frames(&writer, err) &&
           write_traces(db, catalog, err) && write_threads(db, catalog, err) &&
           write_samples(db, catalog, err) && write_sites(&writer, err) &&
           write_extensions(db, catalog, err) && write_timeline(db, catalog, err);
}
