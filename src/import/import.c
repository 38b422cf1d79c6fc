#include "import/import.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/os.h"
#include "format/names.h"
#include "heap/census.h"
#include "import/analyse.h"
#include "import/copied.h"
#include "import/tables.h"
#include "parse/mapping/mapping.h"
#include "store/database.h"
#include "store/flusher.h"
#include "store/labels.h"

struct import {
    const char *dump;
    const struct import_options *options;
    struct layout layout;
    struct size_options sizes;
    char *identity;
    struct input *input;
    struct mapping *mapping;
    struct scan scan;
    struct chunk_writer *writer; /* which stores the input; NULL for a quick import */
};

char *import_options_text(const struct import_options *options, struct error *err) {
    char snapshot[32] = "";
    if (options->snapshot)
        snprintf(snapshot, sizeof snapshot, " --snapshot=%u", options->snapshot);
    AUTO_FREE char *flags = allocate_text(
        err, "%s%s%s%s%s%s%s%s", options->like_mat ? " --like-mat" : "", snapshot,
        options->layout ? " --layout=" : "", options->layout ? options->layout : "",
        options->member ? " --member=" : "", options->member ? options->member : "",
        options->mapping ? " --mapping=" : "", options->mapping ? options->mapping : "");
    const char *text = flags && flags[0] ? flags + 1 : "";
    return flags ? text_from_utf8((const uint8_t *)text, strlen(text), err) : NULL;
}

static char *file_identity(const char *dump, struct error *err) {
    struct stat status;
    if (strcmp(dump, "-") == 0 || stat(dump, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    AUTO_FREE char *path = realpath(dump, NULL);
    return path ? allocate_text(err, "%" PRId64 " %" PRId64 " %s", (int64_t)status.st_size,
                                os_modified_ns(&status), path)
                : NULL;
}

/* NULL for a pipe, which is never the same twice. */
static char *identity_of(const char *dump, const struct import_options *options,
                         struct error *err) {
    AUTO_FREE char *own = file_identity(dump, err);
    AUTO_FREE char *mapping = options->mapping ? file_identity(options->mapping, err) : NULL;
    return own && (mapping || !options->mapping)
               ? allocate_text(err, "%s%s", own, mapping ? mapping : "")
               : NULL;
}

bool import_is_current(const char *dump, const struct import_options *options, const char *path) {
    struct error err = {0};
    AUTO_FREE char *identity = identity_of(dump, options, &err);
    AUTO_FREE char *flags = import_options_text(options, &err);
    AUTO_DB sqlite3 *db = identity && database_is_ours(path) ? database_open(path, &err) : NULL;
    if (!db)
        return false;
    /* A mapping's bytes are not stored, so it must be the very same file. */
    AUTO_FREE char *mapping = options->mapping ? file_identity(options->mapping, &err) : NULL;
    AUTO_STMT sqlite3_stmt *match = sql_prepare(
        db, "SELECT _identity = ? FROM source WHERE options = ? AND instr(_identity, ?)", &err);
    return SQL_FIND(match, &err, sql_blob(identity, strlen(identity)), sql_text(flags),
                    sql_blob(mapping ? mapping : " ", mapping ? strlen(mapping) : 1)) &&
           (sqlite3_column_int(match, 0) || is_copy_of_imported(dump, options, db, path));
}

/* The findings come last, since every stage adds to them. */
static bool write_file_tables(sqlite3 *db, const struct import *import, struct error *err) {
    const struct scan *scan = &import->scan;
    enum finding_kind error = findings_first_error(&scan->findings);
    if (import->options->strict && error != FINDING_LIMIT)
        return error_set(err, ERROR_DAMAGED,
                         "%s; --strict refuses it, and hprof-validate lists all that is wrong",
                         error_is_set(&scan->damage) ? scan->damage.message
                                                     : scan->findings.of[error].detail);
    AUTO_FREE char *flags = import_options_text(import->options, err);
    return flags &&
           write_source(db, scan, (struct source_facts){import->dump, flags, import->identity},
                        err) &&
           (!import->options->labels || labels_write(db, import->options->labels, err)) &&
           check_extensions(&scan->catalog, err) && write_findings(db, scan, err);
}

/* Comes before any file is made, so that a wrong input leaves no trace. */
static bool open_import(struct import *import, struct error *err) {
    const struct import_options *options = import->options;
    if (options->layout && options->like_mat)
        return error_set(err, ERROR_INPUT, "--like-mat has its own sizes, so it takes no --layout");
    if (options->layout && !layout_parse(options->layout, &import->layout, err))
        return false;
    import->sizes =
        (struct size_options){options->like_mat, options->layout ? &import->layout : NULL};
    import->identity = identity_of(import->dump, options, err);
    if (options->mapping && !(import->mapping = mapping_read(options->mapping, err)))
        return false;
    import->input = input_open(import->dump, options->member, options->progress, err);
    return !error_is_set(err);
}

static void close_import(struct import *import) {
    progress_clear(import->options->progress);
    input_close(import->input);
    mapping_free(import->mapping);
    catalog_free(&import->scan.catalog);
    free(import->identity);
}

static bool apply_mapping(struct import *import, struct classes *classes, struct error *err) {
    struct catalog *catalog = &import->scan.catalog;
    if (!mapping_apply(import->mapping, catalog, err))
        return error_set(
            err, ERROR_INPUT,
            "none of its classes is in the mapping %s, which must be of the same build",
            import->options->mapping);
    for (size_t i = 0; i < classes->all.count; i++) {
        const struct heap_class *cls = &classes->all.items[i];
        struct field *fields =
            classes->members.items + cls->first_member + cls->record.constant_count;
        for (uint32_t f = 0; f < cls->record.static_count + cls->record.field_count; f++)
            fields[f].name_id = mapping_field(import->mapping, catalog, cls->record.id,
                                              fields[f].name_id, fields[f].type, err);
    }
    return !error_is_set(err);
}

static bool tap_input(void *context, const uint8_t *bytes, size_t count, struct error *err) {
    const struct import *import = context;
    return not_cancelled(import->options->cancelled, err) &&
           (!import->writer || chunk_writer_input(import->writer, bytes, count, err));
}

static bool scan(struct import *import, const struct heap_visitor *visitor, void *self,
                 struct classes *classes, struct error *err) {
    struct scan_request request = {visitor, self, import->options->snapshot};
    reader_tap(input_reader(import->input), tap_input, import);
    if (!scan_input(import->input, &request, &import->scan, err))
        return false;
    if (classes->states_sizes && (import->sizes.layout || import->sizes.like_mat))
        return error_set(err, ERROR_INPUT,
                         "a text file states its sizes, so it takes no --layout or --like-mat");
    return !import->mapping || apply_mapping(import, classes, err);
}

static bool fill_quickly(sqlite3 *db, struct import *import, struct error *err) {
    CLEANUP(census_free) struct census census = {.scan = &import->scan};
    import->scan.catalog.omits_stacks = true;
    if (!scan(import, &census_visitor, &census, &census.classes, err) ||
        !write_file_tables(db, import, err))
        return false;
    return !import->scan.snapshot || (census_finish(&census, &import->sizes, err) &&
                                      write_classes(db, &census.classes, false, err) &&
                                      write_heap_row(db, &import->scan, &census.sizing, err));
}

static bool write_tables(sqlite3 *db, const struct import *import, const struct heap *heap,
                         const struct outline *outline, struct error *err) {
    const struct scan *scan = &import->scan;
    stages_next(import->options->stages, "tables");
    progress_phase(heap->progress, "Writing the tables", PROGRESS_OBJECTS, 0);
    if (!write_file_tables(db, import, err))
        return false;
    if (!scan->snapshot)
        return write_catalog(db, &scan->catalog, err);
    return write_classes(db, &heap->classes, !scan_lost_roots(scan), err) &&
           write_heap_row(db, scan, &heap->sizing, err) && write_catalog(db, &scan->catalog, err) &&
           write_graph_tables(db, heap, outline, err);
}

/* A local names its frame by depth, and a mapping adds and removes frames. */
static bool move_locals(const struct mapping *mapping, struct heap *heap, struct error *err) {
    CLEANUP(map_free) struct map trace_by_thread = {0};
    struct root_record *roots = heap->roots.items;
    for (size_t i = 0; i < heap->roots.count; i++)
        if (roots[i].trace && !map_put(&trace_by_thread, roots[i].thread, roots[i].trace, err))
            return false;
    for (size_t i = 0; i < heap->roots.count; i++)
        if (roots[i].frame >= 0)
            roots[i].frame = (int32_t)mapping_depth(
                mapping, map_get(&trace_by_thread, roots[i].thread), (uint32_t)roots[i].frame);
    return true;
}

static bool fill_with(sqlite3 *db, struct import *import, struct pool *pool,
                      struct chunk_writer *writer, struct error *err) {
    CLEANUP(outline_free) struct outline outline = {0};
    CLEANUP(heap_free)
    struct heap heap = {.scan = &import->scan,
                        .options = import->sizes,
                        .streams = analysis_streams(writer),
                        .pool = pool,
                        .progress = import->options->progress};
    import->writer = writer;
    if (!scan(import, &heap_visitor, &heap, &heap.classes, err) ||
        (import->mapping && !move_locals(import->mapping, &heap, err)))
        return false;
    chunk_writer_close(writer, COLUMN_INPUT);
    return (!import->scan.snapshot ||
            analyse_heap(&heap, writer, import->options, &outline, err)) &&
           chunk_writer_wait(writer, err) && write_tables(db, import, &heap, &outline, err);
}

/* Not /tmp, which is often in memory itself. */
char *import_temp_folder(const struct import_options *options, const char *path,
                         struct error *err) {
    const char *slash = path ? strrchr(path, '/') : NULL, *setting = getenv("TMPDIR");
    if (options->temp_dir || !path)
        return allocate_text(err, "%s",
                             options->temp_dir       ? options->temp_dir
                             : setting && setting[0] ? setting
                                                     : "/var/tmp");
    return slash ? allocate_text(err, "%.*s", (int)(slash - path + 1), path)
                 : allocate_text(err, ".");
}

uint64_t import_memory_limit(const struct import_options *options) {
    return options->memory_limit ? options->memory_limit
                                 : max_u64(os_available_memory() / 4 * 3, LEAST_MEMORY_BYTES);
}

/* `path` is that of the database's file, or NULL. */
static bool fill(sqlite3 *db, const char *path, struct import *import, struct error *err) {
    enum { SMALL_THINGS_BYTES = 28 << 20, JOB_BYTES = 12 << 20 };
    uint64_t limit = import_memory_limit(import->options);
    uint64_t jobs = (uint64_t)(import->options->jobs ? import->options->jobs : os_cpu_count());
    jobs = min_u64(jobs, max_u64(limit / 4 / JOB_BYTES, 1));
    AUTO_FREE char *folder = import_temp_folder(import->options, path, err);
    if (!folder)
        return false;
    big_begin_limit(limit - min_u64(limit, SMALL_THINGS_BYTES + jobs * JOB_BYTES), folder);
    const struct import_options *options = import->options;
    stages_next(options->stages, "read");
    struct pool *pool = pool_new((int)jobs, options->stages, err);
    struct chunk_writer *writer = pool ? chunk_writer_new(db, pool, options->stages, err) : NULL;
    bool ok = writer && fill_with(db, import, pool, writer, err);
    chunk_writer_free(writer);
    pool_free(pool);
    stages_next(options->stages, "problems");
    ok = ok && (!options->add_results || options->add_results(db, options, err)) &&
         not_cancelled(options->cancelled, err);
    big_end_limit();
    stages_next(options->stages, "finish");
    return ok;
}

bool import_to_draft(const char *dump, const struct import_options *options, const char *path,
                     struct draft *draft, struct error *err) {
    CLEANUP(close_import) struct import import = {.dump = dump, .options = options};
    AUTO_DB sqlite3 *db = open_import(&import, err) && draft_create(draft, path, err)
                              ? database_create(draft->path, err)
                              : NULL;
    struct flusher *flusher = db ? flusher_start(draft->fd) : NULL;
    bool ok = db && fill(db, draft->path, &import, err) && database_complete(db, err);
    return flusher_stop(flusher, err) && ok;
}

sqlite3 *import_temporary(const char *dump, const struct import_options *options,
                          struct error *err) {
    CLEANUP(close_import) struct import import = {.dump = dump, .options = options};
    sqlite3 *db = open_import(&import, err) ? database_create(NULL, err) : NULL;
    if (db && (options->is_quick ? fill_quickly(db, &import, err) : fill(db, NULL, &import, err)) &&
        database_complete(db, err))
        return db;
    sqlite3_close(db);
    return NULL;
}
