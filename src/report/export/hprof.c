/* The input again, from the bytes that the database keeps: as it was, or redacted. */
#include "base/os.h"
#include "base/pool.h"
#include "report/export/export.h"
#include "report/export/keep.h"

enum { BLOCK_BYTES = 2 << 20, WRITEBACK_BYTES = 16 << 20 };

struct block {
    FILE *out;
    const uint8_t *bytes;
    uint64_t offset;
    size_t count;
};

static bool write_block(void *arg, struct error *err) {
    const struct block *block = arg;
    if (fwrite(block->bytes, block->count, 1, block->out) != 1)
        return error_errno(err, "cannot write the dump");
    if (block->offset % WRITEBACK_BYTES == 0)
        os_write_behind(fileno(block->out));
    return true;
}

/* Writing takes as long as unpacking, so one block is written while the next is unpacked. */
static bool copy_input(struct store *store, const atomic_bool *cancelled, FILE *out,
                       struct error *err) {
    AUTO_FREE uint8_t *buffers = allocate(2 * (size_t)BLOCK_BYTES, err);
    struct pool *pool = buffers ? pool_new(2, NULL, err) : NULL;
    if (!pool)
        return false;
    struct task_group writing = {0};
    struct block block;
    for (uint64_t offset = 0; offset < store->dump_bytes; offset += BLOCK_BYTES) {
        uint8_t *bytes = buffers + offset / BLOCK_BYTES % 2 * BLOCK_BYTES;
        size_t count = store_read_input(store, offset, bytes, BLOCK_BYTES, err);
        if (!pool_wait(pool, &writing, err) || !count || !not_cancelled(cancelled, err))
            break;
        block = (struct block){out, bytes, offset, count};
        pool_submit(pool, &writing, write_block, &block);
    }
    pool_wait(pool, &writing, err);
    pool_free(pool);
    return !error_is_set(err);
}

struct stored_input {
    sqlite3 *db;
    const atomic_bool *cancelled;
    struct store *store;
    uint64_t offset;
};

static size_t read_stored(void *source, uint8_t *into, size_t room, struct error *err) {
    struct stored_input *stored = source;
    if (!not_cancelled(stored->cancelled, err))
        return 0;
    size_t count = store_read_input(stored->store, stored->offset, into, room, err);
    stored->offset += count;
    return count;
}

/* Each pass has a store of its own, since one that is asked twice for a chunk keeps more of them.
 */
static bool scan_stored(void *source, const struct scan_request *request, struct scan *scan,
                        struct error *err) {
    struct stored_input stored = *(struct stored_input *)source;
    AUTO_STORE struct store *store = stored.store = store_open(stored.db, err);
    struct input *input = store ? input_open_source(read_stored, &stored, err) : NULL;
    bool ok = input && scan_input(input, request, scan, err);
    input_close(input);
    return ok;
}

static bool check_redactable(sqlite3 *db, struct error *err) {
    AUTO_STMT sqlite3_stmt *source = sql_prepare(
        db, "SELECT format != 'binary', version IS NULL, version = '1.0' FROM source", err);
    if (!source || !sql_next(source, err))
        return error_set(err, ERROR_INPUT, "the database is damaged: it names no source");
    if (sql_column_u64(source, 0))
        return error_set(err, ERROR_INPUT, "--redact takes only binary hprof, and this is not");
    if (sql_column_u64(source, 1))
        return error_set(err, ERROR_INPUT, "it holds nothing to redact");
    return !sql_column_u64(source, 2) ||
           error_set(err, ERROR_INPUT,
                     "--redact does not take hprof 1.0; convert it with hprof-validate --repair");
}

static bool redact(sqlite3 *db, const struct export_request *request, FILE *out,
                   struct error *err) {
    CLEANUP(kept_free) struct kept kept = {0};
    int64_t earlier = 0;
    return check_redactable(db, err) &&
           keep_choose(db, request->kept_fields, request->cancelled, &kept, err) &&
           sql_read_int(db, "SELECT snapshot FROM heap, source WHERE snapshot < snapshots",
                        &earlier, err) &&
           redact_write(scan_stored, &(struct stored_input){db, request->cancelled},
                        (uint32_t)earlier, &kept, out, err);
}

bool export_hprof(sqlite3 *db, const struct export_request *request, FILE *out, struct error *err) {
    if (request->redacts)
        return redact(db, request, out, err);
    AUTO_STORE struct store *store = store_open(db, err);
    return store && copy_input(store, request->cancelled, out, err);
}
