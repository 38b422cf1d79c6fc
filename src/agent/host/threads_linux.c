#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/host/host.h"

#ifndef sigev_notify_thread_id /* glibc before 2.41 */
#define sigev_notify_thread_id _sigev_un._tid
#endif

int host_thread_id(void) {
    return (int)syscall(SYS_gettid);
}

/* The letter in /proc, or 0. */
static char thread_state(int id) {
    char text[128];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", id);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return (char)(name_end && name_end[1] ? name_end[2] : 0);
}

bool host_thread_is_running(int id) {
    return thread_state(id) == 'R';
}

bool host_thread_exists(int id) {
    return thread_state(id) != 0;
}

/* The kernel's name for it. */
static clockid_t cpu_clock(int thread_id) {
    return (clockid_t)(~(unsigned)thread_id << 3 | 6);
}

uint64_t host_thread_cpu_ns(int id) {
    struct timespec time = {0};
    clock_gettime(cpu_clock(id), &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static struct timespec to_timespec(uint64_t ns) {
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

bool host_timer_start(timer_t *timer, int thread_id, int signal, void *value, uint64_t first_ns,
                      uint64_t interval_ns) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event.sigev_value.sival_ptr = value;
    event.sigev_notify_thread_id = thread_id;
    if (timer_create(cpu_clock(thread_id), &event, timer) != 0)
        return false;
    struct itimerspec times = {to_timespec(interval_ns), to_timespec(first_ns)};
    if (timer_settime(*timer, 0, &times, NULL) == 0)
        return true;
    timer_delete(*timer);
    return false;
}

void host_timer_stop(timer_t timer) {
    timer_delete(timer);
}

/* SIGPROF would turn off JFR's sampler. The JDK itself takes SIGRTMAX - 2, once it needs it. */
int host_spare_signal(void) {
    for (int signal = SIGRTMAX - 8; signal > SIGRTMIN; signal--) {
        struct sigaction now;
        if (sigaction(signal, NULL, &now) == 0 && now.sa_handler == SIG_DFL)
            return signal;
    }
    return 0;
}
