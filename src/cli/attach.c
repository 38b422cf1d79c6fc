#include "cli/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/attach_allowed.h"
#include "cli/process.h"

enum { MAX_ARGUMENT_BYTES = 1024, PATIENCE_MS = 10000, GRACE_MS = 1000, POLL_MS = 10 };

bool target_is_alive(const struct target *target) {
    struct process process;
    return process_read(target->pid, &process);
}

struct libraries {
    struct target *target;
    bool has_jvm;
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A JVM that watches others maps their counters too. JDK 8 has a libhprof of its own, beside its
 * other libraries. The path of a file that is deleted has a remark after it. */
static void note_mapped_file(void *self, const char *path) {
    struct libraries *libraries = self;
    struct target *target = libraries->target;
    const char *name = strrchr(path, '/') + 1, *counters = strstr(path, "/hsperfdata_"),
               *end = strstr(name, ".so");
    if (counters && strtol(name, NULL, 10) == target->own_pid)
        snprintf(target->counters, sizeof target->counters, "%s", counters + 1);
    libraries->has_jvm |= starts_with(name, "libjvm.so") || starts_with(name, "libjvm.dylib");
    if (end && starts_with(name, "libhprof") && !starts_with(name, "libhprof_") &&
        !strstr(path, "/lib/amd64/") && !strstr(path, "/lib/aarch64/"))
        snprintf(target->loaded_agent, sizeof target->loaded_agent, "%.*s", (int)(end + 3 - path),
                 path);
}

static bool read_libraries(struct target *target, struct error *err) {
    struct libraries libraries = {target};
    if (!process_list_mapped_files(target->pid, note_mapped_file, &libraries))
        return error_errno(err, "cannot look into process %d; run as its user or as root",
                           target->pid);
    return libraries.has_jvm || error_set(err, ERROR_INPUT, "process %d is not a JVM", target->pid);
}

static bool open_folders(struct target *target, const struct process *process, struct error *err) {
    char path[PATH_MAX];
    target->shares_files = process_shares_files(target->pid);
    process_name_temp_folder(process, target->temp_name);
    process_find_file(target->pid, target->temp_name, path);
    target->temp_folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return target->temp_folder >= 0 || error_errno(err, "cannot open %s", path);
}

bool target_open(struct target *target, int pid, struct error *err) {
    struct process process;
    if (!process_read(pid, &process))
        return error_set(err, ERROR_INPUT, "there is no process %d", pid);
    if (process.group_leader != pid)
        return error_set(err, ERROR_INPUT, "%d is a thread of process %d", pid,
                         process.group_leader);
    *target = (struct target){.pid = pid, .own_pid = process.own_pid};
    if (!read_libraries(target, err) || !open_folders(target, &process, err))
        return false;
    /* A JVM listens only to its own user and group. */
    return ((getegid() == process.gid || setegid(process.gid) == 0) &&
            (geteuid() == process.uid || seteuid(process.uid) == 0)) ||
           error_errno(err, "cannot become the user and group of process %d", pid);
}

int target_make_file(const struct target *target, const char *suffix, char *path, size_t size,
                     struct error *err) {
    char name[64], own_path[PATH_MAX];
    snprintf(name, sizeof name, "libhprof-XXXXXX%s", suffix);
    os_path_in_folder(target->temp_folder, name, own_path, sizeof own_path);
    int fd = mkostemps(own_path, (int)strlen(suffix), O_CLOEXEC);
    if (fd < 0)
        error_errno(err, "cannot write in the /tmp of process %d", target->pid);
    size_t length = (size_t)snprintf(path, size, "%s", target->temp_name);
    if (length < size)
        snprintf(path + length, size - length, "%s", strrchr(own_path, '/'));
    return fd;
}

void target_remove_file(const struct target *target, const char *path) {
    unlinkat(target->temp_folder, strrchr(path, '/') + 1, 0);
}

/* Anyone may make a socket in /tmp, so who listens is checked. */
static int try_connect(const struct target *target) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char name[32];
    snprintf(name, sizeof name, ".java_pid%d", target->own_pid);
    os_path_in_folder(target->temp_folder, name, address.sun_path, sizeof address.sun_path);
    int fd = os_socket(AF_UNIX);
    if (fd < 0 || (connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                   process_of_peer(fd) == target->pid))
        return fd;
    close(fd);
    return -1;
}

static bool is_stopped(const struct target *target) {
    struct process process;
    return process_read(target->pid, &process) && process.is_stopped;
}

bool attach_is_interrupted(void) {
    sigset_t pending;
    return sigpending(&pending) == 0 &&
           (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
            sigismember(&pending, SIGHUP));
}

/* A tracer stops its process again and again, but only for a moment. */
static bool check_running(const struct target *target, struct error *err) {
    for (int ms = 0; is_stopped(target); ms += POLL_MS) {
        if (ms >= GRACE_MS)
            return error_set(
                err, ERROR_INPUT,
                "process %d is stopped; resume it with kill -CONT %d, or leave its debugger",
                target->pid, target->pid);
        usleep(POLL_MS * 1000);
    }
    return true;
}

/* SIGQUIT makes a JVM listen if it finds the flag file. It would kill one that does not catch it
 * yet, and make one that cannot listen print its threads. */
static int wake_and_connect(const struct target *target, struct error *err) {
    char flag[32];
    snprintf(flag, sizeof flag, ".attach_pid%d", target->own_pid);
    int fd = openat(target->temp_folder, flag, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0 || close(fd) != 0) {
        error_errno(err, "cannot write in the /tmp of process %d", target->pid);
        return -1;
    }
    bool signalled = false;
    struct process process;
    fd = -1;
    for (int ms = 0; fd < 0 && ms < PATIENCE_MS && !attach_is_interrupted() &&
                     process_read(target->pid, &process);
         ms += POLL_MS) {
        if (!signalled && process.catches_quit)
            signalled = kill(target->pid, SIGQUIT) == 0;
        usleep(POLL_MS * 1000);
        fd = try_connect(target);
    }
    unlinkat(target->temp_folder, flag, 0);
    if (fd < 0)
        error_record(err, ERROR_INPUT,
                     "process %d does not answer; it may be frozen, stuck, or have "
                     "lost its socket in /tmp",
                     target->pid);
    return fd;
}

static int connect_to_jvm(const struct target *target, struct error *err) {
    if (!check_running(target, err))
        return -1;
    errno = 0;
    int fd = try_connect(target);
    if (fd >= 0)
        return fd;
    if (errno == EAGAIN)
        error_record(err, ERROR_INPUT, "process %d has yet to answer earlier requests",
                     target->pid);
    else if (!attach_is_allowed(target))
        error_record(err, ERROR_INPUT, "process %d runs with -XX:+DisableAttachMechanism",
                     target->pid);
    else
        return wake_and_connect(target, err);
    return -1;
}

/* A heap dump may take minutes, so there is no limit. After an interrupt the JVM gets a moment
 * more, since a recording that is known to have started can be stopped in order. */
static bool await_answer(const struct target *target, int fd, struct error *err) {
    enum { STEP_MS = 100 };
    for (int ms = 0; poll(&(struct pollfd){fd, POLLIN, 0}, 1, STEP_MS) <= 0;) {
        ms += attach_is_interrupted() ? STEP_MS : 0;
        if (ms > GRACE_MS)
            return error_set(err, ERROR_INPUT,
                             "interrupted before process %d answered; it may still obey later",
                             target->pid);
        if (!check_running(target, err))
            return false;
    }
    return true;
}

/* The JVM's own status, and then the agent's: bare on JDK 8, later after "return code: ". */
static bool read_answer(const struct target *target, int fd, bool *accepted, struct error *err) {
    char text[2048];
    size_t used = 0;
    for (ssize_t part = 1; part > 0; used += part > 0 ? (size_t)part : 0) {
        if (!await_answer(target, fd, err))
            return false;
        part = read(fd, text + used, sizeof text - 1 - used);
    }
    while (used && text[used - 1] == '\n')
        used--;
    text[used] = '\0';
    if (!used)
        return error_set(err, ERROR_INPUT, "the JVM ended before it answered");
    const char *rest = text + strcspn(text, "\n");
    rest += strspn(rest, "\n");
    int code = 0;
    if (sscanf(rest, "return code: %d", &code) != 1 && sscanf(rest, "%d", &code) != 1)
        return error_set(err, ERROR_INPUT, "the JVM did not load the agent%s%s", *rest ? ": " : "",
                         rest);
    *accepted = code == 0;
    return true;
}

bool target_load_agent(const struct target *target, const char *library, const char *options,
                       bool *accepted, struct error *err) {
    if (strlen(library) >= MAX_ARGUMENT_BYTES || strlen(options) >= MAX_ARGUMENT_BYTES)
        return error_set(err, ERROR_INPUT, "a JVM takes at most %d bytes of options",
                         MAX_ARGUMENT_BYTES - 1);
    int fd = connect_to_jvm(target, err);
    if (fd < 0)
        return false;
    char request[2 * MAX_ARGUMENT_BYTES + 16];
    int length =
        snprintf(request, sizeof request, "1%cload%c%s%ctrue%c%s", 0, 0, library, 0, 0, options) +
        1;
    bool ok = (send(fd, request, (size_t)length, MSG_NOSIGNAL) == length ||
               error_errno(err, "cannot reach the JVM")) &&
              read_answer(target, fd, accepted, err);
    close(fd);
    return ok;
}
