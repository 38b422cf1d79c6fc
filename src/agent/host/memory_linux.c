#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/host/host.h"

enum { LEAST_PAGE = 4096, MOST_STACK_IN_USE = 1 << 20 };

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
