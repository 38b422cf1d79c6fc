#include "agent/host/peek.h"

#include <sys/uio.h>

#include "agent/host/host.h"

static bool uses_pipes; /* older containers forbid the call, and emulators lack it */

void host_peek_prepare(void) {
    uint64_t word = 0, copy;
    if (host_peek_sigsafe(host_thread_id(), (uintptr_t)&word, &copy, sizeof copy))
        return;
    pipe_peek_prepare();
    uses_pipes = true;
}

bool host_peek_sigsafe(int thread_id, uint64_t address, void *into, size_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only the kernel follows it
    struct iovec to = {into, size}, from = {(void *)address, size};
    return uses_pipes ? pipe_peek_sigsafe(address, into, size)
                      : process_vm_readv(thread_id, &to, 1, &from, 1, 0) == (ssize_t)size;
}
