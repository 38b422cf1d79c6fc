#include "explore/terminal/browse.h"

#include <pthread.h>
#include <signal.h>

#include "base/os.h"
#include "explore/terminal/draw.h"
#include "explore/terminal/keys.h"
#include "explore/terminal/screen.h"
#include "explore/view.h"
#include "import/place.h"
#include "report/reports/reports.h"

enum { TICK_MS = 100, IDLE_MS = 1000, MOST_TYPED_AHEAD = 256 };

struct visit {
    struct browser browser;
    struct workspace *workspace;
    struct import_options options;
    bool is_partial;
    int typed_ahead[MOST_TYPED_AHEAD]; /* while it was working */
    size_t typed_count;

    /* The job in hand. Its thread owns these until it has ended. */
    void (*job)(struct visit *visit);
    const json_t *flags;
    json_t *result;
    struct error error;

    atomic_bool is_cancelled;
    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t ended;
    bool has_ended;
    struct activity activity;
    json_t *heard; /* sentences for the browser's notices */
};

static void hear_progress(void *context, const char *phase, uint64_t done, uint64_t total) {
    struct visit *visit = context;
    pthread_mutex_lock(&visit->lock);
    visit->activity = (struct activity){.done = done, .total = total};
    snprintf(visit->activity.phase, sizeof visit->activity.phase, "%s", phase);
    pthread_mutex_unlock(&visit->lock);
}

static void hear_message(void *context, const char *message) {
    struct visit *visit = context;
    json_auto_t *sentence = report_text(message, &(struct error){0});
    pthread_mutex_lock(&visit->lock);
    json_object_set_new(visit->heard, json_string_value(sentence), json_true());
    pthread_mutex_unlock(&visit->lock);
}

/* --- The jobs --- */

static void open_file(struct visit *visit) {
    visit->workspace = workspace_open(visit->browser.file, &visit->options, &visit->error);
    visit->is_partial = visit->workspace &&
                        workspace_tell(visit->workspace, visit->options.listener, &visit->error);
    visit->result = json_object();
    for (size_t i = 0; visit->workspace && i < file_reports.count; i++)
        if (report_is_present(visit->workspace->db, file_reports.reports[i], &visit->error))
            json_object_set_new(visit->result, file_reports.reports[i]->name, json_true());
}

static void answer(struct visit *visit) {
    struct question question;
    struct request request;
    if (!question_of_flags(visit->flags, &question, &visit->error) ||
        !question_request(&question, &request, &visit->error))
        return;
    request.file = is_stream(visit->browser.file) ? NULL : visit->browser.file;
    request.file_flags = visit->browser.file_flags;
    request.cancelled = &visit->is_cancelled;
    visit->result = view_of(visit->workspace, &request, VIEW_PEOPLE, &visit->error);
}

/* --- Waiting for them --- */

static void *run_job(void *context) {
    struct visit *visit = context;
    visit->job(visit);
    pthread_mutex_lock(&visit->lock);
    visit->has_ended = true;
    pthread_cond_signal(&visit->ended);
    pthread_mutex_unlock(&visit->lock);
    return NULL;
}

/* Signals from outside are for the thread that has the terminal. */
static bool start_job(struct visit *visit, pthread_t *thread) {
    static const int outside[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        sigaddset(&blocked, outside[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool has_started = os_start_thread(thread, OS_FULL_STACK, run_job, visit);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started || error_set(&visit->error, ERROR_RESOURCES, "cannot start a thread");
}

/* Waits a moment. False if the job has ended. */
static bool is_working(struct visit *visit, struct activity *activity) {
    uint64_t until_ms = os_date_ms() + TICK_MS;
    struct timespec until = {(time_t)(until_ms / 1000), (long)(until_ms % 1000) * 1000000};
    pthread_mutex_lock(&visit->lock);
    if (!visit->has_ended)
        pthread_cond_timedwait(&visit->ended, &visit->lock, &until);
    bool has_ended = visit->has_ended;
    *activity = visit->activity;
    pthread_mutex_unlock(&visit->lock);
    return !has_ended;
}

/* Other keys wait until the job has ended. One that reads a silent pipe never sees that it is
 * cancelled, so Ctrl-C then ends the process. */
static void take_keys(struct visit *visit) {
    for (int press; (press = screen_press(0));) {
        if (press == CONTROL('C') && visit->is_cancelled)
            raise(SIGINT);
        bool quits = press == PRESS_HANG_UP || (press == 'q' && !visit->typed_count);
        if (quits || press == PRESS_ESCAPE || press == CONTROL('C')) {
            visit->browser.is_done |= quits;
            visit->is_cancelled = true;
            visit->typed_count = 0;
            return;
        } else if (visit->typed_count < MOST_TYPED_AHEAD) {
            visit->typed_ahead[visit->typed_count++] = press;
        }
    }
}

static void take_heard(struct visit *visit) {
    const char *sentence;
    const json_t *value;
    json_array_clear(visit->browser.notices);
    json_object_foreach (visit->heard, sentence, value) {
        json_array_append_new(visit->browser.notices, json_string(sentence));
    }
}

/* Returns the job's result; NULL on failure. */
static json_t *work(struct visit *visit, void (*job)(struct visit *), struct error *err) {
    visit->job = job;
    visit->result = NULL;
    visit->error = (struct error){0};
    visit->is_cancelled = visit->has_ended = false;
    uint64_t started = os_now_ns();
    pthread_t thread;
    if (start_job(visit, &thread)) {
        for (struct activity activity; is_working(visit, &activity);) {
            take_keys(visit);
            activity.seconds = (double)(os_now_ns() - started) / 1e9;
            activity.is_cancelled = visit->is_cancelled;
            screen_prepare(&visit->browser.canvas);
            draw_activity(&visit->browser, &activity);
            screen_show(&visit->browser.canvas);
        }
        pthread_join(thread, NULL);
    }
    take_heard(visit);
    json_auto_t *result = visit->result;
    bool is_wanted = not_cancelled(&visit->is_cancelled, err) && error_forward(err, &visit->error);
    return is_wanted ? json_incref(result) : NULL;
}

static json_t *ask(void *context, const json_t *flags, struct error *err) {
    struct visit *visit = context;
    visit->flags = flags;
    return work(visit, answer, err);
}

static int next_press(struct visit *visit) {
    if (!visit->typed_count)
        return screen_press(IDLE_MS);
    int press = visit->typed_ahead[0];
    memmove(visit->typed_ahead, visit->typed_ahead + 1, --visit->typed_count * sizeof press);
    return press;
}

static void take_turns(struct visit *visit) {
    struct browser *browser = &visit->browser;
    while (!browser->is_done) {
        screen_prepare(&browser->canvas);
        draw_browser(browser);
        screen_show(&browser->canvas);
        int press;
        while (!(press = next_press(visit)))
            continue;
        screen_prepare(&browser->canvas); /* its size may have changed */
        keys_press(browser, press);
    }
}

bool browse(const char *file, const struct import_options *options, const char *const *file_flags,
            struct error *err) {
    if (!screen_open(strcmp(file, "-") == 0, err))
        return false;
    struct visit visit = {
        .browser = {{ask, &visit}, .notices = json_array(), .file = file, .file_flags = file_flags},
        .options = *options,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ended = PTHREAD_COND_INITIALIZER,
        .heard = json_object()};
    visit.options.progress = progress_heard_by(hear_progress, &visit);
    visit.options.listener = (struct listener){hear_message, &visit};
    visit.options.cancelled = &visit.is_cancelled;
    struct error failure = {0};
    screen_prepare(&visit.browser.canvas);
    visit.browser.present = work(&visit, open_file, &failure);
    if (visit.browser.present && (browser_start(&visit.browser) || error_cancelled(&failure)))
        take_turns(&visit);
    screen_close();

    for (size_t i = 0; i < json_array_size(visit.browser.notices); i++)
        tell(options->listener, "%s", json_string_value(json_array_get(visit.browser.notices, i)));
    if (error_is_set(&failure) && !visit.browser.is_done)
        error_record(err, failure.kind, "%s: %s", file, failure.message);
    browser_free(&visit.browser);
    workspace_close(visit.workspace);
    progress_free(visit.options.progress);
    json_decref(visit.heard);
    return visit.is_partial;
}
