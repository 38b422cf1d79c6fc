/* What the systems' readings share. The arithmetic makes no call, so it can be tested anywhere. */
#pragma once

#include <sys/resource.h>

#include "agent/host/host.h"

/* A CPU's time in each of its states, as Mach's cpu_ticks and FreeBSD's kern.cp_times have it. */
struct tick_table {
    const void *ticks;
    size_t bytes, width; /* of the table, and of one number: 4 or 8 */
    size_t states, idle_state;
};

/* Of this process. */
struct host_counters read_own_counters(void);
struct host_counters counters_of_usage(const struct rusage *usage, uint64_t resident_bytes);
/* Tells of each CPU, and adds it to the machine's. One that has never ticked is not there. */
void add_cpu_ticks(struct host_counters *counters, struct tick_table table,
                   const struct host_visitor *visitor);
