/* The folders that a client may read under. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum { MAX_FOLDERS = 64 };

struct folders {
    char *paths[MAX_FOLDERS]; /* absolute, with no links */
    size_t count;
};

bool folders_add(struct folders *folders, const char *path, struct error *err);
void folders_free(struct folders *folders);

/* The real path of a regular file under one of them, to free. `name` is absolute, or relative to
 * one of them or to the current folder. A file outside gets the same error as a missing one. */
char *folders_find(const struct folders *folders, const char *name, struct error *err);
/* A sentence that names the newest dumps and databases under them. */
json_t *folders_list_dumps(const struct folders *folders);
