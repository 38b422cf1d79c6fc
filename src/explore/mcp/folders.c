#include "explore/mcp/folders.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "report/wording.h"
#include "store/database.h"
#include "store/draft.h"

enum { LISTED_DUMPS = 20, SEARCHED_FOLDERS = 500, SEARCHED_ENTRIES = 20000 };

bool folders_add(struct folders *folders, const char *path, struct error *err) {
    if (folders->count == MAX_FOLDERS)
        return error_set(err, ERROR_INPUT, "name at most %d folders", MAX_FOLDERS);
    struct stat status;
    char *real = stat(path, &status) == 0 ? realpath(path, NULL) : NULL;
    if (!real)
        return error_errno(err, "cannot read the folder %s", path);
    folders->paths[folders->count++] = real;
    return S_ISDIR(status.st_mode) ||
           error_set(err, ERROR_INPUT, "%s is not a folder; name the folder that holds the dumps",
                     path);
}

void folders_free(struct folders *folders) {
    while (folders->count)
        free(folders->paths[--folders->count]);
}

/* What follows the folder in `path`; NULL if it is not under it. */
static const char *part_under(const char *folder, const char *path) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

/* This asks no file system, or "../secret/../dumps/a.hprof" would tell that "secret" exists. */
static void remove_dots(char *path) {
    char *end = path;
    for (const char *part = path; *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            char *slash = (char *)find_last(path, '/', (size_t)(end - path));
            end = slash ? slash : path;
        } else if (length != 1 || part[0] != '.') {
            *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
        }
        part += length;
    }
    end[end == path] = '\0';
}

static char *find_from(const struct folders *folders, const char *start, const char *name,
                       struct error *err) {
    AUTO_FREE char *path = allocate_text(err, "%s/%s", name[0] == '/' ? "" : start, name);
    if (!path)
        return NULL;
    remove_dots(path);
    char *real = realpath(path, NULL);
    for (size_t i = 0; real && i < folders->count; i++)
        if (part_under(folders->paths[i], real))
            return real;
    free(real);
    return NULL;
}

char *folders_find(const struct folders *folders, const char *name, struct error *err) {
    AUTO_FREE char *current = realpath(".", NULL);
    char *path = NULL;
    for (size_t i = 0; !path && i < folders->count; i++)
        path = find_from(folders, folders->paths[i], name, err);
    if (!path && current)
        path = find_from(folders, current, name, err);
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return path;
    free(path);
    error_record(err, ERROR_INPUT,
                 "there is no regular file '%.200s' under the folders that this server may read",
                 name);
    return NULL;
}

struct search {
    char *queue[SEARCHED_FOLDERS]; /* so that the nearest folders come first */
    size_t queued, entries;
    bool is_cut;
    struct dump_file {
        json_t *name;
        time_t time;
    } newest[LISTED_DUMPS + 1];
    size_t found;
};

/* A database beside its dump would only repeat it. */
static bool is_worth_listing(const char *path) {
    const char *name = strrchr(path, '/') + 1, *suffix = strrchr(name, '.');
    if (!suffix || strstr(name, DRAFT_MARK))
        return false;
    if (strcmp(suffix, ".db") != 0)
        return strstr(name, ".hprof") != NULL;
    AUTO_FREE char *dump = strndup(path, (size_t)(suffix - path));
    return dump && access(dump, F_OK) != 0 && database_is_ours(path);
}

static void add_dump(struct search *search, const char *name, time_t time) {
    size_t place = min_u64(search->found++, LISTED_DUMPS);
    json_decref(search->newest[LISTED_DUMPS].name);
    for (; place && search->newest[place - 1].time < time; place--)
        search->newest[place] = search->newest[place - 1];
    search->newest[place] = (struct dump_file){report_text(name, &(struct error){0}), time};
}

static void add_folder(struct search *search, const char *path) {
    char *copy = search->queued < SEARCHED_FOLDERS ? strdup(path) : NULL;
    search->is_cut |= !copy;
    if (copy)
        search->queue[search->queued++] = copy;
}

/* It follows no link. Names are given from `top`, unless that is NULL. */
static void search_folder(struct search *search, const char *path, const char *top) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry;
         search->entries++ < SEARCHED_ENTRIES && (entry = readdir(folder));) {
        struct stat status;
        AUTO_FREE char *child =
            allocate_text(&(struct error){0}, "%s/%s", path[1] ? path : "", entry->d_name);
        if (!child || entry->d_name[0] == '.' || lstat(child, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            add_folder(search, child);
        else if (S_ISREG(status.st_mode) && is_worth_listing(child))
            add_dump(search, top ? part_under(top, child) : child, status.st_mtime);
    }
    closedir(folder);
}

json_t *folders_list_dumps(const struct folders *folders) {
    struct search search = {0};
    json_t *tops = json_array(), *names = json_array();
    for (size_t i = 0; i < folders->count; i++) {
        add_folder(&search, folders->paths[i]);
        json_array_append_new(tops, report_text(folders->paths[i], &(struct error){0}));
    }
    for (size_t i = 0; i < search.queued; i++) {
        search_folder(&search, search.queue[i], folders->count == 1 ? folders->paths[0] : NULL);
        free(search.queue[i]);
    }
    for (size_t i = 0; i < LISTED_DUMPS; i++)
        json_array_append_new(names, search.newest[i].name);
    json_decref(search.newest[LISTED_DUMPS].name);
    if (search.found > LISTED_DUMPS)
        json_array_append_new(names, json_sprintf("and %zu older", search.found - LISTED_DUMPS));
    json_auto_t *where = joined(tops, ", "), *list = joined(names, ", ");
    return json_sprintf("Dumps under %s, newest first: %s.%s", json_string_value(where),
                        list ? json_string_value(list) : "none named *.hprof*",
                        search.is_cut || search.entries > SEARCHED_ENTRIES
                            ? " There were too many files to look at them all."
                            : "");
}
