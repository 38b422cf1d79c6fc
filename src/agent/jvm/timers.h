/* Every thread of the process, with a timer on its CPU clock if it is sampled. A thread is Java's
 * from its start event to its end event, and another kind before and after. */
#pragma once

#include "agent/jvm/cpu_sigsafe.h"
#include "agent/jvm/threads.h"

/* Takes a signal for good, or gives 0 if none is free. */
int timers_signal(void);

/* The rest need the lock, and do nothing while the handover is closed. */

/* A Java thread begins or ends, or `is_picked` has changed. */
void timers_enter(const struct live_thread *live);
void timers_follow(const struct live_thread *live);
void timers_leave(const struct live_thread *live);

/* Finds or adds. A new one's time counts from `counted_ns` on its clock. */
struct timed_thread *timers_thread(int os_id, uint64_t counted_ns);
struct timed_thread *timers_find(int os_id);
void timers_forget(struct timed_thread *thread);
/* The time of those that were forgotten, as far as it was counted. */
int64_t timers_gone_ns(void);
size_t timers_count(void);
void timers_list(u32_vec *ids);

/* For a thread that is not Java's: counts its time up to `cpu_ns` as having no stack, and starts or
 * stops its timer. */
void timers_switch(struct timed_thread *thread, uint64_t cpu_ns, bool on);

void timers_stop(void);
