/* Everything that differs between operating systems, and a few POSIX calls that take several steps.
 * A file named *_linux.c, *_macos.c or *_freebsd.c is built for that system, and *_bsd.c for the
 * last two. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/common.h"

/* Zeroed pages, or NULL. Growing may move them; the new part is zeroed too. `fd` is their file, or
 * -1. */
void *os_pages_map(size_t bytes);
void *os_pages_grow(void *pages, size_t old_bytes, size_t new_bytes, int fd);
void os_pages_drop(void *pages, size_t bytes); /* their content is lost */
void os_pages_unmap(void *pages, size_t bytes);
/* Pages that are a file's, which os_pages_grow extends once the file has grown. */
void *os_pages_of_file(int fd, size_t bytes);
/* A file that vanishes with its descriptor, however the process ends. -1 on failure. */
int os_nameless_file(const char *folder);
/* Claims the disk for that part of a file. Sets errno on failure. */
bool os_reserve_file(int fd, uint64_t offset, uint64_t bytes);

/* Each is 0 where there is none. */
struct container_limits {
    uint64_t bytes, free_bytes, millicores;
};

struct container_limits os_container_limits(void);
/* What the machine, the container and ulimit -d leave to this process. */
uint64_t os_available_memory(void);
/* The memory that this process has now. */
uint64_t os_resident_bytes(void);
uint64_t os_peak_resident_bytes(void);
/* For a process that lives long. After the first, which comes before any thread is started, all
 * threads allocate from one heap, and the second gives its free parts back to the system. */
void os_share_heap(void);
void os_trim_heap(void);
/* On Linux, from /proc and the like: the number at `position` in the first line that starts with
 * `label`. "max", -1 and whatever is missing count as 0. */
uint64_t os_read_number(const char *folder, const char *name, const char *label, int position);

/* Nanoseconds on a clock that never jumps, and milliseconds since 1970. Signal-safe. */
uint64_t os_now_ns(void);
uint64_t os_date_ms(void);
uint64_t os_thread_cpu_ns(void);
uint64_t os_process_cpu_ns(void);

static inline uint64_t ns_of_timespec(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline struct timespec timespec_of_ns(uint64_t ns) {
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

/* Systems give a thread from 128 KiB of stack to 8 MiB, so we say how much. SQLite recurses, and
 * needs what a main thread has. Sets errno on failure. */
enum { OS_FULL_STACK = 8 << 20 };
bool os_start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *arg);
/* A condition whose waits end at a time of os_now_ns. */
void os_condition_init(pthread_cond_t *condition);
void os_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_ns);

/* The running program's real path, to free; NULL if it is unknown. */
char *os_program_path(void);
/* Through an open folder. Where the system can, that part is ASCII and outlasts any renaming. */
void os_path_in_folder(int folder, const char *name, char *path, size_t size);
bool os_forbids_programs(int fd); /* its file system is mounted noexec */
/* The CPUs that this process may run on. */
int os_cpu_count(void);
int64_t os_modified_ns(const struct stat *status);
int64_t os_changed_ns(const struct stat *status); /* unlike that, it cannot be set back */
/* These neither block nor pass to a program that we start. -1 or false on failure. */
int os_socket(int family);
bool os_pipe(int ends[2]);

/* A stream whose bytes go to `write`, which returns false on failure. `close` may be NULL. */
struct os_writer {
    bool (*write)(void *self, const char *bytes, size_t count);
    int (*close)(void *self);
    void *self;
};
FILE *os_open_writer(struct os_writer writer);

/* Starts writing a file's dirty pages, and frees the cache of those that are on disk already. For a
 * large file that we never read. */
void os_write_behind(int fd);
/* Like rename, but fails with EEXIST where the file system can tell that `to` exists. */
int os_rename_new(const char *from, const char *to);
/* The width of the terminal on `fd`, or 0 if it is none. $COLUMNS overrides a terminal's own. */
int os_terminal_columns(int fd);
