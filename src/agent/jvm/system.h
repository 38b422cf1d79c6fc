/* What the machine is, and its load over time. Without the lock. */
#pragma once

#include "agent/jvm/agent.h"

void system_start(void);
/* Moves the collector's pauses into the profile, as each reading does too. */
void system_collect_pauses(void);
/* Returns true if the readings were thinned, so that the next ones should be twice as far apart. */
bool system_read(void);
void JNICALL system_on_gc_start(jvmtiEnv *jvmti);
void JNICALL system_on_gc_finish(jvmtiEnv *jvmti);
