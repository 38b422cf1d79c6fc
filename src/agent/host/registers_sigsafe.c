/* Each system has its own names for the registers that a signal has saved. */
#include <string.h>
#include <sys/ucontext.h>

#include "agent/host/host.h"

#if defined(__x86_64__)

#if defined(__APPLE__)
#define SAVED(lower, upper) saved->uc_mcontext->__ss.__##lower
#elif defined(__FreeBSD__)
#define SAVED(lower, upper) (uint64_t) saved->uc_mcontext.mc_##lower
#else
#define SAVED(lower, upper) (uint64_t) saved->uc_mcontext.gregs[REG_##upper]
#endif

struct host_registers host_registers(const void *context) {
    const ucontext_t *saved = context;
    return (struct host_registers){
        SAVED(rip, RIP), SAVED(rsp, RSP), SAVED(rbp, RBP),
        .numbered = {SAVED(rax, RAX), SAVED(rcx, RCX), SAVED(rdx, RDX), SAVED(rbx, RBX),
                     SAVED(rsp, RSP), SAVED(rbp, RBP), SAVED(rsi, RSI), SAVED(rdi, RDI),
                     SAVED(r8, R8), SAVED(r9, R9), SAVED(r10, R10), SAVED(r11, R11),
                     SAVED(r12, R12), SAVED(r13, R13), SAVED(r14, R14), SAVED(r15, R15)}};
}

#elif defined(__aarch64__)

/* On all three, x0 to x30 are followed by sp and pc. */
struct host_registers host_registers(const void *context) {
    const ucontext_t *saved = context;
#if defined(__APPLE__)
    const void *first = &saved->uc_mcontext->__ss;
#elif defined(__FreeBSD__)
    const void *first = &saved->uc_mcontext.mc_gpregs;
#else
    const void *first = (const char *)&saved->uc_mcontext + offsetof(mcontext_t, regs);
#endif
    uint64_t words[33];
    memcpy(words, first, sizeof words);
    struct host_registers registers = {words[32], words[31], words[29], words[30]};
    memcpy(registers.numbered, words, sizeof registers.numbered);
    return registers;
}

#else

struct host_registers host_registers(const void *context UNUSED) {
    return (struct host_registers){0};
}

#endif
