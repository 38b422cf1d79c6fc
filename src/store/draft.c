#include "store/draft.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/os.h"

#define UNIQUE_PART "XXXXXX"

/* The drafts that a fatal signal removes. Any beyond these are left to remove_abandoned. */
static _Atomic(const char *) open_paths[16];

static void replace_open_path(const char *old, const char *path) {
    for (size_t i = 0; i < COUNT_OF(open_paths); i++)
        if (atomic_compare_exchange_strong(&open_paths[i], &(const char *){old}, path))
            return;
}

/* A draft's owner holds its lock for life, and takes it before writing anything. */
static void remove_if_abandoned(int folder, const char *name) {
    int fd = openat(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0)
        return;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        flock(fd, LOCK_EX | LOCK_NB) == 0)
        unlinkat(folder, name, 0);
    close(fd);
}

static void remove_abandoned(const char *pattern) {
    const char *slash = strrchr(pattern, '/');
    const char *name = slash ? slash + 1 : pattern;
    AUTO_FREE char *copy = strdup(pattern);
    DIR *folder = copy ? opendir(dirname(copy)) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strlen(entry->d_name) == strlen(name) &&
            strncmp(entry->d_name, name, strlen(name) - strlen(UNIQUE_PART)) == 0)
            remove_if_abandoned(dirfd(folder), entry->d_name);
    closedir(folder);
}

bool draft_create(struct draft *draft, const char *final_path, struct error *err) {
    char *path = allocate_text(err, "%s" DRAFT_MARK UNIQUE_PART, final_path);
    if (!path)
        return false;
    remove_abandoned(path);
    draft->fd = mkstemp(path);
    if (draft->fd < 0) {
        error_errno(err, "cannot create %s", final_path);
        free(path);
        return false;
    }
    replace_open_path(NULL, draft->path = path);
    flock(draft->fd, LOCK_EX); /* where locks do not work, nobody can take one to remove it */
    return true;
}

static void forget(struct draft *draft) {
    replace_open_path(draft->path, NULL);
    free(draft->path);
    draft->path = NULL;
}

bool draft_publish(struct draft *draft, const char *final_path, bool replace, struct error *err) {
    if (fsync(draft->fd) != 0 || (replace ? rename : os_rename_new)(draft->path, final_path) != 0)
        return error_errno(err, "cannot write %s", final_path);
    forget(draft);
    return true;
}

void draft_discard(struct draft *draft) {
    if (draft->path)
        unlink(draft->path);
    forget(draft);
    if (draft->fd >= 0)
        close(draft->fd);
    draft->fd = -1;
}

void draft_remove_sigsafe(void) {
    for (size_t i = 0; i < COUNT_OF(open_paths); i++) {
        const char *path = open_paths[i];
        if (path)
            unlink(path);
    }
}
