#include "explore/mcp/shelf.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "import/place.h"
#include "report/results.h"
#include "store/database.h"

static void clear(struct shelved *place) {
    workspace_close(place->workspace);
    if (place->draft.path)
        draft_discard(&place->draft);
    free(place->file);
    free(place->database);
    *place = (struct shelved){.draft.fd = -1};
}

void shelf_free(struct shelf *shelf) {
    for (size_t i = 0; i < SHELF_PLACES; i++)
        clear(&shelf->places[i]);
}

static bool is_unchanged(const char *path, const struct stat *before) {
    struct stat now;
    return lstat(path, &now) == 0 && now.st_dev == before->st_dev && now.st_ino == before->st_ino &&
           now.st_size == before->st_size && os_changed_ns(&now) == os_changed_ns(before);
}

/* The dump's database in this folder, under hprof-import's names: an earlier one, or else a new one
 * if we may write. NULL if neither. A link may lead anywhere, so it only takes up its name. */
static char *database_in(const char *folder, const char *dump, const struct import_options *options,
                         struct error *err) {
    const char *name = strrchr(dump, '/') + 1;
    for (int choice = 1;; choice++) {
        struct stat status;
        AUTO_FREE char *path = choice == 1
                                   ? allocate_text(err, "%s/%s.db", folder, name)
                                   : allocate_text(err, "%s/%s.%d.db", folder, name, choice);
        if (!path)
            return NULL;
        if (lstat(path, &status) != 0)
            return access(folder, W_OK) == 0 ? import_to_name(dump, options, path, false, err)
                                             : NULL;
        if (S_ISREG(status.st_mode) && import_is_current(dump, options, path))
            return allocate_text(err, "%s", path);
    }
}

/* It stays a draft, so it is private, and goes when we do. A comparison needs it to have a name. */
static char *temporary_database(struct shelved *place, const struct import_options *options,
                                struct error *err) {
    AUTO_FREE char *folder = import_temp_folder(options, NULL, err);
    AUTO_FREE char *path = folder ? allocate_text(err, "%s/hprof-mcp.db", folder) : NULL;
    return path && import_to_draft(place->file, options, path, &place->draft, err)
               ? allocate_text(err, "%s", place->draft.path)
               : NULL;
}

/* Beside the dump, or else in the first of the folders that takes it. */
static char *database_of(struct shelved *place, const struct folders *folders,
                         struct import_options options, struct error *err) {
    AUTO_FREE char *copy = allocate_text(err, "%s", place->file);
    if (!copy || database_application_id(copy) >= 0)
        return allocate_text(err, "%s", place->file);
    options.labels = NULL; /* these two hold for the workspace only */
    options.knowledge = NULL;
    options.add_results = results_store;
    char *path = database_in(dirname(copy), place->file, &options, err);
    for (size_t i = 0; !path && !error_is_set(err) && i < folders->count; i++)
        path = database_in(folders->paths[i], place->file, &options, err);
    return path || error_is_set(err) ? path : temporary_database(place, &options, err);
}

/* workspace_open would import anything but a database, and into the current folder. */
static bool fill(struct shelved *place, const struct folders *folders, const char *file,
                 const struct import_options *options, struct error *err) {
    if (lstat(file, &place->file_status) != 0)
        return error_errno(err, "cannot read it");
    place->file = allocate_text(err, "%s", file);
    place->database = place->file ? database_of(place, folders, *options, err) : NULL;
    if (!place->database)
        return false;
    if (lstat(place->database, &place->database_status) != 0 || !database_is_ours(place->database))
        return error_set(err, ERROR_INPUT, "it is not a database that hprof-import made");
    return (place->workspace = workspace_open(place->database, options, err)) != NULL;
}

/* The file's own place, or else the one that has gone unused longest. */
static struct shelved *place_for(struct shelf *shelf, const char *file,
                                 const struct workspace *busy) {
    struct shelved *oldest = shelf->places;
    for (struct shelved *place = shelf->places; place < shelf->places + SHELF_PLACES; place++) {
        if (place->workspace && place->workspace != busy && strcmp(place->file, file) == 0)
            return place;
        oldest = place->last_use < oldest->last_use ? place : oldest;
    }
    return oldest;
}

struct workspace *shelf_take(struct shelf *shelf, const struct folders *folders, const char *file,
                             const struct import_options *options, const struct workspace *busy,
                             struct error *err) {
    struct shelved *place = place_for(shelf, file, busy);
    if (!place->workspace || strcmp(place->file, file) != 0 ||
        !is_unchanged(file, &place->file_status) ||
        !is_unchanged(place->database, &place->database_status)) {
        clear(place);
        if (!fill(place, folders, file, options, err)) {
            clear(place);
            return NULL;
        }
    }
    place->last_use = ++shelf->uses;
    return place->workspace;
}
