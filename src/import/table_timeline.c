/* The tables `recording`, `activity` and `moment`. A sampled stack with native frames also becomes
 * a trace of its own, so that whatever reads traces can show them. */
#include "format/frame_kind.h"
#include "format/names.h"
#include "import/tables.h"
#include "import/timeline_rows.h"
#include "parse/mapping/mapping.h"

enum { FIRST_NATIVE_TRACE = 400000000 };
/* A short row may name a deep trace. This is well above what an agent's file has for each byte. */
enum { FRAMES_FOR_A_BYTE = 32, LEAST_FRAMES = 1 << 21 };

struct timeline_writer {
    sqlite3 *db;
    const struct catalog *catalog;
    struct timeline_rows rows;
    int64_t lowest_frame_id, highest_serial; /* that the file has */
    struct interner native_traces; /* by the plain trace and the places of native frames */
    uint64_t frames_left;
    double undetailed_samples; /* for want of those */
    sqlite3_stmt *trace, *trace_frame;

    /* The stack in hand. */
    u64_vec ids, key;
    byte_vec letters;
    struct error *err;
};

static void timeline_writer_free(struct timeline_writer *writer) {
    timeline_rows_free(&writer->rows);
    interner_free(&writer->native_traces);
    sqlite3_finalize(writer->trace);
    sqlite3_finalize(writer->trace_frame);
    VEC_FREE(writer->ids);
    VEC_FREE(writer->key);
    VEC_FREE(writer->letters);
}

static const char *text_of(const struct timeline_writer *writer, uint32_t number) {
    return interner_key(&writer->rows.texts, number);
}

static uint64_t native_frame_id(const struct timeline_writer *writer, size_t place) {
    return (uint64_t)writer->lowest_frame_id - 1 - place;
}

/* A function goes by its symbol alone, and its library stands in for a class and a source file. */
static bool write_natives(struct timeline_writer *writer) {
    struct error *err = writer->err;
    AUTO_STMT sqlite3_stmt *method =
        sql_prepare(writer->db,
                    "INSERT INTO method VALUES (NULL, iif(?2 = '', '[' || ?1 || ']', ?2), NULL,"
                    " '<' || ?1 || '>', ?2, '', ?1)",
                    err);
    AUTO_STMT sqlite3_stmt *frame =
        sql_prepare(writer->db, "INSERT OR IGNORE INTO frame VALUES (?, ?, NULL, 0)", err);
    for (size_t i = 0; i < writer->rows.natives.count; i++) {
        const struct native_row *native = &writer->rows.natives.items[i];
        const char *library = text_of(writer, native->library);
        if (!SQL_RUN(method, err, sql_text(library[0] ? library : "JVM stub"),
                     sql_text(text_of(writer, native->symbol))) ||
            !SQL_RUN(frame, err, sql_int(native_frame_id(writer, i)),
                     sql_int((uint64_t)sqlite3_last_insert_rowid(writer->db))))
            return false;
    }
    return !error_is_set(err);
}

static void add_frame(struct timeline_writer *writer, uint64_t id, char letter) {
    (void)(VEC_PUSH(writer->ids, writer->err, id) &&
           VEC_PUSH(writer->letters, writer->err, (uint8_t)letter));
}

/* How far the plain trace has been taken: in the file's frames, and in those after a mapping. */
struct trace_place {
    uint32_t given, mapped;
};

/* A mapping may make several frames of one, of which the inner ones were inlined; or none. */
static void add_java_frames(struct timeline_writer *writer, const struct trace *trace,
                            struct trace_place *place, char letter, uint64_t count) {
    const struct catalog *catalog = writer->catalog;
    for (; count && place->mapped < trace->depth; count--) {
        place->given++;
        uint64_t end = catalog->mapping
                           ? mapping_depth(catalog->mapping, trace->serial, place->given)
                           : place->given;
        for (end = min_u64(end, trace->depth); place->mapped < end; place->mapped++)
            add_frame(writer, catalog->trace_frames.items[trace->first_frame + place->mapped],
                      (char)(place->mapped + 1 < end && letter != FRAME_LETTERS[FRAME_UNKNOWN]
                                 ? FRAME_LETTERS[FRAME_INLINED]
                                 : letter));
    }
}

static void spell_stack(struct timeline_writer *writer, const struct trace *trace,
                        const char *frames) {
    struct trace_place place = {0};
    char letter;
    writer->ids.count = writer->letters.count = writer->key.count = 0;
    (void)VEC_PUSH(writer->key, writer->err, trace->serial);
    for (uint64_t number; take_frames(&frames, &letter, &number);) {
        if (letter != EXTRA_FRAME_LETTER) {
            add_java_frames(writer, trace, &place, letter, number);
            continue;
        }
        uint32_t native = map_get(&writer->rows.native_by_id, number);
        (void)VEC_PUSH(writer->key, writer->err, (uint64_t)place.mapped << 32 | native);
        add_frame(writer, native_frame_id(writer, native), letter);
    }
    add_java_frames(writer, trace, &place, FRAME_LETTERS[FRAME_UNKNOWN], UINT32_MAX);
    (void)VEC_PUSH(writer->letters, writer->err, 0);
}

/* The serial of the stack in hand. */
static uint64_t write_native_trace(struct timeline_writer *writer, const struct trace *plain) {
    if (writer->key.count < 2)
        return plain->serial;
    size_t known = writer->native_traces.keys.count;
    uint64_t serial = (uint64_t)writer->highest_serial + 1 +
                      interner_add(&writer->native_traces, writer->key.items,
                                   writer->key.count * sizeof(uint64_t), writer->err);
    if (writer->native_traces.keys.count == known)
        return serial;
    SQL_FIND(writer->trace, writer->err, sql_int(serial), sql_id(plain->thread));
    for (size_t depth = 0; depth < writer->ids.count; depth++)
        SQL_FIND(writer->trace_frame, writer->err, sql_int(serial), sql_int(depth),
                 sql_int(writer->ids.items[depth]));
    return serial;
}

/* Sets the serial of the sample's whole stack, and gives the letters of its frames, or NULL. */
static const char *write_stack(struct timeline_writer *writer, const struct activity_row *activity,
                               uint64_t *serial) {
    const struct catalog *catalog = writer->catalog;
    uint32_t index = map_get(&catalog->trace_by_serial, activity->trace);
    const char *frames = text_of(writer, activity->text);
    *serial = activity->trace;
    if (!frames[0] || index == MAP_MISSING)
        return NULL;
    const struct trace *trace = &catalog->traces.items[index];
    if (trace->depth > writer->frames_left) {
        writer->undetailed_samples += (double)activity->count;
        return NULL;
    }
    writer->frames_left -= strchr(frames, EXTRA_FRAME_LETTER) ? trace->depth : trace->depth / 16;
    spell_stack(writer, trace, frames);
    *serial = write_native_trace(writer, trace);
    return (const char *)writer->letters.items;
}

static char *class_in_source(const struct timeline_writer *writer, const char *name) {
    AUTO_FREE char *source = class_name_to_source(name, writer->err);
    char *mapped = mapping_class(writer->catalog->mapping, source, writer->err);
    return mapped || !source ? mapped : allocate_text(writer->err, "%s", source);
}

static void write_activity(struct timeline_writer *writer, sqlite3_stmt *insert, size_t place) {
    const struct activity_row *activity = &writer->rows.activities.items[place];
    const char *kind = activity->kind, *text = text_of(writer, activity->text);
    bool is_sample = strcmp(kind, "sample") == 0, is_state = strcmp(kind, "state") == 0,
         is_pause = strcmp(kind, "pause") == 0;
    uint64_t whole_stack = 0;
    const char *letters = is_sample ? write_stack(writer, activity, &whole_stack) : NULL;
    AUTO_FREE char *cls = is_sample || is_state || is_pause ? NULL : class_in_source(writer, text);
    SQL_FIND(insert, writer->err, sql_int(place), sql_text(kind),
             sql_int_if(!is_pause, activity->trace), sql_text(cls),
             sql_text(is_state ? text : NULL), sql_int_if(is_state, activity->is_event_thread),
             sql_int_if(is_sample, whole_stack), sql_text(letters),
             sql_int((uint64_t)activity->count), sql_int((uint64_t)activity->amount));
}

static bool write_activities(struct timeline_writer *writer) {
    sqlite3 *db = writer->db;
    struct error *err = writer->err;
    writer->trace = sql_prepare(db, "INSERT INTO trace VALUES (?, ?)", err);
    writer->trace_frame = sql_prepare(db, "INSERT INTO trace_frame VALUES (?, ?, ?)", err);
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(db, "INSERT INTO activity VALUES (?,?,?,?,?,?,?,?,?,?)", err);
    for (size_t i = 0; i < writer->rows.activities.count && !error_is_set(err); i++)
        if (writer->rows.activities.items[i].kind)
            write_activity(writer, insert, i);
    AUTO_STMT sqlite3_stmt *note =
        sql_prepare(db,
                    "INSERT INTO property SELECT 'undetailed_samples', CAST(?1 AS INTEGER) WHERE ?1"
                    " ON CONFLICT (name) DO UPDATE SET value = value + excluded.value",
                    err);
    return SQL_RUN(note, err, sql_real(writer->undetailed_samples));
}

/* A file that was appended to has finer steps at its start. All get the longest. */
static bool write_moments(struct timeline_writer *writer) {
    const struct timeline_rows *rows = &writer->rows;
    struct error *err = writer->err;
    AUTO_STMT sqlite3_stmt *add = sql_prepare(
        writer->db,
        "INSERT INTO moment VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (time_ms, activity_id) DO UPDATE SET count = count + ?3, amount = amount + ?4",
        err);
    for (size_t i = 0; i < rows->moments.count && !error_is_set(err); i++) {
        const struct moment_row *moment = &rows->moments.items[i];
        SQL_FIND(add, err, sql_int(moment->time_ms - moment->time_ms % rows->step_ms),
                 sql_int(moment->activity), sql_int((uint64_t)moment->count),
                 sql_int((uint64_t)moment->amount));
    }
    AUTO_STMT sqlite3_stmt *recording =
        sql_prepare(writer->db,
                    "INSERT INTO recording VALUES (?1, ?2, ?3 / ?2 * ?2, max(?4, ?3 + 1,"
                    "  coalesce((SELECT max(time_ms) + 1 FROM moment), 0),"
                    "  coalesce((SELECT min(max(time_ms) - ?1, 1 << 42) FROM system_reading), 0)))",
                    err);
    return SQL_RUN(recording, err, sql_int(rows->started_ms), sql_int(rows->step_ms),
                   sql_int(rows->from_ms), sql_int(rows->until_ms)) &&
           sql_exec(writer->db, "DELETE FROM moment WHERE count = 0 AND amount = 0", err);
}

bool write_timeline(sqlite3 *db, const struct catalog *catalog, struct error *err) {
    CLEANUP(timeline_writer_free) struct timeline_writer writer = {db, catalog, .err = err};
    writer.frames_left = LEAST_FRAMES + FRAMES_FOR_A_BYTE * catalog->extension_lines.count;
    if (!timeline_rows_read(&writer.rows, catalog, err) || !writer.rows.step_ms)
        return !error_is_set(err);
    sql_read_int(db, "SELECT min(min(id), 0) FROM frame", &writer.lowest_frame_id, err);
    sql_read_int(db, "SELECT max(serial) FROM trace", &writer.highest_serial, err);
    writer.highest_serial =
        (int64_t)max_u64((uint64_t)writer.highest_serial, FIRST_NATIVE_TRACE - 1);
    return write_natives(&writer) && write_activities(&writer) && write_moments(&writer);
}
