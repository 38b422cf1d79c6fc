#include "agent/host/host.h"
#include "agent/host/peek.h"
#include "base/os.h"

/* Mach has a call, but a handler could break into another message on its thread's reply port. */
void host_peek_prepare(void) {
    pipe_peek_prepare();
}

bool host_peek_sigsafe(int thread_id UNUSED, uint64_t address, void *into, size_t size) {
    return pipe_peek_sigsafe(address, into, size);
}

#ifdef __APPLE__
uint64_t host_stack_end(uint64_t address) {
    uint64_t end = (uintptr_t)pthread_get_stackaddr_np(pthread_self());
    bool is_own = end - address <= pthread_get_stacksize_np(pthread_self());
    return is_own && pipe_peek_sigsafe(address, &(char){0}, 1) ? end : address;
}
#else
/* Asking the library would allocate. What lies above a stack is the guard of the next. */
uint64_t host_stack_end(uint64_t address) {
    enum { LEAST_PAGE = 4096, MOST_STACK_IN_USE = 1 << 20 };
    uint64_t end = address;
    while (end - address < MOST_STACK_IN_USE && pipe_peek_sigsafe(end, &(char){0}, 1))
        end = (end / LEAST_PAGE + 1) * LEAST_PAGE;
    return end;
}
#endif
