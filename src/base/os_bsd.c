#include "base/os.h"

#include <sys/param.h>

#include <sys/mount.h>

struct container_limits os_container_limits(void) {
    return (struct container_limits){0};
}

bool os_forbids_programs(int fd) {
    struct statfs mount;
    return fstatfs(fd, &mount) == 0 && (mount.f_flags & MNT_NOEXEC);
}

/* Their allocators have no such setting. */
void os_share_heap(void) {}
