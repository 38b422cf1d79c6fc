#include "agent/host/peek.h"

#include <sys/uio.h>

bool host_peek_sigsafe(int thread_id, uint64_t address, void *into, size_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only the kernel follows it
    struct iovec to = {into, size}, from = {(void *)address, size};
    return process_vm_readv(thread_id, &to, 1, &from, 1, 0) == (ssize_t)size;
}
