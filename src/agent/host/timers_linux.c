/* These are the kernel's timers and not libc's, which may be pointers to memory: a signal handler
 * can set one while another thread deletes it. */
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "agent/host/host.h"
#include "base/os.h"

#ifndef sigev_notify_thread_id /* glibc before 2.41 */
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* The kernel's name for it. */
static clockid_t cpu_clock(int thread_id) {
    return (clockid_t)(~(unsigned)thread_id << 3 | 6);
}

static uint64_t read_clock(clockid_t clock) {
    struct timespec time = {0};
    return clock_gettime(clock, &time) == 0 ? max_u64(ns_of_timespec(time), 1) : 0;
}

uint64_t host_thread_cpu_ns(int id) {
    return read_clock(cpu_clock(id));
}

int host_timer_create(int thread_id, int signal, void *value) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event.sigev_value.sival_ptr = value;
    event.sigev_notify_thread_id = thread_id;
    int timer = NO_TIMER;
    return syscall(SYS_timer_create, cpu_clock(thread_id), &event, &timer) == 0 ? timer : NO_TIMER;
}

void host_timer_set(int timer, uint64_t first_ns, uint64_t interval_ns) {
    struct itimerspec times = {timespec_of_ns(interval_ns), timespec_of_ns(max_u64(first_ns, 1))};
    syscall(SYS_timer_settime, timer, first_ns ? TIMER_ABSTIME : 0, &times, NULL);
}

void host_timer_delete(int timer) {
    syscall(SYS_timer_delete, timer);
}

void *host_timer_value_sigsafe(const siginfo_t *info) {
    return info->si_code == SI_TIMER ? info->si_value.sival_ptr : NULL;
}

uint64_t host_tick_ns(void) {
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return ns_of_timespec(tick);
}

/* Newer kernels send the signal as the thread returns from the kernel, and older ones from the tick
 * itself, which may come during a system call. On ARM that changed in 5.16. */
bool host_timers_interrupt(void) {
#if defined(__x86_64__)
    enum { FIRST_QUIET_RELEASE = 5009 };
#else
    enum { FIRST_QUIET_RELEASE = 5016 };
#endif
    struct utsname system = {0};
    uname(&system);
    char *dot;
    long major = strtol(system.release, &dot, 10);
    return major * 1000 + (*dot ? strtol(dot + 1, NULL, 10) : 0) < FIRST_QUIET_RELEASE;
}
