/* macOS does not count the machine's context switches. */
#include <libproc.h>
#include <mach/mach.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysctl.h>

#include "agent/host/readings.h"
#include "base/sysctl.h"

static void read_cpus(struct host_counters *counters, const struct host_visitor *visitor) {
    natural_t cpus;
    processor_info_array_t ticks;
    mach_msg_type_number_t count;
    host_t host = mach_host_self();
    if (host_processor_info(host, PROCESSOR_CPU_LOAD_INFO, &cpus, &ticks, &count) == KERN_SUCCESS) {
        size_t bytes = count * sizeof *ticks;
        add_cpu_ticks(
            counters,
            (struct tick_table){ticks, bytes, sizeof *ticks, CPU_STATE_MAX, CPU_STATE_IDLE},
            visitor);
        vm_deallocate(mach_task_self(), (vm_address_t)ticks, bytes);
    }
    mach_port_deallocate(mach_task_self(), host);
}

/* getifaddrs and the routing socket give only 32 bits of the bytes. The names of net/if_mib.h are
 * not in every SDK. */
static void read_interfaces(const struct host_visitor *visitor) {
    enum { GENERIC_LINKS = 0, BY_INTERFACE = 2, GENERAL_DATA = 1, DATA_AT = IF_NAMESIZE + 9 * 4 };
    struct if_nameindex *all = if_nameindex();
    for (const struct if_nameindex *one = all; one && one->if_index; one++) {
        size_t size;
        struct if_data64 data;
        AUTO_FREE char *answer = SYSCTL_OF(&size, CTL_NET, PF_LINK, GENERIC_LINKS, BY_INTERFACE,
                                           (int)one->if_index, GENERAL_DATA);
        if (size < DATA_AT + sizeof data)
            continue;
        memcpy(&data, answer + DATA_AT, sizeof data);
        visitor->interface(visitor->self, one->if_name, data.ifi_ibytes, data.ifi_obytes);
    }
    if (all)
        if_freenameindex(all);
}

struct host_counters host_read_counters(const struct host_visitor *visitor) {
    struct host_counters counters = read_own_counters();
    read_cpus(&counters, visitor);
    read_interfaces(visitor);
    return counters;
}

struct host_machine host_describe_machine(void) {
    struct host_machine machine = {.sockets = (unsigned)sysctl_number("hw.packages"),
                                   .cores = (unsigned)sysctl_number("hw.physicalcpu"),
                                   .threads = (unsigned)sysctl_number("hw.logicalcpu"),
                                   .memory_bytes = sysctl_number("hw.memsize")};
    AUTO_FREE char *model = sysctl_named("machdep.cpu.brand_string", &(size_t){0});
    snprintf(machine.cpu_model, sizeof machine.cpu_model, "%s", model ? model : "");
    return machine;
}

void host_list_processes(void (*visit)(void *self, unsigned pid, const char *executable),
                         void *self) {
    size_t size;
    AUTO_FREE struct kinfo_proc *all = SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_ALL);
    for (size_t i = 0; i < size / sizeof *all; i++) {
        char path[PROC_PIDPATHINFO_MAXSIZE];
        const struct extern_proc *process = &all[i].kp_proc;
        visit(self, (unsigned)process->p_pid,
              proc_pidpath(process->p_pid, path, sizeof path) > 0 ? path : process->p_comm);
    }
}
