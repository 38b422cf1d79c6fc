#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/host/host.h"

#ifndef SYS_epoll_pwait2 /* older headers; it is the same on every CPU */
#define SYS_epoll_pwait2 441
#endif

int host_thread_id(void) {
    return (int)syscall(SYS_gettid);
}

/* Empty on failure. */
static void read_task_file(int id, const char *name, char *text, size_t size) {
    snprintf(text, size, "/proc/self/task/%d/%s", id, name);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    text[length > 0 ? length : 0] = '\0';
}

/* The letter in /proc, or 0. */
static char thread_state(int id) {
    char text[128];
    read_task_file(id, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return (char)(name_end && name_end[1] ? name_end[2] : 0);
}

bool host_thread_is_running(int id) {
    return thread_state(id) == 'R';
}

bool host_thread_exists(int id) {
    return thread_state(id) != 0;
}

bool host_list_threads(u32_vec *ids) {
    DIR *folder = opendir("/proc/self/task");
    struct error err = {0};
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            (void)VEC_PUSH(*ids, &err, (uint32_t)strtoul(entry->d_name, NULL, 10));
    return folder && closedir(folder) == 0;
}

static const char *value_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

/* `call` has the number of a system call and its arguments. During these, a thread has another mask
 * than its own. */
static bool waits_for_signals(const char *call) {
    char *next;
    long number = strtol(call, &next, 10);
    int mask_at = number == SYS_rt_sigtimedwait || number == SYS_rt_sigsuspend ? 1
                  : number == SYS_ppoll                                        ? 4
                  : number == SYS_epoll_pwait || number == SYS_epoll_pwait2    ? 5
                  : number == SYS_pselect6                                     ? 6
                                                                               : 0;
    uint64_t mask = 0;
    while (mask_at-- > 0)
        mask = strtoull(next, &next, 16);
    return mask != 0;
}

struct host_thread host_look_at_thread(int id, int signal) {
    char call[256], status[8192], call_after[256];
    read_task_file(id, "syscall", call, sizeof call);
    read_task_file(id, "status", status, sizeof status);
    read_task_file(id, "syscall", call_after, sizeof call_after);
    struct host_thread thread = {
        .sleeps = strtoull(value_after(status, "\nvoluntary_ctxt_switches:"), NULL, 10)};
    const char *name = value_after(status, "Name:\t"), *mask = value_after(status, "\nSigBlk:");
    snprintf(thread.name, sizeof thread.name, "%.*s", (int)strcspn(name, "\n"), name);
    bool is_blocked = strtoull(mask, NULL, 16) >> (signal - 1) & 1;
    bool is_asleep = call[0] >= '0' && call[0] <= '9' && strcmp(call, call_after) == 0;
    thread.welcome = is_blocked || waits_for_signals(call) ? SIGNAL_UNWELCOME
                     : is_asleep && mask[0]                ? SIGNAL_WELCOME
                                                           : SIGNAL_IN_DOUBT;
    return thread;
}
