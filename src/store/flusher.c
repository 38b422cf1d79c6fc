#include "store/flusher.h"

#include <errno.h>
#include <unistd.h>

#include "base/os.h"

enum { PAUSE_NS = 400000000, STACK_BYTES = 256 << 10 };

struct flusher {
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_stopped;
    pthread_t thread;
    int fd, failure;
};

/* False once it is stopped. */
static bool pause_a_while(struct flusher *flusher) {
    pthread_mutex_lock(&flusher->lock);
    if (!flusher->is_stopped)
        os_condition_wait(&flusher->stopped, &flusher->lock, os_now_ns() + PAUSE_NS);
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
    *flusher = (struct flusher){PTHREAD_MUTEX_INITIALIZER, .fd = fd};
    os_condition_init(&flusher->stopped);
    if (os_start_thread(&flusher->thread, STACK_BYTES, keep_flushing, flusher))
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
