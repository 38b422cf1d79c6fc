#include "base/os.h"

static int close_writer(void *cookie) {
    AUTO_FREE struct os_writer *writer = cookie;
    return writer->close ? writer->close(writer->self) : 0;
}

#ifdef __linux__
static ssize_t write_bytes(void *cookie, const char *bytes, size_t count) {
    const struct os_writer *writer = cookie;
    return writer->write(writer->self, bytes, count) ? (ssize_t)count : 0;
}

static FILE *open_cookie(void *cookie) {
    return fopencookie(cookie, "w",
                       (cookie_io_functions_t){.write = write_bytes, .close = close_writer});
}
#else
static int write_bytes(void *cookie, const char *bytes, int count) {
    const struct os_writer *writer = cookie;
    return writer->write(writer->self, bytes, (size_t)count) ? count : -1;
}

static FILE *open_cookie(void *cookie) {
    return funopen(cookie, NULL, write_bytes, NULL, close_writer);
}
#endif

FILE *os_open_writer(struct os_writer writer) {
    struct os_writer *cookie = malloc(sizeof *cookie);
    if (!cookie)
        return NULL;
    *cookie = writer;
    FILE *file = open_cookie(cookie);
    if (!file)
        free(cookie);
    return file;
}
