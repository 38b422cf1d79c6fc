#include "import/copied.h"

#include <string.h>
#include <sys/stat.h>

#include "parse/input/input.h"
#include "store/store.h"

/* Reports name the file that was imported, so an equal dump under another name gets its own
 * database, unless this one lies beside it and is named for it. */
static bool may_be_copy(const char *dump, sqlite3 *db, const char *path, struct error *err) {
    struct stat file, ours, beside;
    AUTO_FREE char *usual = allocate_text(err, "%s.db", dump);
    if (!usual || stat(dump, &file) != 0 || stat(path, &ours) != 0)
        return false;
    bool is_beside =
        stat(usual, &beside) == 0 && beside.st_dev == ours.st_dev && beside.st_ino == ours.st_ino;
    AUTO_STMT sqlite3_stmt *match =
        sql_prepare(db,
                    "SELECT 1 FROM source WHERE (? OR file = ?) AND file_bytes = ?"
                    " AND 'container-damaged' NOT IN (SELECT code FROM finding)",
                    err);
    return SQL_FIND(match, err, sql_int(is_beside), sql_text(dump),
                    sql_int((uint64_t)file.st_size));
}

static bool has_stored_bytes(struct reader *reader, struct store *store,
                             const struct import_options *options, struct error *err) {
    uint8_t stored[1 << 16];
    while (reader_need(reader, 1) && not_cancelled(options->cancelled, err)) {
        size_t count = min_u64(reader_available(reader), sizeof stored);
        if (store_read_input(store, reader_offset(reader), stored, count, err) != count ||
            memcmp(stored, reader->pos, count) != 0)
            return false;
        reader->pos += count;
    }
    return !error_is_set(err) && reader_offset(reader) == store->dump_bytes;
}

bool is_copy_of_imported(const char *dump, const struct import_options *options, sqlite3 *db,
                         const char *path) {
    struct error err = {0};
    struct input_facts facts = {0};
    AUTO_STORE struct store *store =
        may_be_copy(dump, db, path, &err) ? store_open(db, &err) : NULL;
    struct input *input = store ? input_open(dump, options->member, options->progress, &err) : NULL;
    bool is_same = input && has_stored_bytes(input_reader(input), store, options, &err) &&
                   input_finish(input, &facts, &err) && !error_is_set(&facts.damage);
    input_close(input);
    progress_clear(options->progress);
    return is_same;
}
