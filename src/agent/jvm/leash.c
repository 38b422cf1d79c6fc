#include "agent/jvm/leash.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static int leash = -1;

bool leash_is_cut(void) {
    return leash >= 0 && flock(leash, LOCK_SH | LOCK_NB) == 0;
}

void leash_take(const char *reply_path) {
    leash = open(reply_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (leash_is_cut() || errno != EWOULDBLOCK)
        leash_drop();
}

void leash_drop(void) {
    if (leash >= 0)
        close(leash);
    leash = -1;
}
