/* How much memory and CPU this process may use. */
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/os.h"

uint64_t os_read_number(const char *folder, const char *name, const char *label, int position) {
    char path[PATH_MAX + 64], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = strncmp(line, label, strlen(label)) == 0;
    if (file)
        fclose(file);
    uint64_t number = 0;
    for (char *at = line + strlen(label); found && position-- >= 0;)
        number = strtoull(at, &at, 10);
    return number >> 62 ? 0 : number;
}

static void lower(uint64_t *limit, uint64_t value) {
    *limit = value && (!*limit || value < *limit) ? value : *limit;
}

static uint64_t millicores(uint64_t quota, uint64_t period) {
    return period ? quota * 1000 / period : 0;
}

/* A group of either version has only its own files. The page cache gives way, so it is not "used".
 */
static void read_group(const char *folder, struct container_limits *limits) {
#define NUMBER(name, label, position) os_read_number(folder, name, label, position)
    uint64_t bytes = NUMBER("memory.max", "", 0) + NUMBER("memory.limit_in_bytes", "", 0);
    uint64_t used =
        bytes ? NUMBER("memory.stat", "anon ", 0) + NUMBER("memory.stat", "total_rss ", 0) : 0;
    lower(&limits->bytes, bytes);
    lower(&limits->free_bytes, bytes > used ? bytes - used : bytes != 0);
    lower(&limits->millicores, millicores(NUMBER("cpu.max", "", 0), NUMBER("cpu.max", "", 1)));
    lower(&limits->millicores,
          millicores(NUMBER("cpu.cfs_quota_us", "", 0), NUMBER("cpu.cfs_period_us", "", 0)));
}

/* Any group above ours may set the limit. */
struct container_limits os_container_limits(void) {
    static const char root[] = "/sys/fs/cgroup";
    struct container_limits limits = {0};
    FILE *file = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX / 2], folder[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest ||
            (controllers[0] && !strstr(controllers, "memory") && !strstr(controllers, "cpu")))
            continue;
        snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, rest);
        for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0')
            read_group(folder, &limits);
    }
    if (file)
        fclose(file);
    return limits;
}

uint64_t os_available_memory(void) {
    uint64_t bytes = os_read_number("/proc", "meminfo", "MemAvailable:", 0) << 10;
    lower(&bytes, os_container_limits().free_bytes);
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        lower(&bytes, limit.rlim_cur);
    return bytes ? bytes : (uint64_t)1 << 50;
}

uint64_t os_peak_resident_bytes(void) {
    return os_read_number("/proc/self", "status", "VmHWM:", 0) << 10;
}

uint64_t os_resident_bytes(void) {
    return os_read_number("/proc/self", "status", "VmRSS:", 0) << 10;
}

/* musl has one heap, and gives back at once. */
void os_share_heap(void) {
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 1);
#endif
}

void os_trim_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
