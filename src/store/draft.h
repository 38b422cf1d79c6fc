/* A file that is written under a temporary name, and takes its real one only when it is whole. */
#pragma once

#include "base/error.h"

#define DRAFT_MARK ".part-" /* in the temporary name */

/* Starts with `fd` at -1. */
struct draft {
    char *path;
    int fd;
};

/* Makes an empty file with mode 0600 beside `final_path`, and removes the drafts that killed
 * processes left there. */
bool draft_create(struct draft *draft, const char *final_path, struct error *err);
/* Flushes it to disk and renames it. */
bool draft_publish(struct draft *draft, const char *final_path, bool replace, struct error *err);
/* Removes it unless it was published. */
void draft_discard(struct draft *draft);
/* Removes every draft. For signal handlers. */
void draft_remove_sigsafe(void);
