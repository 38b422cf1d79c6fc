#pragma once

#include <fcntl.h>

#include "base/common.h"

/* The first 2 MiB of a regular file and then a NUL, to free; or NULL. */
char *read_small_file(int folder, const char *path, size_t *size);
