#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <malloc/malloc.h>
#include <sys/resource.h>
#include <unistd.h>

/* The space is counted from the end of what the file has. Not every file system can reserve. */
bool os_reserve_file(int fd, uint64_t offset, uint64_t bytes) {
    fstore_t space = {F_ALLOCATEALL, F_PEOFPOSMODE, 0, (off_t)bytes};
    return (fcntl(fd, F_PREALLOCATE, &space) == 0 || errno != ENOSPC) &&
           ftruncate(fd, (off_t)(offset + bytes)) == 0;
}

uint64_t os_available_memory(void) {
    vm_statistics64_data_t pages = {0};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    host_t host = mach_host_self();
    host_statistics64(host, HOST_VM_INFO64, (host_info64_t)&pages, &count);
    mach_port_deallocate(mach_task_self(), host);
    return ((uint64_t)pages.free_count + pages.inactive_count + pages.purgeable_count) *
           vm_kernel_page_size;
}

uint64_t os_resident_bytes(void) {
    mach_task_basic_info_data_t task = {0};
    mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
    task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&task, &count);
    return task.resident_size;
}

uint64_t os_peak_resident_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss; /* bytes, here */
}

void os_trim_heap(void) {
    malloc_zone_pressure_relief(NULL, 0);
}

char *os_program_path(void) {
    char path[PATH_MAX];
    return _NSGetExecutablePath(path, &(uint32_t){sizeof path}) == 0 ? realpath(path, NULL) : NULL;
}

void os_path_in_folder(int folder, const char *name, char *path, size_t size) {
    char found[PATH_MAX] = "";
    fcntl(folder, F_GETPATH, found);
    snprintf(path, size, "%s/%s", found, name);
}

int os_cpu_count(void) {
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void os_write_behind(int fd) {
    fcntl(fd, F_NOCACHE, 1);
}

int os_rename_new(const char *from, const char *to) {
    int result = renamex_np(from, to, RENAME_EXCL);
    return result != 0 && errno == ENOTSUP ? rename(from, to) : result;
}
