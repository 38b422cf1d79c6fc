#include "cli/record.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/agent_file.h"
#include "cli/attach.h"
#include "format/agent_options.h"

#ifdef __linux__
enum { IS_LINUX = true };
#else
enum { IS_LINUX = false };
#endif

#define SECOND_NS 1000000000
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, SPARE_SECONDS = 30 };

static void *checked(void *memory) {
    if (!memory)
        cli_fail(NULL, &(struct error){ERROR_RESOURCES, "out of memory"});
    return memory;
}

#define FORMAT(...) checked(allocate_text(&(struct error){0}, __VA_ARGS__))

/* Puts a % before each of `special`. */
static char *escaped(const char *text, const char *special) {
    char *copy = checked(calloc(2 * strlen(text) + 1, 1));
    for (char *out = copy; *text; *out++ = *text++)
        if (strchr(special, *text))
            *out++ = '%';
    return copy;
}

void append_option(char **options, const char *name, const char *value) {
    AUTO_FREE char *before = *options;
    AUTO_FREE char *safe = escaped(value, ",");
    *options = FORMAT("%s%s%s=%s", before, before[0] ? "," : "", name, safe);
}

/* The JVM may be in another folder. */
static void append_file(char **options, const struct record_request *request, const char *stem,
                        bool is_ours) {
    const char *name = request->file ? request->file : stem;
    AUTO_FREE char *folder = is_ours && name[0] != '/' ? getcwd(NULL, 0) : NULL;
    AUTO_FREE char *safe_folder = escaped(folder ? folder : "", "%");
    AUTO_FREE char *path = FORMAT("%s%s%s", safe_folder, folder ? "/" : "", name);
    if (!request->to_socket)
        append_option(options, request->file ? "file" : "stem", path);
}

static _Noreturn void run(char **words) {
    signal(SIGXFSZ, SIG_DFL); /* what we ignore, the command would too */
    execvp(words[0], words);
    int status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    cli_say("cannot run %s: %s", words[0], strerror(errno));
    _exit(status); /* like the exec, this frees nothing */
}

static _Noreturn void run_with_flag(char **words, char *flag) {
    size_t count = 0;
    while (words[count])
        count++;
    char **longer = (char **)checked(calloc(count + 2, sizeof(char *)));
    longer[0] = words[0];
    longer[1] = flag;
    memcpy((void *)(longer + 2), (const void *)(words + 1), (count - 1) * sizeof(char *));
    run(longer);
}

/* Any other command may be a script that starts several JVMs, so each gets a file of its own. */
void record_command(const struct record_request *request, char **words) {
    const char *name = strrchr(words[0], '/') ? strrchr(words[0], '/') + 1 : words[0];
    bool is_java = strcmp(name, "java") == 0, is_javac = strcmp(name, "javac") == 0;
    char *options = FORMAT("%s", request->options),
         *agent = find_agent(java_has_musl(is_java || is_javac ? words[0] : NULL));
    append_file(&options, request, is_java || is_javac ? "java" : "java-%p", true);
    if (request->duration)
        append_option(&options, "duration", request->duration);
    if (strchr(agent, '='))
        cli_usage_error("a JVM cannot load %s, because of the = in its path", agent);
    char *flag = FORMAT("%s-agentpath:%s=%s", is_javac ? "-J" : "", agent, options);
    if (is_java || is_javac)
        run_with_flag(words, flag);
    const char *before = getenv("JAVA_TOOL_OPTIONS"), *quote = strchr(flag, '"') ? "'" : "\"";
    setenv("JAVA_TOOL_OPTIONS",
           FORMAT("%s%s%s%s%s", before ? before : "", before ? " " : "", quote, flag, quote), 1);
    run(words);
}

/* For a JVM that cannot read ours: in a container, or as another user. */
static void copy_agent(struct target *target, int agent) {
    struct error err = {0};
    if (os_forbids_programs(target->temp_folder))
        cli_usage_error(
            "the /tmp of process %d is mounted noexec, so it cannot load the agent from there; %s",
            target->pid,
            target->shares_files ? "set HPROF_AGENT to a copy that its user can read and run"
                                 : "remount it with exec, or start the JVM with -agentpath");
    int copy =
        target_make_file(target, ".so", target->loaded_agent, sizeof target->loaded_agent, &err);
    char bytes[1 << 16];
    for (ssize_t count;
         copy >= 0 && !error_is_set(&err) && (count = read(agent, bytes, sizeof bytes)) != 0;)
        if (count < 0 || write(copy, bytes, (size_t)count) != count)
            error_errno(&err, "cannot copy the agent to the JVM's /tmp");
    if (copy >= 0)
        close(copy);
    if (!error_is_set(&err))
        return;
    target_remove_file(target, target->loaded_agent);
    cli_fail(NULL, &err);
}

static void relay_reply(int fd) {
    FILE *reply = fdopen(fd, "r");
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; reply && getline(&line, &size, reply) > 0;)
        cli_say("%.*s", (int)strcspn(line, "\n"), line);
    if (reply)
        fclose(reply);
}

/* The agent answers in a file, since the JVM passes on nothing but a number. If we `wait`, we keep
 * that locked for life: the agent stops once the lock is free, however we end. */
static bool send_command(const struct target *target, const char *options, bool wait,
                         struct error *err) {
    char reply_path[PATH_MAX];
    int reply = target_make_file(target, ".reply", reply_path, sizeof reply_path, err);
    if (reply < 0)
        return false;
    if (wait)
        flock(dup(reply), LOCK_EX | LOCK_NB);
    AUTO_FREE char *all = FORMAT("reply=%s,%s", reply_path, options);
    bool accepted = false;
    target_load_agent(target, target->loaded_agent, all, &accepted, err);
    target_remove_file(target, reply_path);
    relay_reply(reply);
    return accepted;
}

static void require(bool succeeded, const struct error *err) {
    if (error_is_set(err))
        cli_fail(NULL, err);
    if (!succeeded)
        exit(STATUS_USAGE);
}

/* False if the JVM ended first. `ending` are blocked. */
static bool wait_for_end(const struct target *target, const sigset_t *ending,
                         uint64_t duration_ns) {
    uint64_t start = os_now_ns();
    for (uint64_t passed; (passed = os_now_ns() - start) < duration_ns && target_is_alive(target) &&
                          !attach_is_interrupted();)
        usleep((useconds_t)(min_u64(duration_ns - passed, SECOND_NS / 20) / 1000));
    int first;
    if (attach_is_interrupted()) /* a second one ends us */
        sigwait(ending, &first);
    return target_is_alive(target);
}

static uint64_t duration_of(const struct record_request *request) {
    struct agent_options parsed;
    AUTO_FREE char *option = FORMAT("duration=%s", request->duration ? request->duration : "");
    return agent_options_parse(option, &parsed, &(struct error){0}) ? (uint64_t)parsed.duration_ns
                                                                    : UINT64_MAX;
}

static char *first_command(const struct record_request *request, const struct target *target) {
    const char *verb = request->verb ? request->verb : "start";
    char *options = FORMAT("%s", "");
    if (request->globs) {
        append_option(&options, verb, request->globs);
        return options;
    }
    free(options);
    options = FORMAT("%s,%s", verb, request->options);
    append_file(&options, request, "java", target->shares_files);
    /* Without a verb we stop it ourselves, but it should not go on for ever if we are suspended. */
    AUTO_FREE char *later =
        FORMAT("%llu", (unsigned long long)(duration_of(request) / SECOND_NS + SPARE_SECONDS));
    if (request->duration)
        append_option(&options, "duration", request->verb ? request->duration : later);
    return options;
}

static bool send_first_command(const struct record_request *request, int pid, struct target *target,
                               struct error *err) {
    bool has_musl = process_has_musl(pid);
    AUTO_FREE char *agent = find_agent(has_musl);
    int agent_fd = open(agent, O_RDONLY | O_CLOEXEC); /* while we are still ourselves */
    require(target_open(target, pid, err), err);
    bool is_new = !target->loaded_agent[0];
    bool begins =
        !request->verb || strcmp(request->verb, "start") == 0 || strcmp(request->verb, "dump") == 0;
    if (is_new && !begins)
        cli_usage_error("nothing is being recorded");
    bool is_copy = is_new && !(target->shares_files && !os_forbids_programs(agent_fd) &&
                               faccessat(AT_FDCWD, agent, R_OK, AT_EACCESS) == 0);
    if (is_copy)
        copy_agent(target, agent_fd);
    else if (is_new)
        snprintf(target->loaded_agent, sizeof target->loaded_agent, "%s", agent);
    close(agent_fd);
    AUTO_FREE char *options = first_command(request, target);
    bool accepted = send_command(target, options, !request->verb, err);
    /* Only glibc finds a library that it has loaded by its name alone. */
    if (is_copy && IS_LINUX && !has_musl)
        target_remove_file(target, target->loaded_agent);
    if (accepted && !target->shares_files && !request->globs)
        cli_say("the JVM has files of its own; find them under /proc/%d/root", pid);
    return accepted;
}

void record_process(const struct record_request *request, int pid) {
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    if (!request->verb)
        sigprocmask(SIG_BLOCK, &ending, NULL);
    struct error err = {0};
    struct target target;
    require(send_first_command(request, pid, &target, &err), &err);
    if (request->verb)
        return;
    if (!request->duration)
        cli_say("press Ctrl-C to stop");
    if (!wait_for_end(&target, &ending, duration_of(request))) {
        cli_say("the JVM has ended, and the recording with it");
        return;
    }
    sigprocmask(SIG_UNBLOCK, &ending, NULL);
    require(send_command(&target, "stop", false, &err), &err);
}
