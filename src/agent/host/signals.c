/* Signals and waits, which differ only on macOS. */
#include <time.h>

#include "agent/host/host.h"
#include "base/os.h"

bool host_signal_is_blocked(int signal) {
    sigset_t mask;
    return pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, signal) == 1;
}

static bool is_spare(int signal) {
    struct sigaction now;
    return sigaction(signal, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
}

static struct timespec to_timespec(uint64_t ns) {
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

#ifdef __APPLE__
/* It has no real-time signals. */
int host_spare_signal(void) {
    return is_spare(SIGVTALRM) ? SIGVTALRM : is_spare(SIGPROF) ? SIGPROF : 0;
}

void host_condition_init(pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

void host_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_ns) {
    struct timespec left = to_timespec(until_ns - min_u64(until_ns, os_now_ns()));
    pthread_cond_timedwait_relative_np(condition, lock, &left);
}
#else
/* SIGPROF would turn off JFR's sampler. The JDK itself takes SIGRTMAX - 2, once it needs it. */
int host_spare_signal(void) {
    for (int signal = SIGRTMAX - 8; signal > SIGRTMIN; signal--)
        if (is_spare(signal))
            return signal;
    return 0;
}

void host_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void host_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_ns) {
    struct timespec until = to_timespec(until_ns);
    pthread_cond_timedwait(condition, lock, &until);
}
#endif
