#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/host/host.h"

enum { LEAST_PAGE = 4096, MOST_STACK_IN_USE = 1 << 20 };

struct host_registers host_registers(const void *context) {
    const mcontext_t *cpu UNUSED = &((const ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
    return (struct host_registers){(uint64_t)cpu->gregs[REG_RIP], (uint64_t)cpu->gregs[REG_RSP],
                                   (uint64_t)cpu->gregs[REG_RBP]};
#elif defined(__aarch64__)
    return (struct host_registers){cpu->pc, cpu->sp, cpu->regs[29], cpu->regs[30]};
#else
    return (struct host_registers){0};
#endif
}

/* This call reads the mask before it finds that -1 is no command. */
static bool is_readable(uint64_t address) {
    return address && syscall(SYS_rt_sigprocmask, -1, address, NULL, 8) != 0 && errno == EINVAL;
}

/* libc keeps a thread's descriptor at the end of its stack, and the kernel puts random bytes at the
 * end of the first thread's. A stack begins with a guard, so an address is in it if every page from
 * there to that end can be read. */
uint64_t host_stack_end(uint64_t address) {
    uint64_t end = (uint64_t)(uintptr_t)pthread_self();
    if (end - address > MOST_STACK_IN_USE)
        end = getauxval(AT_RANDOM);
    uint64_t first_page = address / LEAST_PAGE * LEAST_PAGE;
    if (!is_readable(first_page))
        return address;
    bool is_own = end - address <= MOST_STACK_IN_USE;
    for (uint64_t page = first_page + LEAST_PAGE; is_own && page < end; page += LEAST_PAGE)
        is_own = is_readable(page);
    return is_own ? end : first_page + LEAST_PAGE;
}

/* Through a pipe, which no container forbids. */
bool host_read_memory(uint64_t address, void *into, size_t size) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    size_t done = 0;
    while (done < size) {
        long count = syscall(SYS_write, ends[1], address + done, size - done);
        if (count <= 0 || read(ends[0], (char *)into + done, (size_t)count) != count)
            break;
        done += (size_t)count;
    }
    close(ends[0]);
    close(ends[1]);
    return done == size;
}

char *host_program_path(void) {
    char *path = realpath("/proc/self/exe", NULL);
    return path ? path : strdup("program");
}

void host_folder_alias(int folder, char *path, size_t size) {
    snprintf(path, size, "/proc/self/fd/%d", folder);
}

void host_release_pages(const void *start, size_t bytes) {
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - into_page, bytes + into_page, MADV_DONTNEED);
}
