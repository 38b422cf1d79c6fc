#include "agent/jvm/coverage.h"

#include <inttypes.h>

#include "agent/host/host.h"
#include "agent/jvm/agent.h"
#include "base/os.h"

static uint64_t cpu_at_start_ns, sample_count;

void coverage_start(void) {
    cpu_at_start_ns = os_process_cpu_ns();
    sample_count = 0;
}

void coverage_add(uint64_t samples) {
    sample_count += samples;
}

void coverage_refresh(void) {
    if (agent.options.cpu != CPU_SAMPLES)
        return;
    uint64_t used_ns = os_process_cpu_ns() - cpu_at_start_ns;
    if (!agent_enter())
        return;
    profile_set(&agent.profile, "process_cpu_ns", "%" PRIu64, used_ns);
    profile_set(&agent.profile, "sampled_cpu_ns", "%" PRIu64, sample_count * agent.interval_ns);
    agent_leave();
}
