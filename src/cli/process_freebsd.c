/* A JVM in a jail is reached from inside that jail. */
#include "cli/process.h"

#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

#include <sys/socket.h>
#include <sys/sysctl.h>
#include <sys/ucred.h>
#include <sys/un.h>
#include <sys/user.h>

#include "base/sysctl.h"

bool process_read(int pid, struct process *process) {
    size_t size;
    AUTO_FREE struct kinfo_proc *found = SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_PID, pid);
    if (size < sizeof *found || found->ki_stat == SZOMB)
        return false;
    *process = (struct process){found->ki_uid,
                                found->ki_groups[0],
                                found->ki_pid,
                                pid,
                                sigismember(&found->ki_sigcatch, SIGQUIT) == 1,
                                found->ki_stat == SSTOP};
    return true;
}

/* An entry is only as long as its path needs. */
bool process_list_mapped_files(int pid, void (*visit)(void *self, const char *path), void *self) {
    size_t size;
    AUTO_FREE char *entries = SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_VMMAP, pid);
    const struct kinfo_vmentry *entry;
    for (size_t at = 0; at + offsetof(struct kinfo_vmentry, kve_path) < size;
         at += (size_t)entry->kve_structsize) {
        entry = (const struct kinfo_vmentry *)(entries + at);
        if (entry->kve_structsize <= 0)
            break;
        if (entry->kve_path[0] == '/')
            visit(self, entry->kve_path);
    }
    return entries != NULL;
}

char *process_read_words(int pid, enum process_words which, size_t *size) {
    return SYSCTL_OF(size, CTL_KERN, KERN_PROC,
                     which == PROCESS_ARGUMENTS ? KERN_PROC_ARGS : KERN_PROC_ENV, pid);
}

bool process_shares_files(int pid UNUSED) {
    return true;
}

void process_find_file(int pid, const char *path, char found[PATH_MAX]) {
    size_t size;
    AUTO_FREE struct kinfo_file *folder = SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_CWD, pid);
    bool is_relative = path[0] != '/' && size > offsetof(struct kinfo_file, kf_path);
    snprintf(found, PATH_MAX, "%s%s%s", is_relative ? folder->kf_path : "", is_relative ? "/" : "",
             path);
}

void process_name_temp_folder(const struct process *process UNUSED, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "/tmp");
}

int process_of_peer(int fd) {
    struct xucred peer;
    return getsockopt(fd, SOL_LOCAL, LOCAL_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0
               ? peer.cr_pid
               : 0;
}
