#include "store/pages.h"

#include <pthread.h>
#include <string.h>

#include "base/bytes.h"
#include "store/borrowed_file.h"

#define VFS_NAME "hprof-checked"

/* A page ends in its sum. Before that, the first has a copy of the header's count of changes. */
enum { RESERVED_BYTES = 8, SUM_BYTES = 4, SMALLEST_PAGE = 512 };
/* From SQLite's file format. */
enum { PAGE_SIZE_AT = 16, RESERVED_AT = 20, CHANGES_AT = 24, FILE_HEADER_BYTES = 100 };
enum { INDEX_BRANCH = 2, TABLE_BRANCH = 5, INDEX_LEAF = 10, TABLE_LEAF = 13 };
enum { CELL_COUNT_AT = 3, LEAF_HEADER_BYTES = 8, BRANCH_HEADER_BYTES = 12 };
enum { CONTROL_SUMS = 0x48505246, CONTROL_HAS_SUMS }; /* our own file controls */

/* SQLite's own file follows this in memory. */
struct checked_file {
    sqlite3_file base;
    int page_bytes;
    bool writes_sums;
    bool has_sums; /* and no other client has written to the file since */
};

static sqlite3_vfs *plain_vfs, checked_vfs;

static sqlite3_file *inner(sqlite3_file *file) {
    return (sqlite3_file *)((struct checked_file *)file + 1);
}

/* Four lanes, so that the multiplications overlap. The place counts, since a page may be misplaced.
 */
static uint32_t sum_of(const uint8_t *page, int size, int64_t offset) {
    uint64_t lanes[4] = {1, 2, 3, 4}, sum = (uint64_t)offset;
    for (int at = 0; at < size - RESERVED_BYTES;) {
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT_OF(lanes); i++, at += 8) {
            uint64_t word;
            memcpy(&word, page + at, sizeof word);
            word = (lanes[i] ^ word) * 0x9E3779B97F4A7C15U;
            lanes[i] = at < size - RESERVED_BYTES ? word ^ word >> 32 : lanes[i];
        }
    }
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        sum = (sum ^ sum >> 32 ^ lanes[i]) * 0x9E3779B97F4A7C15U;
    return (uint32_t)(sum >> 32);
}

/* What can be told without a sum: a row starts with its length, or in a branch with the number of a
 * page, and neither is ever 0. */
static bool has_blank_row(const uint8_t *page, int size, int64_t offset) {
    int start = offset ? 0 : FILE_HEADER_BYTES;
    bool is_branch = page[start] == INDEX_BRANCH || page[start] == TABLE_BRANCH;
    if (!is_branch && page[start] != INDEX_LEAF && page[start] != TABLE_LEAF)
        return false;
    int first = start + (is_branch ? BRANCH_HEADER_BYTES : LEAF_HEADER_BYTES),
        end = first + 2 * load_u16(page + start + CELL_COUNT_AT);
    for (int at = first; at < end && at < size; at += 2) {
        int row = load_u16(page + at);
        if (row < end || row > size - 4 || !(is_branch ? load_u32(page + row) : page[row]))
            return true;
    }
    return false;
}

static void read_header(struct checked_file *file, const uint8_t *page, int size) {
    int stated = load_u16(page + PAGE_SIZE_AT);
    file->page_bytes = stated == 1 ? 1 << 16 : stated;
    file->has_sums = size == file->page_bytes && page[RESERVED_AT] == RESERVED_BYTES &&
                     load_u32(page + CHANGES_AT) == load_u32(page + size - RESERVED_BYTES);
}

static int checked_read(sqlite3_file *base, void *into, int size, sqlite3_int64 offset) {
    struct checked_file *file = (struct checked_file *)base;
    const uint8_t *page = into;
    int status = inner(base)->pMethods->xRead(inner(base), into, size, offset);
    if (status != SQLITE_OK || size < SMALLEST_PAGE || file->writes_sums)
        return status;
    if (!offset)
        read_header(file, page, size);
    if (size != file->page_bytes || offset % size)
        return SQLITE_OK;
    bool is_damaged = file->has_sums
                          ? load_u32(page + size - SUM_BYTES) != sum_of(page, size, offset)
                          : has_blank_row(page, size, offset);
    return is_damaged ? SQLITE_CORRUPT : SQLITE_OK;
}

/* SQLite lets a VFS fill in the reserved bytes of the page that it is given. */
static int checked_write(sqlite3_file *base, const void *from, int size, sqlite3_int64 offset) {
    if (((struct checked_file *)base)->writes_sums && size >= SMALLEST_PAGE) {
        uint8_t *page = (uint8_t *)from;
        uint32_t sum = sum_of(page, size, offset);
        if (!offset)
            memcpy(page + size - RESERVED_BYTES, page + CHANGES_AT, RESERVED_BYTES - SUM_BYTES);
        for (int i = 1; i <= SUM_BYTES; i++, sum >>= 8)
            page[size - i] = (uint8_t)sum;
    }
    return inner(base)->pMethods->xWrite(inner(base), from, size, offset);
}

static int checked_control(sqlite3_file *base, int operation, void *argument) {
    struct checked_file *file = (struct checked_file *)base;
    if (operation == CONTROL_SUMS)
        file->writes_sums = *(bool *)argument;
    else if (operation == CONTROL_HAS_SUMS)
        *(bool *)argument = file->has_sums;
    else
        return inner(base)->pMethods->xFileControl(inner(base), operation, argument);
    return SQLITE_OK;
}

/* The other methods are those of SQLite's own file. */
static int pass_close(sqlite3_file *file) {
    return inner(file)->pMethods->xClose(inner(file));
}

static int pass_truncate(sqlite3_file *file, sqlite3_int64 size) {
    return inner(file)->pMethods->xTruncate(inner(file), size);
}

static int pass_sync(sqlite3_file *file, int flags) {
    return inner(file)->pMethods->xSync(inner(file), flags);
}

static int pass_size(sqlite3_file *file, sqlite3_int64 *size) {
    return inner(file)->pMethods->xFileSize(inner(file), size);
}

static int pass_is_locked(sqlite3_file *file, int *is_locked) {
    return inner(file)->pMethods->xCheckReservedLock(inner(file), is_locked);
}

static int pass_sector_size(sqlite3_file *file) {
    return inner(file)->pMethods->xSectorSize(inner(file));
}

/* A database never changes once it has its name, so no locks are needed; they would only fail on
 * some network file systems. */
static int take_no_lock(sqlite3_file *file UNUSED, int level UNUSED) {
    return SQLITE_OK;
}

/* Newer releases of SQLite would read parts of pages if the device said that it could. */
static int promise_nothing(sqlite3_file *file UNUSED) {
    return 0;
}

/* -1 for the name of a file. */
static int descriptor_in(const char *name) {
    size_t length = strlen(DESCRIPTOR_PREFIX);
    return name && strncmp(name, DESCRIPTOR_PREFIX, length) == 0
               ? (int)strtol(name + length, NULL, 10)
               : -1;
}

static int full_name(sqlite3_vfs *vfs UNUSED, const char *name, int room, char *full) {
    if (descriptor_in(name) < 0)
        return plain_vfs->xFullPathname(plain_vfs, name, room, full);
    sqlite3_snprintf(room, full, "%s", name);
    return SQLITE_OK;
}

static int checked_open(sqlite3_vfs *vfs UNUSED, const char *name, sqlite3_file *file, int flags,
                        int *out_flags) {
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = pass_close,
                                               .xRead = checked_read,
                                               .xWrite = checked_write,
                                               .xTruncate = pass_truncate,
                                               .xSync = pass_sync,
                                               .xFileSize = pass_size,
                                               .xLock = take_no_lock,
                                               .xUnlock = take_no_lock,
                                               .xCheckReservedLock = pass_is_locked,
                                               .xFileControl = checked_control,
                                               .xSectorSize = pass_sector_size,
                                               .xDeviceCharacteristics = promise_nothing};
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return plain_vfs->xOpen(plain_vfs, name, file, flags, out_flags);
    int fd = descriptor_in(name);
    int status = fd >= 0 ? borrowed_file_open(fd, inner(file), flags, out_flags)
                         : plain_vfs->xOpen(plain_vfs, name, inner(file), flags, out_flags);
    *(struct checked_file *)file = (struct checked_file){{status == SQLITE_OK ? &methods : NULL}};
    return status;
}

/* Where this fails, so does opening a database, for want of the VFS. */
static void register_vfs(void) {
    if (!(plain_vfs = sqlite3_vfs_find("unix-none")))
        return;
    checked_vfs = *plain_vfs;
    checked_vfs.zName = VFS_NAME;
    checked_vfs.szOsFile += (int)sizeof(struct checked_file);
    checked_vfs.xOpen = checked_open;
    checked_vfs.xFullPathname = full_name;
    sqlite3_vfs_register(&checked_vfs, false);
}

const char *pages_vfs(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    return VFS_NAME;
}

static void write_sums_if_room(sqlite3 *db, sqlite3 *model) {
    int reserved = -1; /* which only asks */
    sqlite3_file_control(model, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved);
    sqlite3_file_control(db, "main", CONTROL_SUMS, &(bool){reserved == RESERVED_BYTES});
}

void pages_add_sums(sqlite3 *db) {
    sqlite3_file_control(db, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){RESERVED_BYTES});
    write_sums_if_room(db, db);
}

void pages_match(sqlite3 *to, sqlite3 *from) {
    write_sums_if_room(to, from);
}

/* For each of our tables, and each plain index of one, gives a query that finds a NUL in its text.
 */
static const char zero_queries_sql[] =
    "WITH ours(name) AS (SELECT 'sqlite_master' UNION ALL SELECT name FROM main.sqlite_master"
    "    WHERE type = 'table' AND instr(?, 'CREATE TABLE ' || name || ' (')),"
    "  texts AS (SELECT ours.name AS owner, c.name FROM ours, pragma_table_info(ours.name, 'main') AS c"
    "    WHERE upper(c.type) IN ('TEXT', '')),"
    "  copies AS (SELECT *, 'NOT INDEXED' AS place FROM texts UNION ALL"
    "    SELECT texts.*, printf('INDEXED BY \"%w\"', i.name)"
    "    FROM texts, pragma_index_list(owner, 'main') AS i, pragma_index_info(i.name, 'main') AS c"
    "    WHERE c.name = texts.name AND NOT partial AND origin != 'pk' AND NOT EXISTS"
    "      (SELECT 1 FROM pragma_index_xinfo(i.name, 'main') WHERE coll != 'BINARY'))"
    "SELECT printf('SELECT 1 FROM main.\"%w\" %s WHERE %s', owner, place,"
    "  group_concat(printf('instr(CAST(\"%w\" AS BLOB), x''00'')', name), ' OR ')) "
    "FROM copies GROUP BY owner, place";

/* Zeros that has_blank_row misses lie inside one long row. Only text and chunks make a row long;
 * we write no NUL in text, and a chunk has a sum of its own. */
bool pages_check_text(sqlite3 *db, const char *schema, struct error *err) {
    bool has_sums = false;
    sqlite3_file_control(db, "main", CONTROL_HAS_SUMS, &has_sums);
    if (has_sums)
        return true;
    AUTO_STMT sqlite3_stmt *queries = sql_prepare(db, zero_queries_sql, err);
    for (bool more = SQL_FIND(queries, err, sql_text(schema)); more;
         more = sql_next(queries, err)) {
        int64_t has_zeros = 0;
        if (!sql_read_int(db, sql_column_text(queries, 0), &has_zeros, err))
            return false;
        if (has_zeros)
            return error_set(err, ERROR_INPUT, "the database is damaged; import the dump again");
    }
    return !error_is_set(err);
}
