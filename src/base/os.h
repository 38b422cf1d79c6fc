/* Everything that differs between operating systems. Plain POSIX calls are made where needed. */
#pragma once

#include <sys/stat.h>

#include "base/common.h"

/* Zeroed pages, or NULL. Growing may move them; the new part is zeroed too. */
void *os_pages_map(size_t bytes);
void *os_pages_grow(void *pages, size_t old_bytes, size_t new_bytes);
void os_pages_unmap(void *pages, size_t bytes);

/* Nanoseconds on a clock that never jumps, and milliseconds since 1970. Signal-safe. */
uint64_t os_now_ns(void);
uint64_t os_date_ms(void);

/* The folder of the running program, to free; NULL if it is unknown. */
char *os_program_folder(void);
/* The CPUs that this process may run on. */
int os_cpu_count(void);
int64_t os_modified_ns(const struct stat *status);
/* Starts writing a file's dirty pages without waiting, so that a later fsync is short. */
void os_start_writeback(int fd);
/* Like rename, but fails with EEXIST where the file system can tell that `to` exists. */
int os_rename_new(const char *from, const char *to);
/* The width of the terminal on `fd`, or 0 if it is none. $COLUMNS overrides a terminal's own. */
int os_terminal_columns(int fd);
