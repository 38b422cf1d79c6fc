#include "cli/busy.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "base/progress.h"

enum { SECOND_NS = 1000000000, TICK_NS = SECOND_NS / 5 };

static struct {
    pthread_mutex_t lock; /* held while anything is written */
    pthread_cond_t stopped;
    pthread_t thread;
    struct progress *progress; /* NULL unless the thread runs */
    uint64_t started_ns, silent_since_ns;
    bool must_stop;
    bool is_line_taken; /* by half a line of output, or by whoever reads our pipe */
} busy = {PTHREAD_MUTEX_INITIALIZER};

static void *keep_drawing(void *arg UNUSED) {
    char text[40];
    pthread_mutex_lock(&busy.lock);
    while (!busy.must_stop) {
        uint64_t now = os_now_ns();
        if (now - busy.silent_since_ns >= SECOND_NS && !busy.is_line_taken) {
            snprintf(text, sizeof text, "Working, %u s so far",
                     (unsigned)((now - busy.started_ns) / SECOND_NS));
            progress_phase(busy.progress, text, PROGRESS_OBJECTS, 0);
        }
        os_condition_wait(&busy.stopped, &busy.lock, now + TICK_NS);
    }
    pthread_mutex_unlock(&busy.lock);
    return NULL;
}

static void forget_progress(void) {
    pthread_cond_destroy(&busy.stopped);
    progress_free(busy.progress);
    busy.progress = NULL;
}

void busy_start(void) {
    if (busy.progress || !(busy.progress = progress_new()))
        return;
    busy.started_ns = busy.silent_since_ns = os_now_ns();
    busy.must_stop = false;
    os_condition_init(&busy.stopped);
    if (pthread_create(&busy.thread, NULL, keep_drawing, NULL) != 0)
        forget_progress();
}

void busy_stop(void) {
    if (!busy.progress)
        return;
    pthread_mutex_lock(&busy.lock);
    busy.must_stop = true;
    pthread_cond_signal(&busy.stopped);
    pthread_mutex_unlock(&busy.lock);
    pthread_join(busy.thread, NULL);
    forget_progress();
}

void busy_wipe(void) {
    pthread_mutex_lock(&busy.lock);
    progress_clear(busy.progress);
    busy.silent_since_ns = os_now_ns();
    pthread_mutex_unlock(&busy.lock);
}

/* Once a pipe has had something, its reader may be using the terminal, as a pager does. */
static bool write_through(void *self, const char *bytes, size_t count) {
    FILE *file = self;
    pthread_mutex_lock(&busy.lock);
    progress_clear(busy.progress);
    busy.is_line_taken = !isatty(fileno(file)) || (count && bytes[count - 1] != '\n');
    bool ok = fwrite(bytes, 1, count, file) == count && fflush(file) == 0;
    int cause = errno;
    busy.silent_since_ns = os_now_ns();
    pthread_mutex_unlock(&busy.lock);
    errno = cause;
    return ok;
}

static int close_through(void *file) {
    return fclose(file);
}

FILE *busy_stream(FILE *file) {
    struct stat status;
    if (!busy.progress || (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)))
        return file;
    FILE *stream = os_open_writer((struct os_writer){write_through, close_through, file});
    if (!stream)
        busy_stop();
    else if (isatty(fileno(file)))
        (void)setvbuf(stream, NULL, _IOLBF, 0);
    return stream ? stream : file;
}
