/* HotSpot's attach protocol, which is how jcmd talks to a JVM. */
#pragma once

#include <limits.h>

#include "base/error.h"

struct target {
    int pid, own_pid;         /* as we see it, and as it sees itself in a container */
    int temp_folder;          /* its /tmp */
    char temp_name[PATH_MAX]; /* of that, to the JVM */
    bool shares_files;
    char counters[NAME_MAX + 16]; /* its hsperfdata file, from its /tmp; or empty */
    char loaded_agent[PATH_MAX];  /* our library, if the JVM has it already */
};

/* Checks that the process is a JVM, and as root takes on its user. Sends it nothing. */
bool target_open(struct target *target, int pid, struct error *err);
bool target_is_alive(const struct target *target);
/* Whether SIGINT, SIGTERM or SIGHUP has come while it was blocked. */
bool attach_is_interrupted(void);

/* Makes a file in the JVM's /tmp. Returns its descriptor, and its name as the JVM sees it. */
int target_make_file(const struct target *target, const char *suffix, char *path, size_t size,
                     struct error *err);
void target_remove_file(const struct target *target, const char *path);

/* Has the JVM load the library and call it. `accepted` is the agent's answer. It gives up on a JVM
 * that is stopped, and soon after a signal that the caller has blocked. */
bool target_load_agent(const struct target *target, const char *library, const char *options,
                       bool *accepted, struct error *err);
