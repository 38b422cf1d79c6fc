#include "agent/jvm/control.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "agent/host/host.h"
#include "agent/jvm/leash.h"
#include "agent/jvm/monitor_dump.h"
#include "agent/jvm/monitors.h"
#include "agent/jvm/recording.h"
#include "agent/jvm/threads.h"
#include "agent/jvm/waits.h"
#include "agent/probes/times.h"
#include "base/os.h"

enum { LOCAL_REFERENCES = 64, EXIT_POLLS = 2000, EXIT_POLL_US = 500 };

enum request { NO_REQUEST, REQUEST_START, REQUEST_COMMAND, REQUEST_EXIT, REQUEST_OUT_OF_MEMORY };

static pthread_mutex_t command_lock = PTHREAD_MUTEX_INITIALIZER; /* one command at a time */

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_running, wants_report, succeeded;
    enum request request;
    const struct agent_options *options; /* of the request */
    const char *text;
    int os_id, pid;
} worker = {.lock = PTHREAD_MUTEX_INITIALIZER};

static atomic_bool dumped_out_of_memory;

static bool pick_threads(JNIEnv *env, const char *globs, bool picked) {
    times_collect(); /* calls count by the rules of when they are collected */
    size_t matches = globs[0] ? threads_pick(env, globs, picked) : 0;
    if (globs[0])
        agent_say("sampling is %s for %s: %zu now, and any that start later", picked ? "on" : "off",
                  globs, matches);
    return true;
}

/* Asking Java about the monitors takes 50 ms, which an exit is spared unless a thread is waiting.
 * Waits that began before an attach are not known, nor those of threads that are left out. */
static bool may_be_contended(JNIEnv *env, enum dump_cause cause) {
    if (cause != DUMP_AT_EXIT || agent.was_attached || threads_differ() || !agent_enter())
        return true;
    bool is_contended = waits_go_on();
    agent_leave();
    return is_contended || monitors_block_a_thread(env);
}

/* Writes the results so far, with what the recording's options or a command's ask for. */
static bool report(JNIEnv *env, const struct agent_options *asked, enum dump_cause cause) {
    /* What is left at exit says less than the heap that overflowed. */
    bool with_heap = ((agent.options.heap | asked->heap) & HEAP_DUMP) &&
                     !(cause == DUMP_AT_EXIT && dumped_out_of_memory);
    struct error err = {0};
    if ((agent.options.monitor || asked->monitor) && may_be_contended(env, cause) &&
        !monitor_dump_take(env, !with_heap, &err))
        agent_say("cannot tell who owns the monitors: %s", err.message);
    return recording_report(env, with_heap, cause);
}

/* Sets `stops` if the recording is over. */
static bool serve(JNIEnv *env, enum request request, bool *stops) {
    if (request == REQUEST_START) {
        struct error err = {0};
        leash_take(agent.options.reply);
        *stops = !recording_start(env, worker.text, &err);
        if (*stops)
            agent_say("%s, so nothing is recorded", err.message);
        return !*stops;
    }
    if (request == REQUEST_OUT_OF_MEMORY) {
        dumped_out_of_memory = recording_report(env, true, DUMP_OUT_OF_MEMORY);
        if (agent.options.verbose)
            agent_say("that was at the first OutOfMemoryError; later ones are not dumped");
        return dumped_out_of_memory;
    }
    if (request == REQUEST_EXIT) {
        *stops = true;
        return !agent.options.doe || report(env, &agent.options, DUMP_AT_EXIT);
    }
    const struct agent_options *options = worker.options;
    if (options->command == COMMAND_PICK)
        return pick_threads(env, options->disable, false) &&
               pick_threads(env, options->enable, true);
    *stops = options->command == COMMAND_STOP;
    return report(env, options, DUMP_ON_REQUEST);
}

/* Returns when to come again, or 0 if the recording is over. */
static uint64_t tick(JNIEnv *env) {
    uint64_t due_ns = recording_tick(env);
    if (!due_ns || !(recording_is_over() || leash_is_cut()))
        return due_ns;
    report(env, &agent.options, DUMP_ON_REQUEST);
    return 0;
}

static enum request await_request(uint64_t until_ns, bool *wants_report) {
    pthread_mutex_lock(&worker.lock);
    if (!worker.request && !worker.wants_report)
        os_condition_wait(&worker.changed, &worker.lock, until_ns);
    enum request request = worker.request;
    *wants_report = worker.wants_report;
    worker.wants_report = false;
    pthread_mutex_unlock(&worker.lock);
    return request;
}

static void answer(bool succeeded, bool is_running) {
    pthread_mutex_lock(&worker.lock);
    worker.request = NO_REQUEST;
    worker.succeeded = succeeded;
    worker.is_running = is_running;
    pthread_cond_broadcast(&worker.changed);
    pthread_mutex_unlock(&worker.lock);
}

/* These are sent to the thread that wrote, so blocked here they only fail the write. */
static void block_write_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void JNICALL work(jvmtiEnv *jvmti UNUSED, JNIEnv *env, void *arg UNUSED) {
    block_write_signals();
    agent.own_env = env;
    worker.os_id = host_thread_id();
    worker.pid = getpid();
    bool stops = false, succeeded = false;
    for (uint64_t due_ns = 0; !stops;) {
        bool wants_report;
        enum request request = await_request(due_ns, &wants_report);
        JNI(PushLocalFrame, LOCAL_REFERENCES);
        if (wants_report && request != REQUEST_START)
            report(env, &agent.options, DUMP_ON_REQUEST);
        succeeded = request && serve(env, request, &stops);
        if (request && !stops)
            answer(succeeded, true);
        else if (!stops)
            stops = !(due_ns = tick(env));
        JNI(PopLocalFrame, NULL);
    }
    recording_stop(env);
    leash_drop();
    agent.own_env = NULL;
    answer(succeeded, false);
}

static bool await_answer(void) {
    while (worker.request && worker.is_running)
        pthread_cond_wait(&worker.changed, &worker.lock);
    worker.request = NO_REQUEST;
    return worker.succeeded;
}

/* False too if nothing is being recorded. */
static bool ask(enum request request, const struct agent_options *options) {
    pthread_mutex_lock(&worker.lock);
    worker.request = request;
    worker.options = options;
    worker.succeeded = false;
    if (worker.is_running)
        pthread_cond_broadcast(&worker.changed);
    bool succeeded = await_answer();
    pthread_mutex_unlock(&worker.lock);
    return succeeded;
}

static bool is_running(void) {
    pthread_mutex_lock(&worker.lock);
    bool running = worker.is_running;
    pthread_mutex_unlock(&worker.lock);
    return running;
}

static void prepare_condition(void) {
    os_condition_init(&worker.changed);
}

/* In the top group and with a name, so that the program's own groups and "Thread-N" stay as they
 * would be. */
static jthread new_thread(JNIEnv *env) {
    AUTO_JVMTI jthreadGroup *groups = NULL;
    jint group_count = 0;
    (void)JVMTI(GetTopThreadGroups, &group_count, &groups);
    jclass cls = JNI(FindClass, "java/lang/Thread");
    jmethodID make =
        cls ? JNI(GetMethodID, cls, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")
            : NULL;
    jstring name = make ? JNI(NewStringUTF, "hprof") : NULL;
    return name ? JNI(NewObject, cls, make, group_count ? groups[0] : NULL, name) : NULL;
}

static bool start(JNIEnv *env, const struct agent_options *options, const char *text,
                  bool is_attach) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_condition);
    struct error err = {0};
    jthread thread = new_thread(env);
    java_succeeded(env, &err);
    agent.options = *options;
    agent.was_attached = is_attach;
    dumped_out_of_memory = false;
    pthread_mutex_lock(&worker.lock);
    worker.request = REQUEST_START;
    worker.text = text;
    worker.succeeded = worker.wants_report = false;
    worker.is_running =
        thread && JVMTI(RunAgentThread, thread, work, NULL, JVMTI_THREAD_NORM_PRIORITY);
    if (!worker.is_running)
        agent_say("cannot start a thread%s%s", err.message[0] ? ": " : "", err.message);
    bool succeeded = await_answer();
    pthread_mutex_unlock(&worker.lock);
    return succeeded;
}

static bool stop(const struct agent_options *options) {
    bool succeeded = ask(REQUEST_COMMAND, options);
    for (int i = 0; i < EXIT_POLLS && host_thread_exists(worker.os_id); i++)
        usleep(EXIT_POLL_US);
    return succeeded;
}

/* With nothing being recorded, `dump` is a recording that stops at once. */
static bool dump_alone(JNIEnv *env, const struct agent_options *options, const char *text) {
    struct agent_options once = *options;
    once.heap |= HEAP_DUMP;
    once.command = COMMAND_STOP;
    return start(env, &once, text, true) && stop(&once);
}

static bool refuse(const char *why) {
    agent_say("%s", why);
    return false;
}

static bool wants_another_file(const struct agent_options *options) {
    const char *name =
        strrchr(options->file, '/') ? strrchr(options->file, '/') + 1 : options->file;
    return options->names_output && strcmp(options->file, agent.options.file) != 0 &&
           strcmp(name, agent.options.file) != 0;
}

static bool run_command(JNIEnv *env, const struct agent_options *options, const char *text,
                        bool is_attach) {
    enum agent_command command = options->command;
    if (agent.jvm_is_ending)
        return refuse("the JVM is exiting");
    if (command == COMMAND_START)
        return is_running() ? refuse("a recording is already running; stop it first")
                            : start(env, options, text, is_attach);
    if (!is_running())
        return command == COMMAND_DUMP ? dump_alone(env, options, text)
                                       : refuse("nothing is being recorded");
    if (wants_another_file(options))
        return refuse("a recording is running, and keeps its own file and format; leave those out");
    return command == COMMAND_STOP ? stop(options) : ask(REQUEST_COMMAND, options);
}

bool control_command(JNIEnv *env, const struct agent_options *options, const char *text,
                     bool is_attach) {
    pthread_mutex_lock(&command_lock);
    bool succeeded = run_command(env, options, text, is_attach);
    pthread_mutex_unlock(&command_lock);
    return succeeded;
}

void control_exit(void) {
    agent.jvm_is_ending = true;
    if (collection_is_stuck()) {
        agent_say("the JVM exited during a heap dump, so the file is as of the last flush");
        return;
    }
    pthread_mutex_lock(&command_lock);
    ask(REQUEST_EXIT, NULL);
    pthread_mutex_unlock(&command_lock);
}

/* With a full heap, JDK 17 and later exit without telling their agents. */
__attribute__((destructor)) static void notice_untold_exit(void) {
    if (worker.is_running && worker.pid == getpid() && !agent.jvm_is_ending && agent.options.doe &&
        !dumped_out_of_memory)
        agent_say("the JVM ended without notice, so the file is as of the last flush; "
                  "if it ran out of memory, oom=y dumps the heap in time");
}

/* Only the first error is dumped, but every thread that runs out waits for that dump. */
void control_out_of_memory(JNIEnv *env, jthread thread) {
    if (env == agent.own_env)
        return;
    pthread_mutex_lock(&command_lock);
    if (agent_enter()) {
        uint32_t recorded;
        bool is_first = agent.options.oom;
        agent.options.oom = false;
        threads_is_picked(env, thread, &recorded);
        if (is_first)
            profile_set(&agent.profile, "out_of_memory_thread", "%u", thread_serial(recorded));
        agent_leave();
        if (is_first) {
            ask(REQUEST_OUT_OF_MEMORY, NULL);
            agent_listen(JVMTI_EVENT_RESOURCE_EXHAUSTED, false); /* the JVM logs a line for each */
        }
    }
    pthread_mutex_unlock(&command_lock);
}

void control_report_soon(void) {
    pthread_mutex_lock(&worker.lock);
    worker.wants_report = true;
    pthread_cond_broadcast(&worker.changed);
    pthread_mutex_unlock(&worker.lock);
}
