/* FreeBSD does not count the machine's sockets. */
#include <sys/param.h>

#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/sysctl.h>
#include <sys/user.h>

#include "agent/host/readings.h"
#include "base/sysctl.h"

/* An interface has one address of this family, which carries its counters. */
static void read_interfaces(const struct host_visitor *visitor) {
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return;
    for (const struct ifaddrs *address = all; address; address = address->ifa_next) {
        const struct if_data *data = address->ifa_data;
        if (data && address->ifa_addr && address->ifa_addr->sa_family == AF_LINK)
            visitor->interface(visitor->self, address->ifa_name, data->ifi_ibytes,
                               data->ifi_obytes);
    }
    freeifaddrs(all);
}

struct host_counters host_read_counters(const struct host_visitor *visitor) {
    struct host_counters counters = read_own_counters();
    size_t size;
    AUTO_FREE long *ticks = sysctl_named("kern.cp_times", &size);
    add_cpu_ticks(&counters, (struct tick_table){ticks, size, sizeof *ticks, CPUSTATES, CP_IDLE},
                  visitor);
    counters.switches = sysctl_number("vm.stats.sys.v_swtch");
    read_interfaces(visitor);
    return counters;
}

struct host_machine host_describe_machine(void) {
    struct host_machine machine = {.cores = (unsigned)sysctl_number("kern.smp.cores"),
                                   .threads = (unsigned)sysctl_number("hw.ncpu"),
                                   .memory_bytes = sysctl_number("hw.physmem")};
    AUTO_FREE char *model = sysctl_named("hw.model", &(size_t){0});
    snprintf(machine.cpu_model, sizeof machine.cpu_model, "%s", model ? model : "");
    return machine;
}

void host_list_processes(void (*visit)(void *self, unsigned pid, const char *executable),
                         void *self) {
    size_t size;
    AUTO_FREE struct kinfo_proc *all = SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_PROC);
    for (size_t i = 0; i < size / sizeof *all; i++) {
        AUTO_FREE char *path =
            SYSCTL_OF(&(size_t){0}, CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, all[i].ki_pid);
        visit(self, (unsigned)all[i].ki_pid, path && path[0] ? path : all[i].ki_comm);
    }
}
