#include "cli/small_file.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 2 << 20 };

char *read_small_file(int folder, const char *path, size_t *size) {
    int fd = openat(folder, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    bool is_file = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    char *bytes = is_file ? calloc(MAX_FILE_BYTES + 1, 1) : NULL;
    *size = 0;
    for (ssize_t part; bytes && (part = read(fd, bytes + *size, MAX_FILE_BYTES - *size)) > 0;)
        *size += (size_t)part;
    if (fd >= 0)
        close(fd);
    return bytes;
}
