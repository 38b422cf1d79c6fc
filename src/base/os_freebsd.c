#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include <sys/cpuset.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <sys/user.h>

#include "base/sysctl.h"

/* ZFS cannot reserve. */
bool os_reserve_file(int fd, uint64_t offset, uint64_t bytes) {
    errno = posix_fallocate(fd, (off_t)offset, (off_t)bytes);
    return errno == 0 || ((errno == EINVAL || errno == EOPNOTSUPP) &&
                          ftruncate(fd, (off_t)(offset + bytes)) == 0);
}

/* ZFS's cache is wired, but gives way down to its least size. */
uint64_t os_available_memory(void) {
    uint64_t pages =
        sysctl_number("vm.stats.vm.v_free_count") + sysctl_number("vm.stats.vm.v_inactive_count");
    uint64_t cache = sysctl_number("kstat.zfs.misc.arcstats.size");
    return pages * (uint64_t)getpagesize() + cache -
           min_u64(cache, sysctl_number("kstat.zfs.misc.arcstats.c_min"));
}

uint64_t os_resident_bytes(void) {
    size_t size;
    AUTO_FREE struct kinfo_proc *own =
        SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid());
    return size >= sizeof *own ? (uint64_t)own->ki_rssize * (uint64_t)getpagesize() : 0;
}

uint64_t os_peak_resident_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss << 10;
}

/* Its allocator gives pages back as they age. */
void os_trim_heap(void) {}

char *os_program_path(void) {
    return SYSCTL_OF(&(size_t){0}, CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, -1);
}

void os_path_in_folder(int folder, const char *name, char *path, size_t size) {
    struct kinfo_file file = {.kf_structsize = KINFO_FILE_SIZE};
    fcntl(folder, F_KINFO, &file);
    snprintf(path, size, "%s/%s", file.kf_path, name);
}

int os_cpu_count(void) {
    cpuset_t cpus;
    if (cpuset_getaffinity(CPU_LEVEL_WHICH, CPU_WHICH_PID, -1, sizeof cpus, &cpus) == 0)
        return (int)CPU_COUNT(&cpus);
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void os_write_behind(int fd) {
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

/* A file system without links cannot tell. */
int os_rename_new(const char *from, const char *to) {
    if (link(from, to) == 0)
        return unlink(from);
    return errno == EEXIST ? -1 : rename(from, to);
}
