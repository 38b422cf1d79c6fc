#include "cli/process.h"

#include <libproc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/sysctl.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/sysctl.h"
#include "cli/start_words.h"

bool process_read(int pid, struct process *process) {
    size_t size;
    AUTO_FREE struct kinfo_proc *found = SYSCTL_OF(&size, CTL_KERN, KERN_PROC, KERN_PROC_PID, pid);
    if (size < sizeof *found || found->kp_proc.p_stat == SZOMB)
        return false;
    *process = (struct process){found->kp_eproc.e_ucred.cr_uid,
                                found->kp_eproc.e_ucred.cr_groups[0],
                                pid,
                                pid,
                                (found->kp_proc.p_sigcatch & sigmask(SIGQUIT)) != 0,
                                found->kp_proc.p_stat == SSTOP};
    return true;
}

/* Each answer is the first region from an address on. After the last, there is none. */
bool process_list_mapped_files(int pid, void (*visit)(void *self, const char *path), void *self) {
    struct proc_regionwithpathinfo region;
    uint64_t address = 0;
    while (proc_pidinfo(pid, PROC_PIDREGIONPATHINFO, address, &region, sizeof region) ==
           sizeof region) {
        if (region.prp_vip.vip_path[0] == '/')
            visit(self, region.prp_vip.vip_path);
        address = max_u64(address + 1, region.prp_prinfo.pri_address + region.prp_prinfo.pri_size);
    }
    return address != 0;
}

char *process_read_words(int pid, enum process_words which, size_t *size) {
    char *block = SYSCTL_OF(size, CTL_KERN, KERN_PROCARGS2, pid);
    *size = start_words_keep(block, *size, which);
    return block;
}

bool process_shares_files(int pid UNUSED) {
    return true;
}

void process_find_file(int pid, const char *path, char found[PATH_MAX]) {
    struct proc_vnodepathinfo folders;
    bool is_relative = path[0] != '/' && proc_pidinfo(pid, PROC_PIDVNODEPATHINFO, 0, &folders,
                                                      sizeof folders) == sizeof folders;
    snprintf(found, PATH_MAX, "%s%s%s", is_relative ? folders.pvi_cdir.vip_path : "",
             is_relative ? "/" : "", path);
}

/* Each user has one, which only that user can ask for. */
void process_name_temp_folder(const struct process *process, char path[PATH_MAX]) {
    uid_t own = geteuid();
    bool has_changed = own != process->uid && seteuid(process->uid) == 0;
    size_t size = confstr(_CS_DARWIN_USER_TEMP_DIR, path, PATH_MAX);
    if ((has_changed && seteuid(own) != 0) || !size || size > PATH_MAX)
        snprintf(path, PATH_MAX, "/tmp");
}

int process_of_peer(int fd) {
    pid_t peer;
    return getsockopt(fd, SOL_LOCAL, LOCAL_PEERPID, &peer, &(socklen_t){sizeof peer}) == 0 ? peer
                                                                                           : 0;
}
