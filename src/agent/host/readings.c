#include "agent/host/readings.h"

#include "base/os.h"

static uint64_t to_ns(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

struct host_counters counters_of_usage(const struct rusage *usage, uint64_t resident_bytes) {
    return (struct host_counters){to_ns(usage->ru_utime), to_ns(usage->ru_stime),
                                  (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw), resident_bytes};
}

struct host_counters read_own_counters(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return counters_of_usage(&usage, os_resident_bytes());
}

static uint64_t ticks_at(struct tick_table table, size_t cpu, size_t state) {
    size_t at = cpu * table.states + state;
    return table.width == 4 ? ((const uint32_t *)table.ticks)[at]
                            : ((const uint64_t *)table.ticks)[at];
}

void add_cpu_ticks(struct host_counters *counters, struct tick_table table,
                   const struct host_visitor *visitor) {
    for (size_t cpu = 0; cpu < table.bytes / table.width / table.states; cpu++) {
        uint64_t total = 0;
        for (size_t state = 0; state < table.states; state++)
            total += ticks_at(table, cpu, state);
        uint64_t busy = total - ticks_at(table, cpu, table.idle_state);
        if (total)
            visitor->cpu(visitor->self, (unsigned)cpu, busy, total);
        counters->busy_ticks += busy;
        counters->total_ticks += total;
    }
}
