#include "explore/web/pinned.h"

#include <fcntl.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/os.h"
#include "import/place.h"
#include "report/results.h"
#include "store/database.h"

/* The first pages have SQLite's count of changes, and say which dump was imported. */
enum { TELLING_BYTES = 256 << 10 };

struct pinned {
    int fd;
    struct stat status;
    uint64_t digest;
    struct import_options options;
    char *temp_folder;
};

static uint64_t digest_of(int fd, struct error *err) {
    AUTO_FREE uint8_t *start = allocate(TELLING_BYTES, err);
    if (start && pread(fd, start, TELLING_BYTES, 0) < 0)
        error_record_errno(err, "cannot read the database");
    return start ? XXH64(start, TELLING_BYTES, 0) : 0;
}

/* A pipe's database loses its name at once, so nothing is left however we end. */
static bool pin_stream(struct pinned *pinned, const char *file, struct error *err) {
    struct import_options plain = pinned->options;
    plain.labels = NULL;
    plain.add_results = results_store;
    CLEANUP(draft_discard) struct draft draft = {.fd = -1};
    pinned->temp_folder = import_temp_folder(&plain, NULL, err);
    AUTO_FREE char *path =
        pinned->temp_folder ? allocate_text(err, "%s/hprof-serve.db", pinned->temp_folder) : NULL;
    return path && import_to_draft(file, &plain, path, &draft, err) &&
           ((pinned->fd = open(draft.path, O_RDONLY | O_CLOEXEC)) >= 0 ||
            error_errno(err, "cannot open the database"));
}

static bool pin_file(struct pinned *pinned, const char *file, struct error *err) {
    AUTO_WORKSPACE struct workspace *first = workspace_open(file, &pinned->options, err);
    return first && (pinned->temp_folder = allocate_text(err, "%s", first->temp_folder)) &&
           ((pinned->fd = open(sqlite3_db_filename(first->db, "main"), O_RDONLY | O_CLOEXEC)) >=
                0 ||
            error_errno(err, "cannot open the database"));
}

struct pinned *pinned_open(const char *file, const struct import_options *options,
                           struct error *err) {
    struct pinned *pinned = allocate(sizeof *pinned, err);
    if (!pinned)
        return NULL;
    *pinned = (struct pinned){.fd = -1, .options = *options};
    if ((is_stream(file) ? pin_stream(pinned, file, err) : pin_file(pinned, file, err)) &&
        (fstat(pinned->fd, &pinned->status) == 0 || error_errno(err, "cannot read the database")))
        pinned->digest = digest_of(pinned->fd, err);
    pinned->options.temp_dir = pinned->temp_folder;
    if (!error_is_set(err))
        return pinned;
    pinned_close(pinned);
    return NULL;
}

void pinned_close(struct pinned *pinned) {
    if (!pinned)
        return;
    if (pinned->fd >= 0)
        close(pinned->fd);
    free(pinned->temp_folder);
    free(pinned);
}

struct workspace *pinned_workspace(const struct pinned *pinned, struct listener listener,
                                   struct error *err) {
    struct import_options options = pinned->options;
    options.listener = listener;
    return workspace_with(database_open_descriptor(pinned->fd, err), &options, err);
}

/* A new time alone proves nothing: hprof-import touches a database that it reuses. */
bool pinned_is_intact(const struct pinned *pinned, struct error *err) {
    struct stat now;
    return (fstat(pinned->fd, &now) == 0 && now.st_size == pinned->status.st_size &&
            (os_modified_ns(&now) == os_modified_ns(&pinned->status) ||
             digest_of(pinned->fd, err) == pinned->digest)) ||
           error_set(err, ERROR_DAMAGED,
                     "the database was overwritten while it was served; start hprof-serve again");
}

const char *pinned_temp_folder(const struct pinned *pinned) {
    return pinned->temp_folder;
}
