#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/host/readings.h"
#include "base/map.h"
#include "base/os.h"

typedef void line_fn(void *self, char *line);

static void read_lines(const char *path, line_fn *visit, void *self) {
    FILE *file = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        visit(self, line);
    }
    if (file)
        fclose(file);
}

/* Reads up to `count` numbers; the rest are 0. */
static void parse_numbers(char *text, uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtoull(text, &text, 10);
}

struct counting {
    struct host_counters counters;
    const struct host_visitor *visitor;
};

static void take_stat_line(void *self, char *line) {
    struct counting *counting = self;
    if (strncmp(line, "ctxt ", 5) == 0)
        parse_numbers(line + 5, &counting->counters.switches, 1);
    if (strncmp(line, "cpu", 3) != 0)
        return;
    enum { IDLE = 3, IO_WAIT };
    uint64_t ticks[8], total = 0;
    parse_numbers(line + strcspn(line, " "), ticks, COUNT_OF(ticks));
    for (size_t i = 0; i < COUNT_OF(ticks); i++)
        total += ticks[i];
    uint64_t busy = total - ticks[IDLE] - ticks[IO_WAIT];
    if (line[3] != ' ') {
        counting->visitor->cpu(counting->visitor->self, (unsigned)strtoul(line + 3, NULL, 10), busy,
                               total);
        return;
    }
    counting->counters.busy_ticks = busy;
    counting->counters.total_ticks = total;
}

static void take_interface_line(void *self, char *line) {
    const struct host_visitor *visitor = ((struct counting *)self)->visitor;
    char *colon = strrchr(line, ':');
    if (!colon)
        return;
    *colon = '\0';
    uint64_t numbers[9];
    parse_numbers(colon + 1, numbers, COUNT_OF(numbers));
    visitor->interface(visitor->self, line + strspn(line, " "), numbers[0], numbers[8]);
}

struct host_counters host_read_counters(const struct host_visitor *visitor) {
    struct counting counting = {read_own_counters(), visitor};
    read_lines("/proc/stat", take_stat_line, &counting);
    read_lines("/proc/net/dev", take_interface_line, &counting);
    return counting.counters;
}

static void take_cpuinfo_line(void *self, char *line) {
    struct host_machine *machine = self;
    const char *value = strstr(line, ": ");
    if (value && strncmp(line, "model name", 10) == 0)
        snprintf(machine->cpu_model, sizeof machine->cpu_model, "%s", value + 2);
}

static void count_cpus(struct host_machine *machine) {
    CLEANUP(map_free) struct map sockets = {0}, cores = {0};
    for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
        char folder[80];
        snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%ld/topology", cpu);
        if (access(folder, F_OK) != 0) /* offline */
            continue;
        uint64_t socket = os_read_number(folder, "physical_package_id", "", 0);
        map_put(&sockets, socket, 0, &(struct error){0});
        map_put(&cores, socket << 32 | os_read_number(folder, "core_id", "", 0), 0,
                &(struct error){0});
    }
    machine->sockets = (unsigned)sockets.count;
    machine->cores = (unsigned)cores.count;
    machine->threads = (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
}

struct host_machine host_describe_machine(void) {
    struct host_machine machine = {.memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) *
                                                   (uint64_t)sysconf(_SC_PAGESIZE)};
    read_lines("/proc/cpuinfo", take_cpuinfo_line, &machine);
    count_cpus(&machine);
    struct container_limits limits = os_container_limits();
    machine.limit_bytes = limits.bytes;
    machine.limit_millicores = limits.millicores;
    return machine;
}

static void take_name(void *name, char *line) {
    snprintf(name, PATH_MAX, "%s", line);
}

void host_list_processes(void (*visit)(void *self, unsigned pid, const char *executable),
                         void *self) {
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        unsigned pid = (unsigned)strtoul(entry->d_name, NULL, 10);
        char path[64], executable[PATH_MAX] = "";
        snprintf(path, sizeof path, "/proc/%u/exe", pid);
        if (pid && readlink(path, executable, sizeof executable - 1) < 0) { /* another user's */
            snprintf(path, sizeof path, "/proc/%u/comm", pid);
            read_lines(path, take_name, executable);
        }
        if (executable[0])
            visit(self, pid, executable);
    }
    if (folder)
        closedir(folder);
}
