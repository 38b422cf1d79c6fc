/* The workspaces that stay open between calls, and where their databases go. For one thread. */
#pragma once

#include <sys/stat.h>

#include "explore/mcp/folders.h"
#include "report/workspace.h"

enum { SHELF_PLACES = 4 };

/* Starts zeroed. */
struct shelf {
    struct shelved {
        struct workspace *workspace; /* NULL if the place is free */
        char *file, *database;
        struct stat file_status, database_status; /* when it was opened */
        struct draft draft;                       /* if the database is only temporary */
        uint64_t last_use;
    } places[SHELF_PLACES];
    uint64_t uses;
};

/* The workspace of a file that folders_find gave; a dump is imported first. It is never `busy`,
 * which may be NULL, and it stays open during the next call at least. NULL on failure. */
struct workspace *shelf_take(struct shelf *shelf, const struct folders *folders, const char *file,
                             const struct import_options *options, const struct workspace *busy,
                             struct error *err);
void shelf_free(struct shelf *shelf);
