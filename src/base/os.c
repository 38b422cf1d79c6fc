/* What the systems do alike, or nearly so. */
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define STEADY_CLOCK CLOCK_UPTIME_RAW /* the other counts whole microseconds */
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

void *os_pages_of_file(int fd, size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Some systems and file systems can only make a file with a name, which is then removed at once. */
int os_nameless_file(const char *folder) {
    int fd;
#ifdef O_TMPFILE
    fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return fd;
#endif
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/hprof-XXXXXX", folder);
    if ((fd = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    return fd;
}

void os_pages_unmap(void *pages, size_t bytes) {
    munmap(pages, bytes);
}

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return ns_of_timespec(now);
}

uint64_t os_now_ns(void) {
    return read_clock(STEADY_CLOCK);
}

uint64_t os_date_ms(void) {
    return read_clock(CLOCK_REALTIME) / 1000000;
}

uint64_t os_thread_cpu_ns(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t os_process_cpu_ns(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t os_modified_ns(const struct stat *status) {
    return (int64_t)ns_of_timespec(status->st_mtim);
}

int64_t os_changed_ns(const struct stat *status) {
    return (int64_t)ns_of_timespec(status->st_ctim);
}

int os_terminal_columns(int fd) {
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return 0;
    const char *setting = getenv("COLUMNS");
    long columns = setting ? strtol(setting, NULL, 10) : 0;
    if (columns > 0 && columns < 10000)
        return (int)columns;
    return size.ws_col ? size.ws_col : 80;
}

#ifdef __APPLE__
static int with_flags(int fd) {
    if (fd >= 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        fcntl(fd, F_SETFL, O_NONBLOCK);
    }
    return fd;
}

int os_socket(int family) {
    return with_flags(socket(family, SOCK_STREAM, 0));
}

bool os_pipe(int ends[2]) {
    return pipe(ends) == 0 && with_flags(ends[0]) >= 0 && with_flags(ends[1]) >= 0;
}
#else
int os_socket(int family) {
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

bool os_pipe(int ends[2]) {
    return pipe2(ends, O_NONBLOCK | O_CLOEXEC) == 0;
}
#endif
