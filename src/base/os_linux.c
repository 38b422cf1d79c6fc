#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

void *os_pages_map(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE); /* graph walks are bound by TLB misses otherwise */
    return pages;
}

void *os_pages_grow(void *pages, size_t old_bytes, size_t new_bytes, int fd UNUSED) {
    void *moved = mremap(pages, old_bytes, new_bytes, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void os_pages_drop(void *pages, size_t bytes) {
    madvise(pages, bytes, MADV_DONTNEED);
}

bool os_reserve_file(int fd, uint64_t offset, uint64_t bytes) {
    errno = posix_fallocate(fd, (off_t)offset, (off_t)bytes);
    return errno == 0;
}

char *os_program_path(void) {
    return realpath("/proc/self/exe", NULL);
}

void os_path_in_folder(int folder, const char *name, char *path, size_t size) {
    snprintf(path, size, "/proc/self/fd/%d/%s", folder, name);
}

bool os_forbids_programs(int fd) {
    struct statvfs mount;
    return fstatvfs(fd, &mount) == 0 && (mount.f_flag & ST_NOEXEC);
}

int os_cpu_count(void) {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return CPU_COUNT(&cpus);
    return (int)sysconf(_SC_NPROCESSORS_ONLN); /* more CPUs than a cpu_set_t holds */
}

void os_write_behind(int fd) {
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

int os_rename_new(const char *from, const char *to) {
    enum { NO_REPLACE = 1 }; /* older libcs have neither the name nor the function */
    int result = (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, NO_REPLACE);
    return result != 0 && (errno == EINVAL || errno == ENOSYS) ? rename(from, to) : result;
}
