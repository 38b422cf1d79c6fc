#include "agent/jvm/system.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "agent/host/host.h"
#include "base/os.h"
#include "format/extension.h"

enum { MAX_INTERFACES = 64, MAX_PROCESS_BYTES = 512 << 10, MAX_PAUSES = 4096 };

/* The events may not wait for the agent's lock, whose holder may be waiting for the collection. So
 * pauses wait in a ring, and are only summed while that is full. */
static struct {
    struct pause {
        uint64_t from_ns, until_ns;
    } ring[MAX_PAUSES];
    atomic_uint_fast64_t added, taken, missed, missed_ns;
} pauses;

static void note_pause(struct pause pause) {
    if (pauses.added - pauses.taken < MAX_PAUSES) {
        pauses.ring[pauses.added % MAX_PAUSES] = pause;
        pauses.added++;
    } else {
        pauses.missed_ns += pause.until_ns - pause.from_ns;
        pauses.missed++;
    }
}

static void record_pause(struct pause pause, uint64_t count) {
    if (pause.from_ns >= agent.start_ns) /* or it is an earlier recording's */
        profile_add_pause(&agent.profile, (pause.from_ns - agent.start_ns) / 1000,
                          (pause.until_ns - agent.start_ns) / 1000, count);
}

void system_collect_pauses(void) {
    pthread_mutex_lock(&agent.lock);
    for (; pauses.taken < pauses.added; pauses.taken++)
        record_pause(pauses.ring[pauses.taken % MAX_PAUSES], 1);
    uint64_t missed = atomic_exchange(&pauses.missed, 0), now = os_now_ns();
    if (missed)
        record_pause((struct pause){now - atomic_exchange(&pauses.missed_ns, 0), now}, missed);
    pthread_mutex_unlock(&agent.lock);
}

void JNICALL system_on_gc_start(jvmtiEnv *jvmti UNUSED) {
    agent.gc_started_ns = os_now_ns();
}

void JNICALL system_on_gc_finish(jvmtiEnv *jvmti UNUSED) {
    uint64_t started_ns = atomic_exchange(&agent.gc_started_ns, 0);
    uint64_t pause = started_ns ? os_now_ns() - started_ns : 0;
    if (started_ns)
        note_pause((struct pause){started_ns, started_ns + pause});
    agent.gc_ns += pause;
    agent.longest_gc_ns = max_u64(agent.longest_gc_ns, pause);
    agent.gc_count++;
}

/* Frees the lines. NULL if there are none. */
static char *text_of(struct extension_lines *lines) {
    const byte_vec *bytes = &lines->text.bytes;
    char *text = bytes->count ? strndup((const char *)bytes->items, bytes->count) : NULL;
    extension_lines_free(lines);
    return text;
}

static void add_process(void *self, unsigned pid, const char *executable) {
    struct extension_lines *lines = self;
    if (lines->text.bytes.count < MAX_PROCESS_BYTES)
        extension_row(lines, "process", "is", pid, executable);
}

static void set_number(const char *name, uint64_t number) {
    if (number)
        profile_set(&agent.profile, name, "%" PRIu64, number);
}

static void copy_java_property(const char *name, const char *java_name) {
    AUTO_JVMTI char *value = NULL;
    if (JVMTI(GetSystemProperty, java_name, &value))
        profile_set(&agent.profile, name, "%s", value);
}

void system_start(void) {
    if (AGENT_NEEDS(can_generate_garbage_collection_events)) {
        agent_listen(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, true);
        agent_listen(JVMTI_EVENT_GARBAGE_COLLECTION_START, true);
    }
    struct host_machine machine = host_describe_machine();
    struct extension_lines processes = {0};
    if (agent.options.processes)
        host_list_processes(add_process, &processes);
    pthread_mutex_lock(&agent.lock);
    agent.profile.processes = text_of(&processes);
    copy_java_property("jvm", "java.vm.name");
    copy_java_property("jvm_version", "java.vm.version");
    set_number("pid", (uint64_t)getpid());
    if (machine.cpu_model[0])
        profile_set(&agent.profile, "cpu_model", "%s", machine.cpu_model);
    set_number("sockets", machine.sockets);
    set_number("cores", machine.cores);
    set_number("hardware_threads", machine.threads);
    set_number("usable_cpus", (uint64_t)os_cpu_count());
    set_number("memory_bytes", machine.memory_bytes);
    set_number("cpu_limit_millicores", machine.limit_millicores);
    set_number("memory_limit_bytes", machine.limit_bytes);
    pthread_mutex_unlock(&agent.lock);
}

struct detail {
    struct extension_lines lines;
    uint64_t time_ms;
    unsigned interfaces;
};

static void add_cpu(void *self, unsigned cpu, uint64_t busy_ticks, uint64_t total_ticks) {
    struct detail *detail = self;
    extension_row(&detail->lines, "cpu", "lill", detail->time_ms, cpu, busy_ticks, total_ticks);
}

static void add_interface(void *self, const char *name, uint64_t bytes_in, uint64_t bytes_out) {
    struct detail *detail = self;
    if (++detail->interfaces <= MAX_INTERFACES)
        extension_row(&detail->lines, "network", "lsll", detail->time_ms, name, bytes_in,
                      bytes_out);
}

bool system_read(void) {
    /* On the steady clock, so that setting the date does not disturb the rates. */
    struct detail detail = {.time_ms = agent.profile.settings.start_ms +
                                       (os_now_ns() - agent.start_ns) / 1000000};
    struct host_counters host =
        host_read_counters(&(struct host_visitor){add_cpu, add_interface, &detail});
    struct reading reading = {detail.time_ms,
                              {host.user_ns, host.system_ns, host.busy_ticks, host.total_ticks,
                               host.switches, host.process_switches, host.resident_bytes,
                               agent.gc_count, agent.gc_ns},
                              atomic_exchange(&agent.longest_gc_ns, 0),
                              text_of(&detail.lines)};
    system_collect_pauses();
    pthread_mutex_lock(&agent.lock);
    bool thinned = profile_add_reading(&agent.profile, reading);
    set_number("shortened_stacks", agent.profile.shortened_stacks);
    set_number("undetailed_samples", agent.profile.undetailed_samples);
    set_number("unrecorded_classes", agent.profile.unrecorded_classes);
    set_number("unrecorded_threads", agent.profile.unrecorded_threads);
    pthread_mutex_unlock(&agent.lock);
    return thinned;
}
