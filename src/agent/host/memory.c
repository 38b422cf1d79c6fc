/* Reads this process's memory through pipes, which every system has and no container forbids. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/host/host.h"
#include "agent/host/peek.h"
#include "base/os.h"

enum { PIPES = 32, MOST_AT_ONCE = 1 << 16 };

/* For signal handlers, which would take descriptors from under the program if they made their own.
 */
static struct {
    int ends[2];
    atomic_bool is_free;
} pipes[PIPES];

static bool pass_through(const int ends[2], uint64_t address, void *into, size_t size) {
    for (size_t done = 0; done < size;) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): only the kernel follows it
        const void *from = (const void *)(address + done);
        ssize_t count = write(ends[1], from, min_u64(size - done, MOST_AT_ONCE));
        if (count <= 0 || read(ends[0], (char *)into + done, (size_t)count) != count)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool host_read_memory(uint64_t address, void *into, size_t size) {
    int ends[2];
    if (!os_pipe(ends))
        return false;
    bool ok = pass_through(ends, address, into, size);
    close(ends[0]);
    close(ends[1]);
    return ok;
}

void pipe_peek_prepare(void) {
    static size_t opened;
    for (; opened < min_u64((uint64_t)os_cpu_count() + 1, PIPES) && os_pipe(pipes[opened].ends);
         opened++)
        pipes[opened].is_free = true;
}

bool pipe_peek_sigsafe(uint64_t address, void *into, size_t size) {
    for (size_t i = 0; i < PIPES; i++) {
        if (!atomic_exchange(&pipes[i].is_free, false))
            continue;
        bool ok = pass_through(pipes[i].ends, address, into, size);
        while (!ok && read(pipes[i].ends[0], into, size) > 0) /* what came before the bad address */
            continue;
        pipes[i].is_free = true;
        return ok;
    }
    return false;
}

void host_release_pages(const void *start, size_t bytes) {
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - into_page, bytes + into_page, MADV_DONTNEED);
}
