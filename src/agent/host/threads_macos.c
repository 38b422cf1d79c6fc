/* A thread's id is the name of its Mach port, as it is to HotSpot. */
#include <dlfcn.h>
#include <mach/mach.h>
#include <string.h>

#include "agent/host/host.h"
#include "agent/host/survey.h"
#include "base/os.h"

#define JVM_PREFIX "Java: "

/* The handler and the ticker have to stay, and this linker has no flag for that. */
__attribute__((constructor)) static void stay_loaded(void) {
    Dl_info own;
    if (dladdr(JVM_PREFIX, &own))
        dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

int host_thread_id(void) {
    return (int)pthread_mach_thread_np(pthread_self());
}

static struct surveyed_thread ask_port(int id) {
    thread_extended_info_data_t info;
    mach_msg_type_number_t count = THREAD_EXTENDED_INFO_COUNT;
    if (thread_info((thread_t)id, THREAD_EXTENDED_INFO, (thread_info_t)&info, &count) !=
        KERN_SUCCESS)
        return (struct surveyed_thread){0};
    struct surveyed_thread thread = {id, info.pth_run_state == TH_STATE_RUNNING,
                                     max_u64(info.pth_user_time + info.pth_system_time, 1)};
    size_t skipped =
        strncmp(info.pth_name, JVM_PREFIX, strlen(JVM_PREFIX)) == 0 ? strlen(JVM_PREFIX) : 0;
    memcpy(thread.name, info.pth_name + skipped, sizeof thread.name - 1);
    return thread;
}

/* The name of an ended thread's port may be any other port's by now, which must get no message. */
struct surveyed_thread survey_thread(int id) {
    return pthread_from_mach_thread_np((mach_port_t)id) ? ask_port(id)
                                                        : (struct surveyed_thread){0};
}

/* A handler asks only of its own thread, which takes no message. */
uint64_t host_thread_cpu_ns(int id) {
    return id == host_thread_id() ? max_u64(os_thread_cpu_ns(), 1) : survey_thread(id).cpu_ns;
}

/* The list, and a right to each port in it, are ours to give back. */
bool survey_threads(survey_vec *threads) {
    thread_act_array_t ports;
    mach_msg_type_number_t count;
    if (task_threads(mach_task_self(), &ports, &count) != KERN_SUCCESS)
        return false;
    bool ok = VEC_RESERVE(*threads, count, &(struct error){0});
    for (size_t i = 0; i < count; i++) {
        struct surveyed_thread thread = ask_port((int)ports[i]);
        if (ok && thread.id)
            threads->items[threads->count++] = thread;
        mach_port_deallocate(mach_task_self(), ports[i]);
    }
    vm_deallocate(mach_task_self(), (vm_address_t)ports, count * sizeof *ports);
    return ok;
}

/* pthread_kill looks the thread up, so it may have ended. */
void signal_thread(int id, int signal) {
    pthread_t thread = pthread_from_mach_thread_np((mach_port_t)id);
    if (thread)
        pthread_kill(thread, signal);
}
