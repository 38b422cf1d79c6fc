#include <errno.h>

#include "base/os.h"

bool os_start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *arg) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    int failure = pthread_create(thread, &attributes, run, arg);
    pthread_attr_destroy(&attributes);
    errno = failure;
    return !failure;
}

#ifdef __APPLE__
void os_condition_init(pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

void os_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_ns) {
    struct timespec left = timespec_of_ns(until_ns - min_u64(until_ns, os_now_ns()));
    pthread_cond_timedwait_relative_np(condition, lock, &left);
}
#else
void os_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void os_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_ns) {
    struct timespec until = timespec_of_ns(until_ns);
    pthread_cond_timedwait(condition, lock, &until);
}
#endif
