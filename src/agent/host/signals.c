#include "agent/host/host.h"

bool host_signal_is_blocked(int signal) {
    sigset_t mask;
    return pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, signal) == 1;
}

static bool is_spare(int signal) {
    struct sigaction now;
    return sigaction(signal, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
}

#ifdef __APPLE__
/* It has no real-time signals. */
int host_spare_signal(void) {
    return is_spare(SIGVTALRM) ? SIGVTALRM : is_spare(SIGPROF) ? SIGPROF : 0;
}
#else
/* SIGPROF would turn off JFR's sampler. The JDK itself takes SIGRTMAX - 2, once it needs it. */
int host_spare_signal(void) {
    for (int signal = SIGRTMAX - 8; signal > SIGRTMIN; signal--)
        if (is_spare(signal))
            return signal;
    return 0;
}
#endif
