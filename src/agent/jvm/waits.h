/* Waits for a lock, from their start to their end. All of this needs the agent's lock. */
#pragma once

#include "agent/jvm/agent.h"

/* Names a wait, even after its recording. 0 names none. */
typedef uint64_t wait_token;

/* `start_ns` is by os_now_ns. */
wait_token waits_begin(uint32_t trace, const char *lock_class, uint64_t start_ns);
void waits_end(wait_token token, uint64_t end_ns);
/* Counts the time so far of the waits that go on, which in a deadlock is all there will be. */
void waits_refresh(void);
bool waits_go_on(void); /* whether any has not ended */
void waits_stop(void);
