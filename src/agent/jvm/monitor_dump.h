/* Who owns each monitor and who waits for it, at one moment. JVMTI tells that only to an agent that
 * came with the JVM, so this asks java.lang.management. */
#pragma once

#include "agent/jvm/agent.h"

/* Puts it into the profile, in place of the last one. `with_parked` adds the locks of
 * java.util.concurrent that threads wait for, which a heap dump tells better. For the agent's
 * thread, without the lock. */
bool monitor_dump_take(JNIEnv *env, bool with_parked, struct error *err);
