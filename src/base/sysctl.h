/* Asks the kernel of macOS or FreeBSD. */
#pragma once

#include "base/common.h"

/* A number of 4 or 8 bytes; 0 if the system lacks it. */
uint64_t sysctl_number(const char *name);
/* An answer of any size with a NUL after it, to free; or NULL, with `size` at 0. */
void *sysctl_named(const char *name, size_t *size);
void *sysctl_numbered(const int *name, unsigned parts, size_t *size);

#define SYSCTL_OF(size, ...)                                                                       \
    sysctl_numbered((const int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int), size)
