#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include <sys/sysctl.h>
#include <sys/thr.h>
#include <sys/user.h>

#include "agent/host/host.h"
#include "agent/host/survey.h"
#include "base/os.h"
#include "base/sysctl.h"

int host_thread_id(void) {
    long id = 0;
    thr_self(&id);
    return (int)id;
}

uint64_t host_thread_cpu_ns(int id) {
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid2(id, CPUCLOCK_WHICH_TID, &clock) != 0 ||
        clock_gettime(clock, &time) != 0)
        return 0;
    return max_u64(ns_of_timespec(time), 1);
}

bool survey_threads(survey_vec *threads) {
    size_t size;
    AUTO_FREE struct kinfo_proc *all =
        SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_PID | KERN_PROC_INC_THREAD, getpid());
    if (!all || !VEC_RESERVE(*threads, size / sizeof *all, &(struct error){0}))
        return false;
    for (size_t i = 0; i < size / sizeof *all; i++) {
        struct surveyed_thread thread = {all[i].ki_tid, all[i].ki_stat == SRUN,
                                         all[i].ki_runtime * 1000};
        memcpy(thread.name, all[i].ki_tdname, sizeof thread.name - 1);
        threads->items[threads->count++] = thread;
    }
    return true;
}

/* The kernel tells only of all at once, so one answer serves for a moment. */
struct surveyed_thread survey_thread(int id) {
    enum { FRESH_NS = 2000000 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static survey_vec last;
    static uint64_t taken_ns;
    struct surveyed_thread found = {0};
    pthread_mutex_lock(&lock);
    if (os_now_ns() - taken_ns > FRESH_NS) {
        last.count = 0;
        survey_threads(&last);
        taken_ns = os_now_ns();
    }
    for (size_t i = 0; i < last.count && !found.id; i++)
        if (last.items[i].id == id)
            found = last.items[i];
    pthread_mutex_unlock(&lock);
    return found;
}

void signal_thread(int id, int signal) {
    thr_kill(id, signal);
}
