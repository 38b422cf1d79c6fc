/* Everything the agent needs that differs between operating systems. What cannot be found out is 0
 * or empty. */
#pragma once

#include <signal.h>

#include "base/big.h"

/* Threads. */

int host_thread_id(void); /* signal-safe */
/* Whether the thread is on a CPU or queued for one. */
bool host_thread_is_running(int id);
bool host_thread_exists(int id);
/* 0 once the thread has ended. Signal-safe for the calling thread. */
uint64_t host_thread_cpu_ns(int id);
bool host_list_threads(u32_vec *ids);

enum signal_welcome {
    SIGNAL_WELCOME,
    SIGNAL_UNWELCOME, /* the thread blocks it, or waits for signals in a way of its own */
    SIGNAL_IN_DOUBT,  /* it may be just leaving such a wait */
};

struct host_thread {
    char name[16];
    enum signal_welcome welcome;
    uint64_t sleeps; /* how often it has waited */
};

/* Another thread as it is now. It takes some 20 microseconds. */
struct host_thread host_look_at_thread(int id, int signal);
bool host_signal_is_blocked(int signal); /* in the calling thread */
/* A signal that nothing in the process handles, or 0. */
int host_spare_signal(void);

/* Timers on a thread's CPU clock, which send that thread `signal` with `value`. */

enum { NO_TIMER = -1 };

int host_timer_create(int thread_id, int signal, void *value);
/* To expire when the clock reads `first_ns`, or at the next tick if that is 0. Signal-safe. */
void host_timer_set(int timer, uint64_t first_ns, uint64_t interval_ns);
void host_timer_delete(int timer);
/* In a handler: the timer's `value`, or NULL if the signal is from none. */
void *host_timer_value_sigsafe(const siginfo_t *info);
/* A timer expires only on a tick, which comes this often. */
uint64_t host_tick_ns(void);
/* Whether such a timer's signal can make a system call fail with EINTR. */
bool host_timers_interrupt(void);

/* Memory and registers. */

struct host_registers {
    uint64_t pc, sp, fp, link;
    uint64_t numbered[32]; /* as the CPU's instructions number them; on ARM, 31 is sp */
};

/* Where a signal came, from its handler's third argument. Signal-safe, like the next. */
struct host_registers host_registers(const void *context);
/* How far the calling thread's stack can be read from `address` upwards. In a stack that is not
 * the thread's own, such as a coroutine's, that is one page at most. */
uint64_t host_stack_end(uint64_t address);
/* A bad address is a failure and not a crash. */
bool host_read_memory(uint64_t address, void *into, size_t size);
/* Takes mapped pages of a file out of this process's resident set. */
void host_release_pages(const void *start, size_t bytes);

/* The system. */

struct host_counters {
    uint64_t user_ns, system_ns, process_switches, resident_bytes; /* of this process */
    uint64_t busy_ticks, total_ticks, switches;                    /* of the machine */
};

struct host_visitor {
    void (*cpu)(void *self, unsigned cpu, uint64_t busy_ticks, uint64_t total_ticks);
    void (*interface)(void *self, const char *name, uint64_t bytes_in, uint64_t bytes_out);
    void *self;
};

struct host_counters host_read_counters(const struct host_visitor *visitor);

struct host_machine {
    char cpu_model[128];
    unsigned sockets, cores, threads;
    uint64_t memory_bytes;
    uint64_t limit_millicores, limit_bytes; /* of the container */
};

struct host_machine host_describe_machine(void);
void host_list_processes(void (*visit)(void *self, unsigned pid, const char *executable),
                         void *self);
