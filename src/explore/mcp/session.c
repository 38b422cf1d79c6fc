#include "explore/mcp/session.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "base/os.h"
#include "explore/mcp/protocol.h"

enum { MOST_WAITING = 4096, MOST_WAITING_BYTES = 16 << 20, MOST_IN_BATCH = 100 };

/* The messages of one line, which are answered on one line. */
struct job {
    struct job *next;
    json_t *messages; /* which the intents borrow from */
    bool is_batch;
    size_t bytes, count;
    struct task {
        struct session *session;
        struct intent intent;
        atomic_bool is_cancelled;
        int64_t progress_steps;
    } tasks[];
};

struct session {
    const struct mcp_settings *settings;
    struct protocol protocol; /* the reading thread's */
    struct shelf shelf;       /* the working thread's */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    FILE *output;
    struct job *first; /* is being worked on */
    size_t waiting, waiting_bytes;
    bool has_ended;
    struct error err;
};

/* With the lock held. Takes the message. It is written in ASCII, in which no client sees the end of
 * a line. Once nobody listens, there is no use in working. */
static void send_message(struct session *session, json_t *message) {
    if (json_dumpf(message, session->output, JSON_COMPACT | JSON_ENSURE_ASCII) != 0 ||
        fputc('\n', session->output) == EOF || fflush(session->output) != 0)
        error_record_errno(&session->err, "cannot write to the client");
    json_decref(message);
    for (struct job *job = session->first; job && error_is_set(&session->err); job = job->next)
        for (size_t i = 0; i < job->count; i++)
            job->tasks[i].is_cancelled = true;
}

/* With the lock held. A call that was cancelled gets no response. */
static void finish(struct session *session, struct job *job) {
    json_auto_t *responses = json_array();
    for (struct task *task = job->tasks; task < job->tasks + job->count; task++) {
        if (task->intent.response && !task->is_cancelled)
            json_array_append(responses, task->intent.response);
        json_decref(task->intent.response);
    }
    if (json_array_size(responses))
        send_message(session,
                     json_incref(job->is_batch ? responses : json_array_get(responses, 0)));
    json_decref(job->messages);
    free(job);
}

static void hear_progress(void *context, const char *phase, uint64_t done, uint64_t total) {
    struct task *task = context;
    pthread_mutex_lock(&task->session->lock);
    if (!task->is_cancelled)
        send_message(task->session, protocol_progress(task->intent.progress_token,
                                                      ++task->progress_steps, phase, done, total));
    pthread_mutex_unlock(&task->session->lock);
}

static void run_task(struct session *session, struct task *task) {
    struct intent *intent = &task->intent;
    struct tool_call call = {intent->tool, intent->arguments,
                             intent->progress_token ? progress_heard_by(hear_progress, task) : NULL,
                             &task->is_cancelled};
    intent->response = protocol_result(intent->call_id, intent->is_stateless,
                                       call_tool(session->settings, &session->shelf, call));
    progress_free(call.progress);
}

static void *work(void *context) {
    struct session *session = context;
    pthread_mutex_lock(&session->lock);
    while (session->first || !session->has_ended) {
        struct job *job = session->first;
        if (!job) {
            pthread_cond_wait(&session->changed, &session->lock);
            continue;
        }
        pthread_mutex_unlock(&session->lock);
        for (struct task *task = job->tasks; task < job->tasks + job->count; task++)
            if (task->intent.call_id && !task->is_cancelled)
                run_task(session, task);
        pthread_mutex_lock(&session->lock);
        session->first = job->next;
        session->waiting--;
        session->waiting_bytes -= job->bytes;
        finish(session, job);
    }
    pthread_mutex_unlock(&session->lock);
    shelf_free(&session->shelf);
    return NULL;
}

/* The reading thread calls the functions from here to take_line with the lock held. */

static void cancel(struct session *session, const json_t *id) {
    for (struct job *job = session->first; job; job = job->next)
        for (struct task *task = job->tasks; task < job->tasks + job->count; task++)
            if (json_equal(task->intent.call_id, id))
                task->is_cancelled = true;
}

static void enqueue(struct session *session, struct job *job) {
    struct job **end = &session->first;
    while (*end)
        end = &(*end)->next;
    *end = job;
    session->waiting++;
    session->waiting_bytes += job->bytes;
    pthread_cond_signal(&session->changed);
}

static struct intent intent_of(struct session *session, json_t *message) {
    struct intent intent = protocol_read(&session->protocol, message);
    if (intent.cancel_id)
        cancel(session, intent.cancel_id);
    if (intent.call_id &&
        (session->waiting >= MOST_WAITING || session->waiting_bytes >= MOST_WAITING_BYTES))
        return (struct intent){protocol_error(&session->protocol, intent.call_id,
                                              RPC_INTERNAL_ERROR,
                                              "too many calls are waiting; try again later")};
    return intent;
}

static void take_messages(struct session *session, json_t *messages, size_t bytes) {
    bool is_batch = json_is_array(messages), has_calls = false;
    size_t count = is_batch ? json_array_size(messages) : 1;
    struct job *job = allocate(sizeof *job + count * sizeof *job->tasks, &session->err);
    if (!job)
        return;
    *job = (struct job){NULL, json_incref(messages), is_batch, bytes, count};
    for (size_t i = 0; i < count; i++) {
        job->tasks[i].session = session;
        job->tasks[i].intent =
            intent_of(session, is_batch ? json_array_get(messages, i) : messages);
        has_calls |= job->tasks[i].intent.call_id != NULL;
    }
    (has_calls ? enqueue : finish)(session, job);
}

static void refuse_line(struct session *session, enum rpc_code code, const char *message) {
    send_message(session, protocol_error(&session->protocol, NULL, code, message));
}

static void take_line(struct session *session, const char *line, size_t length) {
    json_auto_t *messages = length > MCP_LINE_BYTES
                                ? NULL
                                : json_loadb(line, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    size_t count = json_array_size(messages);
    if (length > MCP_LINE_BYTES)
        refuse_line(session, RPC_INVALID_REQUEST, "a message may take at most 1 MiB");
    else if (!messages)
        refuse_line(session, RPC_PARSE_ERROR, "Parse error; send one JSON message on each line");
    else if (json_is_array(messages) &&
             (!protocol_has_batches(&session->protocol) || !count || count > MOST_IN_BATCH))
        refuse_line(session, RPC_INVALID_REQUEST,
                    "a batch needs revision 2025-03-26, and 1 to 100 messages");
    else
        take_messages(session, messages, length);
}

/* Keeps only the start of a line that is too long, but gives its whole length. A blank line has
 * none. False at the end of the input. */
static bool read_line(FILE *input, char *line, size_t *length) {
    int byte;
    for (*length = 0; (byte = getc_unlocked(input)) != EOF && byte != '\n';) {
        if (*length < MCP_LINE_BYTES)
            line[*length] = (char)byte;
        *length += *length || (byte != ' ' && byte != '\t' && byte != '\r');
    }
    return byte != EOF || *length;
}

bool mcp_serve(const struct mcp_settings *settings, FILE *input, FILE *output, struct error *err) {
    struct session session = {settings,
                              {settings->shows_values},
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .output = output};
    AUTO_FREE char *line = allocate(MCP_LINE_BYTES, err);
    pthread_t worker;
    if (!line || !os_start_thread(&worker, OS_FULL_STACK, work, &session))
        return error_errno(err, "cannot start a thread");
    for (bool goes_on = true; goes_on;) {
        size_t length;
        goes_on = read_line(input, line, &length);
        pthread_mutex_lock(&session.lock);
        if (ferror(input))
            error_record_errno(&session.err, "cannot read from the client");
        else if (length)
            take_line(&session, line, length);
        goes_on = goes_on && !error_is_set(&session.err);
        session.has_ended = !goes_on;
        pthread_cond_signal(&session.changed);
        pthread_mutex_unlock(&session.lock);
    }
    pthread_join(worker, NULL);
    return error_forward(err, &session.err);
}
