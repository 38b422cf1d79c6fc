#include "store/borrowed_file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct borrowed_file {
    sqlite3_file base;
    int fd;
};

static int read_at(sqlite3_file *file, void *into, int size, sqlite3_int64 offset) {
    ssize_t got = pread(((struct borrowed_file *)file)->fd, into, (size_t)size, offset);
    if (got < 0)
        return SQLITE_IOERR_READ;
    memset((char *)into + got, 0, (size_t)(size - got));
    return got == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int get_size(sqlite3_file *file, sqlite3_int64 *size) {
    struct stat status;
    if (fstat(((struct borrowed_file *)file)->fd, &status) != 0)
        return SQLITE_IOERR_FSTAT;
    *size = status.st_size;
    return SQLITE_OK;
}

static int know_no_control(sqlite3_file *file UNUSED, int operation UNUSED, void *argument UNUSED) {
    return SQLITE_NOTFOUND;
}

static int never_locked(sqlite3_file *file UNUSED, int *is_locked) {
    *is_locked = 0;
    return SQLITE_OK;
}

static int do_nothing(sqlite3_file *file UNUSED) {
    return 0;
}

int borrowed_file_open(int fd, sqlite3_file *file, int flags, int *out_flags) {
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = do_nothing,
                                               .xRead = read_at,
                                               .xFileSize = get_size,
                                               .xCheckReservedLock = never_locked,
                                               .xFileControl = know_no_control,
                                               .xSectorSize = do_nothing};
    *(struct borrowed_file *)file = (struct borrowed_file){{&methods}, fd};
    if (out_flags)
        *out_flags = flags;
    return flags & SQLITE_OPEN_READONLY ? SQLITE_OK : SQLITE_CANTOPEN;
}
