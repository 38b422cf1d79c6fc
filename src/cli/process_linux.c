#include "cli/process.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "cli/small_file.h"

static FILE *open_proc(int pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

bool process_read(int pid, struct process *process) {
    FILE *file = open_proc(pid, "status");
    bool is_zombie = false;
    *process = (struct process){.own_pid = pid};
    for (char line[512]; file && fgets(line, sizeof line, file);) {
        const char *last = strrchr(line, '\t');
        sscanf(line, "Uid: %*u %u", &process->uid);
        sscanf(line, "Gid: %*u %u", &process->gid);
        sscanf(line, "Tgid: %d", &process->group_leader);
        is_zombie |= strncmp(line, "State:\tZ", 8) == 0;
        process->is_stopped |= strncasecmp(line, "State:\tT", 8) == 0;
        if (last && strncmp(line, "NSpid:", 6) == 0)
            process->own_pid = (int)strtol(last, NULL, 10);
        if (last && strncmp(line, "SigCgt:", 7) == 0)
            process->catches_quit = strtoull(last, NULL, 16) >> (SIGQUIT - 1) & 1;
    }
    return file && fclose(file) == 0 && !is_zombie;
}

bool process_list_mapped_files(int pid, void (*visit)(void *self, const char *path), void *self) {
    FILE *file = open_proc(pid, "maps");
    for (char line[PATH_MAX + 128]; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        if (strchr(line, '/'))
            visit(self, strchr(line, '/'));
    }
    return file && fclose(file) == 0;
}

char *process_read_words(int pid, enum process_words which, size_t *size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid,
             which == PROCESS_ARGUMENTS ? "cmdline" : "environ");
    return read_small_file(AT_FDCWD, path, size);
}

bool process_shares_files(int pid) {
    char path[64];
    struct stat ours, theirs;
    snprintf(path, sizeof path, "/proc/%d/ns/mnt", pid);
    return stat("/proc/self/ns/mnt", &ours) != 0 || stat(path, &theirs) != 0 ||
           ours.st_ino == theirs.st_ino;
}

void process_find_file(int pid, const char *path, char found[PATH_MAX]) {
    snprintf(found, PATH_MAX, "/proc/%d/%s%s", pid, path[0] == '/' ? "root" : "cwd/", path);
}

void process_name_temp_folder(const struct process *process UNUSED, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "/tmp");
}

int process_of_peer(int fd) {
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 ? peer.pid
                                                                                          : 0;
}
