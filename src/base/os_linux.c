#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void *os_pages_map(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE); /* graph walks are bound by TLB misses otherwise */
    return pages;
}

void *os_pages_grow(void *pages, size_t old_bytes, size_t new_bytes) {
    void *moved = mremap(pages, old_bytes, new_bytes, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void os_pages_drop(void *pages, size_t bytes) {
    madvise(pages, bytes, MADV_DONTNEED);
}

void *os_pages_of_file(int fd, size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Some file systems can only make a file with a name, which is then removed at once. */
int os_nameless_file(const char *folder) {
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    char path[PATH_MAX];
    if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return fd;
    snprintf(path, sizeof path, "%s/hprof-XXXXXX", folder);
    if ((fd = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    return fd;
}

bool os_reserve_file(int fd, uint64_t offset, uint64_t bytes) {
    errno = posix_fallocate(fd, (off_t)offset, (off_t)bytes);
    return errno == 0;
}

void os_pages_unmap(void *pages, size_t bytes) {
    munmap(pages, bytes);
}

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t os_now_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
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

char *os_program_folder(void) {
    char *path = realpath("/proc/self/exe", NULL);
    if (path)
        *strrchr(path, '/') = '\0';
    return path;
}

int os_cpu_count(void) {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return CPU_COUNT(&cpus);
    return (int)sysconf(_SC_NPROCESSORS_ONLN); /* more CPUs than a cpu_set_t holds */
}

int64_t os_modified_ns(const struct stat *status) {
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 +
                     (uint64_t)status->st_mtim.tv_nsec);
}

void os_write_behind(int fd) {
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

int os_rename_new(const char *from, const char *to) {
    int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    return result != 0 && (errno == EINVAL || errno == ENOSYS) ? rename(from, to) : result;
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
