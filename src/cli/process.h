/* Another process, as each system tells of it. */
#pragma once

#include <limits.h>

#include "base/common.h"

struct process {
    unsigned uid, gid;
    int group_leader; /* differs if the id is a thread's */
    int own_pid;      /* as it sees itself, in a container */
    bool catches_quit, is_stopped;
};

/* False if there is none, or it has ended. */
bool process_read(int pid, struct process *process);
/* False, with errno set, if we may not look. */
bool process_list_mapped_files(int pid, void (*visit)(void *self, const char *path), void *self);

enum process_words { PROCESS_ARGUMENTS, PROCESS_ENVIRONMENT };
/* Each ends in a NUL, and one more follows the `size` bytes. To free; or NULL. */
char *process_read_words(int pid, enum process_words which, size_t *size);

bool process_shares_files(int pid); /* it is in no container */
/* Our path to what it calls `path`. */
void process_find_file(int pid, const char *path, char found[PATH_MAX]);
/* Where a JVM has its socket, by its own name for it. */
void process_name_temp_folder(const struct process *process, char path[PATH_MAX]);
/* The process at the other end of a connected Unix socket, or 0. */
int process_of_peer(int fd);
