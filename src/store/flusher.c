#include "store/flusher.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "base/os.h"

enum { PAUSE_MS = 400, STACK_BYTES = 256 << 10 };

struct flusher {
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_stopped;
    pthread_t thread;
    int fd, failure;
};

/* False once it is stopped. */
static bool pause_a_while(struct flusher *flusher) {
    uint64_t until_ms = os_date_ms() + PAUSE_MS;
    struct timespec until = {(time_t)(until_ms / 1000), (long)(until_ms % 1000 * 1000000)};
    pthread_mutex_lock(&flusher->lock);
    if (!flusher->is_stopped)
        pthread_cond_timedwait(&flusher->stopped, &flusher->lock, &until);
    bool goes_on = !flusher->is_stopped;
    pthread_mutex_unlock(&flusher->lock);
    return goes_on;
}

static void *keep_flushing(void *arg) {
    struct flusher *flusher = arg;
    while (!flusher->failure && pause_a_while(flusher))
        flusher->failure = fsync(flusher->fd) == 0 ? 0 : errno;
    return NULL;
}

struct flusher *flusher_start(int fd) {
    struct flusher *flusher = malloc(sizeof *flusher);
    if (!flusher)
        return NULL;
    *flusher = (struct flusher){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .fd = fd};
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, STACK_BYTES);
    bool runs = pthread_create(&flusher->thread, &small_stack, keep_flushing, flusher) == 0;
    pthread_attr_destroy(&small_stack);
    if (runs)
        return flusher;
    free(flusher);
    return NULL;
}

bool flusher_stop(struct flusher *given, struct error *err) {
    AUTO_FREE struct flusher *flusher = given;
    if (!flusher)
        return true;
    pthread_mutex_lock(&flusher->lock);
    flusher->is_stopped = true;
    pthread_cond_signal(&flusher->stopped);
    pthread_mutex_unlock(&flusher->lock);
    pthread_join(flusher->thread, NULL);
    pthread_cond_destroy(&flusher->stopped);
    pthread_mutex_destroy(&flusher->lock);
    errno = flusher->failure;
    return !flusher->failure || error_errno(err, "cannot write the database");
}
